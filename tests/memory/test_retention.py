"""The store stays within its bounds, and keeps what an open task or a memory cites."""

import json

import pytest

from support.lessons import LABEL, TILL, TOTAL, Play, learn_a_fact, mend_the_total
from support.quick import cli
from waypost.tasks.store import retention


def column(project, sql):
    return [row[0] for row in project.workspace.store.rows(sql)]


@pytest.mark.parametrize("bound", ["MAX_ENDED_TASKS", "MAX_TASK_BYTES"])
def test_old_ended_tasks_go_with_their_traces_and_open_ones_stay(repo, monkeypatch, bound):
    monkeypatch.setattr(retention, bound, 1)
    project = repo(TILL)
    unfinished = Play(project, "Still open", sources=[LABEL])
    unfinished.note("fact", "Cited by an open task", LABEL)
    learn_a_fact(project, "Old", TOTAL)
    cited = learn_a_fact(project, "Read by an open task", TOTAL)
    unfinished.read(f"waypost://task/{cited.id}")
    latest = learn_a_fact(project, "New", TOTAL)
    for table in ("calls", "pieces", "texts", "states", "notes"):
        assert set(column(project, f"SELECT task FROM {table}")) == {unfinished.id, cited.id, latest.id}
    oldest = json.loads(cli(project, "memory", "export").stdout)["memories"][-1]
    assert oldest["lines"][0]["text"] == "Old"
    assert "def total" in "".join(oldest["texts"].values())


def test_an_ended_task_goes_with_age_and_an_open_one_does_not(repo):
    project = repo(TILL)
    ended, unfinished = learn_a_fact(project, "Old", TOTAL), Play(project, "Still open")
    ended.age(days=181)
    unfinished.age(days=181)
    latest = learn_a_fact(project, "New", TOTAL)
    assert set(column(project, "SELECT id FROM tasks")) == {unfinished.id, latest.id}


@pytest.mark.parametrize("bound", ["MAX_RUNS", "MAX_RUN_BYTES"])
def test_runs_go_unless_a_memory_or_an_open_task_needs_them(repo, monkeypatch, bound):
    project = repo(TILL)
    first = mend_the_total(project)
    _, cited, read = (first.run("receipt.py") for _ in range(3))
    unfinished = Play(project, "Still open")
    unfinished.note("fact", "It failed before", cited)
    unfinished.read(read)
    unfinished.run("receipt.py")
    unfinished.run("receipt.py")
    monkeypatch.setattr(retention, bound, 1)
    retention.prune(project.workspace.store)
    assert column(project, "SELECT id FROM runs ORDER BY id") == [1, 2, 4, 5, 6, 7]


def test_recording_a_run_prunes_old_ones_without_any_task(repo):
    project = repo(TILL)
    cli(project, "run", "--", *Play.command("receipt.py"))
    with project.workspace.store.writing() as db:
        db.execute("UPDATE runs SET at = at - ?", (retention.MAX_AGE + 1,))
    cli(project, "run", "--", *Play.command("receipt.py"))
    assert column(project, "SELECT id FROM runs") == [2]


def test_the_oldest_memories_go_unless_an_open_task_was_served_them(repo, monkeypatch):
    monkeypatch.setattr(retention, "MAX_MEMORIES", 1)
    project = repo(TILL)
    learn_a_fact(project, "Served", LABEL)
    Play(project, "Still open", sources=[LABEL])
    learn_a_fact(project, "Old", TOTAL)
    learn_a_fact(project, "New", "till/total.py#zero")
    kept = json.loads(cli(project, "memory", "--json").stdout)["memories"]
    assert [each["lines"][0]["text"] for each in kept] == ["New", "Served"]
