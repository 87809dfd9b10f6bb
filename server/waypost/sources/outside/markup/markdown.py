"""Writes the Markdown blocks that every format needs, and tidies Markdown that a service sends."""

import re
from collections.abc import Sequence

_CODE_OR_COMMENT = re.compile(r"(?s)(```.*?(?:```|\Z)|`[^`\n]*+`)|<!--.*?(?:-->\s*+|(\Z))")
_CODE_OR_TOP_HEADING = re.compile(r"(?ms)^(`{3,}+).*?(?:^\1$|\Z)|^# ")


def without_comments(markdown: str) -> str:
    """Removes HTML comments, which the people who read the ticket do not see: mostly a template's prompts."""
    return _CODE_OR_COMMENT.sub(lambda found: found[0] if found.lastindex else "", markdown).strip("\r\n")


def under_heading(title: str, markdown: str) -> str:
    """Puts a text under a top heading. Its own top headings go one level down, so that the section holds all of it."""
    return f"# {title}\n" + _CODE_OR_TOP_HEADING.sub(lambda found: found[0] if found[1] else "## ", markdown)


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
    code = code.strip("\n")
    return f"{fence}{language}\n{code}\n{fence}"


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def list_item(marker: str, text: str) -> str:
    return f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), text)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Formats a table whose first row is the head."""
    width = max(map(len, rows), default=0)
    lines = ["|".join(("", *map(_cell, row), *[""] * (width - len(row)), "")) for row in rows]
    return "\n".join((*lines[:1], "|-" * width + "|", *lines[1:])) if width else ""


def _cell(text: str) -> str:
    return re.sub(r"\s*\n\s*", "<br>", text.strip()).replace("|", "\\|")
