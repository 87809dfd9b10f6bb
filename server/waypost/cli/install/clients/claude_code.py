"""Claude Code: the server's entry, the permission to call its tools, and the hooks."""

from waypost.cli.install.edits import SERVER_NAME, Hook, ListItem, ServerEntry
from waypost.cli.install.files import Quirk
from waypost.cli.install.setup import WORKERS, Setup, Target, subagent, user_folder, worker_entry

FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"
# Without `alwaysLoad` the tools are hidden behind a tool search, and the first request does not wait for the server.
OPTIONS = {"type": "stdio", "alwaysLoad": True}


def setup(target: Target) -> Setup:
    if target.user:
        servers = user_folder(FOLDER_VARIABLE) / ".claude.json"
        settings = user_folder(FOLDER_VARIABLE, ".claude") / "settings.json"
        step = "Start a new Claude Code session."
    else:
        servers, settings = target.root / ".mcp.json", target.root / ".claude" / "settings.json"
        step = "Start Claude Code in the repository's top folder. When it asks, trust the folder and approve `waypost`."
    edits = (
        ServerEntry(servers, "mcpServers", target.launcher, OPTIONS),
        # Claude Code asks before every call otherwise, even of a read-only tool.
        ListItem(settings, ("permissions", "allow"), f"mcp__{SERVER_NAME}"),
        ListItem(settings, ("permissions", "allow"), f"mcp__{WORKERS}"),
        subagent(
            settings.parent,
            {"tools": f"mcp__{WORKERS}", "mcpServers": [{WORKERS: worker_entry(target.launcher) | OPTIONS}]},
        ),
        Hook(settings, "SessionStart", target.launcher, "compact", matcher="compact"),
        Hook(settings, "Stop", target.launcher, "stop", wanted=target.stop_hook),
    )
    return Setup(edits, (step,), target.user, cannot_read=(Quirk.UTF_16, Quirk.LOOSE_JSON))
