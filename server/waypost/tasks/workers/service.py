"""The worker calls, and the seams through which workers take part in a task."""

from collections.abc import Iterator
from dataclasses import replace

from waypost.light.caller import Caller
from waypost.light.ledger import Ledgers
from waypost.model.errors import Denied, Invalid
from waypost.tasks.case import Case
from waypost.tasks.records import Task
from waypost.tasks.seams import Actor
from waypost.tasks.service import Tasks
from waypost.tasks.tables.tokens import WORKER_PREFIX
from waypost.tasks.tables.workers import Worker, find_worker, workers_of
from waypost.tasks.workers.dispatching import Order, dispatch
from waypost.tasks.workers.files import remove_orphans
from waypost.tasks.workers.limits import handed_on
from waypost.tasks.workers.pages import Reports
from waypost.tasks.workers.results import DispatchResult, ReportResult
from waypost.tasks.workers.review import review_gaps
from waypost.tasks.workers.scopes import thawed
from waypost.tasks.workers.submitting import submit
from waypost.tasks.workers.tokens import live_worker, unknown_worker

_MAX_LEDGERS = 128
_REMARKED = 8


class Workers:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._store = tasks.store
        self._reports = Reports(tasks.store, tasks.desk)
        self._ledgers = Ledgers(_MAX_LEDGERS)
        tasks.desk.catalog.register("report", self._reports)
        tasks.seams.identify.append(self.identify)
        tasks.seams.gaps.append(review_gaps)
        tasks.seams.remarks.append(self._remarks)

    def identify(self, text: str, caller: Caller) -> Actor | None:
        """The worker that a `task` argument, or else the connection, stands for. None for a lead."""
        token = text.strip().strip("`'\"") or caller.worker_token
        if caller.worker_token is None and not (token and token.startswith(WORKER_PREFIX)):
            return None
        if not token:
            raise Denied("This server answers only workers. Pass the token from your brief as task.")
        worker, task = live_worker(self._store, token)
        bound = (
            live_worker(self._store, caller.worker_token)[0] if caller.worker_token not in (None, "", token) else None
        )
        if task.owner != caller.user or (bound and not worker.answers_to(bound.id)):
            raise unknown_worker()
        return self._actor(worker, task, caller)

    def may_delegate(self, token: str) -> bool:
        return live_worker(self._store, token)[0].delegate

    def dispatch(self, caller: Caller, task: str, order: Order) -> DispatchResult:
        traced = {"question": order.question, "scope": list(order.scope), "lens": order.lens}
        with self._tasks.calling(self._tasks.identify(task, caller), "dispatch_worker", traced) as call:
            result, worker = dispatch(self._tasks, call.case, order)
            call.text, call.arguments["worker"] = result.text, worker.id
        return result

    def submit(self, caller: Caller, token: str, report: object) -> ReportResult:
        actor = self.identify(token, caller)
        if not (actor and (worker := find_worker(self._store, actor.worker))):
            raise Invalid("Only a worker submits a report, with its token as task. A lead calls record_note.")
        lead = Actor(actor.task, Caller(thawed(worker.lead_scope, caller.user), user=caller.user))
        with self._tasks.calling(actor, "submit_report", {}) as call:
            result = submit(call.case, self._tasks.case(lead), worker, report)
            call.text = result.text
        return result

    def close(self) -> None:
        remove_orphans(self._store)

    def _actor(self, worker: Worker, task: Task, caller: Caller) -> Actor:
        scope = thawed(worker.scope).within(caller.scope)
        actor = Actor(
            task, replace(caller, scope=scope, ledger=self._ledgers.of(worker.id)), worker.id, worker.allowance
        )
        if not worker.delegate:
            return actor
        given = handed_on(self._tasks.case(actor), workers_of(self._store, task.id), worker.id)
        return replace(actor, allowance=worker.allowance - given)

    def _remarks(self, case: Case) -> Iterator[str]:
        """No word of a report is in a verdict, and only a required review can change one.

        A report of an earlier stage that was read has done its work, unless it is a review.
        """
        rows = []
        for worker in [each for each in workers_of(self._store, case.task.id) if not each.parent][-_REMARKED:]:
            marks, report = [worker.status], worker.report
            if report and not report.verdict and worker.stage < case.task.stage and case.served(worker.locator):
                continue
            if report:
                marks = [report.verdict or report.route] + ["unread"] * (not case.served(worker.locator))
                marks += ["stale"] * any(self._reports.stale(worker, each, case.scope) for each in report.findings)
            rows.append(f"{worker.locator} ({', '.join(marks)})")
        if rows:
            yield f"Workers: {', '.join(rows)}."
