"""Enforces the stop on a task's reads and searches: what is refused, what stays readable, and what reopens reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from waypost.config.settings import Stop
from waypost.light.caller import Escort
from waypost.model.errors import Invalid, Stopped, WaypostError
from waypost.model.evidence import Evidence, Freshness, Passage
from waypost.model.locator import FILE, parse_locator
from waypost.tasks.attempts import tried
from waypost.tasks.case import Case
from waypost.tasks.journal import Journal, refuses
from waypost.tasks.records import Gap, Meter, Note
from waypost.tasks.tables.trace import calls_of, source_of, tokens_served

EXTEND = "extend"
# The read after this many of the same unchanged span is refused, and the last of them is warned.
MAX_REPEATS = 4
# An extension is worth this part of the stage's tokens.
_EXTENSION_SHARE = 4
_ALWAYS_READABLE = ("run:", "git:diff", "stage:", "report:", "waypost://task/", "waypost://risk/")


def tokens_left(case: Case) -> int:
    meter = case.task.meter
    return max(0, case.config.stop.tokens + meter.extra - meter.spent)


def closure(meter: Meter, stop: Stop) -> str:
    """Why reading is closed, or nothing."""
    if meter.verdict:
        return meter.verdict
    if meter.spent >= stop.tokens + meter.extra:
        return "tokens"
    return "barren" if meter.barren >= stop.barren_reads else ""


def extended(meter: Meter, stop: Stop) -> Meter:
    extra = max(meter.extra, meter.spent + max(1, stop.tokens // _EXTENSION_SHARE) - stop.tokens)
    return replace(meter, extra=extra, barren=0, repeats={}, verdict="")


def after_notes(meter: Meter, stop: Stop, before: Journal, notes: Sequence[Note]) -> Meter:
    """Only an unknown that was never asked before buys an extension, and only one that is needed uses one up."""
    asked = {_plain(note.text) for note in before.notes.values() if note.kind == "unknown"}
    for note in notes:
        if note.kind == "answer" and EXTEND in note.settles and not refuses(note):
            meter = extended(meter, stop)
        elif note.kind == "requirement" or (note.kind == "answer" and meter.verdict == "ask_user"):
            meter = replace(meter, verdict="") if EXTEND not in note.settles else meter
        elif note.kind == "unknown" and _plain(note.text) not in asked and _can_extend(meter, stop):
            meter = replace(extended(meter, stop), extensions=meter.extensions + 1)
    return meter


def _can_extend(meter: Meter, stop: Stop) -> bool:
    return _is_held(meter, stop) and meter.extensions < stop.extensions


def _is_held(meter: Meter, stop: Stop) -> bool:
    return bool(closure(meter, stop)) or max(meter.repeats.values(), default=0) >= MAX_REPEATS


def extension_question(case: Case) -> Iterator[Gap]:
    meter, stop, unknowns = case.task.meter, case.config.stop, case.journal.of("unknown")
    if not (unknowns and _is_held(meter, stop) and meter.extensions >= stop.extensions):
        return
    answers = case.journal.settling(EXTEND)
    if not (answers and refuses(answers[-1]) and answers[-1].number > unknowns[-1].number):
        question = (
            f"The agent has used up its reading for this stage, and still asks: {unknowns[-1].text} May it read on?"
        )
        yield Gap(EXTEND, "the extensions are used up: ask the user whether to read on.", (), "question", question)


class Admission(Escort):
    """Sees one read or search through."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._admitted: list[str] = []
        self.evidence: Sequence[Evidence] = ()
        self.refused = ""
        """Why the last passage that was refused was."""

    def admit(self, passage: Passage, freshness: Freshness | None = None) -> str:
        case, key = self._case, str(passage.versioned)
        reason = self._objection(key)
        if reason and (case.actor.worker or not self._stays_readable(passage, freshness)):
            self.refused = reason
            raise _error(reason, _REASONS[reason].format(stop=case.config.stop))
        self._admitted.append(key)
        last = not case.actor.worker and case.task.meter.repeats.get(key, 0) == MAX_REPEATS - 1
        return "Read four times, unchanged: a fifth is refused. Record what it shows." if last else ""

    def deliver(self, evidence: Sequence[Evidence]) -> None:
        self.evidence = evidence

    def has_edited(self, path: str) -> bool:
        case = self._case
        return not case.actor.worker and case.journal.plans(path) and path in case.now.dirty

    def refusal(self) -> WaypostError:
        """The whole story, for a call of which nothing was served."""
        case = self._case
        text = _REASONS[self.refused].format(stop=case.config.stop)
        if self.refused in ("why", "allowance"):
            return _error(self.refused, text)
        left = case.config.stop.extensions - case.task.meter.extensions
        more = f"({left} left)" if left > 0 else "(none is left, so check_stop will then ask the user)"
        so_far = tried(case.shown_runs, case.journal.of("attempt"))
        lines = [
            f"{text} Task {case.task.id}: {_NEXT.get(self.refused, _NEXT[''])}",
            f"If reading could still change the result, record a new unknown for an extension {more}.",
            *([f"Attempts so far:\n{so_far}"] if so_far else []),
        ]
        return Stopped("\n".join(lines))

    def is_news(self, hits: Sequence[str]) -> bool:
        """Whether this call delivered anything that the stage had not. Call it before the call is traced."""
        case, since = self._case, self._case.task.meter.since
        asked = {source_of(key) for key in self._admitted}
        for piece in (each for each in self.evidence if source_of(each.locator) in asked or each.trust != "rule"):
            earlier = [each for each in case.served(source_of(piece.locator)) if each.call > since]
            if hits and piece.source_type == "query":
                calls = (call for call in calls_of(case.store, case.task.id) if call.id > since and not call.worker)
                if set(hits) - {hit for call in calls for hit in call.arguments.get("hits", ())}:
                    return True
            elif not any(piece.text in case.text(each.text_id) for each in earlier):
                return True
        return False

    def metered(self, meter: Meter, tokens: int, *, news: bool) -> Meter:
        delivered = {source_of(each.locator) for each in self.evidence}
        counted = {key: meter.repeats.get(key, 0) + 1 for key in self._admitted if source_of(key) in delivered}
        barren = meter.barren
        if barren < self._case.config.stop.barren_reads:
            barren = 0 if news else barren + 1
        return replace(meter, spent=meter.spent + tokens, barren=barren, repeats={**meter.repeats, **counted})

    def _objection(self, key: str) -> str:
        case = self._case
        if case.actor.worker:
            return "allowance" * (tokens_served(case.store, case.task.id, case.actor.worker) >= case.actor.allowance)
        if case.task.status != "open":
            return ""
        meter, stop = case.task.meter, case.config.stop
        repeat = "repeat" * (meter.repeats.get(key, 0) >= MAX_REPEATS)
        return closure(meter, stop) or repeat or "why" * (2 * meter.spent > stop.tokens and not case.caller.why.strip())

    def _stays_readable(self, passage: Passage, freshness: Freshness | None) -> bool:
        case, locator = self._case, passage.locator
        if str(locator).startswith(_ALWAYS_READABLE) or passage.trust == "rule":
            return True
        source = source_of(str(locator))
        if source in map(source_of, case.task.meter.named) or (freshness and freshness.status == "changed"):
            return True
        versions = [parse_locator(each.evidence.locator) for each in case.served(source)]
        same = [each for each in versions if each.bare() == locator]
        return bool(same and same[-1] != passage.versioned) or (locator.scheme == FILE and locator.path in case.changed)


_REASONS = {
    "stop": "The stop conditions are met, so more reading would only repeat.",
    "ask_user": "A question waits for the user, and reading cannot answer it.",
    "tokens": "This stage's {stop.tokens:,} tokens of reading are spent.",
    "barren": "{stop.barren_reads} calls in a row served nothing new.",
    "repeat": "This span was served four times and has not changed.",
    "why": "Half of this stage's tokens are spent. Call again with why: the decision that this could change.",
    "allowance": "Your tokens are spent. Call submit_report with what you have.",
}
_NEXT = {
    "stop": "call check_stop with finish=true.",
    "ask_user": "ask them, and call record_note with their answer.",
    "repeat": "call record_note with what it shows. After a compaction, resume with start_task.",
    "": "call record_note with what you have learned, then check_stop.",
}


def _error(reason: str, text: str) -> WaypostError:
    return Invalid(text) if reason == "why" else Stopped(text)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
