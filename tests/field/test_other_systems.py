"""The path logic of Windows and macOS, as far as it can be shown on any system."""

import os
import sys
import unicodedata
from pathlib import PureWindowsPath

import pytest

from waypost import WaypostError
from waypost.access.paths import below, is_absolute, path_of_uri
from waypost.sources.spellings import on_another_share


@pytest.mark.parametrize(
    ("root", "given", "inside"),
    [
        (r"C:\repo", "file:///c%3A/Repo/src/a%20b.py", "src/a b.py"),
        (r"C:\repo", "file://localhost/C:/repo/a.py", "a.py"),
        (r"C:\repo", "file://C:/repo/a.py", "a.py"),
        (r"C:\repo", r"c:/repo\src/a.py", "src/a.py"),
        (r"C:\repo", r"D:\repo\a.py", None),
        (r"\\files\team\repo", "file://FILES/team/repo/a.py", "a.py"),
        (r"\\files\team\repo", r"\\files\other\repo\a.py", None),
    ],
)
def test_a_windows_path_or_uri_is_placed_below_its_root(root, given, inside):
    path = path_of_uri(given) if given.startswith("file:") else given
    assert is_absolute(path)
    assert below(PureWindowsPath(root), PureWindowsPath(path)) == inside


def test_only_a_share_that_holds_a_root_is_looked_at():
    roots = [PureWindowsPath(r"C:\repo"), PureWindowsPath(r"\\files\team\repo")]
    paths = [r"Z:\a.py", r"\\FILES\team\a.py", r"\\files\other\a.py", "//elsewhere/team/a.py", r"\\.\pipe\a"]
    assert [on_another_share(PureWindowsPath(path), roots) for path in paths] == [False, False, True, True, True]


@pytest.fixture
def mac(repo, monkeypatch):
    """A project on a disk that ignores letter case and Unicode form, as a Mac's does."""
    project = repo(
        {"Src/Bücher.txt": "text\n", ".env": "A=1\n", "private/a.txt": "", "waypost.yaml": "deny: [private]"}, git=False
    )

    def folded(path):
        return unicodedata.normalize("NFD", str(path)).casefold()

    def forgiving(call):
        return lambda path, *rest, **options: call(on_disk.get(folded(path), path), *rest, **options)

    on_disk = {folded(path): path for path in (project.root, *project.root.rglob("*"))}
    for name in ("stat", "lstat", "open", "listdir") if sys.platform == "linux" else ():
        monkeypatch.setattr(os, name, forgiving(getattr(os, name)))
    return project


def test_where_case_is_ignored_a_file_has_one_locator(mac):
    spellings = ["Src/Bücher.txt", "src/bücher.TXT", unicodedata.normalize("NFD", "SRC/BÜCHER.txt")]
    assert {mac.read_one(each).locator.partition("@")[0] for each in spellings} == {"Src/Bücher.txt"}


@pytest.mark.parametrize("path", [".ENV", "PRIVATE/a.txt", "src/../Private/A.TXT"])
def test_where_case_is_ignored_it_opens_nothing_that_is_hidden(mac, path):
    with pytest.raises(WaypostError) as refusal:
        mac.read(path)
    assert refusal.value.code == "denied"
