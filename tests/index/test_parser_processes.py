"""Parsing happens in other processes, and none of their troubles reaches the caller."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from support.indexing import alive, eventually, linux_only, modules, parser_processes
from waypost.access.loading import load_document
from waypost.index.builder import pool, scheduler
from waypost.model.call import Control, controlled
from waypost.model.errors import Unavailable

# Stands in for a grammar's faults, which come and go with its releases.
FAULTY = """
import sys; sys.path[:] = sys.argv[1:]
import ctypes, re
from waypost.index.builder import analysis
from waypost.index.builder import parser_process
parse_text = analysis.parse_text
def faulty(path, text, language):
    print("noise")
    if "crash" in path:
        ctypes.string_at(0)
    if "stall" in path:
        re.match("(a+)+b", "a" * 99)
    return parse_text(path, text, language)
analysis.parse_text = faulty
parser_process.serve()
"""


@pytest.fixture
def parsers():
    """Each index starts its own."""


@pytest.mark.skipif(os.name == "nt", reason="the deadline is by the clock there")
@pytest.mark.parametrize(("name", "reason"), [("crash.py", pool.CRASHED), ("stall.py", pool.STALLED)])
@pytest.mark.process
def test_a_file_that_breaks_the_parser_is_named_and_indexed_as_lines(repo, opened, monkeypatch, name, reason):
    monkeypatch.setattr(pool, "_START", FAULTY)
    monkeypatch.setattr(pool, "FILE_SECONDS", 1.0)
    project = repo({"a.py": "def before(): ...\n", name: "def needle(): ...\n", "z.py": "def after(): ...\n"})
    index = opened(project.root)
    assert index.parse(load_document(project.root, name)).problem == reason
    assert index.build().unparsed == {name: reason}
    snapshot = index.snapshot()
    assert snapshot.containing(["def needle"]) == [name]
    assert (snapshot.defining("before"), snapshot.defining("after")) == (["a.py"], ["z.py"])


def test_huge_and_hostile_files_are_indexed_or_named(repo, opened):
    nested = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "pass\n"
    project = repo({"one_line.js": "var a=1;" * 700_000 + "needle", "nested.py": nested}, git=False)
    with open(project.root / "huge.txt", "wb") as stream:
        stream.write(b"text\n" * 20_000)
        stream.truncate(40 << 20)
    index = opened(project.root)
    status = index.build()
    assert status.skipped == {"too large": ("huge.txt",)}
    assert "not parsed" in status.unparsed["one_line.js"]
    assert index.snapshot().entry("one_line.js").generated
    assert "one_line.js" in index.snapshot().containing(["needle"])
    assert status.indexed == 2


@linux_only
def test_a_parser_that_is_killed_from_outside_costs_no_file_its_symbols(repo, opened):
    project = repo(modules(1))
    before, index = parser_processes(), opened(project.root)
    index.build()
    (process,) = parser_processes() - before
    os.kill(process, signal.SIGKILL)
    project.write("new.py", "def fresh(): ...\n")
    assert index.snapshot(60).defining("fresh") == ["new.py"]


@linux_only
def test_one_parser_stays_after_a_build_and_none_after_closing(repo, opened, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.05)
    before, index = parser_processes(), opened(repo(modules(120)).root)
    index.build()
    eventually(lambda: len(parser_processes() - before) == 1)
    (process,) = parser_processes() - before
    index.close()
    assert not alive(process)
    with pytest.raises(Unavailable):
        index.snapshot()


def test_reads_and_exact_searches_do_not_wait_for_a_build(repo, monkeypatch):
    released, write = threading.Event(), scheduler.write
    monkeypatch.setattr(scheduler, "write", lambda *given: released.wait() and write(*given))
    project = repo(modules(150))
    try:
        project.workspace.repos.main.index.start()
        assert project.read_one("pkg0/mod7.py#work7").text == "def work7():\n    return 7\n"
        assert [hit.symbol for hit in project.workspace.search("return 149", mode="text").hits] == ["work149"]
        assert len(project.workspace.repos.main.index.snapshot().pending) == 150
    finally:
        released.set()


def test_a_wait_for_a_build_reports_progress_and_can_be_cancelled(repo, opened, monkeypatch):
    control = Control(progress=lambda *counts: reports.append(counts) or control.cancelled.set())
    reports, write = [], scheduler.write
    monkeypatch.setattr(scheduler, "write", lambda *given: control.cancelled.wait() and write(*given))
    index = opened(repo(modules(3)).root)
    with controlled(control), pytest.raises(Unavailable, match="cancelled"):
        index.build()
    assert reports[0] == (0, 3)
    assert index.build().indexed == 3


def test_with_no_parsers_at_all_exact_search_still_answers(repo, monkeypatch):
    monkeypatch.setattr(sys, "executable", os.devnull)
    project = repo(modules(2))
    assert [hit.path for hit in project.workspace.search("work1", mode="text").hits] == ["pkg1/mod1.py"]
    with pytest.raises(Unavailable, match="parser process"):
        project.workspace.index()


def test_parsers_run_neither_the_users_script_nor_the_repositorys_modules(repo):
    trap = "open(__file__ + '.ran', 'w').close()\n"
    script = (
        "import pathlib, waypost.sources.repo as repos\n"
        "index = repos.Repo(pathlib.Path.cwd()).index\n"
        "print(index.build().indexed, index.snapshot().defining('index'))\n"
        "index.close()\n"
    )
    project = repo({"main.py": script, "tree_sitter_python.py": trap, "resource.py": trap})
    done = subprocess.run([sys.executable, "main.py"], cwd=project.root, capture_output=True, text=True, check=True)
    assert done.stdout == "3 ['main.py']\n"
    assert not list(project.root.glob("*.ran"))


def test_a_parser_loads_no_library_of_the_server():
    script = (
        "import sys, waypost.index.builder.parser_process; "
        "print({'mcp', 'pydantic', 'tiktoken', 'numpy'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )
