"""Collects all that a verdict rests on. This is the I/O of a verdict; `tasks/judge/` has none."""

from collections.abc import Iterator
from dataclasses import replace

from waypost.model.locator import file_of
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.facts import Facts, Review, RunOutcome
from waypost.tasks.touched import call_chains, risks_hit
from waypost.workers.review import current_reviews


def gather(reader: Reader, edits: Edits) -> Facts:
    task, unplanned, denied = edits.task, edits.unplanned(), edits.unplanned_denied()
    diffs = dict.fromkeys(edits.diff_locator(file_of(path).repo) for path in (*unplanned, *denied))
    proofs = (note for item in task.journal.acceptance for note in task.journal.settling(item))
    reviews = current_reviews(reader.scope, edits) if task.goal.review else ()
    return replace(
        Drift(reader, edits).facts(),
        risks=risks_hit(reader, edits),
        # After discovery, the task's own edits have changed the chains.
        chains=() if task.record.stage else tuple(call_chains(reader, task)),
        edited=frozenset(edits.edited),
        unplanned=tuple(unplanned),
        unplanned_denied=len(denied),
        unplanned_diffs=tuple(filter(None, diffs)),
        written_masks=tuple(reader.written_masks(map(file_of, sorted(edits.changed)), task.record.base or "HEAD")),
        runs=tuple(_outcomes(reader, edits)),
        before_last_edit=frozenset(
            note.id for note in proofs if any(map(task.journal.plans, edits.changed_since(edits.state(note.state))))
        ),
        reviews=tuple(
            Review(each.locator, each.report.verdict if each.report else "", each.status == "working")
            for each in reviews
        ),
    )


def _outcomes(reader: Reader, edits: Edits) -> Iterator[RunOutcome]:
    latest = {(run.argv, run.folder): run.id for run in edits.task.runs}
    for run in edits.task.runs:
        current, since = edits.is_current(run), set[str]()
        if not current and latest[run.argv, run.folder] == run.id:
            since = edits.changed_since(run.after) | edits.worktrees.differences(run.before, run.after)
        visible = reader.scope.allows_outside(run.locator)
        yield RunOutcome(
            run.locator, run.argv, not run.status, current, run.folder, visible, tuple(reader.shown(since))
        )
