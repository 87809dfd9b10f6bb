"""Opens the corpus for a search, and keeps what the next search can use again."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakKeyDictionary

from waypost.index.postings.reader import Postings, reading
from waypost.index.snapshot import Snapshot
from waypost.model.scope import Scope
from waypost.search.ranked.corpus import Corpus, Part
from waypost.search.ranked.paths import Paths
from waypost.sources.repo import Repo

# An agent moves between a few domains, and each costs some megabytes on a large tree.
CACHED_SCOPES = 4


@dataclass
class _Kept:
    """What is kept for one repository. It holds no `Repo`, so that it goes when its repository does."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    stamps: tuple[int, ...] = ()
    postings: Postings | None = None
    corpora: dict[Scope, Corpus] = field(default_factory=dict)
    paths: dict[Scope, Paths] = field(default_factory=dict)
    """The part of a corpus that outlasts an edit."""


_kept: WeakKeyDictionary[Repo, _Kept] = WeakKeyDictionary()


@contextmanager
def open_corpus(repos: Sequence[Repo], scope: Scope, wait: float = 0) -> Iterator[Corpus]:
    """The files in scope as they are now, after waiting up to `wait` seconds for a build."""
    deadline = monotonic() + wait
    snapshots = [repo.index.snapshot(wait=max(0.0, deadline - monotonic())) for repo in repos]
    with ExitStack() as stack:
        parts = [_part(repo, snapshot, stack) for repo, snapshot in zip(repos, snapshots, strict=True)]
        kept = _kept[repos[0]]
        with kept.lock:
            corpus = kept.corpora.get(scope)
            if corpus is None or not corpus.describes(parts):
                corpus = kept.corpora[scope] = Corpus(parts, scope, kept.paths.get(scope))
            kept.paths.pop(scope, None)
            kept.paths[scope] = corpus.paths
            if len(kept.paths) > CACHED_SCOPES:
                del kept.paths[oldest := next(iter(kept.paths))]
                kept.corpora.pop(oldest, None)
        yield corpus


def _part(repo: Repo, snapshot: Snapshot, stack: ExitStack) -> Part:
    db = snapshot.connection()
    stamps = stack.enter_context(reading(db))
    kept = _kept.setdefault(repo, _Kept())
    with kept.lock:
        if kept.postings is None or kept.stamps != stamps:
            # The old goes before the new is read: each holds tens of megabytes on a large tree.
            kept.postings, kept.corpora = None, {}
            kept.stamps, kept.postings = stamps, Postings(db)
        return Part(repo.name, repo.gate, snapshot, kept.postings)
