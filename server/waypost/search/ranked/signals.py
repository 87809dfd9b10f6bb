"""The second pass: measures each candidate file, its path and each unit in it against the query."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

import numpy as np

from waypost.index.postings.extract import definition_key
from waypost.index.postings.reader import Floats, Ints, Matches
from waypost.index.postings.units import Kind
from waypost.model.file_class import classify
from waypost.search.ranked.arrays import idf_of, scaled
from waypost.search.ranked.candidates import ONLY_A_PATH, Candidates, candidates
from waypost.search.ranked.commits import Log
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.matching import Matched, match
from waypost.search.ranked.neighbours import Neighbours
from waypost.search.ranked.paths import Paths, name_terms
from waypost.search.ranked.query import ParsedQuery
from waypost.search.ranked.roles import inline_tests, settled
from waypost.search.ranked.units import Units, best_by_file
from waypost.search.ranked.weights import DEFINITION, UNKNOWN_LANGUAGE, VERBATIM

# BM25's k1 and b for a unit, and the length in terms of a usual one.
UNIT_SATURATION, UNIT_LENGTH, USUAL_UNIT = 2.0, 0.7, 60
# Hand-set weights for the scores by which files and units vote for their neighbours. They are apart from the fitted
# ones, so that no signal depends on those. A file's text and its best unit's each count `VOTER_TEXT`.
VOTER_SIGNALS, VOTER_TEXT = ("names", "title", "phrases", "path", "mention", "owner", "place"), 2
CALLER_SIGNALS, CALLER_WEIGHT, CALLER_TEXT = ("name", "owner", "defines", "place"), 1.5, 4
# How surely a unit is the definition asked for: its name in another naming style, as spelled, and with its owner.
OTHER_STYLE, AS_SPELLED, WITH_OWNER = 0.4, 0.6, 1.0

# How far a unit of each kind is *the* definition of its name. A constructor or an alias repeats its class's.
_DEFINING = np.ones(len(Kind))
_DEFINING[[Kind.FUNCTION, Kind.VALUE, Kind.DECLARATION]] = 0.9, 0.75, 0.5

# A plain lower-case word may be a topic, so its definition is only this sure.
PLAIN_WORD = 0.5
# The share of a definition's bonus that depends on how long the function is beside its namesakes.
SUBSTANCE = 0.35
# This many shared pairs of words are chance, and from the second number on they count in full.
CHANCE_PAIRS, SURE_PAIRS = 2, 4
# `defines` is the logarithm of one more than this many times a name's weight.
DEFINES_STEEPNESS = 2
# Keeps a file whose best unit has next to nothing from being levelled up.
LEVEL_FLOOR = 0.01
# The most that a file's folders count, where the query's best term counts 1.
MAX_FOLDER = 1.5


class Signals(NamedTuple):
    """All that the order of hits depends on, apart from the weights."""

    report: float
    files: Ints
    by_file: Mapping[str, Floats]
    """A question lacks those that only a report's weights use, and the other way round."""
    role: Floats
    units: Ints
    """File by file."""
    holder: Ints
    """For each unit, a position in `files`."""
    by_unit: Mapping[str, Floats]
    bonuses: Mapping[str, Floats]
    """What each unit gains or loses beside what is fitted, as for being the very thing that the query spells."""
    shown: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
    """Whether a unit has anything to do with the query."""
    term_weights: Mapping[str, float]

    def best(self, values: Floats) -> Floats:
        """For each file, the largest of its units' `values`."""
        return best_by_file(self.holder, values)


