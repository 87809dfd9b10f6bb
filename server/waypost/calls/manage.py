"""What the commands `task`, `memory` and `report` do with the store."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from waypost.calls.gather import gather
from waypost.calls.identify import identify
from waypost.calls.record_note import record_note
from waypost.calls.results import NoteResult
from waypost.memory.extraction import learn
from waypost.memory.table import forget, memories_of
from waypost.metrics.report import Report, build_report
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, NotFound
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.consent import consent
from waypost.tasks.judge.verdict import Judgement, judge
from waypost.tasks.model import EXTEND, WAIVE, Draft, Task
from waypost.tasks.runs.handover import take_runs
from waypost.tasks.runs.outcomes import questions_for_user
from waypost.tasks.store.database import Store
from waypost.tasks.store.migrations import FORMAT
from waypost.tasks.store.tasks import remove_task, visible_tasks
from waypost.tasks.store.waivers import Waiver, remove_waivers, waivers_of
from waypost.tasks.view import TaskView
from waypost.tasks.wording import gap_line
from waypost.tasks.working_note import heading, whole_note
from waypost.watch.records import Records
from waypost.watch.summary import Record, find_conversation, record_of


def summary(task: Task) -> dict[str, Any]:
    return {
        "task": task.id,
        "status": task.status,
        "kind": task.kind,
        "stage": task.stage_name,
        "goal": task.goal,
        "accept": task.accept,
        "non_goals": task.non_goals,
        "branch": task.branch,
        "base": task.base,
        "started_at": _iso(task.started_at),
        "updated_at": _iso(task.updated_at),
    }


def export_task(task: TaskView) -> dict[str, Any]:
    """All that is stored of a task. The manifest has each piece's pack fields, and not its text."""
    record = task.record
    return summary(record) | {
        "format": FORMAT,
        "notes": [asdict(note) | {"at": _iso(note.at)} for note in task.journal.notes.values()],
        "stages": dict(zip(record.stages, task.seals(), strict=False)),
        "runs": [
            {"locator": run.locator, "at": _iso(run.at), "command": run.argv, "status": run.status}
            for run in task.runs
            if record.status == "open" or run.at <= record.updated_at
        ],
        "calls": [asdict(call) | {"at": _iso(call.at)} for call in task.calls()],
        "manifest": [
            {name: value for name, value in asdict(piece.evidence).items() if name not in ("text", "paths")}
            | {"call": piece.call, "worker": piece.worker, "tokens": piece.tokens}
            for piece in task.served_to_all()
        ],
    }


def list_tasks(store: Store, caller: Caller, *, only_open: bool) -> list[Task]:
    return visible_tasks(store, caller, only_open=only_open)


def show_task(reader: Reader, task: TaskView) -> tuple[str, dict[str, Any]]:
    """The working note and what the task lacks, as text and as fields."""
    is_open = task.record.status == "open"
    judgement = judge(gather(reader, Edits(reader, task))) if is_open else Judgement("closed")
    rows = [heading(task.record), *(each.text for each in whole_note(task, judgement.stale))]
    if gaps := judgement.gaps:
        rows.append("Missing:")
        rows += [f"- {gap.id} waits for you: {gap.question}" if gap.question else gap_line(gap) for gap in gaps]
    missing = [{"id": gap.id, "text": gap.text, "locators": gap.locators} for gap in gaps]
    notes = [asdict(note) for note in task.journal.live.values()]
    return "\n".join(rows), summary(task.record) | {"notes": notes, "missing": missing}


def answer_task(store: Store, reader: Reader, task: TaskView, words: Sequence[str]) -> NoteResult:
    """Record the user's answer. Its first word is the question's id, unless only one is open."""
    first, *rest = words
    asked = questions_for_user(reader, Edits(reader, task))
    named = bool(rest) and (first in asked or first in task.journal.notes or _is_yes_or_no(first))
    if not named and len(asked) != 1:
        advice = f"Put one of these before your answer: {', '.join(asked)}." if asked else "Nothing waits for you."
        raise Invalid(f"Task {task.id} has {len(asked)} open questions. {advice}")
    draft = Draft("answer", " ".join(rest if named else words), settles=(first if named else asked[0],))
    item = draft.settles[0]
    if _is_yes_or_no(item) and consent(draft.text) == "unclear":
        raise Invalid('That is no clear answer, so nothing was recorded: a plain "yes" or "no" is needed.')
    return record_note(store, reader, task.id, [draft], "command line")


def _is_yes_or_no(item: str) -> bool:
    return item in (EXTEND, "check") or item.startswith(("risk:", "check:", WAIVE))


def extend_task(store: Store, reader: Reader, task: TaskView) -> NoteResult:
    return record_note(store, reader, task.id, [Draft("answer", "Yes, read on.", settles=(EXTEND,))], "command line")


def delete_task(store: Store, reader: Reader, task: TaskView) -> None:
    """Delete a task. One that is open is learned from first."""
    if task.record.status == "open":
        learn(store, reader, Edits(reader, task))
    remove_task(store, task.id)


def report_on(store: Store, reader: Reader, wanted: str | None, findings: Sequence[str] | None = None) -> Report:
    """The report on a task, by its id or as `last`; with None, across the caller's latest."""
    take_runs(store, reader.repos.main.root)
    if wanted is None or wanted.strip().lower() == "last":
        task = next(iter(visible_tasks(store, reader.caller)), None) if wanted else None
    else:
        task = identify(store, reader, wanted, judging=False)[1].record
    return build_report(store, reader, task, findings)


def conversation_record(reader: Reader, wanted: str) -> Record:
    """What a watched conversation did: the one whose id begins so, or with nothing the latest."""
    repo = reader.repos.main
    with closing(Records()) as records:
        return record_of(records, find_conversation(records, str(repo.root), wanted), repo)


def waivers_for(store: Store, caller: Caller, forget: Sequence[str] = ()) -> list[Waiver]:
    """The failing tests that the caller has waived, once those in `forget` are taken back."""
    known = waivers_of(store, caller.user)
    if not set(forget) <= {each.test for each in known}:
        raise NotFound("No such test is waived, and nothing was changed. waypost task waivers lists them.")
    if forget:
        remove_waivers(store, [each for each in known if each.test in forget])
    return [each for each in known if each.test not in forget]


def forget_memories(store: Store, caller: Caller, ids: Sequence[str] | None) -> list[str]:
    """Delete these memories, or with None all of the caller's, and return their ids. If one is unknown, none goes."""
    known = [each.id for each in memories_of(store, caller.user, None)]
    if not set(ids or ()) <= set(known):
        raise no_such_memory()
    forget(store, caller.user, ids)
    return known if ids is None else list(ids)


def no_such_memory() -> NotFound:
    return NotFound("No such memory, and nothing was changed. waypost memory list --all shows their ids.")


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
