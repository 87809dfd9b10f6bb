"""Says how the version in a locator stands against today's text, and follows a span that has moved."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

from cachetools import LRUCache

from waypost.model.caller import Caller
from waypost.model.diffing import unified
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.evidence import Freshness, Passage, Status
from waypost.model.locator import Locator
from waypost.model.slicing import find_range, follow_range, has_version, sliced
from waypost.model.text import clip, plural, version_of
from waypost.sources.resolvers import Relocator, Resolvers
from waypost.sources.snapshots import Snapshot, Snapshots

# A diff in a check is a hint of what changed; reading `now` gives the rest.
MAX_DIFF_LINES = 24
_DIFF_LINE_LENGTH = 200
# A check of thousands of locators must not hold all of their files at once.
_CACHED_CHARACTERS = 32_000_000


class Comparison(NamedTuple):
    """Today's text under a locator, and how the version that was asked for stands."""

    passage: Passage | None
    """None where an outdated range could not be placed."""
    freshness: Freshness


class Versions:
    """Made for one call and one caller."""

    def __init__(self, resolvers: Resolvers, snapshots: Snapshots, caller: Caller) -> None:
        self._resolvers = resolvers
        self._snapshots = snapshots
        self._caller = caller
        self._audience = f"{caller.user} {caller.audience}" if caller.audience else caller.user
        self._resolved: LRUCache[Locator, Passage] = LRUCache(_CACHED_CHARACTERS, getsizeof=_size)

    def passage(self, locator: Locator) -> Passage:
        whole = self._unsliced(locator)
        return sliced(whole, locator.lines) if locator.lines else whole

    def remember(self, *passages: Passage) -> None:
        """Keep what was delivered, for later checks."""
        spans = [
            # A rule is sent without its comments, but under the locator and version of its whole file.
            (each.versioned, each.text if each.locator.fragment else each.whole or each.text, _cut_from(each))
            for each in passages
        ]
        if spans:
            self._snapshots.keep_all(self._audience, spans)

    def compare(self, text: str, locator: Locator) -> Comparison:
        """Compare a locator with today's text. `text` is that locator as the caller wrote it."""
        if not locator.version:
            passage = self.passage(locator)
            reason = passage.doubt or "No version was given."
            return Comparison(passage, Freshness(text, "unknown", str(passage.versioned), reason=reason))
        if locator.lines:
            return self._compare_lines(text, locator)
        passage = self.passage(locator)
        if _holds(passage, locator.version):
            return _compared(text, "fresh", passage)
        if locator.pick and (other := self._other_pick(locator)):
            return _compared(text, "moved", other)
        old = self._snapshots.find(locator, self._audience)
        if locator.name != passage.locator.name and old.text is not None:
            raise NotFound("That name is gone from the file. Read the file for its outline.")
        found = _compared(text, "changed", passage, old)
        if not passage.doubt and any(each.startswith(locator.version) for each in passage.earlier()):
            return Comparison(passage, replace(found.freshness, grown=True, reason="Only comments were added."))
        return found

    def _unsliced(self, locator: Locator) -> Passage:
        # What an outside source shows of an item may depend on the range that is asked for.
        key = (
            replace(locator, lines=None, version="") if locator.scheme in self._resolvers.by_scheme else locator.bare()
        )
        if (passage := self._resolved.get(key)) is None:
            passage = self._resolved[key] = self._resolvers.resolve(locator, self._caller)
        return passage

    def _compare_lines(self, text: str, locator: Locator) -> Comparison:
        assert locator.lines
        lines, whole = locator.lines, self._unsliced(locator)
        try:
            if _holds(here := sliced(whole, lines), locator.version):
                return _compared(text, "fresh", here)
        except NotFound:
            pass  # The file is shorter now, and the text may stand higher up.
        old = self._snapshots.find(locator, self._audience)
        # The version may be the whole file's, as a list of hits gives it.
        old_whole = old.whole or self._snapshots.find(replace(locator, lines=None), self._audience).text
        followed = follow_range(old_whole, whole.text, lines) if old_whole and not lines.start_column else None
        if followed and old_whole:
            old = old._replace(text=sliced(replace(whole, text=old_whole), lines).text)
            passage = sliced(whole, followed)
            if has_version(passage.text, version_of(old.text or "")):
                return _compared(text, "fresh" if followed == lines else "moved", passage)
            # An edit in place outranks a copy of the old text that always stood elsewhere.
            if (old.text or "") not in whole.text or old_whole.count(old.text or "") > 1:
                return _compared(text, "changed", passage, old)
        if found := find_range(whole.text, lines, locator.version):
            if not (old_whole and old.text and whole.text.count(old.text) < old_whole.count(old.text)):
                return _compared(text, "moved", sliced(whole, found))
        elif followed:
            return _compared(text, "changed", sliced(whole, followed), old)
        if whole.doubt:
            raise Unavailable(f"Those lines are not in the {whole.doubt}")
        return Comparison(None, Freshness(text, "changed", str(whole.versioned), reason="The lines cannot be placed."))

    def _other_pick(self, locator: Locator) -> Passage | None:
        for pick in count(1):
            try:
                passage = self.passage(replace(locator, pick=pick))
            except NotFound:
                break
            if has_version(passage.text, locator.version):
                return passage
        return None

    def successor(self, text: str, locator: Locator) -> Comparison | None:
        """Where the text of a locator that no longer resolves has moved to."""
        if locator.pick and (other := self._other_pick(locator)):
            return _compared(text, "moved", other)
        resolver = self._resolvers.of(locator.scheme)
        if not isinstance(resolver, Relocator):
            return None
        old = self._snapshots.find(locator, self._audience)
        for candidate in resolver.successors(locator, self._caller.scope, old.text, old.seen_at):
            try:
                found = self.compare(text, candidate)
            except WaypostError:
                continue
            if found.passage and found.freshness.holds:
                return _compared(text, "moved", found.passage)
        return None


def _cut_from(passage: Passage) -> str | None:
    return passage.whole if passage.locator.lines else None


def _holds(passage: Passage, version: str) -> bool:
    """Whether the passage has this version. A part also has if it carries that of its whole, unchanged file."""
    if passage.version.startswith(version):
        return True
    return passage.whole is not None and (
        has_version(passage.text, version) or version_of(passage.whole).startswith(version)
    )


def _compared(text: str, status: Status, passage: Passage, old: Snapshot | None = None) -> Comparison:
    if passage.doubt:
        return Comparison(passage, Freshness(text, "unknown", reason=passage.doubt))
    diff = _short_diff(old.text, passage) if old and old.text is not None else ""
    return Comparison(passage, Freshness(text, status, str(passage.versioned), diff))


def _short_diff(old: str, passage: Passage) -> str:
    rows = unified(old, passage.text, context=1, offset=passage.ranges[0].start - 1)
    if passage.form == "list" or passage.source_type == "diff":
        # Such a text draws on many files, and one of them may have been denied since it was kept.
        removed = sum(row.startswith("-") for row in rows)
        rows = [row for row in rows if row.startswith("+")]
        if removed:
            rows.append(f"({plural(removed, 'line')} removed)")
    if len(rows) > MAX_DIFF_LINES:
        rows[MAX_DIFF_LINES:] = [f"({plural(len(rows) - MAX_DIFF_LINES, 'more line')})"]
    return "\n".join(clip(row, _DIFF_LINE_LENGTH) for row in rows)


def _size(passage: Passage) -> int:
    return min(_CACHED_CHARACTERS, len(passage.text) + len(passage.whole or ""))
