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
# It has no variable for the open folder, and some of its versions start a server in `/` or the home folder.
STEP = (
    "Open the repository in Zed, and trust it. "
    "If Waypost then asks for a root, open a file of the repository and switch the server off and on."
)


def setup(target: Target) -> Setup:
    own = _own_folder()
    if target.user:
        folder, guidance = own, Guidance.of_user(own / AGENTS)
    else:
        folder, guidance = target.root / ".zed", Guidance.of_repository(target.root, *_INSTRUCTIONS, AGENTS)
    entry = ServerEntry(folder / "settings.json", "context_servers", target.launcher)
    return Setup((entry,), (STEP,), target.user, ("zed", own), guidance)


def _own_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / ".config" / "zed"
    return desktop_settings() / ("Zed" if sys.platform == "win32" else "zed")
