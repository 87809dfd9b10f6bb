"""Reads files and folders with results cached until a stat changes, and tells which folders are the project's own."""

import os
import posixpath
import stat
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from cachetools import FIFOCache

from waypost.config.settings import CONFIG_NAMES, Config
from waypost.index.files.attributes import ATTRIBUTES_FILE
from waypost.index.files.classes import Ruling, attribute_rulings, config_rulings, content_rulings, overrules_of
from waypost.index.files.copies import FolderListing
from waypost.index.files.ignoring import IGNORE_FILE, NEVER_SOURCE
from waypost.model.call import checkpoint, looked_at
from waypost.model.errors import Unavailable, WaypostError
from waypost.model.file_class import FileClass, Overrules, classify
from waypost.model.locator import Locator
from waypost.model.stamps import MISSING, is_racy, stamp_of
from waypost.model.text import Document
from waypost.sources.repo import Repo

# Several results a rule file or doc, for many thousands of them.
_MAX_RESULTS = 50_000

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class _Entry(NamedTuple):
    config_key: str
    stamps: dict[str, int]
    value: Any


_results: WeakKeyDictionary[Repo, FIFOCache[Hashable, _Entry]] = WeakKeyDictionary()
_results_lock = threading.Lock()


class FileCache:
    """Reads a repository for one call on one thread. It stats a path once, and tracks what each result depends on."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._prefix = os.path.join(repo.root, "")
        self._config_key = repo.configs.at().key
        self._results = _results.setdefault(repo, FIFOCache(_MAX_RESULTS))
        self._checked: dict[Hashable, _Entry] = {}
        self._statuses: dict[str, os.stat_result | None] = {}
        self._configs: dict[str, Config] = {}
        self._dependencies: list[dict[str, int]] = []

    def locator(self, path: str) -> Locator:
        return Locator(path, repo=self.repo.name)

    def status(self, path: str) -> os.stat_result | None:
        """The path's stat, or None if it is missing. The result that is being computed then depends on it."""
        status = self._status(path)
        if self._dependencies:
            self._dependencies[-1][path] = stamp_of(status) if status else MISSING
        return status

    def is_file(self, path: str) -> bool:
        return (status := self.status(path)) is not None and stat.S_ISREG(status.st_mode)

    def is_folder(self, path: str) -> bool:
        return (status := self.status(path)) is not None and stat.S_ISDIR(status.st_mode)

    def config(self, path: str) -> Config:
        """The config that governs `path`."""
        if self._dependencies:
            for folder in folders_above(path):
                for name in CONFIG_NAMES:
                    self.status(posixpath.join(folder, name))
        folder = posixpath.dirname(path)
        if folder not in self._configs:
            self._configs[folder] = self.repo.configs.at(path)
        return self._configs[folder]

    def classify(self, path: str, config: Config | None = None) -> FileClass:
        """Returns the class of a file, or of a folder with a final slash, with all that overrules the guess."""
        return classify(path, self.overrules(path, config))

    def overrules(self, path: str, config: Config | None = None) -> Overrules:
        config = config or self.config("")
        return overrules_of(path, (*config_rulings(config), *_rulings(self, path.rpartition("/")[0])), config)

    def admit(self, path: str) -> str | None:
        """The real path, if the gate lets it pass."""
        try:
            real = self.repo.gate.admit(path, config=self.config(path))
        except WaypostError:
            return None
        self.config(real)
        return real

    def read(self, path: str) -> Document | None:
        """The file through the gate, or None where it serves nothing."""
        if not self.is_file(path) or self.admit(path) is None:
            return None
        try:
            return self.repo.gate.read(path, config=self.config(path))
        except WaypostError:
            return None

    def first_bytes(self, path: str, size: int) -> bytes:
        """A file's first bytes, neither decoded nor masked. Never pass them on."""
        if not self.is_file(path) or (real := self.admit(path)) is None:
            return b""
        try:
            with open(self._prefix + real, "rb") as stream:
                return stream.read(size)
        except OSError:
            return b""

    def cached(self, key: Hashable, make: Callable[[], Result]) -> Result:
        entry = self._checked.get(key) or self._stored(key) or self._computed(key, make)
        self._checked[key] = entry
        if self._dependencies:
            self._dependencies[-1].update(entry.stamps)
        value: Result = entry.value
        return value

    def _status(self, path: str) -> os.stat_result | None:
        if path not in self._statuses:
            try:
                self._statuses[path] = os.stat(self._prefix + path)
            except (OSError, ValueError):
                self._statuses[path] = None
        return self._statuses[path]

    def _stored(self, key: Hashable) -> _Entry | None:
        """The entry from an earlier call, if nothing that it depends on has changed."""
        with _results_lock:
            entry = self._results.get(key)
        if entry is None or entry.config_key != self._config_key:
            return None
        for path, stamp in entry.stamps.items():
            status = self._status(path)
            if stamp != (stamp_of(status) if status else MISSING):
                return None
        return entry

    def _computed(self, key: Hashable, make: Callable[[], Result]) -> _Entry:
        checkpoint()
        stamps: dict[str, int] = {}
        self._dependencies.append(stamps)
        try:
            entry = _Entry(self._config_key, stamps, make())
        finally:
            self._dependencies.pop()
        if not any(status and is_racy(status) for status in map(self._status, stamps)):
            with _results_lock:
                self._results[key] = entry
        return entry


