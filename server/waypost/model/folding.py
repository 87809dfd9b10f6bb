"""Chooses which lines of a long span to show. It goes by indentation, so it serves any language."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, cast

from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.locator import Lines

LineKind = Literal["blank", "comment", "logging", "closer", "condition", "exit", "call", "other"]

# A condition or a signature that runs over more lines than this is shown by its first ones.
MAX_HEAD_LINES = 6

_COMMENT = lazy_pattern(r"//|#(?![\[!]|(?:if|el|endif|define|include|undef))|/\*|\*(?:\s|/|$)|--\s|<!--")
_QUOTES = lazy_pattern(r"""[rub]?(\"\"\"|\'\'\')""")
_CLOSER = lazy_pattern(r"(?:[)\]}]+[;,)?]*|\{|end|fi|done|esac)$")
_CONDITION = lazy_pattern(
    r"(?:[)}]\s*)?(?:if|else|elif|elsif|elseif|unless|for|foreach|while|until|loop|do|switch|match|case|default|when|"
    r"select|guard|try|catch|except|rescue|finally|ensure|defer|with)\b"
)
# An arm of a match, `let … else {`, and a value that depends on a condition.
_LATE_CONDITION = lazy_pattern(r" =>\s*\{?$| else\s*\{$|= ?(?:if|match)\b")
_BRANCH = lazy_pattern(r"(?:\}\s*)?(?:else|elif|elsif|elseif|catch|except|rescue|finally|ensure|case|default|when)\b")
_EXIT = lazy_pattern(r"(?:return|raise|throw|break|continue|goto|yield|panic|bail|exit|os\.Exit|sys\.exit)\b")
_LOGGING = lazy_pattern(
    r"(?:[\w$]+\.)*_*(?:log|logger|logging|slog|console|LOG|LOGGER|Log|Logger|tracing|warnings)(?:\.|::)\w+!?\(|"
    r"(?:\w+\.)*(?:F?[pP]rint\w*|puts|eprint\w*|debug|info|warn|trace)(?:!|\?\.)?\("
)
_CALL = lazy_pattern(r"[\w>\]!]\(")
_KINDS = {"logging": _LOGGING, "comment": _COMMENT, "closer": _CLOSER, "condition": _CONDITION, "exit": _EXIT}
_OPENING = lazy_pattern("|".join(f"(?P<{kind}>{pattern.pattern})" for kind, pattern in _KINDS.items()))
_CALLED = lazy_pattern(r"(\w*)[>\]!]?\((?<=[\w>\]!]\()")
_BUILDING = lazy_pattern(
    r"if|for|while|switch|append|push(?:_str)?|clone|format|isinstance|len|list|dict|make|Some|Ok|Sprintf|str|"
    r"[jJ]oin|[sS]plit|strip|trim|TrimSpace|(?:to_s|toS|WriteS|S)tring"
)


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def kinds_of(lines: Sequence[str]) -> list[LineKind]:
    """What each line is. A doc string is a comment, and the further lines of a logging call are logging."""
    kinds: list[LineKind] = []
    quotes, unclosed = "", 0
    for line in lines:
        text = line[:400].strip()
        if quotes:
            kind: LineKind = "comment"
            quotes = "" if quotes in text else quotes
        elif text[1:2] in ("'", '"') and (opening := _QUOTES.match(text)):
            kind, quotes = "comment", opening[1] if text.count(opening[1]) == 1 and text != f"{opening[1]})" else ""
        elif (kind := "logging" if unclosed > 0 else _kind_of(text)) == "logging":
            unclosed = 0 if text.endswith((")", ";")) else unclosed + text.count("(") - text.count(")")
        kinds.append(kind)
    return kinds


def _kind_of(text: str) -> LineKind:
    if not text:
        return "blank"
    found = _OPENING.match(text)
    kind = cast("LineKind", found.lastgroup) if found else "call" if "(" in text and _CALL.search(text) else "other"
    is_late = kind in ("call", "other", "exit") and "=" in text and _LATE_CONDITION.search(text)
    return "condition" if is_late else kind


