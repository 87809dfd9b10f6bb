"""Answers `check_stop`: judges the stage, and seals it, finishes the task or closes it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from waypost.model.errors import Stale
from waypost.model.evidence import Evidence
from waypost.render.budget import DEFAULT_BUDGET, Budget
from waypost.render.fence import fence
from waypost.tasks.assessment import Assessment, assess, verdict_of
from waypost.tasks.case import Case
from waypost.tasks.conditions import touched_spans
from waypost.tasks.drift import fingerprint
from waypost.tasks.pack import Pack
from waypost.tasks.records import Meter, Note, Status, Task
from waypost.tasks.reminders import are_edits_in_view, counted, is_reminder_due, notes_in_view
from waypost.tasks.results import Missing, StopResult, Verdict
from waypost.tasks.steps import editing_step, next_call
from waypost.tasks.tables.notes import count_notes
from waypost.tasks.tables.tasks import add_seal, keep_state, update_task
from waypost.tasks.tables.trace import last_call
from waypost.tasks.verdicts import missing_text, relayed, standing
from waypost.tasks.working_note import brief, entries, entry, goal_line, heading, id_ranges, working_note

_OPENINGS: dict[Verdict, str] = {
    "continue": "continue.",
    "stop": "stop. This stage lacks nothing.",
    "ask_user": "ask_user. Only the user can settle this.",
    "stale": "stale. What you relied on has changed.",
    "unverified": "unverified. The evidence does not show that the work is done: do not say that it is.",
    "advanced": "advanced.",
    "done": "done.",
    "closed": "closed, as it stood and unverified.",
}
# A new stage repeats only the most pressing of the conclusions that have gone out of view.
_CARRIED_TOKENS = 500


def check_stop(case: Case, *, finish: bool, close: bool) -> tuple[StopResult, tuple[Evidence, ...], list[str]]:
    """The result, the pieces that came with it, and the gates that fired."""
    task = case.task
    if task.status != "open":
        text = f"Verdict: {_OPENINGS[task.status]} Task {task.id} has already ended. Call start_task for new work."
        return StopResult(text, task.status, task.stage_name, ()), (), []
    assessment = assess(case, finish=finish or close)
    verdict = "closed" if close else verdict_of(assessment.gaps, finish=finish, last=task.in_last_stage)
    fired = [f"{gap.sort}:{gap.id}" for gap in assessment.gaps]
    reminds = verdict == "advanced" or is_reminder_due(task)
    if verdict in ("advanced", "done", "closed"):
        case = _seal(case, assessment, "open" if verdict == "advanced" else verdict)
    else:
        case = _hold(case, assessment, verdict, reminded=reminds)
    if verdict == "advanced":
        assessment = assess(case)
        case = _hold(case, assessment, verdict, reminded=reminds)
    text, evidence = _reply(case, assessment, verdict, reminds=reminds)
    missing = tuple(Missing(gap.id, gap.text, gap.locators, gap.question) for gap in assessment.gaps)
    return StopResult(text, verdict, case.task.stage_name, missing), evidence, fired


def objection(case: Case) -> str:
    """Why the agent may not yet tell the user that the work is done, or nothing. It changes nothing in the task."""
    task, gaps = case.task, assess(case, finish=True).gaps
    if any(gap.sort == "question" for gap in gaps) or (task.in_last_stage and not gaps):
        return ""
    lines = (
        f"Waypost has not verified this. {heading(task)}",
        missing_text(gaps, Budget(DEFAULT_BUDGET // 2)),
        f"{next_call(case, gaps)} Or tell the user plainly what is unverified.",
    )
    return "\n".join(filter(None, lines))


def end(case: Case) -> None:
    for listener in case.seams.ended:
        listener(case)


def _hold(case: Case, assessment: Assessment, verdict: Verdict, *, reminded: bool) -> Case:
    closes = verdict if verdict == "ask_user" or (verdict == "stop" and not case.task.stage) else ""

    def change(task: Task) -> Task:
        task = assessment.applied(task)
        # An open unknown closes nothing; but if it bought no extension, it reopens nothing either.
        held = task.meter.verdict if case.journal.of("unknown") else closes
        return counted(replace(task, meter=replace(task.meter, verdict=held)), reminded=reminded)

    with case.store.writing():
        keep_state(case.store, case.task.id, case.now)
        return case.renewed(update_task(case.store, case.task.id, change))


def _seal(case: Case, assessment: Assessment, status: Status) -> Case:
    judged, notes, mark = case.task, len(case.journal.notes), fingerprint(case)
    rows = [*brief(judged, case.journal.acceptance), *entries(case, assessment.stale)]
    result = "".join(f"{row}\n" for row in (f"fingerprint: {mark}", *(each.text for each in rows)))

    def change(task: Task) -> Task:
        moved = (task.stage, task.status) != (judged.stage, "open")
        if moved or (status != "closed" and count_notes(case.store, task.id) != notes):
            raise Stale("Another call changed the task while this one judged it. Call check_stop again.")
        if status != "open":
            return replace(task, status=status)
        meter = Meter(since=last_call(case.store, task.id))
        return replace(task, stage=task.stage + 1, vouched=case.now.id, meter=meter)

    with case.store.writing():
        keep_state(case.store, judged.id, case.now)
        case = case.renewed(update_task(case.store, judged.id, change))
        add_seal(case.store, judged, mark, result)
    if status != "open":
        end(case)
    return case


def _reply(case: Case, assessment: Assessment, verdict: Verdict, *, reminds: bool) -> tuple[str, tuple[Evidence, ...]]:
    task, gaps = case.task, assessment.gaps
    pack = Pack(case, Budget.asked(None, DEFAULT_BUDGET), _opening(case, verdict), _next(case, assessment, verdict))
    answered = _just_answered(case)
    pack.open_with(goal_line(case) * reminds, _answers(case, answered))
    if verdict == "advanced" and task.stage == 1:
        pack.bring_rules([span for span in touched_spans(case) if not span.locator.target.endswith("/")])
        pack.say(*_carried(case, pack.room.within(_CARRIED_TOKENS), {note.id for note in answered}))
    else:
        pack.say(*standing(case, assessment, expectations=not are_edits_in_view(case)))
    pack.say(missing_text([gap for gap in gaps if verdict != "advanced" or not gap.id.startswith("diff:")], pack.room))
    if verdict == "done" and len(task.stages) > 1 and not case.journal.plans_edits:
        pack.say("No decision had touches: this vouches for the cited facts, and for no change.")
    if verdict in ("done", "unverified", "closed"):
        pack.say(relayed(case))
    pack.say(*(line for source in case.seams.remarks for line in source(case)))
    if case.runs and case.runs[-1].status and task.status == "open":
        pack.offer((each for source in case.seams.failure for each in source(case, None)), pack.room.part(3))
    return pack.finish()


def _carried(case: Case, room: Budget, said: set[str]) -> tuple[str, str]:
    """The conclusions that the next stage keeps. Those that the model has in view are only named."""
    notes, in_view = case.journal.of("requirement", "answer", "fact", "decision"), notes_in_view(case) | said
    named = [note.id for note in notes if note.id in in_view]
    older = working_note(case, room, (), [note for note in notes if note.id not in in_view])
    return older, f"{'Also kept' if older else 'Kept'}: {id_ranges(named)}." * bool(named)


def _just_answered(case: Case) -> list[Note]:
    """The answers that the user gave past the agent, while it has recorded nothing since."""
    return list(takewhile(lambda note: note.via != "agent", reversed(case.journal.notes.values())))[::-1]


def _answers(case: Case, notes: Sequence[Note]) -> str:
    return fence("\n".join(entry(case, note).text for note in notes), "the user's answer") if notes else ""


def _opening(case: Case, verdict: Verdict) -> str:
    task = case.task
    sealed = f" Sealed as stage:{task.stages[task.stage - 1]}." if verdict == "advanced" else ""
    return f"Verdict: {_OPENINGS[verdict]}{sealed} {heading(task) if task.status == 'open' else f'Task {task.id}.'}"


def _next(case: Case, assessment: Assessment, verdict: Verdict) -> str:
    if (
        verdict == "advanced"
        and case.task.stage_name == "implement"
        and any(gap.id.startswith("diff:") for gap in assessment.gaps)
    ):
        return editing_step(case)
    return next_call(case, assessment.gaps)
