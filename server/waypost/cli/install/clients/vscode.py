"""VS Code: the server's entry in `mcp.json`."""

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.setup import Setup, Target, desktop_settings

STEP = "In VS Code, run the command `MCP: List Servers`, start `waypost` and trust it."
USER_STEP = (
    "VS Code cannot start this entry in a window with no folder or with several. "
    "For such a window, run `waypost install vscode` in each repository."
)


def setup(target: Target) -> Setup:
    own = desktop_settings() / "Code" / "User"
    folder = own if target.user else target.root / ".vscode"
    options = {"type": "stdio"}
    entry = ServerEntry(folder / "mcp.json", "servers", target.launcher, options, folder=lambda: "${workspaceFolder}")
    guidance = Guidance.of_user() if target.user else Guidance.of_repository(target.root, AGENTS)
    return Setup((entry,), (STEP, USER_STEP) if target.user else (STEP,), target.user, ("code", own), guidance)
