"""The repositories that a workspace serves, each with its gate and its index."""

import threading
from collections.abc import Mapping
from pathlib import Path

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.access.loading import missing
from waypost.access.paths import find_root
from waypost.config.loading import Configs
from waypost.config.trust import trusted_repos
from waypost.index.builder.pool import ParserPool
from waypost.index.index import Index
from waypost.index.snapshot import Snapshot
from waypost.model.errors import Denied, Invalid, NotFound, Unavailable
from waypost.model.scope import EVERYTHING, Scope

# How long a look-up by name waits for a build, before it makes do with what is there.
_INDEX_WAIT = 5.0


class Repo:
    def __init__(self, root: Path, name: str = "", parsers: ParserPool | None = None) -> None:
        self.root = root
        self.name = name
        self.configs = Configs(root)
        self.gate = Gate(root, self.configs, name)
        self.git = Git(root)
        self.index = Index(self.gate, self.git, parsers)

    def indexed(self) -> Snapshot:
        """The index for a look-up that a file list alone cannot answer."""
        return self.index.snapshot(_INDEX_WAIT)


class Repos:
    """The main repository, those that the user started the server with, and those that a trusted config names."""

    def __init__(self, root: Path, given: Mapping[str, Path] | None = None, parsers: ParserPool | None = None) -> None:
        self.main = Repo(root, parsers=parsers)
        self._parsers = parsers
        self._given = dict(given or {})
        self._open: dict[tuple[str, Path], Repo] = {}
        self._lock = threading.Lock()

    def all(self) -> list[Repo]:
        others = (self._opened(name, root) for name, root in self._roots().items())
        return [self.main, *(repo for repo in others if repo)]

    def searched(self, scope: Scope) -> list[Repo]:
        """The repositories that a search within this scope covers."""
        return self.all()

    def get(self, name: str, scope: Scope = EVERYTHING) -> Repo:
        if not name:
            return self.main
        roots = self._roots()
        if name in roots and (repo := self._opened(name, roots[name])):
            return repo
        if scope.confined:
            raise missing()
        if name in roots:
            raise Unavailable("That repository's folder cannot be opened. Check its path under repos in waypost.yaml.")
        if name in self.main.configs.at().repos:
            raise Denied("That repository is not trusted yet. Ask the user to run: waypost trust")
        raise NotFound("No repository has that name. Others are named under repos in waypost.yaml.", tuple(roots))

    def close(self) -> None:
        for repo in (self.main, *self._open.values()):
            repo.index.close()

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
