"""Puts a task's open questions to the user, through a client that offers to, in both eras of the protocol."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from mcp import MCPError, types

from waypost.calls.record_note import record_note
from waypost.calls.results import Missing, Result, StopResult
from waypost.model.errors import WaypostError
from waypost.model.text import clip
from waypost.serve.host import Context, Host
from waypost.tasks.drafts import MAX_TEXT
from waypost.tasks.model import Draft
from waypost.workspace import Workspace

# More dialogs in a row than this would be clicked away unread. The others come with the next verdict.
MAX_QUESTIONS = 3
_FIELD = "answer"
# From this version on, a server sends no requests: it asks for input in a result, and the client calls again.
_STATELESS = "2026-07-28"


def questions_in(result: Result, context: Context) -> list[Missing]:
    """The questions to ask now. None if the client has no forms, and then the agent relays them."""
    capabilities = context.session.client_capabilities
    offer = capabilities.elicitation if capabilities else None
    if not (isinstance(result, StopResult) and result.verdict == "ask_user" and offer):
        return []
    # An empty capability means forms.
    return [each for each in result.missing if each.question][:MAX_QUESTIONS] if offer.form or not offer.url else []


def asks_in_results(context: Context) -> bool:
    return context.session.protocol_version >= _STATELESS


def input_required(questions: Sequence[Missing]) -> types.InputRequiredResult:
    forms = {
        each.id: types.ElicitRequestFormParams(message=_worded(each), requested_schema=_form(each))
        for each in questions
    }
    return types.InputRequiredResult(
        input_requests={key: types.ElicitRequest(params=each) for key, each in forms.items()}
    )


async def ask(context: Context, questions: Sequence[Missing]) -> dict[str, Any]:
    """Ask each question, and return the responses by id, as far as the client gives any."""
    responses = {}
    with suppress(MCPError):
        for each in questions:
            responses[each.id] = await context.session.elicit_form(_worded(each), _form(each), context.request_id)
    return responses


async def record_answers(
    host: Host, context: Context, task: str, questions: Sequence[Missing], responses: Mapping[str, Any]
) -> bool:
    """Record the answers, and return whether any was. A question that was declined or left empty stays open."""
    answers = {each.id: _answer(responses.get(each.id)) for each in questions}
    drafts = [Draft("answer", text, settles=(item,)) for item, text in answers.items() if text]

    def record(workspace: Workspace) -> Result:
        return record_note(workspace.store, workspace.reader(), task, drafts, "elicitation")

    with suppress(WaypostError):
        return bool(drafts and await host.run(context, record))
    return False


def _answer(response: object) -> str:
    if not isinstance(response, types.ElicitResult) or response.action != "accept":
        return ""
    value = (response.content or {}).get(_FIELD)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else clip(str(value).strip(), MAX_TEXT)


def _form(question: Missing) -> dict[str, Any]:
    kind, title = ("boolean", "Yes") if question.yes_or_no else ("string", "Your answer")
    return {"type": "object", "properties": {_FIELD: {"type": kind, "title": title}}, "required": [_FIELD]}


def _worded(question: Missing) -> str:
    return f"The agent needs your decision: {question.question}"
