"""Builds one reply within its budget, and records what it delivered."""

import os
from collections.abc import Hashable, Iterable, Sequence

from waypost.guide.rules.selection import Rule
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, Locator
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fit import Piece, fit
from waypost.replies.reader import Reader
from waypost.replies.rule_texts import MAX_RULE_TOKENS, rule_texts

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
        self.delivered: list[Evidence] = []
        """Once it is finished, what its text holds."""
        self.request: Hashable = None
        """What was searched for, so that the same search again is not told that it has the code already."""
        self._notices = [heading]
        self._body: list[str] = []
        self._rules: list[str] = []
        self._next_step = next_step
        self._pieces: list[tuple[Piece, str]] = []
        self._rule_pieces: list[tuple[Piece, str]] = []
        self._described_rules: list[tuple[Piece, str]] = []

    def notice(self, *lines: str) -> None:
        """Add lines of Waypost's own ahead of all evidence. One that does not fit is dropped."""
        self._notices += filter(self._take, lines)

    def say(self, *lines: str) -> None:
        """Add lines to the body. One that does not fit is dropped."""
        self._body += filter(self._take, lines)

    def put(self, piece: Piece | None, why: str) -> bool:
        """Add a piece of evidence to the body, and return whether it fitted. One with no text is only recorded."""
        if not piece or (piece.text and not self._take(piece.text)):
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
        if written := self.reader.take_written_masks():
            sentence = "[masked] was written over a credential. Restore the value from git, or ask the user: {}".format
            self.notice(with_names(sentence, written, share) or sentence("see git:diff"))
        reader, config = self.reader, self.reader.repos.main.configs.at()
        if config.problems and not reader.scope.confined and reader.ledger.first_time(config.key) and not with_map:
            sentence = "The config has a mistake; run waypost doctor. {}".format
            self.notice(with_names(sentence, config.problems[:1], share) or sentence(""))

    def add_rules(self, rules: Sequence[Rule]) -> None:
        """Name every rule, and give the text of those that are due, within a quarter of the budget."""
        share = self.budget.part(4).within(MAX_RULE_TOKENS).inside(self.room)
        texts = rule_texts(rules, self.reader.ledger, share, in_task=bool(self.reader.caller.task))
        self._rule_pieces += texts.sent
        self._described_rules += texts.described
        self._rules += filter(self._take, (*(piece.text for piece, _ in texts.sent), *texts.lines))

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
        reader, ledger = self.reader, self.reader.ledger
        folded = [piece.passage for piece, _ in pieces if piece.kept]
        reader.catalog.remember(*folded, *(part for piece, _ in pieces for part in (piece.for_programs or piece).parts))
        for piece, _ in pieces:
            if piece.passage.trust == "rule" and not (piece.rest or piece.view or piece.kept):
                ledger.rule_was_sent(str(piece.passage.versioned), "whole")
        self.watch(piece.passage.versioned for piece, _ in pieces)
        ledger.lines_were_sent(self.request, (line for piece, _ in pieces if piece.text for line in piece.sent_lines))
        self.delivered = [each for piece, why in pieces for each in piece.evidence(reader.scope, why)]
        ledger.record(self.delivered, self.budget.tokens - self.room.tokens)
        evidence = self.delivered
        if self._described_rules or any(piece.for_programs for piece, _ in pieces):
            fields = [(piece.for_programs or piece, why) for piece, why in (*pieces, *self._described_rules)]
            evidence = [each for piece, why in fields for each in piece.evidence(reader.scope, why)]
        return "\n".join(filter(None, (*self._notices, *parts))), tuple(evidence)

    def _take(self, text: str) -> bool:
        """Take the room for `text`, if there is any text and it fits."""
        if not (text and self.room.fits(text)):
            return False
        self.room = self.room.after(text)
        return True
