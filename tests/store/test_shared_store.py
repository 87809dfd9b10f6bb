"""Checkouts at different paths share one store, and one that is behind does not judge."""

import pytest

from support.quick import cli
from support.shop import GOAL, MAY_REFUND, MENDED, POLICY_FILE, SHOP
from waypost import Draft, WaypostError
from waypost.model.caller import Caller
from waypost.tasks.checkouts import is_behind_others

NOTE = [Draft("next", "Go on")]


@pytest.fixture
def origin(repo, address, monkeypatch):
    monkeypatch.setenv("WAYPOST_STORE", address)
    return repo(SHOP)


def advance(project, monkeypatch, *options):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    project.write(POLICY_FILE, MENDED)
    project.git("commit", "-q", "-a", "-m", "Mend", *options)


def test_what_one_checkout_served_is_cited_paged_and_compared_on_another(origin, clone):
    other, task = clone(origin), origin.workspace.start_task(GOAL).task
    served = origin.read_one(MAY_REFUND, task=task).locator
    query = origin.search("the refund window " * 9).query
    assert query.startswith("query:ranked/~")
    other.workspace.index()
    assert other.status(query) == "fresh"
    with pytest.raises(WaypostError, match="no longer stored"):
        other.workspace.acting_for(Caller(user="bo")).read([query])
    other.write(POLICY_FILE, MENDED)
    assert other.check(served).diff == (origin.write(POLICY_FILE, MENDED) or origin.check(served)).diff != ""
    assert other.workspace.acting_for(Caller(user="bo")).check_freshness([served]).items[0].diff == ""
    assert other.workspace.record_note(task, NOTE).ids == ("n1",)


@pytest.mark.parametrize("fetched", [False, True])
def test_a_checkout_that_is_behind_says_so_and_judges_nothing(origin, clone, monkeypatch, fetched):
    late, task = clone(origin), origin.workspace.start_task(GOAL).task
    assert late.workspace.record_note(task, NOTE).ids == ("n1",)
    advance(origin, monkeypatch)
    origin.read(MAY_REFUND, task=task)
    origin.workspace.record_note(task, [Draft("fact", "It is mended", (MAY_REFUND,))])
    if fetched:
        late.git("fetch", "-q")
    behind = late.workspace
    for call in (
        lambda: behind.check_stop(task, finish=True),
        lambda: behind.record_note(task, NOTE),
        lambda: behind.start_task(task=task),
        lambda: behind.check_freshness(task=task),
        lambda: behind.dispatch_worker(task, "Why?"),
        lambda: behind.read([f"waypost://task/{task}"]),
    ):
        with pytest.raises(WaypostError, match="is behind the task") as raised:
            call()
        assert raised.value.code == "unavailable"
    assert "is behind the task" in late.read("shop/mail.py", task=task).text
    assert "behind" not in late.read("shop/mail.py").text
    assert cli(late, "task", "export", task).returncode == 0
    assert [is_behind_others(each.workspace.store, each.root) for each in (origin, late)] == [False, True]

    late.git("pull", "-q")
    assert behind.check_stop(task).verdict == origin.workspace.check_stop(task).verdict != "stale"
    assert behind.record_note(task, NOTE).ids == ("n3",)


@pytest.mark.parametrize("amend", [(), ("--amend",)])
def test_a_later_checkout_that_lacks_the_tasks_commit_is_not_behind(origin, clone, monkeypatch, amend):
    early, task = clone(origin), origin.workspace.start_task(GOAL).task
    advance(origin, monkeypatch, *amend)
    assert clone(origin, "--depth=1").workspace.record_note(task, NOTE).ids == ("n1",)
    with pytest.raises(WaypostError, match="is behind"):
        early.workspace.record_note(task, NOTE)


def test_a_checkout_that_goes_back_takes_the_task_with_it(origin, clone, monkeypatch):
    early = clone(origin)
    advance(origin, monkeypatch)
    task = origin.workspace.start_task(GOAL).task
    origin.git("reset", "-q", "--hard", "HEAD~")
    assert [each.workspace.record_note(task, NOTE).ids for each in (origin, early)] == [("n1",), ("n2",)]
