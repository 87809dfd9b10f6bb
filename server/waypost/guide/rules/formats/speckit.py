"""A spec-kit constitution."""

import re

from waypost.guide.rules.formats.format import Format

_PRINCIPLE = re.compile(r"^### +(.*)", re.MULTILINE)
_SLOT = re.compile(r"\[[A-Z][A-Z0-9_]*\]")


def _void(text: str) -> str:
    principles = _PRINCIPLE.findall(text)
    unfilled = principles and all(_SLOT.match(title) for title in principles)
    return "it is an unfilled template, and holds no rules. Fill in its principles." if unfilled else ""


FORMATS = tuple(
    Format(("constitution.md",), place, root_only=True, drops_comments=True, constitution=True, void=_void)
    for place in (".specify/memory", "memory")
)
