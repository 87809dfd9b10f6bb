"""Weighs the signals and puts the hits in one full order."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from waypost.index.postings.reader import Floats, Ints
from waypost.search.ranked.signals import Signals
from waypost.search.ranked.weights import COPY, FAIR_HITS, Weight, Weights

# As many as a caller may ask for at once.
MAX_HITS = 500
# A hit's loss for the better ones in its file grows as this power: a few are welcome, a flood is not.
CROWDING = 3


class Ranking(NamedTuple):
    """The hits as parallel arrays, best first."""

    files: Ints
    units: Ints
    scores: Floats
    parts: Mapping[str, Floats]
    """What the scores are the sums of."""
    confidence: float
    """The probability that the weights give the first hit."""

    def parts_of(self, position: int) -> tuple[tuple[str, float], ...]:
        rounded = ((name, round(float(values[position]), 3)) for name, values in self.parts.items())
        return tuple(sorted((part for part in rounded if part[1]), key=lambda part: -part[1]))


def weighed(values: Mapping[str, Floats], weights: Mapping[str, Weight], report: float) -> dict[str, Floats]:
    used = {name: weight.at(report) for name, weight in weights.items() if name != "best"}
    return {name: weight * values[name] for name, weight in used.items() if weight}


def order(signals: Signals, weights: Weights, text_of_file: Ints) -> Ranking:
    """Ranks the units. A file's best has the file's score, and the others lose their gap to it."""
    holder, report = signals.holder, signals.report
    unit_parts = weighed(signals.by_unit, weights.unit, report)
    bonus = sum(signals.bonuses.values(), np.zeros(len(holder)))
    matching = sum(unit_parts.values(), np.zeros(len(holder)))
    unit_scores = np.where(signals.shown, matching + bonus, -np.inf)
    file_parts = {**weighed(signals.by_file, weights.file, report), "role": signals.role}
    file_scores = sum(file_parts.values(), np.zeros(len(signals.files)))
    share = weights.file["best"].at(report)

    ranked = np.flatnonzero(signals.shown)
    ranked = ranked[np.lexsort((-unit_scores[ranked], holder[ranked]))]
    firsts = np.flatnonzero(np.diff(holder[ranked], prepend=-1))
    better = np.arange(len(ranked)) - firsts[holder[ranked]]
    best = ranked[firsts]
    file_scores += share * matching[best] + bonus[best]
    behind = unit_scores[ranked] - unit_scores[best][holder[ranked]]
    scores = file_scores[holder[ranked]] + behind - (better / FAIR_HITS.at(report)) ** CROWDING

    rows, files, copies = _with_copies(_top(scores), signals.files[holder[ranked]], better, text_of_file)
    final = np.lexsort((better[rows], files, -np.round(scores[rows] - COPY * copies, 9)))[:MAX_HITS]
    rows, files, copies = rows[final], files[final], copies[final]
    units = ranked[rows]
    parts = {
        **{name: values[holder[units]] for name, values in file_parts.items()},
        **{f"symbol {name}": share * values[units] for name, values in unit_parts.items()},
        **{name: values[units] for name, values in signals.bonuses.items()},
        "copy": -COPY * copies,
    }
    final_scores = scores[rows] - COPY * copies
    parts["later in file"] = final_scores - sum(parts.values())
    confidence = _lead(file_scores) * _lead(unit_scores[holder == holder[units[0]]])
    return Ranking(files, signals.units[units], final_scores, parts, confidence)


def _top(scores: Floats) -> Ints:
    rounded = np.round(scores, 9)
    kept = np.flatnonzero(rounded >= np.sort(rounded)[-MAX_HITS:][0])
    return kept[np.argsort(-rounded[kept], kind="stable")[:MAX_HITS]]


def _with_copies(rows: Ints, files: Ints, better: Ints, text_of_file: Ints) -> tuple[Ints, Ints, Ints]:
    """Adds the copies of each ranked text: every other path gets the text's first hit, as copy 1, 2 and so on."""
    firsts = rows[better[rows] == 0]
    row_of_text = np.full(text_of_file.max() + 1, -1)
    row_of_text[text_of_file[files[firsts]]] = firsts
    others = np.flatnonzero(row_of_text[text_of_file] >= 0)
    others = others[files[row_of_text[text_of_file[others]]] != others]
    others = others[np.argsort(text_of_file[others], kind="stable")]
    texts = text_of_file[others]
    copies = np.arange(len(others)) - texts.searchsorted(texts) + 1
    return (
        np.concatenate([rows, row_of_text[texts]]),
        np.concatenate([files[rows], others]),
        np.concatenate([np.zeros(len(rows), int), copies]),
    )


def _lead(scores: Floats) -> float:
    """The largest score's probability under a softmax."""
    return float(1 / np.exp(scores - scores.max()).sum())
