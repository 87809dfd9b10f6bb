"""Finds the short constants and helpers that shown code uses, so that no further call is needed to read them."""

import re
from collections.abc import Collection, Iterator

from waypost.model.locator import Lines, Locator
from waypost.model.symbols import FUNCTION_KINDS, VALUE_KINDS, Symbol
from waypost.replies.reader import Reader
from waypost.replies.source_file import SourceFile

# The longest that come unasked, without their comments.
MAX_CONSTANT_TOKENS, MAX_HELPER_TOKENS = 110, 110
# Each imported name costs a look at the index and a read.
_MAX_IMPORTED = 4

_WORD = re.compile(r"(?P<owner>[\w$)\]]+(?:\.|->|::))?(?P<name>[A-Za-z_$][\w$]{2,})(?P<call>!?\()?")
_OWN = ("", "self.", "this.", "cls.", "Self::", "self::", "this->")


def used_by(reader: Reader, file: SourceFile, lines: Collection[int]) -> Iterator[tuple[SourceFile, Lines]]:
    """The short definitions that these lines name, in their file or imported by name. Constants come first."""
    words = [each for number in sorted(lines) for each in _WORD.finditer(file.lines[number - 1][:400])]
    called = {each["name"]: None for each in words if each["call"] and (each["owner"] or "") in _OWN}
    named = {each["name"]: None for each in words if not each["call"] and not each["owner"]}
    named |= {each["owner"].rstrip(".->:"): None for each in words if each["owner"]}
    named |= {each["name"]: None for each in words if each["name"].isupper() and each["owner"] in _OWN}
    imported = [each.name for each in file.parse.imports if each.name in named and each.name[:2].isupper()]
    for name in named:
        yield from _short(file, name, VALUE_KINDS - {"property"}, MAX_CONSTANT_TOKENS)
    for name in imported[:_MAX_IMPORTED]:
        if home := _home_of(reader, file, name):
            yield from _short(home, name, VALUE_KINDS, MAX_CONSTANT_TOKENS)
    for name in called:
        yield from _short(file, name, FUNCTION_KINDS - {"declaration"}, MAX_HELPER_TOKENS)


def _short(file: SourceFile, name: str, kinds: Collection[str], most: int) -> Iterator[tuple[SourceFile, Lines]]:
    """The file's definition of the name, if it has exactly one, of such a kind and size."""
    found = file.parse.with_leaf(name)
    if len(found) == 1 and found[0].kind in kinds and file.tokens(_own_lines(found[0])) <= most:
        yield file, Lines(found[0].line, found[0].end)


def _own_lines(symbol: Symbol) -> range:
    return range(symbol.line, min(symbol.end, symbol.line + MAX_HELPER_TOKENS) + 1)


def _home_of(reader: Reader, file: SourceFile, name: str) -> SourceFile | None:
    """The one file in scope that defines the name."""
    place = file.passage.locator
    if not place.path:
        return None
    homes = [Locator(path, repo=place.repo) for path in reader.repos.get(place.repo).index.snapshot().defining(name)]
    homes = [each for each in homes if reader.scope.allows(each.path)]
    passage = reader.open(homes[0]) if len(homes) == 1 else None
    return SourceFile(passage) if passage and passage.parse else None
