"""One task as a person is told it: its timeline, decisions, gates and workers. All of it is held to today's gate."""

from collections.abc import Iterator
from dataclasses import dataclass

from waypost.access.masking import mask
from waypost.metrics.measures import adopting, lines_read, share_of
from waypost.metrics.trace import Trace
from waypost.model.evidence import Tier
from waypost.model.text import clip
from waypost.tasks.model import Citation, Note, Task
from waypost.tasks.redaction import WITHHELD
from waypost.tasks.runs.commands import command_line
from waypost.tasks.store.trace import Call, Served
from waypost.tasks.store.workers import Worker

_ASKED_LENGTH, _GIST = 300, 80
_GATES = {
    "stale": "stale evidence",
    "question": "question for the user",
    "open": "stop condition",
    "unverified": "verifier",
    "stopped": "reading stopped",
    "extension": "reading extended",
}
_ITEMS = {
    "conclusion": "nothing was concluded",
    "chain": "a call chain was unread",
    "risk": "a risk was unsettled",
    "changed": "a rule or requirement had changed",
    "drift": "the worktree had changed",
    "edits": "an edit was unplanned",
    "diff": "a planned edit was missing",
    "check": "no passing run",
    "waive": "tests had failed before the first edit",
    "unread": "changed files were unread",
    "pulled": "code that was read had changed",
    "scope": "a read was outside the stage's scope",
    "review": "no accepting review",
    "barren": "reads served nothing new",
    "repeat": "a fifth read of one span",
    "tokens": "the stage's tokens were spent",
    "allowance": "the worker's tokens were spent",
    "why": "a read gave no reason",
}


@dataclass(frozen=True)
class Shown:
    locator: str
    kind: str
    share: str
    tier: Tier
    trust: str
    form: str
    tokens: int
    why: str


@dataclass(frozen=True)
class Said:
    id: str
    kind: str
    text: str


@dataclass(frozen=True)
class Step:
    id: str
    seconds: float
    """Since the task began."""
    stage: str
    worker: str
    tool: str
    asked: str
    outcome: str
    tokens: int = 0
    pieces: tuple[Shown, ...] = ()
    notes: tuple[Said, ...] = ()


@dataclass(frozen=True)
class Ground:
    """What a decision rests on."""

    locator: str
    status: str
    """How it stands today, or `withheld`."""
    now: str | None = None
    text_then: str = ""
    text_now: str = ""
    step: str = ""
    """The step that served it, if one did under this name."""


@dataclass(frozen=True)
class Decision:
    id: str
    text: str
    touches: tuple[str, ...]
    replaced: bool
    evidence: tuple[Ground, ...]


@dataclass(frozen=True)
class Gate:
    step: str
    seconds: float
    gate: str
    outcome: str
    items: tuple[str, ...]


@dataclass(frozen=True)
class Claim:
    text: str
    locators: tuple[str, ...]
    adopted_by: tuple[str, ...]


@dataclass(frozen=True)
class Branch:
    id: str
    question: str
    lens: str
    scope: tuple[str, ...]
    status: str
    tokens: int
    lines: int
    duplicated_lines: int
    findings: tuple[Claim, ...]
    workers: tuple["Branch", ...]


def timeline(trace: Trace) -> list[Step]:
    steps = [_step(trace, call) for call in trace.calls]
    for run in trace.runs:
        stage = max((call.stage + (call.outcome == "advanced") for call in trace.lead if call.at <= run.at), default=0)
        asked = trace.redactor.text(clip(command_line(run.argv), _ASKED_LENGTH))
        seconds, outcome = _since(trace, run.at), trace.task.result_of(run).outcome
        steps.append(Step(f"run-{run.id}", seconds, trace.task.record.stages[stage], "", run.locator, asked, outcome))
    return sorted(steps, key=lambda step: step.seconds)


def decisions(trace: Trace) -> Iterator[Decision]:
    live = trace.task.journal.live
    for note in (note for note in trace.notes if note.kind == "decision"):
        confirmed = (each for later in trace.notes for each in later.confirms.get(note.id, ()))
        cited = {each.locator: each for each in (*note.evidence, *confirmed)}
        touches = tuple(map(trace.redactor.text, note.touches))
        grounds = tuple(_ground(trace, each) for each in cited.values())
        yield Decision(note.id, _said(trace, note).text, touches, note.id not in live, grounds)


