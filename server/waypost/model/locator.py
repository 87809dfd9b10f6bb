"""Locators as values, and their one printed form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import quote, unquote

from waypost.model.errors import Invalid, TooLarge
from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.text import SHORT_VERSION

MAX_LOCATOR_LENGTH = 4096

FILE = "file"
PACKAGE = "dep:"
"""An installed package is a repository whose name begins so."""

VERSION_SUFFIX = lazy_pattern(r"@([0-9a-fA-F]{8,16})\Z")
_SCHEME = lazy_pattern(r"([a-z][a-z0-9+-]+):(?!:)")
_LINES = lazy_pattern(r"L([0-9]{1,9})(?:C([0-9]{1,9}))?(?:-L?([0-9]{1,9})(?:C([0-9]{1,9}))?)?\Z")
# In `owner/repo#42` the number belongs to the name, and a fragment may follow it.
_NUMBERED = lazy_pattern(r"((?:github|gitlab):[^#!]*#[0-9]+(?:/[a-z]+)?)(?:#(.*))?", re.DOTALL)
_PACKAGE_PATH = lazy_pattern(r"(dep:(?:@[^/]*/)?[^/]*)/?(.*)", re.DOTALL)
_PICK = lazy_pattern(r"~([0-9]{1,6})\Z")
# Anything but ASCII that is plainly safe; `escape` then lets printable letters of other scripts through.
_SUSPECT = lazy_pattern(r"[^A-Za-z0-9_./()\[\]{}+=$!*&'^|;-]")


def escape(name: str, keep: str = "") -> str:
    """Percent-encode what would read as locator syntax, split a list, or hide from a reader."""

    def encoded(match: re.Match[str]) -> str:
        char = match[0]
        if char in keep or (not char.isascii() and char.isprintable()):
            return char
        if char == "~":
            return "%7E"
        return quote(char, safe="", errors="surrogateescape" if "\udc80" <= char <= "\udcff" else "replace")

    return _SUSPECT.sub(encoded, name)


@lru_cache(maxsize=1024)
def printed(path: str) -> str:
    """A path as a locator spells it. A tilde is syntax only in a fragment."""
    return escape(path, keep="~")


def unescape(text: str) -> str:
    return unquote(text, errors="surrogateescape")


@dataclass(frozen=True)
class Lines:
    """A range of lines, counted from 1. Columns narrow it, so that one very long line can be read in parts."""

    start: int
    end: int
    start_column: int | None = None
    end_column: int | None = None

    def __str__(self) -> str:
        first = f"L{self.start}" + (f"C{self.start_column}" if self.start_column else "")
        if self.end_column:
            return f"{first}-{self.end}C{self.end_column}"
        return first if self.end == self.start else f"{first}-{self.end}"


@dataclass(frozen=True)
class Locator:
    """`[SCHEME:]TARGET[#NAME[~PICK] | #LINES][@VERSION]`.

    For a file, `target` is its path, unescaped: `.` is the root, and a folder's ends in a slash. For any other
    scheme it is the text after the colon as printed, which that scheme's resolver takes apart.
    """

    target: str
    scheme: str = FILE
    repo: str = ""
    name: str = ""
    pick: int | None = None
    lines: Lines | None = None
    version: str = ""

    def __str__(self) -> str:
        fragment = self.fragment
        return self.base + (fragment and f"#{fragment}") + (self.version and f"@{self.version}")

    @property
    def base(self) -> str:
        """The printed form without fragment and version."""
        if self.scheme != FILE:
            return f"{self.scheme}:{self.target}"
        return qualified(self.repo, printed(self.target))

    @property
    def fragment(self) -> str:
        if self.lines:
            return str(self.lines)
        name = escape(self.name, keep=":?")
        if _LINES.match(name):
            name = "%4C" + name[1:]
        return name + (f"~{self.pick}" if self.pick else "")

    @property
    def path(self) -> str:
        """A file's path as scopes and results spell it, or nothing for other schemes."""
        return qualified(self.repo, self.target) if self.scheme == FILE else ""

    @property
    def package(self) -> bool:
        """Whether it lies in an installed package."""
        return self.repo.startswith(PACKAGE)

    def at(self, version: str) -> "Locator":
        return Locator(self.target, self.scheme, self.repo, self.name, self.pick, self.lines, version[:SHORT_VERSION])

    def bare(self) -> "Locator":
        return self.at("")

    def whole(self) -> "Locator":
        return Locator(self.target, self.scheme, self.repo)

    def over(self, lines: Lines) -> "Locator":
        return Locator(self.target, self.scheme, self.repo, lines=lines)

    def named(self, name: str, pick: int | None = None) -> "Locator":
        return Locator(self.target, self.scheme, self.repo, name, pick)


