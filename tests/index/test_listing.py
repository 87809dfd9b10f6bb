"""Which files are listed, at first and after the rules change."""

import os
import random
import shutil
import subprocess

import pytest

from waypost.access.git import Git

pytestmark = pytest.mark.usefixtures("either_way")


def listed(index):
    return [path for path in index.snapshot().paths if not path.endswith(".gitignore")]


@pytest.fixture(params=["git", "no git binary", "git refuses", "no repository"])
def anyhow(request, repo, monkeypatch):
    """Makes a project whose ignore files must be honoured, whoever reads them."""

    def make(files):
        project = repo(files, git=request.param != "no repository")
        if request.param == "no git binary":
            monkeypatch.setenv("PATH", "")
        if request.param == "git refuses":
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        return project

    return make


def test_ignore_files_apply_at_every_depth_each_from_its_folder(anyhow, opened):
    project = anyhow(
        {
            ".gitignore": "*.log\n!keep.log\n",
            "pkg/.gitignore": "out/\n/top.txt\n",
            **dict.fromkeys(["pkg/out/a", "pkg/top.txt", "pkg/sub/top.txt", "out/b", "x.log", "pkg/keep.log"], "x"),
            ".github/ci.txt": "x",
        }
    )
    assert listed(opened(project.root)) == [".github/ci.txt", "out/b", "pkg/keep.log", "pkg/sub/top.txt"]


def test_an_ignore_file_that_appears_changes_or_goes_takes_effect_at_once(anyhow, opened):
    project = anyhow({})
    project.write("src/a.txt", "a")
    project.write("src/deep/b.txt", "b")
    index = opened(project.root)
    assert listed(index) == ["src/a.txt", "src/deep/b.txt"]
    project.write("src/.gitignore", "b.txt\n")
    assert listed(index) == ["src/a.txt"]
    project.write("src/.gitignore", "a.txt\n")
    assert listed(index) == ["src/deep/b.txt"]
    project.write("src/deep/new/a.txt", "ignored")
    project.write("src/deep/new/c.txt", "c")
    assert listed(index) == ["src/deep/b.txt", "src/deep/new/c.txt"]
    (project.root / "src/.gitignore").unlink()
    assert len(listed(index)) == 4


def test_an_ignore_file_saved_on_windows_is_read_like_any_other(anyhow, opened):
    project = anyhow({".gitignore": b"\xef\xbb\xbfout/\r\n*.log\r\n", "out/a": "x", "b.log": "x", "c": "x"})
    assert listed(opened(project.root)) == ["c"]


def test_no_ignored_folder_is_ever_opened(anyhow, opened, opened_folders):
    project = anyhow(
        {
            ".gitignore": "deps/\n",
            "waypost.yaml": "ignore: [huge/**]\ndeny: [private]\n",
            "pkg/waypost.yaml": "deny: [inner]\n",
            **dict.fromkeys(["deps/a/b", "huge/a/b", "private/a/b", "pkg/inner/b", "src/a"], "x"),
        }
    )
    assert listed(opened(project.root)) == ["pkg/waypost.yaml", "src/a", "waypost.yaml"]
    inside = {
        os.path.relpath(folder, project.root) for folder in opened_folders if folder.startswith(str(project.root))
    }
    assert inside == {".", "pkg", "src"}


def test_without_git_a_stray_ignore_file_above_the_root_does_not_apply(repo, opened):
    outer = repo({".gitignore": "*\n", "project/a.txt": "a", "project/node_modules/b.js": "b"}, git=False)
    assert listed(opened(outer.root / "project")) == ["a.txt"]


def test_rules_above_a_root_below_the_git_top_still_apply(repo, opened):
    project = repo({".gitignore": "src/gen.py\n", "waypost.yaml": "ignore: [src/big]\n", "src/a.py": "", "b.py": ""})
    project.write("src/gen.py", "")
    project.write("src/big/data.txt", "")
    index = opened(project.root / "src")
    assert listed(index) == ["a.py"]
    project.write(".gitignore", "")
    assert listed(index) == ["a.py", "gen.py"]


