"""One server answers with several processes, and reports how it stands."""

import asyncio
import time

import psutil
import pytest

from support.quick import cli
from support.shop import MAY_REFUND, MENDED, POLICY_FILE, SHOP
from support.team import eventually, serving, token_for
from waypost.serve import turns


def have_ended(processes):
    """An orphan stays a zombie where nothing reaps it."""
    try:
        return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)
    except psutil.NoSuchProcess:
        return False


@pytest.mark.process
def test_each_token_keeps_its_ledger_a_process_that_dies_is_replaced_and_none_outlives_the_server(repo):
    project = repo(SHOP)
    tokens = [token_for(project, name) for name in ("ana", "bo", "cy")]
    with serving(project.root, "--processes", "2") as server:
        eventually(lambda: server.get("/ready").status_code == 200)
        assert server.get("/ready").json() == {"status": "ready", "store": "ok", "index": "ok", "checkout": "ok"}
        for token in tokens:
            assert "REFUND_DAYS" in server.call(token, "read_locator", locators=[MAY_REFUND])["text"]
        project.write(POLICY_FILE, MENDED)
        assert [server.call(token, "check_freshness")["fresh"] for token in tokens * 2] == [False] * 6
        assert "error" in server.call(tokens[0], "read_locator", locators=["nothing"])
        assert server.post("wrong").status_code == 401
        expected = {
            'waypost_calls_total{outcome="ok",tool="read_locator"}': 3,
            'waypost_calls_total{outcome="error",tool="read_locator"}': 1,
            'waypost_call_seconds_count{tool="check_freshness"}': 6,
            'waypost_http_requests_total{status="200"}': 10,
            'waypost_http_requests_total{status="401"}': 1,
            "waypost_processes": 2,
            "waypost_ready": 1,
        }
        assert expected.items() <= server.metrics().items()

        listener = psutil.Process(server.process.pid)
        responders = [each for each in listener.children(True) if "waypost.serve.responder" in each.cmdline()]
        responders[0].kill()
        eventually(lambda: server.metrics()["waypost_process_restarts_total"] == 1)
        assert not any("error" in server.call(token, "read_locator", locators=["."]) for token in tokens)
        started = listener.children(True)
        server.process.kill()
        eventually(lambda: have_ended(started))


@pytest.mark.parametrize("option", [("--processes", "0"), ("--store", " ")])
def test_a_bad_option_stops_the_start(repo, option, monkeypatch):
    monkeypatch.setattr("waypost.index.builder.allocator.keep_heap_small", lambda: None)
    assert option[0] in cli(repo(SHOP, git=False), "serve", "--http", ":0", *option).stderr


@pytest.mark.parametrize(("limit", "idle"), [(0, -1), (1000, 1000)], ids=["heavy", "waiting"])
async def test_a_call_that_is_heavy_or_waits_lets_the_next_begin(monkeypatch, limit, idle):
    monkeypatch.setattr(turns, "TURN_SECONDS", limit)
    monkeypatch.setattr(turns, "_IDLE_SHARE", idle)
    queue = turns.Turns()
    async with asyncio.timeout(60), queue.turn(), queue.turn():
        pass


async def test_calls_that_compute_run_one_after_another(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 1000)
    monkeypatch.setattr(turns, "_IDLE_SHARE", -1)
    queue, log = turns.Turns(), []

    async def call(name):
        async with queue.turn():
            log.append(name)
            await asyncio.to_thread(time.sleep, 0.02)
            log.append(name)

    await asyncio.gather(*map(call, "abc"))
    assert "".join(log) == "aabbcc"
