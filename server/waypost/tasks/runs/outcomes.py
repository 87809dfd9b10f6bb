"""Sets a task's runs beside the worktree, as the plain values that the verifier judges."""

from collections.abc import Iterator
from dataclasses import replace

from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.checks import check_gaps
from waypost.tasks.judge.facts import Facts, RunOutcome
from waypost.tasks.store.runs import Run
from waypost.tasks.touched import open_questions


def with_runs(facts: Facts, reader: Reader, edits: Edits) -> Facts:
    """The facts with the edits, the runs and the remembered waivers."""
    runs = tuple(_outcomes(reader, edits))
    facts = replace(facts, edited=frozenset(edits.edited), runs=runs)
    if not (failed := {(run.argv, run.folder) for run in runs if run.result.failing}):
        return facts
    task = edits.task
    before = (run for run in task.runs_on_start() if (run.argv, run.folder) in failed)
    return replace(
        facts,
        runs_before=tuple(replace(_outcome(reader, edits, run), current=False, unedited=True) for run in before),
        waivers=frozenset(each.test for each in task.waivers()),
    )


def questions_for_user(reader: Reader, edits: Edits) -> list[str]:
    """The ids of all questions that wait for the user, those about failing tests too."""
    judged = edits.task.record.in_last_stage and edits.task.journal.plans_edits
    gaps = check_gaps(with_runs(edits.task.facts, reader, edits)) if judged else []
    return [*open_questions(reader, edits), *(gap.id for gap in gaps if gap.kind == "question")]


def _outcomes(reader: Reader, edits: Edits) -> Iterator[RunOutcome]:
    latest = {(run.argv, run.folder): run.id for run in edits.task.runs}
    for run in edits.task.runs:
        outcome = _outcome(reader, edits, run)
        if not outcome.current and latest[run.argv, run.folder] == run.id:
            since = edits.changed_since(run.after) | edits.worktrees.differences(run.before, run.after)
            outcome = replace(outcome, edited_since=tuple(reader.shown(since)), outdated_by=frozenset(since))
        yield outcome


def _outcome(reader: Reader, edits: Edits, run: Run) -> RunOutcome:
    result = edits.task.result_of(run)
    return RunOutcome(
        run.locator,
        run.argv,
        result.outcome == "passed",
        edits.is_current(run),
        run.folder,
        reader.scope.allows_outside(run.locator),
        result=result,
        unedited=bool(result.failing) and edits.precedes_edits(run),
    )
