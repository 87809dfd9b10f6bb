"""The symbols that a doc names and the code no longer has."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from waypost.guide.authority.declared import facts_of
from waypost.guide.authority.drift import ask_git, last_written
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.model.file_class import classify
from waypost.model.locator import Locator, escape
from waypost.model.markdown import CODE_SPAN, prose_lines, read_front_matter
from waypost.model.scope import Scope
from waypost.model.text import Document

# Both keep a command line short enough for Windows.
MAX_NAMES = 100
MAX_PATHS = 200
# Past this many changed files, one search of the whole commit is quicker than many of its parts.
MAX_CHANGED = 1000
# Files that are opened for one name. If it is in none of them, git is asked.
MAX_OPENED = 8

_SYMBOL = re.compile(r"(?:\w+(?:\.|::|#|->))*([A-Za-z_]\w{3,80})(\(.*\))?\Z", re.ASCII)
# Two words in one name. A single word in backticks is as likely a command, a value or a key.
_COMPOUND = re.compile(r"[a-z0-9]_[a-z]|[a-z][A-Z]")
_DEFINES = (
    r"\b(?:def|class|func|function|fn|fun|type|struct|interface|enum|trait|module|object|const)\s+(?:\(.*?\)\s*|self\.)?{0}\b"
    r"|^\s*(?!return\b|await\b|new\b|throw\b|else\b)(?:[\w:<>\[\],*&?]+\s+)+[*&]*(?:\w+::)?{0}\s*\([^;]*$"
)


def dead_citations(cache: FileCache, path: str, scope: Scope) -> list[Locator]:
    """The doc's `path#name` citations whose file is there and no longer has the name."""
    return [
        cache.locator(file).named(name)
        for file, name in facts_of(cache, path).citations
        if _lacks(cache, file, name.rstrip(".:").rpartition(".")[2]) and cache.repo.gate.shows(file, scope)
    ]


@cached_by_stat
def vanished_names(cache: FileCache, path: str, head: str, scope: Scope) -> tuple[Locator, ...]:
    """Names in backticks that no code has now, and that the code defined when the doc was written.

    A doc that says what it covers speaks of this repository, so there a missing name needs no history if it is
    written as a call, or if most of its names are missing.
    """
    names = _names(cache, path)
    unseen = _not_in_index(cache, list(names), scope)
    covers = facts_of(cache, path).declared.covers and not scope.confined
    base = last_written(cache, path, head) if unseen else ""
    gone = dict(_former_definitions(cache, unseen, base, scope))
    # Git has the last word, since it also sees what the index leaves out.
    doubtful = unseen if covers else list(gone)
    rows = _grep(cache, doubtful, "-o", "--untracked") if doubtful else None
    if rows is None:
        return ()
    absent = {name: names[name] for name in doubtful}
    for file, name in rows:
        if name in absent and _is_evidence(cache, file, scope):
            cache.status(file)
            del absent[name]
            gone.pop(name, None)
    if covers:
        mostly = 2 * len(absent) > len(names)
        unplaced = (name for name, called in absent.items() if name not in gone and (called or mostly))
        gone |= {name: Locator(f"text/{escape(name)}", "query") for name in unplaced}
    return tuple(gone.values())


def _not_in_index(cache: FileCache, names: list[str], scope: Scope) -> list[str]:
    """The names that the index does not quickly find in code; all of them while it is not whole."""
    snapshot = cache.repo.index.latest()
    if snapshot is None or snapshot.pending:
        return names

    def is_found(name: str) -> bool:
        files = (*snapshot.defining(name), *snapshot.containing([name]))
        code = (file for file in files if snapshot.classify(file).language and _is_evidence(cache, file, scope))
        return any(_holds(cache.read(file), name) for file in islice(code, MAX_OPENED))

    return [name for name in names if not is_found(name)]


@cached_by_stat
def _lacks(cache: FileCache, file: str, name: str) -> bool:
    document = cache.read(file)
    return document is not None and not _holds(document, name)


def _holds(document: Document | None, name: str) -> bool:
    return document is not None and name in document.text and bool(re.search(rf"\b{re.escape(name)}\b", document.text))


def _names(cache: FileCache, path: str) -> dict[str, bool]:
    """Each name that looks like a symbol, and whether it is written as a call."""
    document = cache.read(path)
    lines = document.lines if document else []
    names: dict[str, bool] = {}
    for _, line in prose_lines(lines, read_front_matter(lines).end):
        for span in CODE_SPAN.finditer(line):
            found = _SYMBOL.match(span[2][:200])
            if found and len(names) < MAX_NAMES and (found[2] or _COMPOUND.search(found[1])):
                names[found[1]] = names.get(found[1], False) or bool(found[2])
    return names


def _former_definitions(
    cache: FileCache, names: Sequence[str], base: str, scope: Scope
) -> Iterator[tuple[str, Locator]]:
    options = ("--name-only", "-z", "--no-renames", "--relative", "--diff-filter=a", "--no-ext-diff")
    listed = ask_git(cache, "diff", *options, base, "--", ".") if names and base else ""
    changed = [file for file in (listed or "").split("\0")[:-1] if classify(file).kind == "code"]
    parts = [changed[at : at + MAX_PATHS] for at in range(0, len(changed), MAX_PATHS)]
    found = (_grep(cache, names, base, "--", *part) or () for part in (parts if len(changed) <= MAX_CHANGED else [[]]))
    for place, line in chain.from_iterable(found):
        file = place.removeprefix(f"{base}:")
        for name in names:
            if name in line and re.search(_DEFINES.format(name), line[:300]) and _is_evidence(cache, file, scope):
                cache.status(file)
                yield name, cache.locator(file).named(name)


def _grep(cache: FileCache, names: Sequence[str], *more: str) -> list[tuple[str, str]] | None:
    """The file and the text of each line that has one of the names as a word."""
    plain = ("--no-line-number", "--no-column", "--no-full-name", "--no-color", "--no-textconv")
    output = ask_git(cache, "grep", "-z", "-I", "-w", "-F", *plain, *(f"-e{name}" for name in names), *more)
    return None if output is None else re.findall(r"([^\0\n]+)\0([^\n]*)", output)


def _is_evidence(cache: FileCache, file: str, scope: Scope) -> bool:
    return cache.classify(file).kind != "doc" and cache.repo.gate.shows(file, scope)
