"""The library's facade: a repository's map, search, reads, freshness and tasks, with no protocol and no printing."""

import copy
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from waypost.access.paths import find_root
from waypost.calls.check_freshness import check_freshness
from waypost.calls.read_locator import read_locator
from waypost.calls.results import (
    DispatchResult,
    FreshnessResult,
    NoteResult,
    ReadResult,
    ReportResult,
    SearchResult,
    StartResult,
    StopResult,
)
from waypost.calls.schemes import Schemes
from waypost.calls.search_domain import search_domain
from waypost.config.state import cache_dir, root_key
from waypost.guide.domains import Domains
from waypost.guide.rules.rules import Rules
from waypost.index.builder.pool import ParserPool
from waypost.index.files.entry import IndexStatus
from waypost.model.call import look_again, one_look
from waypost.model.caller import Caller
from waypost.render.budget import Budget
from waypost.replies.ledger import Ledger
from waypost.replies.queries import Queries, SearchQuery
from waypost.replies.reader import Reader
from waypost.sources.repo import Repos
from waypost.sources.resolvers import Resolvers
from waypost.sources.snapshots import Snapshots
from waypost.tasks.model import Draft
from waypost.tasks.store.database import Store

# The code of tasks, maps and outside sources is imported on first use, so that a search does not wait for it.
if TYPE_CHECKING:
    from waypost.calls.resources import Resources
    from waypost.guide.maps import Maps
    from waypost.sources.outside.resolver import Outside

_T = TypeVar("_T")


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
        """`root` is by default the repository around the working folder. `repos` are served as `repo:NAME/`.

        Tasks are kept in the store that $WAYPOST_STORE names, or else in this root's own.
        """
        self.root: Path = find_root(root)
        self.repos = Repos(self.root, {name: find_root(path) for name, path in (repos or {}).items()}, _parsers)
        self.domains = Domains(self.repos)
        self.rules = Rules(self.repos)
        self.store = store = Store(self.root)
        self.caller = Caller()
        served = cache_dir() / root_key(self.root) / "served.db"
        self._snapshots = _snapshots_in(served, store)
        resolvers, queries = Resolvers(self.repos), Queries(self.repos, self.domains, self._snapshots)
        self._reader = reader = Reader(self.repos, resolvers, self._snapshots, self.rules, queries)
        self._schemes = Schemes(store, reader, queries)
        # The one place of late binding: some pages check the locators that they cite.
        resolvers.by_scheme = self._schemes.makers

    def map(self, *, budget: int | None = None) -> ReadResult:
        """The entry map: the same as reading `.`."""
        return self.read(["."], budget=budget)

    def read(self, locators: Sequence[str], *, budget: int | None = None, why: str = "", task: str = "") -> ReadResult:
        """Today's text under each locator. One that fails is listed in `errors`; if all fail, the call does."""
        return self._healing(lambda: read_locator(self.store, self.reader(why), locators, Budget.asked(budget), task))

    def search(
        self,
        query: str,
        *,
        also: Sequence[str] = (),
        domain: str | None = None,
        mode: str = "ranked",
        limit: int | None = None,
        budget: int | None = None,
        why: str = "",
        task: str = "",
    ) -> SearchResult:
        """The best hits with their code. Each item of `also` is more words, `MODE:TEXT` or a locator."""
        asked, room = SearchQuery(query, mode, (domain or "").strip()), Budget.asked(budget)
        return self._healing(lambda: search_domain(self.store, self.reader(why), asked, also, limit, room, task))

    def check_freshness(self, locators: Sequence[str] | None = None, *, task: str = "") -> FreshnessResult:
        """How each versioned locator stands today; by default, all that the task or this workspace was served."""
        return self._healing(lambda: check_freshness(self.store, self.reader(), locators, task))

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
        from waypost.calls.start_task import TaskRequest, resume_task, start_task

        if task.strip():
            return self._healing(lambda: resume_task(self.store, self.reader(), task, budget))
        request = TaskRequest(goal, kind.strip(), sources, accept, non_goals)
        return self._healing(lambda: start_task(self.store, self.reader(), request, budget))

    def record_note(self, task: str, notes: Sequence[Draft]) -> NoteResult:
        """Append to the task's journal: all of the notes, or none."""
        from waypost.calls.record_note import record_note

        return self._healing(lambda: record_note(self.store, self.reader(), task, notes))

    def check_stop(
        self, task: str, *, finish: bool = False, close: bool = False, done: bool = False, notes: Sequence[Draft] = ()
    ) -> StopResult:
        """What the stage still lacks, once `notes` are recorded.

        `finish` ends the stage if that is nothing, and `done` each later one too. `close` ends the task as it stands.
        """
        from waypost.calls.check_stop import check_stop

        ends = {"finish": finish, "close": close, "done": done}
        return self._healing(lambda: check_stop(self.store, self.reader(), task, notes=notes, **ends))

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
        from waypost.calls.dispatch_worker import WorkerRequest, dispatch_worker

        order = WorkerRequest(question, [scope] if isinstance(scope, str) else scope, lens.strip(), schema, delegate)
        return self._healing(lambda: dispatch_worker(self.store, self.reader(), task, order))

    def submit_report(self, task: str, report: object) -> ReportResult:
        """Hand in a worker's report; `task` is its token. The text of one that is refused is kept."""
        from waypost.calls.submit_report import submit_report

        return self._healing(lambda: submit_report(self.store, self.reader(), task, report))

    def index(self) -> IndexStatus:
        """Bring every repository's index up to date, and return the main one's status. No other call needs this."""
        statuses = self._healing(lambda: [repo.index.build() for repo in self.repos.all()])
        return statuses[0]

    def close(self) -> None:
        """End the worker processes and close the stores."""
        self._reader.resolvers.close()
        self.repos.close()
        self._snapshots.close()
        if os.path.isdir(self.store.reports):
            from waypost.workers.reports import remove_orphans

            remove_orphans(self.store)
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def acting_for(self, caller: Caller, ledger: Ledger | None = None) -> Self:
        """This workspace as another caller sees it, on the connection with that ledger. Not part of the public API."""
        view = copy.copy(self)
        view.caller, view._reader = caller, self._reader.for_caller(caller, ledger=ledger or Ledger())
        return view

    def reader(self, why: str = "") -> Reader:
        """The reader for one call. Not part of the public API."""
        return self._reader.for_caller(replace(self.caller, why=why))

    @property
    def maps(self) -> "Maps":
        return self._schemes.maps

    @property
    def resources(self) -> "Resources":
        return self._schemes.resources

    @property
    def outside(self) -> "Outside":
        return self._reader.resolvers.outside

    def _healing(self, work: Callable[[], _T]) -> _T:
        """Do the work. The index is a cache: if it turns out to be damaged, rebuild it and do the work again."""
        with one_look():
            try:
                return work()
            except sqlite3.DatabaseError as error:
                for repo in self.repos.opened():
                    repo.index.recover(error)
                look_again()
                return work()


def _snapshots_in(file: Path, store: Store) -> Snapshots:
    if not store.shared:
        return Snapshots(file)
    from waypost.tasks.shared_snapshots import SharedSnapshots

    return SharedSnapshots(file, store)
