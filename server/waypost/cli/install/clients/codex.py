"""Codex: the server's table in `config.toml`."""

from waypost.cli.install.edits import SERVER_NAME, STATE_VARIABLES, ServerEntry
from waypost.cli.install.hooks import Hooks
from waypost.cli.install.setup import Setup, Target, user_folder
from waypost.sources.outside.source import variables

OPTIONS = {
    # Otherwise the first request goes out before the server has started.
    "required": True,
    # Otherwise the tools are hidden behind a search, and called from JavaScript.
    "omit_tools_from": ["deferred", "code_mode"],
    # Otherwise a tool that keeps notes in Waypost's own store needs approval, which `codex exec` cannot give.
    "default_tools_approval_mode": "approve",
    # Codex passes on only the variables that are named.
    "env_vars": [*STATE_VARIABLES, *variables()],
}
PROJECT_STEPS = (
    "Codex ignores this file until you trust the project: say yes when `codex` asks, or run `codex exec --trust`.",
    "Codex will not start here for a teammate who lacks `waypost`. To allow that, set `required = false`.",
)
HOOKS_STEP = "Codex runs a new or changed hook only once you have trusted it: type /hooks in Codex."
# A hook fails if it names a field that its event lacks. The server learns of a subagent from the call's thread.
_FIELDS = ("hook_event_name", "session_id", "cwd")
_CALL_FIELDS = (*_FIELDS, "tool_use_id", "tool_name", "tool_input")


def setup(target: Target) -> Setup:
    folder = user_folder("CODEX_HOME", ".codex") if target.user else target.root / ".codex"
    entry = ServerEntry(folder / "config.toml", "mcp_servers", target.launcher, OPTIONS)
    hooks = Hooks(folder / "hooks.json", target)
    edits = (
        entry,
        hooks.to_server("UserPromptSubmit", (*_FIELDS, "prompt")),
        hooks.to_server("PreToolUse", _CALL_FIELDS, f"Bash|apply_patch|mcp__{SERVER_NAME}__.*"),
        hooks.to_server("PostToolUse", (*_CALL_FIELDS, "tool_response")),
        hooks.command("SessionStart", "compact", "compact"),
        hooks.command("Stop", "stop"),
    )
    steps = ("Start a new Codex session.",) if target.user else PROJECT_STEPS
    return Setup(edits, (*steps, HOOKS_STEP) if target.hooks else steps, target.user)
