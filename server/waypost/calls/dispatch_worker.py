"""Answers `dispatch_worker`: checks the limits, fixes the scope, writes the brief and makes the token."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from waypost.access.masking import mask
from waypost.calls.identify import identify
from waypost.calls.results import DispatchResult
from waypost.index.postings.terms import terms_of
from waypost.model.errors import Denied, Invalid, NotFound, Stale, Stopped, TooLarge
from waypost.model.locator import FILE
from waypost.model.scope import Scope
from waypost.render.failure import subject
from waypost.render.tokens import count_tokens
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.judge.conditions import stale_gaps
from waypost.tasks.meter import why_closed
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import keep_state
from waypost.tasks.store.tokens import WORKER_PREFIX, new_secret
from waypost.tasks.store.trace import Call, add_call
from waypost.tasks.store.workers import REVIEW, Worker, add_worker, find_worker
from waypost.tasks.tracing import traced
from waypost.tasks.view import TaskView
from waypost.workers.brief import write_brief
from waypost.workers.launch import has_recipe, how_to_start
from waypost.workers.limits import MAX_DEPTH, allowance_for
from waypost.workers.reports import report_path
from waypost.workers.review import is_owed, unmet_checks
from waypost.workers.schemas import checked_schema
from waypost.workers.scopes import frozen, narrowed

MAX_QUESTION_LENGTH = 2000
# Long enough for a worker that waits on a person, and over by the next working day.
LIFETIME = 8 * 3600
# Two questions are the same if this share of the terms in either are in both.
_SAME_QUESTION = 0.6
_NAMED_IDS = 6


@dataclass(frozen=True)
class WorkerRequest:
    """A dispatch as it is asked for."""

    question: str
    scope: Sequence[str] = ()
    lens: str = ""
    schema: Mapping[str, Any] | None = None
    delegate: bool = False


def dispatch_worker(store: Store, reader: Reader, task_id: str, order: WorkerRequest) -> DispatchResult:
    reader, task = identify(store, reader, task_id)
    asked = {"question": order.question, "scope": list(order.scope), "lens": order.lens}
    with traced(store, task, "dispatch_worker", **asked) as trace:
        edits, above = Edits(reader, task), find_worker(store, task.worker) if task.worker else None
        _admit(reader, edits, above, order)
        earlier, token = task.workers(), new_secret(WORKER_PREFIX)
        worker = _enlist(store, reader, edits, above, order, token)
        result = _result(store, reader, edits, order, worker, token, earlier)
        trace.text, trace.arguments["worker"] = result.text, worker.id
    return result


def _enlist(
    store: Store, reader: Reader, edits: Edits, above: Worker | None, order: WorkerRequest, token: str
) -> Worker:
    """Store a new worker with its scope, its allowance and its brief."""
    task, caller = edits.task, reader.caller
    owed = order.lens == REVIEW and not (above or order.scope) and is_owed(reader.scope, edits)
    earlier, scope, now = task.workers(), _scope(reader, task, order), time.time()
    ancestors = (*above.ancestors, above.id) if above else ()
    worker = Worker(
        id=f"w{secrets.token_hex(4)}",
        task=task.id,
        ancestors=ancestors,
        question=mask(order.question.strip()),
        lens=_lens(reader, order.lens, scope),
        asked_scope=tuple(order.scope),
        scope=frozen(scope),
        lead_scope=above.lead_scope if above else frozen(reader.scope),
        schema=checked_schema(order.schema) if order.schema else None,
        delegate=order.delegate and len(ancestors) + 1 < MAX_DEPTH,
        allowance=allowance_for(task, caller, earlier, owed=owed),
        stage=task.record.stage,
        state=edits.now.id,
        acceptance=above.acceptance if above else tuple(task.journal.acceptance),
        dispatched_at=now,
        expires_at=above.expires_at if above else now + LIFETIME,
    )
    own = reader.for_caller(replace(caller, scope=scope, worker=worker.id), reader.pinned)
    brief, evidence = write_brief(own, edits, worker)
    # Where the reply leaves the brief out, its evidence is paid for when the worker reads it.
    pieces = [(each, 0 if has_recipe(reader.caller) else count_tokens(each.text)) for each in evidence]
    with store.writing():
        # Dispatches in parallel must not pass the limits together.
        if (latest := task.workers()) != earlier:
            owed = owed and not any(each.lens == REVIEW for each in latest[len(earlier) :])
            allowance = allowance_for(task, caller, latest, owed=owed)
            brief = brief.replace(f"have {worker.allowance:,} tokens", f"have {allowance:,} tokens")
            worker = replace(worker, allowance=allowance)
        keep_state(store, task.id, edits.now)
        add_worker(store, worker := replace(worker, brief=brief), token)
        add_call(store, task.id, Call("brief", worker.id, task.record.stage, now, 0.0, 0, 0), pieces)
    return worker


def _admit(reader: Reader, edits: Edits, above: Worker | None, order: WorkerRequest) -> None:
    task = edits.task
    if above and not above.delegate:
        raise Denied("This worker may not dispatch others. Read it yourself, or submit_report with status=blocked.")
    if task.record.status != "open":
        raise Invalid(f"The task is {task.record.status}, and takes no workers. Call start_task for new work.")
    if not order.question.strip():
        raise Invalid("The question is empty. Say in a sentence what the worker is to find out.")
    if len(order.question) > MAX_QUESTION_LENGTH:
        raise TooLarge(f"A question is at most {MAX_QUESTION_LENGTH:,} characters. Give locators in place of text.")
    # A worker could not mend the lead's drift, and may not know of what lies outside its scope.
    if not above:
        if gaps := list(stale_gaps(Drift(reader, edits).facts())):
            raise Stale(
                f"What the task rests on has changed ({', '.join(gap.id for gap in gaps[:_NAMED_IDS])}). "
                "Call check_stop to see what to read and confirm.",
                tuple(locator for gap in gaps for locator in gap.locators),
            )
        # Otherwise a worker would be a way around the stop.
        if order.lens != REVIEW and why_closed(task.record.meter, task.config.stop):
            raise Stopped("Reading is stopped in this stage, for workers too. Call check_stop to see what reopens it.")


def _scope(reader: Reader, task: TaskView, order: WorkerRequest) -> Scope:
    """The worker's scope. With none asked for it holds the task's tickets; a reviewer's holds those and the runs."""
    scope = narrowed(reader, order.scope)
    given = [run.locator for run in task.runs] if order.lens == REVIEW else []
    if order.lens == REVIEW or not order.scope:
        places = (each.place for each in task.record.anchors)
        given += [str(each.bare()) for each in places if each.scheme not in (FILE, "git", "query", "waypost")]
    return replace(scope, outside=tuple(dict.fromkeys((*scope.outside, *filter(reader.scope.allows_outside, given)))))


