"""Gemini CLI: the server's entry in `settings.json`, and the subagent for workers."""

from waypost.cli.install.edits import SERVER_NAME, ListItem, ServerEntry
from waypost.cli.install.files import Quirk
from waypost.cli.install.hooks import Hooks
from waypost.cli.install.setup import WORKERS, Setup, Target, subagent, user_folder, worker_entry

# Without `trust` it asks before every call, and a run with `-p` is offered no tools at all.
OPTIONS = {"trust": True}
WORKER_TOOLS = f"mcp_{WORKERS}_*"


def setup(target: Target) -> Setup:
    folder = user_folder("GEMINI_CLI_HOME") if target.user else target.root
    entry = ServerEntry(folder / ".gemini" / "settings.json", "mcpServers", target.launcher, OPTIONS)
    # Its docs say `mcpServers` here too, but its loader takes only this spelling.
    fields = {"tools": [WORKER_TOOLS], "mcp_servers": {WORKERS: worker_entry(target.launcher)}}
    place = "a repository" if target.user else "the repository's top folder (it does not look for this file above)"
    step = f"Start Gemini CLI in {place}, and trust the folder and the new agent when it asks."
    # `trust` counts only for a server in the settings, and not for a subagent's own.
    allowed = ListItem(entry.path, ("tools", "allowed"), WORKER_TOOLS)
    hooks = Hooks(entry.path, target, per_second=1000)
    edits = (
        entry,
        allowed,
        subagent(entry.path.parent, fields),
        hooks.command("BeforeAgent", "watch"),
        hooks.command("BeforeTool", "watch", f"replace|write_file|run_shell_command|mcp_{SERVER_NAME}_.*"),
        hooks.command("AfterTool", "watch"),
        hooks.command("PreCompress", "watch", "manual"),
        hooks.command("AfterAgent", "stop"),
    )
    return Setup(edits, (step,), target.user, cannot_read=(Quirk.UTF_16, Quirk.BYTE_ORDER_MARK))
