"""What would cost much is done first, later or only in part, and the answers stay true."""

import base64
import os
import random

import pytest

from waypost.access import masking
from waypost.access.loading import document_from
from waypost.calls import check_freshness
from waypost.index import growing
from waypost.index.builder import pool
from waypost.index.builder.backlog import Backlog
from waypost.index.files import worktree
from waypost.index.files.entry import Entry
from waypost.model import stamps
from waypost.model.scope import EVERYTHING
from waypost.search.ranked import first_minute

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def encoded(size):
    return base64.encodebytes(random.Random(1).randbytes(size)).decode().replace("\n", "\n    ")


def test_a_recorded_download_is_not_ranked_but_is_searched_and_read_by_key(repo):
    project = repo({"tape.yaml": f"request:\n  uri: /lighthouse\nbody:\n  data: !!binary |\n    {encoded(30_000)}\n"})
    project.write("app.py", "lighthouse = 1\n")
    assert [hit.path for hit in project.search("lighthouse").hits] == ["app.py"]
    assert {hit.path for hit in project.search("lighthouse", mode="text").hits} == {"app.py", "tape.yaml"}
    assert "uri: /lighthouse" in project.read("tape.yaml#request").text


def test_the_words_around_some_base64_are_still_ranked_at_their_lines(repo):
    filler = "".join(f"key{n}: some plain words\n" for n in range(700))
    project = repo({"api.yaml": f"logo: |\n    {encoded(6000)}\n{filler}beacon:\n  a: 1\n  b: lighthouse\n  c: 3\n"})
    assert [hit.symbol for hit in project.search("lighthouse beacon").hits] == ["beacon"]


def test_a_fixture_too_large_to_be_handwritten_is_searched_but_not_ranked(repo):
    text = "lighthouse:\n" + "- 12345\n" * 63_000
    project = repo({"tests/tape.yaml": text, "app.py": "lighthouse = 1\n"})
    assert [hit.path for hit in project.search("lighthouse").hits] == ["app.py"]
    assert project.search("lighthouse", mode="text").total == 2


def test_a_large_fixture_is_ranked_by_lines_and_read_by_key(repo):
    text = "".join(f"key{n}: some plain words\n" for n in range(200)) + "beacon:\n  a: 1\n  b: lighthouse\n  c: 3\n"
    project = repo({"tests/tape.yaml": text, "api.yaml": text})
    snapshot = project.workspace.repos.main.index.snapshot(60)
    assert snapshot.defining("beacon") == ["api.yaml"]
    assert [hit.path for hit in project.search("lighthouse", domain="tests").hits] == ["tests/tape.yaml"]
    assert "b: lighthouse" in project.read("tests/tape.yaml#beacon").text


def test_a_build_takes_what_is_wanted_then_source_and_data_last():
    backlog = Backlog()
    backlog.advance(["tests/test_b.py", "gone.py"])
    paths = ["vendor/x.py", "data.json", "docs/a.md", "tests/test_b.py", "src/z.py"]
    backlog.fill(dict.fromkeys(paths, Entry(10)))
    assert [path for path, _ in backlog.take()] == [
        "tests/test_b.py",
        "src/z.py",
        "docs/a.md",
        "data.json",
        "vendor/x.py",
    ]
    assert backlog.take() == []


def test_a_query_during_a_build_asks_for_the_files_with_its_words(repo, monkeypatch):
    files = {f"m{n}.py": "def order(): pass\n" for n in range(5)}
    project = repo(files | {"z.py": "def refund_queries(order): pass\n", "tests/test_z.py": "refund = query = 1\n"})
    main, asked = project.workspace.repos.main, []
    main.index.status()
    monkeypatch.setattr(first_minute, "LARGE_BUILD", 2)
    monkeypatch.setattr(main.index, "snapshot", main.index.latest)
    monkeypatch.setattr(main.index, "hasten", asked.extend)
    assert first_minute.hasten_build(main, "where is the refund query", EVERYTHING) == asked
    assert asked == ["z.py", "tests/test_z.py"]


def test_a_search_outwaits_the_usual_time_for_the_files_that_it_needs(repo, monkeypatch):
    project = repo({f"m{n}.py": f"order = {n}\n" for n in range(110)} | {"z.py": "def refund(): pass\n"})
    monkeypatch.setattr(first_minute, "LARGE_BUILD", 2)
    monkeypatch.setattr(first_minute, "USUAL_SECONDS", 0)
    main = project.workspace.repos.main
    assert first_minute.steer_builds([main], "refund", EVERYTHING, 60) == 0
    assert main.index.latest().defining("refund") == ["z.py"]


@pytest.mark.usefixtures("either_way")
def test_a_growing_log_is_searched_as_it_is_and_indexed_once_it_is_quiet(repo, monkeypatch):
    monkeypatch.setattr(worktree, "MAX_PARSED_CHARACTERS", 100)
    project = repo({"app.py": "def serve(): pass\n", "out.txt": "started\n" * 20})
    index = project.workspace.repos.main.index
    index.build()
    for word in ("zeppelin", "quagmire"):
        with open(project.root / "out.txt", "a") as stream:
            stream.write(f"{word} {TOKEN}\n")
        assert (index.snapshot().growing, index.snapshot().pending) == ({"out.txt"}, set())
        assert [hit.path for hit in project.search(word, mode="text").hits] == ["out.txt"]
    assert not project.search(TOKEN, mode="text").hits
    assert "still being indexed" not in project.search("serve").text
    monkeypatch.setattr(worktree, "SETTLED_SECONDS", -1)
    assert index.snapshot(60).entries["out.txt"].blob
    assert not index.snapshot().growing


