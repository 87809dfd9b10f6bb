"""Text, regex and file-name search, as a caller sees them."""

import re

import pytest

from waypost.model.errors import Invalid, TooLarge
from waypost.model.globs import Globs
from waypost.model.scope import Layer, Scope
from waypost.search.exact import find_files, find_text, matching, scan
from waypost.search.findings import Request

PAY = "class Refund:\n    def approve(self):\n        return ledger.post(1)\n\n\nLEDGER = None\n"


def found(project, query, mode="text", **options):
    return [(hit.path, hit.start_line) for hit in project.search(query, mode=mode, **options).hits]


def paths(project, query, **options):
    return [hit.path for hit in project.search(query, mode="files", **options).hits]


def test_a_hit_has_its_symbol_and_a_file_is_named_once(repo):
    result = repo({"pay.py": PAY}).search("ledger", mode="text")
    assert [(hit.symbol, hit.start_line) for hit in result.hits] == [("Refund.approve", 3), ("LEDGER", 6)]
    assert "def approve(self):\n        return ledger.post(1)" in result.text
    listed = repo({"pay.py": PAY * 8}).search("ledger", mode="text").text
    assert listed.count("pay.py") == 1 and listed.count("return ledger.post(1)") == 8


def test_capitals_make_a_search_mind_case(repo):
    project = repo({"pay.py": PAY, "de.txt": "ÜBER\n"})
    assert found(project, "LEDGER") == found(project, "^LEDGER", "regex") == [("pay.py", 6)]
    assert len(found(project, r"\bledger\S*", "regex")) == 2
    assert found(project, "über") == [("de.txt", 1)]
    assert "matching case" in project.search("Ledger", mode="text").text


def test_source_comes_before_tests_docs_and_generated_files(repo):
    order = ["src/z.py", "app.toml", "tests/test_a.py", "docs/a.md", "a.min.js"]
    assert [path for path, _ in found(repo(dict.fromkeys(order, "needle\n")), "needle")] == order


def test_generated_files_get_no_text_unless_only_they_match(repo):
    project = repo({"lib/a.js": "join(a);\n", "dist/all.js": "// bundled\njoin(copy);\nonlyBuilt(1);\n"})

    both = project.search("join", mode="text")
    assert [(hit.path, hit.start_line) for hit in both.hits] == [("lib/a.js", 1), ("dist/all.js", 2)]
    assert "join(a)" in both.text and "join(copy)" not in both.text
    assert re.search(r"in generated files:\ndist/all.js 2\n", both.text)
    assert "onlyBuilt(1)" in project.search("onlyBuilt", mode="text").text


def test_a_match_spans_lines_only_when_the_query_does(repo):
    project = repo({"a.txt": "one\r\ntwo\r\n"})
    assert found(project, r"one\s+two", "regex") == []
    assert found(project, r"one\ntwo$", "regex") == found(project, "one\r\ntwo") == [("a.txt", 1)]


def test_every_encoding_is_searched_and_only_a_line_feed_ends_a_line(repo):
    text = "a\fb\u2028c\nneedle\n"
    files = {f"{name}.txt": text.encode(name) for name in ("utf-16", "utf-8", "utf-8-sig")}
    files["latin.txt"] = "café\nneedle\n".encode("latin-1")
    assert sorted(found(repo(files), "needle")) == sorted((path, 2) for path in files)


def test_a_long_line_is_cut_around_the_match(repo):
    text = repo({"a.txt": "x " * 5000 + "needle" + " y" * 5000}).search("needle", mode="text").text
    assert "x needle y" in text
    assert len(text) < 500


def test_a_credential_cannot_be_found_by_guessing_it(repo):
    secret = "ghp_" + "aB3dE6gH9" * 4
    project = repo({"settings.py": f'TOKEN = "{secret}"\n', ".env": "needle=1\n"})
    assert found(project, secret[:20]) == found(project, "ghp_aB3.E6", "regex") == found(project, "needle") == []
    assert secret not in project.search("TOKEN", mode="text").text
    assert paths(project, "env") == []


