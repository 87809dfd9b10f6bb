"""Finds the code in a page or a component: its scripts, and the expressions of its template.

Each pattern that opens something also matches where it is never closed, so a scan is linear in the text.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_ATTRIBUTES = r"""(?:[^<>"']++|"[^"]*+"|'[^']*+')*+"""
_RAW = (
    rf"<!--.*?(?:-->|\Z)|<(?P<raw>script|style|docs|i18n)(?=[\s>])(?P<settings>{_ATTRIBUTES})"
    r"(?:(?<=/)>|>(?P<body>.*?)(?:</(?P=raw)\s*>|\Z))"
)
_PAGE = re.compile(rf"""{_RAW}|\son[a-z]+=(?P<handler>"[^"]*"|'[^']*')""", re.DOTALL | re.IGNORECASE)
_VUE = re.compile(
    rf"{_RAW}|<(?P<tag>[A-Za-z][\w.-]*+)(?P<attributes>{_ATTRIBUTES})|\{{\{{(?P<value>.*?)(?:\}}\}}|\Z)", re.DOTALL
)
_BRACED = re.compile(
    rf"{_RAW}|<(?P<used>[A-Z][\w.]*|[a-z]\w*\.[\w.]+)(?=[\s/>])|\s(?:use|transition|in|out|animate):(?P<action>[\w.]+)"
    r"""|(?P<event>\son:?[A-Za-z][\w|-]*+=["']?)?\{""",
    re.DOTALL,
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)

_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
_SCRIPT_TYPE = re.compile(r"|module|.*(?:(?:java|ecma|type)script|babel|jsx)", re.IGNORECASE)
_PATH = re.compile(r"\s*[A-Za-z_$][\w$]*(?:\.[\w$]+)*\s*")
_LOOP_VARIABLES = re.compile(r"\A.*?\s(?:in|of)\s", re.DOTALL)
_VUE_OWN = re.compile(r"v-(?:if|else|else-if|show|for|model|bind|on|slot|html|text|once|memo|pre|cloak)\b")
# Text in braces may be prose, so a quote after a letter is an apostrophe.
_BRACE_OR_TEXT = re.compile(
    r"""[{}]|(?<![\w\\])(["'])(?:\\.|(?!\1)[^\\\n])*+\1|(?<!\\)`(?:\\.|[^\\`])*+`|/\*.*?(?:\*/|\Z)|(?<=\s)//[^\n]*|\\.""",
    re.DOTALL,
)
# What Svelte's blocks put before and after an expression.
_BLOCK_OPENER = re.compile(r"\A\s*(?:[#@]\w+|:else\s+if|\.\.\.)")
_BLOCK_WITHOUT_CODE = re.compile(r"\s*(?:/\w+\s*\Z|:(?!else\s+if)|#snippet\b|/\*.*\*/\s*\Z|\Z)", re.DOTALL)
_BLOCK_VARIABLES = re.compile(r"\s(?:as(?!\s+const\b)|then|catch)\b[^(]*")


class Code(NamedTuple):
    """JavaScript or TypeScript that has the line breaks of the text at `at`."""

    at: int
    text: str
    lang: str | None = None
    """The `lang` of a script, which may be empty. None for the code of a template."""


def in_page(text: str) -> Iterator[Code]:
    """Yields an HTML page's scripts and `onclick` handlers."""
    for found in _PAGE.finditer(text):
        if handler := found["handler"]:
            yield Code(found.start("handler"), f"{{{_unescaped(handler[1:-1])}\r}}")
        else:
            yield from _script(found)


def in_vue(text: str) -> Iterator[Code]:
    for found in _VUE.finditer(text):
        if tag := found["tag"]:
            if tag[0].isupper() or "-" in tag:
                yield Code(found.start(), _called(_pascal_case(tag)))
            for attribute in _ATTRIBUTE.finditer(text, *found.span("attributes")):
                yield from _directive(attribute)
        elif found["value"]:
            yield Code(found.start("value"), _expression(found["value"]))
        else:
            yield from _script(found)


def in_astro(text: str) -> Iterator[Code]:
    front = _FRONT_MATTER.match(text)
    if front:
        yield Code(front.start(1), front[1], "")
    yield from in_svelte(text, front.end() if front else 0)


def in_svelte(text: str, at: int = 0) -> Iterator[Code]:
    """Yields the code of markup in which every `{` opens an expression."""
    while found := _BRACED.search(text, at):
        at = found.end()
        if name := found["used"] or found["action"]:
            yield Code(at, _called(name))
        elif found[0].startswith("<"):
            yield from _script(found)
        else:
            start, at = at, _closing_brace(text, at)
            yield from _braced(start, text[start:at], handles=bool(found["event"]))


def _script(found: re.Match[str]) -> Iterator[Code]:
    if found["body"] and found["raw"].lower() == "script":
        settings = {each[1].lower(): _value(each) for each in _ATTRIBUTE.finditer(found["settings"])}
        if _SCRIPT_TYPE.fullmatch(settings.get("type", "")):
            yield Code(found.start("body"), found["body"], settings.get("lang", ""))


def _directive(attribute: re.Match[str]) -> Iterator[Code]:
    name, value = attribute[1], _unescaped(_value(attribute))
    at = attribute.start(attribute.lastindex or 0)
    if name.startswith("v-") and not _VUE_OWN.match(name):
        yield Code(attribute.start(), _called("v" + _pascal_case(re.split(r"[:.]", name[2:])[0])))
    if not value.strip() or name.startswith("v-slot"):
        return
    if name.startswith(("@", "v-on:")):
        yield Code(at, _called(value) if _PATH.fullmatch(value) else f"{{{value}\r}}")
    elif name == "v-for":
        yield Code(at, _expression(_LOOP_VARIABLES.sub(line_breaks, value)))
    elif name.startswith((":", ".", "v-")):
        yield Code(at, _expression(value))


def _braced(at: int, code: str, *, handles: bool) -> Iterator[Code]:
    if handles and _PATH.fullmatch(code):
        yield Code(at, _called(code))
    elif not _BLOCK_WITHOUT_CODE.match(code):
        if code.startswith(("#each", "#await")):
            # What is left of `items as item (key(item))` is a list of two.
            code = _BLOCK_VARIABLES.sub(lambda found: f"{line_breaks(found)},", code, count=1).removesuffix(",")
        yield Code(at, _expression(_BLOCK_OPENER.sub(line_breaks, code)))


def _closing_brace(text: str, at: int) -> int:
    depth = 1
    for found in _BRACE_OR_TEXT.finditer(text, at):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.start()
    return len(text)


def line_breaks(found: re.Match[str]) -> str:
    """Returns what takes the place of a match so that every later line keeps its number."""
    return "\n" * found[0].count("\n")


def _value(attribute: re.Match[str]) -> str:
    return attribute[2] or attribute[3] or attribute[4] or ""


def _unescaped(value: str) -> str:
    return re.sub(r"&(?:quot|apos|amp|lt|gt|#39|#34);", lambda found: html.unescape(found[0]), value)


def _expression(code: str) -> str:
    # A carriage return ends a `//` comment, and starts no line.
    return f"({code}\r)"


def _called(name: str) -> str:
    """Returns a call of `name`, whose arguments the framework chooses."""
    return f"{name}(...$)"


def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))
