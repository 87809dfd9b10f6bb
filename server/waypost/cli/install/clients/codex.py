"""Codex: the server's table in `config.toml`."""

from waypost.cli.install.edits import STATE_VARIABLES, ServerEntry
from waypost.cli.install.setup import Setup, Target, user_folder
from waypost.sources.outside.source import variables

OPTIONS = {
    # Otherwise the first request goes out before the server has started.
    "required": True,
    # Otherwise the tools are hidden behind a search, and called from JavaScript.
    "omit_tools_from": ["deferred", "code_mode"],
    # Otherwise a tool that keeps notes in Waypost's own store needs approval, which `codex exec` cannot give.
    "default_tools_approval_mode": "approve",
    # Codex passes on only the variables that are named.
    "env_vars": [*STATE_VARIABLES, *variables()],
}
PROJECT_STEPS = (
    "Codex ignores this file until you trust the project: say yes when `codex` asks, or run `codex exec --trust`.",
    "Codex will not start here for a teammate who lacks `waypost`. To allow that, set `required = false`.",
)


def setup(target: Target) -> Setup:
    folder = user_folder("CODEX_HOME", ".codex") if target.user else target.root / ".codex"
    entry = ServerEntry(folder / "config.toml", "mcp_servers", target.launcher, OPTIONS)
    return Setup((entry,), ("Start a new Codex session.",) if target.user else PROJECT_STEPS, target.user)
