"""Says, for each hit of a search, how likely it is that its code is wanted."""

import re
from collections.abc import Sequence

from waypost.model.file_class import Role, classify
from waypost.replies.hit_list import Search
from waypost.search.findings import Hit

# An exact search says where, and is worth less code than a ranked one: this share of a certain hit, for all its hits.
_EXACT_CHANCE = {"text": 0.175, "regex": 0.175, "callers": 0.135, "references": 0.115, "implementations": 0.195}
# With more hits than this, an exact search gives only its list.
MAX_EXACT_HITS = 12
_DEFINITION, _ASIDE = 3.0, 0.2

# The hits that a short query names share at least this chance, unless they are long.
_NAMED, _NAMED_LINES = 0.6, 120
# A pasted report names much in passing.
_SHORT_QUERY = 300
# Beside a hit that is named or this likely, the unlikely ones keep a part of their chance: they are seldom read.
_LEADING, _UNLIKELY, _RIVALS = 0.4, 0.12, 0.5
# A word that can only be a name: one with an underscore or a capital, other than the capital that opens a sentence.
_NAME = re.compile(r"(?<![\w$])(?:[\w$]*_[\w$]*|[\w$]+[A-Z][\w$]*|(?<=[^.!?] )[A-Z][\w$]+)")


def chances(search: Search) -> list[tuple[Hit, float]]:
    """The hits that may come with code, each with the chance that its code is wanted."""
    hits, findings = search.page.hits, search.listing.findings
    if search.mode == "ranked":
        return _of_ranking(hits, search.listing.query.text)
    if search.mode == "references":
        hits = [hit for hit in hits if hit.group == "definition"]
    elif search.mode not in _EXACT_CHANCE or findings.total > MAX_EXACT_HITS:
        return []
    # A call that is only guessed from its name gets code only where there is no other.
    hits = [hit for hit in hits if hit.note != "by name"] or hits
    weights = [(hit, _weight(hit)) for hit in hits[:MAX_EXACT_HITS] if hit.group != "generated"]
    total = max(1.0, sum(weight for _, weight in weights))
    return [(hit, _EXACT_CHANCE[search.mode] * weight / total) for hit, weight in weights]


def _weight(hit: Hit) -> float:
    if classify(hit.path).role & (Role.TEST | Role.DOC | Role.EXAMPLE | Role.DATA):
        return _ASIDE
    return _DEFINITION if hit.group == "definition" else 1.0


def _of_ranking(hits: Sequence[Hit], query: str) -> list[tuple[Hit, float]]:
    """The ranker's chances, raised for the best hit of each name that the query spells."""
    words = set(_NAME.findall(query)) if len(query) <= _SHORT_QUERY else set()
    named = {leaf: hit for hit in reversed(hits) if (leaf := hit.locator.name.rpartition(".")[2]) in words}
    leaders = [*named.values(), *(hit for hit in hits[:1] if hit.chance >= _LEADING)]

    def chance(hit: Hit) -> float:
        if hit in named.values() and hit.end_line - hit.start_line < _NAMED_LINES:
            return max(hit.chance, _NAMED / len(named))
        return hit.chance * (_RIVALS if leaders and hit not in leaders and hit.chance < _UNLIKELY else 1)

    return [(hit, chance(hit)) for hit in hits]
