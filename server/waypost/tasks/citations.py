"""Judges what a note cites: that it exists, is today's, was really seen, and is a source and not a summary."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from waypost.model.call import checkpoint
from waypost.model.errors import Invalid, Stale, WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Lines, parse_locator
from waypost.model.symbols import TYPE_KINDS
from waypost.model.text import count_lines
from waypost.render.failure import about, subject
from waypost.render.fence import inline
from waypost.replies.queries import HitList
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.model import Citation
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import keep_state, keep_text
from waypost.tasks.store.trace import Served, source_of
from waypost.tasks.view import TaskView

# Shorter than this, a quote is found anywhere and shows nothing.
MIN_QUOTE = 6
# Why a search serves the code around a hit.
HIT = "among the best hits"

_SECOND_HAND = {
    "report": "a worker's claim: read what it cites",
    "memory": "a memory: read what it cites",
    "stage": "a summary: cite the spans in it",
    "waypost": "a summary: cite the spans in it",
}
_LINE_NUMBER = re.compile(r"^\s*\d+(?:[:\-→|]|\t)", re.MULTILINE)
_ELISION = re.compile(r"\.\.\.|…")


@dataclass(frozen=True)
class Cited:
    passages: tuple[Passage, ...]
    """The spans that count as evidence."""
    passed_over: tuple[str, ...]
    """For each locator that is real but is no evidence, a sentence on why."""


def cite(
    reader: Reader,
    task: TaskView,
    locators: Sequence[str],
    quote: str = "",
    *,
    own: Collection[str] = (),
    lenient: bool = False,
) -> Cited:
    """Sort these into evidence and not. Raises for one that is invented, stale or unseen, or a quote not found.

    The agent wrote the files in `own`, and so has seen them. If `lenient`, what it was not served is only passed over.
    """
    passages = [_today(reader, locator, own) for locator in dict.fromkeys(locators)]
    places = [_find_quote(quote, each.text) if quote and each.form == "text" else None for each in passages]
    if quote and not any(places):
        raise _quote_missing(quote, passages)
    evidence, passed_over = {}, []
    for passage, place in zip(passages, places, strict=True):
        known = place or _is_in(passage, own) or _was_a_hit(reader, task, passage)
        try:
            reason = _indirect(reader, passage) or ("" if known else _unseen(task, passage))
        except Invalid:
            if not lenient:
                raise
            reason = "no evidence, since it was not served in this task"
        if reason:
            passed_over.append(f"{subject(str(passage.locator))} is {reason}.")
        else:
            span = _around(reader, passage, place) if place else passage
            evidence[span.versioned] = span
    return Cited(tuple(evidence.values()), tuple(passed_over))


def keep_citation(store: Store, reader: Reader, edits: Edits, passage: Passage) -> Citation:
    """Store a passage's text and the state of the worktree, and return the citation that refers to them."""
    task, state = edits.task, edits.now
    # It may be a part of what was served, or known only by a quote. If it changes, the gate shows how.
    reader.catalog.remember(passage)
    with store.writing():
        keep_state(store, task.id, state)
        text_id = keep_text(store, task.id, passage.text, passage.paths)
    return Citation(str(passage.versioned), task.record.stage, state.id, text_id)


def was_served(task: TaskView, passage: Passage) -> bool:
    """Whether this lead or worker was given all of today's text, in one piece or in several, under whatever names."""
    pieces = task.served(source_of(str(passage.locator)))
    same = [each.evidence for each in pieces if each.evidence.locator.endswith(f"@{passage.versioned.version}")]
    if passage.form != "text":
        return any(each.rest is None for each in same)
    if any(each.form == "text" for each in same):
        return True
    whole = passage.whole or passage.text
    covered = {line for each in pieces if each.evidence.form == "text" for line in _lines_today(task, each, whole)}
    lines = whole.split("\n")
    wanted = (line for span in passage.ranges for line in range(span.start, span.end + 1))
    return bool(covered) and all(line in covered or not lines[line - 1].strip() for line in wanted)


def _lines_today(task: TaskView, piece: Served, whole: str) -> range:
    """Where a piece's text stands now: where it stood, else the first place that has it."""
    text, start = task.text(piece.text_id), piece.evidence.start_line
    if not text or text not in whole:
        return range(0)
    if not whole.split("\n", start - 1)[-1].startswith(text):
        start = whole.count("\n", 0, whole.index(text)) + 1
    return range(start, start + count_lines(text))


def _is_in(passage: Passage, paths: Collection[str]) -> bool:
    return passage.locator.scheme == FILE and passage.locator.path in paths


def _was_a_hit(reader: Reader, task: TaskView, passage: Passage) -> bool:
    """Whether a search showed these lines as they are now; or some lines of this function, as a quote would."""
    place = passage.locator
    if task.worker or place.scheme != FILE or not place.fragment or passage.form != "text":
        return False
    whole, span = passage.whole or passage.text, passage.ranges[0]
    lines, shown = whole.split("\n"), set[int]()
    wanted = {number for number in range(span.start, span.end + 1) if "".join(lines[number - 1 : number]).strip()}
    for piece in task.served():
        evidence = piece.evidence
        if evidence.source_type == "query":
            rows = _rows_under(task.text(piece.text_id), place.base)
            shown |= {number for number, text in rows if number in wanted and _is_line(text, lines[number - 1])}
        elif evidence.why_selected == HIT and source_of(evidence.locator) == source_of(place.base):
            shown.update(_lines_today(task, piece, whole))
    if not shown & wanted:
        return False
    if place.lines:
        return shown >= wanted
    # A function that has changed since it was served whole must be read again, whichever of its lines still stand.
    earlier = (parse_locator(each.evidence.locator).bare() for each in task.served(source_of(place.base)))
    repo = reader.repos.get(place.repo, reader.scope)
    symbols = repo.index.parse(repo.gate.read(place.target, reader.scope)).symbols
    return place not in earlier and any(each.name == place.name and each.kind not in TYPE_KINDS for each in symbols)


