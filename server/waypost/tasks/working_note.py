"""A task's working note, which is its journal's current view fitted to a budget, and its working set."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from waypost.model.evidence import Evidence, Passage, Tier
from waypost.model.locator import parse_locator
from waypost.model.scope import Scope
from waypost.model.text import clip, plural
from waypost.render.budget import Budget
from waypost.render.fence import fence, inline
from waypost.render.fit import Piece
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.model import Kind, Note, Task
from waypost.tasks.view import TaskView

# A longer goal is a pasted ticket. Its first line stands for it, and the rest has a locator.
GOAL_LENGTH = 200
PASS_IT = "Pass its id as task on each call."
# What a model with an empty context needs most comes first, and so is dropped last.
_URGENCY: tuple[Kind, ...] = (
    "next", "choice", "requirement", "decision", "unknown", "answer", "observation", "fact", "attempt", "inference",
)  # fmt: skip
_ORDER: tuple[Kind, ...] = (
    "requirement", "fact", "observation", "inference", "answer", "decision", "attempt", "unknown", "choice", "next",
)  # fmt: skip
# Of one kind, only this many are sure of a place before the next kind gets any.
_FIRST_OF_KIND = 6


@dataclass(frozen=True)
class Entry:
    id: str
    text: str


def short_goal(task: Task) -> str:
    whole = " ".join(task.goal.split())
    return whole if len(whole) <= GOAL_LENGTH else clip(task.goal.strip().partition("\n")[0].strip(), GOAL_LENGTH)


def goal_line(task: Task) -> str:
    """The goal and the non-goals in one line."""
    non_goals = clip("; ".join(task.non_goals), GOAL_LENGTH)
    return f"Goal: {inline([short_goal(task)])}" + (f" Not: {inline([non_goals])}" if non_goals else "")


def whole_goal(task: Task) -> str:
    return fence("\n".join((task.goal, *(f"Not: {each}" for each in task.non_goals))), "goal")


def heading(task: Task) -> str:
    place = f" ({task.stage + 1} of {len(task.stages)})" if len(task.stages) > 1 else ""
    return f"Task {task.id}, " + (f"stage {task.stage_name}{place}." if task.status == "open" else f"{task.status}.")


def id_ranges(ids: Sequence[str]) -> str:
    """The ids as a list, with `n3-n7` for a run of notes."""
    runs: list[list[str]] = []
    for item in ids:
        last = runs[-1][-1] if runs else ""
        if item[1:].isdigit() and last[1:].isdigit() and int(item[1:]) == int(last[1:]) + 1:
            runs[-1].append(item)
        else:
            runs.append([item])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 3 else ", ".join(run) for run in runs)


def brief(task: Task, acceptance: Mapping[str, str]) -> list[Entry]:
    """The task as it was set, unabridged."""
    return [
        Entry("goal", f"goal: {task.goal}"),
        *(Entry("non-goals", f"non-goal: {each}") for each in task.non_goals),
        *(Entry(key, f"{key} accept: {text}") for key, text in acceptance.items() if key.startswith("a")),
    ]


def entries(task: TaskView, stale: Collection[str]) -> list[Entry]:
    """All that holds now, by kind."""
    return [entry(task, note, stale) for note in sorted(_current(task), key=lambda note: _ORDER.index(note.kind))]


def whole_note(task: TaskView, stale: Collection[str]) -> list[Entry]:
    """The task as it was set, and all that holds now."""
    return [*brief(task.record, task.journal.acceptance), *entries(task, stale)]


def entry(task: TaskView, note: Note, stale: Collection[str] = ()) -> Entry:
    marks = ["STALE"] if note.id in stale else []
    marks += {"observation": ["unverified"], "answer": [f"by {note.via}"]}.get(note.kind, [])
    text = f"{note.id} {note.kind}" + (f" ({', '.join(marks)})" if marks else "") + f": {note.text}"
    if note.kind == "answer":
        asked = [task.journal.notes[each].text for each in note.settles if each in task.journal.notes]
        text += "".join(f" [asked: {each}]" for each in asked)
    parts = (
        ("", [each.locator for each in note.evidence]),
        ("touches ", note.touches),
        ("settles ", [each for each in note.settles if each not in task.journal.notes]),
    )
    return Entry(note.id, text + "".join(f" [{label}{', '.join(items)}]" for label, items in parts if items))


def working_note(
    task: TaskView, budget: Budget, stale: Collection[str] = (), notes: Sequence[Note] | None = None
) -> str:
    """These notes in a fence, or all that hold now. Nothing if there are none, or no room."""
    notes = _current(task) if notes is None else notes
    texts = {note.id: entry(task, note, stale).text for note in notes}

    def text(chosen: Collection[str]) -> str:
        shown = sorted((note for note in notes if note.id in chosen), key=lambda note: _ORDER.index(note.kind))
        left = len(notes) - len(shown)
        cut = f" (cut: {plural(left, 'more note')} in {task.record.uri}; one is #n1)" if left else ""
        return fence("\n".join(texts[note.id] for note in shown), f"working note{cut}")

    chosen: list[str] = []
    room = budget.after(text(()))
    for note in _by_urgency(notes, stale):
        if room.fits(texts[note.id]):
            chosen.append(note.id)
            room = room.after(texts[note.id])
    count = budget.most(len(chosen), lambda count: text(set(chosen[:count])))
    fitted = text(set(chosen[:count]))
    return fitted if notes and budget.fits(fitted) else ""


def _current(task: TaskView) -> list[Note]:
    live = task.journal.live.values()
    return [note for note in live if note.kind != "observation" or note.stage == task.record.stage]


def _by_urgency(notes: Sequence[Note], stale: Collection[str]) -> Iterator[Note]:
    latest = sorted(notes, key=lambda note: (note.id not in stale, -note.number))
    groups = [[note for note in latest if note.kind == kind] for kind in _URGENCY]
    yield from (note for group in groups for note in group[:_FIRST_OF_KIND])
    yield from (note for group in groups for note in group[_FIRST_OF_KIND:])


def working_set(reader: Reader, edits: Edits) -> list[Evidence]:
    """The earlier stages' conclusions and what this one was served, by name only and without what is gone."""
    task, drift = edits.task, Drift(reader, edits)
    reasons = dict.fromkeys(task.record.anchors, "the task rests on it")
    reasons |= {each: f"cited by {note.id}" for note in task.journal.of("fact", "decision") for each in note.evidence}
    found: dict[str, Evidence] = {}
    for citation, why in reasons.items():
        freshness = reader.check(citation.locator)
        if passage := reader.open(freshness.now):
            flag = "stale" if drift.has_drifted(citation) else "cited before the edit"
            flags = (*passage.flags, *([flag] if freshness.status == "changed" else []))
            found[str(passage.locator)] = replace(named(passage, reader.scope, why), flags=flags)
    for piece in (each.evidence for each in reversed(task.served()) if each.stage == task.record.stage):
        bare = str(parse_locator(piece.locator).bare())
        # A search is never gone, and running it again to see would be slow.
        is_new = bare not in found and not bare.startswith(task.record.uri)
        if is_new and (piece.source_type == "query" or reader.check(piece.locator).status != "gone"):
            found[bare] = replace(piece, form="list")
    return sorted(found.values(), key=lambda each: each.tier)


def named(passage: Passage, scope: Scope, why: str, tier: Tier | None = None) -> Evidence:
    """The pack fields of a piece that is named and not delivered."""
    [evidence] = Piece("", passage).evidence(scope, why)
    return replace(evidence, text="", form="list", tier=tier or evidence.tier)
