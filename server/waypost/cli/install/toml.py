"""Reads TOML, and changes single values in its text."""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from waypost.model.text import keep_lines


def loads(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: tuple[str | int, ...], value: Any) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    depth = 0
    while depth < len(keys) - 1 and keys[depth] in parent:
        parent, depth = parent[keys[depth]], depth + 1
    key, new = keys[depth], _nested(keys[depth + 1 :], value)
    if isinstance(new, dict) and key not in parent and not isinstance(parent, InlineTable):
        # At the end of the file, a new table comes between no comment and its subject.
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + gap + tomlkit.dumps(_nested(keys, value))
    if isinstance(key, int) and key == len(parent):
        parent.append(new)
    else:
        parent[key] = new
    return tomlkit.dumps(document)


def drop(text: str, keys: tuple[str | int, ...]) -> str:
    # tomlkit counts the comments above a table as part of the table before it, and would delete them with that one.
    kept: list[str] = []
    table: tuple[str, ...] = ()
    for statement, values in _statements(text):
        is_header = statement.lstrip().startswith("[")
        if is_header:
            table = _sole_path(values)
        path = table if is_header else (*table, *_sole_path(values))
        if not values or path[: len(keys)] != keys:
            kept.append(statement)
        elif is_header and kept and not kept[-1].strip():
            kept.pop()
    document = tomlkit.parse("".join(kept))
    # What is left of the value shares an inline table or a list with others.
    parent: Any = document
    for key in keys[:-1]:
        parent = parent.get(key, {})
    if isinstance(keys[-1], int) or keys[-1] in parent:
        del parent[keys[-1]]
        return tomlkit.dumps(document)
    return "".join(kept)


def is_bare(text: str, keys: tuple[str | int, ...]) -> bool:
    """Returns False: a table with its own header was written by the user, and any other goes with its last key."""
    return False


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each header, pair, comment and blank line, with what it means alone. A pair may take several lines."""
    statement = ""
    for line in keep_lines(text):
        statement += line
        try:
            values = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue
        yield statement, values
        statement = ""


def _sole_path(values: Any) -> tuple[str, ...]:
    """The keys below which everything in `values` lies."""
    if not isinstance(values, dict) or len(values) != 1:
        return ()
    ((key, inner),) = values.items()
    return (key, *_sole_path(inner))


def _nested(keys: tuple[str | int, ...], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value
