"""Judges a claim of completion by the diff, the recorded runs and cited evidence, never by what is merely said."""

from collections.abc import Iterator

from waypost.model.locator import file_of
from waypost.model.text import and_more, clip, plural
from waypost.render.fence import inline
from waypost.tasks.journal import within
from waypost.tasks.judge.checks import check_gaps, check_states
from waypost.tasks.judge.coverage import unread_gaps
from waypost.tasks.judge.facts import Facts
from waypost.tasks.model import Citation, Gap

_NAMED_FILES = 6


def unverified(facts: Facts) -> list[Gap]:
    """What stands between the task and the end of this stage, beyond the stop conditions."""
    task, edits = facts.task, facts.journal.plans_edits
    gaps = list(_unplanned(facts)) if task.stage or (edits and task.in_last_stage) else []
    gaps += _written_masks(facts)
    if task.in_last_stage or (task.stage and task.stage_name == "implement"):
        gaps += _missing_changes(facts)
    if task.in_last_stage:
        gaps += check_gaps(facts) if edits else _unmended(facts)
        gaps += _acceptance(facts)
        gaps += _review(facts)
        gaps += unread_gaps(facts)
    return gaps


def _gap(item: str, text: str, *locators: str) -> Gap:
    return Gap(item, text, locators, "unverified", closed_by="work")


def _unplanned(facts: Facts) -> Iterator[Gap]:
    paths, denied = facts.unplanned, facts.unplanned_denied
    if paths or denied:
        names = inline(str(file_of(path)) for path in paths[:_NAMED_FILES]) + and_more(len(paths) - _NAMED_FILES)
        parts = [*([names] if paths else []), *([plural(denied, "denied file")] if denied else [])]
        how = "reads and cites the diff" if facts.unplanned_diffs else "touches them"
        if facts.unplanned_diffs and not facts.task.base:
            how += ", or touches what it does not show"
        text = f"edited outside touches: {' and '.join(parts)}. Undo that, or record a decision that {how}."
        yield _gap("edits", text, *facts.unplanned_diffs)


def _written_masks(facts: Facts) -> Iterator[Gap]:
    if (lines := facts.written_masks) and not facts.journal.settling("masks"):
        text = (
            f"[masked] was written over a credential: {inline(lines[:_NAMED_FILES])}. Restore the value from git, or "
            "ask the user. If the text is meant, settle this with a note."
        )
        yield Gap("masks", text, lines[:_NAMED_FILES], "unverified")


def _missing_changes(facts: Facts) -> Iterator[Gap]:
    for note in facts.journal.of("decision"):
        if note.touches and not any(within(path, note.touches) for path in facts.edited):
            text = (
                f"nothing has changed in {inline(note.touches[:_NAMED_FILES])}. "
                f"Make the edit, or settle {note.id} with a new decision."
            )
            yield Gap(f"diff:{note.id}", text, kind="unverified", closed_by="edit")


def _unmended(facts: Facts) -> Iterator[Gap]:
    """A gap for a change that names no file to change, while the last thing that it ran still fails."""
    if (
        len(facts.task.stages) > 1
        and facts.runs
        and not (last := facts.runs[-1]).passed
        and not (last.result.ran_none and last.result.outcome == "unknown")
    ):
        locators = (last.locator,) if last.visible else ()
        text = "failed, and no decision has touches. Record one and make the change, or close the task."
        yield _gap("check", f"{last.locator if locators else 'the last run'} {text}", *locators)


def _acceptance(facts: Facts) -> Iterator[Gap]:
    advice = " Settle each such item with a fact that cites a run or today's code."
    for item, wording in facts.journal.acceptance.items():
        notes = [note for note in facts.journal.settling(item) if note.kind in ("fact", "decision")]
        cited = (each for note in notes if note.id not in facts.before_last_edit for each in note.evidence)
        if not any(_holds(facts, each) for each in cited):
            fault = "its evidence failed, or predates the last edit" if notes else "no evidence yet"
            yield Gap(item, f"{inline([clip(wording, 160)])}: {fault}.{advice}", kind="unverified")
            advice = ""


def _holds(facts: Facts, citation: Citation) -> bool:
    place = citation.place
    if place.scheme == "run":
        # A run whose only failures the user has waived, or is being asked about, shows what else passed in it.
        met = [each.run for each in check_states(facts) if each.run and each.status in ("passed", "waived", "ask")]
        ran = [run for run in met if run.current and (run.passed or run.result.passed)]
        return any(run.locator == place.base for run in (*ran, *(r for r in facts.runs if r.passed and r.current)))
    # A commit empties `git:diff`, and changes nothing that the note saw.
    return place.scheme == "git" or facts.freshness[citation.locator].status not in ("changed", "gone")


def _review(facts: Facts) -> Iterator[Gap]:
    if not facts.goal.review:
        return
    # Asking again until someone agrees is no review, so one rejection stands.
    if rejected := next((each.locator for each in facts.reviews if each.verdict == "reject"), None):
        yield _gap("review", f"{rejected} rejects this code. Mend what it found, then dispatch a new review.", rejected)
    elif any(each.verdict for each in facts.reviews):
        return
    elif waiting := [each.locator for each in facts.reviews if each.working]:
        yield _gap("review", f"{waiting[-1]} is not in yet. Start that worker, or wait. It sees no later run.")
    else:
        yield _gap(
            "review", "no reviewer has judged all of the change as it is now. Call dispatch_worker with lens=review."
        )
