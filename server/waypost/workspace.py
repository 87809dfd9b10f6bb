"""The library's facade: a repository's map, search, reads, freshness and tasks, with no protocol and no printing."""

import copy
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from waypost.access.paths import find_root
from waypost.config.state import cache_dir, root_key
from waypost.guide.domains import Domains
from waypost.guide.maps import Maps
from waypost.guide.rules.disclosure import WithRules
from waypost.guide.rules.rules import Rules
from waypost.index.builder.pool import ParserPool
from waypost.index.files.entry import IndexStatus
from waypost.light.caller import Caller
from waypost.light.checking import check
from waypost.light.queries import Queries, Query
from waypost.light.reading import read
from waypost.light.reply import Desk, Reply
from waypost.light.resources import Resource, Resources
from waypost.light.results import FreshnessResult, ReadResult, Result, SearchResult
from waypost.light.searching import search
from waypost.model.locator import FILE, Locator
from waypost.model.scope import Scope
from waypost.render.budget import Budget
from waypost.sources import outside
from waypost.sources.catalog import Catalog
from waypost.sources.files import Files
from waypost.sources.history import History
from waypost.sources.repo import Repos
from waypost.sources.snapshots import Snapshots
from waypost.tasks.acting import ACTING, Acting, acting
from waypost.tasks.memory.service import Memories
from waypost.tasks.opening import Request
from waypost.tasks.records import Draft
from waypost.tasks.resolvers import WithTaskParts
from waypost.tasks.results import NoteResult, StartResult, StopResult
from waypost.tasks.service import Tasks
from waypost.tasks.workers.dispatching import Order
from waypost.tasks.workers.results import DispatchResult, ReportResult
from waypost.tasks.workers.service import Workers

_T = TypeVar("_T")
_R = TypeVar("_R", bound=Result)


