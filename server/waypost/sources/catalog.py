"""Opens any locator for one caller, however it was written, through the resolver of its scheme."""

from dataclasses import replace

from waypost.model.caller import Caller
from waypost.model.errors import Ambiguous, NoSuchPath, NotFound, Stale, Unavailable, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.sources.names import Names, is_file_name
from waypost.sources.repo import Repos
from waypost.sources.resolvers import Resolvers
from waypost.sources.snapshots import Snapshots
from waypost.sources.spellings import bare_name, near_paths, spellings
from waypost.sources.versions import Comparison, Versions


class Catalog:
    """Made for one call, in which it reads each source once."""

    def __init__(self, repos: Repos, resolvers: Resolvers, snapshots: Snapshots, caller: Caller) -> None:
        self._repos = repos
        self._resolvers = resolvers
        self._scope = caller.scope
        self._versions = Versions(resolvers, snapshots, caller)

    def open(self, locator: Locator) -> Passage:
        """Today's text under exactly this locator, whatever its version."""
        return self._versions.passage(self._resolvers.outside_locator(str(locator), self._scope) or locator)

    def read(self, text: str) -> tuple[Passage, Freshness]:
        """Today's text under a locator however it was written. An outdated one is followed to where its text is."""
        found = self._follow(text, suggest=True)
        if found.passage is None:
            raise Stale(
                "Those lines have changed and cannot be placed, so nothing is served at the old numbers. "
                "Read the file again, or a symbol in it:",
                (found.freshness.now or "",),
            )
        return found.passage, found.freshness

    def check(self, text: str) -> Freshness:
        """How a versioned locator stands today. It never raises."""
        try:
            return self._follow(text, suggest=False).freshness
        except (Unavailable, Ambiguous) as error:
            return Freshness(text, "unknown", reason=error.message)
        except WaypostError as error:
            if error.code in ("not_found", "denied"):
                return Freshness(text, "gone")
            # It was text when it was served, and is now binary or too large; or it never was a locator.
            return Freshness(text, "gone" if _is_versioned(text) else "unknown", reason=error.message)

    def remember(self, passage: Passage) -> None:
        """Keep a passage's text, so that a later check can show what changed."""
        self._versions.remember(passage)

    def _follow(self, text: str, *, suggest: bool) -> Comparison:
        scope = self._scope
        if outside := self._resolvers.outside_locator(text, scope):
            with self._resolvers.batch([text], scope):
                return self._versions.compare(text, outside)
        misses: list[tuple[Locator, NotFound]] = []
        for locator in spellings(text, self._resolvers.by_scheme, self._repos, scope):
            try:
                return self._versions.compare(text, locator)
            except NotFound as error:
                misses.append((locator, error))
        # A miss inside a source that exists says more than one that found no source.
        locator, miss = next((each for each in misses if not isinstance(each[1], NoSuchPath)), misses[0])
        if locator.version and (moved := self._versions.successor(text, locator)):
            return moved
        if locator.scheme != FILE:
            raise miss
        names = Names(self._repos.searched(scope), scope)
        if not isinstance(miss, NoSuchPath):
            # With a version it names text that stood in this file, and what a base class has is other text.
            if locator.name and not locator.version and (inherited := names.inherited_in(locator)):
                return self._versions.compare(text, inherited)
            raise miss
        bare = bare_name(text)
        if bare and (symbol := names.find(bare.name)):
            return self._versions.compare(text, replace(symbol, version=bare.version))
        if not suggest:
            raise miss
        paths = near_paths(locator, self._repos, scope)
        raise names.miss(bare.name, paths) if bare and not is_file_name(bare.name) else NoSuchPath(miss.message, paths)


def _is_versioned(text: str) -> bool:
    try:
        return bool(parse_locator(text).version)
    except WaypostError:
        return False
