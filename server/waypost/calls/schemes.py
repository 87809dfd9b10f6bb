"""Says which resolver answers for each kind of locator.

Each is imported and made when it is first needed, since a command uses one or two and would wait for all.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from waypost.access.loading import missing
from waypost.guide.rules.disclosure import disclosed_rule
from waypost.model.caller import Caller
from waypost.model.errors import NoSuchPath, NotFound
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Locator
from waypost.model.scope import Scope
from waypost.replies.queries import Queries
from waypost.replies.reader import Reader
from waypost.sources.files import Files
from waypost.sources.resolvers import Resolver
from waypost.tasks.store.database import Store

if TYPE_CHECKING:
    from waypost.calls.resources import Resources
    from waypost.guide.maps import Maps


class Schemes:
    """It is itself the resolver of paths: a file, a folder's map, or for a confined caller a rule outside its scope."""

    def __init__(self, store: Store, reader: Reader, queries: Queries) -> None:
        self._store, self._reader, self._repos = store, reader, reader.repos
        self._files = Files(reader.repos)
        self.makers: dict[str, Callable[[], Resolver]] = {
            FILE: lambda: self,
            "git": self._history,
            "query": lambda: queries,
            "run": self._runs,
            "stage": self._stages,
            "memory": self._memories,
            "report": self._reports,
            "waypost": lambda: self.resources,
        }

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        scope = caller.scope
        with suppress(NoSuchPath):
            return self._files.passage(locator, scope)
        try:
            if folder := self._files.folder(locator, scope):
                return self.resources.map(folder, caller)
        except NotFound:
            if not scope.confined:
                raise
        if rule := disclosed_rule(self._files, self._repos, locator, scope):
            return rule
        raise missing()

    def successors(self, locator: Locator, scope: Scope, old_text: str | None, seen_at: float) -> Iterator[Locator]:
        return self._files.successors(locator, scope, old_text, seen_at)

    @cached_property
    def maps(self) -> "Maps":
        from waypost.guide.maps import Maps

        return Maps(self._repos, self._reader.domains, self._reader.rules)

    @cached_property
    def resources(self) -> "Resources":
        from waypost.calls.resources import Resources
        from waypost.tasks.resolvers import TaskPages

        return Resources(self._reader, self.maps, TaskPages(self._store, self._reader))

    def _history(self) -> Resolver:
        from waypost.sources.history import History

        return History(self._repos)

    def _runs(self) -> Resolver:
        from waypost.tasks.resolvers import Runs

        return Runs(self._store, self._repos.main.root)

    def _stages(self) -> Resolver:
        from waypost.tasks.resolvers import Stages

        return Stages(self._store)

    def _memories(self) -> Resolver:
        from waypost.memory.standing import Memories

        return Memories(self._store, self._reader)

    def _reports(self) -> Resolver:
        from waypost.workers.reports import Reports

        return Reports(self._store, self._reader)
