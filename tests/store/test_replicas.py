"""Two servers that share only a PostgreSQL database: each has its own checkout, index and state folder."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import pytest

from support.cluster import PASSWORD
from support.quick import cli
from support.shop import GOAL, MAY_REFUND, MENDED, POLICY_FILE, SHOP
from support.team import eventually, serving, token_for
from support.workers import QUESTION

pytestmark = pytest.mark.postgres


@pytest.fixture
def team(repo, clone, cluster, tmp_path, monkeypatch):
    """The two checkouts and their servers. One is told of the store by the option, the other by the variable."""
    first, url = repo(SHOP), cluster.new_store()
    second, options = clone(first), ("--processes", "1", "--rate-limit", "1000")
    with serving(first.root, *options, "--store", url, home=tmp_path / "one") as one:
        monkeypatch.setenv("WAYPOST_STORE", url)
        with serving(second.root, *options, home=tmp_path / "two") as two:
            yield first, second, one, two


def note(server, token, task, text, **more):
    return server.call(token, "record_note", task=task, notes=[{"kind": "inference", "text": text} | more])


def test_the_calls_of_a_task_alternate_and_a_revoked_token_fails_on_both(team):
    first, second, one, two = team
    token = token_for(first, "ana")
    task = one.call(token, "start_task", goal=GOAL, kind="question")["task"]
    assert "REFUND_DAYS" in two.call(token, "read_locator", locators=[MAY_REFUND], task=task)["text"]
    assert note(one, token, task, "Refunds have a window", kind="fact", evidence=[MAY_REFUND])["ids"] == ["n1"]
    worker = two.call(token, "dispatch_worker", task=task, question=QUESTION)
    assert "error" not in one.call(worker["token"], "read_locator", locators=[MAY_REFUND])
    report = {"status": "done", "summary": "Here", "findings": [{"claim": "It", "evidence": [MAY_REFUND]}]}
    assert "error" not in two.call(worker["token"], "submit_report", task=worker["token"], report=report)
    assert "summary: Here" in one.call(token, "read_locator", locators=[worker["report"]], task=task)["text"]

    first.write("shop/fees.py", "FEE = 1\n")
    first.commit()
    assert note(one, token, task, "There are fees")["ids"] == ["n2"]
    assert "is behind the task" in two.call(token, "check_stop", task=task, finish=True)["text"]
    assert [each.get("/ready").json()["checkout"] for each in (one, two)] == ["ok", "behind"]
    second.git("pull", "-q")
    assert two.call(token, "check_stop", task=task, finish=True)["verdict"] == "done"
    assert "Refunds have a window" in one.call(token, "start_task", goal=GOAL, sources=[MAY_REFUND])["text"]

    assert cli(second, "token", "revoke", "ana").returncode == 0
    assert [each.post(token).status_code for each in (one, two)] == [401, 401]


def test_while_the_database_is_away_reads_go_on_and_the_rest_fails_clearly(team, cluster):
    first, _, one, two = team
    token, revoked = token_for(first, "ana"), token_for(first, "bo")
    task = one.call(token, "start_task", goal=GOAL)["task"]
    worker = one.call(token, "dispatch_worker", task=task, question=QUESTION)["token"]
    assert two.post(revoked).status_code == 200
    cli(first, "token", "revoke", "bo")
    eventually(lambda: two.get("/ready").status_code == 200)
    with cluster.away():
        assert "REFUND_DAYS" in two.call(token, "read_locator", locators=[".", MAY_REFUND])["text"]
        first.write(POLICY_FILE, MENDED)
        assert one.call(token, "search_domain", query="the refund window " * 9)["hits"]
        failed = note(two, token, task, "Lost")
        assert failed["error"]["code"] == "unavailable" and "database is away" in failed["text"]
        assert [two.post(each).status_code for each in (worker, revoked)] == [503, 503]
        assert (two.get("/health").status_code, two.get("/ready").status_code) == (200, 503)
        assert two.metrics()["waypost_store_up"] == 0
    assert note(two, token, task, "Kept")["ids"] == ["n1"]
    assert two.get("/ready").status_code == 200
    assert PASSWORD not in failed["text"] and cluster.folder.name not in failed["text"]


@contextmanager
def writing_notes(servers, token, tasks):
    """Four writers call the servers in turn. Gives the list of (task, id, text) for each note that was acknowledged."""
    acknowledged, stop = [], threading.Event()

    def write(writer):
        task = tasks[writer % len(tasks)]
        for number in itertools.takewhile(lambda _: not stop.wait(0.01), itertools.count(writer)):
            text = f"Note {number} of writer {writer}"
            try:
                reply = note(servers[number % 2], token, task, text)
            except httpx2.TransportError:
                continue
            if "error" in reply:
                assert reply["error"]["code"] in ("unavailable", "stale", 503), reply
            else:
                acknowledged.append((task, reply["ids"][0], text))

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, each) for each in range(4)]
        try:
            yield acknowledged
        finally:
            stop.set()
        for each in writers:
            each.result()


def test_neither_a_crash_of_the_database_nor_a_killed_replica_loses_an_acknowledged_note(team, cluster):
    first, _, one, two = team
    token = token_for(first, "ana")
    tasks = [each.call(token, "start_task", goal=GOAL)["task"] for each in (one, two)]

    def more_are_written():
        count = len(acknowledged)
        eventually(lambda: len(acknowledged) >= count + 15)

    with writing_notes((one, two), token, tasks) as acknowledged:
        for _ in range(2):
            more_are_written()
            with cluster.away():
                pass
        more_are_written()
        one.process.kill()
        more_are_written()
    rows = first.workspace.store.rows("SELECT task, body FROM notes")
    stored = [(task, json.loads(body)["id"], json.loads(body)["text"]) for task, body in rows]
    assert set(acknowledged) <= set(stored)
    assert len({text for *_, text in stored}) == len(stored)
