"""Opens the files of a worktree, and finds where a renamed one has gone."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import islice

from waypost.index.snapshot import Snapshot
from waypost.model.errors import Unavailable
from waypost.model.evidence import Passage
from waypost.model.locator import Locator, qualified
from waypost.model.scope import Scope
from waypost.sources.repo import PackageRepo, Repo, Repos
from waypost.sources.spans import passage_in

# The most files opened in the search for a renamed one.
_MAX_SUCCESSORS = 200
# The most that are opened only because they are new.
_MAX_GUESSES = 20
# File times lag the clock by up to a tick of the kernel.
_CLOCK_SLACK = 0.02


class Files:
    def __init__(self, repos: Repos) -> None:
        self._repos = repos
        self._stamped: dict[Repo, tuple[int, list[str]]] = {}

    def passage(self, locator: Locator, scope: Scope) -> Passage:
        """The file, or the span in it that the locator names."""
        repo = self._repos.get(locator.repo, scope)
        # Text that the index has found free of credentials need not be masked again.
        entry = (snapshot := repo.index.latest()) and snapshot.entry(locator.target)
        document = repo.gate.read(locator.target, scope, known=entry.version if entry else None)
        file = replace(locator, target=document.path)
        passage = passage_in(
            document, file, lambda: repo.index.parse(document), repo.git.head().commit, repo.configs.at()
        )
        if not isinstance(repo, PackageRepo):
            return passage
        version = repo.package.version
        return replace(passage, revision=version, flags=(f"version {version}", *passage.flags))

    def folder(self, locator: Locator, scope: Scope) -> Locator | None:
        """The printed form of the locator, if it names a folder."""
        repo = self._repos.get(locator.repo, scope)
        # A scope names files, so whether it reaches into a folder is for the map to say.
        gate_scope = replace(scope, layers=())
        path = repo.gate.admit(locator.target, gate_scope)
        through_link = scope.confined and path != repo.gate.admit_name(locator.target, gate_scope)
        if locator.name or through_link or not os.path.isdir(repo.root / path):
            return None
        return Locator("." if path == "." else f"{path}/", repo=repo.name)

    def successors(self, locator: Locator, scope: Scope, old_text: str | None, seen_at: float) -> Iterator[Locator]:
        repo = self._repos.get(locator.repo, scope)
        snapshot = repo.indexed()
        if locator.name:
            paths = list(snapshot.defining(locator.name.rpartition(".")[2]))
        else:
            paths = [] if locator.lines else list(snapshot.with_version(locator.version))
        name = posixpath.basename(locator.target)
        paths += [path for path in snapshot.paths if path.endswith(name) and posixpath.basename(path) == name]
        if old_text and old_text.strip():
            paths += snapshot.containing([max(map(str.strip, old_text.split("\n")), key=len)[:200]])
        elif locator.lines or (snapshot.pending and not locator.name):
            paths += self._last_stamped(repo, snapshot)
        candidates = (
            path
            for path in dict.fromkeys(paths)
            if path != locator.target
            and scope.allows(qualified(repo.name, path))
            and _arrival(repo, locator.target, path) >= seen_at - _CLOCK_SLACK
        )
        chosen = list(islice(candidates, _MAX_SUCCESSORS))
        twins = set() if locator.name and (repo.root / locator.target).exists() else _beside(repo, locator, chosen)
        yield from (replace(locator, target=path) for path in chosen if path not in twins)

    def _last_stamped(self, repo: Repo, snapshot: Snapshot) -> list[str]:
        """The files that a rename may have stamped. Finding them sweeps the tree, so a batch does it once."""
        generation, paths = self._stamped.get(repo, (None, []))
        if generation != snapshot.generation:
            paths = nlargest(_MAX_GUESSES, snapshot.paths, key=lambda path: _stamped_at(repo, path))
            self._stamped[repo] = (snapshot.generation, paths)
        return paths


def _arrival(repo: Repo, old_path: str, path: str) -> float:
    """The latest time at which `path` can have got its name: a rename stamps the file, or the folder that moved."""
    times = []
    while path and not old_path.startswith(f"{path}/"):
        times.append(_stamped_at(repo, path))
        path = posixpath.dirname(path)
    return max(times, default=0.0)


def _stamped_at(repo: Repo, path: str) -> float:
    try:
        status = os.lstat(repo.root / path)
    except OSError:
        return 0.0
    # Windows stamps nothing on a rename, so there any file may be the renamed one.
    return float("inf") if os.name == "nt" else status.st_ctime


def _beside(repo: Repo, locator: Locator, paths: list[str]) -> set[str]:
    """Those of `paths` that HEAD holds beside the vanished file: they are its copies, not its new name."""
    try:
        listed = repo.git.run("ls-tree", "-z", "--name-only", "HEAD", "--", locator.target, *paths) if paths else b""
    except Unavailable:
        return set()
    committed = set(os.fsdecode(listed).split("\0"))
    return committed if locator.target in committed else set()
