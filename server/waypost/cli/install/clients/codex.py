"""Codex: the server's table in `config.toml`."""

from waypost.cli.install.edits import SERVER_NAME, STATE_VARIABLES, Default, ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.hooks import Hooks
from waypost.cli.install.setup import Setup, Target, user_folder
from waypost.sources.outside.source import variables

# Codex then waits for the server, but does not start without it: that is for the user's own file alone.
REQUIRED = {"required": True}
# How long the first request waits for any server that is not required. A missing program fails at once.
GRACE = ("mcp_optional_startup_grace_ms", 15_000)
OPTIONS = {
    # Otherwise the tools are hidden behind a search, and called from JavaScript.
    "omit_tools_from": ["deferred", "code_mode"],
    # Otherwise a tool that keeps notes in Waypost's own store needs approval, which `codex exec` cannot give.
    "default_tools_approval_mode": "approve",
    # Codex passes on only the variables that are named: these say where the state is, and reach outside sources.
    "env_vars": [*STATE_VARIABLES, *variables()],
}
TRUST_STEP = "Codex ignores its files until you trust the project: say yes when it asks, or run `codex exec --trust`."
HOOKS_STEP = "Codex runs a new or changed hook only once you have trusted it: type /hooks in Codex."
# A hook fails if it names a field that its event lacks. The server learns of a subagent from the call's thread.
_FIELDS = ("hook_event_name", "session_id", "cwd")
_CALL_FIELDS = (*_FIELDS, "tool_use_id", "tool_name", "tool_input")


def setup(target: Target) -> Setup:
    own = user_folder("CODEX_HOME", ".codex")
    path = (own if target.user else target.root / ".codex") / "config.toml"
    if target.user:
        entry = ServerEntry(path, "mcp_servers", target.launcher, REQUIRED | {"startup_timeout_sec": 60} | OPTIONS)
        guidance = Guidance.of_user(own / "AGENTS.override.md", own / AGENTS)
    else:
        entry = ServerEntry(path, "mcp_servers", target.launcher, OPTIONS, retired=REQUIRED)
        guidance = Guidance.of_repository(target.root, "AGENTS.override.md", AGENTS)
    hooks = Hooks(path.with_name("hooks.json"), target, guarded=False)
    edits = (
        entry,
        *(() if target.user else (Default(path, *GRACE),)),
        hooks.to_server("UserPromptSubmit", (*_FIELDS, "prompt")),
        hooks.to_server("PreToolUse", _CALL_FIELDS, f"Bash|apply_patch|mcp__{SERVER_NAME}__.*"),
        hooks.to_server("PostToolUse", (*_CALL_FIELDS, "tool_response")),
        hooks.command("SessionStart", "compact", "compact"),
        hooks.command("Stop", "stop"),
    )
    steps = ("Start a new Codex session.",) if target.user else (TRUST_STEP,)
    return Setup(edits, (*steps, HOOKS_STEP) if target.hooks else steps, target.user, ("codex", own), guidance)
