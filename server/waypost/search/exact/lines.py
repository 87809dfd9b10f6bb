"""The `text` and `regex` modes: every line that matches."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from waypost.model.call import checkpoint
from waypost.model.errors import WaypostError
from waypost.model.locator import qualified
from waypost.model.patterns import regex_hint, text_hint
from waypost.model.symbols import CODE_KINDS, Parse
from waypost.model.text import Document, plural
from waypost.search.exact.coverage import WHOLE_LIST, query_of
from waypost.search.exact.layouts import (
    DEFINITION,
    GENERATED,
    generated_apart,
    places,
    snippet_around,
    with_lines,
)
from waypost.search.exact.matching import Match, Matcher, Regex, Text
from waypost.search.exact.scan import Scan, scan
from waypost.search.findings import Findings, Hit, Request
from waypost.search.hits import line_hit, with_snippets, with_symbols
from waypost.sources.repo import Repo

# How many hits of a list past `WHOLE_LIST` are shown.
SAMPLE = 20


def find_text(repos: Sequence[Repo], request: Request) -> Findings:
    text = query_of(request).replace("\r\n", "\n")
    return _find_lines(repos, request, Text(text), text_hint(text))


def find_regex(repos: Sequence[Repo], request: Request) -> Findings:
    pattern = query_of(request)
    return _find_lines(repos, request, Regex(pattern), regex_hint(pattern))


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
        layouts=(generated_apart(with_snippets), generated_apart(with_symbols), with_lines),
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
                document, matches = found.read(file)
                parse = file.repo.index.parse(document, deferred=not found.is_echo(file))
                shown = matches[max(0, start - position) : stop - position]
                hits += [_line_hit(file.repo, document, parse, match, echo=found.is_echo(file)) for match in shown]
        position += file.lines
    return hits


def _line_hit(repo: Repo, document: Document, parse: Parse, match: Match, *, echo: bool) -> Hit:
    snippet, symbol = snippet_around(document.text, match.start), parse.enclosing(match.line)
    hit = line_hit(repo.name, document, parse, match.line, snippet)
    defines = symbol and symbol.line == match.line and symbol.kind in CODE_KINDS and symbol.leaf in snippet
    return replace(hit, group=GENERATED if echo else DEFINITION if defines else "")
