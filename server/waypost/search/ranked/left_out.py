"""Lets a generated or vendored file into a search when it alone defines the name that is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from waypost.index.postings.extract import definition_key
from waypost.model.locator import qualified
from waypost.model.scope import Scope
from waypost.search.findings import Hit
from waypost.search.ranked.corpus import Corpus

# A name that more files define is boilerplate, of which a few copies are enough.
MAX_ADMITTED = 10

Page = Callable[[int, int], Sequence[Hit]]


def with_definers(corpus: Corpus, name: Sequence[str], scope: Scope) -> Corpus:
    """The corpus with the left-out files that define `name`, if no file in it does."""
    if not name or not corpus.generated:
        return corpus
    spellings = [definition_key(".".join(name[-2:])), definition_key(name[-1], exact=False)]
    for key in np.array(spellings, np.uint64)[:, None]:
        if len(corpus.find(key).unit):
            break
        definers = [
            (shard.name, path)
            for shard in corpus.shards
            for path in shard.files_with(key)
            if scope.allows(qualified(shard.name, path))
        ]
        if definers:
            return Corpus(corpus.shards, scope, None, frozenset(definers[:MAX_ADMITTED]))
    return corpus


def labelled(page: Page, corpus: Corpus) -> Page:
    """The same pages, with a note on each hit in a file that was let in."""

    def label(hit: Hit) -> Hit:
        if (hit.locator.repo, hit.path) not in corpus.admitted:
            return hit
        snapshot = next(shard.snapshot for shard in corpus.shards if shard.name == hit.locator.repo)
        return replace(hit, note="vendored" if snapshot.classify(hit.path).vendored else "generated")

    return lambda start, end: [label(hit) for hit in page(start, end)]
