"""Puts a task's reply together within its budget: goal and rules first, evidence next, the next step last."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from waypost.guide.rules.rules import Rule
from waypost.light.reply import Reply
from waypost.model.evidence import Evidence, Passage
from waypost.render.budget import Budget
from waypost.render.fit import Piece, fit
from waypost.tasks.case import Case
from waypost.tasks.pinning import PinnedRules
from waypost.tasks.seams import Offer


class Pack:
    def __init__(self, case: Case, budget: Budget, heading: str, next_step: str) -> None:
        """The heading and the next step are always said."""
        self._case = case
        self._budget = budget
        self._opening = [heading]
        self._next_step = next_step
        self._rules: tuple[str, tuple[Evidence, ...]] = "", ()
        self._body = Reply(case.desk, case.caller, budget.after(heading, next_step))

    @property
    def room(self) -> Budget:
        return self._body.room

    def open_with(self, *lines: str) -> None:
        """Lines ahead of the rules. One that does not fit is dropped."""
        for line in lines:
            if line and self.room.fits(line):
                self._opening.append(line)
                self._take(line)

    def bring_rules(self, passages: Sequence[Passage], first: Sequence[Rule] = ()) -> None:
        case = self._case
        desk = replace(case.desk, rules=PinnedRules(case.desk.repos, case.config, case.as_pinned, first))
        reply = Reply(desk, case.caller, self._budget.within(4 * self.room.tokens))
        reply.bring_rules(passages)
        if self.room.fits((rules := reply.finish())[0]):
            self._rules = rules
            self._take(rules[0])

    def say(self, *lines: str) -> None:
        """Lines among the evidence. One that does not fit is dropped."""
        for line in lines:
            if line and self.room.fits(line):
                self._body.add(line)

    def put(self, piece: Piece | None, why: str) -> bool:
        if not (piece and self.room.fits(piece.text)):
            return False
        self._body.put(piece, why)
        return True

    def offer(self, offers: Iterable[Offer], share: Budget) -> None:
        for each in offers:
            if (piece := fit(each.passage, share)) and self.put(piece, each.why):
                share = share.after(piece.text)

    def finish(self) -> tuple[str, tuple[Evidence, ...]]:
        body, evidence = self._body.finish()
        parts = (*self._opening, self._rules[0], body, self._next_step)
        return "\n".join(filter(None, parts)), (*self._rules[1], *evidence)

    def _take(self, text: str) -> None:
        self._body.room = self.room.after(text)