def test_an_empty_answer_says_what_was_searched_and_what_was_not(repo):
    files = {"a.py": "", "site.css": "needle", "logo.png": b"\0needle", ".gitignore": "dist/", "dist/x.js": "needle"}
    project = repo(files)
    text = project.search("nee.*dle", mode="text").text
    assert all(part in text for part in ("No match in 3 files", "1 binary", "1 ignored", "dist/", "mode=regex"))
    assert "3 files outside the domain" in project.search("needle", mode="text", domain="*.py").text


def test_a_file_too_large_to_search_is_named_and_the_answer_is_not_exhaustive(repo):
    project = repo({"a.txt": "needle\n", "dump.sql": "text\n" * 20_000}, git=False)
    with open(project.root / "dump.sql", "ab") as stream:
        stream.truncate(40 << 20)
    assert "too large: dump.sql" in project.search("needle", mode="text").text
    assert not find_text(project.workspace.repos.all(), Request("needle", Scope(), 10)).exhaustive


@pytest.mark.parametrize("find", [find_text, find_files])
@pytest.mark.parametrize("query", ["a", "absent"])
def test_a_confined_caller_learns_nothing_of_what_lies_outside(repo, find, query):
    inside = {"in/a.txt": "a\n"}
    outside = {"out/a.txt": "a\n", "out/a.bin": b"\0", "in/.env": "a", ".gitignore": "*.log", "out/a.log": "a"}
    request = Request(query, Scope((Layer(Globs.of(["/in"])),), confined=True), 10)
    alone, among = (find(repo(files).workspace.repos.all(), request) for files in (inside, inside | outside))
    assert (alone.summary, alone.aside, alone.digest) == (among.summary, among.aside, among.digest)


def test_a_long_list_steps_down_and_pages_to_its_end(repo, monkeypatch):
    monkeypatch.setattr(scan, "KEPT_HITS", 30)
    project = repo({f"{folder}/f{number}.txt": "a needle here\n" * 10 for folder in "ab" for number in range(12)})
    result = project.search("needle", mode="text")
    assert "240 lines in 24 files" in result.text
    assert "a/ 120, b/ 120" in result.text
    assert len(set(found(project, "needle", limit=500))) == 240
    brief = project.search("needle", mode="text", domain="a/f1.txt,a/f2.txt,a/f3.txt", budget=200).text
    assert "needle here" not in brief
    assert brief.count("1,2,3,4,5,6,7,8,9,10") == 3


def test_a_querys_version_follows_its_hits_and_not_their_line_numbers(repo):
    project = repo({"pay.py": PAY})
    query = project.search("ledger.post", mode="text").query
    project.write("pay.py", "import os\n" + PAY)
    assert project.status(query) == "fresh"
    project.write("more.py", "ledger.post(2)\n")
    assert project.status(query) == "changed"


def test_a_regex_that_stalls_on_one_file_names_it_and_goes_on(repo, monkeypatch):
    monkeypatch.setattr(matching, "FILE_SECONDS", 0.1)
    result = repo({"a.txt": "a" * 60 + "!\n", "b.txt": "aa\n"}).search("^(a|aa)+$", mode="regex")
    assert [hit.path for hit in result.hits] == ["b.txt"]
    assert "timed out: a.txt" in result.text


@pytest.mark.parametrize(
    ("query", "error", "advice"), [("post(", Invalid, "mode=text"), ("a{999999}", TooLarge, r"Use \*")]
)
def test_a_bad_regex_is_refused_with_the_next_step(repo, query, error, advice):
    with pytest.raises(error, match=advice):
        repo({}).search(query, mode="regex")


def test_files_are_found_by_part_of_their_path_or_by_glob(repo):
    names = ["app/[id]/page.tsx", "src/pay/api.py", "src/pay.py", "src/repay.py", "Bu\u0308cher/Logo.PNG"]
    project = repo({**dict.fromkeys(names, "x"), names[-1]: b"\0"})
    assert paths(project, "pay") == ["src/pay.py", "src/repay.py", "src/pay/api.py"]
    assert paths(project, "pay/*.py") == paths(project, "src\\pay\\api") == paths(project, "api pay") == names[1:2]
    assert paths(project, "*.{png,tsx}") == [names[-1], names[0]]
    assert paths(project, "[id]/page") == names[:1]
    assert paths(project, "bücher") == names[-1:]
    assert paths(project, "*.py", domain="!src/pay/") == ["src/pay.py", "src/repay.py"]
    assert "No such path among 5 files" in project.search("Pay", mode="files").text
