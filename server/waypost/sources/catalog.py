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
from waypost.sources.spellings import bare_name, imports_of, near_paths, spellings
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

    def remember(self, *passages: Passage) -> None:
        """Keep the passages' text, so that a later check can show what changed."""
        self._versions.remember(*passages)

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
        if found := self._meant(text, locator, miss):
            return self._versions.compare(text, found)
        if not suggest or not isinstance(miss, NoSuchPath):
            raise miss
        bare = bare_name(text)
        if whole := self._in_package(bare.name) if bare else _of_whole_package(locator):
            raise self._names(whole.repo).miss(whole.name, ())
        paths = near_paths(locator, self._repos, scope)
        if bare and not is_file_name(bare.name):
            raise self._names().miss(bare.name, paths)
        raise NoSuchPath(miss.message, paths)

    def _meant(self, text: str, locator: Locator, miss: NotFound) -> Locator | None:
        """The definition behind a name that has no path, or that its file only inherits or imports."""
        if isinstance(miss, NoSuchPath) and (bare := bare_name(text)):
            found = self._names().find(bare.name)
            if not found and "." in bare.name:
                found = imports_of(self._repos, self._scope).spelled(bare.name)
            if not found and (whole := self._in_package(bare.name)):
                found = self._names(whole.repo).find(whole.name)
            return found and replace(found, version=bare.version)
        # With a version it names text that stood in this file, and what stands elsewhere is other text.
        if not locator.name or locator.version:
            return None
        if not locator.package:
            return None if isinstance(miss, NoSuchPath) else self._names().inherited_in(locator)
        found = imports_of(self._repos, self._scope).within(locator)
        return found or (self._names(locator.repo).find(locator.name) if _of_whole_package(locator) else None)

    def _in_package(self, name: str) -> Locator | None:
        """The rest of a dotted name within the package that its first part names."""
        first, _, rest = name.partition(".")
        found = self._repos.main.dependencies.called(first, self._scope) if rest and not is_file_name(name) else {}
        return next((Locator(".", repo=label, name=rest) for label, each in found.items() if not each.own), None)

    def _names(self, package: str = "") -> Names:
        scope = self._scope
        return Names([self._repos.get(package, scope)] if package else self._repos.searched(scope), scope)


def _of_whole_package(locator: Locator) -> Locator | None:
    """The locator, if it names something in a package and no file."""
    return locator if locator.package and locator.name and locator.target == "." else None


def _is_versioned(text: str) -> bool:
    try:
        return bool(parse_locator(text).version)
    except WaypostError:
        return False
