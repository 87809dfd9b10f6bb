"""Lets the likeliest files vote for their neighbours: a fault often lies one call or import beyond them."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.reader import Floats
from waypost.index.postings.units import Kind
from waypost.model.symbols import Import, Parse
from waypost.search.hits import shared_depth
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.paths import Paths, module_of
from waypost.search.ranked.units import Units
from waypost.search.ranked.weights import Weight

# Files and functions further down have too little weight to be worth the time: for imports, and for calls.
IMPORTERS, CALLING_FILES, CALLERS = 16, Weight(1, 3), 5
# A fault lies in what the obvious file uses more often than in what uses it.
UPSTREAM = 0.5
# Below 1, so that the functions after a file's best keep some weight.
CALLER_SHARPNESS = 0.7
# Votes count as the logarithm of one more than this many times their sum.
VOTE_STEEPNESS = 10

_SEPARATOR = re.compile(r"[./\\:]+")


class Neighbours:
    """Computes the signals that come from votes. Voters have unfitted scores, so no signal depends on the weights."""

    def __init__(self, corpus: Corpus, units: Units, scores: Floats) -> None:
        self._corpus = corpus
        self._units = units
        self._weights = _softmax(scores)

    def linked(self) -> Floats:
        """The softmax weight of the files that import each file, and less of those that it imports."""
        holders = {file: holder for holder, file in enumerate(self._units.files.tolist())}
        imports = np.zeros((len(holders), len(holders)))
        for importer in _top(self._weights, IMPORTERS):
            files = imported_by(self._corpus, int(self._units.files[importer]))
            imports[importer, [holders[file] for file in files if file in holders]] = 1
        return _damped((self._weights[:, None] * np.maximum(imports, UPSTREAM * imports.T)).sum(0))

    def called(self, scores: Floats, report: float) -> Floats:
        """How strongly the best functions of its own file call each unit."""
        votes = np.zeros(len(scores))
        for voter in _top(self._weights, round(CALLING_FILES.at(report))):
            inside = self._units.of_file(voter)
            parse = self._corpus.parse(int(self._units.files[voter]))
            votes[inside] = _called(parse, self._units.table[inside], scores[inside])
        return _damped(votes)


def _called(parse: Parse, table: NDArray[Any], scores: Floats) -> Floats:
    votes = np.zeros(len(table))
    functions = np.flatnonzero(table["kind"] == Kind.FUNCTION)
    if not len(functions) or not parse.calls:
        return votes
    named = defaultdict(list)
    for unit, symbol in enumerate(table["symbol"].tolist()):
        if symbol >= 0:
            named[parse.symbols[symbol].leaf].append(unit)
    calls = [call for call in parse.calls if call.name in named]
    weights = _softmax(CALLER_SHARPNESS * scores[functions])
    for best in _top(weights, CALLERS):
        caller = functions[best]
        start, end = int(table["start"][caller]), int(table["end"][caller])
        for name in {call.name for call in calls if start <= call.line <= end}:
            votes[[unit for unit in named[name] if unit != caller]] += weights[best] / len(named[name])
    return votes


def _damped(votes: Floats) -> Floats:
    """The votes on a log scale: a small vote already tells a neighbour from an unrelated file."""
    return np.log1p(VOTE_STEEPNESS * votes)


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    weights: Floats = odds / odds.sum()
    return weights


def _top(scores: Floats, count: int) -> list[int]:
    return [int(each) for each in np.argsort(-scores, kind="stable")[:count]]


def imported_by(corpus: Corpus, file: int) -> list[int]:
    if file not in corpus.imported:
        found = {_resolve(corpus.paths, file, each) for each in corpus.parse(file).imports}
        corpus.imported[file] = [each for each in found if each is not None and each != file]
    return corpus.imported[file]


def _resolve(paths: Paths, file: int, imported: Import) -> int | None:
    """The nearest file whose path ends as the import does. A guess serves here, and it serves every language."""
    written = module_of(imported.module) if "/" in imported.module else imported.module
    module = tuple(filter(None, _SEPARATOR.split(written)))
    relative = imported.module.startswith(".")
    for parts in ((*module, imported.name), module) if imported.name else (module,):
        found, depth = paths.module(parts) if parts else ([], 0)
        if not found or (depth == 1 and len(parts) > 1):
            continue
        # Files are in order of path, so the nearest is the next one before or after.
        at = bisect_left(found, file)
        around = found[max(0, at - 1) : at + 1]
        nearest = max(around, key=lambda other: shared_depth(paths.paths[file], paths.paths[other]))
        # One name alone, such as `json`, is more often a library's, unless the file lies next door.
        if depth > 1 or relative or paths.folders.name(nearest) == paths.folders.name(file):
            return nearest
    return None
