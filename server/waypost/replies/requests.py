"""Tells what an item of a call asks for: a read, a folded read or a search."""

import re
from dataclasses import replace
from typing import NamedTuple

from waypost.model.errors import Invalid, WaypostError
from waypost.model.modes import MODES
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader

_MODE = re.compile(rf"({'|'.join(MODES)}):(.*)", re.DOTALL)
_DOMAIN = re.compile(r"(.+)\?in=([^?]+)", re.DOTALL)
_FOLD = re.compile(r"(.+?) ?\?(?:(skeleton)|around=(.*))", re.DOTALL)
_NAME = r"`?((?:[\w$./-]+#)?[\w$]+(?:(?:\.|::)[\w$]+)*[?!]??)(?:\(\))?`?"
_THE = r"(?:the )?(?:function |method |class |interface |trait )?"
_LIST = r"(?:(?:find|list|show) )?(?:me )?(?:all )?(?:the )?"
_PLAIN_WORDS = (
    ("callers", r"(?:who|what|which \w+) (?:calls?|invokes?) NAME"),
    ("callers", r"where is NAME called(?: from)?"),
    ("callers", rf"{_LIST}(?:callers of|calls (?:to|of)|call sites (?:of|for)) NAME"),
    ("callees", r"what does NAME call"),
    ("references", r"(?:who|what) uses NAME"),
    ("references", rf"{_LIST}(?:uses of|usages of|references (?:to|of)) NAME"),
    ("implementations", r"(?:who|what|which \w+) (?:implements?|overrides?|extends?) NAME"),
    ("implementations", rf"{_LIST}(?:implementations|subclasses|overrides) of NAME"),
)
# No question about one name is longer.
_LONGEST_QUESTION = 300


class ReadRequest(NamedTuple):
    locator: str
    around: str = ""
    """A regex: only the parts around its matches are wanted."""
    skeleton: bool = False


def read_request(reader: Reader, item: str) -> ReadRequest:
    """The read that an item asks for, with `?skeleton` or `?around=REGEX` taken off its end."""
    found = _FOLD.fullmatch(item.strip())
    if not found or is_file(reader, item):
        return ReadRequest(item)
    if found[3] == "":
        raise Invalid("around has no pattern. Write LOCATOR?around=REGEX.")
    return ReadRequest(found[1], found[3] or "", bool(found[2]))


def search_request(reader: Reader, item: str, domain: str = "") -> SearchQuery | None:
    """The search that `MODE:TEXT` or `MODE:TEXT?in=DOMAIN` asks for, or None if the item is no such thing."""
    found = _MODE.fullmatch(item.lstrip())
    if not found or is_file(reader, item) or (found[2][:1].isdigit() and is_file(reader, found[1])):
        return None
    return within(SearchQuery(found[2].removeprefix(" "), found[1], domain))


def within(query: SearchQuery) -> SearchQuery:
    """The query with a closing `?in=DOMAIN` as its domain."""
    found = _DOMAIN.fullmatch(query.text)
    return replace(query, text=found[1].removesuffix(" "), domain=found[2].strip()) if found else query


def meant_by(query: SearchQuery) -> SearchQuery | None:
    """The exact search that a ranked one spells out in words, such as `who calls refund`; or None."""
    words = " ".join(query.text.split()) if query.mode == "ranked" and len(query.text) <= _LONGEST_QUESTION else ""
    for mode, pattern in _PLAIN_WORDS if words else ():
        whole = pattern.replace("NAME", f"{_THE}{_NAME}(?: function| method| interface)?") + "[?.]?"
        if found := re.fullmatch(whole, words, re.IGNORECASE):
            return replace(query, text=found[1], mode=mode)
    return None


def is_file(reader: Reader, path: str) -> bool:
    """Whether a file that the caller may read has this name, which merely looks like syntax."""
    try:
        reader.repos.main.gate.read(path, reader.scope)
    except WaypostError:
        return False
    return True
