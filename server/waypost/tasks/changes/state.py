"""The state of the worktrees at one moment, and which files differ between two states.

States are compared by content, so a commit of what was already there changes nothing.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import xxhash

from waypost.access.git import Git
from waypost.model.call import checkpoint
from waypost.model.errors import Unavailable
from waypost.model.locator import qualified
from waypost.model.text import version_of
from waypost.sources.clones import nested_folders
from waypost.tasks.changes.head_moves import Move, moves

ABSENT = ""
# What tools leave behind where nobody has told git to ignore it.
_LITTER = frozenset({
    ".DS_Store", ".coverage", ".git", ".gradle", ".hypothesis", ".mypy_cache", ".nox", ".pytest_cache", ".ruff_cache",
    ".tox", ".venv", ".waypost-runs", "__pycache__", "node_modules",
})  # fmt: skip
# A larger file is data, and is known by its size and time.
_MAX_HASHED_BYTES = 16 * 1024 * 1024
# Keeps a command line under the limit on Windows.
_PATHS_AT_ONCE = 100


class Tree(NamedTuple):
    """One repository: a commit, and the files that differ from it. Without git, all files do."""

    head: str
    dirty: Mapping[str, str]
    """Each file's content hash, or `ABSENT`."""
    untracked: Collection[str] = ()


@dataclass(frozen=True)
class State:
    trees: Mapping[str, Tree]
    """By the repository's name."""

    @cached_property
    def json(self) -> str:
        return json.dumps(self.trees, sort_keys=True)

    @cached_property
    def id(self) -> str:
        return version_of(self.json)

    @staticmethod
    def load(text: str) -> "State":
        return State({name: Tree(*tree) for name, tree in json.loads(text).items()})

    @cached_property
    def dirty(self) -> dict[str, str]:
        """The content hash of each file that differs from its commit, by path as results spell it."""
        return {qualified(name, path): each for name, tree in self.trees.items() for path, each in tree.dirty.items()}

    @cached_property
    def untracked(self) -> set[str]:
        return {qualified(name, path) for name, tree in self.trees.items() for path in tree.untracked}


