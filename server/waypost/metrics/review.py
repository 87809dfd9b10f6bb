"""Says of a place that a review found fault with whether the lead was never served it, or passed it over."""

import re
from collections.abc import Iterator
from math import inf

from waypost.metrics.trace import Tally, Trace
from waypost.model.errors import Invalid, WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Lines, overlap, parse_locator, printed
from waypost.model.text import split_lines
from waypost.render.failure import about, subject
from waypost.sources.changes import FILE_MARK
from waypost.tasks.store.trace import ReviewFinding, Served
from waypost.tasks.store.workers import REVIEW

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


def review_findings(trace: Trace) -> Tally:
    found = {each.locator: each for each in (*_of_reviewers(trace), *trace.task.review_findings())}
    counts = {cause: sum(each.cause == cause for each in found.values()) for cause in ("missing", "overload")}
    shown = (each for each in found.values() if trace.redactor.shows(each.locator))
    return Tally(counts, tuple(f"{each.locator}: {each.reason}" for each in shown))


def judge_given(trace: Trace, written: str) -> ReviewFinding:
    """Judge a place in today's code, which may be in any spelling of a locator."""
    try:
        passage, _ = trace.reader.read(written)
    except WaypostError as error:
        raise about(written, error) from None
    if passage.locator.scheme != FILE or not passage.locator.fragment:
        raise Invalid(f"{subject(written)} is no place in a file. Write PATH:LINE, or PATH#NAME.")
    return _judge(trace, passage, inf)


def _of_reviewers(trace: Trace) -> Iterator[ReviewFinding]:
    """Each finding of a review that rejected, at the first span of a file that it cites."""
    for worker in trace.workers:
        if worker.lens == REVIEW and worker.report and worker.report.verdict == "reject":
            for finding in worker.report.findings:
                cited = (_today(trace, each) for each in finding.locators if parse_locator(each).scheme == FILE)
                if passage := next(filter(None, cited), None):
                    yield _judge(trace, passage, worker.dispatched_at)


def _judge(trace: Trace, place: Passage, before: float) -> ReviewFinding:
    calls = {call.id for call in trace.calls if call.at < before}
    pieces = [each for each in trace.pieces if each.call in calls]
    showing = [each for each in pieces if each.evidence.form == "text" and _shows(trace, each, place)]
    locator = str(place.locator)
    if seen := [each for each in showing if not each.worker]:
        after = sum(call.tokens for call in trace.lead if call.id > seen[-1].call and call.id in calls)
        return ReviewFinding(locator, "overload", f"served, and passed over with {after:,} tokens after it")
    if showing:
        return ReviewFinding(locator, "missing", "served only to a worker")
    if any(parse_locator(each.evidence.locator).path == place.locator.path for each in pieces if not each.worker):
        return ReviewFinding(locator, "missing", "never served, though other parts or an outline of its file were")
    return ReviewFinding(locator, "missing", "never served")


def _shows(trace: Trace, piece: Served, place: Passage) -> bool:
    evidence, file = piece.evidence, place.locator
    if evidence.source_type == "diff":
        lines = split_lines(place.whole or place.text)
        rows = _diff_lines(trace.task.text(piece.text_id), file.target)
        return overlap([Lines(at, at) for at, text in rows if lines[at - 1 : at] == [text]], place.ranges)
    served = parse_locator(evidence.locator)
    if served.scheme != FILE or evidence.source_type == "map" or not _may_be_in(trace, served.path, file.path):
        return False
    if today := _today(trace, evidence.locator):
        return today.locator.path == file.path and overlap(today.ranges, place.ranges)
    # It can no longer be placed, so it is known by its lines' text.
    wanted = {line.strip() for line in split_lines(place.text)} - {""}
    had = (line.strip() for line in split_lines(trace.task.text(piece.text_id)))
    return not wanted.isdisjoint(had)


def _may_be_in(trace: Trace, served: str, path: str) -> bool:
    """Whether what was served may be in this file. One that is gone may have been renamed."""
    return served == path or not (served.startswith("repo:") or (trace.reader.repos.main.root / served).exists())


def _diff_lines(diff: str, path: str) -> Iterator[tuple[int, str]]:
    """The number and text of each line that a diff shows of the file's new side."""
    inside, number = False, 0
    for row in split_lines(diff):
        if row.startswith(FILE_MARK):
            inside = row.startswith(f"{FILE_MARK}{printed(path)} ")
        elif hunk := _HUNK.match(row):
            number = int(hunk[1])
        elif inside and row[:1] in (" ", "+"):
            yield number, row[1:]
            number += 1


def _today(trace: Trace, locator: str) -> Passage | None:
    try:
        return trace.reader.read(locator)[0]
    except WaypostError:
        return None
