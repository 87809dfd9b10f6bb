"""Reads what a `.gitattributes` file says of generated and vendored files. It needs no git."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from waypost.model.file_class import Trait

ATTRIBUTES_FILE = ".gitattributes"

_TRAITS: dict[str, Trait] = {
    "linguist-generated": "generated",
    "gitlab-generated": "generated",
    "linguist-vendored": "vendored",
}
_LINE = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s#!]\S*))\s+(.*)')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_MACRO = "[attr]"


class Attribute(NamedTuple):
    line: int
    glob: str
    """From the file's own folder."""
    trait: Trait
    value: bool | None
    """None for `!name`, which takes back what an earlier line said."""


def read_attributes(text: str) -> Iterator[Attribute]:
    """Yields the settings in their order. As in git, a later one wins."""
    lines = [(number, found) for number, line in enumerate(text.split("\n"), 1) if (found := _LINE.match(line))]
    macros = {line[2].removeprefix(_MACRO): line[3].split() for _, line in lines if (line[2] or "").startswith(_MACRO)}
    for number, line in lines:
        pattern = line[2] or _unquoted(line[1])
        if pattern.startswith(_MACRO):
            continue
        # Git has no braces, and a backslash takes the next character as it is.
        glob = re.sub(r"\\([*?\\])|\\?(\{)|\\(.)", lambda each: each[3] or f"[{each[1] or each[2]}]", pattern)
        glob = re.sub(r"(?<=/\*\*)\Z|(?<=\A\*\*)\Z", "/*", glob.replace("[[:space:]]", " "))
        for word in (each for written in line[3].split() for each in macros.get(written, [written])):
            name, _, setting = word.lstrip("-!").partition("=")
            if name in _TRAITS:
                value = None if word[0] == "!" else word[0] != "-" and setting.lower() != "false"
                yield Attribute(number, glob, _TRAITS[name], value)


def _unquoted(pattern: str) -> str:
    data = _ESCAPE.sub(lambda each: bytes([int(each[1], 8)]) if len(each[1]) > 1 else each[1], pattern.encode())
    return data.decode(errors="replace")
