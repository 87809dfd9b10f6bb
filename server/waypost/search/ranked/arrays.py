"""The few sums and scales over arrays that every signal is made of."""

import numpy as np

from waypost.index.postings.reader import Floats, Ints


def totals(groups: Ints, values: Floats, size: int) -> Floats:
    """The sum of `values` in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def scaled(values: Floats) -> Floats:
    """The values as shares of the largest, so that a weight means the same for every query and repository."""
    return values / (values.max(initial=0) or 1)


def idf_of(counts: Ints, among: int) -> Floats:
    """BM25's inverse document frequency."""
    idf: Floats = np.log1p((among - counts + 0.5) / (counts + 0.5))
    return idf
