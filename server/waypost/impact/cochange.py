"""Counts how often files were changed in the same commit."""

import os
import posixpath
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cachetools import LRUCache, cached

from waypost.model.errors import Unavailable
from waypost.model.file_class import classify
from waypost.model.locator import qualified
from waypost.model.scope import Scope
from waypost.sources.clones import Clone, clones_for
from waypost.sources.repo import Repo

# Older commits say little about today's files.
MAX_COMMITS = 3000
# Without history the answer is poorer, but it still comes.
LOG_SECONDS = 8.0

# A larger commit is a reformatting or an import, and ties nothing together.
_MAX_FILES = 30
# A commit counts half for each so many that came after it.
_HALF_LIFE = 1000
# A partner has been in this many of a file's commits, and this share of them.
_MIN_TOGETHER, _MIN_SHARE = 3, 0.4
# Manifests and docs are often changed many at a time, for no reason that ties them.
_MIN_SHARE_OUTSIDE_CODE = 0.7


class Partner(NamedTuple):
    """A file that usually changes with another."""

    path: str
    of: str
    together: int
    commits: int


class Past:
    """The files of a repository's recent commits, the newest first, as results spell them."""

    def __init__(self, commits: Iterable[list[str]] = ()) -> None:
        self._commits = [paths for paths in commits if 0 < len(paths) <= _MAX_FILES]
        self._touching = defaultdict[str, list[int]](list)
        for age, paths in enumerate(self._commits):
            for key in {*paths, *(posixpath.dirname(path) + "/" for path in paths)}:
                self._touching[key].append(age)

    def __len__(self) -> int:
        return len(self._commits)

    def commits(self, path: str) -> int:
        """How many touch the file."""
        return len(self._touching.get(path, ()))

    def together(self, path: str) -> Counter[str]:
        """How many commits each file shares with this one."""
        return Counter(each for age in self._touching.get(path, ()) for each in self._commits[age])

    def affinity(self, path: str) -> dict[str, float]:
        """For a file, or a folder with its slash, the share of its commits in which each file is. Small and recent
        commits count more."""
        shares, total = defaultdict[str, float](float), 1.0
        for age in self._touching.get(path, ()):
            weight = 0.5 ** (age / _HALF_LIFE) / len(self._commits[age]) ** 0.5
            total += weight
            for each in self._commits[age]:
                shares[each] += weight
        return {each: share / total for each, share in shares.items()}

    def partners(self, path: str, apart_from: Collection[str]) -> list[Partner]:
        commits = self.commits(path)
        least = max(_MIN_TOGETHER, commits * (_MIN_SHARE if classify(path).language else _MIN_SHARE_OUTSIDE_CODE))
        found = ((each, count) for each, count in self.together(path).items() if each not in apart_from)
        return [Partner(each, path, count, commits) for each, count in found if count >= least]


def past_of(repo: Repo, path: str, scope: Scope) -> Past | None:
    """The past of the git repository that holds a file, if there is one."""
    clone = next(iter(clones_for(repo, scope, path)), None)
    head = clone.git.head().commit if clone else ""
    return _visible(clone, head, scope, repo.configs.current().key) if clone and head else None


@cached(
    LRUCache(8), key=lambda clone, *rest: (clone.git.root, clone.repo.name, clone.folder, *rest), lock=threading.Lock()
)
def _visible(clone: Clone, head: str, scope: Scope, config: object) -> Past:
    """Drops hidden files before anything is counted. `config` ends the cache when a deny list changes."""
    options = ("-z", "--name-only", "--no-renames", "--no-merges", "--min-parents=1", "--relative", "--format=%x00")
    try:
        output = os.fsdecode(clone.git.run("log", *options, f"-n{MAX_COMMITS}", head, timeout=LOG_SECONDS))
    except Unavailable:
        return Past()
    commits = [
        [name.removeprefix("\n") for name in record.split("\0") if name.strip()] for record in output.split("\0\0")
    ]
    commits = commits if scope.confined else [names for names in commits if len(names) <= _MAX_FILES]
    names = {name for each in commits for name in each}
    shown = {
        name: qualified(clone.repo.name, clone.folder + name)
        for name in names
        if clone.repo.gate.shows(clone.folder + name, scope)
    }
    return Past([shown[name] for name in each if name in shown] for each in commits)
