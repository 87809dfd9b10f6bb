"""Checks the form of a note as it is handed in: its kind, its size and its `touches`."""

from collections.abc import Sequence
from dataclasses import replace

from waypost.access.masking import mask
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.globs import Globs
from waypost.model.locator import parse_locator
from waypost.render.failure import explanation, subject
from waypost.replies.reader import Reader
from waypost.sources.spellings import spellings
from waypost.tasks.journal import is_glob
from waypost.tasks.model import KINDS, Draft, Kind
from waypost.tasks.view import TaskView

# A note is a sentence or a few. Anything longer belongs in a file that the note cites.
MAX_TEXT = 4000
MAX_LISTED = 100
# Between a refusal and the mended batch come a few reads.
_RESENT_WITHIN = 4
_SYNONYMS = {"question": "unknown", "guess": "inference", "hypothesis": "inference", "finding": "fact", "todo": "next"}


def kind_of(draft: Draft) -> Kind:
    kind = draft.kind.strip().lower()
    if (kind := _SYNONYMS.get(kind, kind)) not in KINDS:
        raise Invalid(f"No such kind. Use one of: {', '.join(KINDS)}.")
    return kind


def checked_text(draft: Draft) -> str:
    if not draft.text.strip():
        raise Invalid("Its text is empty. Say it in a sentence.")
    if max(len(draft.text), len(draft.quote)) > MAX_TEXT:
        raise TooLarge(f"Text and quote are at most {MAX_TEXT:,} characters each. Cite the rest by locator.")
    if max(len(draft.evidence), len(draft.settles), len(draft.touches)) > MAX_LISTED:
        raise TooLarge(f"evidence, settles and touches take at most {MAX_LISTED} each. Use a folder, or more notes.")
    return draft.text


def spelled_touch(reader: Reader, written: str) -> str:
    """One of `touches` as results spell it, from a path that may not exist yet, a folder, a glob or a span."""
    written = written.strip()
    if is_glob(written):
        return Globs.of([written.replace("\\", "/")]).patterns[0]
    repos, scope = reader.repos, reader.scope
    try:
        files = [each for each in spellings(written, {}, repos, scope) if each.path]
        file = next((each for each in files if (repos.get(each.repo).root / each.target).exists()), None)
        file = file or parse_locator(written.replace("\\", "/")).whole()
        target = repos.get(file.repo, scope).gate.admit_name(file.target, replace(scope, layers=()))
    except WaypostError as error:
        raise Invalid(f"touches {subject(written)}: {explanation(error)}") from None
    if not file.path:
        raise Invalid(f"touches {subject(written)}: it takes paths, folders and globs.")
    return replace(file, target=target).path


def without_resent(task: TaskView, drafts: Sequence[Draft]) -> Sequence[Draft]:
    """The drafts without those that the last call recorded although it failed. An agent may send all of it again."""
    failed = (call for call in task.latest_calls(_RESENT_WITHIN) if "refused" in call.events)
    notes = (task.journal.live.get(each) for call in failed for each in call.arguments.get("ids", ()))
    kept = {(note.kind, note.text) for note in notes if note and (note.kind != "decision" or note.evidence)}
    new = [each for each in drafts if each.settles or (each.kind, mask(each.text.strip())) not in kept]
    return new or drafts
