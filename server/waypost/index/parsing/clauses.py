"""Joins a function's type signature and its equations, which a grammar gives one by one, into one symbol."""

from collections.abc import Sequence

from waypost.model.symbols import FUNCTION_KINDS, Symbol


def join_clauses(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Returns the symbols with each run of functions of one name as one, which has the signature of the first."""
    joined: list[Symbol] = []
    positions: dict[int, int] = {-1: -1}
    for position, symbol in enumerate(symbols):
        symbol = symbol._replace(parent=positions[symbol.parent])
        last = joined[-1] if joined else None
        if (
            last
            and last.kind in FUNCTION_KINDS
            and (last.name, last.kind, last.parent) == (symbol.name, symbol.kind, symbol.parent)
        ):
            joined[-1] = last._replace(end=max(last.end, symbol.end))
        else:
            joined.append(symbol)
        positions[position] = len(joined) - 1
    return joined
