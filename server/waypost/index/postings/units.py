"""Cuts a file into the units that a ranked search scores: symbols, sections and windows of lines."""

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import groupby

from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.symbols import CODE_KINDS, FUNCTION_KINDS, TYPE_KINDS, Parse, Symbol

# About a screen: small enough to read whole, large enough to hold the words of one idea.
WINDOW_LINES = 40
# From this length on, a window ends with its paragraph.
SHORTEST_WINDOW = 30
# Up to this size a function is read whole, so its closures are part of it. Longer ones are modules in disguise.
WHOLE_FUNCTION_LINES = 200
# A key shorter than this says too little alone, and stays with its neighbours.
KEY_LINES = 4

# How languages with no grammar here commonly open a definition: after a keyword, or as `name :: Type`.
_DEFINITION = lazy_pattern(
    r" {0,4}(?:(?:pub|public|export|local|private|abstract|inline) )*"
    r"(?:data|newtype|type|class|struct|enum|trait|interface|module|message|service|def[a-z]*|fn|func|function|proc|sub)"
    r" +(?:[A-Za-z_]\w*[.:])*([A-Za-z_]\w*)(?= *(?:$|[(={<:\[]|(?:do|where|extends|[a-z])\b))"
    r"|([a-z_]\w*)'* +::"
    r"|(?:pub )?const ([A-Z]\w*) = "
)


class Kind(IntEnum):
    LINES = 0
    FUNCTION = 1
    TYPE = 2
    VALUE = 3
    SECTION = 4
    DECLARATION = 5
    """A prototype or an extension: it names what is defined elsewhere."""


_KINDS = {
    **dict.fromkeys(TYPE_KINDS, Kind.TYPE),
    **dict.fromkeys((*FUNCTION_KINDS, "test"), Kind.FUNCTION),
    **dict.fromkeys(("declaration", "extension"), Kind.DECLARATION),
    **dict.fromkeys(("section", "cell"), Kind.SECTION),
}


@dataclass(slots=True)
class Unit:
    kind: Kind
    start: int
    end: int
    symbol: int = -1
    """Its position in `Parse.symbols`, or -1 for a window."""
    title: str = ""
    """Its own name, or a section's heading."""
    owner: str = ""
    """The name of what encloses it."""
    defines: list[str] = field(default_factory=list)
    """The dotted names defined in it."""
    runs: list[tuple[int, int]] = field(default_factory=list)
    """The slices of the file's lines that belong to it and to no unit inside it."""


def units_of(lines: list[str], parse: Parse) -> list[Unit]:
    """Cuts a file into units. Every line that is not blank belongs to exactly one."""
    units: list[Unit] = []
    owners = [-1] * len(lines)
    unit_of_symbol: list[int] = []
    for position, symbol in enumerate(parse.symbols):
        parent = unit_of_symbol[symbol.parent] if symbol.parent >= 0 else -1
        if _stands_alone(symbol, units[parent] if parent >= 0 else None):
            parent = len(units)
            units.append(_symbol_unit(position, symbol))
            first, last = symbol.start - 1, min(symbol.end, len(lines))
            owners[first:last] = [parent] * (last - first)
        if parent >= 0 and symbol.kind in CODE_KINDS:
            units[parent].defines.append(symbol.name)
        unit_of_symbol.append(parent)
    first = 0
    for owner, run in groupby(owners):
        last = first + len(list(run))
        if owner >= 0:
            units[owner].runs.append((first, last))
        else:
            units += _windows(lines, first, last, guess=not parse.language)
        first = last
    return units


def _stands_alone(symbol: Symbol, parent: Unit | None) -> bool:
    around = parent.end - parent.start + 1 if parent else 0
    if symbol.kind == "key":
        return symbol.end - symbol.start + 1 >= KEY_LINES and not 0 < around <= WINDOW_LINES
    return symbol.kind == "test" or not (parent and parent.kind == Kind.FUNCTION and around <= WHOLE_FUNCTION_LINES)


def _symbol_unit(position: int, symbol: Symbol) -> Unit:
    kind = _KINDS.get(symbol.kind, Kind.VALUE)
    if kind == Kind.SECTION or symbol.kind == "test":
        return Unit(kind, symbol.start, symbol.end, position, symbol.name)
    owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
    return Unit(kind, symbol.start, symbol.end, position, symbol.leaf, owner)


def _windows(lines: list[str], first: int, last: int, *, guess: bool) -> list[Unit]:
    """Cuts lines into windows, at blank lines if it can. With `guess`, what looks like a definition opens one."""
    windows: list[Unit] = []
    paragraph = open_until = first
    for at, line in enumerate(lines[first:last], first):
        if not line or line.isspace():
            paragraph = at + 1
            continue
        found = _DEFINITION.match(line) if guess else None
        if not found and at < open_until:
            windows[-1].end = at + 1
            continue
        name = found[found.lastindex or 0] if found else ""
        size = at + 1 - windows[-1].start if windows else 0
        fresh = paragraph == at and size >= SHORTEST_WINDOW
        if not windows or fresh or size >= WINDOW_LINES:
            windows.append(Unit(Kind.LINES, at + 1, at + 1))
        elif name and paragraph >= windows[-1].end:
            windows.append(Unit(Kind.LINES, paragraph + 1, at + 1))
        elif name and paragraph >= windows[-1].start:
            # The comment above a definition goes with it.
            windows[-1].end = paragraph
            windows.append(Unit(Kind.LINES, paragraph + 1, at + 1))
        window = windows[-1]
        # Up to there, only a definition can end it.
        window.end, open_until = at + 1, window.start - 1 + SHORTEST_WINDOW
        if name:
            window.defines.append(name)
            if not window.title:
                window.title, window.kind = name, Kind.TYPE if name[0].isupper() else Kind.FUNCTION
    for window in windows:
        while not lines[window.end - 1].strip():
            window.end -= 1
        window.runs.append((window.start - 1, window.end))
    return windows
