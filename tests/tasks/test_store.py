"""The journal is durable, shared between processes, private to its owner, and traced."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from support.agent import agent_in, run
from support.quick import cli
from support.shop import CHECK, MAY_REFUND, POLICY_FILE, SHOP
from waypost import Draft, WaypostError
from waypost.model.caller import Caller
from waypost.model.scope import Scope
from waypost.tasks.store.migrations import MIGRATIONS

WRITER = """
import sys, waypost
workspace = waypost.Workspace(sys.argv[1])
for number in range(int(sys.argv[3])):
    print(*workspace.record_note(sys.argv[2], [waypost.Draft("inference", f"Guess {number}")]).ids, flush=True)
"""


def writer(agent, count):
    command = [sys.executable, "-c", WRITER, agent.project.root, agent.task, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def exported(agent):
    return json.loads(cli(agent.project, "task", "export", agent.task).stdout)


@pytest.mark.process
def test_an_acknowledged_note_survives_a_kill(lead):
    agent = lead()
    with writer(agent, 100_000) as process:
        acknowledged = [process.stdout.readline().strip() for _ in range(5)]
        process.kill()
    assert [note["id"] for note in exported(agent)["notes"]][:5] == acknowledged == ["n1", "n2", "n3", "n4", "n5"]


@pytest.mark.process
def test_processes_and_threads_that_write_at_once_lose_nothing(lead):
    agent = lead()
    with writer(agent, 8) as one, writer(agent, 8) as other, ThreadPoolExecutor(4) as pool:
        ids = [one.stdout.readline().strip()]
        ids += pool.map(lambda _: agent.note("inference").ids[0], range(8))
        ids += one.stdout.read().split() + other.stdout.read().split()
    assert sorted(ids) == sorted(f"n{number}" for number in range(1, 25))


def test_a_batch_with_one_bad_note_records_nothing(lead):
    agent = lead()
    with pytest.raises(WaypostError, match="Note 2: A fact needs"):
        agent.project.workspace.record_note(agent.task, [Draft("next", "Go on"), Draft("fact", "So")])
    assert agent.note("next").ids == ("n1",)


def test_a_resume_gives_back_the_text_of_a_refused_batch_until_notes_are_recorded(lead):
    agent = lead()
    with pytest.raises(WaypostError):
        agent.project.workspace.record_note(agent.task, [Draft("next", "Ask Dana"), Draft("fact", "Fees are flat")])
    agent.project.close()
    assert "Ask Dana\nFees are flat" in agent.resume().text
    agent.note("next", "Go on")
    assert "Fees are flat" not in agent.resume().text


def test_a_later_migration_is_applied_once_and_keeps_the_notes(lead, monkeypatch):
    agent = lead()
    agent.note("next", "Go on")
    monkeypatch.setitem(MIGRATIONS, "notes/colour", "ALTER TABLE notes ADD COLUMN colour TEXT DEFAULT 'a;b';")
    for _ in range(2):
        agent.project.close()
        assert "Go on" in agent.resume().text
    assert agent.project.workspace.store.rows("SELECT colour FROM notes")[0][0] == "a;b"
    assert agent.note("next").ids == ("n2",), "An older version must go on writing beside the new column."


@pytest.mark.sqlite
@pytest.mark.parametrize("fault", ["newer", "damaged"])
def test_a_store_that_cannot_be_read_is_left_alone_and_the_light_path_goes_on(lead, fault):
    agent = lead()
    file = agent.project.workspace.store.file
    agent.project.close()
    if fault == "newer":
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA user_version = 99")
    else:
        file.write_bytes(b"not a database " * 100)
    before = file.read_bytes()
    with pytest.raises(WaypostError, match=fault):
        agent.resume()
    assert "shop/" in agent.project.read(".").text
    assert "not recorded" in run(agent.project, CHECK).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize("caller", [Caller(user="another"), Caller(Scope(confined=True).narrow(["shop/**"]))])
def test_another_user_or_a_confined_caller_finds_no_task(lead, caller):
    agent = lead()
    agent.decide()
    agent.finish()
    run(agent.project, CHECK)
    view = agent.project.workspace.acting_for(caller)
    hidden = [f"waypost://task/{agent.task}", "stage:discover", *["run:1"] * caller.scope.confined]
    calls = [lambda: view.start_task(task=agent.task), lambda: view.start_task(task="last")]
    for call in (*calls, *(lambda each=each: view.read([each]) for each in hidden)):
        with pytest.raises(WaypostError) as raised:
            call()
        assert raised.value.code == "not_found"
    assert agent.task not in view.map().text


def test_a_verdict_names_no_failed_run_that_its_caller_may_not_read(repo):
    project = repo(SHOP)
    view = project.workspace.acting_for(Caller(Scope(confined=True).narrow(["shop/**"])))
    task = view.start_task("Look at shop/pay/policy.py").task
    run(project, "git no-such-command")
    result = view.check_stop(task, done=True, notes=[Draft("fact", "It is 30 days", (MAY_REFUND,))])
    assert [(each.id, each.locators) for each in result.missing] == [("check", ())]
    assert "run:1" not in result.text


def test_the_trace_has_every_call_with_what_it_delivered_and_what_fired(lead):
    agent = lead()
    agent.decide()
    agent.check()
    agent.refusal("shop/mail.py")
    agent.resume()
    record = exported(agent)
    assert [(call["tool"], call["outcome"], call["events"]) for call in record["calls"]] == [
        ("start_task", "ok", []),
        ("read_locator", "ok", []),
        ("record_note", "ok", []),
        ("check_stop", "stop", []),
        ("read_locator", "stopped", ["stopped:stop"]),
        ("start_task", "ok", ["resume"]),
    ]
    read = record["calls"][1]
    pieces = [each for each in record["manifest"] if each["call"] == read["id"]]
    assert pieces[0]["locator"].startswith(MAY_REFUND)
    assert read["tokens"] == read["overhead"] + sum(each["tokens"] for each in pieces)


def test_the_command_line_lists_shows_and_removes(lead):
    agent = lead()
    task = partial(cli, agent.project, "task")
    agent.note("choice", "Past orders too?")
    assert agent.task in task("list").stdout
    assert "n1 waits for you: Past orders too?" in task("show").stdout
    assert task("remove", agent.task).returncode == 0
    assert json.loads(task("list", "--all", "--json").stdout) == {"tasks": []}
    assert task("show", agent.task).returncode == 2


async def test_arguments_are_forgiving(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await agent.start("Look at shop/pay/policy.py", accept="One thing", non_goals=None)
        loose = {"kind": "Decision", "text": "Go", "evidence": f"{POLICY_FILE}:4-6", "quote": None}
        loose["touches"] = str(project.root / MAY_REFUND)
        for arguments in ({"notes": json.dumps([loose])}, {"notes": loose}, {"notes": [json.dumps(loose)]}, loose):
            assert not (await agent.call("record_note", **arguments)).code
        assert (await agent.check(finish="false")).stage == "discover"
        assert f"[touches {POLICY_FILE}]" in (await agent.read(f"waypost://task/{agent.task}#n4")).text
