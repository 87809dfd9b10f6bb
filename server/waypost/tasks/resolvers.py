"""Resolves `run:` and `stage:` locators, and the task resources."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from waypost.access.loading import missing
from waypost.light.resources import Resource
from waypost.model.errors import Invalid, NotFound, Unavailable
from waypost.model.evidence import Passage, View
from waypost.model.locator import Lines, Locator, unescape
from waypost.model.scope import Scope
from waypost.model.text import clip, count_lines, plural, split_lines
from waypost.tasks.acting import ACTING
from waypost.tasks.case import Case
from waypost.tasks.commands import command_line
from waypost.tasks.drift import Drift
from waypost.tasks.logs import extract, failing_lines
from waypost.tasks.records import Task
from waypost.tasks.store import Store
from waypost.tasks.tables.runs import find_run
from waypost.tasks.tables.tasks import find_task, no_such_task, seals_of, tasks_of
from waypost.tasks.working_note import Entry, brief, entries, entry, heading, short_goal
from waypost.tasks.working_set import working_set

# Failures shown, lines after each, and lines of tail: from the fullest extract to the leanest.
_EXTRACTS = ((40, 20, 20), (20, 12, 12), (8, 12, 4), (10, 4, 4), (2, 12, 2), (4, 0, 4), (1, 0, 1))
_LISTED_TASKS = 20


class Runs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        _require_listed(locator, scope)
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

    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        """Of the call's task; without one, of the user's latest."""
        _require_listed(locator, scope)
        who = ACTING.get()
        task = find_task(self._store, who.task) if who.task else next(iter(visible_tasks(self._store, scope)), None)
        sealed = dict(zip(task.stages, seals_of(self._store, task.id), strict=False)) if task else {}
        if (name := unescape(locator.target)) not in sealed:
            names = tuple(f"stage:{each}" for each in sealed if not scope.confined)
            raise NotFound("That stage is not sealed. check_stop with finish=true seals one.", names)
        return Passage(locator.whole(), sealed[name], "stage", "reference", "P1")


class TaskPages:
    """`waypost://task/ID`, whose `#goal` or `#n12` is one entry, and `waypost://task/ID/pack`."""

    def __init__(self, store: Store, case_of: Callable[[Task, Scope], Case]) -> None:
        self._store = store
        self._case_of = case_of

    def resources(self) -> list[Resource]:
        return [
            Resource("task/{id}", "A task's goal and working note", self._note, self._open_ids),
            Resource("task/{id}/pack", "A task's working set, and why each piece is in it", self._pack, self._open_ids),
        ]

    def open_tasks(self, scope: Scope) -> list[str]:
        """For the map."""
        return [f"{task.id} {clip(short_goal(task), 60)}" for task in self._open(scope)]

    def part(self, whole: Passage, name: str, scope: Scope) -> Passage:
        case = self._case(whole.locator.target.removeprefix("//task/").removesuffix("/pack"), whole.locator, scope)
        note = case.journal.notes.get(name)
        stale = {gap.id for gap in Drift(case).gaps()}
        ended = [Entry(name, f"(settled) {entry(case, note).text}")] if note else []
        rows = [each for each in _entries(case, stale) if each.id == name] or ended
        if not rows:
            raise NotFound("The task has no such entry. Read the task for its ids, or #goal.")
        page = _page(whole.locator.named(name), [each.text for each in rows])
        if page.text not in whole.text:
            return page
        # So that a cut names the right lines of the whole for its rest.
        start = whole.text.count("\n", 0, whole.text.index(page.text)) + 1
        return replace(page, ranges=(Lines(start, start + count_lines(page.text) - 1),), whole=whole.text)

    def _note(self, task_id: str, scope: Scope) -> Passage:
        locator = Locator(f"//task/{task_id}", "waypost")
        case = self._case(task_id, locator, scope)
        stale = {gap.id for gap in Drift(case).gaps()} if case.task.status == "open" else set()
        return _page(locator, [heading(case.task), *(each.text for each in _entries(case, stale))])

    def _pack(self, task_id: str, scope: Scope) -> Passage:
        locator = Locator(f"//task/{task_id}/pack", "waypost")
        case = self._case(task_id, locator, scope)
        rows = [
            f"{each.tier} {each.trust} {each.locator}: {'; '.join((each.why_selected, *each.flags))}"
            for each in working_set(case, Drift(case))
        ]
        return replace(_page(locator, [heading(case.task), *rows]), source_type="pack")

    def _case(self, task_id: str, locator: Locator, scope: Scope) -> Case:
        task, who = find_task(self._store, task_id), ACTING.get()
        if scope.confined and not (task and not who.worker and task.audience == scope.label):
            _require_listed(locator, scope)
        if not task or not (task.owner == who.user or task.id == who.task):
            raise missing() if scope.confined else no_such_task()
        return self._case_of(task, scope)

    def _open(self, scope: Scope) -> list[Task]:
        try:
            return [] if ACTING.get().worker else visible_tasks(self._store, scope, only_open=True)[:_LISTED_TASKS]
        except Unavailable:
            return []  # A fault in the store must not take the map down. Task calls report it.

    def _open_ids(self, scope: Scope) -> list[str]:
        return [task.id for task in self._open(scope)]


def visible_tasks(store: Store, scope: Scope, *, only_open: bool = False) -> list[Task]:
    """The acting user's; for a confined caller, only those that were started under the same scope."""
    tasks = tasks_of(store, ACTING.get().user, only_open=only_open)
    return [task for task in tasks if not scope.confined or task.audience == scope.label]


def _entries(case: Case, stale: set[str]) -> list[Entry]:
    return [*brief(case.task, case.journal.acceptance), *entries(case, stale)]


def _page(locator: Locator, rows: list[str]) -> Passage:
    return Passage(locator, "".join(f"{row}\n" for row in rows), "note", "reference")


def _require_listed(locator: Locator, scope: Scope) -> None:
    if not scope.allows_outside(locator.base):
        raise missing()


class WithTaskParts:
    """The `waypost:` resolver, with named parts for a task."""

    def __init__(self, resolve: Callable[[Locator, Scope], Passage], pages: TaskPages) -> None:
        self._resolve = resolve
        self._pages = pages

    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        whole = self._resolve(locator, scope)
        return self._pages.part(whole, locator.name, scope) if locator.name and whole.source_type == "note" else whole