def file_cache(repo: Repo) -> FileCache:
    """The running call's cache for the repository; outside a call, a new one."""
    return looked_at((FileCache, repo), lambda: FileCache(repo))


def cached_by_stat(function: Callable[[FileCache, *Arguments], Result]) -> Callable[[FileCache, *Arguments], Result]:
    """Caches the function's results until a path that it read changes. Its arguments must be hashable."""

    @wraps(function)
    def caching(cache: FileCache, /, *arguments: *Arguments) -> Result:
        return cache.cached((function, *arguments), lambda: function(cache, *arguments))

    return caching


@cached_by_stat
def list_folder(cache: FileCache, folder: str) -> FolderListing:
    if not cache.is_folder(folder) or (folder and cache.admit(folder) is None):
        return FolderListing()
    files: list[str] = []
    folders: list[str] = []
    try:
        with os.scandir(cache.repo.root / folder) as entries:
            for entry in entries:
                is_folder = (
                    cache.is_folder(posixpath.join(folder, entry.name)) if entry.is_symlink() else entry.is_dir()
                )
                (folders if is_folder else files).append(entry.name)
    except OSError:
        return FolderListing()
    return FolderListing(frozenset(files), frozenset(folders))


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first. The root is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


@cached_by_stat
def is_own(cache: FileCache, folder: str) -> bool:
    """Whether the folder holds the project's own files. Git may ignore a file in it: CLAUDE.local.md usually is."""
    if not folder:
        return True
    return cache.classify(f"{folder}/").is_own and _is_listed(cache, folder)


@cached_by_stat
def _is_listed(cache: FileCache, folder: str) -> bool:
    """Whether neither the folder nor one above it is ignored or hidden."""
    parent, name = posixpath.split(folder)
    if name in NEVER_SOURCE or (parent and not _is_listed(cache, parent)):
        return False
    inside = f"{folder}/"
    if cache.config(inside).ignores(folder) or cache.repo.gate.hides(folder, cache.config(inside)):
        return False
    return name in _unignored(cache, parent) or _holds_tracked_files(cache, folder)


@cached_by_stat
def is_own_package(cache: FileCache, folder: str) -> bool:
    """Whether a config file in this folder may declare rules."""
    return not folder or (is_own(cache, folder) and not cache.classify(f"{folder}/{CONFIG_NAMES[0]}").vendored)


def walk(cache: FileCache, top: str, wanted: Callable[[str], bool], limit: int) -> tuple[list[str], bool]:
    """The project's wanted files below `top`, shallowest first, and whether `limit` files and folders held them all."""
    files: list[str] = []
    pending, entered = deque([top]), 0
    while pending and entered + len(files) < limit:
        folder = pending.popleft()
        entered += 1
        if is_own(cache, folder):
            found = list_folder(cache, folder)
            files += filter(wanted, (posixpath.join(folder, name) for name in sorted(found.files)))
            pending += (posixpath.join(folder, name) for name in sorted(found.folders))
    return files[:limit], not pending and len(files) <= limit


@cached_by_stat
def _unignored(cache: FileCache, folder: str) -> frozenset[str]:
    import rignore

    cache.status(folder)
    cache.status(".git/info/exclude")
    for above in folders_above(posixpath.join(folder, IGNORE_FILE)):
        cache.status(posixpath.join(above, IGNORE_FILE))
    in_git = cache.repo.git.available
    entries = rignore.walk(
        cache.repo.root / folder,
        max_depth=1,
        ignore_hidden=False,
        read_ignore_files=False,
        read_global_git_ignore=in_git,
        require_git=in_git,
    )
    try:
        return frozenset(entry.name for entry in entries)
    except OSError:
        return list_folder(cache, folder).folders


def _holds_tracked_files(cache: FileCache, folder: str) -> bool:
    """Whether git tracks a file in the folder, which is then the project's whatever the ignore files say."""
    directory = cache.repo.git.directory()
    if directory is None:
        return False
    # On Windows no relative path leads to a worktree's git folder on another drive.
    with suppress(ValueError):
        cache.status(os.path.relpath(directory / "index", cache.repo.root))
    try:
        return bool(cache.repo.git.run("ls-files", "-z", "--", folder))
    except Unavailable:
        return False


@cached_by_stat
def _rulings(cache: FileCache, folder: str) -> tuple[Ruling, ...]:
    """Returns what this folder and those above it hold and say, outermost first."""
    above: tuple[Ruling, ...] = ()
    for each in list(folders_above(folder))[::-1]:
        above += _rulings_in(cache, each, above)
    return above + _rulings_in(cache, folder, above)


def _rulings_in(cache: FileCache, folder: str, above: tuple[Ruling, ...]) -> tuple[Ruling, ...]:
    found = content_rulings(folder, partial(list_folder, cache))
    if document := cache.read(posixpath.join(folder, ATTRIBUTES_FILE)):
        # Rules hang on this class, so a copied library cannot declare itself the project's.
        inside, config = f"{folder}/", cache.config("")
        is_copy = classify(inside, overrules_of(inside, (*config_rulings(config), *above), config)).vendored
        found += [each for each in attribute_rulings(folder, document.text) if each.value or not is_copy]
    return tuple(found)
