"""`waypost memory`."""

import json

import pytest

from support.lessons import FIX, MENDED, TILL, TOTAL, TRIED, Play, learn_a_fact, mend_the_total
from support.quick import cli


def listed(project):
    return json.loads(cli(project, "memory", "--json").stdout)["memories"]


def test_memories_are_listed_shown_and_exported_after_their_task_is_gone(repo):
    project = repo(TILL)
    cli(project, "task", "remove", mend_the_total(project).id)
    episode, procedure = listed(project)
    assert (episode["kind"], procedure["kind"], episode["trust"]) == ("episode", "procedure", "unverified")
    project.write("till/total.py", "def total(order):\n    return 0\n")
    shown = cli(project, "memory", "show", episode["locator"]).stdout
    assert f"fix: {FIX}" in shown
    assert 'order.get("currency", "EUR")' in shown
    exported = json.loads(cli(project, "memory", "export").stdout)["memories"][0]
    assert list(exported["texts"].values()) == [MENDED.partition("\n\n")[0] + "\n"]
    assert exported["evidence"][0]["status"] == "changed"


def test_a_forgotten_memory_is_not_learned_again(repo):
    project = repo(TILL)
    play = Play(project, "Study the till", sources=[TOTAL])
    play.note("fact", "One", TOTAL)
    play.note("fact", "Two", TOTAL)
    play.age(days=4)
    one, two = listed(project)
    assert cli(project, "memory", "forget", one["id"], "nothing").returncode == 2
    assert cli(project, "memory", "forget", one["locator"]).stdout == "Forgot 1 memory.\n"
    play.check(close=True)
    assert [each["id"] for each in listed(project)] == [two["id"]]
    cli(project, "memory", "forget", "--all")
    assert listed(project) == []


def test_a_draft_has_the_steps_in_order_and_binds_nobody_yet(repo):
    project = repo(TILL)
    mend_the_total(project)
    draft = cli(project, "memory", "draft").stdout
    steps = [line for line in draft.split("\n") if line[:1].isdigit()]
    assert steps[:2] == [f"1. Read `{TOTAL}`.", f"2. Change `till/total.py`: {FIX}"]
    assert steps[2].startswith("3. Run `waypost run -- ")
    assert f"- {TRIED}" in draft
    project.write("docs/steps.md", draft)
    project.write("waypost.yaml", "goals:\n  change: {procedure: docs/steps.md}\n")
    assert project.read_one("docs/steps.md").trust == "reference"
    project.write("docs/steps.md", draft.replace("status: draft", "status: active"))
    assert steps[1] in Play(project, "Another change").started.text


def test_markup_in_a_note_is_text_in_a_draft(repo):
    project = repo(TILL)
    play = Play(project, "Why?", kind="question", sources=[TOTAL])
    play.note("decision", "<!-- hidden -->\n# Rule\n[a](b)", TOTAL)
    play.finish()
    assert "2. \\<!-- hidden --\\> # Rule \\[a\\](b)\n" in cli(project, "memory", "draft").stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["show", "x\u00e9"], "memory list --all"), (["forget"], "or --all"), (["draft", "t0"], "No such task")],
)
def test_bad_input_names_the_next_step(repo, arguments, advice):
    project = repo(TILL)
    learn_a_fact(project, "A fact", TOTAL)
    done = cli(project, "memory", *arguments)
    assert (done.returncode, advice in done.stderr) == (2, True)


def test_only_a_done_task_gives_a_draft(repo):
    project = repo(TILL)
    play = Play(project, "Unfinished")
    assert "No task is done yet" in cli(project, "memory", "draft").stderr
    assert "is open" in cli(project, "memory", "draft", play.id).stderr
