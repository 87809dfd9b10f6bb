"""How much room a reply has, and how much of a text fits in it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from waypost.model.errors import Invalid
from waypost.render.tokens import count_tokens

MIN_BUDGET = 200
MAX_BUDGET = 10_000
DEFAULT_BUDGET = 2_000
# Some clients cut the middle out of a reply past 10 KB or 256 lines, so a default reply stays under both.
_DEFAULT_BYTES, _DEFAULT_LINES = 10_000, 250
# Codex cuts any reply at 40 KB.
_MAX_BYTES = 40_000


class Budget(NamedTuple):
    tokens: int
    size: int = _MAX_BYTES
    """In bytes."""
    lines: int = _MAX_BYTES

    @staticmethod
    def asked(tokens: int | None, default: int = DEFAULT_BUDGET) -> "Budget":
        if tokens is None:
            return Budget(default, _DEFAULT_BYTES, _DEFAULT_LINES)
        if not MIN_BUDGET <= tokens <= MAX_BUDGET:
            raise Invalid(f"budget is {MIN_BUDGET} to {MAX_BUDGET} tokens. Pass a number in that range, or omit it.")
        return Budget(tokens)

    def fits(self, text: str) -> bool:
        """Whether `text` and the line end after it fit. Pieces that fit one after another fit when joined."""
        if len(text) >= self.size:
            return False
        size = _size(text)
        if size > self.size or text.count("\n") >= self.lines:
            return False
        return size <= self.tokens or count_tokens(text + "\n") <= self.tokens

    def holds(self, texts: Iterable[str]) -> bool:
        """Whether all of these fit, one after another."""
        left = self.after(*texts)
        return min(left.tokens, left.size, left.lines) >= 0

    def after(self, *texts: str) -> "Budget":
        return self.less(cost_of(texts))

    def with_back(self, text: str) -> "Budget":
        """The room once `text` is taken out again."""
        return self.plus(cost_of([text]))

    def plus(self, other: "Budget") -> "Budget":
        return Budget(self.tokens + other.tokens, self.size + other.size, self.lines + other.lines)

    def less(self, other: "Budget") -> "Budget":
        return Budget(self.tokens - other.tokens, self.size - other.size, self.lines - other.lines)

    def within(self, tokens: int) -> "Budget":
        return Budget(min(self.tokens, tokens), self.size, self.lines)

    def inside(self, other: "Budget") -> "Budget":
        """The room that both have."""
        return Budget(min(self.tokens, other.tokens), min(self.size, other.size), min(self.lines, other.lines))

    def part(self, count: int) -> "Budget":
        """One of `count` even shares."""
        return Budget(self.tokens // count, self.size // count, self.lines // count)

    def most(self, count: int, text_of: Callable[[int], str]) -> int:
        """The largest number up to `count` whose text fits, or 0. The text should grow with the number."""
        if not count or self.fits(text_of(count)):
            return count
        return bisect_left(range(1, count), True, key=lambda number: not self.fits(text_of(number)))


def cost_of(texts: Sequence[str]) -> Budget:
    """The room that these texts take, each on lines of its own."""
    texts = [text for text in texts if text]
    tokens = sum(count_tokens(text + "\n") for text in texts)
    return Budget(tokens, sum(map(_size, texts)), sum(text.count("\n") + 1 for text in texts))


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace")) + 1
