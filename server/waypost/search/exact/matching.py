"""Finds the lines of a text that a literal or a regular expression matches."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from waypost.model.errors import Invalid
from waypost.model.patterns import (
    Options,
    for_whole_text,
    has_capitals,
    required_literals,
    spans_lines,
)
from waypost.model.text import PIECE

if TYPE_CHECKING:
    import regex

# Processor time that a regex may spend on one file. A sane one gets through the largest file in less.
FILE_SECONDS = 2.0
# How often a search starts again because other threads used up its time.
MAX_RESTARTS = 4
# Shorter literals stand on so many lines that trying the regex on all of them is quicker.
MIN_ANCHOR = 3

# The letters outside ASCII that equal one inside it when case is ignored.
_ODD_CASES = {"İ": "i", "ı": "i", "ſ": "s", "\u212a": "k"}


class Match(NamedTuple):
    """The first match on a line."""

    line: int
    start: int
    """An offset into the text."""


class Matcher(Protocol):
    ignores_case: bool
    options: Options

    def starts(self, text: str) -> list[int]:
        """The offset of the first match on each line. Raises `TimeoutError` if it gives the text up."""


class Literal:
    def __init__(self, needle: str, ignores_case: bool) -> None:
        self.ignores_case = ignores_case
        self.options: Options = [(needle,)]
        self._needle = needle
        self._caseless = needle.lower() == needle.upper()

    def starts(self, text: str) -> list[int]:
        if self._caseless or not self.ignores_case:
            return _one_a_line(text, partial(text.find, self._needle))
        if self._needle.isascii() and (text.isascii() or "?" not in self._needle):
            return self._lowered_starts(text)
        search = re.compile(re.escape(self._needle), re.IGNORECASE).search
        return _one_a_line(text, lambda at: found.start() if (found := search(text, at)) else -1)

    def _lowered_starts(self, text: str) -> list[int]:
        needle, starts, at = self._needle.lower().encode(), list[int](), 0
        while at < len(text):
            end = len(text) if b"\n" in needle else text.find("\n", at + PIECE) + 1 or len(text)
            piece = text[at:end]
            starts += [at + start for start in _one_a_line(piece, partial(_lowered(piece).find, needle))]
            at = end
        return starts


class Text:
    """A literal in either Unicode form: composed and decomposed letters look alike, and files hold both."""

    def __init__(self, query: str) -> None:
        forms = sorted({query, unicodedata.normalize("NFC", query), unicodedata.normalize("NFD", query)})
        self.ignores_case = query == query.lower()
        self.options: Options = [(form,) for form in forms]
        self._literals = [Literal(form, self.ignores_case) for form in forms]

    def starts(self, text: str) -> list[int]:
        if len(self._literals) == 1:
            return self._literals[0].starts(text)
        found = sorted((at for literal in self._literals for at in literal.starts(text)), reverse=True)
        return sorted({text.rfind("\n", 0, at): at for at in found}.values())


class Regex:
    """Matches within one line, as grep does, unless the pattern has `\\n` in it."""

    def __init__(self, pattern: str) -> None:
        self.options = required_literals(pattern)
        self.ignores_case = not has_capitals(pattern)
        self._spans_lines = spans_lines(pattern)
        self._pattern = _compile(pattern, self.ignores_case)
        # Inline flags can make any part ignore case.
        loose = self.ignores_case or re.search(r"\(\?[a-z]*i", pattern) is not None
        anchors = {max(option, key=len, default="") for option in self.options}
        self._anchors = [Literal(anchor, loose) for anchor in anchors] if min(map(len, anchors)) >= MIN_ANCHOR else []
        widened = None if self._anchors or self._spans_lines else for_whole_text(pattern)
        self._whole = None if widened is None else _compile(widened, self.ignores_case)

    def starts(self, text: str) -> list[int]:
        """Each line's first match, found the quickest right way: from literals, over the whole text, or by line."""
        search = _TimedSearch(FILE_SECONDS).span
        if self._spans_lines:
            return _one_a_line(text, lambda at: search(self._pattern, text, at)[0])

        def in_line(at: int) -> int:
            start, end = line_around(text, at)
            column = search(self._pattern, text[start:end], 0)[0]
            return start + column if column >= 0 else -1

        def in_text(whole: "regex.Pattern[str]", at: int) -> int:
            while (span := search(whole, text, at))[0] >= 0 and text.find("\n", *span) >= 0:
                # It has run over a line end, so only its first line, taken alone, can tell.
                if (found := in_line(span[0])) >= 0:
                    return found
                at = text.index("\n", span[0]) + 1
            return span[0]

        if self._whole:
            return _one_a_line(text, partial(in_text, self._whole))
        if self._anchors:
            starts = {text.rfind("\n", 0, at) + 1 for anchor in self._anchors for at in anchor.starts(text)}
        else:
            starts = set(_one_a_line(text, lambda at: at))
        return [found for found in map(in_line, sorted(starts)) if found >= 0]