def qualified(repo: str, path: str) -> str:
    """A path as results spell it: bare in the main repository, behind `repo:NAME/` or `dep:NAME/` elsewhere."""
    if not repo:
        return path
    return f"{repo if repo.startswith(PACKAGE) else f'repo:{repo}'}/{'' if path == '.' else path}"


def package_label(name: str) -> str:
    """A package as locators name it. The slashes of a Go module are `+`, so that the name's end shows."""
    return PACKAGE + (name if name.startswith("@") else name.replace("/", "+"))


def unqualified(path: str) -> tuple[str, str]:
    """The repository's name, which is empty for the main one, and the path within it."""
    if found := _PACKAGE_PATH.match(path):
        return found[1], found[2]
    repo, _, inside = path.removeprefix("repo:").partition("/") if path.startswith("repo:") else ("", "", path)
    return repo, inside


def file_of(path: str) -> Locator:
    """The locator of a path as results spell it."""
    repo, inside = unqualified(path)
    return Locator(inside or ".", repo=repo)


def old_file(file: Locator, commit: str) -> Locator:
    """The locator of the same file or named span in a commit."""
    target = f"{commit}:{escape(file.target)}" + (f"?repo={file.repo}" if file.repo else "")
    return Locator(target, "git", name=file.name, pick=file.pick)


def overlap(ours: Sequence[Lines], theirs: Sequence[Lines]) -> bool:
    """Whether the two lists of ranges share a line."""
    return any(one.start <= other.end and other.start <= one.end for one in ours for other in theirs)


def parse_locator(text: str) -> Locator:
    """Read a printed locator back, with no look at the disk."""
    if len(text) > MAX_LOCATOR_LENGTH:
        raise TooLarge(f"A locator is at most {MAX_LOCATOR_LENGTH} characters. To look for text, search instead.")
    if not text:
        raise Invalid("The locator is empty. Pass a path such as src/app.py#name, or . for the map.")
    version = ""
    if found := VERSION_SUFFIX.search(text):
        text, version = text[: found.start()], found[1].lower()
    numbered = _NUMBERED.fullmatch(text)
    base, fragment = (numbered[1], numbered[2] or "") if numbered else text.partition("#")[::2]
    return replace(_with_fragment(_parse_base(base), fragment), version=version)


def _parse_base(base: str) -> Locator:
    scheme = _SCHEME.match(base)
    if not scheme:
        return Locator(unescape(base) or ".")
    rest = base[scheme.end() :]
    if scheme[1] == FILE:
        return Locator(unescape(base))
    if base.startswith(PACKAGE):
        if not rest.partition("/")[0]:
            raise Invalid("The locator names no package. Write dep:NAME, or dep:NAME/PATH.")
        repo, path = unqualified(base)
        return Locator(unescape(path) or ".", repo=repo)
    if scheme[1] != "repo":
        return Locator(rest, scheme[1])
    repo, _, path = rest.partition("/")
    if not repo:
        raise Invalid("The locator names no repository. Write repo:NAME/PATH.")
    return Locator(unescape(path) or ".", repo=repo)


def _with_fragment(locator: Locator, fragment: str) -> Locator:
    if found := _LINES.match(fragment):
        start, start_column, end, end_column = (int(group) if group else None for group in found.groups())
        if not start or (end is not None and end < start):
            raise Invalid("Lines count from 1 and run forwards, as in #L10-40.")
        return locator.over(Lines(start, end or start, start_column or None, end_column or None))
    if found := _PICK.search(fragment):
        if not int(found[1]):
            raise Invalid("Definitions count from 1, as in #name~1.")
        return locator.named(unescape(fragment[: found.start()]), int(found[1]))
    return locator.named(unescape(fragment))
