"""Answers `submit_report`: holds a report to its schema, to what its worker read, and to today's code."""

import json
import re
import time
from dataclasses import replace
from typing import Any

from waypost.access.masking import mask
from waypost.calls.identify import worker_of
from waypost.calls.results import ReportResult
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, Stale, TooLarge, WaypostError
from waypost.model.text import clip
from waypost.render.failure import FAULTS_SHOWN, explanation, numbered
from waypost.render.fence import inline
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.citations import cite, keep_citation
from waypost.tasks.store.database import Store
from waypost.tasks.store.tokens import USER_PREFIX, WORKER_PREFIX
from waypost.tasks.store.workers import REVIEW, Finding, Report, Worker, find_worker, update_worker
from waypost.tasks.tracing import traced
from waypost.tasks.view import TaskView
from waypost.workers.brief import schema_of
from waypost.workers.reports import write_report
from waypost.workers.review import unseen_changes
from waypost.workers.schemas import ROUTES, STANDARD, claims_in, compact, faults_in
from waypost.workers.scopes import thawed

# The lead pays for each word of it. This is about two of the largest replies.
MAX_REPORT_LENGTH = 60_000
MAX_CITATIONS = 200
# Even a report that is refused for its size is kept, up to this.
_MAX_KEPT = 1_000_000
_TOKEN = re.compile(rf"(?:{WORKER_PREFIX}|{USER_PREFIX})[0-9a-f]{{32}}")


def submit_report(store: Store, reader: Reader, token: str, given: object) -> ReportResult:
    found = worker_of(store, reader.caller, token)
    if not (found and (worker := find_worker(store, found[0].worker))):
        raise Invalid("Only a worker submits a report, with its token as task. A lead calls record_note.")
    reader, task = reader.for_caller(found[0]), TaskView(store, found[1], worker.id)
    with traced(store, task, "submit_report") as trace:
        result = _submit(store, reader, Edits(reader, task), worker, given)
        trace.text = result.text
    return result


def _submit(store: Store, reader: Reader, edits: Edits, worker: Worker, given: object) -> ReportResult:
    try:
        text = given if isinstance(given, str) else compact(given)
    except (RecursionError, ValueError, TypeError):
        raise Invalid("The report is not JSON, or is nested too deeply. Send one flat JSON object.") from None
    try:
        report = _checked(store, reader, edits, worker, text)
    except WaypostError as error:
        draft = _cleaned(text[:_MAX_KEPT])
        write_report(store, update_worker(store, worker.id, lambda each: replace(each, draft=draft)))
        kept = f"The report is refused; its text is kept at {worker.locator}/refused. Mend this, and submit it again."
        raise type(error)(f"{kept}\n{explanation(error)}") from None
    # Drift is judged as the lead sees the task. Nothing of that reaches the worker.
    lead = reader.for_caller(Caller(thawed(worker.lead_scope), reader.caller.user, task=worker.task))
    report = replace(report, drifted=tuple(Drift(lead, Edits(lead, edits.task, edits.worktrees)).stale_ids()))

    def change(current: Worker) -> Worker:
        if current.report and current.report.verdict:
            raise Invalid("Your verdict is in, and is final. Stop here.")
        return replace(current, report=report, draft="")

    write_report(store, update_worker(store, worker.id, change))
    return ReportResult(f"Accepted as {worker.locator} ({report.route}). Tell the lead that, and stop.", worker.locator)


def _checked(store: Store, reader: Reader, edits: Edits, worker: Worker, text: str) -> Report:
    if len(text) > MAX_REPORT_LENGTH:
        raise TooLarge(f"A report is at most {MAX_REPORT_LENGTH:,} characters. Cite locators in place of text.")
    report = _parsed(text, unwraps=not worker.schema or worker.schema.get("type") != "string")
    fields = report if isinstance(report, dict) else {}
    route = fields.get("status") if fields.get("status") in ROUTES else "done"
    faults = faults_in(report, schema_of(worker))
    # A worker that cannot finish cannot fill in a schema for results either.
    if faults and route != "done":
        faults = faults_in(report, STANDARD)
    if faults:
        raise Invalid("\n".join(faults))
    findings = _findings(store, reader, edits, report, prose=bool(worker.schema))
    verdict = fields.get("verdict", "") if worker.lens == REVIEW and route == "done" else ""
    if verdict == "accept" and (unseen := unseen_changes(reader, edits)):
        raise Invalid(f"You accept changes that you have not read. Read the diff of {inline(unseen[:FAULTS_SHOWN])}.")
    return Report(compact(_cleaned(report)), str(route), verdict, findings, time.time())


def _parsed(text: str, *, unwraps: bool) -> Any:
    """The report's value. Models send JSON in a string, and sometimes in a code fence."""
    bare = re.sub(r"\A```\w*|```\Z", "", text.strip().removeprefix("\ufeff"))
    try:
        return json.loads(bare) if unwraps else text
    except (ValueError, RecursionError) as error:
        raise Invalid(f"It is not JSON: {inline([clip(str(error), 120)])}") from None


def _findings(store: Store, reader: Reader, edits: Edits, report: object, *, prose: bool) -> tuple[Finding, ...]:
    claims = list(claims_in(report, prose=prose))
    if sum(len(cited) for _, cited in claims) > MAX_CITATIONS:
        raise TooLarge(f"A report cites at most {MAX_CITATIONS} locators. Keep the findings that matter most.")
    findings, faults = [], list[tuple[int, WaypostError]]()
    for number, (claim, locators) in enumerate(claims, 1):
        try:
            # With no quote, only this worker's own manifest can vouch for a span.
            cited = cite(reader, edits.task, locators)
            if not cited.passages:
                raise Invalid(" ".join(cited.passed_over))
            citations = [keep_citation(store, reader, edits, each) for each in cited.passages]
            findings.append(Finding(_cleaned(claim), tuple(each.locator for each in citations)))
        except WaypostError as error:
            faults.append((number, error))
    if faults:
        raise (Stale if any(isinstance(error, Stale) for _, error in faults) else Invalid)(numbered("finding", faults))
    return tuple(findings)


def _cleaned(value: Any) -> Any:
    """The value without credentials, the worker's own token among them."""
    if isinstance(value, str):
        return mask(_TOKEN.sub("[masked]", value))
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(each) for key, each in value.items()}
    return [_cleaned(each) for each in value] if isinstance(value, list) else value
