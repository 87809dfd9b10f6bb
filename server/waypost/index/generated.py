"""Tells from its text that a tool wrote a file. `model/file_class.py` tells it from the path."""

import re
from collections.abc import Sequence

from waypost.model.symbols import FUNCTION_KINDS, TYPE_KINDS, Symbol

# A comment that opens with the claim. Prose about generated files, and a generator's template, do not.
_BANNER = re.compile(
    r"""^[ \t]*(?:\#|//|/?\*|<!--|--|;)[ \t*!/\#-]*(?:
        @generated\b | <auto-?generated
      | (?:this\ (?:file|code)\ (?:is|was|has\ been)\ )(?:auto-?|automatically\ )generated\b
      | (?:code\ |this\ (?:file|code)\ (?:is|was|has\ been)\ )?(?:auto-?|automatically\ )?generated\b
        .{0,160}do\ not\ (?:edit|modify)
      | do\ not\ (?:edit|modify)\b.{0,160}generated\b
      | generated\ by\ (?:cython|gnu\ autoconf|the\ protocol\ buffer\ compiler) | a\ bison\ parser,\ made\ by
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# What may stand above a banner: front matter, comments, a docstring, and the lines that a language wants first.
_PREAMBLE = re.compile(
    r"""(?:\A---\n(?s:.*?)\n--- | \s++ | (?:\#|//|--|;|%|\*).*+ | /\*(?s:.*?)(?:\*/|\Z)
      | <!--(?s:.*?)(?:-->|\Z) | \{-(?s:.*?)-\}
      | [ru]?(\"\"\"|''')(?s:.*?)\1 | import[ ]?[({][^)}]*+[)}].*+
      | (?:<\?|<!doctype|['"]use[ ]|@file:|(?:package|import|from|using|use|namespace|syntax|declare|set)\b).*+
    )*""",
    re.VERBOSE,
)
_DOCSTRING = re.compile(r"^[ru]?(\"\"\"|''').*?\1", re.DOTALL | re.MULTILINE)
_WRITTEN_KINDS = FUNCTION_KINDS | TYPE_KINDS | {"test", "section"}
_MAP_MARKS = ("//# sourceMappingURL=", "/*# sourceMappingURL=")
# Room for a licence above the banner.
BANNER_REACH = 1500
# Prose with one paragraph a line stays below this.
LONG_LINE = 2000
# A definition that someone typed starts on a line shorter than this.
_TYPED_LINE = 300
_LONG_LINE = re.compile(f"^.{{{LONG_LINE},}}", re.MULTILINE)


def has_banner(text: str) -> bool:
    """Whether a comment above the first code says that the file is generated. One further down is about a part."""
    head = text[:BANNER_REACH].lower()
    # Every banner has one of these, and most files have neither.
    if "generated" not in head and "bison" not in head:
        return False
    preamble = _PREAMBLE.match(head)
    return preamble is not None and _BANNER.search(_DOCSTRING.sub("", preamble[0])) is not None


def has_source_map(text: str) -> bool:
    """Whether the last line names a source map, as the output of a compiler or a bundler does."""
    return text.startswith(_MAP_MARKS, text.rfind("\n", 0, len(text) - 1) + 1)


def is_minified(text: str, symbols: Sequence[Symbol] = ()) -> bool:
    """Whether most of the text stands in lines that nobody could have typed, and is no data beside ordinary code."""
    # Such lines pull the mean up, and the mean is far cheaper to take.
    if len(text) < max(LONG_LINE, 60 * text.count("\n")):
        return False
    if 2 * sum(len(line) for line in _LONG_LINE.findall(text)) <= len(text):
        return False
    lines = text.split("\n")
    defining = [symbol.line for symbol in symbols if symbol.kind in _WRITTEN_KINDS]
    return 2 * sum(len(lines[line - 1]) < _TYPED_LINE for line in set(defining)) <= len(defining)
