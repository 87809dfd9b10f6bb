"""What the lead still has in view, and when it is time to restate the goal."""

from dataclasses import replace

from waypost.tasks.case import Case
from waypost.tasks.records import Task
from waypost.tasks.tables.trace import Call, latest_calls

# The goal is restated after this many calls without it: about as far as a model looks back.
REMINDER_INTERVAL = 8


def is_reminder_due(task: Task) -> bool:
    return task.meter.unreminded + 1 >= REMINDER_INTERVAL


def counted(task: Task, *, reminded: bool) -> Task:
    return replace(task, meter=replace(task.meter, unreminded=0 if reminded else task.meter.unreminded + 1))


def notes_in_view(case: Case) -> set[str]:
    """The ids of those that the lead itself has just recorded, or that a resume has just brought back."""
    calls = _in_view(case)
    ids = {each for call in calls if call.arguments.get("via") == "agent" for each in call.arguments.get("ids", ())}
    resumed = max((call.at for call in calls if "resume" in call.events), default=0)
    return ids | {note.id for note in case.journal.notes.values() if note.at < resumed}


def are_edits_in_view(case: Case) -> bool:
    """Whether a verdict has just set these decisions beside this very worktree."""
    decided = max((note.at for note in case.journal.of("decision")), default=0)
    verdicts = (call for call in _in_view(case) if call.tool == "check_stop" and call.stage and call.at > decided)
    return any(call.arguments.get("state") == case.now.id for call in verdicts)


def _in_view(case: Case) -> list[Call]:
    """What came before a resume has left the model's context."""
    calls = latest_calls(case.store, case.task.id, REMINDER_INTERVAL)
    resumes = [position for position, call in enumerate(calls) if "resume" in call.events]
    return calls[: resumes[0] + 1] if resumes else calls
