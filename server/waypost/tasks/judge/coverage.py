"""Holds a review until each changed file was read, or a note says why it need not be."""

import re
from collections.abc import Iterator

from waypost.model.locator import file_of
from waypost.model.text import and_more, plural
from waypost.render.fence import inline
from waypost.tasks.journal import within
from waypost.tasks.judge.facts import Facts
from waypost.tasks.model import UNREAD, Gap

_NAMED_FILES = 12
# A glob must say more than "everything".
_PLACE = re.compile(r"[^\s,;:`'\"()]*\w[^\s,;:`'\"()]*")


def unread_gaps(facts: Facts) -> Iterator[Gap]:
    notes = [note for note in facts.journal.notes.values() if UNREAD in note.settles]
    words = (word.rstrip(".") for note in notes for word in _PLACE.findall(note.text))
    places = tuple(word for word in words if re.search(r"[./]", word) and not re.search(r"[{}\[\]!\\]|\.\.", word))
    left = [
        path
        for path in facts.unread
        if not (places and within(path, places)) and not any(_names(note.text, path) for note in notes)
    ]
    if left:
        names = inline(str(file_of(path)) for path in left[:_NAMED_FILES]) + and_more(len(left) - _NAMED_FILES)
        text = (
            f"{plural(len(left), 'changed file')} not read: {names}. Read the diff (?in=PATH narrows it), or settle "
            "this with a note that names the files, folders/ or globs that need no reading, and why."
        )
        yield Gap(UNREAD, text, facts.unread_diffs, "unverified", closed_by="reading")


def _names(text: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w./-]){re.escape(path)}(?![\w/-]|\.\w)", text))
