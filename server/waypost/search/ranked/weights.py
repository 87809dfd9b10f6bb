"""What each signal is worth. A score is a sum of these, and differences in score are log odds.

`benchmarks/retrieval_fit.py` prints the fitted tables; docs/internals/ranker.md says what each signal is."""

from collections.abc import Mapping
from typing import NamedTuple

from waypost.model.file_class import Role


class Weight(NamedTuple):
    question: float
    report: float

    def at(self, report: float) -> float:
        return self.question + (self.report - self.question) * report


class Weights(NamedTuple):
    file: Mapping[str, Weight]
    """Which file is meant. `best` multiplies the score of the file's best unit."""
    unit: Mapping[str, Weight]
    """Which part of a file is meant."""


FITTED = Weights(
    file={
        "text": Weight(1.73, 2.79),
        "best": Weight(0.38, 0.41),
        "names": Weight(0.52, 1.37),
        "title": Weight(0, 1.38),
        "phrases": Weight(0.6, 1.13),
        "place": Weight(1.47, 1.47),
        "path": Weight(1.23, 1.66),
        "whole name": Weight(0.98, 0),
        "folder": Weight(1.01, 0),
        "depth": Weight(-0.85, 0),
        "mention": Weight(0.66, 1.12),
        "owner": Weight(0, 1.11),
        "share": Weight(1.48, 0),
        "linked": Weight(0, 1.09),
        "passage": Weight(1.3, 0),
        "logic": Weight(0.16, 0),
        "history": Weight(1.26, 0),
    },
    unit={
        "distinct": Weight(2.86, 3.42),
        "cover": Weight(2.16, 3.03),
        "name": Weight(1.2, 0.98),
        "owner": Weight(0.54, 0.91),
        "defines": Weight(1.77, 1.35),
        "member": Weight(1.95, 1.19),
        "place": Weight(2.02, 2.02),
        "function": Weight(0, 4.02),
        "branches": Weight(0.23, 0),
        "size": Weight(0.48, 0),
        "called": Weight(0.91, 1.11),
    },
)

# The rest is set by judgement: the labelled sets never ask for a test or a doc, and would hide them for good.

# What a file loses for each role that was not asked for, in units of `ROLE_PENALTY`.
ROLE_SHARES = {Role.TEST: 1.0, Role.DOC: 1.0, Role.EXAMPLE: 1.0, Role.DATA: 0.7, Role.OUTDATED: 0.5}
ROLE_PENALTY = Weight(4.0, 6.0)
# What a file of no role loses for being in no known language. Most are notes and lists, but some are a Makefile.
UNKNOWN_LANGUAGE = Weight(1.5, 0)
# What a file loses for lacking the role that was asked for: more than any difference in matching.
NOT_ASKED = 12.0
# The same where the wording leaves it open, as "parser tests" does: a clearly better match still wins.
NOT_PREFERRED = 3.0
# The share of its penalty that a role keeps when the query speaks of it without asking for it.
MENTIONED = 0.5
# What a test loses besides when the query speaks of tests: about what that word in its name and path gains it.
SAYS_TEST = 3.0
# What the definition gains when the query is a name and nothing else: it then stands above every use.
DEFINITION = 12.0
# What a unit gains for holding the whole query word for word, as where an error message is raised.
VERBATIM = 8.0
# A hit with this many better ones in its file loses 1. A question wants a choice of files; a fix, several functions.
FAIR_HITS = Weight(5, 8)
# What a file loses for each better one with the very same content.
COPY = 3.0
# From this probability on, the first hit's body is sent unasked.
CLEAR = 0.7
