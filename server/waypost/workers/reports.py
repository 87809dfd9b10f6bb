"""Serves workers' reports: as `report:ID` with its `/brief`, `/trace` and `/refused`, and as files for scripts."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from waypost.config.state import replace_file
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, NotFound, WaypostError
from waypost.model.evidence import Passage, Trust
from waypost.model.locator import Locator
from waypost.model.scope import EVERYTHING
from waypost.model.text import clip, encodable, plural
from waypost.replies.reader import Reader
from waypost.tasks.redaction import WITHHELD, Redactor
from waypost.tasks.resolvers import not_in_scope
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import find_task
from waypost.tasks.store.trace import calls_of, served
from waypost.tasks.store.workers import Report, Worker, find_worker, workers_of
from waypost.tasks.view import TaskView
from waypost.workers.schemas import compact
from waypost.workers.scopes import thawed

_REMARKED = 8
_ROUTE_FLAGS = {
    "done": "claims, not facts: read what they cite",
    "need_scope": "it needs a wider scope: dispatch again, or read that yourself",
    "ask_user": "it has a question for the user: record a choice",
    "blocked": "it could not finish",
}


class Reports:
    def __init__(self, store: Store, reader: Reader) -> None:
        self._store = store
        self._reader = reader

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        worker_id, _, part = locator.target.partition("/")
        worker = self._visible(worker_id, locator, caller)
        if locator.name:
            raise Invalid("A report has no named parts. Read it whole, or by lines as #L1-80.")
        page = Passage(locator.whole(), "", "report", "unverified", "P2")
        if part == "brief":
            # To anyone else, and the lead above all, a question that a worker has written is only a claim.
            trust: Trust = "reference" if caller.worker == worker.id else "unverified"
            return replace(_filled(page, worker.brief), source_type="brief", trust=trust, tier="P0")
        if part == "trace":
            return replace(_filled(page, "\n".join(self._trace(worker))), source_type="trace")
        if part == "refused" and worker.draft:
            return _filled(page, worker.draft, "refused")
        if part:
            raise NotFound(f"No such part. Read {worker.locator}, or add /brief or /trace.")
        heading = f"{worker.id} was asked: {worker.question}"
        if worker.report:
            return self._report(page, heading, worker, worker.report, caller)
        text = f"{heading}\nrefused draft: {worker.draft}" if worker.draft else heading
        return _filled(page, text, f"no report yet: {worker.status}")

    def _visible(self, worker_id: str, locator: Locator, caller: Caller) -> Worker:
        scope, worker = caller.scope, find_worker(self._store, worker_id)
        task = find_task(self._store, worker.task) if worker else None
        if worker and task and task.owner == caller.user:
            if caller.worker:
                # A brief was written for its worker's scope, and not for one that is merely shown the report.
                shown = task.id == caller.task and locator.target == worker.id and scope.allows_outside(locator.base)
                if shown or worker.answers_to(caller.worker):
                    return worker
            elif not scope.confined or task.audience == scope.label:
                return worker
        if scope.confined:
            raise not_in_scope("report")
        raise NotFound("No such report. check_stop lists a task's workers.")

    def _report(self, page: Passage, heading: str, worker: Worker, report: Report, caller: Caller) -> Passage:
        reader, redactor = self._reader.for_caller(caller), Redactor(self._reader.repos, EVERYTHING)
        if not all(redactor.shows(locator) for finding in report.findings for locator in finding.locators):
            return _filled(page, f"{heading}\n{WITHHELD}")
        stale = stale_citations(reader, worker, report)
        rows = [heading, *_fields(worker, report)]
        for number, (finding, changed) in enumerate(zip(report.findings, stale, strict=True), 1):
            claim = clip(finding.claim, 80) if worker.schema else finding.claim
            cited = (f"{each} (changed)" if each in changed else each for each in finding.locators)
            rows.append(f"finding {number}{' (STALE)' if changed else ''}: {claim} [{', '.join(cited)}]")
        flags = [_ROUTE_FLAGS[report.route]]
        if count := sum(map(bool, stale)):
            flags.append(f"{plural(count, 'finding')} stale: do not adopt")
        if report.drifted and not caller.worker:
            flags.append(f"came in while {', '.join(report.drifted[:6])} was stale")
        return _filled(page, "\n".join(rows), *flags)

    def _trace(self, worker: Worker) -> Iterator[str]:
        store = self._store
        pieces = served(store, worker.task, worker.id)
        calls = [each for each in calls_of(store, worker.task) if each.worker == worker.id]
        used = sum(each.tokens for each in calls)
        yield f"{worker.id} ({worker.status}) used {used:,} of {worker.allowance:,} tokens"
        for call in calls:
            arguments = {name: value for name, value in call.arguments.items() if value and name != "hits"}
            asked = f" {compact(arguments)}" if arguments else ""
            yield f"{call.tool}{asked} -> {call.outcome}, {call.tokens} tokens"
            yield from (f"  {each.evidence.locator} ({each.evidence.form})" for each in pieces if each.call == call.id)
        children = (each for each in workers_of(store, worker.task) if each.parent == worker.id)
        yield from (f"dispatched {each.locator} ({each.status}): {each.question}" for each in children)


def stale_citations(reader: Reader, worker: Worker, report: Report) -> list[list[str]]:
    """For each finding, what it cites that has changed. A search is judged in the scope in which it was made."""
    own = reader.for_caller(replace(reader.caller, scope=thawed(worker.scope).within(reader.scope)))
    return [
        [each for each in finding.locators if own.check(each).status in ("changed", "gone")]
        for finding in report.findings
    ]


def workers_line(reader: Reader, task: TaskView) -> str:
    """How the lead's workers stand, for a verdict, with no word of their reports.

    A report of an earlier stage that was read has done its work and is left out, unless it is a review.
    """
    rows = []
    for worker in [each for each in task.workers() if not each.parent][-_REMARKED:]:
        marks, report = [worker.status], worker.report
        if report:
            read = bool(task.served(worker.locator))
            if read and not report.verdict and worker.stage < task.record.stage:
                continue
            marks = [report.verdict or report.route]
            marks += [] if read else ["unread"]
            marks += ["stale"] if any(stale_citations(reader, worker, report)) else []
        rows.append(f"{worker.locator} ({', '.join(marks)})")
    return f"Workers: {', '.join(rows)}." if rows else ""


def _fields(worker: Worker, report: Report) -> Iterator[str]:
    """A line for each field. The standard schema's findings are left out, since they follow with their standing."""
    content = json.loads(report.text)
    for name, value in content.items() if isinstance(content, dict) else [("report", content)]:
        if worker.schema or name != "findings":
            yield f"{name}: {value if isinstance(value, str) else compact(value)}"


def _filled(page: Passage, text: str, *flags: str) -> Passage:
    return Passage(page.locator, f"{text}\n", page.source_type, page.trust, page.tier, flags=flags)


def report_path(store: Store, worker: Worker) -> Path:
    return store.reports / worker.task / f"{worker.id}.json"


def write_report(store: Store, worker: Worker) -> None:
    """Write the accepted report and any refused one to files. The store has both, so a failure loses nothing."""
    path = report_path(store, worker)
    texts = {path: worker.report.text if worker.report else "", path.with_suffix(".refused.json"): worker.draft}
    with suppress(OSError):
        for file, text in texts.items():
            if text:
                replace_file(file, f"{encodable(text)}\n".encode())
            else:
                file.unlink(missing_ok=True)


def remove_orphans(store: Store) -> None:
    """Delete the files of tasks that are gone, whichever way they went."""
    with suppress(OSError, WaypostError):
        for folder in store.reports.iterdir():
            if not find_task(store, folder.name):
                shutil.rmtree(folder)
