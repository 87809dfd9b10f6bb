"""The list of a worktree's files, kept folder by folder so that a change costs only the folders that it touched."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.config.settings import CONFIG_NAMES
from waypost.config.state import cache_dir, data_dir
from waypost.index.files.entry import UNREADABLE, by_reason
from waypost.index.files.ignoring import (
    IGNORE_FILE,
    IgnoreRules,
    checkout_around,
    checkout_at,
    folder_of,
    is_linked_worktree,
)
from waypost.index.files.inotify import Watcher
from waypost.index.files.kept_listing import KeptListing
from waypost.model.stamps import MISSING, UNSURE, is_racy, stamp_at, stamp_of, stamps_under

IGNORED = "ignored"
HIDDEN = "secret or denied"
LINK = "symbolic link"
SPECIAL = "not a regular file"
WORKTREE = "linked worktree"


@dataclass(slots=True)
class _Folder:
    rules: IgnoreRules
    is_top: bool
    """Whether it holds a repository's `.git`."""
    stamp: int = UNSURE
    members: dict[str, None] = field(default_factory=dict)
    """The paths of its listed files and folders. A dict, which is smaller than a set."""


class FileListing:
    """The listed files and folders.

    Paths are relative to the root. A folder's ends in a slash, and the root's is empty. Git is asked about names rather
    than left to walk: so what only Waypost's config excludes is never opened, and empty folders, where the next file
    may appear, are known.
    """

    def __init__(self, gate: Gate, git: Git, watcher: Watcher) -> None:
        self.config = gate.configs.current()
        self.files: set[str] = set()
        self._left_out: dict[str, dict[str, str]] = {}
        self._all_left_out: dict[str, tuple[str, ...]] | None = None
        self._gate, self._git, self._watcher = gate, git, watcher
        self._base = os.path.join(gate.root, "")
        # WAYPOST_HOME may lie inside the root, and an index of the index would never settle.
        places = [place for place in (cache_dir().resolve(), data_dir().resolve()) if place.is_relative_to(gate.root)]
        self._own_state = {f"{place.relative_to(gate.root).as_posix()}/" for place in places}
        self._folders: dict[str, _Folder] = {}
        self._rules: dict[str, IgnoreRules] = {}
        self._config_files: set[str] = set()
        self._ignore_files: dict[str, bytes | None] = {}
        self._stamps: dict[str, int] = {}
        self._flipped: set[str] = set()
        self._differs_from_kept = False

    def resume(self, kept: KeptListing) -> bool:
        """Takes over an earlier process's listing, as `update(None)` is to check it. False if its rules differ."""
        config = self._gate.configs.current(sorted(kept.config_files))
        rules = {prefix: self._new_rules(prefix) for prefix in kept.rules}
        if config.key != kept.config_key or any(rules[at].grounds != each for at, (each, _) in kept.rules.items()):
            return False
        for prefix, (_, tracked) in kept.rules.items():
            rules[prefix].tracked = tracked
        self.config, self._config_files, self._rules = config, kept.config_files, rules
        self.files, self._left_out = kept.files, kept.left_out
        self._ignore_files, self._stamps = kept.ignore_files, kept.stamps
        for path, folder in kept.folders.items():
            self._folders[path] = _Folder(rules.get(path) or self._folders[folder_of(path)].rules, *folder)
        return True

    def to_keep(self) -> KeptListing | None:
        """The listing for a later process to resume, unless it is still the one that was resumed."""
        # With nothing tracked, git may have failed this once.
        if not self._differs_from_kept or not all(each.tracked for each in self._rules.values()):
            return None
        folders = {path: (each.is_top, each.stamp, each.members) for path, each in self._folders.items()}
        rules = {prefix: (each.grounds, each.tracked) for prefix, each in self._rules.items()}
        return KeptListing(
            self.config.key,
            self._config_files,
            folders,
            self.files,
            self._left_out,
            rules,
            self._ignore_files,
            self._stamps,
        )

    def update(
        self, folders: Iterable[str] | None, replaced: Iterable[str] = (), touched: Iterable[str] = ()
    ) -> set[str]:
        """List these folders again, or with None all whose stamp differs. Returns the files that came, went or may
        have been swapped for others."""
        for folder in replaced:
            self._drop(folder)
        due = set(self._stale_folders() if folders is None else folders)
        if self._outdated(self._ignore_files if folders is None else touched):
            self._drop("")
        for rules in list(self._rules.values()):
            if rules.git_index and self._restamp(rules.git_index):
                for path in rules.read_tracked():
                    due.add(folder := folder_of(path))
                    self._left_out.get(folder, {}).pop(path, None)
                    if folder in self._folders and path not in rules.tracked:
                        self._unlist(self._folders[folder], path)
        if due or "" not in self._folders or self._flipped:
            self._all_left_out, self._differs_from_kept = None, True
            if not self._scan(due):
                self._drop("")
                self._scan(set())
        flipped, self._flipped = self._flipped, set()
        return flipped

    @property
    def folder_count(self) -> int:
        return len(self._folders)

    def left_out(self) -> Mapping[str, tuple[str, ...]]:
        """The files and whole folders that are on disk but not listed, by reason."""
        if self._all_left_out is None:
            self._all_left_out = by_reason(each for folder in self._left_out.values() for each in folder.items())
        return self._all_left_out

    def _outdated(self, suspects: Iterable[str]) -> bool:
        """Whether the rules have changed under files that they already judged."""
        edited = any(self._read(path) != self._ignore_files[path] for path in suspects if path in self._ignore_files)
        sources = [self._restamp(source) for rules in self._rules.values() for source in rules.sources]
        before, self.config = self.config, self._gate.configs.current(sorted(self._config_files))
        return edited or any(sources) or self.config.key != before.key

    def _stale_folders(self) -> list[str]:
        now = zip(self._folders.items(), stamps_under(self._base, self._folders), strict=True)
        return [path for (path, folder), stamp in now if stamp != folder.stamp]

    def _restamp(self, file: str | os.PathLike[str]) -> bool:
        name, stamp = os.fspath(file), stamp_at(file)
        if differs := self._stamps.get(name) != stamp:
            self._stamps[name], self._differs_from_kept = stamp, True
        return differs

    def _read(self, path: str) -> bytes | None:
        try:
            with open(self._base + path, "rb") as stream:
                return stream.read()
        except OSError:
            return None

    def _scan(self, due: set[str]) -> bool:
        """Lists folders level by level, to ask git once a level. Returns False if rules appeared for known files."""
        known = set(self._folders)
        level = sorted(due & known) if "" in known else [""]
        on_the_way = {above for folder in level for above in _ancestors(folder)}
        matchers: dict[IgnoreRules, Callable[[Collection[str]], set[str]]] = {}
        while level:
            untracked: dict[IgnoreRules, list[str]] = defaultdict(list)
            below: list[str] = []
            for path in level:
                parent = self._folders.get(folder_of(path))
                if path and not (parent and path in parent.members):
                    continue
                new_paths = self._open(path)
                if new_paths is None:
                    return False
                for new_path in new_paths:
                    rules = self._folders[path].rules
                    if new_path in rules.tracked or new_path.removesuffix("/") in rules.tracked:
                        self._admit(new_path, below)
                    else:
                        untracked[rules].append(new_path)
            for rules, paths in untracked.items():
                if rules not in matchers:
                    matchers[rules] = rules.matcher(partial(self._enters, known - on_the_way))
                ignored = matchers[rules](paths)
                for path in paths:
                    if path in ignored:
                        self._leave_out(path, IGNORED)
                    else:
                        self._admit(path, below)
            level = below
        return True

    def _enters(self, settled: set[str], folder: str) -> bool:
        return folder not in settled and not self._exclusion(folder)

    def _open(self, path: str) -> list[str] | None:
        """Bring one folder up to date, but for the new names, which are returned. None if its rules have changed."""
        stamp, found = self._entries(path)
        folder = self._folders.get(path)
        has_git = found.pop(path + ".git", None) is not None
        nested = checkout_at(self._gate.root / path) if has_git else None
        if has_git and path and is_linked_worktree(self._gate.root / path):
            self._leave_out_whole(path, WORKTREE)
            return []
        ignore_file = path + IGNORE_FILE
        config_files = found.keys() & map(path.__add__, CONFIG_NAMES)
        if folder is None:
            folder = self._folders[path] = _Folder(self._rules_for(path, nested is not None), nested is not None)
            if found.get(ignore_file) == "":
                self._ignore_files[ignore_file] = self._read(ignore_file)
            if config_files:
                self._config_files |= config_files
                self.config = self._gate.configs.current(sorted(self._config_files))
        elif (
            (found.get(ignore_file) == "") != (ignore_file in self._ignore_files)
            or config_files - self._config_files
            or (nested is not None) != folder.is_top
        ):
            return None
        folder.stamp = stamp
        return self._sort_out(path, folder, found)

    def _sort_out(self, path: str, folder: _Folder, found: dict[str, str]) -> list[str]:
        for gone in [member for member in folder.members if found.get(member) != ""]:
            self._unlist(folder, gone)
        before = self._left_out.pop(path, {})
        new_paths = []
        for each, reason_left_out in found.items():
            if each in folder.members and (each in self._folders or not each.endswith("/")):
                continue
            if reason := (IGNORED if before.get(each) == IGNORED else self._exclusion(each) or reason_left_out):
                self._leave_out(each, reason)
            else:
                new_paths.append(each)
        return new_paths

    def _entries(self, path: str) -> tuple[int, dict[str, str]]:
        """A folder's stamp, and its paths, each with what is odd about it."""
        self._watcher.add(path)
        found = {}
        try:
            status = os.stat(self._base + path)
            with os.scandir(self._base + path) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False) or entry.name == ".git":
                        found[sys.intern(path + entry.name)] = ""
                    elif entry.is_symlink() or _is_junction(entry):
                        found[path + entry.name] = LINK
                    elif entry.is_dir():
                        found[sys.intern(f"{path}{entry.name}/")] = ""
                    else:
                        found[path + entry.name] = SPECIAL
        except (FileNotFoundError, NotADirectoryError):
            return MISSING, {}
        except OSError:
            return UNSURE, {path + ".": UNREADABLE}
        return UNSURE if is_racy(status) else stamp_of(status), found

    def _rules_for(self, path: str, nested: bool) -> IgnoreRules:
        if path and not nested:
            return self._folders[folder_of(path)].rules
        rules = self._rules[path] = self._new_rules(path)
        for source in rules.grounds:
            self._restamp(source)
        rules.read_tracked()
        return rules

    def _new_rules(self, path: str) -> IgnoreRules:
        folder = self._gate.root / path
        return IgnoreRules(folder, path, checkout_around(folder), Git(folder) if path else self._git)

    def _exclusion(self, path: str) -> str:
        bare = path.removesuffix("/")
        if self._gate.hides(bare, self.config):
            return HIDDEN
        return IGNORED if self.config.ignores(bare) or path in self._own_state else ""

    def _admit(self, path: str, below: list[str]) -> None:
        self._folders[folder_of(path)].members[path] = None
        if path.endswith("/"):
            below.append(path)
        else:
            self.files.add(path)
            self._flipped.add(path)

    def _leave_out(self, path: str, reason: str) -> None:
        self._left_out.setdefault(folder_of(path), {})[path] = reason

    def _leave_out_whole(self, path: str, reason: str) -> None:
        self._unlist(self._folders[folder_of(path)], path)
        self._leave_out(path, reason)

    def _unlist(self, folder: _Folder, path: str) -> None:
        folder.members.pop(path, None)
        self._drop(path)

    def _drop(self, path: str) -> None:
        pending = [path]
        while pending:
            path = pending.pop()
            if path in self.files:
                self.files.remove(path)
                self._flipped.add(path)
                continue
            self._watcher.remove(path)
            if folder := self._folders.pop(path, None):
                pending += folder.members
                self._rules.pop(path, None)
                self._left_out.pop(path, None)
                self._ignore_files.pop(path + IGNORE_FILE, None)
                self._config_files.difference_update(path + name for name in CONFIG_NAMES)


def _ancestors(folder: str) -> Iterable[str]:
    while folder:
        yield folder
        folder = folder_of(folder)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Whether the entry is a Windows junction: a link to a folder that `is_symlink` does not report."""
    mount_point = 0xA0000003
    return os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == mount_point
