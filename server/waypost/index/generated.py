"""Tells from its text that a tool wrote a file. `model/file_class.py` tells it from the path."""

import re
from collections.abc import Sequence

from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.symbols import FUNCTION_KINDS, TYPE_KINDS, Symbol

# A comment that opens with the claim. Prose about generated files, and a generator's template, do not.
_BANNER = lazy_pattern(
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
_PREAMBLE = lazy_pattern(
    r"""(?:\A---\n(?s:.*?)\n--- | \s++ | (?:\#|//|--|;|%|\*).*+ | /\*(?s:.*?)(?:\*/|\Z)
      | <!--(?s:.*?)(?:-->|\Z) | \{-(?s:.*?)-\}
      | [ru]?(\"\"\"|''')(?s:.*?)\1 | import[ ]?[({][^)}]*+[)}].*+
      | (?:<\?|<!doctype|['"]use[ ]|@file:|(?:package|import|from|using|use|namespace|syntax|declare|set)\b).*+
    )*""",
    re.VERBOSE,
)
_DOCSTRING = lazy_pattern(r"^[ru]?(\"\"\"|''').*?\1", re.DOTALL | re.MULTILINE)
_WRITTEN_KINDS = FUNCTION_KINDS | TYPE_KINDS | {"test", "section"}
_MAP_MARKS = ("//# sourceMappingURL=", "/*# sourceMappingURL=")
# Room for a licence above the banner.
BANNER_REACH = 1500
# Prose with one paragraph a line stays below this.
LONG_LINE = 2000
# A definition that someone typed starts on a line shorter than this.
_TYPED_LINE = 300
# A smaller file costs little, whatever it holds.
_ENCODED_FILE = 16_000
_SAMPLES = 64
_ENCODED_RUN = lazy_pattern(r"[\w+/=-]{70}", re.ASCII)
_SAMPLE_LENGTH = 200
# As long as a line of wrapped base64.
_BASE64 = lazy_pattern(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{76,}")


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


def is_encoded(text: str) -> bool:
    """Whether most of the text is base64 or the like, as in a recorded download. It looks at evenly spaced samples."""
    if len(text) < _ENCODED_FILE:
        return False
    starts = range(0, len(text), len(text) // _SAMPLES)
    return 4 * sum(_ENCODED_RUN.search(text, at, at + _SAMPLE_LENGTH) is not None for at in starts) > 3 * len(starts)


def without_base64(text: str) -> str:
    """The text without its runs of base64, whose pieces look like words and are none. Lines keep their numbers."""
    return _BASE64.sub("=", text) if len(text) >= _ENCODED_FILE else text


def is_minified(text: str, symbols: Sequence[Symbol] = ()) -> bool:
    """Whether most of the text stands in lines that nobody could have typed, and is no data beside ordinary code."""
    # Such lines pull the mean up, and the mean is far cheaper to take.
    if len(text) < max(LONG_LINE, 60 * text.count("\n")):
        return False
    lines = text.split("\n")
    if 2 * sum(length for length in map(len, lines) if length >= LONG_LINE) <= len(text):
        return False
    defining = [symbol.line for symbol in symbols if symbol.kind in _WRITTEN_KINDS]
    return 2 * sum(len(lines[line - 1]) < _TYPED_LINE for line in set(defining)) <= len(defining)
