"""Fits a read that asks for a part of a long span: the lines around a pattern, or its skeleton."""

from collections.abc import Sequence
from dataclasses import replace

from waypost.model.errors import Invalid, NotFound, TooLarge
from waypost.model.evidence import Passage
from waypost.model.folding import skeleton
from waypost.model.locator import Lines
from waypost.model.symbols import FUNCTION_KINDS, VALUE_KINDS
from waypost.model.text import plural
from waypost.render.budget import Budget
from waypost.render.fit import Piece, fit, folded
from waypost.replies.source_file import SourceFile

# The lines shown before and after a match, most first: the first that fits is used.
_CONTEXTS = ((3, 6), (2, 3), (0, 1), (0, 0))
# From this length on, a function that does not fit steps down to its skeleton.
LONG_FUNCTION_LINES = 300


def check_foldable(passage: Passage) -> None:
    if passage.form != "text" or passage.ranges[0].start_column or passage.ranges[-1].end_column:
        raise Invalid("around and skeleton take whole lines of a text, such as a file. Read this without them.")


def matching_lines(passage: Passage, pattern: str) -> list[int]:
    """The numbers of the passage's lines that match. Raises if there are none."""
    from waypost.search.exact.matching import Regex, numbered

    try:
        matches = numbered(passage.text, Regex(pattern).starts(passage.text))
    except TimeoutError:
        raise TooLarge("The pattern took too long. Simplify it.") from None
    if not matches:
        raise NotFound("No line of it matches that pattern. Try another, or ?skeleton.")
    numbers = passage.line_numbers
    return [numbers[match.line - 1] for match in matches]


def fit_around(passage: Passage, matches: Sequence[int], room: Budget) -> Piece | None:
    """The matches with as much context as fits; else the first of them, and the way to the others."""
    file, span = SourceFile(passage), Lines(passage.ranges[0].start, passage.ranges[-1].end)

    def piece(count: int, before: int, after: int) -> Piece:
        near = {number for line in matches[:count] for number in range(line - before, line + after + 1)}
        kept = file.in_context({each for each in near if span.start <= each <= span.end}, span)
        if count == len(matches):
            return folded(passage, kept, plural(count, "match"))
        rest = str(passage.locator.over(Lines(matches[count], span.end)))
        return replace(folded(passage, kept, f"cut, {len(matches) - count} more matches are in {rest}"), rest=rest)

    most = min(len(matches), max(room.lines, 0), max(room.tokens, 0))
    for context in _CONTEXTS if most == len(matches) else ():
        if room.fits((whole := piece(most, *context)).text):
            return whole
    count = room.most(most, lambda count: piece(count, 0, 0).text)
    return piece(count, 0, 0) if count else None


def fit_skeleton(passage: Passage, room: Budget, label: str = "skeleton") -> Piece | None:
    """Signatures, conditions, calls and exits. If not all fit, repeats and the deepest go first."""
    file = SourceFile(passage)
    heads = {each.line for each in file.parse.symbols if each.kind not in VALUE_KINDS}
    bones = skeleton(file.lines, passage.line_numbers if passage.text else [], heads)
    if not bones:
        return fit(passage, room)

    def piece(count: int) -> Piece:
        left_out = len(bones) - count
        cut = f"cut: {left_out} more calls and exits need a larger budget or a range" if left_out else ""
        return folded(passage, {number for lines in bones[:count] for number in lines}, label, cut, mark_gaps=False)

    count = room.most(min(len(bones), max(room.tokens, 0)), lambda count: piece(count).text)
    return piece(count) if count else None


def is_long_function(passage: Passage) -> bool:
    """Whether it is a function whose first lines would say less of it than its skeleton."""
    span, leaf = passage.ranges[0], passage.locator.name.rpartition(".")[2]
    if not (passage.parse and leaf and len(passage.ranges) == 1 and span.end - span.start >= LONG_FUNCTION_LINES):
        return False
    return any(each.start == span.start and each.kind in FUNCTION_KINDS for each in passage.parse().with_leaf(leaf))
