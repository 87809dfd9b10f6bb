"""The Claude Desktop bundle is valid, and serves the folders that its user picks."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from clients.harness.programs import ClaudeCode, program

pytestmark = pytest.mark.packaging

BUILD = Path(__file__).parents[2] / "scripts" / "build_mcpb.py"
# Turns the manifest and the user's choices into a command line, with the code that is published for hosts.
EXPAND = """
const [library, extensionPath, ...folders] = process.argv.slice(1);
const manifest = require(`${extensionPath}/manifest.json`);
const options = { manifest, extensionPath, userConfig: { folders }, pathSeparator: "/" };
import(library)
  .then((mcpb) => mcpb.getMcpConfigForManifest(options))
  .then((entry) => console.log(JSON.stringify(entry)));
"""


@pytest.fixture
def unpacked(sandbox, tmp_path):
    bundle = subprocess.check_output([sys.executable, BUILD, "--output", tmp_path], text=True).strip()
    sandbox.run(program(".bin/mcpb"), "unpack", bundle, tmp_path / "Claude Extensions")
    return tmp_path / "Claude Extensions"


def test_the_official_validator_passes_it(unpacked, sandbox):
    assert "validation passes" in sandbox.run(program(".bin/mcpb"), "validate", unpacked / "manifest.json")


def test_it_asks_for_no_python_and_a_token_that_is_left_out_arrives_empty(unpacked, sandbox):
    assert "runtimes" not in json.loads((unpacked / "manifest.json").read_text())["compatibility"]
    library = program("@anthropic-ai/mcpb/dist/shared/config.js")
    environment = json.loads(sandbox.run("node", "-e", EXPAND, library, unpacked, unpacked))["env"]
    assert "GH_TOKEN" in environment and set(environment.values()) == {""}


def test_it_serves_each_folder_that_was_picked(unpacked, repo, sandbox, converse, tmp_path):
    shop = repo({"cart.py": "def total():\n    return 42\n"}, name="my shop")
    notes = repo({"plan.md": "# Plan\n\nShip on Friday.\n"}, name="notes", git=False)
    # The host brings its own uv, and runs it once when the bundle is installed, while there is a network.
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "host", "uv"], check=True)
    sync = [tmp_path / "host/bin/uv", "sync", "--quiet", "--no-python-downloads"]
    subprocess.run(sync, cwd=unpacked, check=True)
    sandbox.environment["PATH"] = f"{tmp_path}/host/bin:{sandbox.path_without_waypost}"
    library = program("@anthropic-ai/mcpb/dist/shared/config.js")
    entry = json.loads(sandbox.run("node", "-e", EXPAND, library, unpacked, shop.root, notes.root))
    entry |= {"alwaysLoad": True, "env": {"UV_NO_SYNC": "1"}}

    options = ("--allowedTools", "mcp__waypost", "--mcp-config", json.dumps({"mcpServers": {"waypost": entry}}))
    model = converse(ClaudeCode(sandbox), sandbox.home, *options)
    assert "return 42" in model.call("read_locator", locators=["cart.py#total"])
    assert "Ship on Friday." in model.call("read_locator", locators=["repo:notes/plan.md"])
    assert "repo:notes/plan.md" in model.call("search_domain", query="Friday", mode="text")
    model.finish()
