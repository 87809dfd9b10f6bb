"""The exhaustive search modes: `text`, `regex` and `files`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from waypost.index.entry import Entry
from waypost.model.call import checkpoint
from waypost.model.document import Document
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.globs import Globs
from waypost.model.locator import Locator, escape, qualified
from waypost.model.symbols import CODE_KINDS, Parse
from waypost.model.text import count_lines, plural
from waypost.search.exact_coverage import Coverage, precedence
from waypost.search.exact_layouts import DEFINITION, GENERATED, by_folder, places, snippet_around, with_lines, with_text
from waypost.search.exact_matching import Match, Matcher, Regex, Text
from waypost.search.exact_scan import Scan, scan
from waypost.search.findings import Findings, Hit, Request
from waypost.search.hits import line_hit, with_symbols
from waypost.sources.repo import Repo

# Longer than any line or block that one would look for exactly.
MAX_QUERY_LENGTH = 10_000
# Up to here all hits are listed. Past it, a sample and the counts by place say more than a longer list would.
WHOLE_LIST = 100
SAMPLE = 20

_LOOKS_LIKE_REGEX = re.compile(r"\\[bdsw.(]|\.[*+]|\w\|\w|^\^")


def find_text(repos: Sequence[Repo], request: Request) -> Findings:
    text = _query(request).replace("\r\n", "\n")
    hint = " The text is taken literally; for a pattern use mode=regex." if _LOOKS_LIKE_REGEX.search(text) else ""
    return _find_lines(repos, request, Text(text), hint)


def find_regex(repos: Sequence[Repo], request: Request) -> Findings:
    return _find_lines(repos, request, Regex(_query(request)))


def _query(request: Request) -> str:
    if not request.text:
        raise Invalid("The query is empty. Pass the text to look for.")
    if len(request.text) > MAX_QUERY_LENGTH:
        raise TooLarge(f"An exact query is at most {MAX_QUERY_LENGTH:,} characters. Search for a part of it.")
    return request.text


def _find_lines(repos: Sequence[Repo], request: Request, matcher: Matcher, hint: str = "") -> Findings:
    found = scan(repos, request.scope, matcher)
    coverage, empty = found.coverage, not found.total
    if empty:
        case = "ignoring case" if matcher.ignores_case else "matching case, as the query has capitals"
        summary = f"No match in {plural(coverage.searched, 'file')}, {case}.{hint}"
    else:
        summary = f"{plural(found.total, 'line')} in {plural(len(found.files), 'file')}."
    aside = coverage.names(in_full=empty)
    if found.total > WHOLE_LIST and len(found.files) > 1:
        aside.append(places({qualified(file.repo.name, file.path): file.lines for file in found.files}))
    return Findings(
        summary=summary + coverage.left_out(in_full=empty),
        total=found.total,
        page=partial(_line_hits, found),
        digest="\n".join(found.digest),
        layouts=(with_text, with_symbols, with_lines),
        limit=WHOLE_LIST if found.total <= WHOLE_LIST else SAMPLE,
        exhaustive=coverage.complete,
        aside="\n".join(aside),
    )


def _line_hits(found: Scan, start: int, stop: int) -> list[Hit]:
    hits: list[Hit] = []
    position = 0
    for file in found.files:
        if position >= stop:
            break
        if position + file.lines > start:
            checkpoint()
            # A file that is read a second time may have gone since the first.
            with suppress(WaypostError, TimeoutError):
                document, matches = found.reading(file)
                parse = file.repo.index.parse(document)
                shown = matches[max(0, start - position) : stop - position]
                hits += [_line_hit(file.repo, document, parse, match, echo=found.is_echo(file)) for match in shown]
        position += file.lines
    return hits


def _line_hit(repo: Repo, document: Document, parse: Parse, match: Match, *, echo: bool) -> Hit:
    snippet, symbol = snippet_around(document.text, match.start), parse.enclosing(match.line)
    hit = line_hit(repo.name, document, parse, match.line, snippet)
    defines = symbol and symbol.line == match.line and symbol.kind in CODE_KINDS and symbol.leaf in snippet
    return replace(hit, group=GENERATED if echo else DEFINITION if defines else "")


class _File(NamedTuple):
    repo: Repo
    path: str
    entry: Entry


def find_files(repos: Sequence[Repo], request: Request) -> Findings:
    query = unicodedata.normalize("NFC", _query(request)).strip().replace("\\", "/")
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
    """A glob if it has wildcards; else the path must hold each of its words."""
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
    """Files of that very name first, then those whose name has it, then those whose folder has."""
    folder, _, name = file.path.rpartition("/")
    closeness = 0 if wanted in (name.lower(), name.lower().partition(".")[0]) else 1 if wanted in name.lower() else 2
    return closeness, precedence(file.path, file.entry.generated), file.repo.name, folder, name


def _file_hit(file: _File) -> Hit:
    version, lines = "", 1
    if not file.entry.skipped:
        with suppress(WaypostError):
            document = file.repo.gate.read(file.path, known=file.entry.version)
            version, lines = document.version, max(1, count_lines(document.text))
    return Hit(Locator(file.path, repo=file.repo.name).at(version), version, 1, lines)
