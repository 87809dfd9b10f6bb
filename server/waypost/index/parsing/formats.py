"""Chooses the parser for a file, by its name and where that is not enough by its content."""

import re
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

from waypost.index.parsing.languages import GUESSED, languages
from waypost.model.file_class import Role, classify
from waypost.model.symbols import Parse

# Stored parses are keyed by this: raise it with any change to what a parser or a query yields.
PARSER_VERSION = 13

# What a name gives when it shows no language.
_FALLBACKS = ("", "text", GUESSED)
# Endings of templates and copies, which the ending before them describes: `config.yaml.example`.
_TEMPLATE_SUFFIXES = frozenset({".example", ".sample", ".dist", ".in"})
_INTERPRETER = re.compile(r"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\S+=\S*[ \t]+)*)?([a-z-]+)")
_PHP = re.compile(r"\s*<\?php\s", re.IGNORECASE)

# Each parser and its files. A parser is imported on first use, so a server, which only chooses, loads none.
_FORMATS = {
    "markdown": ("markdown:parse_markdown", ".md .markdown .mdx .mdc .mdown .mkd .qmd .rmd"),
    "rst": ("rst:parse_rst", ".rst .rest"),
    "text": ("rst:parse_if_rst", ".txt"),
    "yaml": ("keys:parse_yaml", ".yaml .yml .cff .clang-format .clang-tidy .yamllint"),
    "json": ("keys:parse_json", ".json .jsonc .json5 .webmanifest .code-workspace .babelrc .eslintrc .jshintrc .swcrc"),
    "toml": ("keys:parse_toml", ".toml pipfile"),
    "notebook": ("notebooks:parse_notebook", ".ipynb"),
    "vue": ("components:parse_vue", ".vue"),
    "svelte": ("components:parse_svelte", ".svelte"),
    "astro": ("components:parse_astro", ".astro"),
    "html": ("components:parse_html", ".html .htm .xhtml"),
    "sql": ("sql:parse_sql", ""),
    # Objective-C claims its files from MATLAB's.
    GUESSED: ("guesses:parse_by_guess", ".m"),
}


def parse_text(path: str, text: str, language: str = "") -> Parse:
    """Parses a text. Call it only in a parser process: a grammar may crash or stall on hostile input.

    `language`, one of `language_names()`, overrules both the name and the content.
    """
    name = language or _chosen(path, text)
    if name in _FORMATS:
        parse: Parse = resolve_name(f"{__package__}.{_FORMATS[name][0]}")(text)
        return parse
    return _parse_by_query(name, text) if name else Parse()


def language_of(path: str, language: str = "") -> str:
    """Returns `language`, or else the one that the name alone shows. `Parse.language` has the content's last word."""
    name = language or next(iter(_candidates(path)), "")
    return "" if name in _FALLBACKS else name


def parser_key(path: str, language: str = "") -> str:
    """Names the parsers for a path. Two files with the same key and the same text have the same parse."""
    return f"={language}" if language else "|".join(_candidates(path)) or "lines"


def language_names() -> list[str]:
    """Returns every name that can be given as a `language`, in order."""
    return sorted({*_FORMATS, *languages()})


def _parse_by_query(name: str, text: str) -> Parse:
    from waypost.index.parsing.clauses import join_clauses
    from waypost.index.parsing.code import parse_code

    language = languages()[name]
    parse = parse_code(language, text)
    return replace(parse, symbols=join_clauses(parse.symbols)) if "clauses" in language.traits else parse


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
    found = classify(name)
    return (GUESSED,) if found.kind == "code" and not found.role & (Role.DOC | Role.DATA) else ()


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
