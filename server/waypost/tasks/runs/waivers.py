"""Remembers the user's yes to tests that already failed, and forgets it when they pass."""

import re
import time

from waypost.tasks.judge.checks import check_states
from waypost.tasks.judge.facts import Facts
from waypost.tasks.runs.commands import command_line
from waypost.tasks.runs.results import RunResult, read_result
from waypost.tasks.store.database import Store
from waypost.tasks.store.runs import Run
from waypost.tasks.store.waivers import Waiver, add_waivers, remove_waivers, waivers_of


def remember_waivers(store: Store, facts: Facts) -> None:
    """Store each failing test that the user has waived in this task."""
    for check in check_states(facts):
        if check.status == "waived" and check.earlier and check.run and check.answer:
            result, task = check.run.result, facts.task
            command, ran = command_line(check.run.argv), result.passed + result.failed
            about = (command, result.runner, ran, task.id, time.time(), check.answer.via)
            add_waivers(store, [Waiver(task.owner, test, *about) for test in check.earlier])


def lapse_waivers(store: Store, run: Run, output: str) -> None:
    """Forget the waivers of the tests that this run has passed. In doubt it forgets, and the user is asked again."""
    if (waivers := waivers_of(store, None)) and (result := read_result(output, run.status)).lists_every_failure:
        unfailed = (each for each in waivers if each.test not in result.failing)
        remove_waivers(store, [each for each in unfailed if _has_run(each, command_line(run.argv), result)])


def _has_run(waiver: Waiver, command: str, result: RunResult) -> bool:
    """Whether the command is the same, names the test or just its file, or ran as many tests. Few name what passed."""
    if command == waiver.command:
        return True
    file, leaf = re.split(r"::| [›>] ", waiver.test)[0], re.split(r"::|\.| [›>] ", waiver.test)[-1]
    named = (leaf in command or file in command.split()) and "deselect" not in command and "not " not in command
    return result.runner == waiver.runner and (named or 0 < waiver.ran <= result.passed + result.failed)
