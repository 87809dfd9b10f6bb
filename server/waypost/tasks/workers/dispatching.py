"""Answers `dispatch_worker`: checks the limits, fixes the scope, writes the brief and makes the token."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from waypost.access.masking import mask
from waypost.index.postings.terms import terms_of
from waypost.light.ledger import Ledger
from waypost.model.errors import Denied, Invalid, NotFound, TooLarge
from waypost.model.locator import FILE
from waypost.model.scope import Scope
from waypost.render.failure import subject
from waypost.render.tokens import count_tokens
from waypost.tasks.case import Case
from waypost.tasks.drift import require_fresh
from waypost.tasks.seams import Actor
from waypost.tasks.service import Tasks
from waypost.tasks.tables.tasks import keep_state
from waypost.tasks.tables.tokens import WORKER_PREFIX, new_secret
from waypost.tasks.tables.trace import Call, add_call
from waypost.tasks.tables.workers import REVIEW, Worker, add_worker, find_worker, workers_of
from waypost.tasks.workers.brief import write_brief
from waypost.tasks.workers.files import report_path
from waypost.tasks.workers.launch import has_recipe, how_to_start
from waypost.tasks.workers.limits import MAX_DEPTH, allowance_for, require_reading_open
from waypost.tasks.workers.results import DispatchResult
from waypost.tasks.workers.review import is_owed
from waypost.tasks.workers.schemas import checked_schema
from waypost.tasks.workers.scopes import frozen, narrowed

MAX_QUESTION_LENGTH = 2000
# Long enough for a worker that waits on a person, and over by the next working day.
LIFETIME = 8 * 3600
# Two questions are the same if this share of the terms in either are in both.
_SAME_QUESTION = 0.6


@dataclass(frozen=True)
class Order:
    """A dispatch as it is asked for."""

    question: str
    scope: Sequence[str] = ()
    lens: str = ""
    schema: Mapping[str, Any] | None = None
    delegate: bool = False


def dispatch(tasks: Tasks, parent: Case, order: Order) -> tuple[DispatchResult, Worker]:
    store, task = parent.store, parent.task
    above = find_worker(store, parent.actor.worker) if parent.actor.worker else None
    _admit(parent, above, order)
    owed = order.lens == REVIEW and not (above or order.scope) and is_owed(parent)
    earlier = workers_of(store, task.id)
    scope, now = _scope(tasks, parent, order), time.time()
    ancestors = (*above.ancestors, above.id) if above else ()
    worker = Worker(
        id=f"w{secrets.token_hex(4)}",
        task=task.id,
        ancestors=ancestors,
        question=mask(order.question.strip()),
        lens=_lens(parent, order.lens, scope),
        asked_scope=tuple(order.scope),
        scope=frozen(scope),
        lead_scope=above.lead_scope if above else frozen(parent.scope),
        schema=checked_schema(order.schema) if order.schema else None,
        delegate=order.delegate and len(ancestors) + 1 < MAX_DEPTH,
        allowance=allowance_for(parent, earlier, owed=owed),
        stage=task.stage,
        state=parent.now.id,
        acceptance=above.acceptance if above else tuple(parent.journal.acceptance),
        dispatched_at=now,
        expires_at=above.expires_at if above else now + LIFETIME,
    )
    case = tasks.case(Actor(task, replace(parent.caller, scope=scope, ledger=Ledger()), worker.id, worker.allowance))
    case.now = parent.now
    brief, evidence = write_brief(parent, case, worker)
    token = new_secret(WORKER_PREFIX)
    # Where the reply leaves the brief out, its evidence is paid for when the worker reads it.
    pieces = [(each, 0 if has_recipe(parent.caller) else count_tokens(each.text)) for each in evidence]
    with store.writing():
        # Dispatches in parallel must not pass the limits together.
        if (latest := workers_of(store, task.id)) != earlier:
            owed = owed and not any(each.lens == REVIEW for each in latest[len(earlier) :])
            allowance = allowance_for(parent, latest, owed=owed)
            brief = brief.replace(f"have {worker.allowance:,} tokens", f"have {allowance:,} tokens")
            worker = replace(worker, allowance=allowance)
        keep_state(store, task.id, parent.now)
        add_worker(store, worker := replace(worker, brief=brief), token)
        add_call(store, task.id, Call("brief", worker.id, task.stage, now, 0.0, 0, 0), pieces)
    return _result(parent, order, worker, token, earlier), worker


def _admit(parent: Case, above: Worker | None, order: Order) -> None:
    if above and not above.delegate:
        raise Denied("This worker may not dispatch others. Read it yourself, or submit_report with status=blocked.")
    if parent.task.status != "open":
        raise Invalid(f"The task is {parent.task.status}, and takes no workers. Call start_task for new work.")
    if not order.question.strip():
        raise Invalid("The question is empty. Say in a sentence what the worker is to find out.")
    if len(order.question) > MAX_QUESTION_LENGTH:
        raise TooLarge(f"A question is at most {MAX_QUESTION_LENGTH:,} characters. Give locators in place of text.")
    # A worker could not mend the lead's drift, and may not know of what lies outside its scope.
    if not above:
        require_fresh(parent)
        if order.lens != REVIEW:
            require_reading_open(parent)


def _scope(tasks: Tasks, parent: Case, order: Order) -> Scope:
    """A reviewer, and a worker with no scope of its own, also get the task's tickets; a reviewer, its runs."""
    scope = narrowed(tasks, parent.scope, order.scope)
    given = [run.locator for run in parent.runs] if order.lens == REVIEW else []
    if order.lens == REVIEW or not order.scope:
        places = (each.place for each in parent.task.anchors)
        given += [str(each.bare()) for each in places if each.scheme not in (FILE, "git", "query", "waypost")]
    return replace(scope, outside=tuple(dict.fromkeys((*scope.outside, *filter(parent.scope.allows_outside, given)))))


