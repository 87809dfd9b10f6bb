"""Whether a name occurs in the corpus at all, and which defined names are close to one that does not."""

import re
import string
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from waypost.index.postings.extract import NAME, OWNER, definition_key, folded
from waypost.index.postings.reader import Ints
from waypost.index.postings.terms import MAX_WORD, key_of, word_terms
from waypost.model.scope import Scope
from waypost.search.ranked.corpus import Corpus

NEAR_NAMES = 5
# Below this likeness of spelling a suggestion is noise.
LEAST_LIKENESS = 0.62
# A test is named after what it tests, which is the better suggestion.
ROLE_PENALTY = 0.15
# Each file that is looked into costs a read, and past this many the answer hardly changes.
OPENED_FILES = 24
# More than all but the largest classes have.
MEMBERS = 200


def is_defined(corpus: Corpus, name: Sequence[str]) -> bool:
    """Whether the last part of `name` is defined, in any naming style."""
    return len(corpus.find(np.array([definition_key(name[-1], exact=False)], np.uint64)).unit) > 0


def occurs(corpus: Corpus, word: str, scope: Scope) -> bool:
    """Whether some file spells `word`, in any naming style. Terms are stems, so the files have the last word."""
    terms = word_terms(word)
    if not terms:
        return True
    if terms[0] in corpus.paths.stems.by_term or terms[0] in corpus.paths.module_folders.by_term:
        return True
    files = corpus.files_holding(corpus.find(np.array([key_of(terms[0])], np.uint64)).unit)
    spelled = re.compile("_*".join(map(re.escape, folded(word))) + r"(?![a-z0-9])")
    documents = (corpus.read(file, scope) for file in files[:OPENED_FILES].tolist())
    return len(files) > OPENED_FILES or any(each and spelled.search(each.text.lower()) for each in documents)


def nearest(corpus: Corpus, name: str, owner: str = "") -> list[str]:
    """The defined names most like `name`, nearest first. Those in a class called `owner` are all considered."""
    wanted = folded(name)[:MAX_WORD]
    units = np.concatenate([_one_edit_away(corpus, wanted), _members(corpus, owner), _sharing_parts(corpus, name)])
    texts, firsts = np.unique(corpus.text_of_unit[units], return_index=True)
    likeness: dict[str, float] = {}
    for text in texts[np.argsort(firsts)][:OPENED_FILES]:
        file = int(corpus.first_file[text])
        symbols = corpus.parse(file).symbols
        penalty = ROLE_PENALTY if corpus.paths.roles[file] else 0
        for position in corpus.units["symbol"][units[corpus.text_of_unit[units] == text]].tolist():
            if position >= 0 and symbols[position].kind not in ("section", "cell"):
                leaf = symbols[position].leaf
                likeness[leaf] = max(
                    likeness.get(leaf, 0), SequenceMatcher(None, wanted, folded(leaf)).ratio() - penalty
                )
    near = [leaf for leaf, alike in likeness.items() if alike >= LEAST_LIKENESS and leaf != name]
    return sorted(near, key=lambda leaf: (-likeness[leaf], leaf))[:NEAR_NAMES]


def _one_edit_away(corpus: Corpus, name: str) -> Ints:
    """The units that define `name` with one letter dropped, added, changed or swapped."""
    letters = ["", *string.ascii_lowercase]
    cuts = [(name[:at], name[at:]) for at in range(len(name) + 1)]
    edits = {head + letter + rest for head, tail in cuts for letter in letters for rest in (tail, tail[1:])}
    edits |= {head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1}
    units = corpus.find(np.array([definition_key(edit, exact=False) for edit in edits], np.uint64)).unit
    return corpus.in_order(units, np.zeros(len(units)))


def _members(corpus: Corpus, owner: str) -> Ints:
    units = corpus.find(np.array([key_of(term) for term in word_terms(owner)[:1]], np.uint64) ^ OWNER).unit
    return corpus.in_order(units, (corpus.paths.roles[corpus.file_of(units)] == 0) * 1.0)[:MEMBERS]


def _sharing_parts(corpus: Corpus, name: str) -> Ints:
    """The units whose names share the most, and the rarest, parts with `name`."""
    keys = np.array([key_of(term) for term in dict.fromkeys(word_terms(name))], np.uint64)
    key, unit, _ = corpus.find(keys ^ NAME)
    units, which = np.unique(unit, return_inverse=True)
    idf = np.log(2 + len(units) / np.bincount(key)[key])
    shared = np.bincount(which, idf) / (len(keys) + corpus.units["name_length"][units])
    return corpus.in_order(units, shared)[: 2 * OPENED_FILES]
