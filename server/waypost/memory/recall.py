"""Chooses the few memories that apply to a new task, or to a failure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from waypost.memory.causes import Cause, of_output, of_prose
from waypost.memory.episodes import cause_of_attempt, cause_of_run, symbols_among
from waypost.memory.standing import MemoryStatus, is_shown, standing_of
from waypost.memory.table import Memory, MemoryKind, alike, memories_of
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Locator, overlap, parse_locator
from waypost.replies.reader import Reader
from waypost.tasks.journal import within
from waypost.tasks.model import Note
from waypost.tasks.redaction import Redactor
from waypost.tasks.store.database import Store
from waypost.tasks.store.trace import was_served_anywhere
from waypost.tasks.view import TaskView

MAX_EPISODES, MAX_FACTS, MAX_LEFTOVERS = 2, 3, 3
# Each candidate costs a look at the disk, and a much-changed file may have hundreds of retired facts.
_MAX_CHECKED = 40


Offer = tuple[Passage, str]
"""A memory, and why it is brought."""


class Recall:
    """It sees only the memories of the same user, under the same scope."""

    def __init__(self, store: Store, reader: Reader, task: TaskView) -> None:
        self._store = store
        self._reader = reader
        self._task = task
        self._redactor = Redactor(reader.repos, reader.scope)
        # An unconfined owner may also work on a task that was started under a scope.
        own = task.record.audience == reader.caller.audience
        stored = memories_of(store, task.record.owner, task.record.audience) if own else ()
        self._memories = [each for each in stored if each.task != task.id]

    def for_attempt(self, attempt: Note) -> Iterator[Offer]:
        """The episodes that share the cause of a failed attempt."""
        runs = self._task.own_runs(self._reader.scope)
        return self._for_failure(cause_of_attempt(self._task, attempt, runs), "an attempt")

    def for_failed_run(self) -> Iterator[Offer]:
        """The episodes that share the cause of the latest run, if that failed."""
        runs = self._task.own_runs(self._reader.scope)
        if runs and runs[-1].status:
            yield from self._for_failure(cause_of_run(self._task, runs[-1]), "a failed run")

    def for_start(self, direct: Sequence[Passage], hits: Sequence[Passage]) -> Iterator[Offer]:
        """The memories for a new task. A hit shares only words with the goal, so it brings facts and no episode."""
        if not self._memories:
            return
        task, cause = self._task, of_prose(self._task.record.goal)
        for run in (each for each in direct if each.source_type == "run" and "exit 0" not in each.flags):
            command, _, output = run.text.removeprefix("$ ").partition("\n")
            cause |= of_output(command, output)
        yield from self._for_failure(cause | Cause(symbols=symbols_among(each.locator for each in direct)), "the goal")
        spans = [each for each in (*direct, *hits) if each.locator.scheme == FILE]
        yield from self.for_touched(each.locator.path for each in spans)
        facts = islice(self._about("fact", spans), MAX_FACTS)
        yield from ((each.passage(), "remembered about the code in the pack") for each in facts)
        if not task.goal.procedure and len(task.record.stages) > 1:
            steps = islice(self._about("procedure", spans), 1)
            yield from ((each.passage(), "how this code was last changed") for each in steps)

    def for_touched(self, paths: Iterable[str]) -> Iterator[Offer]:
        """What ended tasks left open about these files, folders or globs. Each is brought to one task only."""
        touches = tuple(paths)
        near = (each for each in self._of("leftover") if touches and any(within(path, touches) for path in each.paths))
        untold = (each for each in near if not was_served_anywhere(self._store, each.locator))
        for each in islice(self._standing(untold), MAX_LEFTOVERS):
            yield each.passage("left open"), "left open about this code"

    def _for_failure(self, cause: Cause, occasion: str) -> Iterator[Offer]:
        found = alike(cause, self._memories)
        reasons = {each.id: how for each, how in found}
        since = self._task.record.meter.since
        for each in islice(self._standing(each for each, _ in found), MAX_EPISODES):
            how = reasons[each.memory.id]
            earlier = (piece for piece in self._task.served(each.memory.locator) if piece.call > since)
            if all(piece.evidence.why_selected != f"{how} as {occasion}" for piece in earlier):
                yield each.passage(how), f"{how} as {occasion}"

    def _about(self, kind: MemoryKind, spans: Sequence[Passage]) -> Iterator[MemoryStatus]:
        """The memories of this kind whose code the goal names or a span overlaps."""
        words, paths = set(re.findall(r"\w+", self._task.record.goal)), {each.locator.path for each in spans}

        def is_named(place: Locator) -> bool:
            leaf = place.name.rpartition(".")[2]
            # A plain word may be a symbol's name by chance.
            return leaf in words and bool(re.search(r"_|[a-z][A-Z]", leaf))

        near = (
            memory
            for memory in self._of(kind)
            if paths.intersection(memory.paths) or any(is_named(parse_locator(each)) for each in memory.anchors)
        )
        for standing in self._standing(near):
            places = [parse_locator(each.now) for each in standing.anchors if each.now]
            if any(is_named(place) or self._overlaps(place, spans) for place in places):
                yield standing

    def _overlaps(self, place: Locator, spans: Sequence[Passage]) -> bool:
        theirs = [lines for span in spans if span.locator.path == place.path for lines in span.ranges]
        today = self._reader.open(place) if theirs else None
        return overlap(today.ranges if today else (), theirs)

    def _standing(self, memories: Iterable[Memory]) -> Iterator[MemoryStatus]:
        """How each memory stands, without those that are withheld, retired, or said again by a later task."""
        said = set()
        for memory in islice((each for each in memories if is_shown(each, self._redactor)), _MAX_CHECKED):
            standing = standing_of(memory, self._reader)
            if not standing.retired and memory.lines not in said:
                said.add(memory.lines)
                yield standing

    def _of(self, kind: MemoryKind) -> Iterator[Memory]:
        return (each for each in self._memories if each.kind == kind)