class Worktrees:
    """Made for one call: it remembers what git has told it."""

    def __init__(self, roots: Mapping[str, str | Path]) -> None:
        self.gits = {name: Git(Path(root)) for name, root in roots.items()}
        self._between: dict[tuple[str, str, str], list[str]] = {}
        self._committed: dict[tuple[str, str, str], str] = {}
        self._moves: dict[tuple[str, str], list[Move]] = {}

    @cached_property
    def now(self) -> State:
        """The state when this call first asked for it."""
        return self.capture()

    def moves_since(self, state: State) -> list[tuple[str, Move]]:
        """How HEAD has moved in each repository."""
        found = []
        for repo in sorted(state.trees.keys() & self.now.trees.keys()):
            key = repo, state.trees[repo].head
            if key not in self._moves:
                self._moves[key] = moves(self.gits[repo], key[1], self.now.trees[repo].head)
            found += [(repo, move) for move in self._moves[key]]
        return found

    def capture(self) -> State:
        return State({name: _tree(git) for name, git in self.gits.items() if git.root.is_dir()})

    def differences(self, old: State, new: State) -> set[str]:
        """The files whose content differs between two states, as results spell them."""
        found: set[str] = set()
        for name in old.trees.keys() & new.trees.keys() & self.gits.keys() if old.id != new.id else ():
            before, after = old.trees[name], new.trees[name]
            dirty = before.dirty.keys() | after.dirty.keys()
            was, now = (
                {**self.committed(name, tree.head, dirty - tree.dirty.keys()), **tree.dirty} for tree in (before, after)
            )
            paths = {*self.between(name, before.head, after.head)} - dirty
            found |= {qualified(name, path) for path in paths | {path for path in dirty if was[path] != now[path]}}
        return found

    def between(self, repo: str, old: str, new: str) -> list[str]:
        """The files that differ between two commits. If either is unknown here, all files do."""
        if old != new and (repo, old, new) not in self._between:
            listed = self._ask(repo, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", old, new)
            if listed is None:
                listed = b"".join(
                    self._ask(repo, "ls-tree", "-r", "-z", "--name-only", each) or b"" for each in (old, new)
                )
            self._between[repo, old, new] = [path for path in os.fsdecode(listed).split("\0") if path]
        return self._between.get((repo, old, new), [])

    def committed(self, repo: str, commit: str, paths: Collection[str]) -> dict[str, str]:
        """The content hash that each path has in a commit."""
        wanted = sorted(path for path in paths if commit and (repo, commit, path) not in self._committed)
        for start in range(0, len(wanted), _PATHS_AT_ONCE):
            batch = wanted[start : start + _PATHS_AT_ONCE]
            self._committed |= {(repo, commit, path): ABSENT for path in batch}
            self._committed |= {(repo, commit, path): each for path, each in self._hashes(repo, commit, batch)}
        return {path: self._committed.get((repo, commit, path), ABSENT) for path in paths}

    def _hashes(self, repo: str, commit: str, paths: list[str]) -> Iterable[tuple[str, str]]:
        listed = os.fsdecode(self._ask(repo, "ls-tree", "-z", commit, "--", *paths) or b"")
        rows = [(*row.partition("\t")[0].split(), row.partition("\t")[2]) for row in listed.split("\0") if row]
        blobs = [(path, blob) for _, sort, blob, path in rows if sort == "blob"]
        asked = "".join(f"{blob}\n" for _, blob in blobs).encode()
        output, position = self.gits[repo].run("cat-file", "--batch", input=asked) if blobs else b"", 0
        for path, blob in blobs:
            start = output.index(b"\n", position) + 1
            size = output[position : start - 1].rpartition(b" ")[2]
            # A partial clone may lack the blob.
            yield path, _hash(output[start : start + int(size)]) if size.isdigit() else blob
            position = start + int(size) + 1 if size.isdigit() else start

    def _ask(self, repo: str, *arguments: str) -> bytes | None:
        try:
            return self.gits[repo].run(*arguments)
        except Unavailable:
            return None


def _tree(git: Git) -> Tree:
    try:
        tracked, untracked = _status(git)
        head = git.head().commit
    except Unavailable:
        tracked, untracked, head = [], _walk(git.root), ""
    untracked = sorted(path for path in untracked if _LITTER.isdisjoint(path.split("/")) and not path.endswith("/"))
    return Tree(head, {path: _on_disk(git.root / path) for path in (*tracked, *untracked)}, untracked)


def _status(git: Git) -> tuple[list[str], list[str]]:
    """The tracked files that differ from HEAD, and the untracked ones; in the repositories inside this one too."""
    if not git.available:
        raise Unavailable("There is no git repository here.")
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    rows = [row for row in os.fsdecode(git.run("status", *options, "--", ".")).split("\0") if row]
    at_top = os.path.lexists(git.root / ".git")
    skip = 3 + (0 if at_top else len(os.fsdecode(git.run("rev-parse", "--show-prefix")).removesuffix("\n")))
    tracked, untracked = [row[skip:] for row in rows if row[0] != "?"], [row[skip:] for row in rows if row[0] == "?"]
    for folder in nested_folders(git, untracked):
        inner = _status(Git(git.root / folder))
        tracked += [folder + path for path in inner[0]]
        untracked += [folder + path for path in inner[1]]
    return tracked, untracked


def _walk(root: Path) -> list[str]:
    import rignore

    found = rignore.walk(
        root, ignore_hidden=False, require_git=False, should_exclude_entry=lambda path: path.name in _LITTER
    )
    return [path.relative_to(root).as_posix() for path in found if not path.is_dir()]


def _on_disk(file: Path) -> str:
    checkpoint()
    try:
        if file.is_symlink():
            return _hash(os.fsencode(os.readlink(file)))
        if not file.is_file():
            return ABSENT
        status = file.stat()
        return (
            _hash(file.read_bytes()) if status.st_size <= _MAX_HASHED_BYTES else f"{status.st_size}:{status.st_mtime}"
        )
    except OSError:
        return "unreadable"


def _hash(content: bytes) -> str:
    # Git may change line ends on the way into a commit.
    return xxhash.xxh3_64_hexdigest(content.replace(b"\r\n", b"\n"))
