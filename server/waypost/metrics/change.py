"""What a task changed, what ran, what was waived and what went stale. All of it is held to today's gate."""

import json
from dataclasses import dataclass

from waypost.metrics.trace import Trace
from waypost.model.locator import file_of
from waypost.model.text import clip
from waypost.tasks.changes.record import diffs_of
from waypost.tasks.judge.checks import waived_rows
from waypost.tasks.redaction import WITHHELD
from waypost.tasks.runs.commands import command_line
from waypost.tasks.runs.outcomes import with_runs
from waypost.tasks.store.runs import Run

_LENGTH, _FAILING = 300, 10


@dataclass(frozen=True)
class ChangedFile:
    path: str
    summary: str
    """As in `changed +3 -1`."""
    diff: str


@dataclass(frozen=True)
class Ran:
    locator: str
    command: str
    outcome: str
    """`passed`, `failed` or `unknown`."""
    counts: str
    failing: tuple[str, ...]


@dataclass(frozen=True)
class Change:
    files: tuple[ChangedFile, ...]
    kept: bool
    """The diff is the one that the task ended with. Otherwise it is today's."""
    runs: tuple[Ran, ...]
    waived: tuple[str, ...]
    stale: tuple[str, ...]


def change_of(trace: Trace) -> Change:
    task, redactor = trace.task, trace.redactor
    if end := next((call.arguments for call in reversed(trace.lead) if "change" in call.arguments), None):
        diffs, waived = json.loads(task.text(end["change"]) or "{}"), end.get("waived", ())
    else:
        diffs = diffs_of(trace.reader, trace.edits) if len(task.record.stages) > 1 else {}
        is_judged = task.record.status == "open" and task.journal.plans_edits
        waived = waived_rows(with_runs(task.facts, trace.reader, trace.edits)) if is_judged else ()
    return Change(
        tuple(_file(trace, path, part) for path, part in diffs.items()),
        bool(end),
        tuple(_ran(trace, run) for run in trace.runs),
        tuple(map(redactor.text, waived)),
        _stale(trace),
    )


def _file(trace: Trace, path: str, part: str) -> ChangedFile:
    if not trace.redactor.shows_path(path):
        return ChangedFile(WITHHELD, "", "")
    opening, _, diff = part.partition("\n")
    return ChangedFile(str(file_of(path)), " ".join(opening.split(" ")[2:]), trace.redactor.text(diff))


def _ran(trace: Trace, run: Run) -> Ran:
    result, shown = trace.task.result_of(run), trace.redactor.text
    failing = tuple(shown(clip(each, _LENGTH)) for each in result.failing[:_FAILING])
    return Ran(run.locator, shown(clip(command_line(run.argv), _LENGTH)), result.outcome, result.counts, failing)


def _stale(trace: Trace) -> tuple[str, ...]:
    """The notes and anchors that a gate found stale, and the spans that changed after they were read."""
    notes, redactor, rows = trace.task.journal.notes, trace.redactor, []
    anchors = {each.anchor_id: each.locator for each in trace.task.record.anchors}
    for call in trace.lead:
        for item in (event.removeprefix("stale:") for event in call.events if event.startswith("stale:")):
            if note := notes.get(item):
                rows.append(
                    f"{item} {note.kind}: {clip(note.text, _LENGTH) if redactor.shows_note(note) else WITHHELD}"
                )
            elif item.startswith("changed:"):
                rows.append(redactor.text(f"a rule or requirement changed: {anchors.get(item, item)}"))
            elif item == "drift":
                rows.append("others changed the worktree")
        rows += [redactor.text(f"changed after it was read: {each}") for each in call.arguments.get("told", ())]
    return tuple(dict.fromkeys(rows))
