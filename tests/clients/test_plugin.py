"""The plugin folder passes each client's own check, and gives its model the server and the skill."""

import sys
from pathlib import Path

import pytest

from clients.harness.programs import ClaudeCode, Codex, Gemini, program
from waypost.cli.install.block import BLOCK

pytestmark = pytest.mark.clients

FILES = {"pay.py": "def refund():\n    pass\n"}


@pytest.fixture
def plugin(sandbox, tmp_path):
    sandbox.run(sys.executable, Path(__file__).parents[2] / "scripts/build_plugin.py", tmp_path / "waypost")
    return tmp_path / "waypost"


def test_claude_code_validates_and_installs_it(plugin, repo, sandbox, converse):
    client, claude = ClaudeCode(sandbox), program("@anthropic-ai/claude-code-linux-*/claude")
    for manifest in (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"):
        sandbox.run(claude, "plugin", "validate", "--strict", plugin / manifest, env=client.environment)
    sandbox.run(claude, "plugin", "marketplace", "add", plugin, env=client.environment)
    sandbox.run(claude, "plugin", "install", "waypost@waypost", env=client.environment)
    model = converse(client, repo(FILES).root, "--allowedTools", "mcp__plugin_waypost_waypost")
    assert "Run a Waypost task or review" in model.sent.text
    assert "def refund" in model.result(
        model.use("mcp__plugin_waypost_waypost__read_locator", {"locators": ["pay.py"]})
    )
    model.finish()


def test_codex_installs_it(plugin, repo, sandbox, converse):
    """Codex has no command that only validates."""
    client, codex = Codex(sandbox), program("@openai/codex-linux-*/vendor/*/bin/codex")
    settings = sandbox.home / ".codex/config.toml"
    enabled = settings.read_text().replace("plugins = false", "plugins = true")
    settings.write_text(f"mcp_optional_startup_grace_ms = 15000\n{enabled}")
    sandbox.run(codex, "plugin", "marketplace", "add", plugin)
    sandbox.run(codex, "plugin", "add", "waypost@waypost")
    model = converse(client, repo(FILES).root)
    assert "waypost/SKILL.md" in model.sent.text
    assert "def refund" in model.call("read_locator", locators=["pay.py"])
    model.finish()


def test_gemini_validates_and_installs_it(plugin, repo, sandbox, converse):
    project, client, gemini = repo(FILES), Gemini(sandbox), program(".bin/gemini")
    sandbox.run(gemini, "extensions", "validate", plugin, env=client.environment)
    client.trust(plugin)
    sandbox.run(gemini, "extensions", "install", plugin, "--consent", env=client.environment)
    client.trust(project.root)
    model = converse(client, project.root, "--yolo")
    assert BLOCK.splitlines()[1] in model.sent.text
    assert "def refund" in model.call("read_locator", locators=["pay.py"])
    model.finish()
