"""The arithmetic of the reading limit: when reading is closed, what reopens it, and when to restate the goal."""

from collections.abc import Sequence
from dataclasses import replace

from waypost.config.settings import Stop
from waypost.tasks.consent import consent
from waypost.tasks.journal import Journal
from waypost.tasks.model import EXTEND, Meter, Note, Task

# The read after this many of the same unchanged span is refused, and the last of them is warned.
MAX_REPEATS = 4
# The goal is restated after this many calls without it: about as far as a model looks back.
REMINDER_INTERVAL = 8
# An extension is worth this part of the stage's tokens.
_EXTENSION_SHARE = 4


def tokens_left(meter: Meter, stop: Stop) -> int:
    return max(0, stop.tokens + meter.extra - meter.spent)


def why_closed(meter: Meter, stop: Stop) -> str:
    """Why reading is closed (`stop`, `ask_user`, `tokens` or `barren`), or nothing."""
    if meter.verdict:
        return meter.verdict
    if not tokens_left(meter, stop):
        return "tokens"
    return "barren" if meter.barren >= stop.barren_reads else ""


def is_held(meter: Meter, stop: Stop) -> bool:
    """Whether any read would be refused, or that of some span."""
    return bool(why_closed(meter, stop)) or max(meter.repeats.values(), default=0) >= MAX_REPEATS


def after_notes(meter: Meter, stop: Stop, before: Journal, notes: Sequence[Note]) -> Meter:
    """The meter once these notes are in. Only a new unknown buys an extension, and only when one is needed."""
    asked = {_plain(note.text) for note in before.notes.values() if note.kind == "unknown"}
    for note in notes:
        can_extend = is_held(meter, stop) and meter.extensions < stop.extensions
        if note.kind == "answer" and EXTEND in note.settles and consent(note.text) == "yes":
            meter = _extended(meter, stop)
        elif note.kind == "requirement" or (note.kind == "answer" and meter.verdict == "ask_user"):
            meter = replace(meter, verdict="") if EXTEND not in note.settles else meter
        elif note.kind == "unknown" and _plain(note.text) not in asked and can_extend:
            meter = replace(_extended(meter, stop), extensions=meter.extensions + 1)
    return meter


def is_reminder_due(task: Task) -> bool:
    return task.meter.unreminded + 1 >= REMINDER_INTERVAL


def counted(task: Task, *, reminded: bool) -> Task:
    """The task after one more call, in which the goal was restated or not."""
    return replace(task, meter=replace(task.meter, unreminded=0 if reminded else task.meter.unreminded + 1))


def _extended(meter: Meter, stop: Stop) -> Meter:
    extra = max(meter.extra, meter.spent + max(1, stop.tokens // _EXTENSION_SHARE) - stop.tokens)
    return replace(meter, extra=extra, barren=0, repeats={}, verdict="")


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
