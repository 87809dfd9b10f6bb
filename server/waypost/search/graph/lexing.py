"""Tells code from comments and strings by their delimiters, for the lines on which a parse holds nothing."""

import re
from bisect import bisect_right
from functools import cache
from typing import Literal

Region = Literal["code", "comment", "string"]

_SLASHES, _HASH, _DASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)", r"(?<![$\w{])#(?![\[{]).*", r"--.*"
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\[\s\S])*"', r"'(?:[^'\\\n]|\\[\s\S])*'"
_TRIPLE, _TICKS = r'"""[\s\S]*?"""' + r"|'''[\s\S]*?'''", r"`(?:[^`\\]|\\[\s\S])*`"
# Where a single quote also opens a lifetime or ends a name, it quotes one character only.
_CHARACTER = r"'(?:[^'\\\n]|\\.)'"

_DELIMITERS = {
    "python ruby elixir powershell": (_HASH, f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}"),
    # What a shell has between double quotes may be a command.
    "bash shell": (_HASH, _SINGLE),
    "php hcl": (f"{_SLASHES}|{_HASH}", f"{_DOUBLE}|{_SINGLE}"),
    "javascript": (_SLASHES, f"{_DOUBLE}|{_SINGLE}|{_TICKS}"),
    "go": (_SLASHES, f"{_DOUBLE}|{_CHARACTER}|`[^`]*`"),
    "lua sql": (_DASHES, _SINGLE + f"|{_DOUBLE}"),
    "haskell": (_DASHES + r"|\{-[\s\S]*?(?:-\}|\Z)", f"{_CHARACTER}|{_DOUBLE}"),
}
_C_LIKE = (_SLASHES, f"{_TRIPLE}|{_CHARACTER}|{_DOUBLE}")
# The start of an expression inside a string: `${name`, `#{name`, `\(name`, and `{name` after an `f` or a `$`.
_INTERPOLATED = re.compile(r"""(?:[$#]\{|\\\(|(?:\b[fF][rR]?|\$@?)["'].*\{)[^{}]*\Z""")
_LOOK_BEHIND = 200


class Regions:
    """The comments and strings of one text. It is scanned only as far as it is asked about."""

    def __init__(self, family: str, text: str) -> None:
        self._text = text
        self._unscanned = _pattern(family).finditer(text)
        self._found: list[re.Match[str]] = []

    def at(self, offset: int) -> Region:
        found = self._found
        while (not found or found[-1].end() <= offset) and (match := next(self._unscanned, None)):
            found.append(match)
        position = bisect_right(found, offset, key=re.Match.start) - 1
        if position < 0 or found[position].end() <= offset:
            return "code"
        if found[position].lastgroup == "comment":
            return "comment"
        start = max(0, found[position].start() - 2, offset - _LOOK_BEHIND)
        return "code" if _INTERPOLATED.search(self._text, start, offset) else "string"


@cache
def _pattern(family: str) -> re.Pattern[str]:
    comment, string = next((each for names, each in _DELIMITERS.items() if family in names.split()), _C_LIKE)
    return re.compile(f"(?P<comment>{comment})|{string}")
