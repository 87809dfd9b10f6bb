"""A server that is killed at a random moment loses no acknowledged note, leaves no process, and damages no index.

`WAYPOST_KILLS=100` makes that many kills of each kind, at other moments on each run.
"""

import json
import os
import random
import sqlite3
import threading
from contextlib import closing, suppress
from itertools import count

import pytest

from support.indexing import alive, eventually, linux_only, modules, parser_processes
from support.quick import cli
from support.raw import serving

pytestmark = [pytest.mark.process, linux_only]

KILLS = int(os.environ.get("WAYPOST_KILLS", "1"))
SEED = random.randrange(2**32) if "WAYPOST_KILLS" in os.environ else 0
BATCH = 3


def assert_sound(state_home):
    for file in state_home.rglob("*.db"):
        with closing(sqlite3.connect(file)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], (file, SEED)


def test_notes_that_were_acknowledged_survive_and_no_batch_is_torn(repo, state_home):
    project, chance, numbers = repo(modules(3)), random.Random(SEED), count()
    task, acknowledged = project.workspace.start_task("Look at pkg0/mod0.py").task, {}
    project.close()

    def record(client):
        texts = [f"Guess {next(numbers)}" for _ in range(BATCH)]
        notes = [{"kind": "inference", "text": text} for text in texts]
        acknowledged.update(zip(client.call("record_note", task=task, notes=notes)["ids"], texts, strict=True))

    for _ in range(KILLS):
        with serving(project.root) as client:
            record(client.greet())
            threading.Timer(chance.uniform(0, 0.1), client.process.kill).start()
            with suppress(json.JSONDecodeError, BrokenPipeError):
                while True:
                    record(client)
    kept = {note["id"]: note["text"] for note in json.loads(cli(project, "task", "export", task).stdout)["notes"]}
    assert acknowledged.items() <= kept.items(), SEED
    assert len(kept) % BATCH == 0, SEED
    assert_sound(state_home)


def test_an_index_heals_whenever_its_build_is_cut_short(repo, state_home):
    files, chance = modules(150), random.Random(SEED)
    project = repo(files, git=False)
    for turn in range(KILLS):
        for path, text in files.items():
            project.write(path, text.replace("work", f"turn{turn}_") * 5)
        with serving(project.root) as client:
            left = eventually(lambda: parser_processes(client.process.pid))
            killer = threading.Timer(chance.uniform(0, 1), client.process.kill)
            killer.start()
            killer.join()
        eventually(lambda left=left: not any(map(alive, left)))
        assert project.search(f"def turn{turn}_", mode="text").total == 5 * len(files), SEED
        assert project.search(f"turn{turn}_77").hits[0].path == "pkg0/mod77.py", SEED
        project.close()
        assert_sound(state_home)
