"""Parses the code inside Vue, Svelte and Astro components and HTML pages, at its true lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from waypost.index.parsing.code import parse_code
from waypost.index.parsing.languages import languages
from waypost.index.parsing.markup import Code, in_astro, in_page, in_svelte, in_vue, line_breaks
from waypost.model.symbols import Parse

# More code than this in one page is a bundle or data that a tool put there.
MAX_CODE_CHARACTERS = 500_000
# A piece of code costs as much to parse as this many characters, however short it is.
_LEAST_COST = 50
# A script of a page is minified if its lines are this long on average.
_MINIFIED_LINE = 2000

_LANGUAGES = {
    "": "",
    "js": "",
    "jsx": "",
    "javascript": "",
    "ts": "typescript",
    "typescript": "typescript",
    "tsx": "tsx",
}
_OTHER_TEMPLATE = re.compile(r"""^<template\s+lang=["'](?!html)(\w+)""", re.MULTILINE)
# The tags of Django, Jinja, Go, ERB and PHP, which a server replaces before the script runs.
_SERVER_VALUE = re.compile(r"\{\{[^{}]*+\}\}|<%=[^<%]*+%>|<\?=[^<?]*+\?>")
_SERVER_STATEMENT = re.compile(r"\{%[^{}%]*+%\}|\{#[^{}#\n]*+#\}|<%[^<%]*+%>|<\?php[^<?]*+\?>")


def parse_vue(text: str) -> Parse:
    parse = _parse(text, in_vue(text), "javascript")
    other = _OTHER_TEMPLATE.search(text)
    return replace(parse, problem=f"its {other[1]} template is not parsed, so calls may be missing") if other else parse


def parse_svelte(text: str) -> Parse:
    return _parse(text, in_svelte(text), "javascript")


def parse_astro(text: str) -> Parse:
    return _parse(text, in_astro(text), "tsx")


def parse_html(text: str) -> Parse:
    """Parses a page's scripts and handlers. A page with neither is only lines."""
    found = (each._replace(text=_without_server_tags(each.text)) for each in in_page(text))
    parse = _parse(text, found, "javascript")
    return parse if parse.symbols or parse.calls or parse.imports or parse.problem else Parse()


def _parse(text: str, found: Iterable[Code], default: str) -> Parse:
    """Parses the scripts apart from the template, which only adds calls and so cannot spoil a symbol."""
    kept, left_out = _within_limits(found)
    scripts = [each for each in kept if each.lang is not None]
    template = [each for each in kept if each.lang is None]
    named = (_LANGUAGES[each.lang or ""] for each in scripts)
    language = languages()[default if default == "tsx" else next(filter(None, named), default)]
    parse = parse_code(language, "".join(_at_their_lines(text, scripts))) if scripts else Parse(language.name)
    if template:
        used = parse_code(language, "".join(_at_their_lines(text, template)))
        calls = sorted([*parse.calls, *used.calls], key=lambda call: call.line)
        parse = replace(parse, calls=calls, problem=parse.problem or used.problem.replace("symbols", "calls"))
    if left_out is not None:
        line = text.count("\n", 0, left_out) + 1
        return replace(
            parse, problem=f"code from line {line} is not parsed: it is minified, too long or not JavaScript"
        )
    return parse


def _within_limits(found: Iterable[Code]) -> tuple[list[Code], int | None]:
    """Returns the code to parse, and the offset of the first that is left out."""
    kept: list[Code] = []
    left_out: list[int] = []
    room = MAX_CODE_CHARACTERS
    for each in found:
        size = len(each.text)
        if size > min(MAX_CODE_CHARACTERS, _MINIFIED_LINE * (each.text.count("\n") + 1)):
            left_out.append(each.at)
        elif size > room:
            left_out.append(each.at)
            break
        elif (each.lang or "") not in _LANGUAGES:
            left_out.append(each.at)
        else:
            kept.append(each)
            room -= max(size, _LEAST_COST)
    return kept, min(left_out, default=None)


def _at_their_lines(text: str, pieces: Iterable[Code]) -> Iterator[str]:
    at = missing = 0
    for piece in pieces:
        missing += text.count("\n", at, piece.at)
        code = piece.text.rstrip()
        yield "\n" * missing + code + "\r;"
        at, missing = piece.at, -code.count("\n")


def _without_server_tags(code: str) -> str:
    return _SERVER_STATEMENT.sub(line_breaks, _SERVER_VALUE.sub(lambda found: f"_{line_breaks(found)}", code))
