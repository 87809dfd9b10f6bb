"""The independent review: when a verdict counts, and what a goal that requires one still lacks."""

from collections.abc import Iterator

from waypost.model.locator import parse_locator
from waypost.tasks.case import Case
from waypost.tasks.places import diff_heading
from waypost.tasks.records import Gap
from waypost.tasks.tables.workers import REVIEW, Worker, workers_of
from waypost.tasks.workers.scopes import thawed


def review_gaps(case: Case) -> Iterator[Gap]:
    if not case.goal.review:
        return
    reviews = current_reviews(case)
    verdicts = [each for each in reviews if each.report and each.report.verdict]
    if rejected := next((each for each in verdicts if each.report and each.report.verdict == "reject"), None):
        # Asking again until someone agrees is no review.
        text = f"{rejected.locator} rejects this code. Mend what it found, then dispatch a new review."
        yield Gap(REVIEW, text, (rejected.locator,), "unverified")
    elif not verdicts:
        waiting = [each for each in reviews if each.status == "working"]
        text = "no reviewer has judged all of the change as it is now. Call dispatch_worker with lens=review."
        yield Gap(
            REVIEW,
            f"{waiting[-1].locator} is not in yet. Start that worker, or wait." if waiting else text,
            (),
            "unverified",
        )


def is_owed(case: Case) -> bool:
    """Whether the goal requires a review, and none of today's code is given or under way."""
    given = (each.status == "working" or (each.report and each.report.verdict) for each in current_reviews(case))
    return case.goal.review and case.task.in_last_stage and not any(given)


def current_reviews(case: Case) -> list[Worker]:
    """The lead's reviewers that were shown all that has changed, as it is now, and today's acceptance items."""
    return [
        each
        for each in workers_of(case.store, case.task.id)
        if each.lens == REVIEW
        and not each.ancestors
        and each.acceptance == tuple(case.journal.acceptance)
        and not case.changed_since(case.states[each.state])
        and all(map(thawed(each.scope).allows, filter(case.scope.allows, case.edited)))
    ]


def unseen_changes(case: Case) -> list[str]:
    """The changed files in a reviewer's scope of which it was served neither the diff nor any text."""
    pieces = [each for each in case.served() if each.evidence.form == "text"]
    read = {parse_locator(each.evidence.locator).path for each in pieces}
    diffs = "".join(case.text(each.text_id) for each in pieces if each.evidence.source_type == "diff")
    return case.shown(path for path in case.edited if path not in read and diff_heading(path) not in diffs)
