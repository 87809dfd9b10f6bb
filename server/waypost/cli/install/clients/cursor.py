"""Cursor: the server's entry in `mcp.json`, and the hooks."""

from pathlib import Path

from waypost.cli.install.edits import ServerEntry
from waypost.cli.install.guidance import AGENTS, Guidance
from waypost.cli.install.hooks import FlatHooks
from waypost.cli.install.setup import Setup, Target


def setup(target: Target) -> Setup:
    path = (Path.home() if target.user else target.root) / ".cursor" / "mcp.json"
    # Cursor may start a server in the home folder, so the repository is named.
    entry = ServerEntry(path, "mcpServers", target.launcher, {"type": "stdio"}, folder=lambda: "${workspaceFolder}")
    # No hook comes before a tool, since Cursor takes that one's answer for a permission.
    hooks = FlatHooks(path.with_name("hooks.json"), target, ("beforeSubmitPrompt", "postToolUse", "preCompact"))
    # The user's own rules are in no file.
    guidance = Guidance.of_user() if target.user else Guidance.of_repository(target.root, AGENTS)
    step = "Restart Cursor, and switch `waypost` on in its MCP settings."
    return Setup((entry, hooks), (step,), target.user, ("cursor", "cursor-agent", Path.home() / ".cursor"), guidance)
