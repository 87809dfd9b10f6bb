"""Who owns a path, by a CODEOWNERS file in GitHub's or GitLab's dialect."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from waypost.guide.file_cache import FileCache, cached_by_stat, file_cache
from waypost.model.errors import TooLarge
from waypost.model.globs import Globs
from waypost.sources.repo import Repo

# The first that exists is the one.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# GitHub does not load a larger file.
MAX_CHARACTERS = 3_000_000

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?\Z")
_WORD = re.compile(r"(?:\\ |\S)+")
_OWNER = re.compile(r"@@?\w[\w.-]*(?:/[\w.-]+)*\Z|[\w.+-]+@[\w-]+(?:\.[\w-]+)+\Z")
# Stands for any file of a folder, and matches no pattern that asks for a name.
_ANY_FILE = "\x01"


class _Line(NamedTuple):
    pattern: str
    globs: Globs
    owners: tuple[str, ...]
    excludes: bool

    def matches(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        if self.pattern.endswith("/"):
            return self.globs.matches(folder)
        # Unlike in .gitignore, `docs/*` stops at the folder's own files.
        shallow = self.pattern.endswith("/*") and not self.pattern.endswith("**/*")
        return self.globs.matches(path) and not (shallow and folder and self.globs.matches(folder))


class CodeOwners(NamedTuple):
    sections: tuple[tuple[_Line, ...], ...] = ()
    problems: tuple[str, ...] = ()

    def of(self, path: str) -> tuple[str, ...]:
        owners: list[str] = []
        for section in self.sections:
            matching = [line for line in section if line.matches(path)]
            if matching and not any(line.excludes for line in matching):
                owners += matching[-1].owners
        return tuple(dict.fromkeys(owners))


def owners_of(repo: Repo, path: str) -> tuple[str, ...]:
    """The owners of a file, or of a folder as a whole. They are the repository's text."""
    cache = file_cache(repo)
    path = "" if path == "." else path
    return code_owners(cache).of(
        posixpath.join(path, _ANY_FILE) if path.endswith("/") or cache.is_folder(path) else path
    )


@cached_by_stat
def code_owners(cache: FileCache) -> CodeOwners:
    place = next((place for place in PLACES if cache.is_file(place)), None)
    document = cache.read(place) if place else None
    if place is None or document is None:
        return CodeOwners()
    where = cache.locator(place)
    if len(document.text) > MAX_CHARACTERS:
        return CodeOwners(problems=(f"{where}: it is over 3 MB, and is not read. Use wildcards to shorten it.",))
    lines = [line.strip() for line in document.lines]
    gitlab = place.startswith(".gitlab") or (not place.startswith(".github") and any(map(_SECTION.match, lines)))
    sections, skipped = _sections(lines, gitlab)
    advice = "the line is skipped. Write a pattern, then owners such as @user, @org/team or an e-mail address."
    return CodeOwners(sections, tuple(f"{where}, line {number}: {advice}" for number in skipped))


def _sections(lines: Sequence[str], gitlab: bool) -> tuple[tuple[tuple[_Line, ...], ...], list[int]]:
    sections: dict[str, list[_Line]] = {}
    name, skipped = "", []
    defaults: tuple[str, ...] = ()
    for number, text in enumerate(lines, 1):
        if not text or text.startswith("#"):
            continue
        if gitlab and (heading := _SECTION.match(text)):
            name, defaults = heading[1].casefold(), tuple(filter(_OWNER.match, (heading[2] or "").split()))
        elif line := _line(text, gitlab, defaults):
            sections.setdefault(name, []).append(line)
        else:
            skipped.append(number)
    return tuple(map(tuple, sections.values())), skipped


def _line(text: str, gitlab: bool, defaults: tuple[str, ...]) -> _Line | None:
    pattern, *words = _WORD.findall(text if gitlab else re.split(r"\s#", text)[0])
    owners = tuple(filter(_OWNER.match, words))
    excludes = pattern.startswith("!")
    if not gitlab and (excludes or len(owners) < len(words)):
        return None
    pattern = re.sub(r"\\([ #\[\]])", r"\1", pattern.removeprefix("!")).replace("{", "[{]")
    try:
        globs = Globs.of([f"**/{pattern}" if gitlab and not pattern.startswith("/") else pattern])
    except TooLarge:
        return None
    return _Line(pattern, globs, owners or defaults, excludes)
