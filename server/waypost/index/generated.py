"""Tells from its text that a tool wrote a file. `model/file_class.py` tells it from the path."""

import re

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
_MAP_MARKS = ("//# sourceMappingURL=", "/*# sourceMappingURL=")
# Room for a licence above the banner.
BANNER_REACH = 1500
# Prose with one paragraph a line stays below this.
LONG_LINE = 2000
_LONG_LINE = re.compile(f"^.{{{LONG_LINE},}}", re.MULTILINE)


def has_banner(text: str) -> bool:
    """Whether a comment near the top says that the file is generated."""
    head = text[:BANNER_REACH].lower()
    # Every banner has one of these, and most files have neither.
    return ("generated" in head or "bison" in head) and _BANNER.search(head) is not None


def has_source_map(text: str) -> bool:
    """Whether the last line names a source map, as the output of a compiler or a bundler does."""
    return text.startswith(_MAP_MARKS, text.rfind("\n", 0, len(text) - 1) + 1)


def is_minified(text: str) -> bool:
    """Whether most of the text stands in lines that nobody could have typed."""
    # Such lines pull the mean up, and the mean is far cheaper to take.
    if len(text) < max(LONG_LINE, 60 * text.count("\n")):
        return False
    return 2 * sum(len(line) for line in _LONG_LINE.findall(text)) > len(text)
