"""One ranked search from end to end."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from weakref import WeakKeyDictionary

from waypost.index.postings.reader import Postings, reading
from waypost.index.snapshot import Snapshot
from waypost.model.scope import Scope
from waypost.model.text import plural
from waypost.search.findings import Findings, Request
from waypost.search.ranked import weights
from waypost.search.ranked.corpus import Corpus, Part
from waypost.search.ranked.hits import Pages, with_names, with_snippets
from waypost.search.ranked.paths import Paths
from waypost.search.ranked.query import parse_query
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

_LAYOUTS = (with_snippets, with_names)


def find(repos: Sequence[Repo], request: Request) -> Findings:
    query = parse_query(request.text)
    with open_corpus(repos, request.scope, BUILD_WAIT_SECONDS) as corpus:
        is_name = query.is_code and not any(corpus.paths.ending(place.path)[0] for place in query.places)
        undefined = is_name and not is_defined(corpus, query.name)
        if is_name:
            for owner, word in pairwise(("", *(query.name if undefined else query.name[:-1]))):
                if not occurs(corpus, word, request.scope):
                    return _not_found(corpus, word, owner)
        signals = measure(corpus, query)
        if signals is None:
            return _not_found(corpus, query.name[-1] if query.name else "")
    ranking = order(signals, weights.FITTED, corpus.text_of_file)
    clear = ranking.confidence >= weights.CLEAR and not corpus.pending and not _has_namesakes(signals)
    page = Pages(corpus, ranking, signals.telling, request.scope, query.name[-1] if query.name else "")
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
    )


def _has_namesakes(signals: Signals) -> bool:
    """Whether the query is a name that the source defines in several files: then the caller must choose."""
    sure = signals.best(signals.bonuses["definition"])
    return int((sure[signals.role == 0] > 0.7 * sure.max()).sum()) > 1


def _not_found(corpus: Corpus, name: str, owner: str = "") -> Findings:
    near = nearest(corpus, name, owner) if name else []
    advice = "Near names follow." if near else "Try other words, or mode=text, which also finds parts of words."
    return Findings(
        summary=f"Not found in {_searched(corpus)}. {advice}",
        total=0,
        page=lambda start, end: (),
        digest="",
        layouts=_LAYOUTS,
        limit=PAGE,
        aside=", ".join(near),
    )


def _searched(corpus: Corpus) -> str:
    """How many files were searched, and how many were not."""
    left_out = [f"{corpus.generated} generated left out"] * bool(corpus.generated)
    left_out += [f"{corpus.too_large} too large to index"] * bool(corpus.too_large)
    left_out += [f"{corpus.pending} more still being indexed: ask again soon"] * bool(corpus.pending)
    return plural(len(corpus.paths.paths), "file") + (f" ({'; '.join(left_out)})" if left_out else "")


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
