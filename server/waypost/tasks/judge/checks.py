"""Judges each check of a change by its runs: passed, failed, failed as it did before the first edit, or waived."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from waypost.access.masking import mask
from waypost.model.globs import compiled
from waypost.model.locator import escape
from waypost.model.text import and_more, clip, plural, version_of
from waypost.render.fence import inline
from waypost.tasks.consent import consent
from waypost.tasks.judge.facts import Facts, RunOutcome
from waypost.tasks.model import WAIVE, Gap, Note
from waypost.tasks.runs.commands import command_line, invocation, is_command
from waypost.tasks.runs.results import runs_no_tests

_NAMED, _NAME_LENGTH = 6, 120
# The user reads the question, and is told of more tests than the agent, who has the log.
_NAMED_TO_USER = 20


@dataclass(frozen=True)
class CheckState:
    id: str
    """`check:NAME`; or `check`, where none is configured."""
    command: str
    status: Literal["passed", "not needed", "waived", "ask", "open"] = "open"
    run: RunOutcome | None = None
    earlier: tuple[str, ...] = ()
    """The run's failing tests, if all of them failed before the first edit, and were not waived in another task."""
    answer: Note | None = None
    """The user's last word on waiving it."""

    @property
    def question_id(self) -> str:
        return f"{WAIVE}{version_of(ascii(sorted(self.earlier)))[:6]}"


def check_states(facts: Facts) -> list[CheckState]:
    if facts.goal.checks:
        return [_required(facts, name, command) for name, command in facts.goal.checks]
    latest = sorted({run.argv: run for run in facts.runs}.values(), key=facts.runs.index, reverse=True)
    passing = (run for run in latest if run.passed and run.current and not runs_no_tests(command_line(run.argv)))
    if run := next(passing, None):
        return [CheckState("check", command_line(run.argv), "passed", run)]
    states = [_unpassed(facts, CheckState("check", command_line(run.argv), run=run)) for run in latest]
    ranked = sorted(states, key=lambda each: ("waived", "ask", "open").index(each.status))
    return ranked[:1] or [_unpassed(facts, CheckState("check", ""))]


def check_gaps(facts: Facts) -> Iterator[Gap]:
    for check in check_states(facts):
        if check.status == "ask":
            yield _question(check)
        elif check.status == "open":
            failed = check.run and check.run.visible and check.run.result.outcome == "failed"
            locators = (check.run.locator,) if check.run and failed else ()
            yield Gap(check.id, _fault(facts, check), locators, "unverified", closed_by="work")


def waived_rows(facts: Facts) -> Iterator[str]:
    """A row for each check that is met without a pass. The rows are not yet fenced."""
    for check in check_states(facts):
        if check.status == "not needed":
            yield f"{check.id} not needed: no edit is in its paths"
        elif check.status == "waived":
            failing = check.run.result.failing if check.run and check.run.visible else ()
            how = f"{check.answer.id}, by {check.answer.via}" if check.answer else "remembered"
            yield f"{check.id} waived by the user ({how})" + (f": {named_tests(failing)}" if failing else "")


def named_tests(tests: Sequence[str], most: int = _NAMED) -> str:
    return ", ".join(clip(each, _NAME_LENGTH) for each in tests[:most]) + and_more(len(tests) - most)


def _required(facts: Facts, name: str, command: str) -> CheckState:
    check, paths = CheckState(f"check:{escape(name)}", command), facts.goal.check_paths.get(name)
    if paths and not any(_binds(paths, path) for path in facts.edited):
        return replace(check, status="not needed")
    runs = [run for run in facts.runs if command and run.folder == "." and is_command(run.argv, mask(command))]
    if paths and runs and runs[-1].outdated_by and not any(_binds(paths, path) for path in runs[-1].outdated_by):
        runs[-1] = replace(runs[-1], current=True)
    last = next((run for run in reversed(runs) if run.current), runs[-1] if runs else None)
    # The team may well ask for a build that skips its tests.
    builds = last and last.result.outcome == "unknown" and runs_no_tests(command)
    if last and last.current and (last.passed or builds):
        return replace(check, status="passed", run=last)
    return _unpassed(facts, replace(check, run=last))


def _binds(paths: tuple[str, ...], path: str) -> bool:
    left_out = tuple(each[1:] for each in paths if each.startswith("!"))
    wanted = tuple(each for each in paths if not each.startswith("!")) or ("**",)
    return compiled(wanted).matches(path) and not (left_out and compiled(left_out).matches(path))


