"""Resolves `run:` and `stage:` locators, and the task resources."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from waypost.model.caller import Caller
from waypost.model.errors import Invalid, NotFound, Unavailable
from waypost.model.evidence import Passage, View
from waypost.model.locator import Lines, Locator, unescape
from waypost.model.scope import Scope
from waypost.model.text import clip, count_lines, plural, split_lines
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.checkouts import lag_of, refusal
from waypost.tasks.model import Task
from waypost.tasks.runs.commands import command_line
from waypost.tasks.runs.failures import extract, failing_lines
from waypost.tasks.runs.handover import take_runs
from waypost.tasks.store.database import Store
from waypost.tasks.store.runs import find_run
from waypost.tasks.store.tasks import find_task, no_such_task, seals_of, visible_tasks
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import entry, heading, whole_note, working_set

# Failures shown, lines after each, and lines of tail: from the fullest extract to the leanest.
_EXTRACTS = ((40, 20, 20), (20, 12, 12), (8, 12, 4), (10, 4, 4), (2, 12, 2), (4, 0, 4), (1, 0, 1))
_LISTED_TASKS, _LISTED_RUNS = 20, 5


class Runs:
    def __init__(self, store: Store, root: Path) -> None:
        self._store = store
        self._root = root

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        if not caller.scope.allows_outside(locator.base):
            locator = _given_run(locator, caller)
        take_runs(self._store, self._root)
        number = locator.target.isascii() and locator.target.isdigit() and len(locator.target) < 16
        found = find_run(self._store, int(locator.target) if number else None)
        if not found or not (number or locator.target == "last"):
            raise NotFound("No such run. Read run:last, or record one in a shell: waypost run -- COMMAND")
        if locator.name:
            raise Invalid("A run has no named parts. Read it whole, or by lines as #L1-80.")
        run, output = found
        text = f"$ {command_line(run.argv)}\n{output}"

        def views() -> Iterator[View]:
            lines = split_lines(text)
            hint = f"{plural(len(failing_lines(lines)), 'failing line')} of {len(lines)}; add #L1-80 for any range"
            for parts in (extract(lines, *each) for each in _EXTRACTS):
                command = "" if parts.startswith("#L1-") else f"{clip(lines[0], 200)}\n"
                yield View(command + parts, "extract", hint)

        revision, flags = run.after.trees[""].head, (f"exit {run.status}",)
        return Passage(Locator(str(run.id), "run"), text, "run", "source", revision=revision, flags=flags, views=views)


class Stages:
    def __init__(self, store: Store) -> None:
        self._store = store

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        """A sealed stage of the call's task; without one, of the user's latest."""
        _require_listed("stage", locator, caller.scope)
        store = self._store
        task = find_task(store, caller.task) if caller.task else next(iter(visible_tasks(store, caller)), None)
        sealed = dict(zip(task.stages, seals_of(store, task.id), strict=False)) if task else {}
        if (name := unescape(locator.target)) not in sealed:
            names = tuple(f"stage:{each}" for each in sealed if not caller.scope.confined)
            raise NotFound("That stage is not sealed. check_stop with finish=true seals one.", names)
        return Passage(locator.whole(), sealed[name], "stage", "reference", "P1")


class TaskPages:
    """`waypost://task/ID`, whose `#goal` or `#n12` is one entry, and `waypost://task/ID/pack`."""

    def __init__(self, store: Store, reader: Reader) -> None:
        self._store = store
        self._reader = reader

    def open_tasks(self, caller: Caller) -> list[Task]:
        """The caller's latest open tasks. A worker has none."""
        try:
            return [] if caller.worker else visible_tasks(self._store, caller, only_open=True)[:_LISTED_TASKS]
        except Unavailable:
            return []  # A fault in the store must not take the map down. Task calls report it.

    def note(self, task_id: str, caller: Caller, name: str = "") -> Passage:
        """The goal and the working note, or the one entry with that name."""
        locator = Locator(f"//task/{task_id}", "waypost")
        reader, task = self._open(task_id, locator, caller)
        stale = Drift(reader, Edits(reader, task)).stale_ids() if task.record.status == "open" else []
        rows = whole_note(task, stale)
        whole = _page(locator, [heading(task.record), *(each.text for each in rows)])
        if not name:
            return whole
        texts = [each.text for each in rows if each.id == name]
        if not texts and name not in task.journal.notes:
            raise NotFound("The task has no such entry. Read the task for its ids, or #goal.")
        page = _page(locator.named(name), texts or [f"(settled) {entry(task, task.journal.notes[name]).text}"])
        if page.text not in whole.text:
            return page
        # So that a cut names the right lines of the whole for its rest.
        start = whole.text.count("\n", 0, whole.text.index(page.text)) + 1
        return replace(page, ranges=(Lines(start, start + count_lines(page.text) - 1),), whole=whole.text)

    def pack(self, task_id: str, caller: Caller) -> Passage:
        """The working set, with the reason for each piece."""
        locator = Locator(f"//task/{task_id}/pack", "waypost")
        reader, task = self._open(task_id, locator, caller)
        rows = [
            f"{each.tier} {each.trust} {each.locator}: {'; '.join((each.why_selected, *each.flags))}"
            for each in working_set(reader, Edits(reader, task))
        ]
        return replace(_page(locator, [heading(task.record), *rows]), source_type="pack")

    def _open(self, task_id: str, locator: Locator, caller: Caller) -> tuple[Reader, TaskView]:
        task, scope = find_task(self._store, task_id), caller.scope
        if scope.confined and not (task and not caller.worker and task.audience == caller.audience):
            _require_listed("task", locator, scope)
        if not task or not (task.owner == caller.user or task.id == caller.task):
            raise not_in_scope("task") if scope.confined else no_such_task()
        if task.status == "open" and (lag := lag_of(self._store, self._reader.repos, task)):
            raise refusal(lag)
        return self._reader.for_caller(caller), TaskView(self._store, task)


def _page(locator: Locator, rows: list[str]) -> Passage:
    return Passage(locator, "".join(f"{row}\n" for row in rows), "note", "reference")


def not_in_scope(noun: str, advice: str = "Read the code itself, or . for the map.", *near: str) -> NotFound:
    """The one answer to a confined caller, whether what it asked for lies outside its scope or does not exist."""
    return NotFound(f"No such {noun} in your scope. {advice}", near)


def _require_listed(noun: str, locator: Locator, scope: Scope) -> None:
    if not scope.allows_outside(locator.base):
        raise not_in_scope(noun)


def _given_run(locator: Locator, caller: Caller) -> Locator:
    """For `run:last`, the latest run that the scope lists. Any other is refused by the scope alone, not the store."""
    numbers = sorted(int(found[1]) for each in caller.scope.outside if (found := re.fullmatch(r"run:(\d{1,15})", each)))
    if locator.target == "last" and numbers:
        return replace(locator, target=str(numbers[-1]))
    if not caller.worker:
        raise not_in_scope("run", "This connection reads only the runs that it was granted. Cite the code instead.")
    advice = "A worker reads only the runs that it was given, and none made after it was dispatched. "
    advice += "If you need another, submit_report with status=need_scope."
    advice += " Your latest:" if numbers else ""
    raise not_in_scope("run", advice, *(f"run:{each}" for each in numbers[-_LISTED_RUNS:]))
