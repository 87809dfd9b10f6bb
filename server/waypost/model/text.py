"""The one line model, and the version of a text."""

from dataclasses import dataclass
from functools import cached_property

import xxhash

# Eight hex digits cost about five tokens, and miss a change once in four billion.
SHORT_VERSION = 8
# What stands in a text where a credential stood.
MASK = "[masked]"
# A long text is worked on in pieces of this size, since fresh memory for a copy of it costs more than the work.
PIECE = 1 << 17


def split_lines(text: str) -> list[str]:
    """The lines of `text` without their ends. Only LF ends a line: a form feed or U+2028 does not."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def keep_lines(text: str) -> list[str]:
    """The lines of `text` with their ends, so that joining them gives `text` back."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def version_of(text: str, length: int | None = None) -> str:
    """All sixteen hex digits of the xxh3-64 of the text, or of its first `length` characters."""
    if len(text) <= PIECE:
        return xxhash.xxh3_64_hexdigest(text[:length].encode("utf-8", "replace"))
    digest, end = xxhash.xxh3_64(), len(text) if length is None else length
    for start in range(0, end, PIECE):
        digest.update(text[start : min(end, start + PIECE)].encode("utf-8", "replace"))
    return digest.hexdigest()


def encodable(text: str) -> str:
    """Without the lone surrogates that odd file names and JSON escapes bring, which no encoding can carry."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def clip(text: str, length: int) -> str:
    """`text`, or its start and an ellipsis where it is longer than `length`."""
    return text if len(text) <= length else text[: length - 1] + "…"


def and_more(count: int) -> str:
    """` and 3 more`, to follow a list that was cut; or nothing."""
    return f" and {count} more" if count > 0 else ""


def plural(count: int, noun: str) -> str:
    """`1 file`, `2 files`, `3 matches`."""
    if count == 1:
        return f"1 {noun}"
    if noun.endswith(("ch", "s")):
        return f"{count} {noun}es"
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{count} {noun[:-1]}ies"
    return f"{count} {noun}s"


@dataclass(frozen=True)
class Document:
    path: str
    """Relative to its repository's root, with forward slashes, spelled as on disk."""
    text: str
    version: str
    """`version_of(text)`."""
    flags: tuple[str, ...] = ()
    """How the file differs from `text`: `CRLF`, `utf-16`."""
    written_masks: tuple[int, ...] = ()
    """The lines on which the file itself holds `MASK`, which no masking put there."""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @property
    def is_masked(self) -> bool:
        """Whether masking hid some of the file. A mask on a line where the file has one of its own is not counted."""
        if not self.written_masks:
            return MASK in self.text
        return sum(MASK in line for line in self.lines) > len(self.written_masks)

    def span(self, start: int, end: int) -> str:
        """Lines `start` to `end`, counted from 1, with their line ends."""
        lines = self.lines[start - 1 : end]
        unended = not lines or (end >= len(self.lines) and not self.text.endswith("\n"))
        return "\n".join(lines) + ("" if unended else "\n")
