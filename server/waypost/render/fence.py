"""Sets a source's text apart from Waypost's own words, so that it can only be read as data."""

import re
from collections.abc import Iterable

from waypost.model.text import version_of

_SURROGATES = re.compile("[\ud800-\udfff]")
_MARK = re.compile(r"<\s*+/?\s*+(?:data|rule)", re.IGNORECASE)


def fence(body: str, header: str = "", tag: str = "data") -> str:
    """`<data HEADER>`, the body, and a closing mark that does not occur in the body."""
    tag = _unused(tag, body)
    opening = f"{tag} {header}" if header else tag
    end = "" if body.endswith("\n") or not body else "\n"
    return _encodable(f"<{opening}>\n{body}{end}</{tag}>")


def inline(names: Iterable[str]) -> str:
    """A fence for a few names within one line."""
    body = ", ".join(names).replace("\n", " ")
    tag = _unused("data", body)
    return _encodable(f"<{tag}>{body}</{tag}>")


def _unused(tag: str, body: str) -> str:
    """The plain tag; or, if the body has anything like a mark, one with a suffix that the body lacks."""
    if not _MARK.search(body):
        return tag
    suffix = version_of(body)
    while suffix[:6] in body.lower():
        suffix = version_of(suffix)
    return f"{tag}-{suffix[:6]}"


def _encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)
