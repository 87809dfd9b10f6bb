"""Cursor: the server's entry in `mcp.json`."""

from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.setup import Setup, Target


def setup(target: Target) -> Setup:
    path = (Path.home() if target.user else target.root) / ".cursor" / "mcp.json"
    # Cursor may start a server in the home folder, so the repository is named.
    entry = ServerEntry(path, "mcpServers", target.launcher, {"type": "stdio"}, folder=lambda: "${workspaceFolder}")
    return Setup((entry,), ("Restart Cursor, and switch `waypost` on in its MCP settings.",), target.user)
