"""How a memory stands against today's code and today's gate, and its text as it is served."""

from dataclasses import dataclass
from datetime import UTC, datetime

from waypost.memory.table import Memory, memories_of, texts_of
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, NotFound
from waypost.model.evidence import Freshness, Passage, View
from waypost.model.locator import Locator
from waypost.model.text import clip
from waypost.replies.reader import Reader
from waypost.tasks.redaction import Redactor
from waypost.tasks.resolvers import not_in_scope
from waypost.tasks.store.database import Store

# How long a line may be in each shorter view.
_CLIPS = (300, 160, 80)
_REMARKS = {"changed": " (changed since)", "gone": " (gone since)", "unknown": " (could not be checked)"}


@dataclass(frozen=True)
class MemoryStatus:
    memory: Memory
    anchors: tuple[Freshness, ...]

    @property
    def retired(self) -> bool:
        """Whether its code has changed too much. An episode never retires: a failure returns when a fix is undone."""
        if self.memory.kind == "fact":
            return not all(each.holds for each in self.anchors)
        return self.memory.kind != "episode" and {each.status for each in self.anchors} == {"gone"}

    @property
    def day(self) -> str:
        return f"{datetime.fromtimestamp(self.memory.at, UTC):%Y-%m-%d}"

    def text(self, longest: int | None = None) -> str:
        memory = self.memory
        rows = [(f"{memory.kind} of {self.day}, from the task", memory.goal), *memory.lines]
        lines = [f"{label}: {clip(' '.join(text.split()), longest or len(text))}" for label, text in rows]
        places = ", ".join(_place(each) for each in self.anchors)
        return "".join(f"{line}\n" for line in (*lines, *([f"code: {places}"] if places else [])))

    def passage(self, remark: str = "") -> Passage:
        flags = ("; ".join(filter(None, (remark, "today's code outranks it"))),)
        return Passage(
            Locator(self.memory.id, "memory"),
            self.text(),
            "memory",
            "unverified",
            "P2",
            flags=flags,
            views=lambda: (View(self.text(each), "extract") for each in _CLIPS),
        )


def is_shown(memory: Memory, redactor: Redactor) -> bool:
    """Whether the gate lets a memory out. It may retell any file that it draws on, so one denial withholds it."""
    told = "\n".join((memory.goal, *memory.anchors, *(text for _, text in memory.lines)))
    return all(map(redactor.shows_path, memory.paths)) and not redactor.names_denied(told)


def standing_of(memory: Memory, reader: Reader) -> MemoryStatus:
    with reader.batch(memory.anchors):
        return MemoryStatus(memory, tuple(map(reader.check, memory.anchors)))


def remembered(store: Store, reader: Reader, audience: str | None, memory_id: str | None = None) -> list[MemoryStatus]:
    """The caller's memories, the latest first, without those that the gate withholds. With None, from any scope."""
    redactor, stored = Redactor(reader.repos, reader.scope), memories_of(store, reader.caller.user, audience, memory_id)
    return [standing_of(each, reader) for each in stored if is_shown(each, redactor)]


def anchor_texts(store: Store, reader: Reader, standing: MemoryStatus) -> dict[str, str]:
    """A memory's anchors as they were, by locator."""
    redactor, kept = Redactor(reader.repos, reader.scope), texts_of(store, standing.memory)
    return {each.locator: redactor.kept(each, kept.get(each.locator, "")) for each in standing.anchors}


class Memories:
    """Resolves `memory:` locators."""

    def __init__(self, store: Store, reader: Reader) -> None:
        self._store = store
        self._reader = reader

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        reader = self._reader.for_caller(caller)
        found = [] if caller.worker else remembered(self._store, reader, caller.audience, locator.target)
        if not found:
            unknown = NotFound("No such memory. Read the code itself, or search for it.")
            raise not_in_scope("memory") if caller.scope.confined else unknown
        if found[0].retired:
            places = tuple(each.now for each in found[0].anchors if each.now)
            raise NotFound("That memory has retired, since its code has changed. Read the code itself.", places)
        if locator.name:
            raise Invalid("A memory has no named parts. Read it whole.")
        return found[0].passage()


def _place(anchor: Freshness) -> str:
    return (anchor.now or anchor.locator) + _REMARKS.get(anchor.status, "")
