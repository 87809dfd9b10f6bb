"""Where a config file stands in relation to the root, and how its paths and globs read from there."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from waypost.model.globs import Globs, expand_braces, is_anchored, literal


class Place(NamedTuple):
    """The root itself, a package `below` it, or a folder `above` it."""

    below: str = ""
    """The path from the root down to the file's folder."""
    above: str = ""
    """The path from the file's folder down to the root."""

    def path(self, written: str) -> str:
        """A path of this file's, from the root. It begins with `..` if it lies outside."""
        path = posixpath.normpath(posixpath.join(self.below, written.lstrip("/")))
        if not self.above:
            return path
        ours, theirs = self.above.split("/"), [] if path == "." else path.split("/")
        while ours and theirs and ours[0] == theirs[0]:
            del ours[0], theirs[0]
        return "/".join([".."] * len(ours) + theirs) or "."

    def locators(self, written: Iterable[str]) -> tuple[str, ...]:
        """Paths with an optional `#name`, from the root. What lies above the root is never served, so it is dropped."""
        found = []
        for each in written:
            path, mark, fragment = each.partition("#")
            if path.startswith("repo:"):
                found.append(each)
            elif not leaves(moved := self.path(path)):
                found.append(moved + ("/" if path.endswith("/") else "") + mark + fragment)
        return tuple(found)

    def globs(self, written: Iterable[str]) -> tuple[str, ...]:
        """Globs that match, from the root, what these match from the file's folder."""
        if not self.below and not self.above:
            return tuple(written)
        return tuple(
            dict.fromkeys(moved for glob in written for each in expand_braces(glob) for moved in self._move(each))
        )

    def _move(self, glob: str) -> list[str]:
        segments = [segment for segment in glob.split("/") if segment not in ("", ".")]
        if not is_anchored(glob):
            segments.insert(0, "**")
        if self.below:
            return ["/".join([literal(self.below), *segments])]
        rests = [segments]
        for folder in self.above.split("/"):
            rests = [list(rest) for rest in dict.fromkeys(tuple(r) for each in rests for r in _enter(each, folder))]
        return ["/" + "/".join(rest or ["**"]) for rest in rests]


def leaves(path: str) -> bool:
    """Whether a relative path ends up outside the folder that it starts from."""
    return posixpath.normpath(path.lstrip("/")).split("/")[0] == ".."


def _enter(segments: list[str], folder: str) -> list[list[str]]:
    """What is left to match of a glob once a path has gone into `folder`."""
    if not segments:
        return [[]]
    first, *rest = segments
    if first == "**":
        return [segments, *_enter(rest, folder)]
    if first.startswith("**"):
        return _enter(["**", "*" + first.lstrip("*"), *rest], folder)
    return [rest] if Globs((f"/{first}",)).matches(folder) else []
