"""Answers `record_note`: records the notes, and says what is still missing, to save a call."""

from collections.abc import Sequence

from waypost.model.errors import Invalid
from waypost.model.evidence import Evidence
from waypost.render.budget import Budget
from waypost.tasks.admission import closure
from waypost.tasks.assessment import assess
from waypost.tasks.attempts import going_in_circles
from waypost.tasks.case import Case
from waypost.tasks.pack import Pack
from waypost.tasks.recording import record
from waypost.tasks.records import Draft, Note, Task, Via
from waypost.tasks.reminders import counted, is_reminder_due
from waypost.tasks.results import NoteResult
from waypost.tasks.steps import next_call
from waypost.tasks.tables.tasks import update_task
from waypost.tasks.verdicts import missing_text
from waypost.tasks.working_note import goal_line

_BUDGET = 1200


def record_notes(case: Case, drafts: Sequence[Draft], via: Via) -> tuple[NoteResult, tuple[Evidence, ...], list[str]]:
    """The result, the pieces that came with it, and what the notes set off."""
    before = case.task
    if before.status != "open":
        raise Invalid(f"Task {before.id} is {before.status}, and its journal is sealed. Call start_task for new work.")
    case, notes, remarks = record(case, drafts, via)
    # Other notes cannot close a gap, and are not made to wait for the gates.
    decisive = any(note.settles or note.kind in ("decision", "choice", "requirement", "unknown") for note in notes)
    assessment = assess(case) if decisive else None
    due = is_reminder_due(before)

    def change(task: Task) -> Task:
        return counted(assessment.applied(task) if assessment else task, reminded=due)

    case = case.renewed(update_task(case.store, before.id, change))
    gaps = assessment.gaps if assessment else ()
    extended = case.task.meter.extensions > before.meter.extensions
    closed = closure(case.task.meter, case.config.stop)
    asks_only = any(note.kind == "unknown" for note in notes) and all(gap.sort == "open" for gap in gaps) and not closed
    if asks_only:
        step = "Next: read what settles it, then record_note with settles=[ID]."
    elif assessment:
        step = next_call(case, gaps)
    else:
        step = "Next: go on, then check_stop."
    pack = Pack(case, Budget(_BUDGET), f"Task {before.id}: recorded {_ids(notes)}.", step)
    pack.open_with(goal_line(case) if due else "")
    if extended:
        pack.say(f"Reading is open again: extension {case.task.meter.extensions} of {case.config.stop.extensions}.")
    new = {note.id for note in notes if note.kind in ("unknown", "choice")}
    pack.say(*remarks[:10], missing_text([gap for gap in gaps if gap.id not in new], pack.room.part(2)))
    if attempts := [note for note in notes if note.kind == "attempt"]:
        pack.say(going_in_circles(case.shown_runs, case.journal.of("attempt")))
        pack.offer((each for source in case.seams.failure for each in source(case, attempts[-1])), pack.room)
    text, evidence = pack.finish()
    return NoteResult(text, tuple(note.id for note in notes)), evidence, ["extension"] * extended


def _ids(notes: Sequence[Note]) -> str:
    return f"{notes[0].id} to {notes[-1].id}" if len(notes) > 4 else ", ".join(f"{n.id} ({n.kind})" for n in notes)