def gates(trace: Trace) -> Iterator[Gate]:
    for call in trace.calls:
        fired: dict[str, list[str]] = {}
        for sort, _, item in (event.partition(":") for event in call.events):
            if sort in _GATES:
                fired.setdefault(_GATES[sort], []).extend([_item(trace, item)] if item else [])
        if call.tool != "check_stop" and call.outcome == "stale":
            fired.setdefault(_GATES["stale"], []).append(f"{call.tool} was refused")
        for gate, items in fired.items():
            yield Gate(_id(call.id), _since(trace, call.at), gate, call.outcome, tuple(items))


def worker_tree(trace: Trace) -> tuple[Branch, ...]:
    redactor, lines = trace.redactor, lines_read(trace)

    def below(parent: str) -> Iterator[Branch]:
        for worker in (each for each in trace.workers if each.parent == parent):
            report = worker.report
            claims = (
                Claim(redactor.text(each.claim), each.locators, tuple(adopting(trace, worker, each)))
                if all(map(redactor.shows, each.locators))
                else Claim(WITHHELD, (), ())
                for each in (report.findings if report else ())
            )
            yield Branch(
                worker.id,
                redactor.text(worker.question),
                worker.lens,
                tuple(map(redactor.text, worker.asked_scope)),
                _status_of(worker, trace.task.record),
                sum(call.tokens for call in trace.calls if call.worker == worker.id),
                *lines[worker.id],
                tuple(claims),
                tuple(below(worker.id)),
            )

    return tuple(below(""))


def _status_of(worker: Worker, task: Task) -> str:
    """A reviewer's verdict, or else how the worker stands. Its token ends with the task."""
    if worker.status == "working" and task.status != "open":
        return "no report"
    return (worker.report and worker.report.verdict) or worker.status


def _step(trace: Trace, call: Call) -> Step:
    given = call.arguments
    named = given.get("locators") or given.get("sources") or ()
    asked = given.get("query") or given.get("question") or (named if isinstance(named, str) else ", ".join(named))
    flags = [each for each in ("done", "finish", "close") if given.get(each)] + [
        each for each in call.events if each == "resume"
    ]
    mode = f"{given['mode']}: " if given.get("mode", "ranked") != "ranked" else ""
    return Step(
        _id(call.id),
        _since(trace, call.at),
        trace.task.record.stages[call.stage],
        call.worker,
        call.tool,
        clip(trace.redactor.text(mask(f"{mode}{asked}" or " ".join(flags))), _ASKED_LENGTH),
        call.outcome,
        call.tokens,
        tuple(_shown(trace, each) for each in trace.delivered(call)),
        tuple(_said(trace, each) for each in trace.recorded(call)),
    )


def _shown(trace: Trace, piece: Served) -> Shown:
    each, shows = piece.evidence, trace.redactor.shows(piece.evidence.locator)
    locator, why = (each.locator, trace.redactor.text(mask(each.why_selected))) if shows else (WITHHELD, "")
    return Shown(locator, each.source_type, share_of(each), each.tier, each.trust, each.form, piece.tokens, why)


def _said(trace: Trace, note: Note) -> Said:
    return Said(note.id, note.kind, note.text if trace.redactor.shows_note(note) else WITHHELD)


def _item(trace: Trace, item: str) -> str:
    note = trace.task.journal.notes.get(item)
    meaning = clip(_said(trace, note).text, _GIST) if note else _ITEMS.get(item.partition(":")[0])
    return trace.redactor.text(item) + (f" ({meaning})" if meaning else "")


def _ground(trace: Trace, citation: Citation) -> Ground:
    reader, redactor = trace.reader, trace.redactor
    if not redactor.shows(citation.locator):
        return Ground(WITHHELD, "withheld")
    standing = reader.check(citation.locator)
    today = reader.open(standing.now)
    step = next((_id(each.call) for each in trace.pieces if each.evidence.locator == citation.locator), "")
    then, now = (
        redactor.kept(standing, trace.task.text(citation.text_id)),
        redactor.kept(standing, today.text) if today else "",
    )
    return Ground(citation.locator, standing.status, standing.now, then, now, step)


def _id(call: int) -> str:
    return f"call-{call}"


def _since(trace: Trace, at: float) -> float:
    return round(max(0.0, at - trace.task.record.started_at), 3)
