"""A snapshot describes the disk as it is at the call."""

import mmap
import os
import shutil
from pathlib import Path

import pytest

from support.indexing import linux_only
from waypost.index.files import inotify, worktree
from waypost.model import stamps
from waypost.model.scope import EVERYTHING
from waypost.model.text import version_of

both_ways = pytest.mark.usefixtures("either_way")


def assert_true_to_disk(index, root):
    files = [file for file in root.rglob("*") if file.is_file() and ".git" not in file.relative_to(root).parts]
    expected = {file.relative_to(root).as_posix(): version_of(file.read_text()) for file in files}
    assert {path: entry.version for path, entry in index.snapshot(60).entries.items()} == expected


@pytest.fixture
def settled(monkeypatch):
    """As if every file had been written long ago, so that no change is found by the racy window's second look."""
    monkeypatch.setattr(stamps, "RACY_NS", 0)


@both_ways
def test_an_unchanged_tree_keeps_its_generation_and_an_edit_is_traced(repo, opened):
    project = repo({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    index = opened(project.root)
    first = index.snapshot(60)
    os.utime(project.root / "a.py")
    assert index.snapshot() is first
    project.write("b.py", "def changed(): other()\n")
    second = index.snapshot(60)
    assert second.changed_since(first.generation) == {"b.py"}
    assert second.select(EVERYTHING) is first.paths
    assert second.defining("changed") == second.calling("other") == ["b.py"]
    assert second.with_version(version_of("a = 1\n")[:8]) == ["a.py"]
    assert first.defining("changed") == []


@both_ways
@pytest.mark.skipif(os.name == "nt", reason="Windows has no change time")
def test_a_rewrite_with_the_same_size_and_time_is_seen(repo, opened, settled):
    project = repo({"a.txt": "one"})
    index = opened(project.root)
    index.build()
    before = (project.root / "a.txt").stat()
    project.write("a.txt", "two")
    os.utime(project.root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_true_to_disk(index, project.root)


@both_ways
def test_a_write_within_one_tick_of_the_clock_is_seen_even_after_a_restart(repo, opened, monkeypatch):
    monkeypatch.setattr(stamps, "RACY_NS", 10**15)
    project = repo({"a.txt": "one"})
    index = opened(project.root)
    index.build()
    frozen = stamps.stamp_at(project.root / "a.txt")
    monkeypatch.setattr(worktree, "stamp_of", lambda status: frozen)
    project.write("a.txt", "two")
    assert opened(project.root).status().pending == 1
    assert index.status().pending == 1


@both_ways
def test_folders_can_be_renamed_swapped_and_replaced_by_files(repo, opened):
    project = repo({"a/deep/x.txt": "1", "b/deep/x.txt": "2", "c/y.txt": "3"})
    root, index = project.root, opened(project.root)
    index.build()
    for old, new in [("a", "spare"), ("b", "a"), ("spare", "b")]:
        (root / old).rename(root / new)
    assert_true_to_disk(index, root)
    project.write("a/deep/x.txt", "edited where it now is")
    (root / "b").rename(root / "c/b")
    assert_true_to_disk(index, root)
    project.write("c/b/deep/new.txt", "4")
    assert_true_to_disk(index, root)
    shutil.rmtree(root / "c")
    project.write("c", "a file now")
    assert_true_to_disk(index, root)


@both_ways
def test_a_file_in_a_folder_that_was_empty_is_seen(repo, opened):
    project = repo({})
    (project.root / "a/b").mkdir(parents=True)
    index = opened(project.root)
    index.build()
    project.write("a/b/c.txt", "c")
    assert_true_to_disk(index, project.root)


@both_ways
@pytest.mark.skipif(os.name == "nt", reason="a folder in use cannot be moved")
def test_a_root_that_is_moved_away_and_cloned_again_is_followed(repo, opened):
    project = repo({"a.txt": "a"})
    index = opened(project.root)
    index.build()
    project.root.rename(project.root.with_name("old"))
    assert index.snapshot().paths == ()
    project.write("b.txt", "b")
    assert_true_to_disk(index, project.root)


@both_ways
def test_writes_through_a_hard_link_or_a_mapping_are_seen(repo, opened, tmp_path):
    project = repo({"linked.txt": "one", "mapped.txt": "one"})
    os.link(project.root / "linked.txt", tmp_path / "outside")
    index = opened(project.root)
    index.build()
    (tmp_path / "outside").write_text("longer")
    with open(project.root / "mapped.txt", "r+b") as stream, mmap.mmap(stream.fileno(), 0) as mapping:
        mapping[:] = b"two"
    assert_true_to_disk(index, project.root)


@both_ways
def test_status_follows_edits(repo, opened):
    project = repo({"a.txt": "a"})
    index = opened(project.root)
    assert index.build().indexed == 1
    project.write("b.bin", b"\0\1\2")
    project.write("c.txt", "c")
    assert (index.status().files, index.status().pending) == (3, 2)
    status = index.build()
    assert (status.indexed, status.pending, status.skipped) == (2, 0, {"binary": ("b.bin",)})


@linux_only
def test_with_inotify_an_unchanged_tree_is_not_swept(repo, opened, monkeypatch):
    project = repo({"a.txt": "a"})
    index = opened(project.root)
    if not index.build().watching:
        pytest.skip("the temporary folder cannot be watched")
    looked, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: looked.append(path) or lstat(path))
    index.snapshot()
    assert str(project.root / "a.txt") not in looked


@linux_only
@pytest.mark.process
def test_a_queue_that_overflows_loses_no_change(repo, opened):
    project = repo({"a.txt": "a", "b.txt": "b", "dir/c.txt": "c"})
    index = opened(project.root)
    index.build()
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        os.utime(project.root / "a.txt")
        os.utime(project.root / "b.txt")
    (project.root / "dir").rename(project.root / "moved")
    assert_true_to_disk(index, project.root)
    project.write("moved/c.txt", "still watched")
    assert_true_to_disk(index, project.root)


@linux_only
@pytest.mark.process
def test_listing_a_large_tree_again_does_not_itself_overflow_the_queue(repo, opened, monkeypatch):
    project = repo({".gitignore": ""})
    for number in range(min(20_000, int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1)):
        (project.root / str(number)).mkdir()
    index = opened(project.root)
    if not index.build().watching:
        pytest.skip("there are too few watches")
    project.write(".gitignore", "*.log")
    index.snapshot()
    monkeypatch.delattr(os, "scandir")
    assert index.snapshot() is index.snapshot()


@linux_only
def test_at_the_limit_of_watches_the_sweep_takes_over(repo, opened, monkeypatch):
    project = repo({"a.txt": "a"})
    index = opened(project.root)
    index.build()
    # A mask with no events is refused, as a watch past the limit is.
    monkeypatch.setattr(inotify, "_WANTED", 0)
    project.write("new/b.txt", "b")
    assert_true_to_disk(index, project.root)
    project.write("new/b.txt", "edited")
    assert_true_to_disk(index, project.root)
    assert not index.status().watching


@pytest.mark.parametrize(
    ("root", "expected"),
    [("/home/me", {"ext4"}), ("/mnt/c/repo", {"9p"}), ("/mnt/cd", {"ext4"}), ("/my work", {"ext4", "nfs4"})],
)
def test_the_mounts_that_hold_a_root_are_found(root, expected):
    mounts = "/dev/a / ext4 rw 0 0\nC: /mnt/c 9p rw 0 0\nhost:/x /my\\040work/data nfs4 rw 0 0\n"
    assert inotify.file_systems(root, mounts) == expected
