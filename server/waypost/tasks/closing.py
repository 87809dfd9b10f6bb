"""What closing notes are spared: those that come with `done`, when the edits are made and can speak for themselves."""

from collections.abc import Iterable, Sequence

from waypost.config.settings import CONFIG_NAMES
from waypost.model.diffing import alignment
from waypost.model.evidence import Passage
from waypost.model.locator import escape, file_of, old_file
from waypost.model.text import split_lines
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits

# An edit outside `touches` is small, and adopted with the closing note, up to this many files and changed lines.
SMALL_FILES, SMALL_LINES = 3, 20
_CITED_DIFFS = 3


def own_edits(reader: Reader, edits: Edits, *, closing: bool) -> set[str]:
    """The files that the agent wrote, and so knows without being served them. None came in through HEAD.

    Before the close, that is known only of an edit on which it has run a command.
    """
    if len(edits.task.record.stages) == 1 or not (closing or edits.task.runs):
        return set()
    own = edits.edited - Drift(reader, edits).arrivals(edits.start).keys()
    if not closing:
        own -= edits.changed_since(edits.task.runs[-1].after)
    return {path for path in own if reader.shown([path])}


def proof_of_work(reader: Reader, edits: Edits, paths: Iterable[str]) -> list[Passage]:
    """The evidence of a closing note that cites none: the run that has just passed, or else these files' diffs."""
    task = edits.task
    for run in reversed(task.runs_shown_to(reader.scope)):
        if not edits.is_current(run):
            break
        if task.result_of(run).outcome == "passed" and (passage := reader.open(run.locator)):
            return [passage]
    found = []
    for file in map(file_of, sorted(paths)[:_CITED_DIFFS]):
        diff = edits.diff_locator(file.repo)
        found.append(reader.open(f"{diff}{'&' if '?' in diff else '?'}in={escape(file.target)}" if diff else file))
    return [each for each in found if each]


def are_small(reader: Reader, edits: Edits, paths: Sequence[str]) -> bool:
    """Whether these edits are few and short. One that cannot be shown is not, nor one to the config or a rule."""
    anchored = {each.place.path for each in edits.task.record.anchors}
    if len(paths) > SMALL_FILES or any(path in anchored or path.rpartition("/")[2] in CONFIG_NAMES for path in paths):
        return False
    lines = 0
    for file in map(file_of, paths):
        head = edits.start.trees[file.repo].head
        old, new = reader.open(old_file(file, head)) if head else None, reader.open(file)
        existed = edits.worktrees.committed(file.repo, head, [file.target])[file.target]
        if not (head and new) or (existed and not old):
            return False
        steps = alignment(split_lines(old.text if old else ""), split_lines(new.text))
        lines += sum(max(a2 - a1, b2 - b1) for step, a1, a2, b1, b2 in steps if step != "equal")
    return lines <= SMALL_LINES
