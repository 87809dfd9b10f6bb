"""Writes a finished task's steps as a draft procedure, for the team to edit and commit."""

import re
from collections.abc import Iterable, Iterator

from waypost.memory.extraction import passing_commands
from waypost.model.errors import Invalid
from waypost.model.locator import FILE, file_of
from waypost.replies.reader import Reader
from waypost.tasks.model import Note
from waypost.tasks.redaction import Redactor
from waypost.tasks.runs.commands import command_line
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import short_goal

_MARKUP = re.compile(r"[\\`*\[\]<>]")


def draft_procedure(reader: Reader, task: TaskView) -> str:
    """The task's steps as Markdown. Its `status: draft` keeps it from binding anyone until that is taken out."""
    journal, redactor = task.journal, Redactor(reader.repos, reader.scope)
    if task.record.status != "done":
        raise Invalid(
            f"Task {task.id} is {task.record.status}. Only one that is done has steps that are known to work."
        )

    def shown(notes: Iterable[Note]) -> list[Note]:
        return [note for note in notes if redactor.shows_note(note)]

    def steps() -> Iterator[str]:
        cited = (each.place for note in shown(journal.of("fact", "decision")) for each in note.evidence)
        if places := dict.fromkeys(str(each.bare()) for each in cited if each.scheme in (FILE, "query")):
            yield f"Read {', '.join(map(_code, places))}."
        yield from (
            f"Ask the user: {_prose(note.text)}" for note in shown(journal.notes.values()) if note.kind == "choice"
        )
        for note in shown(journal.of("decision")):
            files = ", ".join(_code(str(file_of(each)) if "*" not in each else each) for each in note.touches)
            yield f"Change {files}: {_prose(note.text)}" if files else _prose(note.text)
        commands = (command_line(run.argv) for run in passing_commands(task.own_runs(reader.scope)))
        yield from (f"Run {_code(f'waypost run -- {each}')}." for each in commands if not redactor.names_denied(each))
        yield from (f"Show that this holds: {_prose(redactor.text(each))}" for each in journal.acceptance.values())

    lines = ["---", "status: draft", "---", f"# {_prose(redactor.text(short_goal(task.record)))}", ""]
    lines += [f"{number}. {step}" for number, step in enumerate(steps(), 1)]
    if attempts := shown(journal.of("attempt")):
        lines += ["", "## What was tried on the way", "", *(f"- {_prose(note.text)}" for note in attempts)]
    return "\n".join(lines)


def _prose(text: str) -> str:
    """The text as one line with no markup: a note must not add headings, links or hidden comments to a rule."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(ticks) > 1 else ""
    return "".join((ticks, padding, text.replace("\n", " "), padding, ticks))