def test_a_growing_log_that_is_removed_is_forgotten(repo, monkeypatch):
    monkeypatch.setattr(worktree, "MAX_PARSED_CHARACTERS", 10)
    project = repo({"out.txt": "started\n"})
    project.workspace.index()
    project.write("out.txt", "started\n" * 3)
    assert project.workspace.index().pending == 1
    os.remove(project.root / "out.txt")
    assert project.workspace.index().pending == 0


def test_a_text_that_grows_is_masked_as_if_it_were_new(monkeypatch):
    chance, text = random.Random(2), "log\n" * 200
    key = f"-----BEGIN PRIVATE KEY-----\n{encoded(90)}\n-----END PRIVATE KEY-----\n"
    lines = ["plain line\n" * 9, f"{TOKEN}\n", "password:\n  'x8Kq2mZ7vB4nL1pR'\n", key, "y" * 700 + f" {TOKEN} "]
    whole = text + "".join(chance.choices(lines, k=150))
    texts = [whole[:end] for end in range(len(text), len(whole), 97)]
    texts.append(texts[-1].replace("plain line", TOKEN, 1))
    expected = list(map(masking.mask, texts))
    monkeypatch.setattr(masking, "_LONG_TEXT", 0)
    monkeypatch.setattr(masking, "REACH", 400)
    assert list(map(masking.mask, texts)) == expected


def test_a_bare_check_runs_only_the_latest_searches_again_and_says_so(repo, monkeypatch):
    monkeypatch.setattr(check_freshness, "MAX_SEARCHES", 1)
    project = repo({"a.py": "alpha = beta = gamma = 1\n"})
    for word in ("alpha", "beta", "gamma"):
        project.search(word, mode="text")
    result = project.workspace.check_freshness()
    assert [each.locator.partition("@")[0] for each in result.items if "query:" in each.locator] == ["query:text/gamma"]
    assert "Not checked: 2 more from older searches" in result.text
    assert result.unchecked == 2


def test_a_growing_file_is_ruled_out_only_if_a_search_of_its_text_would_find_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(growing, "_PIECE_BYTES", 64)
    monkeypatch.setattr(growing, "REACH", 10)
    chance, log, data = random.Random(3), growing.GrowingFile(tmp_path, "out.log"), b""
    words = ["zeppelin", "Quagmire", "straße", "two\nlines", "[masked]", "jukebox"]
    pieces = [
        *(f"{word}\r\n".encode() for word in words[:3]),
        b"two\r\nlines\n",
        f"{TOKEN}\n".encode(),
        b"juke",
        b"box\n",
    ]
    ruled_out = 0
    for _ in range(300):
        data += chance.choice([*pieces, *[b"plain line\n" * 3] * 9])
        if chance.random() < 0.15:
            data = chance.choice([b"", data[: len(data) // 2], data.replace(b"plain li", b"zeppelin", 1)])
        (tmp_path / "out.log").write_bytes(data)
        text = document_from("out.log", data).text.lower()
        for word in words:
            may = log.may_hold([(word,)])
            assert may or word.lower() not in text
            ruled_out += not may
    assert ruled_out > 300


def test_a_growing_file_tells_nothing_of_a_credential(tmp_path):
    (tmp_path / "out.log").write_text(f"started {TOKEN}\n")
    log = growing.GrowingFile(tmp_path, "out.log")
    assert (log.may_hold([("started",)]), log.may_hold([(TOKEN[4:12],)]), log.is_masked) == (True, False, True)


@pytest.mark.parametrize("saved", ["zeppelin\n".encode("utf-16"), "déjà zeppelin\n".encode("cp1252"), b"a\rzeppelin\r"])
def test_a_growing_file_in_another_form_than_utf_8_lines_is_always_read(tmp_path, saved):
    (tmp_path / "out.log").write_bytes(saved)
    assert growing.GrowingFile(tmp_path, "out.log").may_hold([("quagmire",)])


def test_a_batch_of_searches_sweeps_once_and_the_next_call_again(repo, monkeypatch):
    monkeypatch.setenv("WAYPOST_WATCH", "0")
    project = repo({"app/pay.py": "def refund(): pass\n\ndef cancel():\n    refund()\n"})
    project.workspace.index()
    sweeps, sweep = [], worktree.Worktree._sweep
    monkeypatch.setattr(worktree.Worktree, "_sweep", lambda self, **how: sweeps.append(sweep(self, **how)))
    project.workspace.search("refund", domain="app", also=["text:cancel", "callers:refund"])
    assert len(sweeps) == 1
    project.write("app/pay.py", "zeppelin = 1\n")
    assert project.search("zeppelin", mode="text").hits


@pytest.mark.parametrize("killed", [False, True])
def test_a_sweep_that_a_parser_shares_misses_no_change(repo, monkeypatch, killed):
    monkeypatch.setenv("WAYPOST_WATCH", "0")
    monkeypatch.setattr(worktree, "SHARED_SWEEP", 0)
    monkeypatch.setattr(pool, "build_process_count", lambda: 2)
    monkeypatch.setattr(stamps, "RACY_NS", 0)
    project = repo({f"{name}/notes.txt": "plain\n" for name in "abcdef"})
    project.workspace.index()
    shares, send = [], pool._Process.send

    def sending(process, job):
        if isinstance(job, pool.StampJob):
            shares.append(job.paths)
            if killed:
                process.stop()
        send(process, job)

    monkeypatch.setattr(pool._Process, "send", sending)
    for count, name in enumerate("fa", 1):
        project.write(f"{name}/notes.txt", "zeppelin\n")
        assert project.search("zeppelin", mode="text").total == count
    assert "f/notes.txt" in shares[0]
