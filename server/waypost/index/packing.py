"""A parse as bytes, and back."""

import marshal
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from waypost.model.symbols import Binding, Call, Import, Parse, Symbol

# Every Python from 3.4 on reads this version.
_MARSHAL_VERSION = 4


class _Rows(Sequence[Any]):
    """Unpacked when first looked at: most callers want only the symbols, which are the smaller part of a parse."""

    def __init__(self, kind: type, count: int, data: bytes) -> None:
        self._kind, self._count, self._data = kind, count, data

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        return self._rows[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    @cached_property
    def _rows(self) -> list[Any]:
        return _unpack_rows(self._kind, self._data)


def pack_parse(parse: Parse) -> bytes:
    parts = [(len(rows), _pack_rows(rows)) for rows in (parse.symbols, parse.calls, parse.imports, parse.bindings)]
    return marshal.dumps((parse.language, parse.problem, *parts), _MARSHAL_VERSION)


def unpack_parse(data: bytes) -> Parse:
    language, problem, symbols, calls, imports, bindings = marshal.loads(data)
    return Parse(
        language,
        _unpack_rows(Symbol, symbols[1]),
        _Rows(Call, *calls),
        _Rows(Import, *imports),
        problem,
        _Rows(Binding, *bindings),
    )


def _pack_rows(rows: Sequence[tuple[Any, ...]]) -> bytes:
    """By column, which is quicker to write and compresses better than by row."""
    return zlib.compress(marshal.dumps(list(zip(*rows, strict=True)), _MARSHAL_VERSION), 1) if rows else b""


def _unpack_rows(kind: type, data: bytes) -> list[Any]:
    columns = marshal.loads(zlib.decompress(data)) if data else ()
    return list(map(partial(tuple.__new__, kind), zip(*columns, strict=True)))
