"""Folds a task's notes into what holds now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from waypost.model.globs import Globs, literal
from waypost.tasks.model import Kind, Note


class Journal:
    def __init__(self, notes: Iterable[Note], accept: Sequence[str] = ()) -> None:
        self.notes = {note.id: note for note in notes}
        self.live: dict[str, Note] = {}
        """The notes that nothing has answered or replaced, each with the evidence that it was last confirmed on."""
        self.acceptance = {f"a{number}": text for number, text in enumerate(accept, 1)}
        self.reopened: dict[str, str] = {}
        """The conclusions that predate a requirement which may affect them, each with that requirement's id."""
        for note in self.notes.values():
            self._fold(note)

    def of(self, *kinds: Kind) -> list[Note]:
        return [note for note in self.live.values() if note.kind in kinds]

    def settling(self, item: str) -> list[Note]:
        """The live notes that settle this id, oldest first."""
        return [note for note in self.live.values() if item in note.settles]

    @cached_property
    def touches(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for note in self.of("decision") for path in note.touches))

    @cached_property
    def adopted(self) -> frozenset[str]:
        return frozenset(path for note in self.notes.values() for path in note.adopts)

    @property
    def plans_edits(self) -> bool:
        return bool(self.touches or self.adopted)

    def plans(self, path: str) -> bool:
        """Whether a change to this file is the task's own."""
        return path in self.adopted or within(path, self.touches)

    def _fold(self, note: Note) -> None:
        if note.kind == "requirement":
            self._require(note)
        if note.kind == "next":
            self.live = {key: each for key, each in self.live.items() if each.kind != "next"}
        for target in [self.live[key] for key in note.settles if key in self.live]:
            if target.id in note.confirms:
                self.live[target.id] = replace(target, evidence=note.confirms[target.id])
                self.reopened.pop(target.id, None)
            elif closes(note.kind, target.kind):
                del self.live[target.id]
                self.reopened.pop(target.id, None)
        self.live[note.id] = note

    def _require(self, note: Note) -> None:
        named = [each for each in self.of("decision", "fact") if each.id in note.settles]
        self.reopened |= {each.id: note.id for each in named or self.of("decision")}
        self.acceptance = {key: text for key, text in self.acceptance.items() if key not in note.settles}
        self.acceptance[note.id] = note.text


def closes(kind: Kind, target: Kind) -> bool:
    """Whether a note of this kind ends the one that it settles. Otherwise it confirms or merely refers to it."""
    if target == "choice":
        return kind == "answer"
    if target in ("decision", "requirement", "answer"):
        return kind == target
    if target == "fact":
        return kind in ("fact", "inference", "unknown")
    return target != "attempt" and kind != "next"


def within(path: str, touches: tuple[str, ...]) -> bool:
    return _globs(touches).matches(path)


def is_glob(touch: str) -> bool:
    return any(char in touch for char in "*?{")


@lru_cache(maxsize=64)
def _globs(touches: tuple[str, ...]) -> Globs:
    return Globs(tuple(each if is_glob(each) else literal(each) for each in touches))
