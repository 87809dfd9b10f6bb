"""Every kind of call works in a checkout that is unfinished, partial or not git's at all."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from support.quick import cli
from waypost import Draft, WaypostError
from waypost.access.git import Git
from waypost.guide.setup.git_health import git_problems
from waypost.tasks.changes.head_moves import moves

posix = pytest.mark.skipif(os.name != "posix", reason="the filters and stand-ins are shell commands")

CODE = "def refund():\n    return {}\n"
FILES = {"pay/a.py": CODE.format(1), "pay/b.txt": "start\n", "mail/c.py": "def send():\n    pass\n"}


def no_git(repo):
    return repo(FILES, git=False)


def no_commits(repo):
    project = repo(FILES, git=False)
    project.git("init", "-q")
    return project


def in_conflict(repo, *command):
    project = repo(FILES)
    for step in (["-b", "topic"], ["main"]):
        project.git("checkout", "-q", *step)
        project.write("pay/b.txt", f"{step[-1]}\n")
        project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git(*command)
    assert "UU pay/b.txt" in project.git("status", "--short")
    return project


def cloned(repo, *options):
    origin, project = repo(FILES), repo({}, git=False)
    origin.write("pay/b.txt", "later\n")
    origin.commit("Later")
    origin.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, origin.root.as_uri(), ".")
    return project


def sparse(repo):
    project = cloned(repo, "--sparse")
    project.git("sparse-checkout", "set", "--sparse-index", "pay")
    return project


STATES = {
    "no git": no_git,
    "no commits": no_commits,
    "rebase": lambda repo: in_conflict(repo, "rebase", "topic"),
    "merge": lambda repo: in_conflict(repo, "merge", "topic"),
    "shallow": lambda repo: cloned(repo, "--depth=1"),
    "partial": lambda repo: cloned(repo, "--filter=blob:none"),
    "sparse": sparse,
}


@pytest.mark.parametrize("state", STATES)
def test_a_change_goes_from_the_map_to_done(repo, state):
    project = STATES[state](repo)
    workspace = project.workspace
    assert "pay/" in workspace.map().text
    task = workspace.start_task("Make refund return 2").task
    found = project.search("refund", task=task).hits[0].locator
    cited = project.read_one(found, task=task).locator
    workspace.record_note(task, [Draft("decision", "Return 2", (cited,), touches=("pay/a.py",))])
    assert workspace.check_stop(task, finish=True).verdict == "advanced"
    project.write("pay/a.py", CODE.format(2))
    assert project.status(cited) == "changed"
    assert workspace.check_stop(task, finish=True).verdict == "advanced"
    assert cli(project, "run", "--", sys.executable, "-c", "pass").returncode == 0
    assert workspace.check_stop(task, finish=True).verdict == "done"


@pytest.mark.parametrize("state", ["rebase", "merge"])
def test_the_diff_shows_a_conflict_once(repo, state):
    text = STATES[state](repo).read_one("git:diff").text
    assert (text.count("=== pay/b.txt changed"), text.count("+<<<<<<<")) == (1, 1)


def test_what_a_sparse_clone_leaves_out_is_not_deleted_and_can_be_read_from_git(repo):
    project = sparse(repo)
    assert project.read_one("git:diff").flags == ("no changes",)
    assert project.read_one("git:HEAD:mail/c.py#send").text == FILES["mail/c.py"]


def test_the_oldest_commit_of_a_shallow_clone_is_not_passed_off_as_the_first(repo):
    project = cloned(repo, "--depth=1")
    for locator in ("git:HEAD", "git:log/pay/a.py"):
        assert project.read_one(locator).flags == ("shallow clone: older commits are missing",)


def test_a_partial_clone_says_what_it_lacks(repo):
    result = cloned(repo, "--filter=blob:none").read("git:HEAD~1:pay/b.txt", "git:HEAD", "git:log/pay/b.txt")
    assert [("clone lacks" in each.message) for each in result.errors] == [True] * len(result.errors)
    assert result.errors[0].locator == "git:HEAD~1:pay/b.txt"


def filtered(repo, command, where="--local", name="x"):
    """A repository whose notes were committed through a filter, and have been touched since."""
    project = repo({**FILES, ".gitattributes": f"*.nb filter={name}\n"})
    project.git("config", where, f"filter.{name}.clean", command)
    project.write("my notes.nb", "code\noutput\n")
    project.commit()
    os.utime(project.root / "my notes.nb", (1, 1))
    return project


def stand_in_for_git(monkeypatch, folder, script):
    (folder / "git").write_text(f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n')
    (folder / "git").chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@posix
@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("grep -v output", "may differ (a git filter stores it: cannot be compared)\n"),
        ("tr a-z A-Z", "+2 -2 (compared without its git filter"),
    ],
)
def test_a_touched_file_behind_the_repositorys_filter_is_not_passed_off_as_rewritten(repo, command, said):
    project = filtered(repo, command)
    project.write("pay/b.txt", "later\n")
    text = project.read_one("git:diff").text
    assert said in text and "=== pay/b.txt changed +1 -1\n" in text


@posix
def test_the_users_own_filter_decides_whether_a_file_changed_and_is_named_if_it_fails(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    (tmp_path / "gitconfig").write_text('[filter "x"]\nclean = sed /output/d\nrequired = true\n')
    project = filtered(repo, "sed /output/d")
    project.git("config", "--local", "--remove-section", "filter.x")
    assert project.read_one("git:diff").flags == ("no changes",)
    project.write("my notes.nb", "more code\noutput\n")
    assert project.read_one("git:diff").text.endswith(" changed (a git filter stores it: cannot be compared)\n")
    (tmp_path / "gitconfig").write_text('[filter "x"]\nclean = no-such-filter-program\nrequired = true\n')
    with pytest.raises(WaypostError, match="on the server's PATH"):
        project.read("git:diff")


@posix
@pytest.mark.parametrize(
    ("script", "name", "said"),
    [
        ("unset GIT_CONFIG_COUNT", "x", "notes.nb"),
        ('case "$*" in *--show-scope*) echo "error: unknown option" >&2; exit 129;; esac', "x", "needs 2.27 or later"),
        ("", "x=y", "rename it"),
    ],
    ids=["git 2.30", "git 2.25", "a name that an option cannot hold"],
)
def test_the_repositorys_filter_is_never_run(repo, monkeypatch, tmp_path, script, name, said):
    project = filtered(repo, f"touch '{tmp_path}/ran'; cat", name=name)
    (tmp_path / "ran").unlink()
    stand_in_for_git(monkeypatch, tmp_path, script)
    project.write("my notes.nb", "edit\noutput\n")
    assert said in project.read("git:diff", "pay/b.txt").text
    assert not (tmp_path / "ran").exists()


@posix
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo git version 2.25.1; exit", "Git 2.25 is too old"),
        ("""echo "fatal: detected dubious ownership in repository at '/a'" >&2; exit 128""", "safe.directory"),
    ],
)
def test_doctor_names_a_git_that_will_not_answer(repo, monkeypatch, tmp_path, script, said):
    root = repo(FILES).root
    assert list(git_problems(Git(root))) == []
    stand_in_for_git(monkeypatch, tmp_path, script)
    assert [said in problem for problem in git_problems(Git(root))] == [True]


def test_a_file_called_head_does_not_make_ones_own_commit_an_arrival(repo):
    project = repo({**FILES, "HEAD": "a title\n"})
    git = Git(project.root)
    before = git.head().commit
    project.write("pay/b.txt", "later\n")
    project.commit()
    assert [move.local for move in moves(git, before, git.head().commit)] == [True]
