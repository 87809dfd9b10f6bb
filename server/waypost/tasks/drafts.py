"""Checks the form of a note as it is handed in: its kind, its size and its `touches`; and words a refusal."""

from collections.abc import Sequence
from dataclasses import replace

from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.globs import Globs
from waypost.model.locator import parse_locator
from waypost.render.budget import DEFAULT_BUDGET, Budget
from waypost.render.failure import explanation, subject
from waypost.replies.reader import Reader
from waypost.sources.spellings import spellings
from waypost.tasks.journal import is_glob
from waypost.tasks.model import KINDS, Draft, Kind

# A note is a sentence or a few. Anything longer belongs in a file that the note cites.
MAX_TEXT = 4000
MAX_LISTED = 100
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


def refusal(faults: Sequence[tuple[int, WaypostError]], sent: int) -> WaypostError:
    """The error for a batch of `sent` notes. It names every refused one by its position, and gives each cause once."""
    by_cause: dict[str, list[int]] = {}
    for position, error in faults:
        by_cause.setdefault(explanation(error), []).append(position)
    causes = list(by_cause.items())
    step = "Mend this, and send it again." if sent == 1 else f"Mend this, and send all {sent} notes again."

    def text(count: int) -> str:
        rows = [f"{_named(positions)}: {cause}" for cause, positions in causes[:count]]
        if rest := sorted(position for _, positions in causes[count:] for position in positions):
            rows.append(f"{_named(rest)}: refused too, with no room here for the cause.")
        return "\n".join((f"Nothing was recorded. {step}", *rows))

    return type(faults[0][1])(text(max(1, Budget(DEFAULT_BUDGET).most(len(causes), text))))


def _named(positions: Sequence[int]) -> str:
    return f"{'Notes' if len(positions) > 1 else 'Note'} {', '.join(map(str, positions))}"
