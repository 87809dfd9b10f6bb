"""Builds one reply within its budget, and records what it delivered."""

import os
from collections.abc import Iterable, Sequence

from waypost.guide.rules.selection import Rule
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, Locator
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fit import Piece, fit
from waypost.render.tokens import count_tokens
from waypost.replies.reader import Reader

# A rule cut shorter than this says nothing, so it is named instead and comes with a later read.
_MIN_RULE_TOKENS = 30
# What the entry map leaves of its 800 tokens.
_BESIDE_MAP_TOKENS = 45


class Reply:
    """Its parts are a heading, notices, a body, rules and a next step. With a next step, rules precede the body."""

    def __init__(self, reader: Reader, budget: Budget, heading: str = "", next_step: str = "") -> None:
        """The heading and the next step are always said."""
        self.reader = reader
        self.budget = budget
        self.room = budget.after(reader.caller.footer, heading, next_step)
        """What is left of the budget."""
        self.outdated: list[str] = []
        """The outdated docs among the hits that it lists."""
        self._notices = [heading]
        self._body: list[str] = []
        self._rules: list[str] = []
        self._next_step = next_step
        self._pieces: list[tuple[Piece, str]] = []
        self._rule_pieces: list[tuple[Piece, str]] = []

    def notice(self, *lines: str) -> None:
        """Add lines of Waypost's own ahead of all evidence. One that does not fit is dropped."""
        self._notices += filter(self._take, lines)

    def say(self, *lines: str) -> None:
        """Add lines to the body. One that does not fit is dropped."""
        self._body += filter(self._take, lines)

    def put(self, piece: Piece | None, why: str) -> bool:
        """Add a piece of evidence to the body, and return whether it fitted."""
        if not (piece and self._take(piece.text)):
            return False
        self._body.append(piece.text)
        self._pieces.append((piece, self.reader.caller.why or why))
        return True

    def offer(self, passages: Iterable[tuple[Passage, str]], share: Budget) -> None:
        """Add as many of these passages as fit in `share`. Each comes with its reason."""
        for passage, why in passages:
            if (piece := fit(passage, share)) and self.put(piece, why):
                share = share.after(piece.text)

    def announce(self, changed: Iterable[Locator], *, with_map: bool = False) -> None:
        """Say what has changed since it was served; and once, what is wrong with the config, unless a map will."""
        # A hit's line may have moved as well as changed, so its file is named and not its old number.
        names = list(dict.fromkeys(str(each.whole() if each.lines else each.bare()) for each in changed))
        share = self.budget.part(4).within(_BESIDE_MAP_TOKENS if with_map else self.budget.tokens)
        if names:
            listed = with_names("Changed since served, read again: {}".format, names, share)
            self.notice(listed or "Earlier evidence has changed: call check_freshness.")
        reader, config = self.reader, self.reader.repos.main.configs.at()
        if config.problems and not reader.scope.confined and reader.ledger.first_time(config.key) and not with_map:
            sentence = "The config has a mistake; run waypost doctor. {}".format
            self.notice(with_names(sentence, config.problems[:1], share) or sentence(""))

    def add_rules(self, rules: Sequence[Rule]) -> None:
        """Name every rule, and give the text of those that are due, within a quarter of the budget."""
        ledger, share = self.reader.ledger, self.budget.part(4).inside(self.room)
        named = {str(rule.passage.versioned): rule for rule in rules if rule.passage.trust == "rule"}
        lapsed = [_mention(rule) for rule in rules if rule.passage.trust != "rule"]
        lapsed_line = with_names("Rules that no longer hold: {}".format, lapsed, share.part(2 if named else 1))
        share = share.after(lapsed_line)
        sentence, texts = "Rules that apply: {}".format, []
        for locator in [key for key, rule in named.items() if not rule.name_only and ledger.rule_is_due(key)]:
            rule = named[locator]
            # The nearest rule keeps at least half of the share, however many others there are to name.
            others = [_mention(each) for each in named.values() if each is not rule]
            piece = fit(rule.passage, share.after(with_names(sentence, others, share.part(2))))
            if not piece or (piece.rest and count_tokens(piece.passage.text) < _MIN_RULE_TOKENS):
                break
            texts.append(piece.text)
            self._rule_pieces.append((piece, rule.why))
            ledger.rule_was_sent(locator)
            share = share.after(piece.text)
            del named[locator]
        named_line = with_names(sentence, [_mention(each) for each in named.values()], share)
        self._rules += filter(self._take, (*texts, named_line, lapsed_line))

    def watch(self, locators: Iterable[Locator], *, listed: bool = False) -> None:
        """Look out for changes to these spans. `listed` ones were only named, as hits."""
        by_file: dict[Locator, list[Locator]] = {}
        for each in locators:
            if each.scheme == FILE and not each.target.endswith("/") and each.target != ".":
                by_file.setdefault(each.whole(), []).append(each)
        for file, spans in by_file.items():
            path = os.path.join(self.reader.repos.get(file.repo).root, file.target)
            self.reader.ledger.watchlist.add(path, spans, listed=listed)

    def finish(self) -> tuple[str, tuple[Evidence, ...]]:
        """Return the text and its evidence. Only now, when it is delivered, does any of it enter the ledger."""
        if self._next_step:
            parts, pieces = (*self._rules, *self._body, self._next_step), (*self._rule_pieces, *self._pieces)
        else:
            parts, pieces = (*self._body, *self._rules), (*self._pieces, *self._rule_pieces)
        evidence = tuple(piece.evidence(self.reader.scope, why) for piece, why in pieces)
        for piece, _ in pieces:
            self.reader.catalog.remember(piece.passage)
        self.watch(piece.passage.versioned for piece, _ in pieces)
        self.reader.ledger.record(evidence, self.budget.tokens - self.room.tokens)
        return "\n".join(filter(None, (*self._notices, *parts))), evidence

    def _take(self, text: str) -> bool:
        """Take the room for `text`, if there is any text and it fits."""
        if not (text and self.room.fits(text)):
            return False
        self.room = self.room.after(text)
        return True


def _mention(rule: Rule) -> str:
    flags = rule.passage.flags
    return f"{rule.passage.versioned}" + (f" ({'; '.join(flags)})" if flags else "")
