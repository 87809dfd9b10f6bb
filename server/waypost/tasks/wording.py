"""Words a task's replies: what is missing, what has been done, and the next step."""

from collections.abc import Iterator, Sequence

from waypost.access.masking import mask
from waypost.model.evidence import Freshness
from waypost.model.text import and_more, clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence, inline
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.journal import Journal, within
from waypost.tasks.judge.checks import waived_rows
from waypost.tasks.judge.facts import Facts
from waypost.tasks.model import PULLED, Gap
from waypost.tasks.runs.commands import command_line, invocation
from waypost.tasks.runs.failures import going_in_circles
from waypost.tasks.runs.results import runs_no_tests
from waypost.tasks.store.runs import Run, last_of_each

_SHOWN = 6
_NAMES = Budget(120)
# The step is said on any budget, so it names only a few ids and commands, and short ones.
_IDS, _ID_LENGTH, _COMMANDS, _COMMAND_LENGTH = 4, 16, 3, 200
_REVIEW = "dispatch_worker lens=review, since a reviewer must accept the final code"
_FINISH, _DONE = "check_stop finish=true.", "check_stop done=true."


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
    waived = waived_rows(facts) if facts.task.stage and journal.plans_edits else ()
    if rows := [*rows, *run_rows(edits, runs), *waived]:
        yield fence("\n".join(rows))
    yield going_in_circles(runs, journal.of("attempt"))
    checked = facts.freshness.values()
    unreachable = [each.locator for each in checked if each.status == "unknown"]
    yield with_names("Could not be checked, and taken as it was: {}".format, unreachable, _NAMES)
    if edits.task.config.freshness == "precise":
        grown = [each.now or each.locator for each in checked if each.grown]
        yield with_names("New comments, which change nothing cited: {}".format, grown, _NAMES)


def run_rows(edits: Edits, runs: Sequence[Run]) -> list[str]:
    """How each of the latest commands last ended, with its counts, and the runs in which it failed before."""
    rows, results = [], {run.id: edits.task.result_of(run) for run in runs}
    for run in last_of_each(runs)[-_SHOWN:]:
        result = results[run.id]
        outcome = run.outcome if run.status else {"unknown": "ended"}.get(result.outcome, result.outcome)
        earlier = [
            e.locator for e in runs if e.argv == run.argv and e.id < run.id and results[e.id].outcome == "failed"
        ]
        remarks = "; ".join(filter(None, (result.counts, f"failed earlier: {_some(earlier)}" if earlier else "")))
        rows.append(
            f"{run.locator} {outcome}{'' if edits.is_current(run) else ' before the last edit'}: "
            + clip(command_line(run.argv), 120)
            + (f" ({remarks})" if remarks else "")
        )
    return rows


def pulled_gap(pulled: Sequence[Freshness]) -> Gap:
    """The item that holds `done` back once, for code that was read and has been changed through HEAD."""
    changed = tuple(each.now for each in pulled if each.now)
    text = f"{_pulled(pulled)} If your work still holds, call again."
    return Gap(PULLED, text, changed, "stale", detail=_diffs(pulled), closed_by="work")


def pulled_text(pulled: Sequence[Freshness], budget: Budget) -> str:
    """The same as a remark, with the diffs if they fit."""
    if not pulled:
        return ""
    whole = f"{_pulled(pulled)}\n{fence(_diffs(pulled))}"
    return whole if _diffs(pulled) and budget.fits(whole) else _pulled(pulled)


def _pulled(pulled: Sequence[Freshness]) -> str:
    return f"Code that you read was changed by a commit or pull: {inline(each.now or each.locator for each in pulled)}."


def _diffs(pulled: Sequence[Freshness]) -> str:
    return "\n".join(dict.fromkeys(each.diff for each in pulled if each.diff))


def relayed(journal: Journal) -> str:
    """A line with the answers that rest on the agent's word alone."""
    answers = [note for note in journal.of("answer") if note.via == "agent"]
    listed = (f"{', '.join(note.settles)}: {clip(note.text, 100)}" for note in answers[-_SHOWN:])
    return f"Answers relayed by the agent ({len(answers)}): {inline(listed)}" if answers else ""


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_SHOWN]) + and_more(len(names) - _SHOWN)


