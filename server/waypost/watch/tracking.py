"""Keeps up with the files that one conversation has read, and tells its own changes from everybody else's."""

import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from waypost.watch.actions import END, Action, Read
from waypost.watch.loading import ABSENT, State, hits_in, path_below, stamp_now, state_of, text_of
from waypost.watch.records import Conversation, Records, Span, Watched

# A call that the user refused never ends. One that began this long before another is taken to be such.
_RUNNING_SECONDS = 10
_MAX_PATHS = 50

Step = tuple[str, int, int, int, int]
"""As in `model.diffing`, which is loaded only once a file has changed."""


class Changed(NamedTuple):
    before: Watched
    after: Watched
    steps: Sequence[Step]
    """The steps of their alignment that are not `equal`."""

    @property
    def is_gone(self) -> bool:
        return self.after.checksum == ABSENT


class Tracker:
    def __init__(self, records: Records, conversation: Conversation) -> None:
        self._records, self._key, self._root = records, conversation.key, conversation.root

    def paths(self, files: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (path_below(self._root, each) for each in files))))[:_MAX_PATHS]

    def forget_calls(self, *, every: bool) -> None:
        for call, (began, _) in self._records.marks(self._key, "running").items():
            if every or time.time() - began > _RUNNING_SECONDS:
                self._records.unmark(self._key, "running", call)

    def begin(self, call: str, action: Action) -> None:
        """Note what a call is about to write, and how those files stand."""
        paths = self.paths(action.writes)
        for path in paths:
            if not self._records.watched(self._key, self._root, path):
                self._records.keep(self._key, self._loaded(path))
        if paths or action.writes_anywhere:
            self._records.mark(self._key, "running", call, [paths, action.writes_anywhere])

    def sweep(self, call: str = "", ended: Action | None = None) -> tuple[list[Changed], list[Changed]]:
        """The conversation's own changes since the last sweep, and others' changes to lines that it watches.

        A change is its own if a call that is running, or has just `ended`, may have made it.
        """
        running = self._records.marks(self._key, "running")
        named = self.paths(ended.writes) if ended else []
        own = {*named, *(path for _, (paths, _) in running.values() for path in paths)}
        since = [began for began, (_, anywhere) in running.values() if anywhere]
        since += [time.time() - _RUNNING_SECONDS] if ended and ended.writes_anywhere and not since else []
        edits, drift, known = [], [], set()
        for root, path, stamp, checksum in self._records.stamps(self._key):
            known.add((root, path))
            if root != self._root or not (found := self._changed(path, stamp, checksum)):
                continue
            is_own = path in own or bool(
                since and (root, path) not in self._records.edited_by_others(self._key, min(since))
            )
            change = self._moved(*found, is_own=is_own)
            if is_own:
                self._records.add(self._key, "edit", root=root, path=path, deleted=change.is_gone)
                edits.append(change)
            elif steps := [step for step in change.steps if _touches(step, change.before.spans)]:
                drift.append(change._replace(steps=steps))
        if ended:
            self._end(
                call,
                running[call][0] if call in running else 0,
                ended,
                [p for p in named if (self._root, p) not in known],
            )
        return edits, drift

    def _end(self, call: str, began: float, action: Action, unknown: list[str]) -> None:
        self._records.unmark(self._key, "running", call)
        if action.writes_anywhere:
            self._records.add(self._key, "command", root=self._root, began=began or time.time() - _RUNNING_SECONDS)
        # A client may send no event before a call.
        for file in map(self._loaded, unknown):
            if file.stamp is None:
                self._records.keep(self._key, file)
                self._records.add(self._key, "edit", root=self._root, path=file.path, deleted=False)
        for path in self.paths(action.writes):
            self._records.take(self._key, Watched(self._root, path, None, ABSENT, "", [], [], []))

    def note_reads(self, action: Action, output: str | None) -> None:
        """Watch what a call showed. `output` is None where it is known to hold all that was asked for."""
        by_path: dict[str, list[Read]] = {}
        for read in action.reads[:_MAX_PATHS]:
            for path in self.paths(_expanded(read.path)):
                by_path.setdefault(path, []).append(read)
        for path, reads in list(by_path.items())[:_MAX_PATHS]:
            file = self._current(path)
            lines = file.text.removesuffix("\n").split("\n")
            spans = [(max(1, a if a > 0 else len(lines) + a + 1), min(b, len(lines))) for _, a, b in reads]
            self.watch(file, spans, [each for each in spans if output is None or _is_in(output, lines, each)])
        for search in action.searches:
            for name, hits in hits_in(output or "", search).items():
                for path in self.paths([name]):
                    file = self._current(path)
                    spans = [(line, line) for line in _placed(hits, file.text)]
                    self.watch(file, spans, spans)

    def watch_caller(self, path: str, span: Span, name: str) -> None:
        file = self._current(path)
        if file.text:
            calls = file.calls or ("" if file.seen else name)
            self._records.keep(self._key, file._replace(spans=merged([*file.spans, span]), calls=calls))

    def watch(self, file: Watched, spans: Sequence[Span], seen: Sequence[Span]) -> None:
        if file.text and spans:
            now = file._replace(spans=merged([*file.spans, *spans]), seen=merged([*file.seen, *seen]), calls="")
            self._records.keep(self._key, now if now.seen == file.seen else now._replace(served_in=""))
            for name, (_, (path, start, end)) in self._records.marks(self._key, "stale").items():
                if path == file.path and any(a <= start and min(end, file.text.count("\n")) <= b for a, b in seen):
                    self._records.unmark(self._key, "stale", name)

    def _current(self, path: str) -> Watched:
        return self._records.watched(self._key, self._root, path) or self._loaded(path)

    def _loaded(self, path: str) -> Watched:
        stamp, checksum, data = state_of(os.path.join(self._root, path))
        return Watched(self._root, path, stamp, checksum, text_of(self._root, path, data), [], [], [])

    def _changed(self, path: str, stamp: int | None, checksum: int) -> tuple[Watched, State] | None:
        file = os.path.join(self._root, path)
        if stamp is not None and stamp_now(file) == stamp:
            return None
        state = state_of(file)
        if state.checksum == checksum:
            if state.stamp != stamp:
                self._records.restamp(self._key, self._root, path, state.stamp)
            return None
        before = self._records.watched(self._key, self._root, path)
        return (
            (before, state)
            if before and before.checksum == checksum and self._records.take(self._key, before)
            else None
        )

    def _moved(self, before: Watched, state: State, *, is_own: bool) -> Changed:
        """Store the file as it is now, with each span where its lines have gone."""
        from waypost.model.diffing import alignment
        from waypost.model.text import split_lines

        text = text_of(self._root, before.path, state.data)
        old, new = split_lines(before.text), split_lines(text)
        steps = alignment(old, new)
        changes = [step for step in steps if step[0] != "equal"]
        written = [(c + 1, d) for _, _, _, c, d in changes] if is_own else []
        kept = [(a + 1, b, c - a) for kind, a, b, c, _ in steps if kind == "equal"]
        after = before._replace(
            stamp=state.stamp,
            checksum=state.checksum,
            text=text,
            spans=merged([*(_stretched(each, steps) for each in before.spans), *written]),
            seen=merged((max(a, s) + by, min(b, e) + by) for s, e in before.seen for a, b, by in kept),
            followed=[_stretched(each, steps) for each in before.followed if _stays_one(each, changes, old, new)],
            served_in="",
        )
        if state.checksum != ABSENT:
            self._records.keep(self._key, after)
        return Changed(before, after, changes)


