"""The parsed files that one caller may see, as they are at one moment."""

from collections.abc import Callable, Iterable, Sequence
from time import monotonic

from cachetools import LRUCache

from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.errors import Stale
from waypost.model.file_class import NO_OVERRULES
from waypost.model.locator import qualified
from waypost.model.scope import EVERYTHING, Scope
from waypost.model.text import Document
from waypost.search.graph.nodes import File, Node
from waypost.sources.repo import Repo

# A graph from half an index misleads, so it is worth more of a wait than a ranked search is.
INDEX_WAIT = 20.0
# About the files of one page. A common name stands in thousands, whose texts together are a repository's worth.
CACHED_DOCUMENTS = 32


class ParsedFiles:
    """The files that names resolve in: past a domain, which only filters answers, but never past a confined scope."""

    def __init__(self, repos: Sequence[Repo], scope: Scope, wait: float = INDEX_WAIT) -> None:
        deadline = monotonic() + wait
        self.repos = repos
        self.scope = scope
        self.visible = scope if scope.confined else EVERYTHING
        self.snapshots = {repo: repo.index.snapshot(wait=max(0.0, deadline - monotonic())) for repo in repos}
        self._files: dict[tuple[Repo, str], File] = {}
        self._definitions: dict[str, list[Node]] = {}
        self._defined: dict[str, bool] = {}
        self._versions: dict[File, str] = {}
        self._documents: LRUCache[File, Document] = LRUCache(CACHED_DOCUMENTS)

    def exists(self, repo: Repo, path: str) -> bool:
        return path in self.snapshots[repo].entries and self.visible.allows(qualified(repo.name, path))

    def in_scope(self, file: File) -> bool:
        return self.scope.allows(file.qualified)

    def file(self, repo: Repo, path: str) -> File:
        if (repo, path) not in self._files:
            checkpoint()
            snapshot = self.snapshots[repo]
            entry = snapshot.entry(path)
            generated, overrules = (entry.generated, entry.overrules) if entry else (False, NO_OVERRULES)
            self._files[repo, path] = File(repo, path, snapshot.parse(path), generated, overrules)
        return self._files[repo, path]

    def opened(self, repo: Repo, document: Document) -> File:
        """The file with exactly this text, which the index may not hold."""
        entry = self.snapshots[repo].entry(document.path)
        if not entry or entry.version != document.version:
            self._files[repo, document.path] = File(repo, document.path, repo.index.parse(document), False)
        file = self.file(repo, document.path)
        self._versions[file] = document.version
        self._documents[file] = document
        return file

    def document(self, file: File) -> Document:
        """The text that the file's parse describes, read from disk."""
        if file not in self._documents:
            snapshot = self.snapshots[file.repo]
            known = self._versions.get(file) or snapshot.entries[file.path].version
            document = file.repo.gate.read(file.path, self.visible, known=known, config=snapshot.config)
            if document.version != known:
                raise Stale("A file changed during the search. Search again.")
            self._documents[file] = document
        return self._documents[file]

    def definitions(self, leaf: str) -> list[Node]:
        if leaf not in self._definitions:
            files = self.select(lambda snapshot: snapshot.defining(leaf))
            self._definitions[leaf] = [node for file in files for node in file.named(leaf)]
        return self._definitions[leaf]

    def is_defined(self, leaf: str) -> bool:
        """Whether a visible file defines the name. Unlike `definitions`, it stops at the first."""
        if leaf not in self._defined:
            self._defined[leaf] = any(
                self.exists(repo, path) and self.file(repo, path).named(leaf)
                for repo, snapshot in self.snapshots.items()
                for path in snapshot.defining(leaf)
            )
        return self._defined[leaf]

    def defines_type(self, leaf: str) -> bool:
        return self.is_defined(leaf) and any(
            node.is_type and node.symbol.kind != "extension" for node in self.definitions(leaf)
        )

    def select(self, paths: Callable[[Snapshot], Iterable[str]]) -> list[File]:
        """The visible files among those that `paths` picks from each repository, source first."""
        files = [
            self.file(repo, path)
            for repo, snapshot in self.snapshots.items()
            for path in paths(snapshot)
            if self.exists(repo, path)
        ]
        return sorted(files, key=lambda file: file.order)

    @property
    def pending(self) -> int:
        """How many files in scope are not indexed yet."""
        return sum(
            self.scope.allows(qualified(repo.name, path))
            for repo, snapshot in self.snapshots.items()
            for path in snapshot.pending
        )
