"""A task's diff, file by file. It is kept when the task ends, since the worktree moves on."""

import json
from contextlib import suppress

from waypost.model.errors import WaypostError
from waypost.model.locator import file_of, qualified
from waypost.model.text import clip, plural
from waypost.replies.reader import Reader
from waypost.sources.changes import diff_since
from waypost.tasks.changes.edits import Edits
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import keep_text

# Further files are only named.
MAX_FILES, MAX_LINES = 100, 400
_LINE_LENGTH = 500


def diffs_of(reader: Reader, edits: Edits) -> dict[str, str]:
    """Each edited file's part of the diff from the task's first commit, by path. Without git, it is empty."""
    found = {path: "" for path in sorted(edits.edited) if reader.shown([path])}
    compared = set(list(found)[:MAX_FILES])
    for name in {file_of(path).repo for path in compared}:
        with suppress(WaypostError):
            for change in diff_since(reader.repos.get(name), reader.scope, edits.start.trees[name].head).changes:
                if (path := qualified(name, change.path)) in compared:
                    rows = change.part(labelled=True).splitlines()
                    rest = [f"… {plural(len(rows) - MAX_LINES, 'more line')}"] if len(rows) > MAX_LINES else []
                    found[path] = "\n".join((*(clip(row, _LINE_LENGTH) for row in rows[:MAX_LINES]), *rest))
    return found


def keep_diffs(store: Store, reader: Reader, edits: Edits) -> str:
    """Store the task's diffs, and return the id of that text."""
    return keep_text(store, edits.task.id, json.dumps(diffs_of(reader, edits)))
