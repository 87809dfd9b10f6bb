"""Real clients run the hooks that `waypost install` writes."""

import re

import pytest

from clients.harness.programs import ClaudeCode, Codex, Gemini
from support.shop import GOAL, MAY_REFUND, POLICY_FILE, SHOP
from support.watched import FILES

pytestmark = pytest.mark.clients

REQUEST = "Halve the refund rate, and keep the API."
RULE = "Amounts are in cents."
PROJECT = FILES | {"pkg/AGENTS.md": f"{RULE}\n", "pkg/a.py": "A = 1\n"}
# What the user would allow, and in Codex the trust that they would give the hooks.
ALLOWED = {
    ClaudeCode: ("--allowedTools", "Bash,Edit,Write,EnterWorktree"),
    Codex: ("--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"),
    Gemini: ("--yolo",),
}


@pytest.fixture
def begin(repo, sandbox, converse, tmp_path):
    def start(kind, *options, files=PROJECT):
        project, client = repo(files), kind(sandbox)
        sandbox.run("waypost", "install", client.name, *options, cwd=project.root)
        client.trust(project.root)
        project.commit()
        # Codex does not set its sandbox up from a home inside the temporary folder.
        (tmp_path / "tmp").mkdir()
        env = {"TMPDIR": str(tmp_path / "tmp")}
        return project, converse(client, project.root, *ALLOWED[kind], prompt=REQUEST, env=env)

    return start


@pytest.mark.parametrize("kind", ALLOWED)
def test_a_model_that_never_calls_waypost_is_told_of_a_colleagues_commit_a_rule_and_an_unchecked_claim(kind, begin):
    project, model = begin(kind, "--stop-hook")
    assert "amount * RATE" in model.run("sed -n 4,6p pay.py")
    assert "Waypost:" not in model.sent.text
    project.write("pay.py", FILES["pay.py"].replace("amount * RATE", "amount - FEE"))
    project.commit()
    model.run("ls")
    assert "<data pay.py#refund>\n@@ L6\n-    return amount * RATE\n+    return amount - FEE" in unescaped(model)
    model.run("sed -i 's/refund(order)/refund(order, why)/' pay.py && echo 'B = 2' >> pkg/a.py")
    assert "api.py#L6 (lacks why)" in model.sent.text
    assert model.sent.text.count(RULE) == model.sent.text.count("and not by you") == 1
    model.say("It is done.")
    assert "no check pass since you edited" in model.sent.text
    model.finish()


def unescaped(model):
    """Gemini CLI escapes the angle brackets in a hook's text."""
    return model.sent.text.replace("&lt;", "<").replace("&gt;", ">")


def test_after_compaction_claude_code_has_the_request_the_edits_and_the_checks(begin, converse):
    more = {"pkg/CLAUDE.md": "Use tabs.\n", "pkg/b.py": "B = 1\n", "run_tests.sh": "exit 3\n"}
    project, model = begin(ClaudeCode, files=PROJECT | more)
    file = str(project.root / "pkg/a.py")
    model.use("Read", {"file_path": file})
    model.use("Edit", {"file_path": file, "old_string": "1", "new_string": "2"})
    assert model.sent.text.count("Use tabs.") == model.sent.text.count(RULE) == 1
    model.run("sh run_tests.sh")
    model.run("cd pkg && cat b.py")
    project.write("pkg/b.py", "B = 2\n")
    model.run("ls")
    assert "+B = 2" in model.sent.text
    model.finish()
    model.close()
    compaction = converse(model.client, project.root, "--continue", prompt="/compact")
    with pytest.raises(AssertionError, match="The client ended"):
        compaction.say("<summary>Work was begun.</summary>")
    compaction.close()
    text = converse(model.client, project.root, "--continue").sent.text
    assert f"<request>\n{REQUEST}\n</request>" in text
    assert "You edited: <data>pkg/a.py</data>" in text
    assert "sh run_tests.sh: failed" in text


def test_after_compaction_codex_has_the_request_and_the_edits(begin):
    _, model = begin(Codex)
    patch = "*** Begin Patch\n*** Update File: pay.py\n@@\n-RATE = 2\n+RATE = 1\n*** End Patch"
    events = model.client.scripting("patch", "apply_patch", patch)
    # It compacts when the model reports a full context.
    events[-1]["response"]["usage"] = {"input_tokens": 10**7, "output_tokens": 1, "total_tokens": 10**7 + 1}
    model.answer(events)
    model.say("Work was begun.")
    assert f"<request>\n{REQUEST}\n</request>" in model.sent.text
    assert "You edited: <data>pay.py</data>" in model.sent.text
    model.finish()


def test_waypost_follows_claude_code_into_a_worktree(begin):
    project, model = begin(ClaudeCode)
    model.use("ToolSearch", {"query": "select:EnterWorktree"})
    model.use("EnterWorktree", {"name": "fix"})
    model.run("sed -i 's/RATE = 2/RATE = 7/' pay.py")
    assert "RATE = 2" in (project.root / "pay.py").read_text()
    assert "RATE = 7" in model.call("read_locator", locators=["pay.py"])
    assert "+RATE = 7" in model.call("read_locator", locators=["git:diff"])
    model.finish()


def test_a_subagent_in_a_worktree_of_its_own_is_served_from_it_and_its_lead_is_not(begin):
    _, model = begin(ClaudeCode)
    order = {"description": "Edit", "prompt": "Edit.", "isolation": "worktree", "run_in_background": False}
    model.use("Agent", order | {"subagent_type": "general-purpose"})
    model.run("sed -i 's/RATE = 2/RATE = 7/' pay.py")
    assert "RATE = 7" in model.call("read_locator", locators=["pay.py"])
    model.say("Edited.")
    assert "RATE = 2" in model.call("read_locator", locators=["pay.py"])
    model.finish()


def test_a_lead_gets_the_rule_that_its_subagent_was_sent(begin):
    _, model = begin(ClaudeCode, files=PROJECT | {"CLAUDE.md": "Be brief.\n"})
    order = {"subagent_type": "Explore", "description": "Look", "prompt": "Look.", "run_in_background": False}
    model.use("Agent", order)
    reply = model.call("read_locator", locators=["pkg/a.py"])
    assert RULE in reply
    assert "Be brief." in reply
    model.say("Seen.")
    reply = model.call("read_locator", locators=["pkg/a.py"])
    assert RULE in reply
    assert "Be brief." not in reply
    model.finish()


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
