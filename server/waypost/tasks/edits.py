"""What a task has edited: the lines that it wrote, and the files that no decision planned."""

from collections.abc import Iterator

from waypost.model.diffing import alignment
from waypost.model.evidence import Passage
from waypost.model.locator import Lines
from waypost.model.text import split_lines
from waypost.tasks.case import Case
from waypost.tasks.places import file_of, old_file, unread_file

# Each file costs two calls to git. A larger change is mechanical, and its other files are judged by their paths.
_MAX_COMPARED_FILES = 30


def hunks(case: Case) -> Iterator[Passage]:
    """The lines that the task's own edits have added or changed."""
    planned = [file_of(path) for path in sorted(case.edited) if case.journal.plans(path)]
    for position, file in enumerate(planned):
        yield unread_file(file.path)
        head = case.states[case.task.start].trees[file.repo].head
        if not head or position >= _MAX_COMPARED_FILES or not (today := case.open(file)):
            continue
        before, lines = case.open(old_file(file, head)), split_lines(today.text)
        for step, _, _, start, end in alignment(split_lines(before.text if before else ""), lines):
            if step != "equal" and end > start:
                span = Lines(start + 1, end)
                yield Passage(file.over(span), "\n".join(lines[start:end]), "code", "source", ranges=(span,))


def unplanned(case: Case) -> list[str]:
    """Uncommitted edits outside `touches`. Once flagged, one stays so until it is undone or adopted."""
    journal = case.journal
    return sorted(
        path
        for path in case.edited - journal.adopted
        if (path in case.task.flagged or (path in case.now.dirty and not journal.plans(path))) and case.shown([path])
    )
