"""Offers each kind of goal as an MCP prompt: its steps, its checks, its rules and its procedure; and `resume`."""

from collections.abc import Iterator

from mcp import MCPError, types

from waypost.guide.rules.rules import Briefing
from waypost.guide.rules.selection import Rule
from waypost.model.errors import Ambiguous
from waypost.model.locator import escape
from waypost.render.budget import DEFAULT_BUDGET, MAX_BUDGET, Budget
from waypost.render.fence import fence
from waypost.render.fit import fit
from waypost.serve.host import Context, Host, answered, listed
from waypost.workspace import Workspace

_ARGUMENT = types.PromptArgument(name="goal", description="What you want done or answered", required=False)
_RESUME = types.Prompt(
    name="resume",
    description="Go on with an open task, from its working note",
    arguments=[
        types.PromptArgument(name="task", description="Its id; by default the one that is open", required=False)
    ],
)
_STAGES = {
    "discover": "find the code with search_domain, and read with read_locator only what could change your decision",
    "implement": "make the change, by the rules that came with what you read",
    "verify": "run the checks on the final code, and report what they printed",
}


async def list_prompts(host: Host, context: Context, _: types.PaginatedRequestParams | None) -> types.ListPromptsResult:
    """List a prompt for each kind of goal. A worker gets none, since it cannot begin a task."""
    if host.worker_token(context) is not None:
        return types.ListPromptsResult(prompts=[])
    goals = await listed(host, context, lambda workspace: workspace.rules.goals())
    prompts = {
        goal.name: types.Prompt(name=goal.name, description=goal.summary or None, arguments=[_ARGUMENT])
        for goal in goals
    }
    prompts |= {} if host.light else {_RESUME.name: _RESUME}
    return types.ListPromptsResult(prompts=list(prompts.values()))


async def get_prompt(host: Host, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if host.worker_token(context) is not None:
        raise MCPError(types.INVALID_PARAMS, "A worker has no prompts. Read your brief.")
    given = params.arguments or {}

    def compose(workspace: Workspace) -> str:
        if params.name == _RESUME.name and not host.light:
            return _resumed(workspace, given.get("task", "").strip() or "last")
        briefing = workspace.rules.briefing(params.name, workspace.caller.scope)
        return "\n".join(_lines(briefing, given.get(_ARGUMENT.name, "").strip(), not host.light))

    text = await answered(host, context, compose)
    message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
    return types.GetPromptResult(messages=[message])


def _resumed(workspace: Workspace, task: str) -> str:
    try:
        return f"Go on with this task.\n{workspace.start_task(task=task).text}"
    except Ambiguous as error:
        return f"Ask me which task to go on with. {error.message}"


def _lines(briefing: Briefing, wish: str, with_tasks: bool) -> Iterator[str]:
    goal = briefing.goal
    yield f"Kind of task: {escape(goal.name)}" + (f". {goal.summary}" if goal.summary else "")
    yield f"Goal: {wish}" if wish else "Ask me for the goal, if I have not given it."
    if with_tasks:
        yield f"Call start_task with that goal and kind={goal.name}, and go on as its replies say."
    for number, stage in enumerate(goal.stages, 1):
        yield f"{number}. {escape(stage)}" + (f": {_STAGES[stage]}" if stage in _STAGES else "")
    if goal.name == "review":
        yield "Start from read_locator git:diff, or git:diff/REF for a branch."
    yield "Cite what you conclude by locator, and call check_freshness before you finish."
    if goal.review:
        yield "An independent reviewer must accept the result."
    if commands := [f"{name}: {command}" for name, command in goal.checks if command]:
        yield fence("\n".join(commands), "checks that must pass", "rule")
    room = Budget(DEFAULT_BUDGET)
    for rule in briefing.rules:
        yield (text := _shown(rule, room))
        room = room.after(text)
    for rule in briefing.procedure:
        yield f"The team's procedure:\n{_shown(rule, Budget(MAX_BUDGET))}"


def _shown(rule: Rule, room: Budget) -> str:
    passage = rule.passage
    if rule.name_only:
        return f"{passage.versioned} does not hold ({'; '.join(passage.flags)})."
    piece = fit(passage, room)
    return piece.text if piece else f"Read this rule too: {passage.versioned}"