def _compile(pattern: str, ignores_case: bool) -> "regex.Pattern[str]":
    import regex

    try:
        compiled = regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if ignores_case else 0))
    # The module lets some faults in a pattern out as errors of its own workings.
    except (regex.error, ValueError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        fault = str(error) if isinstance(error, regex.error) else "it cannot be compiled"
        raise Invalid(f"The regex is not valid: {fault}. Escape ( [ * + ? with \\, or use mode=text.") from None
    if compiled.flags & regex.REVERSE:
        raise Invalid("A regex cannot search backwards. Leave out (?r).")
    return compiled


class _TimedSearch:
    """Searches within an allowance of this thread's processor time."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.thread_time() + seconds

    def span(self, pattern: "regex.Pattern[str]", subject: str, at: int) -> tuple[int, int]:
        """Returns the next match's span, or (-1, -1). Raises `TimeoutError` once the allowance is spent."""
        left = timeout = self._deadline - time.thread_time()
        for _ in range(1 + MAX_RESTARTS if left > 0 else 0):
            try:
                found = pattern.search(subject, at, concurrent=True, timeout=timeout)
            except TimeoutError:
                # The module's timer counts the whole process. What other threads took of it is given back.
                spent = time.thread_time() - (self._deadline - left)
                if spent > 0.9 * left:
                    break
                timeout *= min(1.2 * left / max(spent, 0.001), 16)
                self._deadline += spent
            else:
                return found.span() if found else (-1, -1)
        raise TimeoutError


def line_around(text: str, offset: int) -> tuple[int, int]:
    """Where the line that holds this offset starts and ends, without its line end."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def lines_at(text: str, offsets: Iterable[int]) -> list[str]:
    """The lines that hold these offsets: `line_around` for many, without a call for each."""
    text = text if text.endswith("\n") else text + "\n"
    return [text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)] for at in offsets]


def _lowered(text: str) -> bytes:
    """The text in lower case at one byte a character, so offsets hold. What is not ASCII becomes `?`."""
    for odd, plain in () if text.isascii() else _ODD_CASES.items():
        text = text.replace(odd, plain)
    return text.encode("ascii", "replace").lower()


def _one_a_line(text: str, find: Callable[[int], int]) -> list[int]:
    # After a final line end there is no further line, though an empty match would fit there.
    last = len(text) - (not text or text.endswith("\n"))
    starts, at = [], 0
    while 0 <= (start := find(at)) <= last:
        starts.append(start)
        at = text.find("\n", start) + 1
        if not at:
            break
    return starts


def numbered(text: str, starts: Iterable[int]) -> list[Match]:
    matches, line, counted = [], 1, 0
    for start in starts:
        line += text.count("\n", counted, start)
        counted = start
        matches.append(Match(line, start))
    return matches
