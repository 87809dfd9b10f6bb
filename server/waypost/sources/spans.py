"""Finds the passage that a locator names within a document."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from waypost.config.settings import Config
from waypost.index.files.classes import config_rulings, overrules_of
from waypost.index.parsing.languages import GUESSED
from waypost.model.errors import Ambiguous, NotFound
from waypost.model.evidence import Passage, View
from waypost.model.file_class import NO_OVERRULES, classify
from waypost.model.locator import Lines, Locator
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import Document, plural
from waypost.sources.outline import definitions, outlines

# More than a reader would weigh.
MAX_CANDIDATES = 6
_GUESSED = "its span is guessed"


def passage_in(
    document: Document, locator: Locator, parse: Callable[[], Parse], revision: str, config: Config | None = None
) -> Passage:
    """The whole document, or the span that `locator.name` names. It is parsed only if that is needed."""
    overrules = overrules_of(document.path, config_rulings(config), config) if config else NO_OVERRULES
    kind = classify(document.path, overrules).kind
    file = locator.whole()
    whole = Passage(
        file,
        document.text,
        kind,
        "reference" if kind == "doc" else "source",
        version=document.version,
        revision=revision,
        flags=document.flags,
        parse=parse,
    )
    if not locator.name:
        return replace(whole, views=lambda: outlines(file, parse(), whole.ranges[0]))
    parsed = parse()
    found = _named(parsed, locator)
    if locator.pick and locator.pick > len(found):
        raise NotFound(f"That name has {plural(len(found), 'definition')}. Drop the ~{locator.pick} to read all.")
    found = [found[locator.pick - 1]] if locator.pick else found
    name = file.named(found[0].name, locator.pick)
    ranges = _joined(found, document)

    def views() -> Iterable[View]:
        return [definitions(name, found)] if len(found) > 1 else outlines(file, parsed, ranges[0])

    text = "".join(document.span(each.start, each.end) for each in ranges)
    if parsed.language == GUESSED:
        whole = replace(whole, flags=(*whole.flags, _GUESSED))
    return replace(whole, locator=name, text=text, version="", ranges=ranges, whole=document.text, views=views)


def _named(parse: Parse, locator: Locator) -> list[Symbol]:
    """The symbols of exactly that name; else those of the one name that it is a looser spelling of."""
    if exact := [symbol for symbol in parse.symbols if symbol.name == locator.name]:
        return exact
    asked = _composed(re.sub(r"::|->|#", ".", locator.name).removesuffix("()"))
    loose = _loose(asked)
    tests: tuple[Callable[[Symbol], bool], ...] = (
        lambda symbol: _composed(symbol.name) == asked,
        lambda symbol: _composed(symbol.name).endswith(f".{asked}"),
        # JavaScript's private `#name`, whose mark a locator would have to escape.
        lambda symbol: symbol.name.replace(".#", ".") == asked or symbol.leaf == f"#{asked.removeprefix('.')}",
        lambda symbol: bool(loose) and symbol.kind == "section" and _loose(symbol.name) == loose,
    )
    for test in tests:
        found = [symbol for symbol in parse.symbols if test(symbol)]
        names = list(dict.fromkeys(symbol.name for symbol in found))
        if len(names) > 1:
            candidates = tuple(str(locator.named(name)) for name in names[:MAX_CANDIDATES])
            raise Ambiguous(f"{len(names)} names in the file end that way. Pick one:", candidates)
        if found:
            return found
    reason = f" ({parse.problem})" if parse.problem else ""
    if not parse.symbols:
        raise NotFound(f"The file has no named parts{reason}. Read it whole, or by lines as #L1-80.")
    raise NotFound(
        f"The file has no such name{reason}. Read the file for its outline, or search for the name.",
        _fragments(locator, _near(asked, parse.symbols)),
    )


def _near(asked: str, symbols: Sequence[Symbol]) -> list[str]:
    names: dict[str, list[str]] = {}
    for symbol in symbols:
        names.setdefault(symbol.leaf.lower(), []).append(symbol.name)
    leaf = asked.rpartition(".")[2].lower()[:100]
    close = [*get_close_matches(leaf, names, 3), *(each for each in names if leaf and leaf in each)]
    return list(dict.fromkeys(name for each in close for name in names[each]))


def _fragments(locator: Locator, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"#{locator.named(name).fragment}" for name in names[:MAX_CANDIDATES])


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _loose(name: str) -> str:
    return re.sub(r"[\W_]+", "", _composed(name).casefold())


def _joined(found: Sequence[Symbol], document: Document) -> tuple[Lines, ...]:
    """The spans of these symbols. Neighbours with only blank lines between them make one, to keep the text exact."""
    ranges: list[Lines] = []
    for symbol in found:
        if ranges and not "".join(document.lines[ranges[-1].end : symbol.start - 1]).strip():
            ranges[-1] = Lines(ranges[-1].start, max(ranges[-1].end, symbol.end))
        else:
            ranges.append(Lines(symbol.start, symbol.end))
    return tuple(ranges)
