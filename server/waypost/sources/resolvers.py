"""The protocol behind every kind of locator, and the table that says which resolver answers for a scheme."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from waypost.model.caller import Caller
from waypost.model.errors import Invalid
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Locator
from waypost.model.scope import Scope
from waypost.sources.repo import Repos

if TYPE_CHECKING:
    from waypost.sources.outside.resolver import Outside


class Resolver(Protocol):
    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        """Today's text under `locator`, or a `WaypostError`.

        The locator comes without version and without lines: the catalog cuts line ranges out of the whole, and
        compares versions. `NotFound` and `Denied` make a check say `gone`; `Unavailable` makes it say `unknown`.
        """


@runtime_checkable
class Relocator(Protocol):
    """A resolver whose sources can be renamed."""

    def successors(self, locator: Locator, scope: Scope, old_text: str | None, seen_at: float) -> Iterable[Locator]:
        """Sources that may now hold what the vanished `locator` held. Each is then verified."""


class Resolvers:
    """`calls/schemes.py` fills `by_scheme` with what makes each. Every other scheme is tried on the outside sources."""

    def __init__(self, repos: Repos) -> None:
        self.by_scheme: Mapping[str, Callable[[], Resolver]] = {}
        self._repos = repos
        self._made: dict[str, Resolver] = {}

    @cached_property
    def outside(self) -> "Outside":
        from waypost.sources.outside.resolver import Outside

        return Outside(self._repos)

    def close(self) -> None:
        if "outside" in vars(self):
            self.outside.close()

    def of(self, scheme: str) -> Resolver:
        return self._made.get(scheme) or self._made.setdefault(scheme, self.by_scheme[scheme]())

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        """Today's text under a locator, whatever lines it names."""
        if self.outside_locator(locator.base, caller.scope):
            # It is told of a range, since a caller may have been granted only the part that holds it.
            return self.outside.resolve(locator.bare(), caller)
        if locator.scheme not in self.by_scheme:
            schemes = (f"{each}:" for each in (*self.by_scheme, *self.outside.schemes()) if each != FILE)
            raise Invalid(f"No such kind of locator. There are paths, and {', '.join(schemes)}.")
        return self.of(locator.scheme).resolve(replace(locator, lines=None, version=""), caller)

    def outside_locator(self, text: str, scope: Scope) -> Locator | None:
        """The printed form of `text`, if it names an outside source."""
        scheme, colon, _ = text.partition(":")
        return self.outside.locate(text, scope) if colon and scheme not in self.by_scheme else None

    def batch(self, texts: Iterable[str], scope: Scope) -> AbstractContextManager[None]:
        """Fetch the outside items among `texts` side by side. If some are local, the wait for those is short."""
        return self.outside.batch(texts, scope)
