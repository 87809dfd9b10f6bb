"""Words the next step, with which every reply of a task ends."""

from collections.abc import Sequence

from waypost.access.masking import mask
from waypost.model.text import clip
from waypost.render.fence import inline
from waypost.tasks.case import Case
from waypost.tasks.commands import command_line, invocation
from waypost.tasks.records import Gap
from waypost.tasks.tables.runs import last_passed
from waypost.tasks.verifier import is_current

# The step is said on any budget, so it names only a few ids and commands, and short ones.
_IDS, _ID_LENGTH, _COMMANDS, _COMMAND_LENGTH = 4, 16, 3, 200
# An edit, a run or a review closes these, and no note does.
_NOT_SETTLED = ("check", "diff:", "edits", "conclusion", "review")
_FINISH = "check_stop finish=true."


def first_step(case: Case) -> str:
    if len(case.task.stages) > 1:
        note = "a decision and its expected outcome, with evidence and touches"
    else:
        note = "each fact with its evidence"
    return f"Next: read only what could change your conclusion, then record_note {note}."


def editing_step(case: Case) -> str:
    """All that the verifier will ask for, so that no verdict is spent on finding that out."""
    items = list(case.journal.acceptance)
    proof = f" record_note a fact that cites the run, with {_settles(items)};" * bool(items)
    return f"Next: edit within touches; {_how_to_test(case)};{proof} then {_FINISH}"


def next_call(case: Case, gaps: Sequence[Gap]) -> str:
    if case.task.status != "open":
        return "Next: tell the user the result."
    if stale := [gap.id for gap in gaps if gap.sort == "stale"]:
        return f"Next: read_locator what changed, then record_note with {_settles(stale)}."
    if asked := [gap.id for gap in gaps if gap.sort == "question"]:
        return f"Next: ask the user, then record_note kind=answer with their words and {_settles(asked[:1])}."
    if {gap.id for gap in gaps} == {"conclusion"}:
        return "Next: read only what could change your conclusion, then record_note."
    if items := [gap.id for gap in gaps if _takes_a_note(gap)]:
        return f"Next: do that, with one record_note and {_settles(items)}; then {_FINISH}"
    if gaps:
        return f"Next: do that, then {_FINISH}"
    last = case.shown_runs[-1] if case.task.stage and case.shown_runs else None
    if last and last.status and not case.task.in_last_stage and is_current(case, last):
        return f"Next: mend what fails in {last.locator} and run it again, then {_FINISH}"
    return f"Next: {_FINISH}"


def _takes_a_note(gap: Gap) -> bool:
    """Reading a chain closes it."""
    return not (gap.id.startswith(_NOT_SETTLED) or (gap.id.startswith("chain:") and gap.locators))


def _settles(items: Sequence[str]) -> str:
    few = len(items) <= _IDS and all(len(each) <= _ID_LENGTH for each in items)
    return f"settles=[{', '.join(items)}]" if few else "settles=[ID] for each"


def _how_to_test(case: Case) -> str:
    if checks := [invocation(mask(command)) for _, command in case.goal.checks if command]:
        return "in a shell, " + " and ".join(inline([clip(each, _COMMAND_LENGTH)]) for each in checks[:_COMMANDS])
    run = last_passed(case.store)
    known = run and case.scope.allows_outside(run.locator) and clip(command_line(run.argv), _COMMAND_LENGTH)
    return "run tests as waypost run -- COMMAND" + (f" (last passed: {inline([known])})" if known else "")
