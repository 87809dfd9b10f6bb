"""Copilot CLI: the server's entry in its list of MCP servers."""

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.setup import Setup, Target, user_folder

STEP = "Start Copilot CLI and trust the folder. It asks before a call unless you pass `--allow-tool waypost`."


def setup(target: Target) -> Setup:
    own = user_folder("COPILOT_HOME", ".copilot")
    if target.user:
        path, guidance = own / "mcp-config.json", Guidance.of_user(own / "copilot-instructions.md")
    else:
        # It reads `.mcp.json` too, but that entry is Claude Code's to add and remove.
        path, guidance = target.root / ".github" / "mcp.json", Guidance.of_repository(target.root, AGENTS)
    entry = ServerEntry(path, "mcpServers", target.launcher, {"type": "stdio", "tools": ["*"]})
    return Setup((entry,), (STEP,), target.user, (own,), guidance)
