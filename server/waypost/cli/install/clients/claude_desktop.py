"""Claude Desktop: one entry for the user, which names each repository that it was installed from."""

import os
import sys
from pathlib import Path

from waypost.cli.install.edits import STATE_VARIABLES, ServerEntry
from waypost.cli.install.setup import Setup, Target, desktop_settings, user_folder


def setup(target: Target) -> Setup:
    # It starts servers in no particular folder and with almost no environment, so everything is spelled out.
    state = {name: str(user_folder(name)) for name in STATE_VARIABLES if os.environ.get(name)}
    entry = ServerEntry(
        _folder() / "claude_desktop_config.json",
        "mcpServers",
        Target(user=True).launcher,
        {"env": state} if state else {},
        folder=lambda: str(target.root),
    )
    step = "Quit Claude Desktop (closing its window is not enough) and start it again."
    return Setup((entry,), (step,), True, (entry.path.parent,), None, names_repository=True)


def _folder() -> Path:
    if sys.platform == "win32":
        # Installed as an MSIX package, it reads a private copy of the usual folder.
        packages = user_folder("LOCALAPPDATA", "AppData", "Local") / "Packages"
        for folder in packages.glob("Claude_*/LocalCache/Roaming/Claude"):
            return folder
    return desktop_settings() / "Claude"
