"""VS Code: the server's entry in `mcp.json`."""

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.setup import Setup, Target, desktop_settings

STEP = "In VS Code, run the command `MCP: List Servers`, start `waypost` and trust it."


def setup(target: Target) -> Setup:
    folder = desktop_settings() / "Code" / "User" if target.user else target.root / ".vscode"
    options = {"type": "stdio"}
    entry = ServerEntry(folder / "mcp.json", "servers", target.launcher, options, folder=lambda: "${workspaceFolder}")
    return Setup((entry,), (STEP,), target.user)
