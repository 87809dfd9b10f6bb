"""Writes a worker's brief: its question, the least context that it needs, and how to report."""

from collections.abc import Iterator
from contextlib import suppress

from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence
from waypost.render.fit import fit
from waypost.tasks.case import Case
from waypost.tasks.places import file_of
from waypost.tasks.records import Note
from waypost.tasks.tables.workers import REVIEW, Worker
from waypost.tasks.verifier import run_rows
from waypost.tasks.workers.schemas import STANDARD, compact, with_verdict
from waypost.tasks.working_note import entry

# With its question and the standard schema, a brief stays within one default reply.
_NOTES, _LOCATORS, _LENS, _DIFF = Budget(350), Budget(100), Budget(400), Budget(700)
_GOAL_LENGTH = 1500


def write_brief(parent: Case, case: Case, worker: Worker) -> tuple[str, list[Evidence]]:
    """The text, and the evidence in it. `case` is the worker's own."""
    lines = [f"You are worker {worker.id}. Answer this from evidence, and change nothing:", worker.question]
    lines.append(fence(_task(parent, worker), "the lead's task"))
    passages: list[tuple[Passage, Budget]] = []
    if worker.lens == REVIEW:
        lines.append("Judge whether the change meets that goal and each acceptance item. You get no one's reasoning.")
        lines.append(_runs(parent, case))
        passages += [(each, _DIFF) for each in _diffs(case)]
    elif worker.lens:
        passages.append((case.desk.rules.risk(worker.lens, case.scope), _LENS))
    if worker.lens != REVIEW:
        # A worker that delegates reads its child's brief, and must not learn the lead's later notes from it.
        lines.append("" if worker.parent else _reasoning(parent, case))
        lines.append(with_names("Read so far: {}".format, _read_so_far(parent, case), _LOCATORS))
    pieces = [piece for passage, room in passages if (piece := fit(passage, room))]
    lines += [piece.text for piece in pieces]
    lines += _instructions(case, worker)
    for piece in pieces:
        case.desk.catalog.remember(piece.passage, case.scope)
    return "\n".join(filter(None, lines)), [piece.evidence(case.scope, "in the brief") for piece in pieces]


def schema_of(worker: Worker) -> dict[str, object]:
    schema = worker.schema or STANDARD
    return with_verdict(schema) if worker.lens == REVIEW else dict(schema)


def _task(parent: Case, worker: Worker) -> str:
    task = parent.task
    rows = [f"{key} accept: {text}" for key, text in parent.journal.acceptance.items() if key in worker.acceptance]
    rows += [f"non-goal: {each}" for each in task.non_goals]
    return "\n".join((f"goal: {clip(task.goal, _GOAL_LENGTH)}", *rows))


def _diffs(case: Case) -> Iterator[Passage]:
    for repo in case.task.roots:
        with suppress(WaypostError):
            if locator := case.diff_locator_of(repo):
                passage = case.desk.catalog.open(parse_locator(locator), case.scope)
                yield from [passage] if passage.text or not repo else []


def _runs(parent: Case, case: Case) -> str:
    rows = run_rows(parent, [run for run in parent.runs if case.scope.allows_outside(run.locator)])
    return fence("\n".join(rows), "recorded runs") if rows else "No run was recorded."


def _reasoning(parent: Case, case: Case) -> str:
    """A note that rests on anything outside the worker's scope speaks of it, so it stays with the lead."""

    def shown(note: Note) -> bool:
        places = [*(each.place for each in note.evidence), *map(file_of, note.touches)]
        return note.kind not in ("next", "observation") and all(_in_scope(case, each) for each in places)

    notes = [note for note in reversed(parent.journal.live.values()) if shown(note)]
    rows = [entry(parent, note).text for note in notes]
    count = _NOTES.most(len(rows), lambda count: "\n".join(rows[:count]))
    return fence("\n".join(reversed(rows[:count])), "the lead's notes, unverified") if count else ""


def _read_so_far(parent: Case, case: Case) -> list[str]:
    read = (each.evidence for each in reversed(parent.served()))
    places = (parse_locator(each.locator).bare() for each in read if each.form == "text" and each.trust != "rule")
    return [str(each) for each in dict.fromkeys(places) if _in_scope(case, each)]


def _in_scope(case: Case, place: Locator) -> bool:
    if place.scheme == FILE:
        return any(
            repo.name == place.repo and repo.gate.shows(place.target, case.scope) for repo in case.desk.repos.all()
        )
    return case.scope.allows_outside(str(place.bare()))


def _instructions(case: Case, worker: Worker) -> Iterator[str]:
    # What a scope leaves out is named by its exclusions.
    named = [each for each in worker.asked_scope if "!" not in each and ":" not in each]
    yield with_names("In scope: {}".format, list(dict.fromkeys(named)), _LOCATORS)
    yield with_names("You may also read: {}".format, case.scope.outside, _LOCATORS)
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
