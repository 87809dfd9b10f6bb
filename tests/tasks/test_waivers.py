"""The verifier goes by what the tests did, and only the user can waive one."""

import sys
from pathlib import Path

import pytest

from support.agent import Lead, run
from support.quick import cli
from waypost import Draft, WaypostError

# It prints a file as a runner would print its results.
CHECK = f"{Path(sys.executable).as_posix()} -S runner.py"
RUNNER = "text = open('out.txt').read()\nprint(text)\nraise SystemExit('failed' in text)\n"
OLD = "FAILED t.py::test_old - x\n1 failed, 4 passed, 1 skipped in 0.1s"
BOTH = "FAILED t.py::test_old - x\nFAILED t.py::test_new - x\n2 failed, 3 passed in 0.1s"
PASS = "5 passed in 0.1s"
CLOSING = [Draft("decision", "Changed it")]


@pytest.fixture
def project(repo):
    files = {"a.py": "a = 0\n", "web/b.js": "b\n", "runner.py": RUNNER, ".gitignore": "out.txt\n"}
    return repo(files | {"waypost.yaml": f"checks:\n  tests: {CHECK}\n"})


def ran(project, output):
    project.write("out.txt", output)
    return run(project, CHECK)


def change(project, before, after, goal="Change a.py", **options):
    lead = Lead(project, goal, **options)
    if before:
        ran(project, before)
    project.write("a.py", f"a = '{lead.task}'\n")
    ran(project, after)
    return lead, lead.check(done=True, notes=CLOSING)


def answered(lead, item, words):
    return lead.check(done=True, notes=[Draft("answer", words, settles=(item,))])


def test_a_run_of_no_test_is_no_pass(project):
    assert "no pass" in ran(project, "5 tests collected in 0.1s").stderr
    _, result = change(project, "", "5 tests collected in 0.1s")
    assert (result.verdict, "ran no test" in result.missing[0].text) == ("unverified", True)


def test_a_new_failure_is_named_and_not_offered_for_a_waiver(project):
    _, result = change(project, OLD, BOTH)
    assert result.verdict == "unverified"
    assert ("test_new" in result.missing[0].text, "test_old" in result.missing[0].text) == (True, False)
    assert change(project, "", OLD.replace("old", "other"))[1].verdict == "unverified"


def test_the_users_yes_is_remembered_until_the_test_passes(project):
    lead, result = change(project, OLD, OLD)
    [question] = result.missing
    assert (result.verdict, "t.py::test_old" in question.question) == ("ask_user", True)
    assert lead.refusal("runner.py") is None
    with pytest.raises(WaypostError, match="Only the user"):
        lead.note("inference", "It is fine", settles=[question.id])
    assert answered(lead, question.id, "yes, if Dana agrees").verdict == "ask_user"
    assert answered(lead, question.id, "no").verdict == "unverified"
    done = answered(lead, question.id, "yes")
    assert done.verdict == "done"
    assert all(each in done.text for each in ("waived by the user", "test_old", "1 skipped", "failed earlier: run:1"))

    assert "remembered" in change(project, "", OLD)[1].text
    assert change(project, "", OLD, "Mend test_old in a.py")[1].verdict == "ask_user"
    assert change(project, "", f"!!!! stopping after 1 failures !!!!\n{OLD}")[1].verdict == "ask_user"
    assert change(project, "", BOTH)[1].verdict == "unverified"
    assert change(project, PASS, OLD)[1].verdict == "unverified"


def test_a_run_from_just_before_the_task_counts_as_before_the_first_edit(project):
    ran(project, OLD)
    lead, result = change(project, "", OLD, accept=["It works"])
    assert result.verdict == "ask_user"
    assert cli(project, "task", "answer", lead.task, "yes").returncode == 0
    assert (
        lead.check(done=True, notes=[Draft("fact", "The rest pass", ("run:last",), settles=("a1",))]).verdict == "done"
    )


def test_a_test_that_passed_in_between_is_no_earlier_failure(project):
    lead, _ = change(project, OLD, PASS, accept=["Not yet shown"])
    project.write("a.py", "a = 2\n")
    ran(project, OLD)
    assert lead.missing() == ["check:tests", "a1"]


def test_a_whole_check_is_waived_only_by_asking_the_user(project):
    lead, _ = change(project, "", "failed to connect")
    assert answered(lead, "check:tests", "yes").verdict == "unverified"
    asked = lead.check(done=True, notes=[Draft("choice", "There is no database. Go on?", settles=("check:tests",))])
    assert "waives check:tests" in asked.missing[0].question
    done = answered(lead, asked.missing[0].id, "Yes")
    assert (done.verdict, "check:tests waived by the user" in done.text) == ("done", True)


def test_a_check_that_is_bound_to_paths_minds_only_edits_there(project):
    project.write("waypost.yaml", f"checks:\n  web: {{run: {CHECK}, paths: [web/, '!*.md']}}\n")
    lead = Lead(project, "Change a.py")
    project.write("web/notes.md", "So\n")
    assert "check:web not needed" in lead.check(done=True, notes=CLOSING).text

    lead = Lead(project, "Change a.py")
    project.write("web/b.js", "c\n")
    assert [each.id for each in lead.check(done=True, notes=CLOSING).missing] == ["check:web"]
    ran(project, PASS)
    project.write("a.py", "a = 1\n")
    assert lead.check(done=True, notes=CLOSING).verdict == "done"
