"""Real Claude Code runs the hooks that `waypost install` writes."""

import re

import pytest

from clients.harness.programs import ClaudeCode
from support.shop import GOAL, MAY_REFUND, POLICY_FILE, SHOP

pytestmark = pytest.mark.clients


def test_an_unverified_claim_is_held_back_and_the_note_returns_after_compaction(repo, sandbox, converse):
    project, client = repo(SHOP), ClaudeCode(sandbox)
    sandbox.run("waypost", "install", client.name, "--stop-hook", cwd=project.root)
    client.trust(project.root)
    model = converse(client, project.root)
    task = re.search(r"Task (\w+)", model.call("start_task", goal=GOAL))[1]
    decision = {"kind": "decision", "text": "Use the member flag", "evidence": [MAY_REFUND], "touches": [POLICY_FILE]}
    model.call("record_note", task=task, notes=[decision, {"kind": "choice", "text": "Past orders too?"}])
    # With nobody at the keyboard the form is dismissed, and the question comes to the agent.
    assert "ask the user" in model.call("check_stop", task=task)
    model.call("record_note", task=task, notes=[{"kind": "answer", "text": "Only new ones"}])
    model.say("The window is fixed.")
    assert "Waypost has not verified this" in model.sent.text
    model.finish()
    model.close()

    compaction = converse(client, project.root, "--continue", prompt="/compact")
    with pytest.raises(AssertionError, match="The client ended"):
        compaction.say("<summary>Work was begun.</summary>")
    compaction.close()
    model = converse(client, project.root, "--continue")
    assert "Waypost's working note, from before the compaction" in model.sent.text
    assert "n1 decision: Use the member flag" in model.sent.text
