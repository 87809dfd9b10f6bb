"""Finds the conditions under which a function is left before it comes to a line."""

import re
from collections.abc import Sequence

from waypost.model.folding import head_of, indent_of, kinds_of

_OPENS = re.compile(r"(?:if|unless|guard)\b|let .*\belse\b")
_LEAVES = r"(return|raise|throw|continue|break|next|goto|panic|bail)\b"
_LEAVES_FIRST, _LEAVES_LATER = re.compile(_LEAVES), re.compile(rf"[):{{]\s*{_LEAVES}")
_LEAVES_IF = re.compile(rf"{_LEAVES}.* (?:if|unless) ")
# Nearly every line of Go is followed by one, and it says only that the line before worked.
_PASSES_ERROR_ON = re.compile(r"\b\w*[eE]rr\w* != nil\s*\{$")
_LINE_LENGTH = 400


def early_exits(lines: Sequence[str], first: int, line: int) -> dict[int, str]:
    """The lines of the conditions that lead away before `line`, in the function that starts at `first`.

    The last line of each condition has the word that leaves, such as `return`, unless that word is on the line.
    """
    kinds = kinds_of(lines[first - 1 : line])
    code = [number for number, kind in enumerate(kinds, first) if kind not in ("blank", "comment", "closer")]
    exits: dict[int, str] = {}
    floor, depth = indent_of(lines[first - 1]), indent_of(lines[line - 1])
    for position in reversed(range(1, len(code) - 1)):
        number = code[position]
        text, indent = lines[number - 1][:_LINE_LENGTH].strip(), indent_of(lines[number - 1])
        if floor < indent < depth:
            depth = indent
            continue
        if indent != depth or _PASSES_ERROR_ON.search(text):
            continue
        if _LEAVES_IF.match(text) or (_OPENS.match(text) and _LEAVES_LATER.search(text)):
            exits[number] = ""
        elif _OPENS.match(text):
            head = head_of(lines, number, line - 1)
            if word := _last_word(lines, [each for each in code[position:] if each > head[-1]], depth):
                exits |= dict.fromkeys(head, "") | {head[-1]: word}
    return exits


def _last_word(lines: Sequence[str], following: Sequence[int], depth: int) -> str:
    """The word with which the block on these lines leaves, if it does and ends before the last of them."""
    end = next((at for at, number in enumerate(following) if indent_of(lines[number - 1]) <= depth), 0)
    block = [lines[number - 1] for number in following[:end]]
    statements = [text for text in block if indent_of(text) == indent_of(block[0])]
    found = _LEAVES_FIRST.match(statements[-1].strip()) if statements else None
    return found[1] if found else ""