def is_within(step: Step, spans: Sequence[Span]) -> bool:
    return any(start - 1 <= step[1] and step[2] <= end for start, end in spans)


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(each for each in spans if each[0] <= each[1]):
        if found and start <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def _touches(step: Step, spans: Sequence[Span]) -> bool:
    """Whether the step changes one of these lines, or adds some between two of them."""
    return any(step[1] < end and step[2] >= start for start, end in spans)


def _stretched(span: Span, steps: Sequence[Step]) -> Span:
    """The lines that a span has become, with all that took the place of any of its own."""
    start, end = END, 0
    for kind, a, b, c, d in steps:
        if a < span[1] and b >= span[0]:
            is_equal = kind == "equal"
            start = min(start, max(a + 1, span[0]) + c - a if is_equal else c + 1)
            end = max(end, min(b, span[1]) + c - a if is_equal else d)
    return start, end


def _stays_one(body: Span, changes: Sequence[Step], old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether a function's body is still that alone. A line that is indented less may begin another definition."""
    first = next((line for line in old[body[0] - 1 : body[1]] if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    added = (line for step in changes if _touches(step, [body]) for line in new[step[3] : step[4]])
    return all(line.startswith(indent) for line in added if line.strip())


def _expanded(file: str) -> list[str]:
    if "*" not in file:
        return [file]
    import glob

    return sorted(glob.glob(file))


def _is_in(output: str, lines: Sequence[str], span: Span) -> bool:
    """Whether a command's output holds the lines, by a sample of them: clients cut a long one."""
    sample = [*lines[span[0] - 1 : span[1] : (span[1] - span[0]) // 32 + 1 or 1], *lines[span[1] - 1 : span[1]]]
    return all(line.partition("[masked]")[0].strip() in output for line in sample)


def _placed(hits: Sequence[tuple[int, str]], text: str) -> list[int]:
    """The lines that these hits are. One with no number counts if only one line has its text."""
    lines = [line.strip() for line in text.split("\n")]
    found = (number or (lines.count(row.strip()) == 1 and lines.index(row.strip()) + 1) for number, row in hits)
    return [
        at for at, (_, row) in zip(found, hits, strict=True) if 0 < at <= len(lines) and lines[at - 1] == row.strip()
    ]
