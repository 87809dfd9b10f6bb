"""Judges a claim of completion by the diff, the recorded runs and cited evidence, never by what is merely said."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from waypost.access.masking import mask
from waypost.model.locator import escape
from waypost.model.text import clip
from waypost.render.fence import inline
from waypost.tasks.case import Case
from waypost.tasks.commands import command_line, invocation, is_command
from waypost.tasks.drift import Drift
from waypost.tasks.edits import unplanned
from waypost.tasks.journal import within
from waypost.tasks.places import file_of
from waypost.tasks.records import Citation, Gap, Note
from waypost.tasks.tables.runs import Run, last_of_each

_NAMED_FILES = 6
_LISTED_RUNS = 6


def unverified(case: Case, drift: Drift) -> list[Gap]:
    """What stands between the task and the end of this stage, beyond the stop conditions."""
    task, edits = case.task, case.journal.plans_edits
    gaps = list(_unplanned(case)) if task.stage or (edits and task.in_last_stage) else []
    if task.in_last_stage or (task.stage and task.stage_name == "implement"):
        gaps += _missing_changes(case)
    if task.in_last_stage:
        gaps += _checks(case) if edits else _unmended(case)
        gaps += _acceptance(case, drift)
    return gaps


def is_current(case: Case, run: Run) -> bool:
    """Whether it ran on the worktree as it is now, with no planned file changing under it."""
    during = case.worktrees.differences(run.before, run.after)
    comparable = run.after.trees.keys() >= case.now.trees.keys()
    return comparable and not case.changed_since(run.after) and not any(map(case.journal.plans, during))


def run_rows(case: Case, runs: Sequence[Run]) -> list[str]:
    """How each of the latest commands last ended."""
    return [
        f"{run.locator} {run.outcome}{'' if is_current(case, run) else ' before the last edit'}: "
        + clip(command_line(run.argv), 120)
        for run in last_of_each(runs)[-_LISTED_RUNS:]
    ]


def _unplanned(case: Case) -> Iterator[Gap]:
    if paths := unplanned(case):
        diffs = tuple(filter(None, dict.fromkeys(case.diff_locator_of(file_of(path).repo) for path in paths)))
        how = "reads and cites the diff" if diffs else "touches them"
        more = f" and {len(paths) - _NAMED_FILES} more" * (len(paths) > _NAMED_FILES)
        names = inline(case.shown(paths[:_NAMED_FILES]))
        text = f"edited outside touches: {names}{more}. Undo that, or record a decision that {how}."
        yield Gap("edits", text, diffs, "unverified")


def _missing_changes(case: Case) -> Iterator[Gap]:
    for note in case.journal.of("decision"):
        if note.touches and not any(within(path, note.touches) for path in case.edited):
            text = (
                f"nothing has changed in {inline(note.touches[:_NAMED_FILES])}. "
                f"Make the edit, or settle {note.id} with a new decision."
            )
            yield Gap(f"diff:{note.id}", text, sort="unverified")


def _checks(case: Case) -> Iterator[Gap]:
    passed = (run for run in reversed(last_of_each(case.runs)) if not run.status)
    if not case.goal.checks and not any(is_current(case, run) for run in passed):
        last = case.runs[-1] if case.runs else None
        yield _check_gap(case, "check", last, f"waypost run -- {command_line(last.argv) if last else 'COMMAND'}")
    for name, command in case.goal.checks:
        item = f"check:{escape(name)}"
        if not command:
            text = "the config gave this check no command, so it cannot pass. Close the task, and tell the user."
            yield Gap(item, text, sort="unverified")
            continue
        runs = [run for run in case.runs if run.folder == "." and is_command(run.argv, mask(command))]
        last = next((run for run in reversed(runs) if is_current(case, run)), runs[-1] if runs else None)
        if not last or last.status or not is_current(case, last):
            elsewhere = any(run.folder != "." and is_command(run.argv, mask(command)) for run in case.runs[-1:])
            gap = _check_gap(case, item, last, invocation(command))
            yield replace(gap, text=f"{gap.text} It counts only from the repository's root.") if elsewhere else gap


def _check_gap(case: Case, item: str, last: Run | None, command: str) -> Gap:
    run = f"In a shell: {inline([clip(mask(command), 300)])}"
    if last is None or not case.scope.allows_outside(last.locator):
        return Gap(item, f"no run has passed on this worktree. {run}", sort="unverified")
    if last.status:
        fault = "failed. Mend that." if is_current(case, last) else "failed, and nothing has run since the last edit."
        return Gap(item, f"{last.locator} {fault} {run}", (last.locator,), "unverified")
    since = case.shown(case.changed_since(last.after) | case.worktrees.differences(last.before, last.after))
    edit = f" to {inline(since[:_NAMED_FILES])}" if since else ""
    return Gap(item, f"{last.locator} passed, but before the last edit{edit}. {run}", sort="unverified")


def _unmended(case: Case) -> Iterator[Gap]:
    """A change that names no file to change cannot be done while the last thing that it ran still fails."""
    if len(case.task.stages) > 1 and case.runs and (last := case.runs[-1]).status:
        text = f"{last.locator} failed, and no decision has touches. Record one and make the change, or close the task."
        yield Gap("check", text, (last.locator,), "unverified")


def _acceptance(case: Case, drift: Drift) -> Iterator[Gap]:
    advice = " Settle each such item with a fact that cites a run or today's code."
    for item, wording in case.journal.acceptance.items():
        notes = [note for note in case.journal.settling(item) if note.kind in ("fact", "decision")]
        if not any(_shows(case, drift, note) for note in notes):
            fault = "its evidence failed, or predates the last edit" if notes else "no evidence yet"
            yield Gap(item, f"{inline([clip(wording, 160)])}: {fault}.{advice}", sort="unverified")
            advice = ""


def _shows(case: Case, drift: Drift, note: Note) -> bool:
    if any(map(case.journal.plans, case.changed_since(case.states[note.state]))):
        return False
    return any(_holds(case, drift, each) for each in note.evidence)


def _holds(case: Case, drift: Drift, citation: Citation) -> bool:
    place = citation.place
    if place.scheme == "run":
        runs = [run for run in case.runs if run.locator == place.base]
        return any(not run.status and is_current(case, run) for run in runs)
    # A commit empties `git:diff`, and changes nothing that the note saw.
    return place.scheme == "git" or drift.freshness(citation).status not in ("changed", "gone")
