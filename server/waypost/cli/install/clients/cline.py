"""Cline: one entry for the user, since it has no list of servers for a project."""

import os
from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import Guidance
from waypost.cli.install.setup import Setup, Target, user_folder

STEP = (
    "Start Cline again, in a repository. "
    "Its editor extension may start the server elsewhere: then add the repository's path to the entry's `args`."
)


def setup(target: Target) -> Setup:
    own = user_folder("CLINE_DIR", ".cline")
    data = Path(os.environ.get("CLINE_DATA_DIR") or own / "data")
    # Some of its docs say `~/.cline/mcp.json`, which it does not read.
    path = Path(os.environ.get("CLINE_MCP_SETTINGS_PATH") or data / "settings" / "cline_mcp_settings.json").absolute()
    entry = ServerEntry(path, "mcpServers", Target(user=True).launcher)
    guidance = Guidance.of_user(own / "rules" / "waypost.md", home=own)
    return Setup((entry,), (STEP,), True, ("cline", own), guidance)
