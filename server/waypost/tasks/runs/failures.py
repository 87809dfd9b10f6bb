"""Finds the failures in a command's output, and notices when the same one keeps coming."""

import re
from collections.abc import Sequence

from waypost.model.text import clip, plural
from waypost.render.fence import fence
from waypost.tasks.model import Note
from waypost.tasks.runs.commands import command_line
from waypost.tasks.store.runs import Run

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
# Only the start of a line is looked at, so that one huge line cannot stall the patterns.
_LINE_LENGTH = 300
# Twice may be a check that the failure is real.
REPEATED = 3
# Two attempts that share this much of their words are the same one.
_ALIKE = 0.75
_SHOWN = 5


def failing_lines(lines: Sequence[str]) -> list[int]:
    """The numbers, from 0, of the lines that report a failure."""
    return [number for number, line in enumerate(lines) if _FAILURE.search(line[:_LINE_LENGTH])]


def signature(output: str) -> str:
    """What a failure is recognised by: its first cause and last failing line, or else the last line."""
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


def same_failures(runs: Sequence[Run]) -> list[Run]:
    """The runs of the latest command that failed as it has, back to the last time that it passed."""
    found = []
    for run in reversed([run for run in runs if run.argv == runs[-1].argv]):
        if not run.status:
            break
        found.append(run)
    return [run for run in found if run.signature == found[0].signature]


def failing_again(runs: Sequence[Run]) -> str:
    if len(same := same_failures(runs)) < REPEATED:
        return ""
    unedited = len({run.after.id for run in same}) == 1
    return f"The same failure {len(same)} times ({same[0].locator}){', with no edit between' if unedited else ''}."


def going_in_circles(runs: Sequence[Run], attempts: Sequence[Note]) -> str:
    """A warning with what was tried, or nothing."""
    again = failing_again(runs)
    alike = [note for note in attempts if _are_alike(note, attempts[-1])]
    if not again and len(alike) >= REPEATED:
        again = f"The same attempt {len(alike)} times."
    return again and f"{again} Try another cause, or ask the user with a choice. So far:\n{tried(runs, attempts)}"


def tried(runs: Sequence[Run], attempts: Sequence[Note]) -> str:
    """The latest different attempts and failures, fenced; or nothing."""
    groups: list[list[Note]] = []
    for note in reversed(attempts):
        if group := next((each for each in groups if _are_alike(each[0], note)), None):
            group.append(note)
        elif len(groups) < _SHOWN:
            groups.append([note])
    rows = [f"{each[0].id} attempt{_times(len(each))}: {clip(each[0].text, 200)}" for each in reversed(groups)]
    if same := same_failures(runs):
        command = clip(command_line(same[0].argv), 100)
        rows.append(f"{same[0].locator} {command} failed{_times(len(same))}: {clip(same[0].signature, 200)}")
    return fence("\n".join(row.replace("\n", " ") for row in rows)) if rows else ""


def _times(count: int) -> str:
    return f" ({plural(count, 'time')})" if count > 1 else ""


def _are_alike(one: Note, other: Note) -> bool:
    first, second = (set(re.findall(r"[^\W\d]+", note.text.lower())) for note in (one, other))
    return len(first & second) >= _ALIKE * len(first | second)
