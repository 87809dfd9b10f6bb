"""Words a task's replies: what is missing, what has been done, and the next step."""

from collections.abc import Iterator, Sequence

from waypost.access.masking import mask
from waypost.model.text import and_more, clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence, inline
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.journal import Journal, within
from waypost.tasks.judge.facts import Facts
from waypost.tasks.model import Gap, Task
from waypost.tasks.runs.commands import command_line, invocation
from waypost.tasks.runs.failures import going_in_circles
from waypost.tasks.store.runs import Run, last_of_each

_SHOWN = 6
_NAMES = Budget(120)
# The step is said on any budget, so it names only a few ids and commands, and short ones.
_IDS, _ID_LENGTH, _COMMANDS, _COMMAND_LENGTH = 4, 16, 3, 200
_FINISH = "check_stop finish=true."


def gap_line(gap: Gap) -> str:
    unnamed = [each for each in gap.locators if each not in gap.text]
    return f"- {gap.id}: {gap.text}" + (f" {with_names('Read: {}'.format, unnamed, _NAMES)}" if unnamed else "")


def missing_text(gaps: Sequence[Gap], budget: Budget) -> str:
    """List the gaps: each with its diff; else with fewer diffs; else fewer gaps, and the ids of the rest."""

    def text(count: int, diffs: int) -> str:
        rows, told = ["Missing:"], set()
        for position, gap in enumerate(gaps[:count]):
            rows.append(gap_line(gap))
            if gap.detail and gap.detail not in told and position < diffs:
                rows.append(fence(gap.detail))
                told.add(gap.detail)
        if rest := [gap.id for gap in gaps[count:]]:
            rows.append(f"-{and_more(len(rest))}: {clip(', '.join(rest), 100)}")
        return "\n".join(rows)

    count = budget.most(len(gaps), lambda count: text(count, 0))
    fitted = text(count, budget.most(count, lambda diffs: text(count, diffs)))
    return fitted if gaps and budget.fits(fitted) else ""


def progress(reader: Reader, edits: Edits, facts: Facts, *, expectations: bool) -> Iterator[str]:
    """The edits, by decision and beside what each expected; the runs; and what the gates could not check."""
    journal, runs = facts.journal, edits.task.runs_shown_to(reader.scope)
    decisions = [note for note in journal.of("decision") if note.touches]
    rows = []
    if facts.task.stage or (decisions and (facts.edited or runs)):
        for note in decisions[-_SHOWN:]:
            edited = reader.shown(path for path in facts.edited if within(path, note.touches))
            idle = [each for each in note.touches if not any(within(path, (each,)) for path in facts.edited)]
            expects = f" expects: {clip(' '.join(note.text.split()), 200)}\n " if expectations else ""
            not_yet = f"; not yet: {_some(idle)}" if edited and idle else ""
            rows.append(f"{note.id}{expects} edited: {_some(edited) or 'nothing'}{not_yet}")
        if others := reader.shown(path for path in facts.edited if not journal.plans(path)):
            rows.append(f"outside touches: {_some(others)}")
    if rows := rows + run_rows(edits, runs):
        yield fence("\n".join(rows))
    yield going_in_circles(runs, journal.of("attempt"))
    checked = facts.freshness.values()
    unreachable = [each.locator for each in checked if each.status == "unknown"]
    yield with_names("Could not be checked, and taken as it was: {}".format, unreachable, _NAMES)
    if edits.task.config.freshness == "precise":
        grown = [each.now or each.locator for each in checked if each.grown]
        yield with_names("New comments, which change nothing cited: {}".format, grown, _NAMES)


def run_rows(edits: Edits, runs: Sequence[Run]) -> list[str]:
    """How each of the latest commands last ended."""
    return [
        f"{run.locator} {run.outcome}{'' if edits.is_current(run) else ' before the last edit'}: "
        + clip(command_line(run.argv), 120)
        for run in last_of_each(runs)[-_SHOWN:]
    ]


def relayed(journal: Journal) -> str:
    """A line with the answers that rest on the agent's word alone."""
    answers = [note for note in journal.of("answer") if note.via == "agent"]
    listed = (f"{', '.join(note.settles)}: {clip(note.text, 100)}" for note in answers[-_SHOWN:])
    return f"Answers relayed by the agent ({len(answers)}): {inline(listed)}" if answers else ""


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_SHOWN]) + and_more(len(names) - _SHOWN)


def first_step(task: Task) -> str:
    if len(task.stages) > 1:
        note = "a decision and its expected outcome, with evidence and touches"
    else:
        note = "each fact with its evidence"
    return f"Next: read only what could change your conclusion, then record_note {note}."


def editing_step(facts: Facts, last_passed: Run | None) -> str:
    """The step that opens the edits. It names all that the verifier will ask for, to save a verdict."""
    if checks := [invocation(mask(command)) for _, command in facts.goal.checks if command]:
        tests = "in a shell, " + " and ".join(inline([clip(each, _COMMAND_LENGTH)]) for each in checks[:_COMMANDS])
    else:
        known = last_passed and clip(command_line(last_passed.argv), _COMMAND_LENGTH)
        tests = "run tests as waypost run -- COMMAND" + (f" (last passed: {inline([known])})" if known else "")
    items = list(facts.journal.acceptance)
    proof = f" record_note a fact that cites the run, with {_settles(items)};" if items else ""
    return f"Next: edit within touches; {tests};{proof} then {_FINISH}"


def next_call(facts: Facts, gaps: Sequence[Gap]) -> str:
    """The next step, with which every reply of a task ends."""
    task = facts.task
    if task.status != "open":
        return "Next: tell the user the result."
    if stale := [gap.id for gap in gaps if gap.kind == "stale"]:
        return f"Next: read_locator what changed, then record_note with {_settles(stale)}."
    if asked := [gap.id for gap in gaps if gap.kind == "question"]:
        return f"Next: ask the user, then record_note kind=answer with their words and {_settles(asked[:1])}."
    if {gap.closed_by for gap in gaps} == {"conclusion"}:
        return "Next: read only what could change your conclusion, then record_note."
    if items := [gap.id for gap in gaps if gap.closed_by == "note"]:
        return f"Next: do that, with one record_note and {_settles(items)}; then {_FINISH}"
    if gaps:
        return f"Next: do that, then {_FINISH}"
    last = next((run for run in reversed(facts.runs) if run.visible), None)
    if task.stage and not task.in_last_stage and last and last.current and not last.passed:
        return f"Next: mend what fails in {last.locator} and run it again, then {_FINISH}"
    return f"Next: {_FINISH}"


def _settles(items: Sequence[str]) -> str:
    few = len(items) <= _IDS and all(len(each) <= _ID_LENGTH for each in items)
    return f"settles=[{', '.join(items)}]" if few else "settles=[ID] for each"
