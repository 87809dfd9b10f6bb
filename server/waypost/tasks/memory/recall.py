"""Chooses the few memories that apply to a new task, or to a failure."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.tasks.case import Case
from waypost.tasks.memory.causes import Cause, of_output, of_prose
from waypost.tasks.memory.episodes import symbols_among
from waypost.tasks.memory.matching import alike
from waypost.tasks.memory.records import Memory, MemoryKind
from waypost.tasks.memory.standing import Standing, is_shown, standing_of
from waypost.tasks.places import overlap
from waypost.tasks.seams import Offer
from waypost.tasks.sight import Sight
from waypost.tasks.tables.memories import memories_of

MAX_EPISODES, MAX_FACTS = 2, 3
# Each candidate costs a look at the disk, and a much-changed file may have hundreds of retired facts.
_MAX_CHECKED = 40


class Recall:
    """Only of the same user, under the same scope."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._sight = Sight(case.desk.repos, case.scope)
        task = case.task
        self._memories = [each for each in memories_of(case.store, task.owner, task.audience) if each.task != task.id]

    def for_start(self, direct: Sequence[Passage], hits: Sequence[Passage]) -> Iterator[Offer]:
        """A hit shares only words with the goal, so it brings facts about its code, and no episode."""
        if not self._memories:
            return
        case, cause = self._case, of_prose(self._case.task.goal)
        for run in (each for each in direct if each.source_type == "run" and "exit 0" not in each.flags):
            command, _, output = run.text.removeprefix("$ ").partition("\n")
            cause |= of_output(command, output)
        yield from self.for_failure(cause | Cause(symbols=symbols_among(each.locator for each in direct)), "the goal")
        spans = [each for each in (*direct, *hits) if each.locator.scheme == FILE]
        facts = islice(self._about("fact", spans), MAX_FACTS)
        yield from (Offer(each.passage(), "remembered about the code in the pack") for each in facts)
        if not case.goal.procedure and len(case.task.stages) > 1:
            steps = islice(self._about("procedure", spans), 1)
            yield from (Offer(each.passage(), "how this code was last changed") for each in steps)

    def for_failure(self, cause: Cause, occasion: str) -> Iterator[Offer]:
        found = alike(cause, self._memories)
        reasons = {each.id: how for each, how in found}
        since = self._case.task.meter.since
        for each in islice(self._standing(each for each, _ in found), MAX_EPISODES):
            how = reasons[each.memory.id]
            earlier = (piece for piece in self._case.served(each.memory.locator) if piece.call > since)
            if all(piece.evidence.why_selected != f"{how} as {occasion}" for piece in earlier):
                yield Offer(each.passage(how), f"{how} as {occasion}")

    def _about(self, kind: MemoryKind, spans: Sequence[Passage]) -> Iterator[Standing]:
        """Those whose code the goal names or a span overlaps."""
        words, paths = set(re.findall(r"\w+", self._case.task.goal)), {each.locator.path for each in spans}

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
        today = self._case.open(place) if theirs else None
        return overlap(today.ranges if today else (), theirs)

    def _standing(self, memories: Iterable[Memory]) -> Iterator[Standing]:
        """Without those that are withheld or retired, or that a later task has said again."""
        said = set()
        for memory in islice((each for each in memories if is_shown(each, self._sight)), _MAX_CHECKED):
            standing = standing_of(memory, self._case.desk.catalog, self._case.scope)
            if not standing.retired and memory.lines not in said:
                said.add(memory.lines)
                yield standing

    def _of(self, kind: MemoryKind) -> Iterator[Memory]:
        return (each for each in self._memories if each.kind == kind)
