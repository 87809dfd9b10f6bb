"""Cline: one entry for the user, since it has no list of servers for a project."""

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import Guidance
from waypost.cli.install.setup import Setup, Target, user_folder


def setup(target: Target) -> Setup:
    own = user_folder("CLINE_DIR", ".cline")
    path = own / "data" / "settings" / "cline_mcp_settings.json"
    entry = ServerEntry(path, "mcpServers", Target(user=True).launcher)
    guidance = Guidance.of_user(own / "rules" / "waypost.md", home=own)
    return Setup((entry,), ("Start Cline again, in a repository.",), True, ("cline", own), guidance)
