"""Turns Jira's wiki markup into Markdown."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from waypost.sources.outside.markup.markdown import code_block, quoted, table

_BLOCK = re.compile(r"(?s)(?<![\\{])\{(code|noformat|quote)(?::([^{}\n]{0,200}))?\}(.*?)(?:\{\1\}|\Z)")
_HEADING = re.compile(r"\s*h([1-6])\.(?:\s+|(?=[A-Z*]))(.*)")
_ITEM = re.compile(r"\s*([*#]{1,9}|-)\s+(.*)")
_CELL = re.compile(r"(?:\[[^\[\]]*+\]|\\\||[^|])++")
_PANEL = re.compile(r"\{panel:[^{}\n]{0,200}?title=([^|{}\n]{1,200})[^{}\n]{0,200}\}")
_DECORATION = re.compile(r"\{(?:color|panel|anchor)(?::[^{}\n]{0,200})?\}")
_BRACED_MARK = re.compile(r"(?<!\{)\{([*_+-])\}")
_ESCAPE = re.compile(r"\\([-*_{}\[\]!|+^~?#])")
# Code and addresses come first in the alternation, so that nothing within them is taken for emphasis.
_INLINE = re.compile(
    # Data Center's editor pads code with `{}`.
    r"\{\{(?:\{\}(?P<padded>.{1,500}?)\{\}|(?P<code>.{1,500}?))\}\}(?!\})"
    r"|\[(?:[^\[\]|]*+\|)?~(?:accountid:)?(?P<user>[^\[\]]++)\]"
    r"|\[(?:(?P<label>[^\[\]|]*+)\|)?(?P<href>(?:https?://|mailto:)[^\[\]|]++)(?:\|[^\[\]]*+)?\]"
    r"|(?:!|\[\^)(?P<file>[^\s!|\[\]][^!|\[\]]{0,200}\.\w{2,5})(?:\|[^!]{0,200})?[!\]]"
    r"|https?://\S++"
    r"|(?P<newline> ?\\\\(?: |\Z))"
    r"|(?P<entity>&(?:#[0-9]{2,6}|nbsp);)"
    r"|\\(?P<escaped>[-*_{}\[\]!|+^~?#])"
    r"|(?<![\w+])\+(?P<underlined>[^\s+\d][^+]{0,500}+)(?<!\s)\+(?![\w+])"
    r"|(?<![\w*_-])(?P<mark>[*_-])(?P<words>[^\s*_-](?:.{0,500}?[^\s\\])??)(?P=mark)(?![\w*-])"
)
_MARKS = {"*": "**", "_": "*", "-": "~~"}


def from_wiki(markup: str) -> str:
    markup = markup.replace("\r\n", "\n")
    blocks, position = [], 0
    for found in _BLOCK.finditer(markup):
        options = (each.removeprefix("language=") for each in (found[2] or "").split("|"))
        language = next(filter(str.isalnum, options), "")
        block = quoted(from_wiki(found[3])) if found[1] == "quote" else code_block(found[3], language)
        blocks += [_prose(markup[position : found.start()]), block]
        position = found.end()
    return "\n\n".join(filter(None, (*blocks, _prose(markup[position:]))))


def _prose(markup: str) -> str:
    markup = _BRACED_MARK.sub(r"\1", _DECORATION.sub("", _PANEL.sub(r"\n*\1*\n", markup)))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(_lines(markup.split("\n")))).strip("\n")


def _lines(lines: list[str]) -> Iterator[str]:
    for is_table, group in groupby(_with_whole_rows(lines), key=lambda line: line.lstrip().startswith("|")):
        if is_table:
            yield table([list(map(_cell, _CELL.findall(row.strip()))) for row in group])
        else:
            yield from map(_line, group)


def _with_whole_rows(lines: list[str]) -> Iterator[str]:
    """Joins the lines of each table row, since a cell may hold a list. A row with no closing bar is one line."""
    held: list[str] = []
    for line in lines:
        if held and line.strip() and not line.lstrip().startswith("|") and not _HEADING.fullmatch(line):
            held.append(line)
            if line.rstrip().endswith("|"):
                yield "\n".join(held)
                held = []
            continue
        yield from held
        held = [line] if line.lstrip().startswith("|") and not line.rstrip().endswith("|") else []
        if not held:
            yield line
    yield from held


def _cell(markup: str) -> str:
    lines = markup.split("\n")
    return "\n".join(map(_line if len(lines) > 1 else _inline, lines)).replace("\\|", "|")


def _line(line: str) -> str:
    if found := _HEADING.fullmatch(line):
        return f"{'#' * int(found[1])} {_inline(found[2])}"
    if found := _ITEM.fullmatch(line):
        indent = "".join("   " if outer == "#" else "  " for outer in found[1][:-1])
        return f"{indent}{'1.' if found[1][-1] == '#' else '-'} {_inline(found[2])}"
    if line.startswith("bq. "):
        return quoted(_inline(line[4:]))
    return "\n---" if line.strip() == "----" else _inline(line.rstrip())


def _inline(text: str) -> str:
    return _INLINE.sub(_converted, text)


def _converted(found: re.Match[str]) -> str:
    if code := found["padded"] or found["code"]:
        return "`" + _ESCAPE.sub(r"\1", code) + "`"
    if found["newline"]:
        return "\n" if found.end() < len(found.string) else ""
    if found["entity"]:
        return html.unescape(found["entity"]).replace("\xa0", " ")
    if found["underlined"]:
        return _inline(found["underlined"])
    if found["user"]:
        return f"@{found['user']}"
    if found["href"]:
        return (
            f"[{found['label']}]({found['href']})" if found["label"] not in (None, "", found["href"]) else found["href"]
        )
    if found["file"]:
        return f"[attachment: {found['file']}]"
    if found["mark"]:
        return f"{_MARKS[found['mark']]}{_inline(found['words'])}{_MARKS[found['mark']]}"
    return found["escaped"] or found[0]
