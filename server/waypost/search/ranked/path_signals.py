"""How well each candidate's path matches the query."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import fsum

import numpy as np

from waypost.index.postings.reader import Floats, Ints
from waypost.search.ranked.candidates import scaled
from waypost.search.ranked.matching import Matched, rarity_of
from waypost.search.ranked.paths import Paths, name_terms

# Shorter pieces of a word match by chance.
_PIECE = 3


def path_signals(paths: Paths, files: Ints, matched: Matched, report: float) -> dict[str, Floats]:
    stems = [name_terms(paths.stems.name(file)) for file in files.tolist()]
    folders = [name_terms(paths.folders.name(file)) - stem for file, stem in zip(files.tolist(), stems, strict=True)]
    # A word that is in most paths, as the project's name is, tells none apart.
    counts = np.array(
        [min(paths.stems.count(term) + paths.folders.count(term), len(paths.paths)) for term in matched.terms]
    )
    rare = dict(zip(matched.terms, matched.weights * matched.rarity * rarity_of(counts, len(paths.paths)), strict=True))
    signals = {"path": scaled(_worth_in(stems, rare) + _worth_in(folders, rare))}
    if report == 1:
        return signals
    worth = matched.worth
    most = max(matched.telling.values(), default=0) or max(worth.values(), default=1)
    in_part = cache(_Pieces(worth).worth_of)
    pieces = np.array([max(map(in_part, stem - worth.keys()), default=0) for stem in stems])
    # The first term of a compound is the whole of it, which plain words need not have.
    whole = [len(stem & worth.keys()) >= max(1, len(stem) - (len(stem) > 2)) for stem in stems]
    return signals | {
        "whole name": np.array(whole, float),
        "folder": np.minimum(1.5, _worth_in(folders, worth) / most),
        "part of name": np.minimum(1, pieces / most),
        "depth": np.log1p(paths.depths[files]),
    }


def _worth_in(names: Sequence[set[str]], worth: Mapping[str, float]) -> Floats:
    return np.array([fsum(worth[term] for term in terms if term in worth) for terms in names])


class _Pieces:
    """File names run words together and cut them short: `runserver`, `autodetector`, `conf`."""

    def __init__(self, worth: Mapping[str, float]) -> None:
        self._worth = worth
        self._starts: dict[str, float] = {}
        for term, value in worth.items():
            for end in range(_PIECE, len(term)):
                self._starts[term[:end]] = max(self._starts.get(term[:end], 0), value * end / len(term))

    def worth_of(self, name: str) -> float:
        ends = [name[:end] for end in range(_PIECE, len(name))] + [name[-end:] for end in range(_PIECE + 1, len(name))]
        return self._starts.get(name, 0) + sum(self._worth.get(piece, 0) * len(piece) / len(name) for piece in ends)
