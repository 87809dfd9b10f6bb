"""All that is stored of one task, loaded once for a report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from waypost.model.locator import FILE, Locator, parse_locator
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.model import Citation, Note
from waypost.tasks.redaction import Redactor
from waypost.tasks.store.runs import Run
from waypost.tasks.store.trace import Call, Served
from waypost.tasks.store.workers import Worker
from waypost.tasks.view import TaskView

_SOURCE_FILES = ("code", "config", "doc")


class Trace:
    def __init__(self, reader: Reader, task: TaskView, redactor: Redactor) -> None:
        self.reader = reader
        self.task = task
        self.edits = Edits(reader, task)
        self.redactor = redactor
        self.pieces: list[Served] = task.served_to_all()
        self.workers: list[Worker] = task.workers()
        self.notes: list[Note] = list(task.journal.notes.values())
        self._by_call: dict[int, list[Served]] = defaultdict(list)
        for piece in self.pieces:
            self._by_call[piece.call].append(piece)
        # A worker's brief is entered as a call, only to hold the pieces that came with it.
        self.calls = [call for call in task.calls() if call.tokens or self._by_call[call.id]]
        self.lead = [call for call in self.calls if not call.worker]

    @cached_property
    def runs(self) -> list[Run]:
        return self.task.own_runs(self.reader.scope)

    @property
    def framing(self) -> int:
        """The tokens that were no piece's text. A brief's pieces stand in the reply that dispatched its worker."""
        return max(0, sum(call.tokens for call in self.calls) - sum(piece.tokens for piece in self.pieces))

    def delivered(self, call: Call) -> list[Served]:
        return self._by_call[call.id]

    def recorded(self, call: Call) -> list[Note]:
        notes = self.task.journal.notes
        return [notes[each] for each in call.arguments.get("ids", ()) if each in notes]

    def citations(self) -> Iterator[Citation]:
        for note in self.notes:
            yield from note.evidence
            yield from (each for confirmed in note.confirms.values() for each in confirmed)

    def files_read(self) -> Iterator[tuple[Served, Locator]]:
        """The pieces of code, config and docs, whoever was served them. Rules, maps and lists of hits are not."""
        for piece in self.pieces:
            place = parse_locator(piece.evidence.locator)
            if place.scheme == FILE and piece.evidence.source_type in _SOURCE_FILES:
                yield piece, place


class Tally(NamedTuple):
    """What a measure yields for one task."""

    counts: Mapping[str, float]
    """Each can be summed over tasks, so none is a share."""
    details: tuple[str, ...] = ()
    """What was counted, a line each."""
