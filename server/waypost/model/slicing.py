"""Cuts line ranges out of a passage, and follows a range through edits."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from waypost.model.diffing import alignment
from waypost.model.errors import NotFound
from waypost.model.evidence import Passage
from waypost.model.locator import Lines
from waypost.model.text import count_lines, keep_lines, plural, version_of

# The most lines compared in one search for a range within a rewritten region.
_MAX_COMPARED_LINES = 4000
# The most characters hashed in one search for a range that may have moved.
_MAX_HASHED = 500_000_000


def has_version(text: str, version: str) -> bool:
    """A file's last line gains a line end when text is added after it, which does not change that line."""
    twin = text[:-1] if text.endswith("\n") else text + "\n"
    return version_of(text).startswith(version) or version_of(twin).startswith(version)


def narrowed(passage: Passage, lines: Lines, text: str) -> Passage:
    """The part of `passage` that stands at `lines` of its whole source and has this text."""
    return replace(
        passage,
        locator=passage.locator.over(lines),
        text=text,
        version="",
        ranges=(lines,),
        whole=passage.text if passage.whole is None else passage.whole,
        views=tuple,
    )


def sliced(whole: Passage, lines: Lines) -> Passage:
    """`lines` of a whole source. A range that runs past the end stops there."""
    total = count_lines(whole.text)
    if lines.start > max(total, 1):
        raise NotFound(f"It has only {plural(total, 'line')}. Ask for a range within #L1-{max(total, 1)}.")
    if lines.end > total:
        lines = Lines(lines.start, max(total, 1), lines.start_column)
    below = whole.text.split("\n", lines.end)[lines.end :]
    head = whole.text[: len(whole.text) - sum(map(len, below))]
    chosen = keep_lines(head)[lines.start - 1 :] or [""]
    if lines.end_column:
        chosen[-1] = chosen[-1][: lines.end_column]
    if lines.start_column:
        chosen[0] = chosen[0][lines.start_column - 1 :]
    return narrowed(whole, lines, "".join(chosen))


def find_range(text: str, lines: Lines, version: str) -> Lines | None:
    """The range of the same length nearest to `lines` whose text has `version`. It needs no snapshot."""
    length = lines.end - lines.start + 1
    starts = [0, *accumulate(map(len, keep_lines(text)))]
    hashed = 0
    for first in sorted(range(len(starts) - length), key=lambda first: abs(first + 1 - lines.start)):
        window = text[starts[first] : starts[first + length]]
        if has_version(window, version):
            return Lines(first + 1, first + length)
        hashed += len(window)
        if hashed > _MAX_HASHED:
            break
    return None


def follow_range(old_text: str, new_text: str, lines: Lines) -> Lines | None:
    """Where `lines` of the old text stand in the new one, or None if they were deleted or cannot be told."""
    old, new = keep_lines(old_text), keep_lines(new_text)
    first, last = lines.start - 1, lines.end
    placed: list[int] = []
    for kind, old_start, old_end, new_start, new_end in alignment(old, new):
        low, high = max(first, old_start), min(last, old_end)
        if low >= high or kind == "delete":
            continue
        if kind == "equal":
            placed += [new_start + low - old_start, new_start + high - old_start]
        elif (low, high) == (old_start, old_end) and (high - low < len(old) or _alike(old, new)):
            placed += [new_start, new_end]
        elif like := _most_alike(old[low:high], new[new_start:new_end]):
            placed += [new_start + like[0], new_start + like[1]]
    return Lines(min(placed) + 1, max(placed)) if placed else None


def _most_alike(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """The window of `new` that reads most like `old`, if any reads much like it."""
    if len(old) * len(new) > _MAX_COMPARED_LINES:
        return None
    windows = [(start, min(start + len(old), len(new))) for start in range(max(1, len(new) - len(old) + 1))]
    best = max(windows, key=lambda window: _likeness(old, new[slice(*window)]))
    return best if _alike(old, new[slice(*best)]) else None


def _alike(old: list[str], new: list[str]) -> bool:
    return _likeness(old, new) >= 0.6


def _likeness(old: list[str], new: list[str]) -> float:
    return SequenceMatcher(None, "".join(old).split(), "".join(new).split()).quick_ratio()
