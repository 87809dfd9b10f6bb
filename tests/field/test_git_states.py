"""Every kind of call works in a checkout that is unfinished, partial or not git's at all."""

import subprocess
import sys
from contextlib import suppress

import pytest

from support.quick import cli
from waypost import Draft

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
