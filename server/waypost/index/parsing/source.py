"""Source code as the bytes that a grammar reads, with the way from an offset to a line."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate


class Source:
    def __init__(self, text: str) -> None:
        self.data = text.encode("utf-8", "replace")
        self._starts = list(accumulate([len(line) + 1 for line in self.data.split(b"\n")], initial=0))
        self.line_at: Callable[[int], int] = partial(bisect_right, self._starts)

    def line_start(self, offset: int) -> int:
        return self._starts[self.line_at(offset) - 1]

    def point(self, offset: int) -> tuple[int, int]:
        """The row and column, from 0."""
        return self.line_at(offset) - 1, offset - self.line_start(offset)

    def trimmed(self, start: int, end: int) -> int:
        """`end`, moved back over white space: some nodes take in the line break that closes them."""
        while end > start + 1 and self.data[end - 1 : end].isspace():
            end -= 1
        return end

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8", "replace")
