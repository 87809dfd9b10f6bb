"""Words what is missing, and what has been done."""

from collections.abc import Iterator, Sequence

from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence, inline
from waypost.tasks.assessment import Assessment
from waypost.tasks.attempts import going_in_circles
from waypost.tasks.case import Case
from waypost.tasks.journal import within
from waypost.tasks.records import Gap
from waypost.tasks.verifier import run_rows

_SHOWN = 6
_NAMES = Budget(120)


def gap_line(gap: Gap) -> str:
    unnamed = [each for each in gap.locators if each not in gap.text]
    return f"- {gap.id}: {gap.text}" + (f" {with_names('Read: {}'.format, unnamed, _NAMES)}" if unnamed else "")


def missing_text(gaps: Sequence[Gap], budget: Budget) -> str:
    """Every gap with its diff; else fewer diffs; else fewer gaps, and the ids of the rest."""

    def text(count: int, diffs: int) -> str:
        rows, told = ["Missing:"], set()
        for position, gap in enumerate(gaps[:count]):
            rows.append(gap_line(gap))
            if gap.detail and gap.detail not in told and position < diffs:
                rows.append(fence(gap.detail))
                told.add(gap.detail)
        rest = [gap.id for gap in gaps[count:]]
        return "\n".join(rows + [f"- and {len(rest)} more: {clip(', '.join(rest), 100)}"] * bool(rest))

    count = budget.most(len(gaps), lambda count: text(count, 0))
    fitted = text(count, budget.most(count, lambda diffs: text(count, diffs)))
    return fitted if gaps and budget.fits(fitted) else ""


def standing(case: Case, assessment: Assessment, *, expectations: bool) -> Iterator[str]:
    """The edits, by decision and beside what each expected; the runs; and what the gates could not check."""
    journal, runs = case.journal, case.shown_runs
    decisions = [note for note in journal.of("decision") if note.touches]
    rows = []
    if case.task.stage or (decisions and (case.edited or runs)):
        for note in decisions[-_SHOWN:]:
            edited = case.shown(path for path in case.edited if within(path, note.touches))
            idle = [each for each in note.touches if not any(within(path, (each,)) for path in case.edited)]
            expects = f" expects: {clip(' '.join(note.text.split()), 200)}\n " * expectations
            not_yet = f"; not yet: {_some(idle)}" * bool(edited and idle)
            rows.append(f"{note.id}{expects} edited: {_some(edited) or 'nothing'}{not_yet}")
        if others := case.shown(path for path in case.edited if not journal.plans(path)):
            rows.append(f"outside touches: {_some(others)}")
    if rows := rows + run_rows(case, runs):
        yield fence("\n".join(rows))
    yield going_in_circles(runs, journal.of("attempt"))
    yield with_names("Could not be checked, and taken as it was: {}".format, assessment.drift.unreachable(), _NAMES)
    yield with_names("New comments, which change nothing cited: {}".format, assessment.drift.grown(), _NAMES)


def relayed(case: Case) -> str:
    """The answers that rest on the agent's word alone."""
    answers = [note for note in case.journal.of("answer") if note.via == "agent"]
    listed = (f"{', '.join(note.settles)}: {clip(note.text, 100)}" for note in answers[-_SHOWN:])
    return f"Answers relayed by the agent ({len(answers)}): {inline(listed)}" if answers else ""


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_SHOWN]) + f" and {len(names) - _SHOWN} more" * (len(names) > _SHOWN)
