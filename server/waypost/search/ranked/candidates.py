"""The first pass: scores every file roughly, and keeps the few that are worth a closer look."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.reader import Floats, Ints
from waypost.search.ranked.arrays import scaled, totals
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.matching import Field, Matched
from waypost.search.ranked.query import FileMention, ParsedQuery
from waypost.search.ranked.roles import role_penalties
from waypost.search.ranked.weights import Weight
from waypost.search.ranked.wishes import Wish

# How many files get a closer look.
CANDIDATES = Weight(60, 100)
# BM25's k1 and b, for a file's words and for its symbols' names. Files are long, so repeats count for long.
TEXT_SATURATION, TEXT_LENGTH = Weight(2.0, 3.0), Weight(0.6, 0.85)
NAMES_SATURATION, NAMES_LENGTH = 1.0, 0.5
# Added to the uses of each word, so that a single use does not give a file the whole share.
UNSEEN_USES = 2
# How much more a path or a module counts when it is the whole query.
ONLY_A_PATH = 6.0
# How much more it counts in a question than in a report, which names the reporter's own files too.
PATH_IN_QUESTION = 2
# What each signal, scaled to at most 1, adds to a file's rough score. These are set by hand.
ROUGH_WEIGHTS = {"text": 3, "names": 1, "phrases": 1, "defines": 2, "path": 1.5, "place": 2, "history": 1}
# What a term counts in a folder's name, where it counts 1 in the file's own.
FOLDER_SHARE = 0.5
# A long file has more phrases by chance, so their sum is divided by (offset + relative length) ** power.
PHRASE_LENGTH_OFFSET, PHRASE_LENGTH_POWER = 0.5, 0.25
# A role penalty of this size divides the rough score by e.
ROLE_SOFTNESS = 6
# What a bare file name and a traceback's innermost frame count, where a path counts 1.
BARE_NAME, LAST_FRAME = 0.5, 0.5


class Candidates(NamedTuple):
    files: Ints
    """In order of path, no two with the same text."""
    signals: Mapping[str, Floats]
    role: Floats
    """What each loses for being a test, a doc or the like."""
    places: list[tuple[FileMention, list[int]]]
    """The files that each place in the query surely means."""


def candidates(corpus: Corpus, query: ParsedQuery, matched: Matched, wish: Wish, history: Floats) -> Candidates:
    defined = matched.defined
    by_text = {
        "text": _bm25(
            matched.body, matched.weights, corpus.length, TEXT_SATURATION.at(query.report), TEXT_LENGTH.at(query.report)
        ),
        "names": _bm25(matched.name, matched.weights, corpus.unit_count, NAMES_SATURATION, NAMES_LENGTH),
        "phrases": _sum(matched.phrase, matched.phrase_weights, corpus.texts)
        / (PHRASE_LENGTH_OFFSET + _relative(corpus.length)) ** PHRASE_LENGTH_POWER,
    }
    defines = np.zeros(corpus.texts)
    np.maximum.at(defines, corpus.text_of_unit[defined.unit], matched.defined_weights[defined.key])
    place, places = _places(corpus, query)
    path = corpus.paths.stems.weigh(matched.worth) + FOLDER_SHARE * corpus.paths.module_folders.weigh(
        matched.term_weights
    )
    rough = np.sum([ROUGH_WEIGHTS[name] * scaled(each) for name, each in {**by_text, "defines": defines}.items()], 0)
    rough = rough[corpus.text_of_file] + ROUGH_WEIGHTS["path"] * scaled(path) + ROUGH_WEIGHTS["place"] * place
    # A file with none of the query's words has nothing to show, whatever its past.
    rough += ROUGH_WEIGHTS["history"] * history * (rough > 0)

    # A question that names a file means that file, whatever it is for. A report names the reporter's own files too.
    role = role_penalties(corpus.paths, wish, query.report) * np.where(place > 0, query.report, 1)
    place *= ONLY_A_PATH if query.one_word else 1 + PATH_IN_QUESTION * (1 - query.report)
    files = np.flatnonzero((rough > 0) & (corpus.unit_count[corpus.text_of_file] > 0))
    # Shrinking by role, not subtracting, lets a strong match in a test in before a faint one in the source.
    files = files[np.argsort(-(rough * np.exp(role / ROLE_SOFTNESS))[files], kind="stable")]
    files = _first_of_each_text(corpus, files, round(CANDIDATES.at(query.report)))
    if query.report > 0:
        by_text["title"] = _sum(matched.body, matched.title_weights * matched.body.text_idf, corpus.texts)
    if query.report < 1:
        by_text["share"] = _share(matched, role[corpus.first_file] == 0)
    signals = {name: scaled(values[corpus.text_of_file[files]]) for name, values in by_text.items()}
    return Candidates(files, {**signals, "place": place[files], "history": history[files]}, role[files], places)


def _first_of_each_text(corpus: Corpus, files: Ints, count: int) -> Ints:
    firsts: dict[int, int] = {}
    for file in files:
        firsts.setdefault(int(corpus.text_of_file[file]), int(file))
        if len(firsts) == count:
            break
    return np.array(sorted(firsts.values()), np.intp)


def _relative(lengths: Floats | Ints) -> Floats:
    relative: Floats = lengths * (len(lengths) / (lengths.sum() or 1))
    return relative


def _sum(field: Field, weights: Floats, texts: int) -> Floats:
    postings = field.texts.where((weights > 0)[field.texts.key])
    return totals(postings.unit, weights[postings.key], texts)


def _bm25(field: Field, weights: Floats, lengths: Floats | Ints, saturation: float, by_length: float) -> Floats:
    key, text, times = field.texts
    # In place, because a report has millions of postings on a large tree.
    values = (saturation * (1 - by_length + by_length * _relative(lengths)))[text]
    values += times
    np.divide(times, values, out=values)
    values *= (weights * field.text_idf)[key]
    return totals(text, values, len(lengths))


def _share(matched: Matched, welcome: NDArray[np.bool_]) -> Floats:
    """Each text's share of the uses of the query's words. Tests and docs take nothing from the source's share."""
    key, text, times = matched.body.texts
    size = len(matched.terms)
    uses = np.where(welcome[text], np.bincount(key, times * welcome[text], size)[key], np.bincount(key, times)[key])
    return totals(text, matched.weights[key] * np.sqrt(times / (uses + UNSEEN_USES)), len(welcome))


def _places(corpus: Corpus, query: ParsedQuery) -> tuple[Floats, list[tuple[FileMention, list[int]]]]:
    """How strongly the query points at each file, and the files that each mention surely means.

    A path that the writer chose counts in full, a bare file name half, and a frame by how near the end it is.
    """
    values = np.zeros(len(corpus.text_of_file))
    sure = []
    frames = 0
    endings = {path: corpus.paths.ending(path) for path in {place.path for place in query.places}}
    for place in reversed(query.places):
        files, depth = endings[place.path]
        whole = depth > 1 or depth == place.path.count("/") + 1 or any("/" not in corpus.paths.paths[f] for f in files)
        if not files or (place.frame and not whole):
            continue
        frames += place.frame
        value = LAST_FRAME / frames**0.5 if place.frame else 1.0 if depth > 1 else BARE_NAME
        values[files] = np.maximum(values[files], value / len(files))
        if whole:
            sure.append((place, files))
    if len(query.name) > 1:
        files, depth = corpus.paths.module(query.name)
        if depth > 1:
            values[files] = 1 / len(files)
    return values, sure
