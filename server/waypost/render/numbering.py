"""Prints a file's lines so that a reader can tell each one's number, and which lines were left out."""

import re
from collections.abc import Collection, Mapping

from waypost.model.folding import runs_of

# Every tenth line carries its number: about 2% more tokens, where numbering all would cost 20%.
_INTERVAL = 10
# Up to here the header's range is near enough.
_SHORT = 15
_LOOKS_NUMBERED = re.compile(r"\d+\||… L\d")


def numbered(lines: Mapping[int, str], kept: Collection[int] | None = None, *, mark_gaps: bool = True) -> str:
    """The `kept` lines, by default all, unchanged but for a `120|` before some.

    What is left out becomes a row such as `… L12-40`; or without `mark_gaps`, a jump in the numbers.
    """
    shown = [number for number in lines if kept is None or number in kept]
    gaps = {run.start: run for run in runs_of(lines.keys() - set(shown))} if mark_gaps else {}
    # Where the text itself looks numbered, only a number on every line is unambiguous.
    every = any(_LOOKS_NUMBERED.match(lines[number]) for number in shown)
    rows, expected, known = [], next(iter(lines), 0), next(iter(lines), 0)
    for number in sorted((*shown, *gaps)):
        if gap := gaps.get(number):
            rows.append(f"… {gap}")
            expected = known = gap.end + 1
            continue
        is_due = len(shown) > _SHORT and not number % _INTERVAL and number - known >= _INTERVAL // 2
        if every or is_due or number != expected:
            rows.append(f"{number}|{lines[number]}")
            known = number
        else:
            rows.append(lines[number])
        expected = number + 1
    return "".join(f"{row}\n" for row in rows)