def test_a_root_that_the_repository_around_it_ignores_is_listed_all_the_same(repo, opened):
    project = repo({".gitignore": "*\n", "scratch/a.txt": "a", "scratch/.gitignore": "b.txt", "scratch/b.txt": "b"})
    assert listed(opened(project.root / "scratch")) == ["a.txt"]


def test_tracked_wins_over_ignored_from_the_moment_of_git_add(repo, opened):
    project = repo({".gitignore": "build/\n*.log\n", "build/deep/kept.txt": "x", "build/other.txt": "x", "a.log": "x"})
    index = opened(project.root)
    assert listed(index) == []
    project.git("add", "-f", "build/deep/kept.txt", "a.log")
    assert listed(index) == ["a.log", "build/deep/kept.txt"]
    project.git("rm", "-q", "--cached", "build/deep/kept.txt", "a.log")
    assert listed(index) == []


def test_the_repositorys_and_the_users_exclude_files_apply(repo, opened, tmp_path):
    project = repo({})
    for name in "abc":
        project.write(name, "x")
    index = opened(project.root)
    assert listed(index) == ["a", "b", "c"]
    project.write(".git/info/exclude", "a\n")
    assert listed(index) == ["b", "c"]
    (tmp_path / "mine").write_text("b\n")
    project.git("config", "core.excludesFile", str(tmp_path / "mine"))
    assert listed(index) == ["c"]


def test_a_change_of_config_filters_again_even_if_git_ignores_the_config(repo, opened):
    project = repo({".gitignore": "waypost.yaml\n", "a.txt": "a", "pkg/b.txt": "b", ".env": "KEY=1"})
    index = opened(project.root)
    assert listed(index) == ["a.txt", "pkg/b.txt"]
    project.write("pkg/waypost.yaml", "deny: [b.txt]\n")
    assert listed(index) == ["a.txt"]
    project.write("waypost.yaml", "ignore: [a.txt]\n")
    assert listed(index) == []
    (project.root / "pkg/waypost.yaml").unlink()
    assert listed(index) == ["pkg/b.txt"]


def test_a_linked_worktree_inside_the_root_is_left_out_and_said_to_be(repo, opened):
    project = repo({"a.txt": "a"})
    index = opened(project.root)
    index.build()
    project.git("worktree", "add", "-q", ".worktrees/a")
    assert listed(index) == ["a.txt"]
    assert index.snapshot().left_out == {"linked worktree": (".worktrees/a/",)}


def test_nested_repositories_and_submodules_are_entered_under_their_own_rules(repo, opened):
    library = repo({"lib.log": "x", ".gitignore": "gen/\n"})
    project = repo({".gitignore": "*.log\n"}, name="outer")
    index = opened(project.root)
    assert listed(index) == []
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "sub")
    project.git("clone", "-q", str(library.root), "app")
    project.write("sub/gen/a", "x")
    project.write("app/gen/a", "x")
    assert listed(index) == [".gitmodules", "app/lib.log", "sub/lib.log"]


def test_git_init_and_the_removal_of_git_are_noticed(repo, opened):
    project = repo({".gitignore": "*.log\n", "a.log": "x"}, git=False)
    index = opened(project.root)
    assert listed(index) == []
    project.git("init", "-q")
    project.git("add", "-f", "a.log")
    assert listed(index) == ["a.log"]
    (project.root / ".git").rename(project.root.parent / "elsewhere")
    assert listed(index) == []


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_and_pipes_are_not_listed(repo, opened, tmp_path):
    project = repo({"a.txt": "a", "dir/b.txt": "b"})
    index = opened(project.root)
    index.build()
    (tmp_path / "b.txt").write_text("outside")
    shutil.rmtree(project.root / "dir")
    (project.root / "dir").symlink_to(tmp_path)
    (project.root / "link.txt").symlink_to("a.txt")
    os.mkfifo(project.root / "pipe")
    assert listed(index) == ["a.txt"]
    assert index.snapshot().left_out == {"not a regular file": ("pipe",), "symbolic link": ("dir", "link.txt")}


