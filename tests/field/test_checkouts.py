"""Ignore rules, worktrees, submodules and links, in the shapes that people's checkouts have."""

import shutil
import sys

import pytest

from support.project import PARSERS
from waypost import Workspace

CODE = "def refund():\n    return 1\n"
with_links = pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")


def found(root):
    """The files that hold the function, on which exact and ranked search must agree."""
    with Workspace(root, _parsers=PARSERS) as workspace:
        workspace.index()
        exact, ranked = (
            sorted(hit.path for hit in workspace.search("refund", mode=m).hits) for m in ("text", "ranked")
        )
    assert exact == ranked
    return exact


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("out/ \n", ["a.py", "sub/b.py"]),
        ("/out", ["a.py", "sub/b.py", "sub/out/d.py"]),
        ("*\n!*/\n!b.py\n", ["sub/b.py"]),
        ("out/\n!out/c.py\n", ["a.py", "sub/b.py"]),
        ("out/*\n!out/c.py\n", ["a.py", "out/c.py", "sub/b.py", "sub/out/d.py"]),
        ("[\n**/out/**\n", ["a.py", "sub/b.py"]),
        (b"# caf\xe9\nout/\n", ["a.py", "sub/b.py"]),
    ],
)
def test_an_ignore_file_in_a_package_means_what_it_does_to_git(repo, git, rules, kept):
    project = repo({"pkg/.gitignore": rules}, git=git)
    for path in ("a.py", "sub/b.py", "out/c.py", "sub/out/d.py"):
        project.write(f"pkg/{path}", CODE)
    assert found(project.root) == [f"pkg/{path}" for path in kept]


@pytest.mark.parametrize("place", [".claude/worktrees/a", "trees/ü b", "pkg/deep/tree"])
@pytest.mark.parametrize("pruned", [False, True])
def test_a_linked_worktree_anywhere_adds_no_hit_and_no_rule(repo, place, pruned):
    project = repo({"pkg/a.py": CODE, "AGENTS.md": "Use cents.\n"})
    project.git("worktree", "add", "-q", "--detach", place)
    if pruned:
        shutil.rmtree(project.root / ".git/worktrees")
    assert found(project.root) == ["pkg/a.py"]
    assert place not in project.read(".", "waypost://constitution").text


def test_a_worktree_of_a_bare_clone_is_served_with_its_own_branch_and_excludes(repo, tmp_path):
    project = repo({"a.py": CODE})
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    project.git("-C", str(tmp_path / "bare.git"), "worktree", "add", "-q", "-b", "topic/ü", str(tmp_path / "tree"))
    (tmp_path / "bare.git/info").mkdir(exist_ok=True)
    (tmp_path / "bare.git/info/exclude").write_text("scratch.py\n")
    for name in ("scratch.py", "new.py"):
        (tmp_path / "tree" / name).write_text(CODE)
    assert found(tmp_path / "tree") == ["a.py", "new.py"]
    with Workspace(tmp_path / "tree") as workspace:
        assert "topic/" in workspace.map().text
        assert "new.py" in workspace.read(["git:diff"]).text


def test_a_folder_of_sibling_worktrees_is_not_served_as_empty_without_a_word(repo, tmp_path):
    project = repo({"a.py": CODE})
    project.git("worktree", "add", "-q", "--detach", str(tmp_path / "all/one"))
    with Workspace(tmp_path / "all") as workspace:
        result = workspace.search("refund", mode="text")
    assert result.hits or "worktree" in result.text


@pytest.mark.parametrize("dot_git", ["gitdir: /moved/away/.git/worktrees/a\n", "", "nonsense"])
def test_a_checkout_whose_git_folder_is_lost_is_served_as_a_plain_folder(repo, dot_git):
    project = repo({".git": dot_git, "a.py": CODE, ".gitignore": "out/\n", "out/b.py": CODE}, git=False)
    assert found(project.root) == ["a.py"]
    assert "a.py" in project.read(".").text
    assert project.workspace.start_task("Mend refund").task


def test_a_submodule_is_served_whether_it_is_checked_out_or_not_and_as_a_root(repo, tmp_path):
    library, project = repo({"lib.py": CODE}), repo({"a.py": CODE})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "libs/pay")
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert found(project.root) == ["a.py", "libs/pay/lib.py"]
    assert found(project.root / "libs/pay") == ["lib.py"]
    assert found(tmp_path / "clone") == ["a.py"]


@with_links
def test_links_to_files_folders_and_ancestors_repeat_no_hit(repo, tmp_path):
    project = repo({"src/a.py": CODE})
    for link, target in {"b.py": "src/a.py", "lib": "src", "src/up": "..", "dead": "gone", "self": "self"}.items():
        (project.root / link).symlink_to(target)
    project.commit()
    (tmp_path / "alias").symlink_to(project.root)
    assert found(tmp_path / "alias") == ["src/a.py"]
    for path in ("b.py", "lib/a.py", "src/up/lib/a.py", str(tmp_path / "alias/lib/a.py")):
        assert project.read_one(f"{path}#refund").locator.startswith("src/a.py#refund@")
    assert "a.py" in project.read("lib").text
    assert project.search("refund", mode="text", domain="lib").total == 1


@with_links
def test_a_tracked_folder_that_became_a_link_to_the_outside_is_not_followed(repo, tmp_path):
    project = repo({"src/a.py": CODE, "b.py": CODE})
    assert project.search("refund", mode="text").total == 2
    shutil.move(project.root / "src", tmp_path / "elsewhere")
    (project.root / "src").symlink_to(tmp_path / "elsewhere")
    assert [hit.path for hit in project.search("refund", mode="text").hits] == ["b.py"] == found(project.root)


def test_a_copy_made_with_its_cache_inside_answers_from_its_own_files(repo, tmp_path, monkeypatch):
    project = repo({"a.py": CODE})
    monkeypatch.setenv("WAYPOST_HOME", str(project.root / ".state"))
    assert found(project.root) == ["a.py"]
    copy = shutil.copytree(project.root, tmp_path / "copy/repo")
    (copy / "a.py").rename(copy / "b.py")
    monkeypatch.setenv("WAYPOST_HOME", str(copy / ".state"))
    assert found(copy) == ["b.py"]


def test_a_tree_that_is_a_hundred_folders_deep_is_served(repo):
    path = "d/" * 100 + "a.py"
    project = repo({path: CODE})
    assert found(project.root) == [path]
    assert "d/" in project.read(".").text


def test_without_the_git_program_the_ignore_files_still_apply(repo, monkeypatch):
    project = repo({"pkg/a.py": CODE, ".gitignore": "out/\n", "pkg/out/b.py": CODE})
    monkeypatch.setenv("PATH", "")
    assert found(project.root) == ["pkg/a.py"]
    assert found(project.root / "pkg") == ["a.py"]
    assert project.workspace.start_task("Mend refund").task
