"""One reply as it is put together: its remarks, its rules, and the record of what it delivered."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from waypost.guide.rules.rules import Rule, Rules
from waypost.light.caller import Caller
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, Locator
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fit import Piece, fit
from waypost.render.tokens import count_tokens
from waypost.sources.catalog import Catalog
from waypost.sources.repo import Repos

# A rule cut shorter than this says nothing, so it is named instead and comes with a later read.
_MIN_RULE_TOKENS = 30
# What the entry map leaves of its 800 tokens.
_BESIDE_MAP_TOKENS = 45


@dataclass(frozen=True)
class Desk:
    """The parts that every reply draws on."""

    repos: Repos
    catalog: Catalog
    rules: Rules


class Reply:
    def __init__(self, desk: Desk, caller: Caller, budget: Budget) -> None:
        self.desk = desk
        self.caller = caller
        self.budget = budget
        self.room = budget.after(caller.footer)
        """What is left of the budget."""
        self._opening: list[str] = []
        self._body: list[str] = []
        self._closing: list[str] = []
        self._pieces: list[tuple[Piece, str]] = []
        self._rules: list[tuple[Piece, str]] = []

    def remark(self, line: str) -> None:
        """A line of Waypost's own, ahead of all evidence. It is dropped if there is no room."""
        if line and self.room.fits(line):
            self._opening.append(line)
            self.room = self.room.after(line)

    def add(self, text: str) -> None:
        """Text that the caller has fitted to `room`."""
        self._body.append(text)
        self.room = self.room.after(text)

    def put(self, piece: Piece, why: str) -> None:
        """The same, for a piece of evidence."""
        self.add(piece.text)
        self._pieces.append((piece, self.caller.why or why))

    def announce_changes(self, apart_from: Iterable[str] = (), *, with_map: bool = False) -> None:
        """Say, once, what has changed since it was served, and what is wrong with the config unless a map will."""
        ledger, scope = self.caller.ledger, self.caller.scope
        changed = [each for each in ledger.watchlist.suspects() if not self.desk.catalog.check(str(each), scope).holds]
        ledger.watchlist.drop(changed)
        asked = set(apart_from)
        news = (each for each in changed if str(each) not in asked and not self.caller.escort.has_edited(each.path))
        # A hit's line may have moved as well as changed, so its file is named and not its old number.
        names = (str(each.whole() if each.lines else each.bare()) for each in news)
        sentence = "Changed since served, read again: {}".format
        share = self.budget.part(4).within(_BESIDE_MAP_TOKENS if with_map else self.budget.tokens)
        if listed := list(dict.fromkeys(names)):
            self.remark(with_names(sentence, listed, share) or "Earlier evidence has changed: call check_freshness.")
        config = self.desk.repos.main.configs.at()
        if config.problems and not scope.confined and ledger.first_time(config.key) and not with_map:
            sentence = "The config has a mistake; run waypost doctor. {}".format
            self.remark(with_names(sentence, config.problems[:1], share) or sentence(""))

    def bring_rules(self, passages: Sequence[Passage]) -> None:
        """Name every rule that applies, and give the text of those that are due, within a quarter of the budget."""
        rules = self.desk.rules.applying(passages, self.caller.scope, self.caller.client)
        named = {str(rule.passage.versioned): rule for rule in rules if rule.passage.trust == "rule"}
        lapsed = [_mention(rule) for rule in rules if rule.passage.trust != "rule"]
        share = self.budget.part(4)
        lapsed_line = with_names("Rules that no longer hold: {}".format, lapsed, share.part(2 if named else 1))
        share = share.after(lapsed_line)
        sentence = "Rules that apply: {}".format
        due = [key for key, rule in named.items() if not rule.name_only and self.caller.ledger.rule_is_due(key)]
        for locator in due:
            rule = named[locator]
            # The nearest rule keeps at least half of the share, however many others there are to name.
            others = [_mention(each) for each in named.values() if each is not rule]
            room = share.after(with_names(sentence, others, share.part(2)))
            piece = fit(rule.passage, room)
            if not piece or (piece.rest and count_tokens(piece.passage.text) < _MIN_RULE_TOKENS):
                break
            self._closing.append(piece.text)
            self._rules.append((piece, rule.why))
            self.caller.ledger.rule_was_sent(locator)
            share = share.after(piece.text)
            del named[locator]
        named_line = with_names(sentence, [_mention(each) for each in named.values()], share)
        self._closing += filter(None, (named_line, lapsed_line))
        self.room = self.room.after(*self._closing)

    def watch(self, locators: Iterable[Locator], *, listed: bool = False) -> None:
        by_file: dict[Locator, list[Locator]] = {}
        for each in locators:
            if each.scheme == FILE and not each.target.endswith("/") and each.target != ".":
                by_file.setdefault(each.whole(), []).append(each)
        for file, spans in by_file.items():
            path = os.path.join(self.desk.repos.get(file.repo).root, file.target)
            self.caller.ledger.watchlist.add(path, spans, listed=listed)

    def finish(self) -> tuple[str, tuple[Evidence, ...]]:
        """The text and its evidence. Only now, when it is delivered, does any of it enter the ledger."""
        pieces = [*self._pieces, *self._rules]
        evidence = tuple(piece.evidence(self.caller.scope, why) for piece, why in pieces)
        for piece, _ in pieces:
            self.desk.catalog.remember(piece.passage, self.caller.scope)
        self.watch(piece.passage.versioned for piece, _ in pieces)
        self.caller.ledger.record(evidence, self.budget.tokens - self.room.tokens)
        return "\n".join((*self._opening, *self._body, *self._closing)), evidence


def _mention(rule: Rule) -> str:
    flags = rule.passage.flags
    return f"{rule.passage.versioned}" + (f" ({'; '.join(flags)})" if flags else "")
