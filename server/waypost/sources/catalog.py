"""Opens any locator through its resolver, and says how its version stands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import count
from typing import Protocol

from waypost.model.diffing import unified
from waypost.model.errors import Ambiguous, Invalid, NoSuchPath, NotFound, Stale, Unavailable, WaypostError
from waypost.model.evidence import Freshness, Passage, Status
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.model.resolver import Relocator, Resolver
from waypost.model.scope import Scope
from waypost.model.slicing import find_range, follow_range, has_version, sliced
from waypost.model.text import clip, plural, version_of
from waypost.sources.repo import Repos
from waypost.sources.snapshots import Snapshot, Snapshots
from waypost.sources.spellings import bare_symbol, near_paths, spellings

# A diff in a check is a hint of what changed; reading `now` gives the rest.
MAX_DIFF_LINES = 24
_DIFF_LINE_LENGTH = 200

Labeller = Callable[[Passage, Scope], Passage]


class Remote(Resolver, Protocol):
    """A resolver for many schemes, which have their own spellings and may be slow to answer."""

    def schemes(self) -> Iterable[str]: ...

    def locate(self, text: str, scope: Scope) -> Locator | None:
        """The printed form of the text, or None if it is not one of this resolver's locators."""

    def batch(self, texts: Iterable[str], scope: Scope) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class Reading:
    """Today's text under a locator, and how the version that was asked for stands."""

    passage: Passage | None
    """None where an outdated range could not be placed."""
    freshness: Freshness


class Catalog:
    def __init__(self, repos: Repos, snapshots: Snapshots, label: Labeller) -> None:
        self.snapshots = snapshots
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
        return self._label(self._resolve(locator, scope), scope)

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
        """Keep what was delivered, for later checks."""
        whole = passage.whole if passage.locator.lines else None
        # A rule is sent without its comments, but under the locator and version of its whole file.
        text = passage.text if passage.locator.fragment else passage.whole or passage.text
        self.snapshots.keep(passage.versioned, _audience(scope), text, whole)

    def _resolve(self, locator: Locator, scope: Scope) -> Passage:
        passage = self._unsliced(locator, scope)
        return sliced(passage, locator.lines) if locator.lines else passage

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
                return self._compare(text, remote, scope)
        misses: list[tuple[Locator, NotFound]] = []
        for locator in spellings(text, self._resolvers, self._repos, scope):
            try:
                return self._compare(text, locator, scope)
            except NotFound as error:
                misses.append((locator, error))
        # A miss inside a source that exists says more than one that found no source.
        locator, miss = next((each for each in misses if not isinstance(each[1], NoSuchPath)), misses[0])
        if locator.version and (moved := self._successor(text, locator, scope)):
            return moved
        if locator.scheme != FILE or not isinstance(miss, NoSuchPath):
            raise miss
        if symbol := bare_symbol(text, self._repos, scope):
            return self._compare(text, symbol, scope)
        raise NoSuchPath(miss.message, near_paths(locator, self._repos, scope) if suggest else ())

    def _compare(self, text: str, locator: Locator, scope: Scope) -> Reading:
        if not locator.version:
            passage = self._resolve(locator, scope)
            reason = passage.doubt or "No version was given."
            return Reading(passage, Freshness(text, "unknown", str(passage.versioned), reason=reason))
        if locator.lines:
            return self._compare_lines(text, locator, scope)
        passage = self._resolve(locator, scope)
        if _holds(passage, locator.version):
            return _reading(text, "fresh", passage)
        if locator.pick and (other := self._other_pick(locator, scope)):
            return _reading(text, "moved", other)
        old = self.snapshots.find(locator, _audience(scope))
        if locator.name != passage.locator.name and old.text is not None:
            raise NotFound("That name is gone from the file. Read the file for its outline.")
        reading = _reading(text, "changed", passage, old)
        if not passage.doubt and any(each.startswith(locator.version) for each in passage.earlier()):
            return Reading(passage, replace(reading.freshness, grown=True, reason="Only comments were added."))
        return reading

    def _compare_lines(self, text: str, locator: Locator, scope: Scope) -> Reading:
        assert locator.lines
        lines, whole = locator.lines, self._unsliced(locator, scope)
        try:
            if _holds(here := sliced(whole, lines), locator.version):
                return _reading(text, "fresh", here)
        except NotFound:
            pass  # The file is shorter now, and the text may stand higher up.
        old = self.snapshots.find(locator, _audience(scope))
        # The version may be the whole file's, as a list of hits gives it.
        old_whole = old.whole or self.snapshots.find(replace(locator, lines=None), _audience(scope)).text
        followed = follow_range(old_whole, whole.text, lines) if old_whole and not lines.start_column else None
        if followed and old_whole:
            old = old._replace(text=sliced(replace(whole, text=old_whole), lines).text)
            passage = sliced(whole, followed)
            if has_version(passage.text, version_of(old.text or "")):
                return _reading(text, "fresh" if followed == lines else "moved", passage)
            # An edit in place outranks a copy of the old text that always stood elsewhere.
            if (old.text or "") not in whole.text or old_whole.count(old.text or "") > 1:
                return _reading(text, "changed", passage, old)
        if found := find_range(whole.text, lines, locator.version):
            if not (old_whole and old.text and whole.text.count(old.text) < old_whole.count(old.text)):
                return _reading(text, "moved", sliced(whole, found))
        elif followed:
            return _reading(text, "changed", sliced(whole, followed), old)
        if whole.doubt:
            raise Unavailable(f"Those lines are not in the {whole.doubt}")
        return Reading(None, Freshness(text, "changed", str(whole.versioned), reason="The lines cannot be placed."))

    def _other_pick(self, locator: Locator, scope: Scope) -> Passage | None:
        for pick in count(1):
            try:
                passage = self._resolve(replace(locator, pick=pick), scope)
            except NotFound:
                break
            if has_version(passage.text, locator.version):
                return passage
        return None

    def _successor(self, text: str, locator: Locator, scope: Scope) -> Reading | None:
        if locator.pick and (other := self._other_pick(locator, scope)):
            return _reading(text, "moved", other)
        resolver = self._resolvers[locator.scheme]
        if not isinstance(resolver, Relocator):
            return None
        old = self.snapshots.find(locator, _audience(scope))
        for candidate in resolver.successors(locator, scope, old.text, old.seen_at):
            try:
                reading = self._compare(text, candidate, scope)
            except WaypostError:
                continue
            if reading.passage and reading.freshness.holds:
                return _reading(text, "moved", reading.passage)
        return None


