"""Compares two texts line by line, in bounded time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from waypost.model.text import split_lines

# difflib is quadratic, so a changed region with more pairs of lines than this is first cut at lines that occur once.
_MAX_UNCUT_PAIRS = 300**2
# A part that is still larger than this counts as replaced as a whole.
_MAX_ALIGNED_PAIRS = 3000**2

Step = tuple[str, int, int, int, int]
"""`equal`, `replace`, `delete` or `insert`, with its start and end in the old lines and in the new."""


def alignment(old: list[str], new: list[str]) -> list[Step]:
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    is_large = (old_end - head) * (new_end - head) > _MAX_UNCUT_PAIRS
    steps: list[Step] = [("equal", 0, head, 0, head)]
    for i, j in _anchors(old[head:old_end], new[head:new_end]) if is_large else ():
        steps += _aligned(old, new, steps[-1][2], head + i, steps[-1][4], head + j)
        steps.append(("equal", head + i, head + i + 1, head + j, head + j + 1))
    steps += _aligned(old, new, steps[-1][2], old_end, steps[-1][4], new_end)
    return [*steps, ("equal", old_end, len(old), new_end, len(new))]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """As in a patience diff: the places of the most lines that occur once in each text, and in the same order."""
    in_old, in_new, places = Counter(old), Counter(new), {line: j for j, line in enumerate(new)}
    ends: list[int] = []
    before: dict[int, tuple[int, int]] = {}
    for i, line in enumerate(old):
        if in_old[line] == in_new[line] == 1:
            length = bisect_left(ends, places[line])
            before[places[line]] = (i, ends[length - 1] if length else -1)
            ends[length : length + 1] = [places[line]]
    anchors, j = [], ends[-1] if ends else -1
    while j >= 0:
        anchors.append((before[j][0], j))
        j = before[j][1]
    return anchors[::-1]


def _aligned(old: list[str], new: list[str], a: int, b: int, c: int, d: int) -> list[Step]:
    """The steps from `old[a:b]` to `new[c:d]`."""
    if old[a:b] == new[c:d]:
        return [("equal", a, b, c, d)]
    if not 1 < (b - a) * (d - c) <= _MAX_ALIGNED_PAIRS:
        return [("insert" if a == b else "delete" if c == d else "replace", a, b, c, d)]
    steps = SequenceMatcher(None, old[a:b], new[c:d]).get_opcodes()
    return [(kind, a + i, a + j, c + k, c + m) for kind, i, j, k, m in steps]


def unified(
    old_text: str, new_text: str, context: int = 2, offset: int = 0, label: Callable[[list[Step]], str] | None = None
) -> list[str]:
    """The hunks of a unified diff. `offset` lines stand above both texts, and `label` names a hunk by its steps."""
    old, new = split_lines(old_text), split_lines(new_text)
    rows = []
    for changes in _hunks(alignment(old, new), context):
        before, after = min(context, changes[0][1]), min(context, len(old) - changes[-1][2])
        old_start, old_end = changes[0][1] - before, changes[-1][2] + after
        new_start, new_end = changes[0][3] - before, changes[-1][4] + after
        place = f"@@ -{_range(old_start, old_end, offset)} +{_range(new_start, new_end, offset)} @@"
        rows.append(f"{place} {label(changes)}".rstrip() if label else place)
        position = old_start
        for _, a, b, c, d in changes:
            rows += [f" {line}" for line in old[position:a]]
            rows += [*(f"-{line}" for line in old[a:b]), *(f"+{line}" for line in new[c:d])]
            position = b
        rows += [f" {line}" for line in old[position:old_end]]
    return rows


def _hunks(steps: list[Step], context: int) -> Iterator[list[Step]]:
    hunk: list[Step] = []
    for step in steps:
        if step[0] == "equal":
            continue
        if hunk and step[1] - hunk[-1][2] > 2 * context:
            yield hunk
            hunk = []
        hunk.append(step)
    if hunk:
        yield hunk


def _range(start: int, end: int, offset: int) -> str:
    return f"{start + offset + (end > start)},{end - start}"