def _unpassed(facts: Facts, check: CheckState) -> CheckState:
    """How a check stands that has no current pass."""
    if (answer := _last_word(facts, check.id)) and consent(answer.text) == "yes":
        return replace(check, status="waived", answer=answer)
    run = check.run
    if not (run and run.current and run.visible and run.result.names_all and facts.edited):
        return check
    # A run that stopped early may hide new failures, so no earlier yes covers it.
    remembered = () if _stopped_early(run) else facts.waivers
    rest = tuple(test for test in run.result.failing if test not in remembered or _is_named_by_task(facts, test))
    if not rest:
        return replace(check, status="waived")
    if not _failed_before(facts, run).union(facts.waivers).issuperset(rest):
        return check
    check = replace(check, earlier=rest)
    answer = next((note for note in reversed(facts.journal.of("answer")) if check.question_id in note.settles), None)
    said = consent(answer.text) if answer else "unclear"
    return replace(check, status="waived" if said == "yes" else "open" if said == "no" else "ask", answer=answer)


def _last_word(facts: Facts, item: str) -> Note | None:
    """The user's last answer on a whole check: given past the agent, or to a choice that names the check."""
    asked = {note.id for note in facts.journal.notes.values() if note.kind == "choice" and item in note.settles}
    answers = reversed(facts.journal.of("answer"))
    return next((n for n in answers if asked & set(n.settles) or (item in n.settles and n.via != "agent")), None)


def _failed_before(facts: Facts, run: RunOutcome) -> set[str]:
    """The tests that failed before the first edit, and that this command has not passed since."""
    failing = set[str]()
    for each in (*facts.runs_before, *facts.runs):
        if each.unedited:
            failing.update(each.result.failing)
        if (each.argv, each.folder) == (run.argv, run.folder) and each.result.lists_every_failure:
            failing.intersection_update(each.result.failing)
    return failing


def _stopped_early(run: RunOutcome) -> bool:
    return run.result.cut_short or any("&&" in word for word in run.argv)


def _is_named_by_task(facts: Facts, test: str) -> bool:
    leaf = re.split(r"::|\.| [›>] ", test.partition("[")[0].removesuffix("()"))[-1]
    return any(re.search(rf"(?<!\w){re.escape(leaf)}(?!\w)", each) for each in (facts.task.goal, *facts.task.accept))


def _question(check: CheckState) -> Gap:
    assert check.run
    early = " The run stopped there, so other tests may not have run." if _stopped_early(check.run) else ""
    tests = f"{plural(len(check.earlier), 'test')} that failed before the first edit"
    unclear = f' {check.answer.id} is no clear answer: a plain "yes" or "no" is needed.' if check.answer else ""
    text = (
        f"{check.run.locator} fails only in {tests}: {inline([named_tests(check.earlier)])}.{early} "
        f"Mend that if it is the task; else ask the user whether to finish without it.{unclear}"
    )
    question = (
        f"`{clip(mask(check.command), 200)}` fails only in {tests}: {named_tests(check.earlier, _NAMED_TO_USER)}."
        f"{early} May the task finish all the same? A yes holds in this repository until the test passes."
    )
    return Gap(check.question_id, text, (check.run.locator,), "question", question, yes_or_no=True)


def _fault(facts: Facts, check: CheckState) -> str:
    last, required = check.run, check.id != "check"
    if required and not check.command:
        return "the config gave this check no command, so it cannot pass. Close the task, and tell the user."
    ran_none = last and (last.result.outcome == "unknown" or (last.passed and runs_no_tests(check.command)))
    command = (
        invocation(check.command) if required else f"waypost run -- {(not ran_none and check.command) or 'COMMAND'}"
    )
    run = f"In a shell: {inline([clip(mask(command), 300)])}"
    if required and any(each.folder != "." and is_command(each.argv, mask(check.command)) for each in facts.runs[-1:]):
        run += " It counts only from the repository's root."
    waiving = f" Only the user can waive it: ask with a choice that settles {check.id}."
    if not (last and last.visible):
        return f"no run has passed on this worktree. {run}"
    if ran_none:
        return f"{last.locator} ran no test, which is no pass. {run}{waiving if required else ''}"
    if last.passed:
        edit = f" to {inline(last.edited_since[:_NAMED])}" if last.edited_since else ""
        return f"{last.locator} passed, but before the last edit{edit}. {run}"
    if not last.current:
        return f"{last.locator} failed, and nothing has run since the last edit. {run}"
    if check.answer:
        return f"{last.locator} failed, and the user wants that mended. {run}"
    known = _failed_before(facts, last) | facts.waivers
    new = [test for test in last.result.failing if test not in known]
    where = f" in {inline([named_tests(new)])}" if new else ""
    return f"{last.locator} failed{where}. Mend that. {run}{waiving}"
