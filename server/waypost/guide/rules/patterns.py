"""Globs as rule files and docs write them, and how near a match stands to its file."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from waypost.model.globs import WILDCARD, Globs, compiled, is_anchored, literal


class Patterns(NamedTuple):
    include: Globs = Globs()
    exclude: Globs = Globs()

    @staticmethod
    def written(patterns: Iterable[str], base: str = "") -> "Patterns":
        """The patterns of a rule file in `base`. Authors count from that folder or from the root, so both match."""
        include: list[str] = []
        exclude: list[str] = []
        for pattern in map(_unescaped, patterns):
            chosen, pattern = (exclude, pattern[1:]) if pattern.startswith("!") else (include, pattern)
            anchored = is_anchored(pattern)
            if base:
                chosen.append(f"{literal(base)}/{'' if anchored else '**/'}{pattern}")
            if anchored or not base:
                chosen.append(pattern)
        return Patterns(Globs.of(include or (["**"] if exclude else [])), Globs.of(exclude))

    def matches(self, path: str) -> bool:
        return self.include.matches(path) and not (self.exclude and self.exclude.matches(path))


def nearness(patterns: Iterable[str], path: str) -> float:
    """How many folders the best matching pattern spells out, and a half for picking files among them."""
    return max((_nearness(pattern) for pattern in patterns if compiled((pattern,)).matches(path)), default=0)


def fixed_start(pattern: str) -> str:
    """The path that everything which matches lies at or below."""
    if not is_anchored(pattern):
        return ""
    wildcard = WILDCARD.search(pattern)
    start = pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern
    return posixpath.normpath(f"/{start.strip('/')}").strip("/")


def depth(folder: str) -> int:
    return folder.count("/") + bool(folder)


@lru_cache(maxsize=4096)
def _nearness(pattern: str) -> float:
    start = fixed_start(pattern)
    return depth(start) + 0.5 * bool(pattern.strip("./").removeprefix(start.lstrip(".")).strip("*/"))


def _unescaped(pattern: str) -> str:
    """The pattern with Windows backslashes made slashes. Those in a pair such as `\\[id\\]` are escapes."""
    return re.sub(r"\\([\[(])([^\\/]*)\\([\])])", r"\1\2\3", pattern).replace("\\", "/")
