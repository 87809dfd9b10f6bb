"""The history of a symbol, of lines and of a text."""

import pytest

from support.project import reader_in
from waypost import WaypostError
from waypost.model.locator import parse_locator
from waypost.model.scope import Scope
from waypost.replies.queries import SearchQuery
from waypost.search import history
from waypost.sources.history import with_file_lines

PAY = "def charge():\n    return {}\n\n\ndef refund():\n    limit = {}\n    return limit\n"
KEY = "AKIA" + "QWERTY0123456789"
ONLY_SRC = Scope(confined=True).narrow(["src/**"])


@pytest.fixture
def project(repo):
    project = repo({"src/pay.py": PAY.format(1, 30), "notes.txt": "one\n"})
    project.write("src/pay.py", PAY.format(1, 60))
    project.commit("Double the limit (#12)\n\nMembers asked\nfor it.\n\nSigned-off-by: A <a@example.com>")
    project.write("src/pay.py", PAY.format(2, 60))
    project.commit("Charge more")
    return project


def subjects(text):
    return [row.split(" ", 3)[3] for row in text.splitlines()]


def blamed(text):
    """Each heading's lines and subject."""
    return [(row.split()[0], row.partition(": ")[2]) for row in text.splitlines() if row[0] == "L"]


def test_a_symbols_log_has_only_its_commits_through_renames_and_uncommitted_edits(project):
    project.git("mv", "src/pay.py", "src/money.py")
    project.commit("Rename")
    project.write("src/money.py", "import os\n\n\n\n\n" + PAY.format(2, 90))
    for part in ("#refund", "?lines=11"):
        assert subjects(project.read_one(f"git:log/src/money.py{part}").text) == ["Double the limit (#12)", "Start"]
    assert project.read_one("git:log/src/money.py?lines=1").flags == ("these lines are not committed yet",)


def test_a_symbol_that_was_just_removed_still_has_its_log(project):
    project.write("src/pay.py", "x = 1\n")
    assert subjects(project.read_one("git:log/src/pay.py#charge").text) == ["Charge more", "Start"]


def test_blame_groups_lines_by_commit_and_gives_the_reason(project):
    project.write("src/pay.py", "import os\n" + PAY.format(2, 60) + "    pass\n")
    blame = project.read_one("git:blame/src/pay.py#refund")
    assert blamed(blame.text) == [("L9", ""), ("L7", "Double the limit (#12)"), ("L6,8", "Start")]
    assert "L9 not committed" in blame.text and "\n Members asked for it.\n" in blame.text
    assert project.status(blame.locator) == "fresh"
    assert blamed(project.read_one("git:blame/src/pay.py?lines=3").text) == [("L3", "Charge more")]


def test_blame_names_the_pull_request_that_merged_a_commit_and_passes_over_reformatting(project):
    project.git("switch", "-qc", "side")
    project.write("src/pay.py", PAY.format(2, 75))
    project.commit("Raise it")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "side", "-m", "Merge pull request #34 from a/side")
    project.write("src/pay.py", PAY.format(2, "(75)"))
    project.write(".git-blame-ignore-revs", f"# Style\n{project.commit('Reformat')}\n{'0' * 40}\n")
    assert blamed(project.read_one("git:blame/src/pay.py?lines=6").text) == [("L6", "Raise it (merged in #34)")]


def test_a_long_log_of_a_symbol_is_cut_by_entries(project):
    for limit in range(7):
        project.write("src/pay.py", PAY.format(2, limit))
        project.commit(f"Limit {limit} " + "for a good reason " * 8)
    first = project.read_one("git:log/src/pay.py#refund", budget=250)
    whole = project.read_one("git:log/src/pay.py#refund").text
    assert f"{first.text}\n{project.read_one(first.rest).text}" == whole


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("git:blame/a.py#L3-9", "git:blame/a.py?lines=3-9"),
        ("git:blame/a.py?repo=b#L3@12345678", "git:blame/a.py?repo=b&lines=3@12345678"),
        ("git:log#L3-9", "git:log#L3-9"),
        ("git:diff/main#L3-9", "git:diff/main#L3-9"),
    ],
)
def test_lines_after_a_files_blame_are_the_files(written, meant):
    assert str(with_file_lines(parse_locator(written))) == meant


@pytest.mark.parametrize(
    ("locator", "code"),
    [
        ("git:log/src/pay.py#nope", "not_found"),
        ("git:blame/src", "not_found"),
        ("git:blame/src/pay.py?lines=99", "not_found"),
        ("git:blame/src/pay.py?lines=x", "invalid"),
        ("git:blame/src/pay.py?lines=1#refund", "invalid"),
        ("git:blame/.env", "denied"),
        ("git:log/.env#KEY", "denied"),
    ],
)
def test_a_bad_span_is_refused(project, locator, code):
    with pytest.raises(WaypostError) as refusal:
        project.read(locator)
    assert refusal.value.code == code


def test_history_finds_the_commits_that_added_and_removed_a_text(project):
    project.git("mv", "src/pay.py", "src/money.py")
    project.commit("Rename")
    found = project.search("limit = 30", mode="history")
    assert [(hit.group, hit.path, hit.start_line) for hit in found.hits] == [
        ("removed", "src/pay.py", 6),
        ("added", "src/pay.py", 6),
    ]
    assert "Double the limit (#12)" in found.text and found.exhaustive
    assert [project.read_one(hit.locator).text for hit in found.hits] == ["    limit = 30\n"] * 2
    assert [hit.note.split(" ", 3)[3] for hit in project.search("limit = 60", mode="history").hits] == [
        "Double the limit (#12)"
    ]
    assert project.search("limit = 30", mode="history", domain="notes.txt").total == 0
    assert [project.search("limit = 30", mode="history", domain=each).total for each in ("src", "*.py")] == [2, 2]


def test_history_answers_a_right_guess_at_a_secret_as_it_does_a_wrong_one(repo):
    files = {"a.py": f"KEY = '{KEY}'\n", ".env": "PIN=7391\n", "hr/pay.txt": "7391\n", "waypost.yaml": "deny: [hr/]\n"}
    project = repo(files)
    answers = {project.search(guess, mode="history").summary for guess in (KEY[:9], "AKIAXXXXX", "7391", "7392")}
    assert answers == {"No commit added or removed it."}
    assert KEY not in project.search("KEY =", mode="history").text


def test_history_that_runs_out_of_time_says_so(project, monkeypatch):
    monkeypatch.setattr(history, "HISTORY_SECONDS", 0.0)
    found = project.search("limit", mode="history")
    assert "Incomplete" in found.summary and not found.exhaustive


def test_a_confined_caller_gets_no_past_from_outside_its_scope(repo):
    project = repo({"vault/pay.py": PAY.format(1, 30)})
    project.write("vault/pay.py", PAY.format(1, 60))
    hidden = project.commit("Hidden reason")
    project.git("mv", "vault", "src")
    project.commit("Hidden move")
    reader = reader_in(project, ONLY_SRC)
    texts = [reader.read(f"git:{word}/src/pay.py#refund")[0].text for word in ("log", "blame")]
    texts += [hit.note for hit in reader.search(SearchQuery("limit", "history")).findings.page(0, 9)]
    assert len(texts) == 3 and all("withheld" in text and text.count("\n") <= 1 for text in texts)
    assert "Hidden" not in "".join(texts) and hidden[:8] not in "".join(texts)
