"""Says how the version in a locator stands against today's text, and follows a span that has moved."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

from waypost.model.diffing import unified
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.evidence import Freshness, Passage, Status
from waypost.model.locator import Locator
from waypost.model.resolver import Relocator, Resolver
from waypost.model.scope import Scope
from waypost.model.slicing import find_range, follow_range, has_version, sliced
from waypost.model.text import clip, plural, version_of
from waypost.sources.snapshots import Snapshot, Snapshots

# A diff in a check is a hint of what changed; reading `now` gives the rest.
MAX_DIFF_LINES = 24
_DIFF_LINE_LENGTH = 200


@dataclass(frozen=True)
class Reading:
    """Today's text under a locator, and how the version that was asked for stands."""

    passage: Passage | None
    """None where an outdated range could not be placed."""
    freshness: Freshness


class Versions:
    def __init__(self, unsliced: Callable[[Locator, Scope], Passage], snapshots: Snapshots) -> None:
        """`unsliced` gives today's text under a locator, whatever lines it names."""
        self._unsliced = unsliced
        self._snapshots = snapshots

    def passage(self, locator: Locator, scope: Scope) -> Passage:
        whole = self._unsliced(locator, scope)
        return sliced(whole, locator.lines) if locator.lines else whole

    def remember(self, passage: Passage, scope: Scope) -> None:
        """Keep what was delivered, for later checks."""
        whole = passage.whole if passage.locator.lines else None
        # A rule is sent without its comments, but under the locator and version of its whole file.
        text = passage.text if passage.locator.fragment else passage.whole or passage.text
        self._snapshots.keep(passage.versioned, _audience(scope), text, whole)

    def compare(self, text: str, locator: Locator, scope: Scope) -> Reading:
        """`text` is the locator as the caller wrote it."""
        if not locator.version:
            passage = self.passage(locator, scope)
            reason = passage.doubt or "No version was given."
            return Reading(passage, Freshness(text, "unknown", str(passage.versioned), reason=reason))
        if locator.lines:
            return self._compare_lines(text, locator, scope)
        passage = self.passage(locator, scope)
        if _holds(passage, locator.version):
            return _reading(text, "fresh", passage)
        if locator.pick and (other := self._other_pick(locator, scope)):
            return _reading(text, "moved", other)
        old = self._snapshots.find(locator, _audience(scope))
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
        old = self._snapshots.find(locator, _audience(scope))
        # The version may be the whole file's, as a list of hits gives it.
        old_whole = old.whole or self._snapshots.find(replace(locator, lines=None), _audience(scope)).text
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
                passage = self.passage(replace(locator, pick=pick), scope)
            except NotFound:
                break
            if has_version(passage.text, locator.version):
                return passage
        return None

    def successor(self, text: str, locator: Locator, scope: Scope, resolver: Resolver) -> Reading | None:
        """Where the text of a locator that no longer resolves has moved to."""
        if locator.pick and (other := self._other_pick(locator, scope)):
            return _reading(text, "moved", other)
        if not isinstance(resolver, Relocator):
            return None
        old = self._snapshots.find(locator, _audience(scope))
        for candidate in resolver.successors(locator, scope, old.text, old.seen_at):
            try:
                reading = self.compare(text, candidate, scope)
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
