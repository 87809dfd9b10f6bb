"""A command resumes the listing that the last one kept, and still lists what a new walk would."""

import random
import shutil
import subprocess
import time
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from waypost.config.state import cache_dir
from waypost.index.files import kept_listing
from waypost.index.files.inotify import unwatched
from waypost.model import stamps
from waypost.sources.repo import Repo

FOLDERS = ["", "a/", "a/b/", "c/"]
NAMES = ["one.py", "two.log", ".env", "three.txt"]
RULES = ["*.log\n", "b/\n", "*.txt\n!a/*.txt\n", ""]
# A little over the step of the kernel's clock for files.
SETTLED_SECONDS = 0.012


@pytest.fixture
def listed(parsers, monkeypatch, tmp_path):
    """`listed(project)` is what a command would list; with `command=False`, what a new server would."""
    if not kept_listing.can_be_kept(tmp_path):
        pytest.skip("no listing is kept on this file system")
    # With the usual window every folder here stays racy, and would be opened anyway.
    monkeypatch.setattr(stamps, "RACY_NS", int(SETTLED_SECONDS * 1e9))

    def list_files(project, command=True):
        with unwatched() if command else nullcontext(), closing(Repo(project.root, parsers=parsers).index) as index:
            index.status()
            return list(index.latest().paths), dict(index.latest().left_out)

    return list_files


def names(folders):
    return {Path(each).name for each in folders}


def test_a_command_opens_only_the_folders_that_changed_and_a_server_all(repo, listed, opened_folders):
    project = repo({"a/one.py": "", "b/two.py": ""})
    time.sleep(SETTLED_SECONDS)
    listed(project)
    project.write("b/new.py", "")
    opened_folders.clear()
    assert listed(project)[0] == ["a/one.py", "b/new.py", "b/two.py"]
    assert "b" in names(opened_folders) and "a" not in names(opened_folders)
    listed(project, command=False)
    assert "a" in names(opened_folders)


def test_a_listing_of_another_installation_is_not_resumed(repo, listed, opened_folders, monkeypatch):
    project = repo({"a/one.py": ""})
    time.sleep(SETTLED_SECONDS)
    listed(project)
    monkeypatch.setattr(kept_listing.secrets, "__file__", __file__)
    opened_folders.clear()
    assert listed(project)[0] == ["a/one.py"] and "a" in names(opened_folders)


def test_a_damaged_listing_is_made_anew(repo, listed):
    project = repo({"a/one.py": ""})
    time.sleep(SETTLED_SECONDS)
    listed(project)
    [file] = cache_dir().glob("index/*/listing")
    file.write_bytes(file.read_bytes().replace(b"one.py", b"two.py"))
    assert listed(project)[0] == ["a/one.py"]


def test_the_users_own_ignore_file_counts_at_once(repo, listed, tmp_path, monkeypatch):
    project = repo({"one.py": ""})
    project.write("two.log", "")
    time.sleep(SETTLED_SECONDS)
    assert listed(project)[0] == ["one.py", "two.log"]
    (tmp_path / "settings/git").mkdir(parents=True)
    (tmp_path / "settings/git/ignore").write_text("*.log\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    assert listed(project)[0] == ["one.py"]


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_change_a_command_lists_what_a_new_walk_does(repo, listed, seed):
    project, chance = repo({"kept.py": ""}), random.Random(seed)

    def folder():
        return project.root / chance.choice(FOLDERS[1:])

    def rename(old):
        if old.is_dir():
            old.rename(project.root / f"moved{chance.getrandbits(32)}")

    def nest(place):
        if place.is_dir():
            subprocess.run(["git", "init", "-q"], cwd=place, check=True)
            subprocess.run(["git", "add", "-f", "."], cwd=place, check=False, capture_output=True)

    changes = [
        *[lambda: project.write(chance.choice(FOLDERS) + chance.choice(NAMES), "x")] * 5,
        lambda: project.write(chance.choice(FOLDERS) + ".gitignore", chance.choice(RULES)),
        lambda: project.write(".git/info/exclude", chance.choice(RULES)),
        lambda: project.write(chance.choice(FOLDERS) + "waypost.yaml", f"deny: ['{chance.choice(NAMES)}']\n"),
        lambda: subprocess.run(["git", "add", "-f", "."], cwd=project.root, check=False, capture_output=True),
        lambda: project.git("rm", "-rqf", "--cached", "--ignore-unmatch", "*.log"),
        lambda: shutil.rmtree(folder(), ignore_errors=True),
        lambda: rename(folder()),
        lambda: nest(folder()),
    ]
    for _ in range(40):
        chance.choice(changes)()
        time.sleep(SETTLED_SECONDS)
        assert listed(project) == listed(project, command=False)
