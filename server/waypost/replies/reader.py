"""One call's reading: it opens and checks locators for one caller, and says which rules apply."""

import copy
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from waypost.access.written_masks import written_since
from waypost.config.settings import Config
from waypost.guide.domains import Domains
from waypost.guide.rules.rules import Briefing, Risk, Rules
from waypost.guide.rules.selection import Rule
from waypost.model.call import checkpoint
from waypost.model.caller import Caller
from waypost.model.errors import WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.model.locator import Locator, file_of, old_file, parse_locator
from waypost.replies.ledger import Ledger, Ledgers
from waypost.replies.queries import HitList, Queries, SearchQuery
from waypost.sources.catalog import Catalog
from waypost.sources.repo import Repos
from waypost.sources.resolvers import Resolvers
from waypost.sources.snapshots import Snapshots

# A ledger only saves repeating rules and notices, so that of an old task or worker may be dropped.
_MAX_LEDGERS = 192


class Pinned(NamedTuple):
    """What stands in for today's config and rules within a task."""

    config: Config
    base: str = ""
    """The commit that a review starts from."""
    reviewed: frozenset[str] = frozenset()
    """The files that differ from it."""


class Reader:
    """It remembers its answers, so `for_caller` makes a new one for each call. It cannot reach the task store."""

    def __init__(
        self, repos: Repos, resolvers: Resolvers, snapshots: Snapshots, rules: Rules, queries: Queries
    ) -> None:
        self.repos = repos
        self.rules = rules
        self.domains: Domains = queries.domains
        self.resolvers = resolvers
        self._snapshots = snapshots
        self._queries = queries
        self._task_ledgers = Ledgers(_MAX_LEDGERS)
        self.connection_ledger = Ledger()
        self._begin(Caller(), None)

    def for_caller(self, caller: Caller, pinned: Pinned | None = None, *, ledger: Ledger | None = None) -> "Reader":
        """A reader of the same repositories that has read nothing yet. `ledger` is that of another connection."""
        reader = copy.copy(self)
        reader.connection_ledger = ledger or self.connection_ledger
        reader._begin(caller, pinned)
        return reader

    def _begin(self, caller: Caller, pinned: Pinned | None) -> None:
        self.caller = caller
        self.scope = caller.scope
        self.pinned = pinned
        self.catalog = Catalog(self.repos, self.resolvers, self._snapshots, caller)
        self._checked: dict[str, Freshness] = {}
        self._suspects: list[Locator] = []

    @property
    def ledger(self) -> Ledger:
        """What the calling worker or task was served; outside a task, what the conversation was."""
        key = self.caller.worker or (self.caller.task and self._task_key)
        return self._task_ledgers.of(key) if key else self.connection_ledger

    def forget_served(self) -> None:
        """Empty the task's ledger, since the model may have lost all that it was sent."""
        self._task_ledgers.drop(self._task_key)

    @property
    def _task_key(self) -> str:
        """A subagent that is handed a task's id has not been sent what its lead was."""
        return f"{self.caller.task} {self.connection_ledger.name}"

    def batch(self, locators: Iterable[str]) -> AbstractContextManager[None]:
        """A block within which the outside items among `locators` are fetched side by side, and once each."""
        return self.resolvers.batch(locators, self.scope)

    def read(self, text: str) -> tuple[Passage, Freshness]:
        """Today's text under a locator however it was written, with its trust, and how the asked version stands."""
        passage, freshness = self.catalog.read(text)
        return self.rules.label(passage, self.scope), freshness

    def open(self, locator: Locator | str | None) -> Passage | None:
        """Today's text under exactly this printed locator, if there is any."""
        if not locator:
            return None
        try:
            place = parse_locator(locator) if isinstance(locator, str) else locator
            return self.rules.label(self.catalog.open(place.bare()), self.scope)
        except WaypostError:
            return None

    def check(self, locator: str) -> Freshness:
        """How a versioned locator stands today."""
        if locator not in self._checked:
            checkpoint()
            self._checked[locator] = self.catalog.check(locator)
        return self._checked[locator]

    def take_changes(self, apart_from: Collection[str] = ()) -> list[Locator]:
        """The served spans that have changed since this was last asked. Each is returned only once."""
        watchlist = self.ledger.watchlist
        self._suspects = watchlist.suspects()
        changed = [each for each in self._suspects if not self.check(str(each)).holds]
        watchlist.drop(changed)
        return [each for each in changed if str(each) not in apart_from]

    def take_written_masks(self) -> list[str]:
        """The lines of the files that `take_changes` looked at where a mask was written back. Each is returned once."""
        lines = self.written_masks(dict.fromkeys(each.whole() for each in self._suspects))
        return [line for line in lines if self.ledger.first_time(f"mask {line}")]

    def written_masks(self, files: Iterable[Locator], commit: str = "HEAD") -> list[str]:
        """The locators of the lines on which a mask has taken a credential's place since the commit."""
        repos = {repo.name: repo for repo in self.repos.all()}
        return [
            f"{file.bare()}#L{line}"
            for file in files
            if (repo := repos.get(file.repo))
            for line in written_since(repo.gate, repo.git, file.target, self.scope, "HEAD" if file.repo else commit)
        ]

    def search(self, query: SearchQuery, limit: int | None = None) -> HitList:
        return self._queries.run(query, self.caller, limit)

    def shown(self, paths: Iterable[str]) -> list[str]:
        """The locators of those paths that this caller may know of, in order."""
        files = sorted(map(file_of, paths), key=str)
        return [str(each) for each in files if self.repos.get(each.repo).gate.shows(each.target, self.scope)]

    def why_outdated(self, path: str) -> str:
        """Why the doc at this path is outdated, or nothing."""
        return self.rules.standing(path, self.scope)

    def rules_for(self, passages: Sequence[Passage], first: Sequence[Rule] = ()) -> list[Rule]:
        """The rules that these passages call for, nearest first, after `first`."""
        applying = self.rules.applying(passages, self.scope, self.caller.client, self._config)
        found = {rule.passage.locator: rule for rule in applying}
        # What the client loads by itself is only named, whoever calls for it.
        leading = [
            replace(rule, name_only=found.pop(rule.passage.locator, rule).name_only or rule.name_only) for rule in first
        ]
        return self.as_pinned([*leading, *found.values()])

    def briefing(self, kind: str) -> Briefing:
        return self.rules.briefing(kind, self.scope, self._config)

    def risks(self, passages: Sequence[Passage]) -> list[Risk]:
        return self.rules.risks(passages, self.scope, self._config)

    def as_pinned(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules as they were before a change under review, and none that the change brings."""
        kept = []
        for rule in rules:
            passage = rule.passage
            if not self.pinned or passage.locator.path not in self.pinned.reviewed or passage.locator.repo:
                kept.append(rule)
            elif old := self.open(old_file(passage.locator, self.pinned.base[:12])):
                old = replace(old, source_type="rule", trust=passage.trust, tier=passage.tier)
                kept.append(replace(rule, passage=old))
        return kept

    @property
    def _config(self) -> Config | None:
        return self.pinned.config if self.pinned else None
