"""Resolves `report:ID`, and its `/brief`, `/trace` and `/refused`."""

import json
from collections.abc import Iterator
from dataclasses import replace

from waypost.access.loading import missing
from waypost.light.reply import Desk
from waypost.model.errors import Invalid, NotFound
from waypost.model.evidence import Passage, Trust
from waypost.model.locator import Locator
from waypost.model.scope import EVERYTHING, Scope
from waypost.model.text import clip, plural
from waypost.tasks.acting import ACTING
from waypost.tasks.sight import WITHHELD, Sight
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import find_task
from waypost.tasks.tables.trace import calls_of, served
from waypost.tasks.tables.workers import Finding, Report, Worker, find_worker, workers_of
from waypost.tasks.workers.schemas import compact
from waypost.tasks.workers.scopes import thawed

_ROUTE_FLAGS = {
    "done": "claims, not facts: read what they cite",
    "need_scope": "it needs a wider scope: dispatch again, or read that yourself",
    "ask_user": "it has a question for the user: record a choice",
    "blocked": "it could not finish",
}


class Reports:
    def __init__(self, store: Store, desk: Desk) -> None:
        self._store = store
        self._desk = desk

    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        worker_id, _, part = locator.target.partition("/")
        worker = self._visible(worker_id, locator, scope)
        if locator.name:
            raise Invalid("A report has no named parts. Read it whole, or by lines as #L1-80.")
        page = Passage(locator.whole(), "", "report", "unverified", "P2")
        if part == "brief":
            # To anyone else, and the lead above all, a question that a worker has written is only a claim.
            trust: Trust = "reference" if ACTING.get().worker == worker.id else "unverified"
            return replace(_filled(page, worker.brief), source_type="brief", trust=trust, tier="P0")
        if part == "trace":
            return replace(_filled(page, "\n".join(self._trace(worker))), source_type="trace")
        if part == "refused" and worker.draft:
            return _filled(page, worker.draft, "refused")
        if part:
            raise NotFound(f"No such part. Read {worker.locator}, or add /brief or /trace.")
        heading = f"{worker.id} was asked: {worker.question}"
        if worker.report:
            return self._report(page, heading, worker, worker.report, scope)
        text = f"{heading}\nrefused draft: {worker.draft}" if worker.draft else heading
        return _filled(page, text, f"no report yet: {worker.status}")

    def stale(self, worker: Worker, finding: Finding, scope: Scope) -> list[str]:
        """What the finding cites that has changed. A search is judged in the scope in which it was made."""
        own = thawed(worker.scope, scope.user).within(scope)
        return [each for each in finding.locators if self._desk.catalog.check(each, own).status in ("changed", "gone")]

    def _visible(self, worker_id: str, locator: Locator, scope: Scope) -> Worker:
        who, worker = ACTING.get(), find_worker(self._store, worker_id)
        task = find_task(self._store, worker.task) if worker else None
        if worker and task and task.owner == who.user:
            if who.worker:
                # A brief was written for its worker's scope, and not for one that is merely shown the report.
                shown = task.id == who.task and locator.target == worker.id and scope.allows_outside(locator.base)
                if shown or worker.answers_to(who.worker):
                    return worker
            elif not scope.confined or task.audience == scope.label:
                return worker
        raise missing() if scope.confined else NotFound("No such report. check_stop lists a task's workers.")

    def _report(self, page: Passage, heading: str, worker: Worker, report: Report, scope: Scope) -> Passage:
        sight = Sight(self._desk.repos, EVERYTHING)
        if not all(sight.shows(locator) for finding in report.findings for locator in finding.locators):
            return _filled(page, f"{heading}\n{WITHHELD}")
        stale = [self.stale(worker, finding, scope) for finding in report.findings]
        rows = [heading, *_fields(worker, report)]
        for number, (finding, changed) in enumerate(zip(report.findings, stale, strict=True), 1):
            claim = clip(finding.claim, 80) if worker.schema else finding.claim
            cited = (each + " (changed)" * (each in changed) for each in finding.locators)
            rows.append(f"finding {number}{' (STALE)' * bool(changed)}: {claim} [{', '.join(cited)}]")
        flags = [_ROUTE_FLAGS[report.route]]
        if count := sum(map(bool, stale)):
            flags.append(f"{plural(count, 'finding')} stale: do not adopt")
        if report.drifted and not ACTING.get().worker:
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


def _fields(worker: Worker, report: Report) -> Iterator[str]:
    """A line a field. The standard schema's findings are left out, since they follow with their standing."""
    content = json.loads(report.text)
    for name, value in content.items() if isinstance(content, dict) else [("report", content)]:
        if worker.schema or name != "findings":
            yield f"{name}: {value if isinstance(value, str) else compact(value)}"


def _filled(page: Passage, text: str, *flags: str) -> Passage:
    return Passage(page.locator, f"{text}\n", page.source_type, page.trust, page.tier, flags=flags)
