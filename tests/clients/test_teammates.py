"""What `waypost install` leaves in a repository, as the real clients take it, with Waypost and without."""

import pytest

from clients.harness.programs import ClaudeCode, Codex, Gemini
from waypost.cli.install.block import BLOCK

pytestmark = pytest.mark.clients

FILES = {"pay.py": "def refund():\n    pass\n"}


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini], ids=lambda kind: kind.name)
def test_a_teammate_with_no_waypost_can_work_and_has_the_block_and_the_skill(kind, repo, sandbox, converse, tmp_path):
    project, client = repo(FILES), kind(sandbox)
    sandbox.run("waypost", "install", client.name, "--stop-hook", cwd=project.root)
    project.git("add", "--all")
    project.git("commit", "--message", "Set Waypost up")
    project.git("clone", ".", str(tmp_path / "clone"))
    client.trust(tmp_path / "clone")
    flags = {
        "claude-code": ["--allowedTools", "Bash"],
        "codex": ["--dangerously-bypass-hook-trust"],
        "gemini": ["--approval-mode", "yolo"],
    }
    # Codex does not set its sandbox up from a home inside the temporary folder.
    (tmp_path / "tmp").mkdir()
    env = {"PATH": sandbox.path_without_waypost, "TMPDIR": str(tmp_path / "tmp")}
    model = converse(client, tmp_path / "clone", *flags[client.name], env=env)
    assert BLOCK.splitlines()[1] in model.sent.text
    # Codex lists a skill with no description.
    assert "Run a Waypost task or review" in model.sent.text or "waypost/SKILL.md" in model.sent.text
    assert not model.offered("read_locator")
    assert "def refund" in model.run("cat pay.py")
    model.finish()
