"""Places definitions inside one another, and gives each its dotted name."""

from bisect import bisect_right
from collections.abc import Iterable

from waypost.index.parsing.definitions import Definition
from waypost.index.parsing.trees import Source
from waypost.model.symbols import TYPE_KINDS, VALUE_KINDS, Symbol

# Only generated code nests deeper, and each level lengthens every name below it.
_MAX_DEPTH = 16


def nest(definitions: Iterable[Definition], bases: Iterable[tuple[int, str]], source: Source) -> list[Symbol]:
    """`bases` are offsets and names: each belongs to the innermost type around it."""
    ordered = sorted(definitions, key=lambda each: (each.start, -each.end, each.name_at))
    ordered = _without_wrapping_modules(_without_locals_and_echoes(ordered))
    parents = _parents(ordered)
    _attach(bases, ordered, parents)
    symbols: list[Symbol] = []
    for definition, parent in zip(ordered, parents, strict=True):
        outer = symbols[parent] if parent >= 0 else None
        kind = definition.kind
        if kind == "function" and ("." in definition.name or (outer and outer.kind in TYPE_KINDS - {"module"})):
            kind = "method"
        # A title says enough without the titles around it, and a struct's tag is no member of its typedef.
        apart = not outer or outer.kind == "test" or (kind in TYPE_KINDS and ordered[parent].name_at >= definition.end)
        prefix = "" if apart or not outer else f"{outer.name}."
        end = source.line_at(definition.end - 1)
        symbols.append(
            Symbol(
                prefix + definition.name,
                kind,
                source.line_at(definition.start),
                min(end, outer.end) if outer else end,
                source.line_at(definition.name_at),
                parent,
                definition.signature,
                tuple(definition.bases),
            )
        )
    return symbols


def _parents(ordered: list[Definition]) -> list[int]:
    parents: list[int] = []
    around: list[int] = []
    for position, definition in enumerate(ordered):
        # Two names of one declaration, as in `a = b = 0`, share their extent and are siblings.
        while around and not _holds(ordered[around[-1]], definition):
            around.pop()
        parents.append(around[-1] if around else -1)
        if len(around) < _MAX_DEPTH:
            around.append(position)
    return parents


def _holds(outer: Definition, inner: Definition) -> bool:
    if outer.kind in VALUE_KINDS and inner.kind in VALUE_KINDS:
        return False
    return inner.end <= outer.end and (outer.start, outer.end) != (inner.start, inner.end)


def _attach(bases: Iterable[tuple[int, str]], ordered: list[Definition], parents: list[int]) -> None:
    starts = [definition.start for definition in ordered]
    for offset, name in sorted(bases):
        at = bisect_right(starts, offset) - 1
        while at >= 0 and ordered[at].end <= offset:
            at = parents[at]
        if name and at >= 0 and ordered[at].kind in TYPE_KINDS and name not in ordered[at].bases:
            ordered[at].bases.append(name)


def _without_wrapping_modules(ordered: list[Definition]) -> list[Definition]:
    """Drop a module that spans the file only to be the namespace of the types in it."""
    for _ in range(_MAX_DEPTH):
        if not ordered or ordered[0].kind != "module" or ordered[-1].start >= ordered[0].end:
            break
        kinds = {each.kind for each, parent in zip(ordered, _parents(ordered), strict=True) if parent == 0}
        if not kinds & TYPE_KINDS or kinds - TYPE_KINDS - VALUE_KINDS - {"test"}:
            break
        ordered = ordered[1:]
    return ordered


def _without_locals_and_echoes(ordered: list[Definition]) -> list[Definition]:
    """Drop what counts only outside functions but is inside one, and the second name in `typedef struct a {} a`."""

    def is_kept(inner: Definition, outer: Definition) -> bool:
        if inner.outside and outer.kind not in TYPE_KINDS:
            return False
        return not (outer.name_at > inner.end - 1 and inner.name == outer.name)

    pairs = zip(ordered, _parents(ordered), strict=True)
    return [each for each, parent in pairs if parent < 0 or is_kept(each, ordered[parent])]
