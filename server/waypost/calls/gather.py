"""Collects all that a verdict rests on. This is the I/O of a verdict; `tasks/judge/` has none."""

from dataclasses import replace

from waypost.model.locator import file_of
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.facts import Facts, Review
from waypost.tasks.runs.outcomes import with_runs
from waypost.tasks.touched import call_chains, risks_hit
from waypost.workers.review import current_reviews, unread_in_review


def gather(reader: Reader, edits: Edits) -> Facts:
    task, unplanned, denied = edits.task, edits.unplanned(), edits.unplanned_denied()
    diffs = dict.fromkeys(edits.diff_locator(file_of(path).repo) for path in (*unplanned, *denied))
    proofs = (note for item in task.journal.acceptance for note in task.journal.settling(item))
    reviews = current_reviews(reader.scope, edits) if task.goal.review else ()
    unread = unread_in_review(reader, edits) if task.record.kind == "review" else []
    return replace(
        with_runs(Drift(reader, edits).facts(), reader, edits),
        risks=risks_hit(reader, edits),
        # After discovery, the task's own edits have changed the chains.
        chains=() if task.record.stage else tuple(call_chains(reader, task)),
        unplanned=tuple(unplanned),
        unplanned_denied=len(denied),
        unplanned_diffs=tuple(filter(None, diffs)),
        written_masks=tuple(reader.written_masks(map(file_of, sorted(edits.changed)), task.record.base or "HEAD")),
        unread=tuple(unread),
        unread_diffs=(edits.diff_locator(),) if unread else (),
        before_last_edit=frozenset(
            note.id for note in proofs if any(map(task.journal.plans, edits.changed_since(edits.state(note.state))))
        ),
        reviews=tuple(
            Review(each.locator, each.report.verdict if each.report else "", each.status == "working")
            for each in reviews
        ),
    )
