"""The repositories that a workspace serves, each with its gate and its index."""

import re
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.access.loading import missing
from waypost.access.paths import find_root
from waypost.access.worktrees import checkouts
from waypost.config.loading import Configs
from waypost.config.trust import trusted_repos
from waypost.index.builder.pool import ParserPool
from waypost.index.index import Index
from waypost.index.snapshot import Snapshot
from waypost.model.errors import Denied, Invalid, NotFound, Unavailable
from waypost.model.locator import PACKAGE
from waypost.model.scope import EVERYTHING, Scope

# Most calls name no package, and need not wait for this code.
if TYPE_CHECKING:
    from waypost.sources.dependencies.gate import PackageGate
    from waypost.sources.dependencies.lookup import Dependencies
    from waypost.sources.dependencies.package import Package

# How long a look-up by name waits for a build, before it makes do with what is there.
_INDEX_WAIT = 5.0
# Each one that was searched holds an inotify instance, of which a user has 128.
_OPEN_PACKAGES = 24


class Repo:
    def __init__(self, root: Path, name: str = "", parsers: ParserPool | None = None) -> None:
        self.root = root
        self.name = name
        self.configs = Configs(root)
        self.gate = Gate(root, self.configs, name)
        self.git = Git(root)
        self.index = Index(self.gate, self.git, parsers)

    @cached_property
    def dependencies(self) -> "Dependencies":
        from waypost.sources.dependencies.lookup import Dependencies

        return Dependencies(self.gate, self.index)

    def indexed(self) -> Snapshot:
        """The index for a look-up that a file list alone cannot answer."""
        return self.index.snapshot(_INDEX_WAIT)


class PackageRepo(Repo):
    """An installed package, read and searched as a repository is. Its `dependencies` are the project's."""

    def __init__(self, gate: "PackageGate", dependencies: "Dependencies", parsers: ParserPool) -> None:
        from waypost.sources.dependencies.gate import NoHistory, PackageIndex

        self.root, self.name, self.configs, self.gate = gate.root, gate.name, gate.configs, gate
        self.package_gate, self.package = gate, gate.package
        self.git = NoHistory(gate.root)
        self.index = PackageIndex(gate, parsers)
        self.dependencies = dependencies


class Repos:
    """The main repository, those that the user started the server with, and those that a trusted config names.

    The main one's installed packages are opened when they are named, and are no part of `all`.
    """

    def __init__(self, root: Path, given: Mapping[str, Path] | None = None, parsers: ParserPool | None = None) -> None:
        self.main = Repo(root, parsers=parsers)
        self._parsers = parsers
        self._given = dict(given or {})
        self._open: dict[tuple[str, Path], Repo] = {}
        self._packages: LRUCache[tuple[str, Package], PackageRepo] = LRUCache(_OPEN_PACKAGES)
        self._package_parsers = parsers or ParserPool(root)
        self._lock = threading.Lock()

    def all(self) -> list[Repo]:
        others = (self._opened(name, root) for name, root in self._roots().items())
        return [self.main, *(repo for repo in others if repo)]

    def searched(self, scope: Scope) -> list[Repo]:
        """The repositories that a search within this scope covers."""
        packages = [self.get(label, scope) for label in scope.packages]
        only_packages = packages and any(layer.include is not None and not layer.include for layer in scope.layers)
        named = [self.get(name, scope) for name in scope.repos]
        return packages if only_packages else list(dict.fromkeys((*self.all(), *named, *packages)))

    def get(self, name: str, scope: Scope = EVERYTHING) -> Repo:
        if not name:
            return self.main
        if name.startswith(PACKAGE):
            return self._package(self.main.dependencies.open(name, scope))
        roots = self._roots()
        if name not in roots and not (scope.confined or scope.remote):
            roots = {**self.worktrees(), **roots}
        if name in roots and (repo := self._opened(name, roots[name])):
            return repo
        if scope.confined:
            raise missing()
        if name in roots:
            raise Unavailable("That repository's folder cannot be opened. Check its path under repos in waypost.yaml.")
        if name in self.main.configs.at().repos:
            raise Denied("That repository is not trusted yet. Ask the user to run: waypost trust")
        raise NotFound("No repository has that name. Others are named under repos in waypost.yaml.", tuple(roots))

    def worktrees(self) -> dict[str, Path]:
        """The main repository's other checkouts. Like packages, they are opened only when they are named."""
        found = checkouts(str(self.main.root))
        return {re.sub(r"[^\w.-]+", "-", name): Path(root) for name, root in found.items()}

    def opened(self) -> list[Repo]:
        """The repositories and packages that have been used so far."""
        with self._lock:
            return [self.main, *self._open.values(), *self._packages.values()]

    def close(self) -> None:
        for repo in self.opened():
            repo.index.close()
        if not self._parsers:
            self._package_parsers.close()

    def _package(self, gate: "PackageGate") -> PackageRepo:
        key = gate.name, gate.package
        with self._lock:
            if key not in self._packages:
                if len(self._packages) == _OPEN_PACKAGES:
                    self._packages.popitem()[1].index.close()
                self._packages[key] = PackageRepo(gate, self.main.dependencies, self._package_parsers)
            return self._packages[key]

    def _roots(self) -> dict[str, Path]:
        config = self.main.configs.at()
        return {**(trusted_repos(self.main.root, config) if config.repos else {}), **self._given}

    def _opened(self, name: str, root: Path) -> Repo | None:
        with self._lock:
            if (name, root) not in self._open:
                try:
                    self._open[name, root] = Repo(find_root(root), name, self._parsers)
                except Invalid:
                    return None
            return self._open[name, root]