def measure(corpus: Corpus, query: ParsedQuery, logs: Sequence[Log]) -> Signals | None:
    """The signals of the query's candidate files and their units; None if nothing matches."""
    matched = match(corpus, query)
    wish = settled(query.wish, corpus, matched)
    chosen = candidates(corpus, query, matched, wish, _history(corpus, query, matched, logs))
    if not len(chosen.files):
        return None
    units = Units(corpus, chosen.files)
    by_unit = _unit_signals(units, query, matched, chosen)
    definition = _definition(corpus, query, units, chosen)
    by_file = {
        **chosen.signals,
        **path_signals(corpus.paths, chosen.files, matched, query.report),
        "mention": scaled(units.best(by_unit["defines"])),
        "owner": units.best(by_unit["owner"]),
        "passage": units.best(by_unit["text"]),
        "logic": np.log1p(np.bincount(units.holder, units.table["branches"])),
    }
    plain = sum(by_file.get(name, 0) for name in VOTER_SIGNALS)
    plain += VOTER_TEXT * (by_file["text"] + by_file["passage"]) + chosen.role
    matching = CALLER_TEXT * by_unit["text"] + CALLER_WEIGHT * sum(by_unit[name] for name in CALLER_SIGNALS)
    neighbours = Neighbours(corpus, units, plain)
    by_unit["called"] = neighbours.called(matching, query.report)
    if query.report > 0:
        by_file["linked"] = neighbours.linked()

    shown = sum(by_unit[name] for name in ("text", "name", "defines", "member", "place")) + definition > 0
    # A file that only its path speaks for is shown by any of its parts.
    shown |= (units.best(shown * 1.0) == 0)[units.holder]
    return Signals(
        query.report,
        chosen.files,
        by_file,
        chosen.role - _unknown_language(corpus.paths, chosen.files, query),
        units.units,
        units.holder,
        by_unit,
        {
            "definition": definition,
            "verbatim": _verbatim(units, matched),
            "inline test": inline_tests(corpus, units, wish, query.report),
        },
        shown,
        matched.term_weights,
    )


def _history(corpus: Corpus, query: ParsedQuery, matched: Matched, logs: Sequence[Log]) -> Floats:
    """How like the query each file's past commits are. A name or a path says which file it means without them."""
    if query.one_word or query.report == 1:
        return np.zeros(len(corpus.paths.paths))
    weights = dict(zip(matched.terms, matched.weights.tolist(), strict=True))
    return corpus.by_file([log.alike(weights) for log in logs])


def _unknown_language(paths: Paths, files: Ints, query: ParsedQuery) -> Floats:
    """What each file loses for having no role and no known language, unless the query is one word or has a path."""
    classes = (classify(paths.paths[file], paths.overrules[file]) for file in files.tolist())
    unknown = np.array([not (each.language or each.role) for each in classes])
    return np.where(unknown, 0 if query.one_word or query.places else UNKNOWN_LANGUAGE.at(query.report), 0.0)


def _unit_signals(units: Units, query: ParsedQuery, matched: Matched, chosen: Candidates) -> dict[str, Floats]:
    table = units.table
    worth = matched.weights * matched.idf
    body, name, defined = units.own(matched.body.units), units.own(matched.name.units), units.own(matched.defined)
    damping = UNIT_SATURATION * (1 - UNIT_LENGTH + UNIT_LENGTH * table["length"] / USUAL_UNIT)
    # A compound's first term is the whole of it, which a query in plain words cannot be expected to have.
    parts = np.maximum(1, table["name_length"] - (table["name_length"] > 2))
    covered = np.minimum(1, units.sum(name, np.ones(len(worth))) / parts)
    owner = units.own(matched.owner)
    # A method need not repeat what its class's name says.
    has = np.zeros((len(table), len(worth)), bool)
    has[body.unit, body.key] = True
    implied = ~has[owner.unit, owner.key]
    defines = np.log1p(
        DEFINES_STEEPNESS * units.sum(defined, matched.defined_weights, _DEFINING[table["kind"][defined.unit]])
    )
    saturated = body.times / (body.times + damping[body.unit])
    return {
        "text": scaled(units.sum(body, worth, saturated)),
        "distinct": _levelled(units, units.sum(body, worth, saturated * units.idf_in_file(body, len(worth)))),
        "cover": scaled(units.sum(body, worth) + units.sum(owner, worth, implied * 1.0)),
        "name": _levelled(units, units.sum(name, worth) * np.sqrt(covered)),
        "owner": scaled(units.sum(owner, matched.title_weights * matched.idf)),
        "defines": defines,
        # Whoever gives only a class's name wants its definition and its uses, not a list of its methods.
        "member": units.handed_down(defines * (not query.name)),
        "place": _pointed_at(units, query, defined, chosen),
        "function": (table["kind"] == Kind.FUNCTION) * 1.0,
        "branches": np.log1p(table["branches"].astype(float)),
        "size": np.log1p(table["length"].astype(float)),
    }


def _levelled(units: Units, values: Floats) -> Floats:
    """The values scaled halfway between the best overall and the file's best: a faint file has a right unit too."""
    values = scaled(values)
    levelled: Floats = values / np.sqrt(units.best(values) + LEVEL_FLOOR)[units.holder]
    return levelled


