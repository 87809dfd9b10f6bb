"""Says how likely each line of a hit is to be the one that a search was after."""

from collections.abc import Collection, Mapping, Sequence

from waypost.model.folding import LineKind, kinds_of

# Roughly how often a fix changes a line of each kind, beside an average line of the same function.
_BY_KIND: dict[LineKind, float] = {
    "closer": 0.4,
    "blank": 0.5,
    "comment": 0.55,
    "logging": 0.55,
    "other": 1.0,
    "exit": 1.1,
    "condition": 1.3,
    "call": 1.4,
}
# The best matching line is worth this many that match nothing.
_MATCH = 8.0
# A line shares in a neighbour's match by this factor for each line between them.
_DECAY = 0.8
_MAX_TERMS = 16
# In a class, the lines that name its members.
_MEMBER = 4.0


def by_terms(lines: Sequence[str], terms: Mapping[str, float], members: Collection[int] = ()) -> list[float]:
    """Shares that sum to 1, by each line's kind and the query's terms on and near it. `members` are positions."""
    lowered = [line[:400].lower() for line in lines]
    matches = [0.0] * len(lines)
    for term, weight in sorted(terms.items(), key=lambda item: -item[1])[:_MAX_TERMS]:
        # A stem such as `verifi` is spelled `verify` too.
        stem = term.removesuffix("i") or term
        found = [position for position, line in enumerate(lowered) if stem in line]
        for position in found:
            # A word that stands all over the span says little of any one line.
            matches[position] += weight / len(found) ** 0.5
    near = _spread(matches)
    best = max(near, default=0.0) or 1.0
    worth = [_BY_KIND[kind] * (1 + _MATCH * each / best) for kind, each in zip(kinds_of(lines), near, strict=True)]
    for position in members:
        worth[position] *= _MEMBER
    return _shares(worth)


def by_nearness(lines: Sequence[str], position: int) -> list[float]:
    """Shares that sum to 1: half for being in the span at all, and half for being near the line at `position`."""
    near = _shares(_spread([float(each == position) for each in range(len(lines))]))
    anywhere = _shares([_BY_KIND[kind] for kind in kinds_of(lines)])
    return [(one + other) / 2 for one, other in zip(near, anywhere, strict=True)]


def _spread(values: Sequence[float]) -> list[float]:
    """Each value, plus what reaches it from the others."""
    spread = list(values)
    for positions in (range(len(values)), reversed(range(len(values)))):
        carried = 0.0
        for position in positions:
            spread[position] += carried
            carried = (carried + values[position]) * _DECAY
    return spread


def _shares(values: Sequence[float]) -> list[float]:
    total = sum(values)
    return [each / total for each in values]