def skeleton(lines: Sequence[str], numbers: Sequence[int], heads: Collection[int]) -> list[set[int]]:
    """Of the lines with these numbers: each of the `heads`, calls and exits, with the conditions that lead to it.

    The most telling come first: the heads, the first call of each name, and then the shallowest. A call that only
    builds a string or a list is left out.
    """
    bones: list[tuple[int, int, set[int]]] = []
    open_blocks: list[tuple[int, set[int]]] = []
    seen: set[str] = set()
    for number, kind in zip(numbers, kinds_of([lines[each - 1] for each in numbers]), strict=True):
        text, depth = lines[number - 1][:400], indent_of(lines[number - 1])
        if kind in ("blank", "comment", "closer"):
            continue
        # A branch keeps its block open: the conditions before an `else` say when it is taken.
        floor = depth + 1 if _BRANCH.match(text.strip()) or text.lstrip()[0] in ")]" else depth
        open_blocks = [each for each in open_blocks if each[0] < floor]
        own = set(head_of(lines, number, numbers[-1])) if number in heads or kind == "condition" else {number}
        called = {name for name in _CALLED.findall(text) if not _BUILDING.fullmatch(name)}
        is_exit = kind == "exit" or (kind == "condition" and _EXIT.search(text))
        if number in heads or is_exit or (called and kind != "logging"):
            rank = 0 if number in heads else 1 if called - seen else 2
            bones.append((rank, len(open_blocks), own.union(*(each for _, each in open_blocks))))
            seen |= called
        if kind == "condition":
            open_blocks.append((depth, own))
    return [each for *_, each in sorted(bones, key=lambda bone: bone[:2])]


def enclosers(lines: Sequence[str], first: int, line: int) -> list[int]:
    """The numbers of the lines that open the blocks around `line`, in the function that starts at `first`.

    An `else` or a `case` comes with the `if` or `switch` that it belongs to. `lines` are those of the whole file.
    """
    floor, depth = indent_of(lines[first - 1]), indent_of(lines[line - 1])
    found: list[int] = []
    seeks_opening = bool(_BRANCH.match(lines[line - 1].strip()))
    for number in range(line - 1, first, -1):
        text, indent = lines[number - 1].strip(), indent_of(lines[number - 1])
        # What stands left of the body is a label, a directive or the inside of a string.
        if indent > depth or indent <= floor or not text or _COMMENT.match(text):
            continue
        if indent == depth and (not seeks_opening or (_CLOSER.match(text) and text != "{")):
            continue
        is_tail = text == "{" or text[0] in ")]"
        if indent < depth or not (is_tail or _BRANCH.match(text)) or re.search(r"\bel(?:se ?|s)?if\b", text):
            found += reversed(head_of(lines, number, line - 1)) if not is_tail else ()
        depth, seeks_opening = indent, is_tail or bool(_BRANCH.match(text))
    return sorted(set(found))


def guards(lines: Sequence[str], first: int, line: int) -> list[int]:
    """Those of the enclosing lines that are conditions or loops, each with the further lines of its condition."""
    heads = (each for each in enclosers(lines, first, line) if _kind_of(lines[each - 1][:400].strip()) == "condition")
    return sorted({number for each in heads for number in head_of(lines, each, line - 1)})


def head_of(lines: Sequence[str], line: int, last: int) -> range:
    """The lines of the condition or signature that begins at `line`: up to where its brackets close."""
    unclosed = 0
    for number in range(line, min(last, line + MAX_HEAD_LINES - 1) + 1):
        text = lines[number - 1].rstrip()
        unclosed += text.count("(") - text.count(")")
        if text.endswith(("{", ":", "=>", " do")) or not (unclosed > 0 or text.endswith(("&&", "||", "\\"))):
            break
    else:
        return range(line, max(line, min(last, line + MAX_HEAD_LINES - 1)) + 1)
    return range(line, number + 1)


def best_lines(gains: Sequence[float], gap: float) -> list[int]:
    """The positions whose gains have the greatest sum, when each run of them costs `gap` more."""
    hidden, shown = 0.0, -gap
    steps = []
    for gain in gains:
        ends, goes_on = shown > hidden, shown >= hidden - gap
        steps.append((ends, goes_on))
        hidden, shown = shown if ends else hidden, (shown if goes_on else hidden - gap) + gain
    chosen, is_shown = [], shown > hidden
    for position in reversed(range(len(gains))):
        if is_shown:
            chosen.append(position)
        is_shown = steps[position][is_shown]
    return chosen[::-1]


def runs_of(numbers: Iterable[int]) -> list[Lines]:
    """The numbers as ranges, in order."""
    runs: list[Lines] = []
    for number in sorted(numbers):
        if runs and runs[-1].end == number - 1:
            runs[-1] = Lines(runs[-1].start, number)
        else:
            runs.append(Lines(number, number))
    return runs
