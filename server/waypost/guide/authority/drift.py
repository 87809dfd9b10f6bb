"""Whether the code that a doc covers has changed since the doc was last written."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from waypost.access.loading import document_from
from waypost.access.paths import normalised
from waypost.guide.authority.declared import facts_of
from waypost.guide.file_cache import FileCache, cached_by_stat, walk
from waypost.guide.rules.patterns import Patterns, fixed_start
from waypost.model.errors import TooLarge, Unavailable, WaypostError
from waypost.model.locator import Locator
from waypost.model.text import Document

# A label is not worth a longer wait; without an answer, the doc is taken at its word.
GIT_TIMEOUT = 5.0
# The covered files and folders that are checked on each read. An uncommitted edit past them shows at the next commit.
MAX_WATCHED = 300
# Without git there are only modification times, and copying a tree spreads those over minutes.
COPY_SLACK_SECONDS = 3600


class DocDrift(NamedTuple):
    changed: tuple[Locator, ...] = ()
    missing: tuple[Locator, ...] = ()
    """What `covers` names, and does not exist."""


def ask_git(cache: FileCache, *arguments: str) -> str | None:
    """Git's output, or None if it has no answer."""
    try:
        return os.fsdecode(cache.repo.git.run(*arguments, timeout=GIT_TIMEOUT, ok=(0, 1)))
    except Unavailable:
        return None


@cached_by_stat
def last_written(cache: FileCache, path: str, head: str) -> str:
    """The commit that last changed the doc, or nothing while it has none."""
    return (ask_git(cache, "log", "-1", "--format=%H", head, "--", path) or "").strip() if head else ""


def covered(cache: FileCache, path: str) -> list[str]:
    """The doc's `covers` from the root. An entry may also name a domain, or start at the doc with `./` or `../`."""
    found: list[str] = []
    domains = cache.config(path).domains
    for entry in facts_of(cache, path).declared.covers:
        entry = entry.replace("\\", "/").replace("::", "#", 1).replace("::", ".")
        beside = normalised(posixpath.join(posixpath.dirname(path), entry))
        if entry in domains:
            found += domains[entry].paths
        elif entry.startswith(("./", "../")) and beside and cache.status(fixed_start(f"/{beside.partition('#')[0]}")):
            found.append(f"/{beside}")
        elif ".." not in entry.split("/"):
            found.append(entry)
    return found


@cached_by_stat
def drift_of(cache: FileCache, path: str, head: str) -> DocDrift:
    entries = covered(cache, path)
    try:
        patterns = Patterns.written(entry.partition("#")[0] for entry in entries)
    except TooLarge:
        return DocDrift()

    def is_covered(file: str) -> bool:
        return patterns.matches(file) and cache.classify(file).kind != "doc"

    starts = sorted({fixed_start(pattern) for pattern in patterns.include.patterns})
    watched = [file for start in starts for file in _files_at(cache, start, patterns) if cache.is_file(file)]
    missing = tuple(cache.locator(start) for start in starts if not cache.status(start))
    if not cache.repo.git.available:
        return DocDrift(
            tuple(cache.locator(file) for file in _newer(cache, path, watched) if is_covered(file)), missing
        )
    base = last_written(cache, path, head)
    changed = changed_since(cache, base, [path, *(start or "." for start in starts)]) if base and starts else []
    if path in changed:
        return DocDrift(missing=missing)
    spans = (span for file in changed if is_covered(file) for span in _changed_spans(cache, file, base, entries))
    return DocDrift(tuple(spans), missing)


def changed_since(cache: FileCache, base: str, within: Sequence[str]) -> list[str]:
    """The tracked files that now differ from `base` by more than white space."""
    options = ("--numstat", "-z", "-w", "--ignore-blank-lines", "--no-renames", "--relative", "--no-textconv")
    output = ask_git(cache, "diff", *options, "--no-ext-diff", base, "--", *within) or ""
    rows = (row.split("\t", 2) for row in output.split("\0")[:-1])
    return [file for added, removed, file in rows if (added, removed) != ("0", "0")]


def _files_at(cache: FileCache, start: str, patterns: Patterns) -> list[str]:
    return walk(cache, start, patterns.matches, MAX_WATCHED)[0] if cache.is_folder(start) else [start]


def _newer(cache: FileCache, path: str, files: Sequence[str]) -> list[str]:
    def modified(file: str) -> float:
        return status.st_mtime if (status := cache.status(file)) else 0

    return [file for file in files if modified(file) > modified(path) + COPY_SLACK_SECONDS]


def _changed_spans(cache: FileCache, file: str, base: str, entries: Sequence[str]) -> list[Locator]:
    """The file, or where the doc covers only some of its symbols, those of them that changed."""
    parts = [entry.partition("#") for entry in entries]
    names = [name for pattern, _, name in parts if Patterns.written([pattern]).include.matches(file)]
    now = cache.read(file) if all(names) else None
    if now is None:
        return [cache.locator(file)]
    try:
        then = document_from(file, cache.repo.git.run("cat-file", "blob", f"{base}:./{file}", timeout=GIT_TIMEOUT))
    except WaypostError:
        return [cache.locator(file)]
    return [cache.locator(file).named(name) for name in names if _words(cache, then, name) != _words(cache, now, name)]


def _words(cache: FileCache, document: Document, name: str) -> list[str]:
    symbols = [each for each in cache.repo.index.parse(document).symbols if name in (each.name, each.leaf)]
    return "".join(document.span(each.start, each.end) for each in symbols).split() if symbols else [document.version]
