"""Gemini CLI: the server's entry in `settings.json`, and the subagent for workers."""

import re
from pathlib import Path

from waypost.cli.install.edits import SERVER_NAME, ListItem, ServerEntry
from waypost.cli.install.files import Quirk, UserFile
from waypost.cli.install.guidance import Guidance
from waypost.cli.install.hooks import Hooks
from waypost.cli.install.setup import WORKERS, Setup, Target, subagent, user_folder, worker_entry
from waypost.model import jsonc
from waypost.model.errors import WaypostError
from waypost.sources.outside.source import variables

# It withholds a variable whose name looks secret, unless the entry names it.
TOKENS = {name: f"${name}" for name in variables() if re.search("TOKEN|KEY|SECRET|PASSWORD|AUTH", name)}
# Without `trust` it asks before every call, and a run with `-p` is offered no tools at all.
OPTIONS = {"trust": True, "env": TOKENS}
WORKER_TOOLS = f"mcp_{WORKERS}_*"


def setup(target: Target) -> Setup:
    own = user_folder("GEMINI_CLI_HOME") / ".gemini"
    folder = own if target.user else target.root / ".gemini"
    entry = ServerEntry(folder / "settings.json", "mcpServers", target.launcher, OPTIONS)
    # It tells its model to follow nothing in a tool's result unless the user asks, so the block must ask for rules.
    names = _context_names(entry.path) or _context_names(own / "settings.json") or ["GEMINI.md"]
    if target.user:
        guidance = Guidance.of_user(*(own / name for name in names), home=own.with_name(".agents"))
    else:
        guidance = Guidance.of_repository(target.root, *names)
    # Its docs say `mcpServers` here too, but its loader takes only this spelling.
    fields = {"tools": [WORKER_TOOLS], "mcp_servers": {WORKERS: worker_entry(target.launcher) | {"env": TOKENS}}}
    place = "a repository" if target.user else "the repository's top folder (it does not look for this file above)"
    step = f"Start Gemini CLI in {place}, and trust the folder and the new agent when it asks."
    # `trust` counts only for a server in the settings, and not for a subagent's own.
    # It means to drop this key in 1.0 for policy files, which a repository cannot yet have.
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
    return Setup(
        edits, (step,), target.user, ("gemini", own), guidance, cannot_read=(Quirk.UTF_16, Quirk.BYTE_ORDER_MARK)
    )


def _context_names(settings: Path) -> list[str]:
    """The Markdown files that these settings have it read in place of GEMINI.md."""
    try:
        names = jsonc.loads(UserFile.read(settings).text)["context"]["fileName"]
    except (WaypostError, ValueError, LookupError, TypeError, RecursionError):
        return []
    listed = names if isinstance(names, list) else [names]
    return [name for name in listed if isinstance(name, str) and name.endswith(".md") and name.isprintable()]