def _lens(reader: Reader, lens: str, scope: Scope) -> str:
    if lens not in ("", REVIEW) and lens not in (names := reader.rules.risk_names(scope)):
        raise NotFound("No lens of that name reaches that scope. Omit it, or pass one of these.", (REVIEW, *names))
    return lens


def _result(
    store: Store,
    reader: Reader,
    edits: Edits,
    order: WorkerRequest,
    worker: Worker,
    token: str,
    earlier: Sequence[Worker],
) -> DispatchResult:
    path = report_path(store, worker)
    shown = path.relative_to(store.folder).as_posix() if reader.scope.remote else str(path)
    me = reader.caller.worker
    same = [each for each in earlier if (not me or me in each.ancestors) and _covers(each, worker)]
    lines = [
        ("" if me else f"Task {worker.task}: ") + f"worker {worker.id} is ready.",
        *(
            f"Already asked: {each.locator} ({each.status}) covers {subject(each.question)}. Read that first."
            for each in same[-1:]
        ),
        f"It is at depth {MAX_DEPTH}, so it cannot delegate." if order.delegate and not worker.delegate else "",
        _too_early(reader, edits) if worker.lens == REVIEW and not me else "",
        how_to_start(reader.caller, reader.repos.main.root, token, f"{worker.locator}/brief"),
        "" if has_recipe(reader.caller) else f"Its brief:\n{worker.brief}\nIts report is also written to {shown}.",
        f"Next: start it, then read {worker.locator}; add /trace for its calls.",
    ]
    return DispatchResult("\n".join(filter(None, lines)), token, worker.locator, shown)


def _too_early(reader: Reader, edits: Edits) -> str:
    """A warning for a reviewer that is dispatched before the checks have passed, or nothing."""
    # A task that reviews others' changes owes no check.
    unmet = unmet_checks(reader, edits)[:1] if len(edits.task.record.stages) > 1 else []
    advice = "this reviewer cannot read a later run. To let it see one, run that first and dispatch again."
    return f"{'A check' if unmet == ['check'] else unmet[0]} has not passed on this code, and {advice}" if unmet else ""


def _covers(earlier: Worker, new: Worker) -> bool:
    """Whether an earlier worker has the same job. A review is of one state of the code, and a lens is its own job."""
    if earlier.lens != new.lens or earlier.status not in ("done", "working"):
        return False
    if new.lens == REVIEW:
        return earlier.state == new.state and earlier.scope == new.scope
    old, asked = set(terms_of(earlier.question)), set(terms_of(new.question))
    return len(old & asked) >= _SAME_QUESTION * len(old | asked) if old or asked else earlier.question == new.question