def _rows_under(listing: str, file: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that a list of hits shows of one file."""
    inside = False
    for row in listing.split("\n"):
        if not re.match(r"[#\d\s]", row):
            inside = re.split(r"[ :#]", row)[0] == file
        if inside and (found := re.search(r"(?:^|[ :])(\d{1,9})[:|] ?(.+)", row)):
            yield int(found[1]), found[2]


def _is_line(shown: str, line: str) -> bool:
    return " ".join(shown.strip(" …").split()) in " ".join(line.split())


def _today(reader: Reader, locator: str, own: Collection[str] = ()) -> Passage:
    checkpoint()
    try:
        passage, freshness = reader.read(locator)
    except WaypostError as error:
        raise about(locator, error) from None
    if freshness.status == "changed" and not _indirect(reader, passage) and not _is_in(passage, own):
        raise Stale(f"{subject(locator)} is not today's version. Read it again: {inline([str(passage.locator)])}")
    return passage


def _indirect(reader: Reader, passage: Passage) -> str:
    """Why the passage is no direct evidence, or nothing."""
    locator = passage.locator
    if locator.scheme in _SECOND_HAND:
        return _SECOND_HAND[locator.scheme]
    if isinstance(passage, HitList):
        if passage.query.mode == "ranked":
            return "a ranked search: read the hit, and cite that"
        return "" if passage.findings.exhaustive else "an incomplete search: narrow its domain, or read the hits"
    if passage.source_type == "map" or passage.form in ("outline", "extract"):
        return "a summary: read the span itself"
    if locator.scheme == FILE and (reason := reader.why_outdated(locator.path)):
        return f"not current, {inline([reason])}: cite what is"
    return ""


def _unseen(task: TaskView, passage: Passage) -> str:
    """Why what was served of it does not count. Raises if nothing was, or only an older text."""
    # A run is the agent's own command, and it has seen the output go by.
    if (passage.locator.scheme == "run" and not task.worker) or was_served(task, passage):
        return ""
    name = subject(str(passage.locator))
    earlier = [each.evidence for each in task.served(source_of(str(passage.locator)))]
    if passage.form != "text" and any(each.locator.endswith(passage.versioned.version) for each in earlier):
        return "a list that was served only in part: read the rest, or narrow it"
    same = [each for each in earlier if parse_locator(each.locator).bare() == passage.locator]
    if same and same[-1].locator == str(passage.versioned):
        return f"known only by its {same[-1].form}, a summary: read the span itself"
    # A note may rest on a quote. A worker's report may not.
    or_quote = "" if task.worker else ", or add a quote of today's text"
    if same:
        raise Stale(f"{name} has changed since it was served. Read it again{or_quote}.")
    if earlier:
        raise Invalid(f"{name} was not served whole as it is now. Read it, or cite the part you read{or_quote}.")
    raise Invalid(f"{name} was not served in this task. Read it with task set{or_quote}.")


def _find_quote(quote: str, text: str) -> Lines | None:
    """The quote's lines within `text`. White space, elisions and other tools' line numbers do not count."""
    if len("".join(quote.split())) < MIN_QUOTE:
        raise Invalid(f"A quote needs at least {MIN_QUOTE} characters. Quote a whole line.")
    packed, plain = "".join(text.split()), _LINE_NUMBER.sub("", quote)
    for parts in ([quote], [plain], _ELISION.split(plain)):
        pieces = [piece for part in parts if (piece := "".join(part.split()))]
        if max(map(len, pieces), default=0) >= MIN_QUOTE and (found := _in_order(pieces, packed)):
            return Lines(_line_at(text, found[0]), _line_at(text, found[1] - 1))
    return None


def _in_order(pieces: Sequence[str], packed: str) -> tuple[int, int] | None:
    end = 0
    for piece in pieces:
        if (start := packed.find(piece, end)) < 0:
            return None
        end = start + len(piece)
    return packed.find(pieces[0]), end


def _line_at(text: str, offset: int) -> int:
    """The line of the character that stands at `offset` once all white space is taken out."""
    for number, line in enumerate(text.split("\n"), 1):
        if (offset := offset - len("".join(line.split()))) < 0:
            return number
    return count_lines(text)


def _quote_missing(quote: str, passages: Sequence[Passage]) -> Invalid:
    for passage in passages:
        if passage.whole and (lines := _find_quote(quote, passage.whole)):
            return Invalid(f"The quote is not in that span, but at {inline([str(passage.locator.over(lines))])}.")
    if not passages:
        return Invalid("A quote needs its place. Put the file's path in evidence.")
    return Invalid("The quote is not in today's text of that evidence. Quote it exactly, or read it again.")


def _around(reader: Reader, passage: Passage, quoted: Lines) -> Passage:
    """The span that a quote stands for: in a whole file, the function or section around it."""
    file = passage.locator
    if file.scheme != FILE or file.fragment:
        return passage
    repo = reader.repos.get(file.repo, reader.scope)
    symbol = repo.index.parse(repo.gate.read(file.target, reader.scope)).enclosing(quoted.start)
    if symbol and symbol.end >= quoted.end and symbol.kind not in TYPE_KINDS:
        return reader.open(file.named(symbol.name)) or passage
    return reader.open(file.over(quoted)) or passage
