"""OpenCode: the server's entry in `opencode.json`."""

from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.setup import Setup, Target, user_folder


def setup(target: Target) -> Setup:
    own = user_folder("XDG_CONFIG_HOME", ".config") / "opencode"
    commented = (own if target.user else target.root) / "opencode.jsonc"
    path = commented if commented.exists() else commented.with_suffix(".json")
    entry = ServerEntry(path, "mcp", target.launcher, {"type": "local"}, one_list=True)
    # It reads Claude's file only where there is no AGENTS.md, so a new one would hide the user's text.
    if target.user:
        guidance = Guidance.of_user(own / AGENTS, Path.home() / ".claude" / "CLAUDE.md", own / AGENTS)
    else:
        guidance = Guidance.of_repository(target.root, AGENTS, "CLAUDE.md", AGENTS)
    return Setup((entry,), ("Start OpenCode again.",), target.user, ("opencode", own), guidance)