def _lens(parent: Case, lens: str, scope: Scope) -> str:
    if lens not in ("", REVIEW) and lens not in (names := parent.desk.rules.risk_names(scope)):
        raise NotFound("No lens of that name reaches that scope. Omit it, or pass one of these.", (REVIEW, *names))
    return lens


def _result(parent: Case, order: Order, worker: Worker, token: str, earlier: Sequence[Worker]) -> DispatchResult:
    path = report_path(parent.store, worker)
    shown = path.relative_to(parent.store.file.parent).as_posix() if parent.scope.remote else str(path)
    me = parent.actor.worker
    same = [each for each in earlier if (not me or me in each.ancestors) and _covers(each, worker)]
    lines = [
        ("" if me else f"Task {worker.task}: ") + f"worker {worker.id} is ready.",
        *(
            f"Already asked: {each.locator} ({each.status}) covers {subject(each.question)}. Read that first."
            for each in same[-1:]
        ),
        f"It is at depth {MAX_DEPTH}, so it cannot delegate." * (order.delegate and not worker.delegate),
        how_to_start(parent.caller, parent.desk.repos.main.root, token, f"{worker.locator}/brief"),
        "" if has_recipe(parent.caller) else f"Its brief:\n{worker.brief}\nIts report is also written to {shown}.",
        f"Next: start it, then read {worker.locator}; add /trace for its calls.",
    ]
    return DispatchResult("\n".join(filter(None, lines)), token, worker.locator, shown)


def _covers(earlier: Worker, new: Worker) -> bool:
    """A review is of one state of the code. Another lens is a different look at the same question."""
    if earlier.lens != new.lens or earlier.status not in ("done", "working"):
        return False
    if new.lens == REVIEW:
        return earlier.state == new.state and earlier.scope == new.scope
    old, asked = set(terms_of(earlier.question)), set(terms_of(new.question))
    return len(old & asked) >= _SAME_QUESTION * len(old | asked) if old or asked else earlier.question == new.question
