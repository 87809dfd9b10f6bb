"""The store is a cache: shared, bounded, and replaced when it fails."""

import errno
import os
import random
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from support.indexing import alive, eventually, linux_only, modules, parser_processes, python
from waypost.index.builder import scheduler
from waypost.index.builder.pool import ParserPool
from waypost.index.store import database, tables

BUILD = """
import sys, pathlib
from waypost.index.builder import backlog, scheduler
from waypost.sources.repo import Repo

backlog.JOB_FILES, scheduler.BATCH_BYTES = 8, 1
write = scheduler.write
scheduler.write = lambda *given: print("writing", flush=True) or write(*given)
index = Repo(pathlib.Path(sys.argv[1])).index
status = index.build()
print("built", status.indexed, status.store, index.snapshot().defining("work77"), flush=True)
index.close()
"""


def blobs(index):
    return len(tables.all_blobs(index.snapshot().connection()))


def assert_whole(index, count):
    status, snapshot = index.build(), index.snapshot()
    assert (status.indexed, status.pending) == (count, 0)
    for number in range(0, count, 11):
        (path,) = snapshot.defining(f"work{number}")
        assert [symbol.name for symbol in snapshot.parse(path).symbols] == [f"work{number}"]
        assert path in snapshot.containing([f"work{number}("])
    assert snapshot.connection().execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_restart_reads_no_file_again(repo, opened, monkeypatch):
    project = repo(modules(3))
    opened(project.root).build()
    monkeypatch.delattr(ParserPool, "examine")
    assert_whole(opened(project.root), 3)


def test_branches_worktrees_and_copies_share_what_was_parsed(repo, opened, tmp_path):
    project = repo(modules(3))
    index = opened(project.root)
    first = index.snapshot(60)
    project.git("switch", "-q", "-c", "topic")
    project.write("pkg0/mod0.py", "changed = 1\n")
    project.write("copy.py", (project.root / "pkg1/mod1.py").read_text())
    project.commit()
    index.build()
    project.git("switch", "-q", "main")
    assert index.snapshot(60).entries == first.entries
    project.git("worktree", "add", "-q", str(tmp_path / "other"), "topic")
    other = opened(tmp_path / "other")
    assert other.build().store == index.status().store
    assert other.snapshot().defining("work1") == ["copy.py", "pkg1/mod1.py"]
    assert blobs(other) == 4


def test_a_moved_checkout_never_answers_from_the_old_one(repo, opened, tmp_path):
    project = repo(modules(2))
    opened(project.root).build()
    copy = Path(shutil.copytree(project.root, tmp_path / "copy"))
    (copy / "pkg0/mod0.py").write_text("def work9():\n    return 0\n")
    snapshot = opened(copy).snapshot(60)
    assert (snapshot.defining("work0"), snapshot.defining("work9")) == ([], ["pkg0/mod0.py"])


@pytest.mark.parametrize("damage", ["emptied", "truncated", "not a database", "pages zeroed", "table dropped"])
def test_a_damaged_store_is_replaced(repo, opened, damage):
    project = repo(modules(12))
    index = opened(project.root)
    file = Path(index.build().store)
    index.close()
    data = file.read_bytes()
    if damage == "table dropped":
        with closing(sqlite3.connect(file)) as db:
            db.execute("DROP TABLE files")
    else:
        kept = {"emptied": b"", "truncated": data[:6000], "not a database": b"text" * 999}
        file.write_bytes(kept.get(damage, data[:4096].ljust(len(data), b"\0")))
    assert_whole(opened(project.root), 12)
    assert not file.exists()


@pytest.mark.parametrize("mode", ["text", "ranked"])
@pytest.mark.parametrize(
    "fault",
    [
        "UPDATE parses SET data = x'00'",
        "DELETE FROM parses",
        "DROP TABLE trigrams; DROP TABLE posting_blocks",
        "UPDATE posting_segments SET units = CAST(substr(units, 1, 8) || x'ffffff7f' || substr(units, 13) AS BLOB)",
        "UPDATE posting_segments SET unit_count = 1",
        "UPDATE posting_segments SET directory = zeroblob(length(directory))",
        "UPDATE posting_blocks SET postings = zeroblob(length(postings))",
        "UPDATE posting_blocks SET postings = 'text'",
        "DELETE FROM posting_blocks",
    ],
)
def test_damage_that_only_a_query_meets_does_not_fail_the_search(repo, fault, mode):
    project = repo(modules(3))
    file = project.workspace.repos.main.index.build().store
    project.close()
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript(fault)
    assert project.workspace.search("work2", mode=mode).hits[0].symbol == "work2"


