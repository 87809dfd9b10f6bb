"""Rules before an edit, the record after a compaction, the stop hook, and what a task may cite."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from support.quick import cli
from support.watched import Watched
from waypost import Draft
from waypost.tasks.store.tasks import find_task
from waypost.tasks.view import TaskView
from waypost.watch import records as stored
from waypost.watch.summary import find_conversation, record_of, summary

RULES = {"pkg/AGENTS.md": "Amounts are in cents.\n", "pkg/a.py": "A = 1\n", "pkg/b.py": "B = 1\n"}


def test_a_rule_comes_with_the_first_edit_in_its_folder_to_each_agent_and_again_after_compaction(watched):
    agent = watched(RULES | {"CLAUDE.md": "Be brief.\n"})
    assert agent.read("pkg/a.py") == agent.edit("pay.py", "= 2", "= 3") == ""
    told = agent.event("PreToolUse", tool_name="Edit", tool_input={"file_path": "pkg/a.py"})
    assert "Amounts are in cents.\n</rule>" in told
    assert "CLAUDE.md" not in told
    assert agent.edit("pkg/b.py", "1", "2") == ""
    assert "in cents" in Watched(agent.project, agent="a1").edit("pkg/b.py", "2", "3")
    agent.compact()
    assert "in cents" in agent.edit("pkg/a.py", "1", "2")


def test_a_rule_that_the_client_has_loaded_is_not_sent(watched):
    agent = watched(RULES)
    agent.event("InstructionsLoaded", file_path=str(agent.cwd / "pkg/AGENTS.md"))
    assert agent.edit("pkg/a.py", "1", "2") == ""


def test_after_compaction_the_request_the_edits_the_checks_and_what_is_stale_come_back(watched):
    agent = watched()
    agent.ask("Halve the refund rate, and keep the API.")
    Watched(agent.project, "s2").ask("Tidy the mail.")
    agent.read("api.py")
    agent.ran("pytest -q tests", "1 failed in 0.1s", status=1)
    agent.edit("pay.py", "= 2", "= 1")
    agent.shell("python3 -c \"open('made.py', 'w')\"")
    agent.ran("cd . && uv run mypy")
    agent.replace("api.py", "return 1", "return 2")
    agent.ask()
    told = agent.compact()
    assert "<request>\nHalve the refund rate, and keep the API.\n</request>" in told
    assert "You edited: <data>pay.py, made.py</data>" in told
    assert "pytest -q tests: failed" in told
    assert "before the last edit\nuv run mypy: passed\n" in told
    assert "since you read it: <data>api.py#other</data>" in told
    assert "mail" not in told
    agent.read("api.py")
    assert "since you read it" not in agent.compact()

    with closing(stored.Records()) as records:
        conversation = find_conversation(records, str(agent.cwd), "s1")
        record = record_of(records, conversation, agent.project.workspace.repos.main)
    assert "2 files edited, and a check passed after the last edit" in summary(record)
    assert "- `api.py#other`\n```diff\n@@ L10\n-    return 1\n+    return 2\n```" in summary(record, markdown=True)


def test_a_claim_is_held_once_without_a_passing_check_since_the_last_edit(watched):
    agent = watched()
    agent.ask()
    assert agent.stop("Done: refunds are computed in pay.py.") == ""
    assert "no edit" in agent.stop("I fixed the rate.")
    agent.ran("pytest", "3 passed in 0.1s")
    agent.edit("pay.py", "= 2", "= 1")
    assert agent.stop("It is not done yet.") == agent.stop(stop_hook_active=True) == ""
    assert "no check pass since you edited <data>pay.py</data>" in agent.stop()
    assert agent.stop() == ""
    agent.edit("pay.py", "= 1", "= 0")
    agent.ran("pytest | tail -n 0")
    assert "result unknown" in agent.stop()
    agent.edit("pay.py", "= 0", "= 4")
    agent.ran("pytest --collect-only", "3 tests collected in 0.1s")
    assert "no test ran" in agent.stop()
    agent.edit("pay.py", "= 4", "= 5")
    Watched(agent.project, agent="a1").ran("pytest | tail -n 1", "3 passed in 0.1s")
    assert agent.stop() == ""


def test_a_linter_that_passes_does_not_make_up_for_tests_that_fail(watched):
    agent = watched()
    agent.edit("pay.py", "= 2", "= 1")
    agent.ran("PGPASSWORD=hunter2 pytest | tail", "1 failed, 2 passed in 0.1s")
    agent.ran("ruff check .", "All checks passed!")
    assert "still fails since you edited <data>pay.py</data>: <data>PGPASSWORD=[masked] pytest: failed" in agent.stop()
    agent.edit("pay.py", "= 1", "= 0")
    agent.ran("pytest -k refund | tail", "1 failed in 0.1s")
    agent.ran("pytest", "3 passed in 0.1s")
    assert agent.stop() == ""


def test_what_it_read_with_its_own_tools_counts_as_served_in_its_task_and_nothing_more_does(watched):
    agent = watched()
    workspace = agent.project.workspace
    agent.shell("sed -n 4,6p pay.py")
    task = workspace.start_task("Tidy up").task
    agent.tool("mcp__waypost__record_note", {"task": task})
    workspace.record_note(task, [Draft("fact", "Refunds use RATE", evidence=("pay.py#refund",))])
    view = TaskView(workspace.store, find_task(workspace.store, task))
    assert [each.evidence.locator.partition("@")[0] for each in view.served("pay.py")] == ["pay.py#L4-6"]
    assert "Refunds use RATE" in agent.compact()
    assert "Refunds use RATE" not in Watched(agent.project, "s2").compact()


@pytest.mark.parametrize("event", [{"hook_event_name": "SessionStart", "source": "new"}, {"source": "startup"}])
def test_a_new_conversation_gets_nobodys_note_from_a_client_that_ignores_matchers(watched, event):
    project = watched().project
    project.workspace.start_task("Halve the rate")
    assert cli(project, "hook", "compact", given=json.dumps(event)).stdout == ""


def test_gemini_is_told_after_a_tool_what_it_cannot_hear_before_one(watched):
    agent = watched(RULES)
    call = {"tool_name": "replace", "tool_input": {"file_path": "pkg/a.py"}}
    agent.read("pay.py")
    agent.replace("pay.py", "= 2", "= 3")
    assert agent.event("BeforeTool", **call) == ""
    agent.replace("pkg/a.py", "1", "2")
    assert "in cents" in (told := agent.event("AfterTool", **call))
    assert "+RATE = 3" in told
    assert "pkg/a.py" in agent.event("AfterAgent", prompt_response="Done.")


def test_cursor_gets_its_own_form_of_answer(watched):
    project = watched().project

    def send(name, **fields):
        event = {"hook_event_name": name, "conversation_id": "c", "workspace_roots": [str(project.root)], **fields}
        return json.loads(cli(project, "hook", "watch", given=json.dumps(event)).stdout or "{}")

    assert send("beforeSubmitPrompt", prompt="Halve it") == {"continue": True}
    assert send("preCompact") == {}
    assert "Halve it" in send("postToolUse", tool_name="Shell", tool_input={"command": "ls"})["additional_context"]


@pytest.mark.parametrize(
    "given", ["", "[1]", "{", '{"hook_event_name": "PostToolUse", "session_id": "s", "tool_input": 3}']
)
def test_bad_input_is_silence(watched, given):
    done = cli(watched().project, "hook", "watch", given=given)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_damaged_file_blocks_nothing_and_is_begun_anew(watched):
    agent = watched()
    agent.ask()
    with open(stored.Records().file, "wb") as file:
        file.write(b"damage" * 1000)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "x"})
    done = cli(agent.project, "hook", "watch", given=event)
    assert (done.returncode, done.stdout) == (0, "")
    agent.ask("Begin again")
    assert "Begin again" in agent.compact()


def test_the_record_is_bounded_and_keeps_the_first_request(watched, monkeypatch):
    for name in ("MAX_ENTRIES", "MAX_FILES", "MAX_CONVERSATIONS"):
        monkeypatch.setattr(stored, name, 2)
    agent = watched(RULES)
    for session in "abc":
        Watched(agent.project, session).ask()
    for path in ("pay.py", "api.py", "pkg/a.py"):
        agent.ask(path)
        agent.read(path)
    with closing(stored.Records()) as records:
        assert [each.key for each in records.conversations()] == ["s1", "c"]
        assert [path for _, path, *_ in records.stamps("s1")] == ["pkg/a.py", "api.py"]
        requests = records.entries(records.conversation("s1"), "request")
        assert [each.body["text"] for each in requests] == ["pay.py", "pkg/a.py"]


def test_a_read_imports_nothing_heavy(watched):
    root = watched({"waypost.yaml": "checks: {}\n"}).cwd
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Read", "tool_input": {"path": "pay.py"}}
    command = [sys.executable, "-X", "importtime", "-m", "waypost", "hook", "watch"]
    done = subprocess.run(command, cwd=root, input=json.dumps(event), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "waypost.access.masking" in imported
    assert not imported & {"mcp", "pydantic", "numpy", "tiktoken", "yaml", "argparse", "waypost.index"}