def first_step(facts: Facts, last_passed: Run | None) -> str:
    """The step that opens a task. It gives the shortest way to its end."""
    settles = f", {_settles(items).replace('=', ': ')}" if (items := list(facts.journal.acceptance)) else ""
    then = _then(facts)
    if len(facts.task.stages) == 1:
        note = f"{{kind: fact, text, evidence{settles}}}"
        return f"Next: read only what could change your conclusion, {then} check_stop done=true notes=[{note}]."
    return (
        f"Next: read only what you need, and edit; {_testing(facts, last_passed)}, before editing too if any may fail "
        f"already; {then} check_stop done=true notes=[{{kind: decision, text: what and why{settles}}}]."
    )


def editing_step(facts: Facts, last_passed: Run | None) -> str:
    """The step that opens the edits. It names all that the verifier will ask for, to save a verdict."""
    items = list(facts.journal.acceptance)
    proof = f" with notes: a fact that cites the run, {_settles(items)}" if items else ""
    return f"Next: edit within touches; {_testing(facts, last_passed)}; {_then(facts)} check_stop done=true{proof}."


def required_steps(facts: Facts) -> str:
    """A line with the checks and the review that the goal requires, or nothing."""
    tests = _testing(facts, None) if any(command for _, command in facts.goal.checks) else ""
    steps = "; then ".join(filter(None, (tests, _REVIEW if facts.goal.review else "")))
    return f"Required after the last edit: {steps}." if steps else ""


def _then(facts: Facts) -> str:
    return f"then {_REVIEW}; then" if facts.goal.review else "then"


def _testing(facts: Facts, last_passed: Run | None) -> str:
    goal = facts.goal
    checks = [
        inline([clip(invocation(mask(command)), _COMMAND_LENGTH)])
        + (f" (for edits in {inline([clip(', '.join(paths), 60)])})" if (paths := goal.check_paths.get(name)) else "")
        for name, command in goal.checks
        if command
    ]
    if checks:
        more = f"{and_more(len(checks) - _COMMANDS)} that check_stop names" if len(checks) > _COMMANDS else ""
        return f"in a shell, {' and '.join(checks[:_COMMANDS])}{more}"
    known = last_passed and clip(command_line(last_passed.argv), _COMMAND_LENGTH)
    hint = f" (last passed: {inline([known])})" if known and not runs_no_tests(known) else ""
    return f"run tests as waypost run -- COMMAND{hint}"


def next_call(facts: Facts, gaps: Sequence[Gap], *, done: bool = False) -> str:
    """The next step, with which every reply of a task ends. `done` says that the agent takes the work for finished."""
    task = facts.task
    done = done or bool(facts.edited and facts.runs and facts.runs[-1].current and facts.runs[-1].passed)
    finish = _DONE if done else _FINISH
    if task.status != "open":
        return "Next: tell the user the result."
    if stale := [gap.id for gap in gaps if gap.kind == "stale" and gap.id != PULLED]:
        return f"Next: read_locator what changed, then record_note with {_settles(stale)}."
    if asked := [gap.id for gap in gaps if gap.kind == "question"]:
        call = "check_stop done=true with a note" if done else "record_note"
        return f"Next: ask the user, then {call} kind=answer with their words and {_settles(asked[:1])}."
    if {gap.closed_by for gap in gaps} == {"conclusion"}:
        if done:
            return "Next: check_stop done=true, with that note in notes."
        return "Next: read only what could change your conclusion, then record_note."
    if items := [gap.id for gap in gaps if gap.closed_by == "note"]:
        if done:
            return f"Next: do that, then check_stop done=true with notes, and {_settles(items)}."
        return f"Next: do that, with one record_note and {_settles(items)}; then {finish}"
    if gaps:
        return f"Next: do that, then {finish}"
    last = next((run for run in reversed(facts.runs) if run.visible), None)
    if task.stage and not task.in_last_stage and last and last.current and not last.passed:
        return f"Next: mend what fails in {last.locator} and run it again, then {finish}"
    return f"Next: {finish}"


def _settles(items: Sequence[str]) -> str:
    few = len(items) <= _IDS and all(len(each) <= _ID_LENGTH for each in items)
    return f"settles=[{', '.join(items)}]" if few else "settles=[ID] for each"