@pytest.mark.process
def test_random_damage_to_any_page_loses_no_exact_hit(repo):
    project, chance = repo(modules(20)), random.Random(4)
    file = Path(project.workspace.index().store)
    project.close()
    sound = file.read_bytes()
    for page in range(0, len(sound), 4096):
        # A page is filled from its end.
        damaged, at = bytearray(sound), page + 4096 - chance.randint(40, 400)
        damaged[at : at + 40] = chance.randbytes(40)
        shutil.rmtree(file.parent)
        file.parent.mkdir()
        file.write_bytes(damaged)
        hits = project.workspace.search("return", mode="text").hits
        assert {hit.symbol for hit in hits} == {f"work{number}" for number in range(20)}
        project.workspace.search("work7")
        project.close()


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be removed")
def test_a_cache_that_is_deleted_under_a_running_index_comes_back(repo, opened, state_home):
    project = repo(modules(3))
    index = opened(project.root)
    index.build()
    shutil.rmtree(state_home / "cache")
    assert_whole(index, 3)
    assert opened(project.root).status().pending == 0


def test_a_store_of_another_format_is_left_alone_until_it_is_old(repo, opened, monkeypatch):
    project = repo(modules(1))
    files = []
    for step in range(3):
        monkeypatch.setattr(tables, "FORMAT", -step)
        index = opened(project.root)
        assert index.status().pending == 1
        files.append(Path(index.build().store))
        index.close()
        if step == 1:
            os.utime(files[0], (0, 0))
    assert [file.exists() for file in files] == [False, True, True]


def test_the_store_of_a_repository_that_nobody_opens_is_removed(repo, opened):
    index = opened(repo({}).root)
    folder = Path(index.status().store).parent
    index.close()
    os.utime(folder, (0, 0))
    opened(repo({}).root).status()
    assert not folder.exists()


def test_where_the_cache_cannot_be_written_the_index_lives_in_memory(repo, opened, state_home):
    (state_home / "cache").write_text("a file where the folder should be")
    index = opened(repo(modules(3)).root)
    assert_whole(index, 3)
    assert index.status().store == ""
    assert "in memory" in index.status().notes[0]


def test_a_cache_that_can_only_be_read_still_saves_the_build(repo, opened, monkeypatch):
    def refuse(_):
        raise OSError(errno.EROFS, "Read-only file system")

    project = repo(modules(3))
    opened(project.root).build()
    monkeypatch.setattr(os, "utime", refuse)
    index = opened(project.root)
    assert (index.status().pending, index.status().store) == (0, "")
    project.write("pkg3/mod3.py", modules(4)["pkg3/mod3.py"])
    assert_whole(index, 4)


@pytest.mark.parametrize(("fault", "said"), [("max_page_count = 1", "full"), ("query_only = ON", "readonly")])
def test_a_disk_that_fills_or_turns_read_only_moves_the_index_to_memory(repo, opened, monkeypatch, fault, said):
    connect = database.IndexStore._connect

    def failing(self):
        db = connect(self)
        db.execute(f"PRAGMA {fault}" if self.file else "")
        return db

    monkeypatch.setattr(database.IndexStore, "_connect", failing)
    index = opened(repo(modules(60)).root)
    assert_whole(index, 60)
    assert said in index.status().notes[0]


def test_endless_edits_do_not_grow_the_store_or_strand_another_process(repo, opened, monkeypatch):
    monkeypatch.setattr(tables, "MIN_SPARE_BYTES", 3000)
    monkeypatch.setattr(scheduler, "TIDY_EVERY", 4)
    project = repo(modules(1))
    busy, idle = opened(project.root), opened(project.root)
    idle.build()
    for number in range(40):
        project.write("pkg0/mod0.py", f"edit = {number}\n")
        busy.build()
    assert blobs(busy) < 12
    project.write("pkg0/mod0.py", modules(1)["pkg0/mod0.py"])
    assert_whole(idle, 1)


@linux_only
@pytest.mark.process
def test_a_build_killed_at_any_point_leaves_no_process_and_no_damage(repo, opened):
    project, chance = repo(modules(300)), random.Random(9)
    for _ in range(4):
        with python(BUILD, project.root) as process:
            for _ in range(chance.randint(1, 6)):
                assert process.stdout.readline() == "writing\n"
            left = parser_processes(process.pid)
        assert left
        eventually(lambda left=left: not any(map(alive, left)))
    index = opened(project.root)
    assert 0 < index.status().pending < 300
    assert_whole(index, 300)


@pytest.mark.process
def test_eight_processes_share_one_build(repo, opened):
    project = repo(modules(200))
    with ExitStack() as stack:
        processes = [stack.enter_context(python(BUILD, project.root)) for _ in range(8)]
        answers = {process.stdout.read().splitlines()[-1] for process in processes}
    index = opened(project.root)
    assert answers == {f"built 200 {index.status().store} ['pkg0/mod77.py']"}
    assert index.status().pending == 0
    assert blobs(index) == 200


def test_a_stopped_process_that_holds_the_turn_is_not_waited_for(repo, opened, monkeypatch):
    from filelock import FileLock

    monkeypatch.setattr(scheduler, "STUCK_SECONDS", 0.3)
    index = opened(repo(modules(110)).root)
    with FileLock(Path(index.status().store).with_name("build.lock")):
        assert_whole(index, 110)
