"""What each signal is worth. A score is a sum of these, and differences in score are log odds.

`benchmarks/retrieval_fit.py` prints the fitted tables; docs/ranking.md says what each signal is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from waypost.model.file_class import Role


class Weight(NamedTuple):
    question: float
    report: float

    def at(self, report: float) -> float:
        return self.question + (self.report - self.question) * report


@dataclass(frozen=True)
class Weights:
    file: Mapping[str, Weight]
    """Which file is meant. `best` multiplies the score of the file's best unit."""
    unit: Mapping[str, Weight]
    """Which part of a file is meant."""


FITTED = Weights(
    file={
        "text": Weight(1.49, 3.0),
        "best": Weight(0.36, 0.4),
        "names": Weight(1.02, 1.41),
        "title": Weight(0, 1.33),
        "phrases": Weight(0, 0.9),
        "place": Weight(1.55, 1.55),
        "path": Weight(1.12, 1.71),
        "whole name": Weight(1.4, 0),
        "folder": Weight(1.5, 0),
        "part of name": Weight(1.15, 0),
        "depth": Weight(-1.74, 0),
        "mention": Weight(0.66, 1.2),
        "owner": Weight(0, 1.12),
        "share": Weight(2.42, 0),
        "linked": Weight(0, 1.91),
        "nearby": Weight(0, 0.75),
        "siblings": Weight(0.73, 0),
    },
    unit={
        "distinct": Weight(2.52, 3.31),
        "cover": Weight(2.15, 2.61),
        "name": Weight(1.45, 1.0),
        "owner": Weight(0.76, 1.04),
        "defines": Weight(2.65, 1.3),
        "member": Weight(1.93, 1.21),
        "phrase": Weight(0.71, 0.9),
        "place": Weight(2.1, 2.1),
        "function": Weight(0, 4.01),
        "branches": Weight(1.13, 0),
        "called": Weight(1.22, 1.15),
    },
)

# The rest is set by judgement: the labelled sets never ask for a test or a doc, and would hide them for good.

# What a file loses for each role that was not asked for, in units of `ROLE_PENALTY`.
ROLE_SHARES = {Role.TEST: 1.0, Role.DOC: 1.0, Role.EXAMPLE: 1.0, Role.DATA: 0.7, Role.OUTDATED: 0.5}
ROLE_PENALTY = Weight(4.0, 6.0)
# What a file under `v1/` loses beside a `v2/`. The median log ratio of how much each changed, in seven packages.
OLDER = 0.6
# What a file loses for lacking the role that was asked for: more than any difference in matching.
NOT_ASKED = 12.0
# What the definition gains when the query is a name and nothing else: it then stands above every use.
DEFINITION = 12.0
# What a unit gains for holding the whole query word for word, as where an error message is raised.
VERBATIM = 8.0
# The share of its gap to its file's best hit that a hit loses. Several can be right, so it is less than the whole.
BEHIND = 0.5
# A hit with this many better ones in its file loses 1. The loss grows as the cube: a few are welcome, a flood is not.
# A question wants a choice of files; a fix, several functions.
FAIR_HITS = Weight(5, 8)
# What a file loses for each better one with the very same content.
COPY = 3.0
# From this probability on, the first hit's body is sent unasked.
CLEAR = 0.7
