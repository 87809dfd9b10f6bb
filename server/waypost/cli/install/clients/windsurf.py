"""Windsurf, now named Devin Desktop: one entry for the user, which names each repository that it was installed from."""

import sys
from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.setup import Setup, Target, desktop_settings


def setup(target: Target) -> Setup:
    # Its newer agent, Devin Local, imports the servers and the skills of this folder, but has its own rules.
    own = Path.home() / ".codeium" / "windsurf"
    devin = (desktop_settings() if sys.platform == "win32" else Path.home() / ".config") / "devin"
    # The older agent, Cascade, has no file for a project, and no variable for the open folder.
    entry = ServerEntry(
        own / "mcp_config.json", "mcpServers", Target(user=True).launcher, folder=lambda: str(target.root)
    )
    older = own / "memories" / "global_rules.md"
    guidance = Guidance((devin / AGENTS if devin.is_dir() else older,), own, former=(older,))
    return Setup((entry,), ("Restart Windsurf.",), True, ("windsurf", own, devin), guidance, names_repository=True)
