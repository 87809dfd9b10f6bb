"""The `files` mode: every path that holds some words or matches a glob."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from waypost.index.files.entry import Entry
from waypost.model.errors import WaypostError
from waypost.model.globs import Globs
from waypost.model.locator import Locator, escape, qualified
from waypost.model.text import count_lines, plural
from waypost.search.exact.coverage import WHOLE_LIST, Coverage, precedence, query_of
from waypost.search.exact.layouts import by_folder, places
from waypost.search.findings import Findings, Hit, Request
from waypost.sources.repo import Repo


class _File(NamedTuple):
    repo: Repo
    path: str
    entry: Entry


def find_files(repos: Sequence[Repo], request: Request) -> Findings:
    query = unicodedata.normalize("NFC", query_of(request)).strip().replace("\\", "/")
    matches = _path_test(query)
    coverage, found = Coverage(request.scope), []
    for repo in repos:
        snapshot = repo.index.snapshot()
        coverage.add(repo, snapshot, by_content=False)
        found += [_File(repo, path, snapshot.entries[path]) for path in filter(matches, snapshot.select(request.scope))]
    found.sort(key=partial(_file_order, query.lower().rpartition("/")[2]))
    paths = [qualified(file.repo.name, file.path) for file in found]
    summary = f"{plural(len(found), 'file')}." if found else f"No such path among {plural(coverage.searched, 'file')}."
    aside = coverage.names(in_full=not found)
    if len(found) > WHOLE_LIST:
        aside.append(places(dict.fromkeys(paths, 1)))
    return Findings(
        summary=summary + coverage.left_out(in_full=not found),
        total=len(found),
        page=lambda start, stop: [_file_hit(file) for file in found[start:stop]],
        digest="\n".join(escape(path, keep=":") for path in sorted(paths)),
        layouts=(by_folder,),
        limit=WHOLE_LIST,
        exhaustive=coverage.complete,
        aside="\n".join(aside),
    )


def _path_test(query: str) -> Callable[[str], bool]:
    """A test for paths: the query as a glob if it has wildcards, or else as words that a path must all hold."""
    fold = query == query.lower()
    words = query.removeprefix("./").split()

    def holds_words(path: str) -> bool:
        spelled = path if path.isascii() else unicodedata.normalize("NFC", path)
        spelled = spelled.lower() if fold else spelled
        for word in words:  # noqa: SIM110 - twice as quick as a generator, and it runs on every path
            if word not in spelled:
                return False
        return True

    if not re.search(r"[*?\[{]", query):
        return holds_words
    anywhere = query if query.startswith(("/", "./", "**")) else f"**/{query}"
    globs = Globs.of([anywhere], fold_case=fold)
    return lambda path: globs.matches(path) or holds_words(path)


def _file_order(wanted: str, file: _File) -> tuple[int, int, str, str, str]:
    """A sort key: files of that very name, then those whose name has it, then those whose folder has."""
    folder, _, name = file.path.rpartition("/")
    closeness = 0 if wanted in (name.lower(), name.lower().partition(".")[0]) else 1 if wanted in name.lower() else 2
    return closeness, precedence(file.path, file.entry.generated, file.entry.overrules), file.repo.name, folder, name


def _file_hit(file: _File) -> Hit:
    version, lines = "", 1
    if not file.entry.skipped:
        with suppress(WaypostError):
            document = file.repo.gate.read(file.path, known=file.entry.version)
            version, lines = document.version, max(1, count_lines(document.text))
    return Hit(Locator(file.path, repo=file.repo.name).at(version), 1, lines)
