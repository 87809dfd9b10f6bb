"""The independent review: which reviewers count, and whether one has read all that it accepts."""

from collections.abc import Iterable
from urllib.parse import parse_qsl

from waypost.model.evidence import Passage
from waypost.model.locator import parse_locator, qualified
from waypost.model.scope import Scope
from waypost.replies.reader import Reader
from waypost.sources.changes import DENIED
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.checks import check_states
from waypost.tasks.runs.outcomes import with_runs
from waypost.tasks.store.trace import Served
from waypost.tasks.store.workers import REVIEW, Worker
from waypost.tasks.view import TaskView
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


def unmet_checks(reader: Reader, edits: Edits) -> list[str]:
    """The ids of the checks that the edits still have to pass."""
    states = check_states(with_runs(edits.task.facts, reader, edits)) if edits.edited else []
    return [each.id for each in states if each.status == "open"]


def unseen_changes(reader: Reader, edits: Edits) -> list[str]:
    """The changed files in a reviewer's scope of which it was served neither the diff nor any text."""
    return reader.shown(edits.edited - _seen(edits.task, edits.task.served()))


def unread_in_review(reader: Reader, edits: Edits) -> list[str]:
    """The files under review that neither the lead nor a worker was served, and that no note cites.

    They are those of the diffs among the task's sources; with none, all that differ from its base.
    """
    task = edits.task
    given = [each for call in task.calls()[:1] for each in call.arguments.get("sources", ()) if each.startswith("git:")]
    diffs = [each for each in map(reader.open, given or [edits.diff_locator()]) if each and each.source_type == "diff"]
    changed = {qualified(_repo_of(each), path) for each in diffs for path in each.paths if path != DENIED}
    cited = {each.place.path for note in task.journal.notes.values() for each in note.evidence}
    return sorted(path for path in changed - _seen(task, task.served_to_all()) - cited if reader.shown([path]))


def _repo_of(diff: Passage) -> str:
    return dict(parse_qsl(diff.locator.target.partition("?")[2])).get("repo", "")


def _seen(task: TaskView, pieces: Iterable[Served]) -> set[str]:
    seen = set[str]()
    for piece in (each for each in pieces if each.evidence.form == "text"):
        locator = piece.evidence.locator
        is_diff = piece.evidence.source_type == "diff"
        seen |= task.paths_in(locator, piece.text_id) if is_diff else {parse_locator(locator).path}
    return seen
