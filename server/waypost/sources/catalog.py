"""Opens any locator, however it was written, through the resolver of its scheme."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Protocol

from waypost.model.errors import Ambiguous, Invalid, NoSuchPath, NotFound, Stale, Unavailable, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.model.resolver import Resolver
from waypost.model.scope import Scope
from waypost.sources.repo import Repos
from waypost.sources.snapshots import Snapshots
from waypost.sources.spellings import bare_symbol, near_paths, spellings
from waypost.sources.versions import Reading, Versions

Labeller = Callable[[Passage, Scope], Passage]


class Remote(Resolver, Protocol):
    """A resolver for many schemes, which have their own spellings and may be slow to answer."""

    def schemes(self) -> Iterable[str]: ...

    def locate(self, text: str, scope: Scope) -> Locator | None:
        """The printed form of the text, or None if it is not one of this resolver's locators."""

    def batch(self, texts: Iterable[str], scope: Scope) -> AbstractContextManager[None]: ...


class Catalog:
    def __init__(self, repos: Repos, snapshots: Snapshots, label: Labeller) -> None:
        self.snapshots = snapshots
        self._versions = Versions(self._unsliced, snapshots)
        self._repos = repos
        self._label = label
        self._resolvers: dict[str, Resolver] = {}
        self._remote: Remote | None = None

    def register(self, scheme: str, resolver: Resolver) -> None:
        self._resolvers[scheme] = resolver

    def attach(self, remote: Remote) -> None:
        """Let `remote` answer for the schemes that are not registered."""
        self._remote = remote

    def batch(self, texts: Iterable[str], scope: Scope) -> AbstractContextManager[None]:
        """Wrap one call's reads or checks in this.

        Remote items are then fetched side by side and once each, and are waited for only briefly if some of `texts`
        are local.
        """
        return self._remote.batch(texts, scope) if self._remote else nullcontext()

    def open(self, locator: Locator, scope: Scope) -> Passage:
        """Today's text under exactly this locator, whatever its version."""
        locator = self._remote_locator(str(locator), scope) or locator
        return self._label(self._versions.passage(locator, scope), scope)

    def read(self, text: str, scope: Scope) -> tuple[Passage, Freshness]:
        """Today's text under a locator however it was written. An outdated one is followed to where its text is."""
        reading = self._follow(text, scope, suggest=True)
        if reading.passage is None:
            raise Stale(
                "Those lines have changed and cannot be placed, so nothing is served at the old numbers. "
                "Read the file again, or a symbol in it:",
                (reading.freshness.now or "",),
            )
        return self._label(reading.passage, scope), reading.freshness

    def check(self, text: str, scope: Scope) -> Freshness:
        try:
            return self._follow(text, scope, suggest=False).freshness
        except (Unavailable, Ambiguous) as error:
            return Freshness(text, "unknown", reason=error.message)
        except WaypostError as error:
            if error.code in ("not_found", "denied"):
                return Freshness(text, "gone")
            # It was text when it was served, and is now binary or too large; or it never was a locator.
            return Freshness(text, "gone" if _is_versioned(text) else "unknown", reason=error.message)

    def remember(self, passage: Passage, scope: Scope) -> None:
        self._versions.remember(passage, scope)

    def _unsliced(self, locator: Locator, scope: Scope) -> Passage:
        """A remote resolver is told of a range, since a caller may have been granted only the part that holds it."""
        if self._remote and self._remote_locator(locator.base, scope):
            return self._remote.resolve(locator.bare(), scope)
        if locator.scheme not in self._resolvers:
            raise Invalid(f"No such kind of locator. There are paths, and {', '.join(self._schemes())}.")
        return self._resolvers[locator.scheme].resolve(replace(locator, lines=None, version=""), scope)

    def _schemes(self) -> Iterator[str]:
        remote = self._remote.schemes() if self._remote else ()
        return (f"{scheme}:" for scheme in (*self._resolvers, *remote) if scheme != FILE)

    def _remote_locator(self, text: str, scope: Scope) -> Locator | None:
        if self._remote is None or text.partition(":")[0] in self._resolvers:
            return None
        return self._remote.locate(text, scope)

    def _follow(self, text: str, scope: Scope, *, suggest: bool) -> Reading:
        if remote := self._remote_locator(text, scope):
            with self.batch([text], scope):
                return self._versions.compare(text, remote, scope)
        misses: list[tuple[Locator, NotFound]] = []
        for locator in spellings(text, self._resolvers, self._repos, scope):
            try:
                return self._versions.compare(text, locator, scope)
            except NotFound as error:
                misses.append((locator, error))
        # A miss inside a source that exists says more than one that found no source.
        locator, miss = next((each for each in misses if not isinstance(each[1], NoSuchPath)), misses[0])
        resolver = self._resolvers[locator.scheme]
        if locator.version and (moved := self._versions.successor(text, locator, scope, resolver)):
            return moved
        if locator.scheme != FILE or not isinstance(miss, NoSuchPath):
            raise miss
        if symbol := bare_symbol(text, self._repos, scope):
            return self._versions.compare(text, symbol, scope)
        raise NoSuchPath(miss.message, near_paths(locator, self._repos, scope) if suggest else ())


def _is_versioned(text: str) -> bool:
    try:
        return bool(parse_locator(text).version)
    except WaypostError:
        return False
