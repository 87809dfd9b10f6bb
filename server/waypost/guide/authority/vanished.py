"""The symbols that a doc names and the code no longer has."""

import re
from collections.abc import Iterator, Sequence

from waypost.guide.authority.declared import facts_of
from waypost.guide.authority.drift import ask_git, changed_since, last_written
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.model.locator import Locator, escape
from waypost.model.markdown import CODE_SPAN, prose_lines, read_front_matter
from waypost.model.scope import Scope

# Both keep a command line short enough for Windows.
MAX_NAMES = 100
MAX_PATHS = 200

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
    rows = _grep(cache, list(names), "-o", "--untracked") if names else None
    if rows is None:
        return ()
    absent = dict(names)
    for file, name in rows:
        if name in absent and _is_evidence(cache, file, scope):
            cache.status(file)
            del absent[name]
    gone = dict(_former_definitions(cache, list(absent), last_written(cache, path, head), scope))
    if facts_of(cache, path).declared.covers and not scope.confined:
        mostly = 2 * len(absent) > len(names)
        unplaced = (name for name, called in absent.items() if name not in gone and (called or mostly))
        gone |= {name: Locator(f"text/{escape(name)}", "query") for name in unplaced}
    return tuple(gone.values())


@cached_by_stat
def _lacks(cache: FileCache, file: str, name: str) -> bool:
    document = cache.read(file)
    return document is not None and not re.search(rf"\b{re.escape(name)}\b", document.text)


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
    changed = changed_since(cache, base, ["."]) if names and base else []
    if not changed:
        return
    within = changed if len(changed) <= MAX_PATHS else []
    for place, line in _grep(cache, names, base, "--", *within) or ():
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