@pytest.mark.skipif(os.uname().sysname != "Linux" if hasattr(os, "uname") else True, reason="needs any byte in names")
def test_odd_names_are_listed_and_kept_across_a_restart(repo, opened):
    names = sorted([":(top)a", "-n", "a b\nc", "*", "Bu\u0308cher/x", os.fsdecode(b"caf\xe9")])
    project = repo({".gitignore": "*.log\n", ":x.log": "x"})
    for name in names:
        project.write(name, "x")
    opened(project.root).build()
    again = opened(project.root)
    assert again.status().pending == 0
    assert listed(again) == names


def test_waypost_does_not_index_its_own_state(repo, opened, monkeypatch):
    project = repo({"a.txt": "a"})
    monkeypatch.setenv("WAYPOST_HOME", str(project.root / "state"))
    index = opened(project.root)
    index.build()
    assert listed(index) == ["a.txt"]


def test_a_repository_with_no_commits_is_listed(repo, opened):
    project = repo({"a.txt": "a", ".gitignore": "b.txt", "b.txt": "b"}, git=False)
    project.git("init", "-q")
    assert listed(opened(project.root)) == ["a.txt"]


def test_a_shallow_sparse_clone_lists_what_is_on_disk(repo, opened):
    origin = repo({"top.txt": "x", "one/a.txt": "a", "two/b.txt": "b"})
    origin.commit()
    clone = repo({}, git=False)
    clone.git("clone", "-q", "--depth=1", "--sparse", origin.root.as_uri(), ".")
    index = opened(clone.root)
    assert listed(index) == ["top.txt"]
    clone.git("sparse-checkout", "set", "--sparse-index", "two")
    assert listed(index) == ["top.txt", "two/b.txt"]


def test_a_rebase_in_progress_is_listed_as_it_stands(repo, opened):
    project = repo({"a.py": "x = 1\n"})
    project.git("switch", "-q", "-c", "topic")
    project.write("a.py", "x = 2\n")
    project.commit()
    project.git("switch", "-q", "main")
    project.write("a.py", "x = 3\n")
    project.commit()
    index = opened(project.root)
    index.build()
    with pytest.raises(subprocess.CalledProcessError):
        project.git("rebase", "topic")
    assert listed(index) == index.snapshot().containing(["<<<<<<<"]) == ["a.py"]


def test_a_new_file_costs_one_question_to_git_and_an_edit_none(repo, opened, monkeypatch):
    project = repo({"src/a.txt": "a", ".gitignore": "*.log", "src/old.log": ""})
    index = opened(project.root)
    index.build()
    asked, run = [], Git.run
    monkeypatch.setattr(
        Git, "run", lambda git, *given, **options: asked.append(given[0]) or run(git, *given, **options)
    )
    project.write("src/a.tmp", "saved as editors do")
    (project.root / "src/a.tmp").replace(project.root / "src/a.txt")
    index.snapshot()
    assert asked == []
    project.write("src/b.txt", "b")
    assert listed(index) == ["src/a.txt", "src/b.txt"]
    assert asked == ["check-ignore"]


def test_the_list_agrees_with_git_under_random_rules(repo, opened):
    chance = random.Random(7)
    names = ["a", "b", "c.log", "d.txt"]
    paths = {"/".join([*chance.choices("ab", k=chance.randrange(4)), chance.choice(names[2:])]) for _ in range(40)}
    project = repo(dict.fromkeys(sorted(paths)[::5], "x"))
    for path in paths:
        project.write(path, "x")
    index = opened(project.root)
    for _ in range(15):
        rules = [
            chance.choice(["", "", "!", "/", "**/"])
            + "/".join(chance.choices([*names, "*", "*.log", "**"], k=chance.randint(1, 2)))
            + chance.choice(["", "", "/"])
            for _ in range(3)
        ]
        project.write(chance.choice(["", "a/", "b/a/"]) + ".gitignore", "\n".join(rules))
        expected = project.git("ls-files", "--cached", "--others", "--exclude-standard").split()
        assert list(index.snapshot().paths) == sorted(expected), rules
