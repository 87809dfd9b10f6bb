import codecs
import hashlib
import json
import os

import pytest
import xxhash

from waypost import WaypostError

PAY = '''import os


class Refund:
    @audited
    def approve(self):
        """Say yes."""
        return True

    def deny(self):
        return False


def helper():
    return 1
'''
APPROVE = '    @audited\n    def approve(self):\n        """Say yes."""\n        return True\n'
BIG = "".join(f"def step_{n}(argument):\n" + f"    argument = advance(argument, {n})\n" * 8 + "\n" for n in range(60))


def failure(project, *locators):
    with pytest.raises(WaypostError) as raised:
        project.read(*locators)
    return raised.value


def test_a_symbol_comes_exactly_with_its_version_and_pack_fields(repo):
    project = repo({"src/pay.py": PAY})
    evidence = project.read_one("src/pay.py#Refund.approve", why="is it audited")
    assert (evidence.text, evidence.start_line, evidence.end_line) == (APPROVE, 5, 8)
    assert evidence.locator == f"src/pay.py#Refund.approve@{xxhash.xxh3_64_hexdigest(APPROVE.encode())[:8]}"
    assert evidence.content_sha256 == hashlib.sha256(APPROVE.encode()).hexdigest()
    assert evidence.observed_revision == project.git("rev-parse", "HEAD")
    assert (evidence.trust, evidence.tier, evidence.why_selected) == ("source", "P0", "is it audited")


def test_every_loose_spelling_reads_the_same_span(repo):
    project = repo({"src/pay.py": PAY})
    file = project.root / "src/pay.py"
    spellings = [
        "src/pay.py:5-8", "src/pay.py#L5-L8", "src/pay.py::Refund::approve", "src\\pay.py#Refund.approve",
        "./src//pay.py#approve", f"{file}#Refund.approve", f"{file}:5-8", f"{file.as_uri()}#L5-8", "approve",
        "Refund.approve", "pay.Refund.approve", " `src/pay.py#Refund.approve()` ", "src/pay.py:Refund.approve",
    ]  # fmt: skip
    assert {each: project.read_one(each).text for each in spellings} == dict.fromkeys(spellings, APPROVE)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize(
    "name", ["a#b.txt", "a@deadbeef", "log:10", "50%20off.txt", "a b\\c.txt", "x#L0", "a\nb", "\udcff"]
)
def test_a_file_whose_name_looks_like_syntax_is_read_by_that_name_and_as_printed(repo, name):
    try:
        project = repo({name: "text\n"})
    except OSError:
        pytest.skip("this disk refuses the name")
    evidence = project.read_one(name)
    assert evidence.text == project.read_one(evidence.locator).text == "text\n"
    assert project.status(evidence.locator) == "fresh"


def test_a_repeated_name_covers_all_its_definitions_and_a_pick_takes_one(repo):
    project = repo({"a.py": "def f():\n    return 1\nx = 0\ndef f():\n    return 2\n"})
    assert project.read_one("a.py#f").text == "def f():\n    return 1\ndef f():\n    return 2\n"
    assert "L1-2,L4-5" in project.read("a.py#f").text
    assert project.read_one("a.py#f~2").text == "def f():\n    return 2\n"
    assert "2 definitions" in failure(project, "a.py#f~3").message


def test_sections_keys_and_cells_are_spans(repo):
    cells = [{"cell_type": "code", "source": [f"x = {n}"], "outputs": []} for n in (1, 2)]
    project = repo(
        {
            "p.md": "# Policy\n## Refund window\n30 days\n## Other\n",
            "app.yaml": "database:\n  pool: 5\n  host: db\n",
            "n.ipynb": json.dumps({"cells": cells, "nbformat": 4}),
        }
    )
    section = project.read_one("p.md#Refund Window")
    assert (section.text, section.trust) == ("## Refund window\n30 days\n", "reference")
    assert project.read_one("app.yaml#database.pool").text == "  pool: 5\n"
    assert "x = 2" in project.read_one("n.ipynb#cell-2").text and "x = 1" not in project.read_one("n.ipynb#cell-2").text


def test_a_miss_names_the_nearest_candidates(repo):
    project = repo({"src/pay.py": PAY, "src/other.py": "def helper():\n" + "    work()\n" * 500})
    assert failure(project, "lib/pay.py").candidates == ("src/pay.py",)
    assert failure(project, "src/pey.py#x").candidates[0] == "src/pay.py"
    assert failure(project, "src/pay.py#aprove").candidates == ("#Refund.approve",)
    ambiguous = failure(project, "helper")
    assert (ambiguous.code, ambiguous.candidates) == ("ambiguous", ("src/pay.py#helper", "src/other.py#helper"))
    assert "15 lines" in failure(project, "src/pay.py#L90-99").message


