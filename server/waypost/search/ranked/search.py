"""Runs one ranked search from end to end, and caches the corpus that it runs on."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from waypost.index.postings.reader import Postings, reading
from waypost.index.snapshot import Snapshot
from waypost.model.scope import Scope
from waypost.model.text import plural
from waypost.search.findings import Findings, Request
from waypost.search.ranked import weights
from waypost.search.ranked.commits import Log
from waypost.search.ranked.corpus import Corpus, Shard
from waypost.search.ranked.first_minute import steer_builds
from waypost.search.ranked.hits import Pages, with_names, with_snippets
from waypost.search.ranked.left_out import labelled, with_definers
from waypost.search.ranked.paths import Paths
from waypost.search.ranked.query import parse_query, split_name
from waypost.search.ranked.scoring import order
from waypost.search.ranked.signals import Signals, measure
from waypost.search.ranked.suggestions import is_defined, nearest, occurs
from waypost.sources.repo import Repo

# Long enough for a small repository's whole build, short enough that no client gives up.
BUILD_WAIT_SECONDS = 5.0
# About 400 tokens.
PAGE = 10
# Beside a clear winner and its body, a few runners-up are enough.
CLEAR_PAGE = 4
# A definition with this share of the best one's bonus is its rival.
NAMESAKE_SHARE = 0.65

_LAYOUTS = (with_snippets, with_names)

# An agent moves between a few domains, and each costs some megabytes on a large tree.
CACHED_SCOPES = 4
# A team has many scopes, most of them small, so the paths of as many are kept as hold this many files.
CACHED_FILES = 200_000


def find(repos: Sequence[Repo], request: Request) -> Findings:
    query = parse_query(request.text)
    wait = steer_builds(repos, request.text, request.scope, BUILD_WAIT_SECONDS)
    with open_corpus(repos, request.scope, wait) as own:
        corpus = with_definers(own, query.name, request.scope)
        is_name = query.is_code and not any(corpus.paths.ending(place.path)[0] for place in query.places)
        undefined = is_name and not is_defined(corpus, query.name)
        if is_name:
            for owner, word in pairwise(("", *(query.name if undefined else query.name[:-1]))):
                if not occurs(corpus, word, request.scope):
                    return _not_found(corpus, request.scope, word, owner)
        signals = measure(corpus, query, logs_of(repos, request.scope))
        if signals is None:
            return _not_found(corpus, request.scope, query.name[-1] if query.name else "")
    ranking = order(signals, weights.FITTED, corpus.text_of_file)
    clear = ranking.confidence >= weights.CLEAR and not corpus.pending and not _has_namesakes(signals)
    pages = Pages(corpus, ranking, signals.term_weights, request.scope, query.name[-1] if query.name else "")
    page = labelled(pages, corpus)
    limit = CLEAR_PAGE if clear else PAGE
    first = page(0, limit)
    remark = "; no definition of that name" if undefined else ""
    return Findings(
        summary=f"Best matches in {_searched(corpus)}{remark}.",
        total=len(ranking.files),
        page=page,
        # The far end of a ranking shifts with any edit anywhere, and would make the query stale for no reason.
        digest="".join(f"{hit.path}#{hit.symbol or ''}@{hit.locator.version}\n" for hit in first),
        layouts=_LAYOUTS,
        limit=limit,
        winner=first[0].locator if first and clear else None,
        terms=signals.term_weights,
    )


def _has_namesakes(signals: Signals) -> bool:
    """Whether the query is a name that the source defines in several files: then the caller must choose."""
    sure = signals.best(signals.bonuses["definition"])
    return int((sure[signals.role == 0] > NAMESAKE_SHARE * sure.max()).sum()) > 1


def _not_found(corpus: Corpus, scope: Scope, name: str, owner: str = "") -> Findings:
    near = nearest(corpus, name, owner) if name else []
    advice = "Near names follow." if near else "Try other words, or mode=text, which also finds parts of words."
    # An item of a batch is under the call's domain too, which its writer may not have in mind.
    where = " of the domain" if scope.domain else ""
    return Findings(
        summary=f"Not found in {_searched(corpus, where)}. {advice}",
        total=0,
        page=lambda start, end: (),
        digest="",
        layouts=_LAYOUTS,
        limit=PAGE,
        aside=", ".join(near),
    )


def _searched(corpus: Corpus, where: str = "") -> str:
    """How many files were searched, and how many were not."""
    counts = {
        "generated left out": corpus.generated,
        "too large to index": corpus.too_large,
        "more still being indexed: ask again soon": corpus.pending,
    }
    left_out = [f"{count} {reason}" for reason, count in counts.items() if count]
    return plural(len(corpus.paths.paths), "file") + where + (f" ({'; '.join(left_out)})" if left_out else "")


def _size_of(paths: Paths) -> int:
    """What paths count for in their cache: so much that it holds 64 at most, and so little that it holds a few."""
    return min(max(len(paths.paths), CACHED_FILES // 64), CACHED_FILES // CACHED_SCOPES)


@dataclass
class _RepoCache:
    """What is cached for one repository. It holds no `Repo`, so that it goes when its repository does."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    stamps: tuple[int, ...] = ()
    postings: Postings | None = None
    log: Log | None = None
    corpora: LRUCache[Scope, Corpus] = field(default_factory=lambda: LRUCache(CACHED_SCOPES))
    paths: LRUCache[Scope, Paths] = field(default_factory=lambda: LRUCache(CACHED_FILES, _size_of))
    """The part of a corpus that outlasts an edit."""


