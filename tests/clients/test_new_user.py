"""The README's two commands, in a fresh home and another project's repository, lead each client to an answer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from clients.harness.programs import ClaudeCode, Codex, Gemini

pytestmark = [pytest.mark.packaging, pytest.mark.corpora]


def test_two_commands_lead_to_a_first_answer_in_every_client(corpus, sandbox, converse, tmp_path):
    root = shutil.copytree(corpus("click-8.3.2"), tmp_path / "click", symlinks=True)
    clients = [kind(sandbox) for kind in (ClaudeCode, Codex, Gemini)]
    (sandbox.home / ".claude").mkdir()
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "uv", "uv"], check=True)
    sandbox.environment["PATH"] = f"{sandbox.home}/.local/bin:{sandbox.path_without_waypost}"

    # Only this command has a network. It must not find the tools' folders of whoever runs the test.
    outside = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "UV_TOOL_"))}
    install = [tmp_path / "uv/bin/uv", "tool", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, Path(__file__).parents[2]], env=outside | sandbox.environment, check=True)
    said = sandbox.run("waypost", "install", cwd=root)
    assert said.startswith("Found claude-code, codex, gemini.")
    assert "Round trip passed" in said

    for client in clients:
        client.trust(root)
        model = converse(client, root)
        assert "def password_option" in model.call("search_domain", query="password_option")
        model.finish()
        model.close()
