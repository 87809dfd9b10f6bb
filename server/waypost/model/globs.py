"""Path patterns, with the meaning that `.gitignore` gives them, plus braces."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from waypost.model.errors import TooLarge

MAX_GLOB_LENGTH = 1000
MAX_EXPANSIONS = 1000
# Each `**` multiplies the ways in which a path can be tried.
MAX_DEEP_WILDCARDS = 5

WILDCARD = re.compile(r"[*?{]")
_BRACES = re.compile(r"\{(?!\])([^{}]*,[^{}]*)\}")
_BACKSLASH = re.compile(r"(?<!\[)\\|\\(?!\])")
_TOKEN = re.compile(r"\[[!^]?\]?[^\[\]]*\]|.", re.DOTALL)


@dataclass(frozen=True)
class Globs:
    """A set of patterns; a path matches if it, or a folder above it, matches one.

    A pattern with no slash matches at any depth, and a leading slash anchors it. A backslash is a slash, unless it
    stands alone in brackets. Parentheses are literal, and `[id]` matches itself as well as one of its letters.
    """

    patterns: tuple[str, ...] = ()
    fold_case: bool = False

    @staticmethod
    def of(patterns: Iterable[str], *, fold_case: bool = False) -> "Globs":
        """Compile now, so that a pattern past the limits is refused where it was written."""
        globs = Globs(tuple(patterns), fold_case)
        globs.matches("")
        return globs

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def matches(self, path: str) -> bool:
        return self._regex.match(unicodedata.normalize("NFC", path)) is not None

    def matches_itself(self, path: str) -> bool:
        """Whether the path matches, and not just a folder above it."""
        return self._regex.fullmatch(unicodedata.normalize("NFC", path)) is not None

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        options = [_translate(each) for pattern in self.patterns for each in expand_braces(pattern) if each.strip()]
        source = f"(?:{'|'.join(options)})(?:/|\\Z)" if options else "(?!)"
        return re.compile(source, re.DOTALL | (re.IGNORECASE if self.fold_case else 0))


@lru_cache(maxsize=4096)
def compiled(patterns: tuple[str, ...]) -> Globs:
    """Returns cached `Globs`, for patterns that are asked about again and again."""
    return Globs.of(patterns)


def literal(path: str) -> str:
    """The pattern that matches exactly this file or folder."""
    return "/" + re.sub(r"[*?{\\]", r"[\g<0>]", path)


def is_anchored(pattern: str) -> bool:
    """Whether it starts at the root. Any other pattern matches at any depth."""
    return "/" in pattern.rstrip("/")


def split_patterns(text: str) -> list[str]:
    """Split a comma-separated list of patterns, leaving the commas inside braces alone."""
    parts, depth, start = [], 0, 0
    for position, char in enumerate(text):
        if char in "{}":
            depth = max(0, depth + (1 if char == "{" else -1))
        elif char == "," and not depth:
            parts.append(text[start:position])
            start = position + 1
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def expand_braces(pattern: str) -> list[str]:
    if len(pattern) > MAX_GLOB_LENGTH:
        raise TooLarge(f"A glob is at most {MAX_GLOB_LENGTH} characters. Split it into several.")
    done, pending = [], [_BACKSLASH.sub("/", unicodedata.normalize("NFC", pattern))]
    while pending:
        each = pending.pop()
        if found := _BRACES.search(each):
            pending += [each[: found.start()] + option + each[found.end() :] for option in found[1].split(",")]
        else:
            done.append(each)
        if len(done) + len(pending) > MAX_EXPANSIONS:
            raise TooLarge(f"A glob's braces may give at most {MAX_EXPANSIONS} patterns. Use a wildcard instead.")
    return done


def _translate(pattern: str) -> str:
    segments = [segment for segment in pattern.split("/") if segment not in ("", ".")]
    while segments and segments[-1] == "**":
        segments.pop()
    if not segments:
        return ".*"
    if sum("**" in segment for segment in segments) > MAX_DEEP_WILDCARDS:
        raise TooLarge(f"A glob may hold ** at most {MAX_DEEP_WILDCARDS} times. Use a simpler one.")
    source = "" if is_anchored(pattern) else "(?:.*/)?"
    for segment in segments:
        # People write `src/**.cs` for `src/**/*.cs`.
        if segment.startswith("**"):
            source += "(?:.*/)?"
        if segment != "**":
            source += _segment(segment) + "/"
    return source.removesuffix("/")


def _segment(segment: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(segment):
        if token != "*":
            runs[-1] += _token(token)
        elif runs[-1] or len(runs) == 1:
            runs.append("")
    if len(runs) == 1:
        return runs[0]
    # Taking the first place for each inner run is always right, and an atomic group stops the backtracking.
    return runs[0] + "".join(f"(?>[^/]*?{run})" for run in runs[1:-1]) + "[^/]*" + runs[-1]


def _token(token: str) -> str:
    if token == "?":
        return "[^/]"
    if len(token) < 3:
        return re.escape(token)
    negated = token[1] in "!^" and len(token) > 3
    members = "".join(
        f"{re.escape(low)}-{re.escape(high)}" if high and low <= high else re.escape(low + high)
        for low, high in re.findall(r"(.)(?:-(.))?", token[1 + negated : -1], re.DOTALL)
    )
    return f"(?:{re.escape(token)}|[{'^/' if negated else ''}{members}])"
