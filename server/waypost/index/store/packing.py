"""A parse as bytes, and back."""

import marshal
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from waypost.model.symbols import Binding, Call, Import, Parse, Symbol

# Every Python from 3.4 on reads this version.
_MARSHAL_VERSION = 4
# Most parts are small, and setting up the usual window would take as long as compressing them.
_WINDOW_BITS = 12


class _Columns(Sequence[Any]):
    """Rows that are made when they are looked at. A file has thousands of calls, and a search wants a few."""

    def __init__(self, kind: type, columns: Sequence[Sequence[Any]]) -> None:
        self._row, self._columns = partial(tuple.__new__, kind), columns

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def __getitem__(self, place: Any) -> Any:
        cells = [column[place] for column in self._columns or [()]]
        return list(map(self._row, zip(*cells, strict=True))) if isinstance(place, slice) else self._row(cells)

    def __iter__(self) -> Iterator[Any]:
        return map(self._row, zip(*self._columns, strict=True))


class PackedParse(Parse):
    """A parse that unpacks each part when it is first used: most callers want only one."""

    size: int
    """How many rows it has in all."""
    _parts: list[bytes]

    def __init__(self, data: bytes) -> None:
        language, problem, size, *parts = marshal.loads(data)
        vars(self).update(language=language, problem=problem, size=size, _parts=parts)

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return list(_unpack_rows(Symbol, self._parts[0]))

    @cached_property
    def calls(self) -> Sequence[Call]:
        return _unpack_rows(Call, self._parts[1])

    @cached_property
    def imports(self) -> Sequence[Import]:
        return list(_unpack_rows(Import, self._parts[2]))

    @cached_property
    def bindings(self) -> Sequence[Binding]:
        return _unpack_rows(Binding, self._parts[3])


def pack_parse(parse: Parse) -> bytes:
    parts = (parse.symbols, parse.calls, parse.imports, parse.bindings)
    return marshal.dumps((parse.language, parse.problem, rows_in(parse), *map(_pack_rows, parts)), _MARSHAL_VERSION)


def rows_in(parse: Parse) -> int:
    if isinstance(parse, PackedParse):
        return parse.size
    return len(parse.symbols) + len(parse.calls) + len(parse.imports) + len(parse.bindings)


def _pack_rows(rows: Sequence[tuple[Any, ...]]) -> bytes:
    """Packs rows by column, which compresses better. Equal values become one object, written and loaded once."""
    if not rows:
        return b""
    shared: dict[Any, Any] = {}
    columns = [
        column if isinstance(column[0], int) else tuple(map(shared.setdefault, column, column))
        for column in zip(*rows, strict=True)
    ]
    return zlib.compress(marshal.dumps(columns, _MARSHAL_VERSION), 1, _WINDOW_BITS)


def _unpack_rows(kind: type, data: bytes) -> _Columns:
    return _Columns(kind, marshal.loads(zlib.decompress(data)) if data else ())