_caches: WeakKeyDictionary[Repo, _RepoCache] = WeakKeyDictionary()


@contextmanager
def open_corpus(repos: Sequence[Repo], scope: Scope, wait: float = 0) -> Iterator[Corpus]:
    """The files in scope as they are now, after waiting up to `wait` seconds for a build."""
    deadline = monotonic() + wait
    snapshots = [repo.index.snapshot(wait=max(0.0, deadline - monotonic())) for repo in repos]
    with ExitStack() as stack:
        shards = [_shard(repo, snapshot, stack) for repo, snapshot in zip(repos, snapshots, strict=True)]
        cached = _caches[repos[0]]
        with cached.lock:
            corpus = cached.corpora.get(scope)
            if corpus is None or not corpus.describes(shards):
                corpus = cached.corpora[scope] = Corpus(shards, scope, cached.paths.get(scope))
            cached.paths[scope] = corpus.paths
        yield corpus


def _shard(repo: Repo, snapshot: Snapshot, stack: ExitStack) -> Shard:
    db = snapshot.connection()
    stamps = stack.enter_context(reading(db))
    cached = _caches.setdefault(repo, _RepoCache())
    with cached.lock:
        if cached.postings is None or cached.stamps != stamps:
            # The old goes before the new is read: each holds tens of megabytes on a large tree.
            cached.postings = None
            cached.corpora.clear()
            cached.stamps, cached.postings = stamps, Postings(db)
        return Shard(repo.name, repo.gate, snapshot, cached.postings)


def logs_of(repos: Sequence[Repo], scope: Scope) -> list[Log]:
    """Each repository's log. A confined caller gets none: subjects, and which are the latest, tell of other files."""
    logs = []
    for repo in () if scope.confined else repos:
        cached, head = _caches.setdefault(repo, _RepoCache()), repo.git.head().commit
        with cached.lock:
            if cached.log is None or cached.log.head != head:
                cached.log = Log(repo.git, head)
            logs.append(cached.log)
    return logs


def near_names(repos: Sequence[Repo], name: str, scope: Scope) -> list[str]:
    """Up to five names defined in scope that are spelled much like the last part of `name`, nearest first."""
    with open_corpus(repos, scope) as corpus:
        *owners, leaf = split_name(name)
        return nearest(corpus, leaf, owners[-1] if owners else "")
