"""Chooses the parser for a file, by its name and where that is not enough by its content."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from waypost.index.parsing.clauses import join_clauses
from waypost.index.parsing.code import parse_code
from waypost.index.parsing.components import parse_astro, parse_html, parse_svelte, parse_vue
from waypost.index.parsing.definitions import SIGNATURE_LENGTH
from waypost.index.parsing.guesses import GUESSED, parse_by_guess
from waypost.index.parsing.keys import parse_json, parse_toml, parse_yaml
from waypost.index.parsing.languages import languages
from waypost.index.parsing.markdown import parse_markdown
from waypost.index.parsing.rst import parse_if_rst, parse_rst
from waypost.index.parsing.sql import parse_sql
from waypost.model.notebook import Cell, cells_of
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import clip, split_lines

# Stored parses are keyed by this: raise it with any change to what a parser or a query yields.
PARSER_VERSION = 13

# What a name gives when it shows no language.
_FALLBACKS = ("", "text", GUESSED)
# Endings of templates and copies, which the ending before them describes: `config.yaml.example`.
_TEMPLATE_SUFFIXES = frozenset({".example", ".sample", ".dist", ".in"})
_INTERPRETER = re.compile(r"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\S+=\S*[ \t]+)*)?([a-z-]+)")
_PHP = re.compile(r"\s*<\?php\s", re.IGNORECASE)


def parse_notebook(text: str) -> Parse:
    lines = split_lines(text)
    cells = cells_of(lines)
    if not cells:
        return Parse(problem="this is not a valid notebook" if text.strip() else "")
    code = parse_code(languages()["python"], _code_only(cells, lines))
    symbols: list[Symbol] = []
    inner = list(enumerate(code.symbols))[::-1]
    moved: dict[int, int] = {}
    for cell in cells:
        title = next(filter(None, map(str.strip, lines[cell.start : cell.source_end])), "")
        signature = clip(f"{cell.type}: {title}", SIGNATURE_LENGTH // 3)
        holder = len(symbols)
        symbols.append(Symbol(f"cell-{cell.number}", "cell", cell.start, cell.end, cell.start, -1, signature))
        while inner and inner[-1][1].start <= cell.end:
            position, symbol = inner.pop()
            if symbol.kind != "variable" and symbol.end <= cell.end:
                moved[position] = len(symbols)
                symbols.append(symbol._replace(parent=moved.get(symbol.parent, holder)))
    return replace(code, language="notebook", symbols=symbols, problem="")


_FORMATS: dict[str, tuple[Callable[[str], Parse], str]] = {
    "markdown": (parse_markdown, ".md .markdown .mdx .mdc .mdown .mkd .qmd .rmd"),
    "rst": (parse_rst, ".rst .rest"),
    "text": (parse_if_rst, ".txt"),
    "yaml": (parse_yaml, ".yaml .yml .cff .clang-format .clang-tidy .yamllint"),
    "json": (parse_json, ".json .jsonc .json5 .webmanifest .code-workspace .babelrc .eslintrc .jshintrc .swcrc"),
    "toml": (parse_toml, ".toml pipfile"),
    "notebook": (parse_notebook, ".ipynb"),
    "vue": (parse_vue, ".vue"),
    "svelte": (parse_svelte, ".svelte"),
    "astro": (parse_astro, ".astro"),
    "html": (parse_html, ".html .htm .xhtml"),
    "sql": (parse_sql, ""),
    # Objective-C claims its files from MATLAB's.
    GUESSED: (parse_by_guess, ".m"),
}


def parse_text(path: str, text: str, language: str = "") -> Parse:
    """Parses a text. Call it only in a parser process: a grammar may crash or stall on hostile input.

    `language`, one of `language_names()`, overrules both the name and the content.
    """
    name = language or _chosen(path, text)
    if name in _FORMATS:
        return _FORMATS[name][0](text)
    if not name:
        return Parse()
    parse = parse_code(languages()[name], text)
    return replace(parse, symbols=join_clauses(parse.symbols)) if "clauses" in languages()[name].traits else parse


def language_of(path: str, language: str = "") -> str:
    """Returns `language`, or else the one that the name alone shows. `Parse.language` has the content's last word."""
    name = language or next(iter(_candidates(path)), "")
    return "" if name in _FALLBACKS else name


def parser_key(path: str, language: str = "") -> str:
    """Names the parsers for a path. Two files with the same key and the same text have the same parse."""
    return f"={language}" if language else "|".join(_candidates(path)) or ("lines" if "." in path else "script")


def language_names() -> list[str]:
    """Returns every name that can be given as a `language`, in order."""
    return sorted({*_FORMATS, *languages()})


def _chosen(path: str, text: str) -> str:
    """Returns the language that a file declares in its first line, or else the one that its name shows."""
    name, *rivals = _candidates(path) or ("",)
    name = next((rival for rival in rivals[::-1] if re.search(languages()[rival].claims, text, re.MULTILINE)), name)
    declared = _declared(text)
    if not declared or name in _FALLBACKS:
        return declared or name
    # A shell's shebang often only launches the rest, and `node` runs what a TypeScript file is compiled to.
    is_kin = name in languages() and languages()[name].family == languages()[declared].family
    return name if is_kin or declared == "bash" else declared


def _candidates(path: str) -> tuple[str, ...]:
    """The default for this name, then the languages that may claim the file by its content."""
    table = _by_name()
    name = path.rpartition("/")[2].lower()
    stem, dot, ending = name.rpartition(".")
    if stem and dot + ending in _TEMPLATE_SUFFIXES:
        return _candidates(stem)
    if known := table.get(name) or table.get(dot + ending if stem else ""):
        return known
    return ()


@cache
def _by_name() -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {
        file: (name,) for name, (_, files) in _FORMATS.items() for file in files.split()
    }
    for language in sorted(languages().values(), key=lambda each: bool(each.claims)):
        for file in map(str.lower, language.files):
            table[file] = (*table.get(file, ()), language.name)
    return table


def _declared(text: str) -> str:
    """Returns the language that a shebang or an opening `<?php` names, or nothing."""
    if _PHP.match(text):
        return "php"
    found = _INTERPRETER.match(text)
    return next((name for name, language in languages().items() if found and found[1] in language.shebangs), "")


def _code_only(cells: list[Cell], lines: list[str]) -> str:
    """The code cells at their own lines, without magics and shell escapes."""
    code = [""] * len(lines)
    for cell in cells:
        source = lines[cell.start : cell.source_end]
        if cell.type == "code" and source and not source[0].startswith(("%%bash", "%%sh", "%%sql", "%%html")):
            code[cell.start : cell.source_end] = ["" if line.lstrip()[:1] in "%!" else line for line in source]
    return "\n".join(code)
