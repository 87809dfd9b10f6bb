"""Resolves `waypost://` resources, whose pages draw on several layers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from waypost.guide.maps.atlas import Maps
from waypost.model.caller import Caller
from waypost.model.errors import NotFound
from waypost.model.evidence import Passage
from waypost.model.locator import Locator, escape, unescape
from waypost.model.text import clip
from waypost.replies.reader import Reader
from waypost.tasks.resolvers import TaskPages
from waypost.tasks.working_note import short_goal


@dataclass(frozen=True)
class Resource:
    """One resource, or a family of them if its path holds a `{placeholder}`."""

    path: str
    description: str
    names: Callable[[Caller], Sequence[str]] | None = None
    """The values that the placeholder can take."""

    @property
    def uri(self) -> str:
        return f"waypost://{self.path}"

    def uri_of(self, name: str) -> str:
        return re.sub(r"\{\w+\}", lambda _: escape(name), self.uri)


class Resources:
    """Resolves `waypost://` locators, so that clients which show the model no resources can read them all."""

    def __init__(self, reader: Reader, maps: Maps, pages: TaskPages) -> None:
        self._rules = rules = reader.rules
        self._maps = maps
        self._pages = pages

        def task_ids(caller: Caller) -> list[str]:
            return [task.id for task in pages.open_tasks(caller)]

        self.all = [
            Resource("map", "The repository's table of contents"),
            Resource("constitution", "The rules that always apply"),
            Resource(
                "domain/{name}",
                "One domain: its folders, entry points and rules",
                lambda caller: [domain.name for domain in reader.domains.all(caller.scope)],
            ),
            Resource(
                "risk/{name}", "One risk lens: its triggers and rules", lambda caller: rules.risk_names(caller.scope)
            ),
            Resource("task/{id}", "A task's goal and working note", task_ids),
            Resource("task/{id}/pack", "A task's working set, and why each piece is in it", task_ids),
        ]

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        path, scope = locator.target.strip("/"), caller.scope
        family, _, name = path.partition("/")
        if path == "map":
            return self.map(Locator("."), caller)
        if path == "constitution":
            return self._rules.constitution(scope)
        if family == "domain" and name:
            return self._maps.domain(unescape(name), scope)
        if family == "risk" and name:
            return self._rules.risk(unescape(name), scope)
        if family == "task" and name.endswith("/pack"):
            return self._pages.pack(unescape(name.removesuffix("/pack")), caller)
        if family == "task" and name:
            return self._pages.note(unescape(name), caller, locator.name)
        raise NotFound(f"No such resource. There are {', '.join(each.uri for each in self.all)}.")

    def map(self, folder: Locator, caller: Caller) -> Passage:
        """A folder's map. That of the root lists the caller's open tasks."""
        tasks = self._pages.open_tasks(caller) if folder == Locator(".") else []
        return self._maps.folder(folder, caller.scope, [f"{task.id} {clip(short_goal(task), 60)}" for task in tasks])
