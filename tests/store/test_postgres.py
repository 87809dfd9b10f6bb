"""What is PostgreSQL's own: outages, its lock, and a database that is not fit for a store."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from support.cluster import PASSWORD
from support.shop import GOAL, MAY_REFUND, SHOP
from waypost import Draft, WaypostError
from waypost.tasks.store import postgres
from waypost.tasks.store.database import Store
from waypost.tasks.store.migrations import MIGRATIONS

pytestmark = pytest.mark.postgres

NOTE = [Draft("next", "Go on")]


@pytest.fixture
def url(cluster, monkeypatch):
    monkeypatch.setenv("WAYPOST_STORE", url := cluster.new_store())
    return url


def problem(root, url):
    with closing(Store(root, url)) as store:
        return store.problem()


def test_while_the_database_is_away_reads_go_on_and_tasks_fail_until_it_is_back(repo, cluster, url):
    project = repo(SHOP)
    task = project.workspace.start_task(GOAL).task
    with cluster.away():
        assert "REFUND_DAYS" in project.read(".", MAY_REFUND).text
        assert project.search("the refund window " * 9).hits
        for call in (lambda: project.workspace.record_note(task, NOTE), lambda: project.read(".", task=task)):
            with pytest.raises(WaypostError, match="database is away") as raised:
                call()
            assert raised.value.code == "unavailable"
    assert project.workspace.record_note(task, NOTE).ids == ("n1",)
    with cluster.away():
        pass
    assert project.workspace.record_note(task, NOTE).ids == ("n2",), "A restart between calls fails none."


def test_a_database_that_hangs_is_away(tmp_path, url, monkeypatch):
    with closing(Store(tmp_path)) as store:
        backend = store.rows("SELECT pg_backend_pid()")[0][0]
        monkeypatch.setattr(postgres, "ANSWER_SECONDS", 0.2)
        os.kill(backend, signal.SIGSTOP)
        try:
            assert "database is away" in store.problem()
        finally:
            os.kill(backend, signal.SIGCONT)
        monkeypatch.undo()
        assert store.problem() == ""


def test_a_failed_transaction_keeps_nothing_and_frees_the_lock(tmp_path, url):
    with closing(Store(tmp_path)) as store, closing(Store(tmp_path)) as other:
        with pytest.raises(KeyError), store.writing() as db:
            db.execute("INSERT INTO tokens (name, hash, body) VALUES ('a', 'b', 'c?')")
            assert (store.rows("SELECT body FROM tokens"), other.rows("SELECT body FROM tokens")) == ([("c?",)], [])
            raise KeyError
        with other.writing() as db:
            assert db.execute("SELECT body FROM tokens") == []


def test_replicas_that_start_at_once_migrate_once(tmp_path, url):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: problem(tmp_path, url), range(4))) == [""] * 4
    with closing(Store(tmp_path)) as store:
        assert [row[0] for row in store.rows("SELECT name FROM migrations ORDER BY rowid")] == list(MIGRATIONS)


def test_the_journal_is_append_only(repo, url):
    workspace = repo(SHOP).workspace
    workspace.record_note(workspace.start_task(GOAL).task, NOTE)
    with pytest.raises(WaypostError, match="append-only"), workspace.store.writing() as db:
        db.execute("UPDATE notes SET body = ''")


def test_a_database_that_is_not_fit_is_refused_with_the_cause(tmp_path, cluster, url):
    refused = problem(tmp_path, url.replace(PASSWORD, "hunter2"))
    assert "password authentication failed" in refused and "PGPASSWORD" in refused and "hunter2" not in refused
    assert "does not exist" in problem(tmp_path, url.replace("/postgres?", "/none?"))
    assert problem(tmp_path, url) == ""
    with psycopg.connect(url) as db:
        db.execute("UPDATE waypost_format SET version = 99")
    assert "newer Waypost" in problem(tmp_path, url)
    with psycopg.connect(taken := cluster.new_store()) as db:
        db.execute("CREATE TABLE migrations (name TEXT, at REAL)")
    assert "Waypost's alone" in problem(tmp_path, taken)
