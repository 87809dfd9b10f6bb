"""Zed: the server's entry in `settings.json`."""

import sys
from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.setup import Setup, Target, desktop_settings

# It reads only the first of these that exists.
_INSTRUCTIONS = (
    *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
    *("AGENT.md", AGENTS, "CLAUDE.md", "GEMINI.md"),
)


def setup(target: Target) -> Setup:
    own = _own_folder()
    if target.user:
        folder, guidance = own, Guidance.of_user(own / AGENTS)
    else:
        folder, guidance = target.root / ".zed", Guidance.of_repository(target.root, *_INSTRUCTIONS, AGENTS)
    entry = ServerEntry(folder / "settings.json", "context_servers", target.launcher)
    return Setup((entry,), ("Open the repository in Zed, and trust it.",), target.user, ("zed", own), guidance)


def _own_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / ".config" / "zed"
    return desktop_settings() / ("Zed" if sys.platform == "win32" else "zed")
