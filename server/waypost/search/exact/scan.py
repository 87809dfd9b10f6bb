"""Runs a matcher over every file in scope that could match, reading each from disk through the gate."""

import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from waypost.index.files.entry import skip_reason
from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.errors import NotFound, WaypostError
from waypost.model.locator import escape, qualified
from waypost.model.scope import Scope
from waypost.model.text import Document, version_of
from waypost.search.exact.coverage import TIMED_OUT, UNREACHED, Coverage, precedence
from waypost.search.exact.matching import Match, Matcher, lines_at, numbered
from waypost.search.hits import SNIPPET_LENGTH
from waypost.sources.repo import Repo

# Processor time of the search's own thread, so that other searches do not use it up.
SEARCH_SECONDS = 20.0
# By the clock: inside the minute after which clients give a call up.
CLOCK_SECONDS = 50.0
# A regex that stalls on this many files would stall on the rest.
MAX_TIMEOUTS = 3
# Past this many hits, the digest has one line a file.
DIGEST_HITS = 5000
# The files of the first pages are kept, so that they are not read twice.
KEPT_HITS = 500
KEPT_CHARACTERS = 1 << 22


class FileMatches(NamedTuple):
    repo: Repo
    path: str
    version: str
    starts: Sequence[int]
    """Where the first match on each matching line is."""
    kept: Document | None
    generated: bool

    @property
    def lines(self) -> int:
        return len(self.starts)


@dataclass
class Scan:
    matcher: Matcher
    scope: Scope
    coverage: Coverage
    files: list[FileMatches] = field(default_factory=list)
    total: int = 0
    characters: int = 0
    """In the files that match."""
    digest: list[str] = field(default_factory=list)

    def is_echo(self, file: FileMatches) -> bool:
        """Whether it is generated, while a file that people wrote matches too. Those come first."""
        return file.generated and not self.files[0].generated

    def read(self, file: FileMatches) -> tuple[Document, list[Match]]:
        document = file.kept or file.repo.gate.read(file.path, self.scope, known=file.version)
        starts = file.starts if document.version == file.version else self.matcher.starts(document.text)[: file.lines]
        return document, numbered(document.text, starts)

    def add(self, repo: Repo, document: Document, starts: list[int], *, generated: bool) -> None:
        name, text = qualified(repo.name, escape(document.path)), document.text
        self.characters += len(text)
        kept = document if self.total < KEPT_HITS and self.characters < KEPT_CHARACTERS else None
        self.files.append(FileMatches(repo, document.path, document.version, array("i", starts), kept, generated))
        self.total += len(starts)
        lines = lines_at(text, starts)
        if self.total > DIGEST_HITS:
            self.digest.append(f"{name}: {len(lines)} lines {version_of(chr(10).join(lines))}")
        else:
            self.digest += [f"{name}: {_short(line)}" for line in lines]


def scan(repos: Sequence[Repo], scope: Scope, matcher: Matcher) -> Scan:
    result = Scan(matcher, scope, Coverage(scope))
    candidates = []
    for number, repo in enumerate(repos):
        snapshot = repo.index.snapshot()
        result.coverage.add(repo, snapshot, by_content=True)
        for path in _candidates(repo, snapshot, scope, matcher):
            entry = snapshot.entries[path]
            candidates.append((precedence(path, entry.generated, entry.overrules), number, path, snapshot))
    folders = [set[str]() for _ in repos]
    worked_out, due, timeouts = time.thread_time() + SEARCH_SECONDS, time.monotonic() + CLOCK_SECONDS, 0
    for _, number, path, snapshot in sorted(candidates, key=lambda each: each[:3]):
        checkpoint()
        repo = repos[number]
        if timeouts >= MAX_TIMEOUTS or time.thread_time() > worked_out or time.monotonic() > due:
            result.coverage.skip(repo, path, UNREACHED)
            continue
        try:
            entry = snapshot.entries[path]
            if path in snapshot.growing and not (growing := repo.index.growing(path)).may_hold(matcher.options):
                result.coverage.met_masks |= growing.is_masked
                continue
            document = repo.gate.read(path, scope, known=entry.version, config=snapshot.config, plain=folders[number])
            result.coverage.met_masks |= entry.pending and document.is_masked
            if starts := matcher.starts(document.text):
                result.add(repo, document, starts, generated=entry.generated)
        except TimeoutError:
            timeouts += 1
            result.coverage.skip(repo, path, TIMED_OUT)
        except NotFound:
            continue
        except WaypostError as error:
            result.coverage.skip(repo, path, skip_reason(error))
    return result


def _candidates(repo: Repo, snapshot: Snapshot, scope: Scope, matcher: Matcher) -> list[str]:
    paths = {path for option in matcher.options for path in snapshot.containing(option)}
    return [path for path in paths if scope.allows(qualified(repo.name, path))] if scope.layers else list(paths)


def _short(line: str) -> str:
    return line if len(line) <= SNIPPET_LENGTH else f"{line[:SNIPPET_LENGTH]}… {version_of(line)}"
