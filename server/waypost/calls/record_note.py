"""Answers `record_note`: records the notes, and says what is still missing, to save a call."""

from collections.abc import Sequence

from waypost.calls.gather import gather
from waypost.calls.identify import identify_lead
from waypost.calls.results import NoteResult
from waypost.memory.recall import Recall
from waypost.model.errors import Invalid
from waypost.render.budget import Budget
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.verdict import judge
from waypost.tasks.meter import counted, is_reminder_due, why_closed
from waypost.tasks.model import Draft, Note, Via
from waypost.tasks.notes import record
from waypost.tasks.refused import keeping_text
from waypost.tasks.runs.failures import going_in_circles
from waypost.tasks.runs.waivers import remember_waivers
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import update_task
from waypost.tasks.tracing import traced
from waypost.tasks.wording import missing_text, next_call
from waypost.tasks.working_note import goal_line

_BUDGET = 1200


def record_note(store: Store, reader: Reader, task_id: str, drafts: Sequence[Draft], via: Via = "agent") -> NoteResult:
    reader, task = identify_lead(store, reader, task_id)
    with traced(store, task, "record_note", via=via) as trace:
        before, stop = task.record, task.config.stop
        if before.status != "open":
            raise Invalid(
                f"Task {task.id} is {before.status}, and its journal is sealed. Call start_task for new work."
            )
        edits = Edits(reader, task)
        with keeping_text(trace, drafts):
            task, notes, remarks = record(store, reader, edits, drafts, via)
        # Other notes cannot close a gap, and are not made to wait for the gates.
        decisive = any(note.settles or note.kind in ("decision", "choice", "requirement", "unknown") for note in notes)
        facts = gather(reader, edits.of(task)) if decisive else None
        judgement, due = judge(facts) if facts else None, is_reminder_due(before)
        meter = update_task(
            store, task.id, lambda each: counted(judgement.applied(each) if judgement else each, reminded=due)
        ).meter

        if facts:
            remember_waivers(store, facts)
        ids = tuple(note.id for note in notes)
        trace.arguments |= {"ids": ids, "state": edits.now.id}

        gaps = judgement.gaps if judgement else ()
        asks = any(note.kind == "unknown" for note in notes)
        if asks and all(gap.kind == "open" for gap in gaps) and not why_closed(meter, stop):
            step = "Next: read what settles it, then record_note with settles=[ID]."
        else:
            step = next_call(facts, gaps) if facts else "Next: go on, then check_stop."
        reply = Reply(reader, Budget(_BUDGET), f"Task {task.id}: recorded {_ids(notes)}.", step)
        reply.notice(goal_line(before) if due else "")
        if meter.extensions > before.meter.extensions:
            trace.events.append("extension")
            reply.say(f"Reading is open again: extension {meter.extensions} of {stop.extensions}.")
        new = {note.id for note in notes if note.kind in ("unknown", "choice")}
        reply.say(*remarks[:10], missing_text([gap for gap in gaps if gap.id not in new], reply.room.part(2)))
        if touches := [path for note in notes for path in note.touches]:
            reply.offer(Recall(store, reader, task).for_touched(touches), reply.room.part(2))
        if attempts := [note for note in notes if note.kind == "attempt"]:
            reply.say(going_in_circles(task.runs_shown_to(reader.scope), task.journal.of("attempt")))
            reply.offer(Recall(store, reader, task).for_attempt(attempts[-1]), reply.room)
        return NoteResult(trace.finish(reply)[0], ids)


def _ids(notes: Sequence[Note]) -> str:
    return f"{notes[0].id} to {notes[-1].id}" if len(notes) > 4 else ", ".join(f"{n.id} ({n.kind})" for n in notes)
