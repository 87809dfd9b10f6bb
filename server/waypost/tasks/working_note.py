"""The working note: the journal's current view, fitted to a budget by dropping whole entries."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from waypost.model.text import clip, plural
from waypost.render.budget import Budget
from waypost.render.fence import fence, inline
from waypost.tasks.case import Case
from waypost.tasks.records import Kind, Note, Task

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


def goal_line(case: Case) -> str:
    """The goal and the non-goals in one line."""
    task, non_goals = case.task, clip("; ".join(case.task.non_goals), GOAL_LENGTH)
    return f"Goal: {inline([short_goal(task)])}" + (f" Not: {inline([non_goals])}" if non_goals else "")


def heading(task: Task) -> str:
    place = f" ({task.stage + 1} of {len(task.stages)})" if len(task.stages) > 1 else ""
    return f"Task {task.id}, " + (f"stage {task.stage_name}{place}." if task.status == "open" else f"{task.status}.")


def id_ranges(ids: Sequence[str]) -> str:
    """`n3-n7` for a run of notes."""
    runs: list[list[str]] = []
    for item in ids:
        last = runs[-1][-1] if runs else ""
        if item[1:].isdigit() and last[1:].isdigit() and int(item[1:]) == int(last[1:]) + 1:
            runs[-1].append(item)
        else:
            runs.append([item])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 3 else ", ".join(run) for run in runs)


def brief(task: Task, acceptance: dict[str, str]) -> list[Entry]:
    """The task as it was set, unabridged."""
    return [
        Entry("goal", f"goal: {task.goal}"),
        *(Entry("non-goals", f"non-goal: {each}") for each in task.non_goals),
        *(Entry(key, f"{key} accept: {text}") for key, text in acceptance.items() if key.startswith("a")),
    ]


def entries(case: Case, stale: Collection[str]) -> list[Entry]:
    """All that holds now, by kind."""
    return [entry(case, note, stale) for note in sorted(_current(case), key=lambda note: _ORDER.index(note.kind))]


def entry(case: Case, note: Note, stale: Collection[str] = ()) -> Entry:
    marks = ["STALE"] * (note.id in stale) + ["unverified"] * (note.kind == "observation")
    marks += [f"by {note.via}"] * (note.kind == "answer")
    text = f"{note.id} {note.kind}" + (f" ({', '.join(marks)})" if marks else "") + f": {note.text}"
    if note.kind == "answer":
        asked = [case.journal.notes[each].text for each in note.settles if each in case.journal.notes]
        text += "".join(f" [asked: {each}]" for each in asked)
    parts = (
        ("", [each.locator for each in note.evidence]),
        ("touches ", note.touches),
        ("settles ", [each for each in note.settles if each not in case.journal.notes]),
    )
    return Entry(note.id, text + "".join(f" [{label}{', '.join(items)}]" for label, items in parts if items))


def working_note(case: Case, budget: Budget, stale: Collection[str] = (), notes: Sequence[Note] | None = None) -> str:
    """Fenced: these notes, or all that hold now. Nothing if there are none, or no room."""
    notes = _current(case) if notes is None else notes
    texts = {note.id: entry(case, note, stale).text for note in notes}

    def text(chosen: Collection[str]) -> str:
        shown = sorted((note for note in notes if note.id in chosen), key=lambda note: _ORDER.index(note.kind))
        left = len(notes) - len(shown)
        cut = f" (cut: {plural(left, 'more note')} in {case.task.uri}; one is #n1)" if left else ""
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


def _current(case: Case) -> list[Note]:
    live = case.journal.live.values()
    return [note for note in live if note.kind != "observation" or note.stage == case.task.stage]


def _by_urgency(notes: Sequence[Note], stale: Collection[str]) -> Iterator[Note]:
    latest = sorted(notes, key=lambda note: (note.id not in stale, -note.number))
    groups = [[note for note in latest if note.kind == kind] for kind in _URGENCY]
    yield from (note for group in groups for note in group[:_FIRST_OF_KIND])
    yield from (note for group in groups for note in group[_FIRST_OF_KIND:])
