"""Finds the failures in a command's output."""

import re
from collections.abc import Sequence

from waypost.model.text import clip

# An exception whose name does not say so, by its module; and the Go compiler, which never says "error".
_UNANNOUNCED = r"^(?:INTERNALERROR> )?(?:\w+\.)+[A-Z]\w+: |^\S+\.go:\d+:\d+: "
_FAILURE = re.compile(
    r"^E {2,}|^\s*(?:--- )?FAIL|^\s*not ok\b|^ERROR\b|^Traceback|^\s*[✗✕✖×●] |^panic:|panicked at|\bFAILED\b"
    r"|^_{3,} .+ _{3,}$|\b(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?:|\w(?:Error|Exception)(?::|$)|^\s*\d+\) \S"
    rf"|^\s*(?:Failure|Error):|Segmentation fault|\[ERROR\]|\bassert(?:ion)? failed|{_UNANNOUNCED}"
)
_CAUSE = re.compile(rf"^E {{2,}}|\w(?:Error|Exception)\b|\berror\b.*:|^panic:|panicked at|{_UNANNOUNCED}")
# Times, addresses, temporary folders and line numbers differ between two runs of one failure.
_INCIDENTAL = re.compile(
    r"0x[0-9a-f]+|\b\d+(?:\.\d+)?\s?m?s\b|\d\d:\d\d:\d\d[.,\d]*|\S*[/\\](?:tmp|Temp)[/\\]\S+|(?<=:)\d+|(?<=line )\d+"
)
_TERMINAL = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Only the start of a line is looked at, so that one huge line cannot stall the patterns.
_LINE_LENGTH = 300


def plain(output: str) -> str:
    """As a terminal would leave it: no colours, and of a progress bar only its last state."""
    lines = _TERMINAL.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def failing_lines(lines: Sequence[str]) -> list[int]:
    """Counted from 0."""
    return [number for number, line in enumerate(lines) if _FAILURE.search(line[:_LINE_LENGTH])]


def signature(output: str) -> str:
    """The first cause and the last failure; or, where nothing looks like one, the last line."""
    lines = [line[:_LINE_LENGTH] for line in output.split("\n") if line.strip()]
    failing = [lines[number] for number in failing_lines(lines)]
    chosen = (
        [next((line for line in failing if _CAUSE.search(line)), failing[0]), failing[-1]] if failing else lines[-1:]
    )
    return clip(" | ".join(" ".join(_INCIDENTAL.sub("…", line).split()) for line in dict.fromkeys(chosen)), 400)


def extract(lines: Sequence[str], failures: int, context: int, tail: int) -> str:
    """The first failures and the last lines, each part under the range that reads it and what lies around it."""
    kept = set(range(max(0, len(lines) - tail), len(lines)))
    for number in failing_lines(lines)[:failures]:
        # What was expected, and what came instead, mostly follows the line that says that it failed.
        kept.update(range(max(0, number - context // 4), min(len(lines), number + context + 1)))
    parts: list[list[int]] = []
    for number in sorted(kept):
        if parts and parts[-1][-1] == number - 1:
            parts[-1].append(number)
        else:
            parts.append([number])
    rows = ([f"#L{part[0] + 1}-{part[-1] + 1}", *(clip(lines[each], _LINE_LENGTH) for each in part)] for part in parts)
    return "\n".join(row for part in rows for row in part)
