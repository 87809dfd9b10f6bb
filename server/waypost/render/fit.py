"""Fits a passage to a budget: whole, else a smaller view of it, else cut with the way to the rest."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from waypost.model.evidence import Evidence, Passage, View
from waypost.model.folding import runs_of
from waypost.model.locator import Lines
from waypost.model.scope import Scope
from waypost.model.slicing import narrowed
from waypost.model.text import MASK, keep_lines, split_lines
from waypost.render.budget import Budget
from waypost.render.fence import fence
from waypost.render.numbering import numbered
from waypost.render.suspicion import addresses_agent, hides_text

# To be whole, a passage may take this part more than its share: a third.
_OVERDRAFT = 3


@dataclass(frozen=True)
class Piece:
    """A fenced part of a reply."""

    text: str
    passage: Passage
    """What was delivered: after a cut, only the part that was."""
    view: View | None = None
    """Shown in place of the passage's text."""
    rest: str | None = None
    kept: frozenset[int] | None = None
    """If the passage is folded, the lines that are shown."""
    for_programs: "Piece | None" = None
    """What the result fields hold instead, where a program must be able to page through the whole text."""

    @property
    def lines(self) -> frozenset[int]:
        """The lines of a file that it shows whole."""
        passage = self.passage
        if self.view or not passage.parse or passage.ranges[0].start_column or passage.ranges[-1].end_column:
            return frozenset()
        return frozenset(passage.line_numbers) if self.kept is None else self.kept

    @property
    def flags(self) -> tuple[str, ...]:
        return _flags(self.passage, self.view.text if self.view else self.passage.text)

    @property
    def sent_lines(self) -> list[tuple[str, int, str]]:
        """Each of `lines` with its file's locator and its text."""
        shown, file = self.lines, self.passage.locator.base
        return [(file, number, text) for number, text in _by_number(self.passage).items() if number in shown]

    @cached_property
    def parts(self) -> list[Passage]:
        """What counts as served: the passage, or of a folded one each run of lines that is shown."""
        if self.kept is None:
            return [self.passage]
        lines = dict(zip(self.passage.line_numbers, keep_lines(self.passage.text), strict=False))
        return [
            narrowed(self.passage, run, "".join(lines[number] for number in range(run.start, run.end + 1)))
            for run in runs_of(self.kept)
        ]

    def evidence(self, scope: Scope, why: str) -> list[Evidence]:
        return [self._evidence(part, scope, why) for part in self.parts]

    def _evidence(self, passage: Passage, scope: Scope, why: str) -> Evidence:
        text = self.view.text if self.view else passage.text
        return Evidence(
            source_type=passage.source_type,
            locator=str(passage.versioned),
            observed_revision=passage.revision,
            content_sha256=hashlib.sha256(text.encode("utf-8", "replace")).hexdigest(),
            observed_at=datetime.now(UTC).isoformat(timespec="seconds"),
            scope=scope.label,
            why_selected=why,
            tier=passage.tier,
            trust=passage.trust,
            text=text,
            start_line=passage.ranges[0].start,
            end_line=passage.ranges[-1].end,
            form=self.view.form if self.view else passage.form,
            flags=_flags(passage, text),
            rest=self.rest,
            paths=() if self.view else passage.paths,
        )


def fit(passage: Passage, budget: Budget) -> Piece | None:
    """The most of `passage` that fits, or None if not even a header and a few words do."""
    return next((piece for piece in _attempts(passage, budget) if piece and budget.fits(piece.text)), None)


def share(passages: Sequence[Passage], room: Budget, fitted: Callable[[int, Budget], Piece | None]) -> dict[int, Piece]:
    """Even shares, the smallest passage first so that what it leaves passes on. Both go by a passage's position."""
    pieces = {}
    for turn, position in enumerate(sorted(range(len(passages)), key=lambda each: len(passages[each].text))):
        part = room.part(len(passages) - turn)
        piece = fitted(position, part)
        # A span that a little more room would finish gets it, at the cost of the longer ones, which are cut anyway.
        if piece and piece.rest and (whole := fitted(position, part.plus(part.part(_OVERDRAFT)).inside(room))):
            piece = piece if whole.rest else whole
        if piece:
            pieces[position] = piece
            room = room.after(piece.text)
    # An outline may leave much of its share, so those that were stepped down or cut get a turn at what is left.
    for position, earlier in pieces.items() if len(passages) > 1 else ():
        if (earlier.rest or earlier.view or earlier.kept) and (piece := fitted(position, room.with_back(earlier.text))):
            pieces[position] = piece
            room = room.with_back(earlier.text).after(piece.text)
    return pieces


