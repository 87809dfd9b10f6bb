"""Finds where an agent has written a mask back into a file, and so destroyed the credential that it stood for.

Masked texts cannot show this: the line reads the same before and after.
"""

from contextlib import suppress

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.access.loading import document_from
from waypost.access.masking import mask
from waypost.model.errors import WaypostError
from waypost.model.scope import Scope
from waypost.model.text import MASK, Document

_STAND_IN = "q7Zx2Lm9Pv4Rt8Kd3Ws6Yb1Nc5Hg0Jf7Ua2E"


def newly_written(old: Document | None, new: Document) -> list[int]:
    """Returns the lines of `new` that have gained a literal mask where a credential stood, or would stand."""
    if not new.written_masks:
        return []
    before = [old.lines[line - 1].strip() for line in old.written_masks] if old else []
    gained = []
    for line in new.written_masks:
        if (text := new.lines[line - 1].strip()) in before:
            before.remove(text)
        else:
            gained.append(line)
    served = {line.strip() for line in old.lines if MASK in line} if old and old.is_masked else set()
    probed = mask(new.text.replace(MASK, _STAND_IN)).split("\n")
    return [line for line in gained if new.lines[line - 1].strip() in served or MASK in probed[line - 1]]


def written_since(gate: Gate, git: Git, path: str, scope: Scope, commit: str = "HEAD") -> list[int]:
    """Returns the `newly_written` lines of a file on disk, against a commit that need not have it."""
    try:
        new, old = gate.read(path, scope), None
    except WaypostError:
        return []
    if new.written_masks:
        with suppress(WaypostError):
            old = document_from(new.path, git.run("cat-file", "blob", f"{commit}:./{new.path}"))
    return newly_written(old, new)
