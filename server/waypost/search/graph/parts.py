"""Counts the lines that a reply does not list, each count with the locator that lists exactly its lines."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from waypost.model.errors import Invalid
from waypost.model.locator import Locator, escape
from waypost.model.scope import Scope
from waypost.search.graph.mentions import Kind, Mention

GUESSES = "guesses"


class Part(NamedTuple):
    """Some of a name's lines. A query lists them alone when it ends in `;` and the part's name."""

    reason: str
    """What follows their number in a summary."""
    kinds: tuple[Kind, ...]


PARTS = {
    GUESSES: Part("by name only", (Kind.GUESS,)),
    "unparsed": Part("in templates or unparsed code", (Kind.UNPARSED,)),
    "uses": Part("using it without a call", (Kind.USE,)),
    "words": Part("in other code", (Kind.WORD,)),
    "elsewhere": Part("about namesakes", (Kind.ELSEWHERE,)),
    "definitions": Part("defining it", (Kind.DEFINITION, Kind.OVERRIDE)),
    "imports": Part("importing it", (Kind.IMPORT,)),
    "data": Part("in config or data", (Kind.DATA,)),
    "text": Part("in comments, strings or docs", (Kind.STRING, Kind.COMMENT, Kind.DOC)),
    "generated": Part("in generated files", (Kind.GENERATED,)),
    "longer": Part("in longer names", (Kind.LONGER,)),
}


class Count(NamedTuple):
    part: str
    lines: int
    locator: Locator


def split_part(text: str, names: Iterable[str] = PARTS) -> tuple[str, str]:
    """The query without its part, and the part's name or nothing."""
    query, mark, part = text.strip().rpartition(";")
    if not mark or not part.isalpha():
        return text, ""
    if part not in names:
        raise Invalid(f"No such part of the answer. Leave it out, or write one of: ;{' ;'.join(names)}.")
    return query, part


def lines_in(part: str, mentions: Iterable[Mention]) -> list[Mention]:
    """The part's mentions, one for each line."""
    kinds = PARTS[part].kinds
    return list({(each.file, each.line): each for each in mentions if each.kind in kinds}.values())


def counts_of(mentions: Sequence[Mention], mode: str, query: str, scope: Scope) -> list[Count]:
    """Counts mentions by part. Pass all of a part's mentions or none, since its locator lists them all."""
    counted = ((part, len(lines_in(part, mentions))) for part in PARTS)
    return [Count(part, lines, locator_of(mode, f"{query.strip()};{part}", scope)) for part, lines in counted if lines]


def sentence_on(counts: Sequence[Count]) -> str:
    """` Lines not listed: 2 importing it, 1 in config or data.`, or nothing."""
    reasons = ", ".join(f"{each.lines} {PARTS[each.part].reason}" for each in counts)
    return f" Lines not listed: {reasons}." if counts else ""


def row_of(counts: Sequence[Count]) -> str:
    """The counts' locators, in the order of `sentence_on`, as a row for the fence; or nothing."""
    return f"not listed: {' '.join(str(each.locator) for each in counts)}" if counts else ""


def fields_of(counts: Sequence[Count]) -> dict[str, object]:
    """The counts as a result field."""
    return {"counted": [{"part": each.part, "lines": each.lines, "locator": str(each.locator)} for each in counts]}


def locator_of(mode: str, query: str, scope: Scope) -> Locator:
    """The locator of another search in the same domain."""
    domain = f"?in={_printed(scope.domain)}" if scope.domain else ""
    return Locator(f"{mode}/{_printed(query)}{domain}", "query")


def _printed(text: str) -> str:
    return escape(text, keep=":,").replace("&", "%26")
