"""A task is finished from inside a real client's sandbox, which may not write to Waypost's state."""

import json
import re
import sysconfig

import pytest

from clients.harness.programs import ClaudeCode, Codex
from support.shop import CHECK, GOAL, MENDED, POLICY_FILE, SHOP

pytestmark = pytest.mark.clients

SANDBOXED = {
    ClaudeCode: (
        *("--allowedTools", "Bash", "--settings"),
        json.dumps({"sandbox": {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}}),
    ),
    # The test's home is in the temporary folder, which Codex would leave open.
    Codex: ("--sandbox", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"),
}


@pytest.mark.parametrize("kind", SANDBOXED, ids=lambda kind: kind.name)
def test_a_task_reaches_done_with_the_sandbox_on(kind, repo, sandbox, converse, tmp_path_factory):
    project, client = repo(SHOP), kind(sandbox)
    sandbox.run("waypost", "install", client.name, cwd=project.root)
    client.trust(project.root)
    project.commit()
    model = converse(client, project.root, *SANDBOXED[kind], env={"TMPDIR": str(tmp_path_factory.mktemp("t"))})
    task = re.search(r"Task (\w+)", model.call("start_task", goal=GOAL))[1]
    project.write(POLICY_FILE, MENDED)
    # Codex's login shell sets a PATH of its own.
    printed = model.run(f"{sysconfig.get_path('scripts')}/waypost run -- {CHECK}")
    assert "run:last passed. The task store is read-only here" in printed
    verdict = model.call("check_stop", task=task, done=True, notes=[{"kind": "decision", "text": "Use the flag"}])
    assert "Verdict: done." in verdict
    model.finish()
    assert project.git("status", "--porcelain").split() == ["M", POLICY_FILE]
