"""Shares one room among the passages that a call reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from waypost.model.evidence import Freshness, Passage
from waypost.render.budget import Budget
from waypost.render.fit import Piece, fit, folded, share
from waypost.replies.folded_reads import fit_around, fit_skeleton, is_long_function
from waypost.replies.hit_list import Search, domain_remark, fit_page, page_of, search_summary
from waypost.replies.queries import HitList
from waypost.replies.reader import Reader

OUTDATED = {"changed": "Changed since that version; this is today's text.", "moved": "Moved; the text is the same."}
# A header and a line or two. With less each, a batch serves its first locators and names the others.
_MIN_SHARE = 60


class Read(NamedTuple):
    """A locator that has been opened."""

    asked: str
    passage: Passage
    freshness: Freshness
    matches: Sequence[int] = ()
    """If only the parts around a pattern are wanted, the lines that match it."""
    skeleton: bool = False


def fit_reads(reader: Reader, reads: Sequence[Read], room: Budget, spare: Budget) -> dict[int, Piece]:
    """The piece of each read that gets room, by its position. If some get none, `spare` is left to say so."""
    fitted = _share(reader, reads, room)
    if len(fitted) < len(reads):
        room = room.less(spare)
        fitted = _share(reader, reads[: max(1, room.tokens // _MIN_SHARE)], room)
    return fitted


def _share(reader: Reader, reads: Sequence[Read], room: Budget) -> dict[int, Piece]:
    pieces = share([each.passage for each in reads], room, lambda at, part: _fit(reader, reads[at], part))
    shown: dict[str, set[int]] = {}
    # The longest first, so that a span is sent in one piece and what it holds is left out.
    for position in sorted(pieces, key=lambda at: -len(pieces[at].lines)):
        piece, read = pieces[position], reads[position]
        known = shown.setdefault(piece.passage.locator.base, set())
        if piece.lines & known and not piece.rest:
            new = piece.lines - known
            text = folded(piece.passage, new, "its other lines are in this reply", mark_gaps=False).text
            text = "\n".join(filter(None, (OUTDATED.get(read.freshness.status), text)))
            if room.holds(text if at == position else each.text for at, each in pieces.items()):
                pieces[position] = replace(piece, text=text)
        known |= piece.lines
    return pieces


def _fit(reader: Reader, read: Read, room: Budget) -> Piece | None:
    passage, lines = read.passage, [OUTDATED.get(read.freshness.status, "")]
    if isinstance(passage, HitList) and not passage.locator.lines:
        lines += [search_summary(passage, room.tokens), domain_remark(passage, room.part(4))]
        listed = fit_page(Search(passage, page_of(passage, None, reader), limited=True), room.after(*lines))
        piece = listed.piece if listed else None
    elif read.matches:
        piece = fit_around(passage, read.matches, room.after(*lines))
    elif read.skeleton:
        piece = fit_skeleton(passage, room.after(*lines))
    else:
        piece = fit(passage, room.after(*lines))
        if piece and (piece.rest or piece.view) and is_long_function(passage):
            label = "too long, so its skeleton: read lines as #L1-20, or ?around=REGEX"
            bones = fit_skeleton(passage, room.after(*lines), label)
            piece = replace(bones, for_programs=piece) if bones else piece
    return piece and replace(piece, text="\n".join((*filter(None, lines), piece.text)))