def _pointed_at(units: Units, query: ParsedQuery, defined: Matches, chosen: Candidates) -> Floats:
    """How strongly the query points at each unit: by a frame's function, which outlasts a release, or else its line."""
    values = np.zeros(len(units.units))
    keys = {name: key for key, name in enumerate(query.names)}
    for position, (place, files) in enumerate(chosen.places):
        inside = np.isin(chosen.files, files)[units.holder]
        named = defined.unit[(defined.key == keys.get(place.function, -1)) & inside[defined.unit]]
        around = np.flatnonzero(inside & (units.table["start"] <= place.line) & (place.line <= units.table["end"]))
        both = np.intersect1d(named, around)
        found = both if len(both) else named if len(named) else around[-1:]
        values[found] = np.maximum(values[found], (1 + position * place.frame) ** -0.5)
    return values * (ONLY_A_PATH if query.one_word else 1)


def _verbatim(units: Units, matched: Matched) -> Floats:
    """Each unit's bonus for holding most of the query's word pairs, as a message does."""
    pairs = units.sum(units.own(matched.phrase.units), np.ones(len(matched.phrase_weights)))
    sure = np.interp(pairs, (CHANCE_PAIRS, SURE_PAIRS), (0, 1))
    gains: Floats = VERBATIM * sure * (pairs / max(1, len(matched.phrase_weights))) ** 2
    return gains


def _definition(corpus: Corpus, query: ParsedQuery, units: Units, chosen: Candidates) -> Floats:
    """Each unit's bonus for defining the query's name: in full as spelled with its owner, less in another style."""
    sure = np.zeros(len(units.units))
    if not query.name or query.wish.asks:
        return sure
    leaf = query.name[-1]
    keys = [definition_key(leaf, exact=False), definition_key(leaf), definition_key(".".join(query.name[-2:]))]
    found = units.own(corpus.find(np.array(keys, np.uint64)))
    np.maximum.at(sure, found.unit, np.array([OTHER_STYLE if query.is_code else 0, AS_SPELLED, WITH_OWNER])[found.key])
    if not query.is_code and leaf.islower():
        # A plain word may be a topic: then a test's fixture, or a field of that name, is not what was meant.
        is_meant = (chosen.role == 0) | bool(corpus.admitted)
        sure *= is_meant[units.holder] * (units.table["kind"] != Kind.VALUE) * PLAIN_WORD
    # Of several functions, the long one does the work and the short ones pass the call on.
    functions = (sure == sure.max()) & (units.table["kind"] == Kind.FUNCTION)
    lines = units.table["end"] - units.table["start"] + 1.0
    substance = np.where(functions, np.sqrt(scaled(functions * lines)), 1)
    weighed: Floats = DEFINITION * sure * _DEFINING[units.table["kind"]] * (1 - SUBSTANCE + SUBSTANCE * substance)
    return weighed


def path_signals(paths: Paths, files: Ints, matched: Matched, report: float) -> dict[str, Floats]:
    stems = [name_terms(paths.stems.name(file)) for file in files.tolist()]
    folders = [
        name_terms(paths.module_folders.name(file)) - stem for file, stem in zip(files.tolist(), stems, strict=True)
    ]
    # A word that is in most paths, as the project's name is, tells none apart.
    counts = np.array(
        [min(paths.stems.count(term) + paths.module_folders.count(term), len(paths.paths)) for term in matched.terms]
    )
    rare = dict(zip(matched.terms, matched.weights * matched.idf * idf_of(counts, len(paths.paths)), strict=True))
    signals = {"path": scaled(_worth_in(stems, rare) + _worth_in(folders, rare))}
    if report == 1:
        return signals
    worth = matched.worth
    most = max(matched.term_weights.values(), default=0) or max(worth.values(), default=1)
    # The first term of a compound is the whole of it, which plain words need not have.
    whole = [len(stem & worth.keys()) >= max(1, len(stem) - (len(stem) > 2)) for stem in stems]
    return signals | {
        "whole name": np.array(whole, float),
        "folder": np.minimum(MAX_FOLDER, _worth_in(folders, worth) / most),
        "depth": np.log1p(paths.depths[files]),
    }


def _worth_in(names: Sequence[set[str]], worth: Mapping[str, float]) -> Floats:
    return np.array([fsum(worth[term] for term in terms if term in worth) for terms in names])
