"""What one conversation or task has been served, and which of its files may have changed since."""

import os
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import xxhash
from cachetools import FIFOCache, LRUCache

from waypost.access.loading import read_bytes
from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence
from waypost.model.locator import Locator
from waypost.model.stamps import MISSING, is_racy, stamp_of

# A rule's text comes again after this many tokens, by when a compaction may have dropped it.
RULE_INTERVAL = 20_000
MAX_REMEMBERED = 2000
# Each call stats the files that are watched, so only the latest are: those that were read, and those with a hit.
MAX_READ_FILES = 200
MAX_LISTED_FILES = 40
_MAX_CONVERSATIONS = 64
# Without hooks the server sees no compaction, and may not see who calls, so only the very latest code counts as known.
_RECENT_REPLIES, _RECENT_SECONDS = 2, 120

RuleForm = Literal["whole", "cut", "subject"]
SentLine = tuple[str, int, str]
"""A file's locator, a line's number, and its text."""


class Ledger:
    def __init__(self) -> None:
        self.name = ""
        """The conversation's, where a connection's calls can be told apart."""
        self.watchlist = Watchlist()
        self._conversations = Ledgers(_MAX_CONVERSATIONS)
        self._lock = threading.Lock()
        self._served: FIFOCache[str, tuple[str, int]] = FIFOCache(MAX_REMEMBERED)
        """By bare locator: the latest version that was served, and how often its text was."""
        self._rules: dict[tuple[str, RuleForm], int] = {}
        self._recent: deque[tuple[float, Hashable, frozenset[SentLine]]] = deque(maxlen=_RECENT_REPLIES)
        self._told: set[str] = set()
        self._tokens = 0

    def of_conversation(self, key: str, compactions: int = 0) -> "Ledger":
        """The ledger of one conversation on this connection. It starts over after each compaction."""
        if not key:
            return self
        ledger, name = self._conversations.of(key), f"{key} {compactions}"
        if ledger.name != name:
            ledger.name = name
            ledger.start_over()
        return ledger

    def record(self, evidence: Sequence[Evidence], tokens: int) -> None:
        """Note what one reply delivered, and what it cost."""
        with self._lock:
            self._tokens += tokens
            for each in evidence:
                bare, times = each.locator.rpartition("@")[0], self.times_served(each.locator) + (each.form == "text")
                self._served.pop(bare, None)
                self._served[bare] = each.locator, times

    def supersede(self, locator: str) -> None:
        """Drop an outdated locator, once today's text has been served in its place."""
        with self._lock:
            if self._served.get(bare := locator.rpartition("@")[0], ("", 0))[0] == locator:
                del self._served[bare]

    def served(self) -> list[str]:
        """The latest version of each locator that was served, oldest first."""
        with self._lock:
            return [locator for locator, _ in self._served.values()]

    def times_served(self, locator: str) -> int:
        latest, times = self._served.get(locator.rpartition("@")[0], ("", 0))
        return times if latest == locator else 0

    def has_rule(self, locator: str, form: RuleForm) -> bool:
        """Whether the rule went out in this form so lately that the model should still have it."""
        return self._tokens - self._rules.get((locator, form), -RULE_INTERVAL) < RULE_INTERVAL

    def rule_was_sent(self, locator: str, form: RuleForm) -> None:
        self._rules[locator, form] = self._tokens

    def lines_were_sent(self, request: Hashable, lines: Iterable[SentLine]) -> None:
        with self._lock:
            self._recent.append((time.monotonic(), request, frozenset(lines)))

    def just_sent(self, request: Hashable) -> frozenset[SentLine]:
        """The lines of the last few replies. None if one of those answered the same request: it is wanted again."""
        with self._lock:
            recent = [each for each in self._recent if time.monotonic() - each[0] < _RECENT_SECONDS]
        if any(asked == request for _, asked, _ in recent):
            return frozenset()
        return frozenset(line for *_, lines in recent for line in lines)

    def start_over(self) -> None:
        """Send rules and code again, since the model may have lost them."""
        with self._lock:
            self._rules = {}
            self._recent.clear()

    def first_time(self, remark: str) -> bool:
        """Whether this remark has yet to be made. Asking counts as making it."""
        with self._lock:
            new = remark not in self._told
            self._told.add(remark)
            return new


class Ledgers:
    """One ledger for each key. A ledger only saves repeating things, so the least recently used may be dropped."""

    def __init__(self, most: int) -> None:
        self._ledgers: LRUCache[str, Ledger] = LRUCache(most)
        self._lock = threading.Lock()

    def of(self, key: str) -> Ledger:
        with self._lock:
            return self._ledgers.get(key) or self._ledgers.setdefault(key, Ledger())

    def drop(self, key: str) -> None:
        with self._lock:
            self._ledgers.pop(key, None)


@dataclass
class _Watch:
    stamp: int | None
    """None while the file's times cannot vouch for its content."""
    content: int | None = None
    """The hash of its bytes when its spans were last checked."""
    locators: dict[Locator, Locator] = field(default_factory=dict)
    """The versioned locators served from it, by their bare form."""


class Watchlist:
    """Notices, for the price of a stat, which of the files that were served from may have changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._read: FIFOCache[str, _Watch] = FIFOCache(MAX_READ_FILES)
        self._listed: FIFOCache[str, _Watch] = FIFOCache(MAX_LISTED_FILES)

    def add(self, file: str, locators: Iterable[Locator], *, listed: bool) -> None:
        """Look out for changes to these spans, which were served from `file` just now."""
        watches = self._listed if listed else self._read
        with self._lock:
            watch = watches.pop(file) if file in watches else _Watch(_stamp(file))
            watches[file] = watch
            watch.locators.update((each.bare(), each) for each in locators)

    def suspects(self) -> list[Locator]:
        """The watched spans whose files may have changed since this was last asked."""
        found: list[Locator] = []
        with self._lock:
            for file, watch in (*self._read.items(), *self._listed.items()):
                stamp = _stamp(file)
                if stamp is None or stamp != watch.stamp:
                    content = _content(file)
                    if content is None or content != watch.content:
                        found += watch.locators.values()
                    watch.stamp, watch.content = stamp, content
        return list(dict.fromkeys(found))

    def drop(self, locators: Sequence[Locator]) -> None:
        gone = set(locators)
        with self._lock:
            for watches in (self._read, self._listed) if gone else ():
                for file, watch in list(watches.items()):
                    watch.locators = {bare: each for bare, each in watch.locators.items() if each not in gone}
                    if not watch.locators:
                        del watches[file]


def _stamp(file: str) -> int | None:
    try:
        status = os.stat(file)
    except OSError:
        return MISSING
    return None if is_racy(status) else stamp_of(status)


def _content(file: str) -> int | None:
    try:
        return xxhash.xxh3_64_intdigest(read_bytes(file))
    except WaypostError:
        return None
