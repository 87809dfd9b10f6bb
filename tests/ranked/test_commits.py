"""What the subjects of past commits do to a ranking."""

from dataclasses import replace

import pytest

import waypost
from waypost.model.scope import EVERYTHING
from waypost.search.findings import Request
from waypost.search.ranked import commits
from waypost.search.ranked.search import find

FILES = {f"pay/{name}.py": f"def total():\n    return {name}\n" for name in ("one", "two")}
QUERY = "rounding of the total"


def change(project, subject, path="pay/two.py"):
    project.write(path, (project.root / path).read_text() + "\n")
    project.commit(subject)


def history(result):
    return {hit.path: hit.parts["history"] for hit in result.hits if "history" in hit.parts}


@pytest.fixture
def pay(repo):
    project = repo(FILES)
    change(project, "Mend the rounding")
    return project


def test_a_file_that_changed_under_a_like_subject_comes_first(pay):
    pay.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    change(pay, "Tidy up", "pay/one.py")
    result = pay.search(QUERY)
    assert [hit.path for hit in result.hits] == ["pay/two.py", "pay/one.py"]
    assert list(history(result)) == ["pay/two.py"]


def test_only_commits_that_head_reaches_count(pay):
    assert history(pay.search(QUERY))
    pay.git("checkout", "-q", "-b", "before", "HEAD~")
    assert not history(pay.search(QUERY))


def test_a_root_inside_a_repository_has_its_own_paths(pay):
    with waypost.Workspace(pay.root / "pay") as workspace:
        workspace.index()
        assert list(history(workspace.search(QUERY))) == ["two.py"]


def test_a_sweep_over_many_files_says_nothing(repo, monkeypatch):
    monkeypatch.setattr(commits, "MAX_FILES", 1)
    project = repo(FILES)
    project.write("new.py", "x = 1\n")
    change(project, "Mend the rounding")
    assert not history(project.search(QUERY))


def test_a_search_does_without_a_history_that_git_cannot_read(pay):
    first = pay.git("rev-parse", "HEAD~")
    (pay.root / ".git/objects" / first[:2] / first[2:]).unlink()
    result = pay.search(QUERY)
    assert (len(result.hits), history(result)) == (2, {})


def test_a_confined_callers_scores_do_not_depend_on_any_commit(pay):
    pay.workspace.index()

    def scores():
        request = Request(QUERY, replace(EVERYTHING.narrow(["pay/"]), confined=True), 10)
        return [(hit.path, hit.score) for hit in find(pay.workspace.repos.all(), request).page(0, 10)]

    before = scores()
    pay.git("commit", "-q", "--amend", "-m", "Tidy up")
    assert scores() == before


def test_the_next_process_takes_the_commits_from_the_cache_until_head_moves(pay, monkeypatch):
    before = history(pay.search(QUERY))
    pay.close()
    with monkeypatch.context() as patched:
        patched.setattr(commits.Log, "_read", None)
        assert history(pay.search(QUERY)) == before != {}
    pay.close()
    change(pay, "Mend the rounding again", "pay/one.py")
    assert "pay/one.py" in history(pay.search(QUERY))
