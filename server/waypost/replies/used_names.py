"""Finds the short constants and helpers that shown code uses, so that no further call is needed to read them."""

import re
from collections.abc import Collection, Iterator, Sequence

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

Definition = tuple[SourceFile, Lines]


def used_by(reader: Reader, shown: Sequence[tuple[SourceFile, Collection[int]]]) -> Iterator[Definition]:
    """The short constants that any of these excerpts names, and then the short helpers that the first one calls."""
    words = [
        (file, [each for number in sorted(lines) for each in _WORD.finditer(file.lines[number - 1][:400])])
        for file, lines in shown
    ]
    for file, found in words:
        yield from _constants(reader, file, found)
    for file, found in words[:1]:
        for name in {each["name"]: None for each in found if each["call"] and (each["owner"] or "") in _OWN}:
            yield from _short(file, name, FUNCTION_KINDS - {"declaration"}, MAX_HELPER_TOKENS)


def _constants(reader: Reader, file: SourceFile, words: Sequence[re.Match[str]]) -> Iterator[Definition]:
    """The values that the words name: the file's own, its classes' in capitals, and those imported in capitals."""
    bare = {(each["owner"] or each["name"]).rstrip(".->:"): None for each in words if each["owner"] or not each["call"]}
    members = [each["name"] for each in words if each["name"].isupper() and each["owner"] in _OWN]
    for name in (*bare, *members):
        # A class's field is no local variable of the same name.
        if name.isupper() or all(each.parent < 0 for each in file.parse.with_leaf(name)):
            yield from _short(file, name, VALUE_KINDS, MAX_CONSTANT_TOKENS)
    imported = [each.name for each in file.parse.imports if each.name in bare and each.name[:2].isupper()]
    for name in imported[:_MAX_IMPORTED]:
        if home := _home_of(reader, file, name):
            yield from _short(home, name, VALUE_KINDS, MAX_CONSTANT_TOKENS)


def _short(file: SourceFile, name: str, kinds: Collection[str], most: int) -> Iterator[Definition]:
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