def test_one_bad_locator_does_not_fail_the_others(repo):
    result = repo({"a.py": "x = 1\n"}).read("nope.py", "a.py", "a.py#L0")
    assert [each.text for each in result.evidence] == ["x = 1\n"]
    assert [(each.locator, each.code) for each in result.errors] == [("nope.py", "not_found"), ("a.py#L0", "invalid")]
    assert "Failed (not_found)" in result.text


def test_a_long_file_steps_down_to_an_outline_with_every_name_and_line(repo):
    evidence = repo({"big.py": BIG}).read_one("big.py", budget=500)
    assert evidence.form == "outline"
    assert evidence.text.split("\n") == [f"step_{n} {10 * n + 1}" for n in range(60)]


def test_an_outline_and_a_miss_say_when_symbols_may_be_missing(repo):
    keys = {f"group{n}": {f"key{m}": m for m in range(200)} for n in range(40)}
    project = repo({"big.json": json.dumps(keys, indent=1)})
    assert "only keys down to level" in project.read("big.json").text
    assert "only keys down to level" in failure(project, "big.json#group1.key1").message


@pytest.mark.parametrize(
    "text", ["".join(f"line {n} of the log\n" for n in range(400)), "short\n" + "word " * 3000 + "\nend"]
)
def test_following_the_rest_of_each_cut_gives_the_whole_text(repo, text):
    project = repo({"log.txt": text})
    parts, locator = [], "log.txt"
    while locator:
        evidence = project.read_one(locator, budget=600)
        assert project.status(evidence.locator) == "fresh"
        parts.append(evidence.text)
        locator = evidence.rest
    assert len(parts) > 3 and "".join(parts) == text


def test_a_batch_passes_on_what_small_pieces_leave(repo):
    project = repo({"a.txt": "tiny\n", "b.txt": "some words here\n" * 150})
    assert [each.rest for each in project.read("b.txt", "a.txt", budget=700).evidence] == [None, None]


def test_a_default_reply_stays_under_what_clients_cut(repo):
    project = repo({"short.txt": "\n" * 3000, "wide.txt": (" " * 200 + "x\n") * 200})
    for name in ("short.txt", "wide.txt"):
        text = project.read(name).text
        assert len(text.encode()) < 10_240 and text.count("\n") < 256 and "the rest is" in text


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("utf-32"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(repo, saved):
    text = "x = 1\n\ndef café():\n    return 'déjà vu'\n"
    project = repo({"clean.py": text, "saved.py": saved(text)})
    clean, other = (project.read_one(f"{name}.py#café") for name in ("clean", "saved"))
    assert (other.text, other.start_line, other.locator[5:]) == (clean.text, 3, clean.locator[5:])


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp932", "返金の処理をここで行います。金額を確認してください。"),
        ("cp1251", "Здесь обрабатывается возврат денег клиенту"),
    ],
)
def test_a_legacy_encoding_of_another_script_is_recognised(repo, encoding, comment):
    assert comment in repo({"a.py": f"# {comment}\nx = 1\n".encode(encoding)}).read_one("a.py").text


def test_only_a_line_feed_ends_a_line(repo):
    project = repo({"a.py": "# one\x0c\u2028 still one\ndef f():\n    pass\n"})
    assert project.read_one("a.py#f").start_line == project.search("def f", mode="text").hits[0].start_line == 2


def test_files_without_servable_text_get_a_clear_answer(repo):
    project = repo({"a.png": b"\x89PNG\0\0\1", "empty.py": "", "broken.py": "def (:\n  ]]]\n"})
    with (project.root / "huge.log").open("wb") as huge:
        huge.write(b"text\n" * 2000)
        huge.truncate(40 * 2**20)
    assert "binary" in failure(project, "a.png").message
    assert failure(project, "huge.log").code == "too_large"
    assert "(empty)" in project.read("empty.py").text
    assert project.read_one("broken.py").text == "def (:\n  ]]]\n"


def test_repetition_is_warned_of_but_never_withheld(repo):
    project = repo({"a.py": "x = 1\n"})
    texts = [project.read("a.py").text for _ in range(4)]
    assert ["Repeated read" in text for text in texts] == [False, False, True, True]
    assert all("x = 1" in text for text in texts)


@pytest.mark.parametrize("budget", [0, 199, 10_001])
def test_a_budget_out_of_range_is_refused_with_the_range(repo, budget):
    with pytest.raises(WaypostError, match="200 to 10000"):
        repo({"a.py": ""}).read("a.py", budget=budget)


def test_git_is_optional(repo):
    project = repo({"a.py": "def refund():\n    pass\n"}, git=False)
    assert project.search("refund").hits[0].symbol == "refund"
    assert failure(project, "git:diff").code == "unavailable"


def test_a_miss_names_the_file_with_another_ending(repo):
    assert failure(repo({"docs/api.md": "# API\n"}), "docs/api.rst").candidates == ("docs/api.md",)
