"""OpenCode, Copilot CLI and Cline read the files that `waypost install` writes for them."""

import pytest

from clients.harness.chat_programs import Cline, Copilot, OpenCode
from waypost.cli.install.block import BLOCK

pytestmark = pytest.mark.clients


@pytest.mark.parametrize(
    ("kind", "place"),
    [(OpenCode, []), (OpenCode, ["--user"]), (Copilot, []), (Copilot, ["--user"]), (Cline, [])],
    ids=["opencode", "opencode-user", "copilot", "copilot-user", "cline"],
)
def test_the_model_has_the_block_and_the_skill_and_reads_a_function(kind, place, repo, sandbox, converse):
    project, client = repo({"pay.py": "def refund():\n    return 4711\n"}), kind(sandbox)
    sandbox.run("waypost", "install", client.name, *place, cwd=project.root)
    client.trust(project.root)
    model = converse(client, project.root)
    assert BLOCK.splitlines()[1] in model.sent.text
    # Cline lists a skill with no description.
    assert "Run a Waypost task or review" in model.sent.text or "skills: waypost" in model.sent.text
    assert "return 4711" in model.call("read_locator", locators=["pay.py#refund"])
    model.finish()
