"""The independent review: which reviewers count, and whether one has read all that it accepts."""

from waypost.model.locator import parse_locator
from waypost.model.scope import Scope
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.store.workers import REVIEW, Worker
from waypost.workers.scopes import thawed


def current_reviews(scope: Scope, edits: Edits) -> list[Worker]:
    """The lead's reviewers that were shown all that has changed, as it is now, and today's acceptance items."""
    return [
        each
        for each in edits.task.workers()
        if each.lens == REVIEW
        and not each.ancestors
        and each.acceptance == tuple(edits.task.journal.acceptance)
        and not edits.changed_since(edits.state(each.state))
        and all(map(thawed(each.scope).allows, filter(scope.allows, edits.edited)))
    ]


def is_owed(scope: Scope, edits: Edits) -> bool:
    """Whether the goal requires a review, and none of today's code is given or under way."""
    given = (
        each.status == "working" or (each.report and each.report.verdict) for each in current_reviews(scope, edits)
    )
    return edits.task.goal.review and edits.task.record.in_last_stage and not any(given)


def unseen_changes(reader: Reader, edits: Edits) -> list[str]:
    """The changed files in a reviewer's scope of which it was served neither the diff nor any text."""
    task, seen = edits.task, set[str]()
    for piece in (each for each in task.served() if each.evidence.form == "text"):
        locator = piece.evidence.locator
        seen |= (
            task.paths_in(locator, piece.text_id)
            if piece.evidence.source_type == "diff"
            else {parse_locator(locator).path}
        )
    return reader.shown(edits.edited - seen)