def _holds(passage: Passage, version: str) -> bool:
    """A part also holds if it carries its whole file's version, as a list gives it, and that file is unchanged."""
    if passage.version.startswith(version):
        return True
    return passage.whole is not None and (
        has_version(passage.text, version) or version_of(passage.whole).startswith(version)
    )


def _reading(text: str, status: Status, passage: Passage, old: Snapshot | None = None) -> Reading:
    if passage.doubt:
        return Reading(passage, Freshness(text, "unknown", reason=passage.doubt))
    diff = _short_diff(old.text, passage) if old and old.text is not None else ""
    return Reading(passage, Freshness(text, status, str(passage.versioned), diff))


def _short_diff(old: str, passage: Passage) -> str:
    rows = unified(old, passage.text, context=1, offset=passage.ranges[0].start - 1)
    if passage.form == "list" or passage.source_type == "diff":
        # Such a text draws on many files, and one of them may have been denied since it was kept.
        removed = sum(row.startswith("-") for row in rows)
        rows = [row for row in rows if row.startswith("+")] + [f"({plural(removed, 'line')} removed)"] * bool(removed)
    if len(rows) > MAX_DIFF_LINES:
        rows[MAX_DIFF_LINES:] = [f"({plural(len(rows) - MAX_DIFF_LINES, 'more line')})"]
    return "\n".join(clip(row, _DIFF_LINE_LENGTH) for row in rows)


def _audience(scope: Scope) -> str:
    return scope.user + (f" {scope.label}" if scope.confined else "")


def _is_versioned(text: str) -> bool:
    try:
        return bool(parse_locator(text).version)
    except WaypostError:
        return False
