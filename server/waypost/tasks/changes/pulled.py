"""Finds code that a task read and did not cite, and that has since been changed through HEAD."""

from waypost.model.evidence import Freshness
from waypost.model.locator import FILE, old_file, parse_locator
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.citations import was_served

# Each costs two calls to git. Any more are told by the next verdict.
_MAX_SPANS = 8


def pulled_reads(reader: Reader, edits: Edits) -> list[Freshness]:
    """How each such span stands, unless a verdict has told of it or it was read again."""
    task = edits.task
    if not (arrivals := Drift(reader, edits).arrivals(edits.start)):
        return []
    told = {each for call in task.calls() for each in call.arguments.get("told", ())}
    citations = (
        *task.record.anchors,
        *(each for note in task.journal.of("fact", "decision") for each in note.evidence),
    )
    told |= {each.locator for each in citations}
    found: list[Freshness] = []
    for locator, piece in {
        each.evidence.locator: each for each in task.served() if each.evidence.form == "text"
    }.items():
        place = parse_locator(locator)
        if place.scheme != FILE or place.path not in arrivals or locator in told or len(found) == _MAX_SPANS:
            continue
        freshness, text = reader.check(locator), task.text(piece.text_id)
        if freshness.holds or ((today := reader.open(freshness.now)) and was_served(task, today)):
            continue
        for move in arrivals[place.path]:
            old, new = (reader.open(old_file(place.whole(), commit)) for commit in (move.old, move.new))
            grew = not place.fragment and new and new.text != text
            if old and text in old.text and (grew or not (new and text in new.text)):
                found.append(freshness)
                break
    return found
