"""Finds what a SQL file creates and calls, by scanning its statements in any dialect."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from waypost.index.parsing.definitions import SIGNATURE_LENGTH
from waypost.model.symbols import Call, Parse, Symbol
from waypost.model.text import clip

# A longer file is a dump of data, whose rows call nothing of interest.
MAX_CALLING_CHARACTERS = 1_000_000

_KINDS = {
    **dict.fromkeys(("table", "view"), "struct"),
    **dict.fromkeys(("type", "domain"), "type"),
    **dict.fromkeys(("function", "procedure", "proc", "aggregate", "macro", "trigger", "event"), "function"),
    **dict.fromkeys(("index", "sequence", "policy", "rule", "synonym", "schema"), "constant"),
    "package": "module",
}
_PART = r'(?:"[^"\n]{1,128}+"|`[^`\n]{1,128}+`|\[[^\[\]\n]{1,128}+\]|[^\W\d][\w$]*+)'
_NAME = rf"(?P<name>{_PART}(?:\.{_PART}){{0,3}})"
_CREATE = re.compile(
    r"create(?<!\wcreate)\s+(?:or\s+(?:replace|alter)\s+)?"
    r"(?:(?:global|local|temp|temporary|unlogged|foreign|external|virtual|materialized|recursive|unique|fulltext|spatial"
    r"|bitmap|(?:non)?clustered|constraint|event(?=\s+trigger)|(?:non)?editionable|force|public|secure|transient"
    r"|(?:definer|algorithm)\s*=\s*\S*(?:\s*@\S*)?|sql\s+security\s+\w+)\s+){0,6}"
    rf"(?P<what>{'|'.join(_KINDS)})\s+(?:body\s+|concurrently\s+)?+(?:if\s+not\s+exists\s+)?+(?!on\b|to\b){_NAME}",
    re.IGNORECASE,
)
_MEMBER = re.compile(rf"^[ \t]*+(?:function|procedure)\s+{_NAME}", re.IGNORECASE | re.MULTILINE)
_DOLLARS = r"(?<![\w$])(?P<tag>\$\w*+\$)(?P<inside>.*?)(?:(?P=tag)|\Z)"
_TEXT = r"--[^\n]*|/\*(?!!).*?(?:\*/|\Z)|^\#[^\n]*|(?P<quoted>\"[^\"\n]*+\")|\b[eE]'(?:[^'\\]|\\.|'')*+'?"
_STANDARD_TEXT = re.compile(rf"(?=[-/#\"'eE$])(?:{_TEXT}|'[^']*+'?|{_DOLLARS})", re.DOTALL | re.MULTILINE)
# MySQL has backslashes in every string, and `$$` only as a delimiter.
_MYSQL_TEXT = re.compile(rf"(?=[-/#\"'eE])(?:{_TEXT}|'(?:[^'\\]++|\\.)*+'?)", re.DOTALL | re.MULTILINE)
_MYSQL = re.compile(r"^[ \t]*(?:delimiter[ \t]+[^\s']+[ \t]*$|(?:create table|insert into)[\w ]*`)", re.I | re.M)
# What ends a batch: SQL Server's `GO`, Oracle's `/`, and the usual delimiters of MySQL.
_BATCH = r"^[ \t]*+(?:go|/)[ \t]*$|(?://|;;)[ \t]*$"
_BATCH_END = re.compile(_BATCH, re.IGNORECASE | re.MULTILINE)
_MYSQL_BATCH_END = re.compile(rf"{_BATCH}|\$\$[ \t]*$", re.IGNORECASE | re.MULTILINE)
_BLOCKS = re.compile(
    rf"{_DOLLARS}|;|\b(?:(?P<opens>begin(?!\s*(?:;|tran))|case)|end\s+(?:if|loop|while|repeat)|(?P<closes>end(?:\s+case)?))\b",
    re.IGNORECASE | re.DOTALL,
)
_HEAD_END = re.compile(r"\s(?:as|is|begin)\b|;", re.IGNORECASE)
_CALL = re.compile(
    rf"\b(?:call|exec(?:ute)?(?:\s+(?:function|procedure))?+)\s+(?:@\w+\s*=\s*)?(?P<run>{_PART}(?:\.{_PART}){{0,3}})"
    rf"|\bindex\b[^;(]{{0,200}}?\bon\s[^;(]{{0,200}}"
    rf"|\b(?:table|into|references|view|index|key|exists|function|procedure|aggregate|copy|with|as)\s+{_PART}(?:\.{_PART})*+"
    rf"|(?<![\w$.]){_NAME}(?=[ \t]*\()",
    re.IGNORECASE,
)
_NO_FUNCTION = re.compile(
    "all|and|any|array|as|between|by|case|check|conflict|default|distinct|else|elsif|enum|except|exists|filter|from|group"
    "|having|if|immediate|in|include|inherits|intersect|is|join|key|lateral|like|not|on|or|over|query|return|returns|row"
    "|select|set|table|then|to|union|unique|using|values?|when|where|while|with"
    r"|(?:n?var)?(?:char|binary)2?|nchar|character|varying|(?:tiny|small|medium|big)?int|bit|decimal|numeric|number|float",
    re.IGNORECASE,
)
_VISIBLE = re.compile(r"[^\n]")


def parse_sql(text: str) -> Parse:
    script = _Script(text)
    symbols = list(script.symbols())
    if len(text) > MAX_CALLING_CHARACTERS:
        return Parse("sql", symbols, problem=f"calls are not read in SQL of over {MAX_CALLING_CHARACTERS:,} characters")
    return Parse("sql", symbols, list(script.calls()))


class _Script:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        mysql = _MYSQL.search(text)
        self._code = (_MYSQL_TEXT if mysql else _STANDARD_TEXT).sub(_blanked, text)
        self._batch_ends = [each.end() for each in (_MYSQL_BATCH_END if mysql else _BATCH_END).finditer(self._code)]
        self._created = list(_CREATE.finditer(self._code))
        self._routines = [each.start() for each in self._created if _has_body(each)]

    def symbols(self) -> Iterator[Symbol]:
        count = end = 0
        following = [*(each.start() for each in self._created[1:]), len(self._code)]
        for found, limit in zip(self._created, following, strict=False):
            # What a routine creates as it runs is part of that routine.
            if found.start() < end:
                continue
            kind, end = _KINDS[found["what"].lower()], self._end(found, limit)
            symbol = self._symbol(found, kind, end)
            members = list(_MEMBER.finditer(self._code, found.end(), end)) if kind == "module" else []
            yield symbol
            for member, after in zip(members, [*(each.start() for each in members[1:]), end], strict=False):
                inner = self._symbol(member, "function", self._trimmed(after))
                yield inner._replace(name=f"{symbol.name}.{inner.name}", parent=count)
            count += 1 + len(members)

    def calls(self) -> Iterator[Call]:
        defined = {each.start("name") for each in self._created}
        for found in _CALL.finditer(self._code):
            group = "run" if found["run"] else "name"
            if found[group] and found.start(group) not in defined:
                receiver, _, name = _plain(found[group]).rpartition(".")
                if not _NO_FUNCTION.fullmatch(name):
                    yield Call(name, self._line(found.start(group)), receiver)

    def _end(self, found: re.Match[str], limit: int) -> int:
        """Returns where a statement ends. `limit` is where the next `CREATE` starts."""
        start, has_body = found.end(), _has_body(found)
        if has_body:
            limit = _next(self._routines, start, len(self._code))
        batch_end = _next(self._batch_ends, start, limit + 1)
        if has_body and batch_end <= limit:
            return batch_end
        limit, depth = min(limit, batch_end), 0
        for mark in _BLOCKS.finditer(self._code, start, limit):
            if has_body:
                depth += bool(mark["opens"]) - bool(mark["closes"])
            if mark[0] == ";" and depth <= 0 and (found["what"].lower() != "package" or depth < 0):
                return mark.end()
        return self._trimmed(limit)

    def _symbol(self, found: re.Match[str], kind: str, end: int) -> Symbol:
        start = first = self._line(found.start())
        opens_line = not self._code[
            max(self._starts[start - 1], found.start() - SIGNATURE_LENGTH) : found.start()
        ].strip()
        while opens_line and first > 1 and self._is_comment(first - 1):
            first -= 1
        limit = min(end, found.end() + 2 * SIGNATURE_LENGTH)
        body = _HEAD_END.search(self._code, found.end(), limit)
        head_end = found.end() if kind == "struct" else body.start() if body else limit
        signature = clip(" ".join(self._text[found.start() : head_end].split()), SIGNATURE_LENGTH)
        line = self._line(found.start("name"))
        return Symbol(_plain(found["name"]), kind, first, max(line, self._line(end - 1)), line, -1, signature)

    def _is_comment(self, line: int) -> bool:
        code = self._code[self._starts[line - 1] : self._starts[line]]
        return bool(self._lines[line - 1].strip()) and not code.strip()

    def _trimmed(self, end: int) -> int:
        while end and self._code[end - 1].isspace():
            end -= 1
        return end

    def _line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)


def _blanked(found: re.Match[str]) -> str:
    """Returns spaces for a comment or a string. A body between dollar quotes is code, with strings of its own."""
    if found["quoted"]:
        return found[0]
    if tag := found.groupdict().get("tag"):
        return tag + _MYSQL_TEXT.sub(_blanked, found["inside"]) + found[0][len(tag) + len(found["inside"]) :]
    return _VISIBLE.sub(" ", found[0]) if "\n" in found[0] else " " * len(found[0])


def _has_body(found: re.Match[str]) -> bool:
    return _KINDS[found["what"].lower()] in ("function", "module")


def _next(offsets: list[int], start: int, default: int) -> int:
    at = bisect_right(offsets, start)
    return offsets[at] if at < len(offsets) else default


def _plain(name: str) -> str:
    return "-".join(re.sub(r'["`\[\]]', "", name).split()) or name