def _attempts(passage: Passage, budget: Budget) -> Iterator[Piece | None]:
    if len(passage.text) <= budget.size:
        yield piece_of(passage)
    for view in passage.views():
        yield piece_of(passage, view)
        if view.rest:
            yield _cut_view(passage, view, budget)
    yield _cut_at_line(passage, budget)
    yield _cut_in_line(passage, budget)


def _cut_view(passage: Passage, view: View, budget: Budget) -> Piece | None:
    lines = split_lines(view.text)

    def first(count: int) -> Piece:
        rest = str(view.rest(count)) if view.rest else None
        return piece_of(passage, replace(view, text="\n".join(lines[:count])), rest)

    count = budget.most(min(len(lines) - 1, budget.tokens), lambda count: first(count).text)
    return first(count) if count > 0 else None


def _cut_at_line(passage: Passage, budget: Budget) -> Piece | None:
    span, last = passage.ranges[0], passage.ranges[-1]
    lines = keep_lines(passage.text[: max(budget.size, 0)])

    def first(count: int) -> Piece:
        shown = Lines(span.start, span.start + count - 1, span.start_column)
        rest = Lines(shown.end + 1, last.end, None, last.end_column)
        return _part(passage, shown, "".join(lines[:count]), rest)

    # The last of these lines is either incomplete, or ends a text that is known not to fit.
    count = budget.most(min(len(lines) - 1, span.end - span.start + 1), lambda count: first(count).text)
    return first(count) if count > 0 else None


def _cut_in_line(passage: Passage, budget: Budget) -> Piece | None:
    span, last = passage.ranges[0], passage.ranges[-1]
    line = passage.text[: max(budget.size, 0)].partition("\n")[0]
    column = span.start_column or 1

    def first(count: int) -> Piece:
        shown = Lines(span.start, span.start, column, column + count - 1)
        return _part(passage, shown, line[:count], Lines(span.start, last.end, column + count, last.end_column))

    count = budget.most(len(line) - 1, lambda count: first(count).text)
    return first(count) if count > 0 else None


def _part(passage: Passage, shown: Lines, text: str, rest: Lines) -> Piece:
    part = narrowed(passage, shown, text)
    return piece_of(part, None, str(part.locator.over(rest)))


def piece_of(passage: Passage, view: View | None = None, rest: str | None = None) -> Piece:
    """The passage, or a view of it, in its fence, whatever its size."""
    text = view.text if view else passage.text
    # A part of a brief may begin inside one of its fences.
    if _is_own_brief(passage) and not passage.locator.lines:
        return Piece(text.removesuffix("\n"), passage)
    remarks = list(_flags(passage, text))
    if view and view.form != "list":
        remarks.insert(0, f"{view.form}: {view.hint}" if view.hint else view.form)
    elif view and view.hint:
        remarks.insert(0, view.hint)
    elif not text and not remarks:
        remarks.append("empty")
    if rest:
        remarks.append(f"cut, the rest is {rest}")
    is_numbered = passage.parse and passage.trust != "rule" and not view and text
    return Piece(_fenced(passage, numbered(_by_number(passage)) if is_numbered else text, remarks), passage, view, rest)


def folded(passage: Passage, kept: Collection[int], *remarks: str, mark_gaps: bool = True) -> Piece:
    """Those lines of a file's passage that are `kept`, in its fence."""
    lines = _by_number(passage)
    shown = frozenset(lines.keys() & kept)
    flags = _flags(passage, "\n".join(lines[number] for number in sorted(shown)))
    text = _fenced(passage, numbered(lines, shown, mark_gaps=mark_gaps), [*filter(None, remarks), *flags])
    return Piece(text, passage, kept=shown if len(shown) < len(lines) else None)


def _by_number(passage: Passage) -> dict[int, str]:
    return dict(zip(passage.line_numbers, split_lines(passage.text), strict=False))


def _fenced(passage: Passage, body: str, remarks: Sequence[str]) -> str:
    """The body under a header: its trust unless that is `source`, its locator, a name's lines, and remarks."""
    header: list[str] = [passage.trust] if passage.trust not in ("rule", "source") else []
    header.append(str(passage.versioned))
    if passage.locator.name and passage.parse:
        header.append(",".join(map(str, passage.ranges)))
    heading = " ".join(header) + (f" ({'; '.join(remarks)})" if remarks else "")
    return fence(body, heading, "rule" if passage.trust == "rule" else "data")


def _is_own_brief(passage: Passage) -> bool:
    """A worker is meant to follow its brief, whose evidence has fences of its own."""
    return passage.source_type == "brief" and passage.trust == "reference"


def _flags(passage: Passage, body: str) -> tuple[str, ...]:
    masked = (f"credentials are shown as {MASK}",) if MASK in body else ()
    may_instruct = passage.trust == "rule" or _is_own_brief(passage)
    return (*passage.flags, *masked, *(() if may_instruct else addresses_agent(body)), *hides_text(body))