class Workspace:
    """One repository, opened for reading. Its methods may be called from several threads.

    Each method raises `WaypostError` where the tool of the same name would fail.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        repos: Mapping[str, str | os.PathLike[str]] | None = None,
        _parsers: ParserPool | None = None,
    ) -> None:
        """`root` is by default the repository around the working folder. `repos` are served as `repo:NAME/`."""
        self.root: Path = find_root(root)
        self.repos = Repos(self.root, {name: find_root(path) for name, path in (repos or {}).items()}, _parsers)
        self.domains = Domains(self.repos)
        self.rules = Rules(self.repos)
        self.maps = Maps(self.repos, self.domains, self.rules.files, self._open_tasks)
        self.catalog = Catalog(self.repos, Snapshots(cache_dir() / root_key(self.root) / "served.db"), self.rules.label)
        self.caller = Caller()
        self._desk = Desk(self.repos, self.catalog, self.rules)
        self._queries = Queries(self._desk, self.domains)
        self.catalog.register(FILE, WithRules(Files(self.repos, self.maps.folder), self.repos))
        self.catalog.register("git", History(self.repos))
        self.catalog.register("query", self._queries)
        self.outside = outside.register(self.catalog, self.repos)
        self.tasks = Tasks(self._desk, self._queries, self.domains, self.outside)
        self.memories = Memories(self.tasks)
        self.workers = Workers(self.tasks)
        self.resources = Resources([*self._resources(), *self.tasks.pages.resources()])
        self.catalog.register("waypost", WithTaskParts(self.resources.resolve, self.tasks.pages))

    def map(self, *, budget: int | None = None) -> ReadResult:
        """The entry map: the same as reading `.`."""
        return self.read(["."], budget=budget)

    def read(self, locators: Sequence[str], *, budget: int | None = None, why: str = "", task: str = "") -> ReadResult:
        """Today's text under each locator. One that fails is listed in `errors`; if all fail, the call does."""
        return self._answer(
            "read_locator", {"locators": locators}, lambda reply: read(reply, locators), budget, why, task
        )

    def search(
        self,
        query: str,
        *,
        domain: str | None = None,
        mode: str = "ranked",
        limit: int | None = None,
        budget: int | None = None,
        why: str = "",
        task: str = "",
    ) -> SearchResult:
        asked = Query(query, mode, (domain or "").strip())
        traced = {"query": query, "mode": mode, "domain": asked.domain}
        return self._answer(
            "search_domain", traced, lambda reply: search(reply, self._queries, asked, limit), budget, why, task
        )

    def check_freshness(self, locators: Sequence[str] | None = None, *, task: str = "") -> FreshnessResult:
        """How each versioned locator stands today; by default, all that the task or this workspace was served."""
        if not locators and (actor := self.tasks.actor_for(task, self.caller)):
            locators = self.tasks.manifest(actor)
        return self._answer("check_freshness", {}, lambda reply: check(reply, locators), None, "", task)

    def start_task(
        self,
        goal: str = "",
        *,
        kind: str = "change",
        sources: Sequence[str] = (),
        accept: Sequence[str] = (),
        non_goals: Sequence[str] = (),
        budget: int | None = None,
        task: str = "",
    ) -> StartResult:
        """Begin a task; or with `task`, an id or `last`, resume one."""
        if task.strip():
            return self._healing(lambda: self.tasks.resume(self.caller, task, budget))
        request = Request(goal, kind.strip(), sources, accept, non_goals)
        return self._healing(lambda: self.tasks.start(self.caller, request, budget))

    def record_note(self, task: str, notes: Sequence[Draft]) -> NoteResult:
        """Append to the task's journal: all of the notes, or none."""
        return self._healing(lambda: self.tasks.record(self.caller, task, notes))

    def check_stop(self, task: str, *, finish: bool = False, close: bool = False) -> StopResult:
        """What the stage still lacks. `finish` ends it if that is nothing; `close` ends the task as it stands."""
        return self._healing(lambda: self.tasks.check_stop(self.caller, task, finish=finish, close=close))

    def dispatch_worker(
        self,
        task: str,
        question: str,
        *,
        scope: Sequence[str] = (),
        lens: str = "",
        schema: Mapping[str, object] | None = None,
        delegate: bool = False,
    ) -> DispatchResult:
        """Brief a worker. It reads with the result's token as its `task`, and sees nothing outside `scope`."""
        order = Order(question, [scope] if isinstance(scope, str) else scope, lens.strip(), schema, delegate)
        return self._healing(lambda: self.workers.dispatch(self.caller, task, order))

    def submit_report(self, task: str, report: object) -> ReportResult:
        """Hand in a worker's report; `task` is its token. The text of one that is refused is kept."""
        return self._healing(lambda: self.workers.submit(self.caller, task, report))

    def index(self) -> IndexStatus:
        """Bring every repository's index up to date, and return the main one's status. No other call needs this."""
        statuses = self._healing(lambda: [repo.index.build() for repo in self.repos.all()])
        return statuses[0]

    def close(self) -> None:
        """End the worker processes and close the stores."""
        self.repos.close()
        self.catalog.snapshots.close()
        self.workers.close()
        self.tasks.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def acting_for(self, caller: Caller) -> Self:
        """This workspace as another caller sees it. For Waypost's own server; not part of the public API."""
        # Each request has a context of its own, and some of them reach resolvers without a method of this class.
        ACTING.set(Acting(caller.user))
        view = copy.copy(self)
        view.caller = caller
        return view

    def _answer(
        self,
        tool: str,
        traced: Mapping[str, object],
        compose: Callable[[Reply], _R],
        budget: int | None,
        why: str,
        task: str,
    ) -> _R:
        caller, room = replace(self.caller, why=why), Budget.asked(budget)
        if actor := self.tasks.actor_for(task, caller):
            return self._healing(lambda: self.tasks.serve(actor, tool, traced, room, compose))
        with acting(Acting(caller.user)):
            return self._healing(lambda: compose(Reply(self._desk, caller, room)))

    def _open_tasks(self, scope: Scope) -> list[str]:
        return self.tasks.pages.open_tasks(scope)

    def _healing(self, work: Callable[[], _T]) -> _T:
        """The index is a cache: one that turns out to be damaged is rebuilt, and the work is done again."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            for repo in self.repos.all():
                repo.index.recover(error)
            return work()

    def _resources(self) -> list[Resource]:
        return [
            Resource(
                "map", "The repository's table of contents", lambda _, scope: self.maps.folder(Locator("."), scope)
            ),
            Resource("constitution", "The rules that always apply", lambda _, scope: self.rules.constitution(scope)),
            Resource(
                "domain/{name}",
                "One domain: its folders, entry points and rules",
                self.maps.domain,
                lambda scope: [domain.name for domain in self.domains.all(scope)],
            ),
            Resource("risk/{name}", "One risk lens: its triggers and rules", self.rules.risk, self.rules.risk_names),
        ]
