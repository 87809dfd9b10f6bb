"""Claude Code: the server's entry, the permission to call its tools, and the hooks."""

from waypost.cli.install.edits import SERVER_NAME, ListItem, ServerEntry
from waypost.cli.install.files import Quirk
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.hooks import Hooks
from waypost.cli.install.setup import WORKERS, Setup, Target, subagent, user_folder, worker_entry

FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
# Without `alwaysLoad` the tools are hidden behind a tool search, and the first request does not wait for the server.
# With it, that request waits up to 5 s; after a slower start the tools come a request later.
OPTIONS = {"type": "stdio", "alwaysLoad": True}
# It reads AGENTS.md only where it has no file of its own, so a new CLAUDE.md would hide the team's text.
_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", AGENTS)
_BEFORE = f"Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__{SERVER_NAME}__.*"
_FIELDS = ("hook_event_name", "session_id", "agent_id", "agent_type", "cwd")
_CALL_FIELDS = (*_FIELDS, "tool_use_id", "tool_name", "tool_input")
# A whole result may be a large file or an image.
_RESULT_FIELDS = tuple(
    f"tool_response.{each}" for each in ("stdout", "stderr", "interrupted", "backgroundTaskId", "file.numLines")
)


def setup(target: Target) -> Setup:
    own = user_folder(FOLDER_VARIABLE, ".claude")
    if target.user:
        servers = user_folder(FOLDER_VARIABLE) / ".claude.json"
        settings = own / "settings.json"
        guidance = Guidance.of_user(own / "CLAUDE.md", home=own)
        step = "Start a new Claude Code session."
    else:
        servers, settings = target.root / ".mcp.json", target.root / ".claude" / "settings.json"
        guidance = Guidance.of_repository(target.root, *_INSTRUCTIONS, home=".claude")
        # Started lower down, it finds the server but asks before each call.
        step = "Start Claude Code in the repository's top folder. When it asks, trust the folder and approve `waypost`."
    hooks = Hooks(settings, target)
    edits = (
        ServerEntry(servers, "mcpServers", target.launcher, OPTIONS),
        # Claude Code asks before every call otherwise, even of a read-only tool.
        ListItem(settings, ("permissions", "allow"), f"mcp__{SERVER_NAME}"),
        ListItem(settings, ("permissions", "allow"), f"mcp__{WORKERS}"),
        subagent(
            settings.parent,
            {"tools": f"mcp__{WORKERS}", "mcpServers": [{WORKERS: worker_entry(target.launcher) | OPTIONS}]},
        ),
        hooks.to_server("UserPromptSubmit", (*_FIELDS, "prompt")),
        hooks.to_server("PreToolUse", _CALL_FIELDS, _BEFORE),
        hooks.to_server("PostToolUse", (*_CALL_FIELDS, *_RESULT_FIELDS)),
        hooks.to_server("PostToolUseFailure", (*_CALL_FIELDS, "error")),
        hooks.to_server("InstructionsLoaded", (*_FIELDS, "file_path")),
        # These two may come before the server is up.
        hooks.command("InstructionsLoaded", "watch", "session_start"),
        hooks.command("SessionStart", "compact", "compact"),
        hooks.command("Stop", "stop"),
    )
    return Setup(edits, (step,), target.user, ("claude", own), guidance, cannot_read=(Quirk.UTF_16, Quirk.LOOSE_JSON))
