"""Writes a worker's brief: its question, the least context that it needs, and how to report."""

from collections.abc import Iterator

from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, Locator, file_of, parse_locator
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence
from waypost.render.fit import fit
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.model import Note
from waypost.tasks.store.workers import REVIEW, Worker
from waypost.tasks.view import TaskView
from waypost.tasks.wording import run_rows
from waypost.tasks.working_note import entry
from waypost.workers.schemas import STANDARD, compact, with_verdict

# With its question and the standard schema, a brief stays within one default reply.
_NOTES, _LOCATORS, _LENS, _DIFF = Budget(350), Budget(100), Budget(400), Budget(700)
_GOAL_LENGTH = 1500


def write_brief(reader: Reader, edits: Edits, worker: Worker) -> tuple[str, list[Evidence]]:
    """The brief's text, and the evidence in it. `reader` is the worker's own, and `edits` are its parent's."""
    task = edits.task
    lines = [f"You are worker {worker.id}. Answer this from evidence, and change nothing:", worker.question]
    lines.append(fence(_task(task, worker), "the lead's task"))
    passages: list[tuple[Passage, Budget]] = []
    if worker.lens == REVIEW:
        lines.append("Judge whether the change meets that goal and each acceptance item. You get no one's reasoning.")
        lines.append(_runs(reader, edits))
        passages += [(each, _DIFF) for each in _diffs(reader, edits)]
    elif worker.lens:
        passages.append((reader.rules.risk(worker.lens, reader.scope), _LENS))
    if worker.lens != REVIEW:
        # A worker that delegates reads its child's brief, and must not learn the lead's later notes from it.
        lines.append("" if worker.parent else _reasoning(reader, task))
        lines.append(with_names("Read so far: {}".format, _read_so_far(reader, task), _LOCATORS))
    pieces = [piece for passage, room in passages if (piece := fit(passage, room))]
    lines += [piece.text for piece in pieces]
    lines += _instructions(reader, worker)
    for piece in pieces:
        reader.catalog.remember(piece.passage)
    evidence = [each for piece in pieces for each in piece.evidence(reader.scope, "in the brief")]
    return "\n".join(filter(None, lines)), evidence


def schema_of(worker: Worker) -> dict[str, object]:
    schema = worker.schema or STANDARD
    return with_verdict(schema) if worker.lens == REVIEW else dict(schema)


def _task(task: TaskView, worker: Worker) -> str:
    rows = [f"{key} accept: {text}" for key, text in task.journal.acceptance.items() if key in worker.acceptance]
    rows += [f"non-goal: {each}" for each in task.record.non_goals]
    return "\n".join((f"goal: {clip(task.record.goal, _GOAL_LENGTH)}", *rows))


def _diffs(reader: Reader, edits: Edits) -> Iterator[Passage]:
    for repo in edits.task.record.roots:
        if (passage := reader.open(edits.diff_locator(repo))) and (passage.text or not repo):
            yield passage


def _runs(reader: Reader, edits: Edits) -> str:
    rows = run_rows(edits, edits.task.runs_shown_to(reader.scope))
    limits = "Later runs are outside your scope. Variables that were set outside a command are not shown."
    return "\n".join((fence("\n".join(rows), "recorded runs"), limits)) if rows else "No run was recorded."


def _reasoning(reader: Reader, task: TaskView) -> str:
    """The lead's notes, without those that rest on anything outside the worker's scope, and so speak of it."""

    def shown(note: Note) -> bool:
        places = [*(each.place for each in note.evidence), *map(file_of, note.touches)]
        return note.kind not in ("next", "observation") and all(_in_scope(reader, each) for each in places)

    notes = [note for note in reversed(task.journal.live.values()) if shown(note)]
    rows = [entry(task, note).text for note in notes]
    count = _NOTES.most(len(rows), lambda count: "\n".join(rows[:count]))
    return fence("\n".join(reversed(rows[:count])), "the lead's notes, unverified") if count else ""


def _read_so_far(reader: Reader, task: TaskView) -> list[str]:
    read = (each.evidence for each in reversed(task.served()))
    places = (parse_locator(each.locator).bare() for each in read if each.form == "text" and each.trust != "rule")
    return [str(each) for each in dict.fromkeys(places) if _in_scope(reader, each)]


def _in_scope(reader: Reader, place: Locator) -> bool:
    if place.scheme == FILE:
        return any(
            repo.name == place.repo and repo.gate.shows(place.target, reader.scope) for repo in reader.repos.all()
        )
    return reader.scope.allows_outside(str(place.bare()))


def _instructions(reader: Reader, worker: Worker) -> Iterator[str]:
    # What a scope leaves out is named by its exclusions.
    named = [each for each in worker.asked_scope if "!" not in each and ":" not in each]
    yield with_names("In scope: {}".format, list(dict.fromkeys(named)), _LOCATORS)
    yield with_names("You may also read: {}".format, reader.scope.outside, _LOCATORS)
    yield (
        f"Pass your token as task in every call. You have {worker.allowance:,} tokens of reading; read . for a map of "
        "your scope. What lies outside it answers as missing."
    )
    if worker.delegate:
        yield "You may hand an independent part on with dispatch_worker."
    yield "Finish with submit_report. Under evidence, cite only locators that you have read. Its JSON Schema:"
    yield fence(compact(schema_of(worker)))
    yield (
        'If you cannot finish, submit {"status", "summary"} with need_scope (say what you lack), ask_user (say the '
        "question) or blocked."
    )
