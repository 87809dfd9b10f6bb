"""Windsurf: one entry for the user, which names each repository that it was installed from."""

from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import Guidance
from waypost.cli.install.setup import Setup, Target


def setup(target: Target) -> Setup:
    own = Path.home() / ".codeium" / "windsurf"
    # It has no file for a project, and no variable for the open folder.
    entry = ServerEntry(
        own / "mcp_config.json", "mcpServers", Target(user=True).launcher, folder=lambda: str(target.root)
    )
    guidance = Guidance.of_user(own / "memories" / "global_rules.md", home=own)
    return Setup((entry,), ("Restart Windsurf.",), True, ("windsurf", own), guidance, names_repository=True)
