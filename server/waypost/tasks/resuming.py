"""Brings a task back in one reply, for a model that remembers nothing of it."""

from collections.abc import Sequence
from dataclasses import replace

from waypost.model.evidence import Evidence
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.fence import fence
from waypost.tasks.assessment import Assessment, assess
from waypost.tasks.case import Case
from waypost.tasks.conditions import touched_spans
from waypost.tasks.drift import Drift
from waypost.tasks.pack import Pack
from waypost.tasks.records import Task
from waypost.tasks.steps import next_call
from waypost.tasks.tables.tasks import keep_state, update_task
from waypost.tasks.tables.trace import last_call
from waypost.tasks.verdicts import missing_text, standing
from waypost.tasks.working_note import GOAL_LENGTH, PASS_IT, goal_line, heading, id_ranges, short_goal, working_note

RESUME_BUDGET = 1500
_MAX_CANDIDATES = 10


def resume(case: Case, budget: Budget) -> tuple[str, tuple[Evidence, ...], Assessment]:
    """Repeat counts start again, since the text may have left the model's context. Tokens and extensions do not."""
    is_open = case.task.status == "open"
    assessment = assess(case) if is_open else Assessment((), Drift(case), ())

    def change(task: Task) -> Task:
        meter = replace(task.meter, repeats={}, barren=0, since=last_call(case.store, task.id), unreminded=0)
        return assessment.applied(replace(task, meter=meter))

    if is_open:
        with case.store.writing():
            keep_state(case.store, case.task.id, case.now)
            case = case.renewed(update_task(case.store, case.task.id, change))
    task, gaps = case.task, assessment.gaps
    pack = Pack(case, budget, f"{heading(task)} {PASS_IT}", next_call(case, gaps))
    pack.open_with(goal_line(case), f"The whole goal: {task.uri}#goal" * (len(task.goal) > GOAL_LENGTH))
    pack.open_with(_acceptance(case, pack.room.part(5)))
    if is_open:
        pack.bring_rules(touched_spans(case), case.desk.rules.briefing(task.kind, case.scope, case.config).rules)
    stale = [gap.id for gap in gaps if gap.sort == "stale"]
    marked = f"STALE: {id_ranges(stale)}. check_stop says what changed." if stale else ""
    pack.say(marked if pack.room.part(3).fits(marked) else f"{len(stale)} items are STALE. check_stop lists them.")
    # The working note has the open questions and the decisions in full.
    others = [replace(gap, detail="") for gap in gaps if gap.sort == "stale" or gap.id not in case.journal.notes]
    missing = missing_text(others, pack.room.part(4))
    done = "\n".join(filter(None, standing(case, assessment, expectations=False)))
    done = done if pack.room.part(4).fits(done) else ""
    pack.say(working_note(case, pack.room.after(missing, done), stale), done, missing)
    return (*pack.finish(), assessment)


def candidates_text(tasks: Sequence[Task]) -> str:
    rows = (f"{task.id} ({task.stage_name}): {clip(short_goal(task), 80)}" for task in tasks[:_MAX_CANDIDATES])
    return f"{len(tasks)} tasks are open, the latest first. Call start_task with task=ID.\n{fence(chr(10).join(rows))}"


def _acceptance(case: Case, room: Budget) -> str:
    rows = [f"{key}: {text}" for key, text in case.journal.acceptance.items() if key.startswith("a")]

    def text(count: int) -> str:
        return fence(
            "\n".join(rows[:count]), "accept" + f" (cut: the rest is in {case.task.uri})" * (count < len(rows))
        )

    return text(room.most(len(rows), text)) if rows else ""
