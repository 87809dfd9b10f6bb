"""Looks a query up in the postings, and weighs each of its terms, names and phrases."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from waypost.index.postings.extract import NAME, OWNER, Keys, definition_key, phrase_keys
from waypost.index.postings.reader import Floats, Ints, Matches
from waypost.index.postings.terms import key_of, word_terms
from waypost.model.call import checkpoint
from waypost.search.ranked.arrays import idf_of
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.query import ParsedQuery

# "Seems" is as rare in code as "cookie", but nothing is named after it. This is how much that counts.
TOPICALITY = 0.2
# Added to the counts of that ratio, so that a rare word is taken to name one unit in ten.
UNSEEN_NAMES, UNSEEN_UNITS = 0.3, 3
# A mention of `get` or `Model` says less than one of `cycle_key`: the name's rarity, to this power.
NAME_IDF_POWER = 1.5
# The rarity, from 0 to 1, that is assumed where it is not known.
COMMON_NAME = 0.3
# `Field.clean` says which `clean` is meant, and counts this many times as much.
QUALIFIED = 2.5
MAX_PHRASES = 600


class Field(NamedTuple):
    """The postings of some keys, by unit and summed by text."""

    units: Matches
    texts: Matches
    """Its `unit` holds texts."""
    unit_counts: Ints
    """For each key, how many units have it."""
    text_idf: Floats


@dataclass(frozen=True)
class Matched:
    terms: list[str]
    weights: Floats
    title_weights: Floats
    idf: Floats
    """Of each term among units."""
    body: Field
    name: Field
    owner: Matches
    phrase: Field
    phrase_weights: Floats
    defined: Matches
    """Its keys are the query's `names`."""
    defined_weights: Floats

    @cached_property
    def worth(self) -> dict[str, float]:
        return dict(zip(self.terms, (self.weights * self.idf).tolist(), strict=True))

    @cached_property
    def term_weights(self) -> dict[str, float]:
        """The weight times IDF of each term that occurs in the corpus."""
        return {term: self.worth[term] for term, count in zip(self.terms, self.body.unit_counts, strict=True) if count}


def match(corpus: Corpus, query: ParsedQuery) -> Matched:
    terms, stress = list(query.terms), np.array(list(query.terms.values()))
    keys = np.array([key_of(term) for term in terms], np.uint64)
    kept = corpus.affordable(keys, stress)
    terms, stress, keys = [terms[each] for each in kept.tolist()], stress[kept], keys[kept]
    body, name = _field(corpus, keys), _field(corpus, keys ^ NAME)
    topical = ((name.unit_counts + UNSEEN_NAMES) / (body.unit_counts + UNSEEN_UNITS)) ** TOPICALITY
    units = int(corpus.unit_count.sum())
    idf = idf_of(body.unit_counts, units)

    phrases: dict[int, float] = {}
    for text, weight in query.passages:
        for key in dict.fromkeys(phrase_keys(text).tolist()):
            if key in phrases or len(phrases) < MAX_PHRASES:
                phrases[key] = phrases.get(key, 0) + weight
    phrase = _field(corpus, np.array(list(phrases), np.uint64))

    defined = corpus.find(np.array([definition_key(each) for each in query.names], np.uint64))
    relative = dict(zip(terms, (idf / idf_of(np.zeros(1, int), units)).tolist(), strict=True))
    mentions = [sure if query.name else sure * _name_worth(each, relative) for each, sure in query.names.items()]
    definitions = np.bincount(defined.key, corpus.paths.roles[corpus.file_of(defined.unit)] == 0, len(mentions))
    return Matched(
        terms=terms,
        weights=stress * topical,
        title_weights=np.array([query.title_terms.get(term, 0) for term in terms]) * topical,
        idf=idf,
        body=body,
        name=name,
        owner=corpus.find(keys ^ OWNER),
        phrase=phrase,
        phrase_weights=np.array(list(phrases.values())) * phrase.text_idf,
        defined=defined,
        defined_weights=np.array(mentions) / np.sqrt(np.maximum(definitions, 1)),
    )


def _field(corpus: Corpus, keys: Keys) -> Field:
    checkpoint()
    units = corpus.find(keys)
    texts = corpus.text_of_unit[units.unit]
    starts = _run_starts(texts, units.key)
    times = np.add.reduceat(units.times, starts, dtype=np.int32)
    by_text = Matches(units.key[starts], texts[starts], times)
    text_idf = idf_of(_counts(by_text.key, len(keys)), corpus.texts)
    return Field(units, by_text, _counts(units.key, len(keys)), text_idf)


def _counts(keys: Ints, size: int) -> Ints:
    """How often each key occurs. `np.bincount` would first widen millions of keys, which come in a few long runs."""
    starts = _run_starts(keys)
    return np.bincount(keys[starts], np.diff(starts, append=len(keys)), size).astype(int)


def _run_starts(*columns: Ints) -> Ints:
    """The rows that differ from the one before."""
    fresh = np.zeros(len(columns[0]), bool)
    fresh[:1] = True
    for column in columns:
        fresh[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(fresh)


def _name_worth(name: str, relative: dict[str, float]) -> float:
    """The weight of a mention of the name, by its IDF. One with no term of its own, such as `Q`, counts as common."""
    owner, _, leaf = name.rpartition(".")
    terms = word_terms(leaf)
    idf = relative.get(terms[0], COMMON_NAME) if terms else COMMON_NAME
    return float(idf**NAME_IDF_POWER) * (QUALIFIED if owner else 1)
