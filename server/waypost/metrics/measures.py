"""The measures of the lead's work and of its workers'. `definitions` says what each means."""

from collections.abc import Iterator
from itertools import takewhile

from waypost.metrics.trace import Tally, Trace
from waypost.model.evidence import Evidence
from waypost.model.file_class import classify
from waypost.model.locator import FILE, parse_locator
from waypost.model.text import split_lines
from waypost.tasks.changes.drift import Drift
from waypost.tasks.journal import Journal
from waypost.tasks.model import Citation
from waypost.tasks.store.trace import Call
from waypost.tasks.store.workers import Finding, Worker

SHARES = ("rules", "source", "tool_output", "overhead")
_TOOL_OUTPUT = ("query", "run", "diff", "history", "report", "trace")
_OWN_PAGES = ("map", "note", "pack", "stage", "memory", "brief")
_READS = ("read_locator", "search_domain", "check_freshness")


def unrelated_reads(trace: Trace) -> Tally:
    task, edits = trace.task, trace.edits
    stored = {call.at: call.arguments["state"] for call in trace.lead if "state" in call.arguments}
    start, seen = edits.start, [(at, edits.state(each)) for at, each in stored.items()]
    seen = sorted([*seen, *((run.at, run.before) for run in trace.runs)], key=lambda pair: pair[0])
    if trace.task.record.status == "open" and not task.is_abandoned:
        seen.append((float("inf"), edits.now))
    useful = set(filter(task.journal.plans, edits.worktrees.differences(start, seen[-1][1] if seen else start)))
    if not useful:
        return Tally({"edited_tasks": 0, "read": 0, "unrelated": 0})
    edited_at = next(at for at, state in seen if useful & edits.worktrees.differences(start, state))
    before = {call.id for call in trace.lead if call.at < edited_at}
    read = {place.path: place.base for piece, place in trace.files_read() if piece.call in before}
    related = useful | {each.place.path for each in trace.citations()}
    unrelated = [locator for path, locator in read.items() if path not in related]
    counts = {"edited_tasks": 1, "read": len(read), "unrelated": len(unrelated)}
    return Tally(counts, tuple(filter(trace.redactor.shows, unrelated)))


def traced_decisions(trace: Trace) -> Tally:
    decisions, drift = trace.task.journal.of("decision"), Drift(trace.reader, trace.edits)
    if trace.task.record.status == "open":
        stale = {note.id for note in decisions if any(map(drift.has_drifted, note.evidence))}
    else:
        ending = next((call for call in trace.lead if call.outcome in ("done", "closed")), None)
        stale = _stale_evidence(trace, ending) if ending else set()
    faults = {note.id: "its evidence has changed" for note in decisions if note.id in stale}
    faults |= {note.id: "it cites no source" for note in decisions if not any(map(_is_source, note.evidence))}
    counts = {"decisions": len(decisions), "traced": len(decisions) - len(faults)}
    return Tally(counts, tuple(f"{key}: {fault}" for key, fault in faults.items()))


def stale_rework(trace: Trace) -> Tally:
    pending: set[str] = set()
    items, replaced, spent = list[str](), 0, list[Call]()
    for call in trace.lead:
        if pending or (call.tool != "check_stop" and call.outcome == "stale"):
            spent.append(call)
        for note in trace.recorded(call):
            settled = [trace.task.journal.notes.get(each) for each in pending.intersection(note.settles)]
            replaced += sum(1 for each in settled if each and each.kind == note.kind == "decision")
            pending -= set(note.settles)
        # Only these two judge all of the evidence, so only they can tell that an item has come right by itself.
        if "resume" in call.events or (call.tool == "check_stop" and "state" in call.arguments):
            stale = _stale_evidence(trace, call)
            items += sorted(stale - pending)
            pending = stale
    tokens = sum(call.tokens for call in spent)
    counts = {"stale_items": len(items), "decisions_replaced": replaced, "calls": len(spent), "tokens": tokens}
    return Tally(counts, tuple(items))


def resumes(trace: Trace) -> Tally:
    costs = list(_resume_costs(trace))
    counts = {"resumes": len(costs), "tokens": sum(n for n, _ in costs), "seconds": sum(each for _, each in costs)}
    return Tally(counts, tuple(f"{tokens:,} tokens, {seconds:.0f} s" for tokens, seconds in costs))


def token_shares(trace: Trace) -> Tally:
    counts = dict.fromkeys(SHARES, 0) | {"overhead": trace.framing}
    for piece in trace.pieces:
        counts[share_of(piece.evidence)] += piece.tokens
    return Tally(counts)


def share_of(evidence: Evidence) -> str:
    if evidence.source_type in _OWN_PAGES:
        return "overhead"
    if evidence.trust == "rule":
        return "rules"
    return "tool_output" if evidence.source_type in _TOOL_OUTPUT else "source"


def _resume_costs(trace: Trace) -> Iterator[tuple[int, float]]:
    known: set[str] = set()

    def only_repeats(call: Call) -> bool:
        pieces = (each for each in trace.delivered(call) if share_of(each.evidence) in ("source", "tool_output"))
        return call.tool in _READS and all(each.evidence.locator in known for each in pieces)

    for position, call in enumerate(trace.lead):
        known |= {each.evidence.locator for each in trace.delivered(call)}
        if "resume" in call.events:
            later = trace.lead[position + 1 :]
            spent = [call, *takewhile(only_repeats, later)]
            onward = later[len(spent) - 1 : len(spent)]
            # Another resume opens another context, which may be days later.
            end = onward[0].at if onward and "resume" not in onward[0].events else spent[-1].at + spent[-1].seconds
            yield sum(each.tokens for each in spent), round(end - call.at, 3)


def _stale_evidence(trace: Trace, call: Call) -> set[str]:
    """What a gate found stale, without what only a new requirement had reopened."""
    found = {event.removeprefix("stale:") for event in call.events if event.startswith("stale:")}
    if not found:
        return found
    so_far = (note for earlier in trace.lead if earlier.id < call.id for note in trace.recorded(earlier))
    return found - Journal(so_far).reopened.keys()


def _is_source(citation: Citation) -> bool:
    place = citation.place
    if place.scheme == FILE:
        return classify(place.target).kind != "doc"
    return place.scheme in ("query", "run") or place.base.startswith("git:diff")


def worker_yield(trace: Trace) -> Tally:
    lines = lines_read(trace)
    findings = [
        bool(adopting(trace, worker, finding))
        for worker in trace.workers
        for finding in (worker.report.findings if worker.report else ())
    ]
    counts = {
        "workers": len(trace.workers),
        "lines": sum(read for read, _ in lines.values()),
        "duplicated_lines": sum(again for _, again in lines.values()),
        "findings": len(findings),
        "adopted": sum(findings),
    }
    return Tally(counts)


def lines_read(trace: Trace) -> dict[str, tuple[int, int]]:
    """For each worker: the different lines that it read, and how many of them another had read before."""
    first: dict[tuple[str, int, str], str] = {}
    read: dict[str, set[tuple[str, int, str]]] = {worker.id: set() for worker in trace.workers}
    for piece, place in trace.files_read() if trace.workers else ():
        text = trace.task.text(piece.text_id) if piece.evidence.form == "text" else ""
        for number, line in enumerate(split_lines(text), piece.evidence.start_line):
            first.setdefault((place.path, number, line), piece.worker)
            if piece.worker in read:
                read[piece.worker].add((place.path, number, line))
    return {worker: (len(own), sum(first[each] != worker for each in own)) for worker, own in read.items()}


def adopting(trace: Trace, worker: Worker, finding: Finding) -> list[str]:
    """The lead's facts and decisions that came after the report, and cite what the finding does."""
    since = worker.report.at if worker.report else 0
    return [
        note.id
        for note in trace.notes
        if note.kind in ("fact", "decision") and note.at >= since
        if any(_is_same_span(trace, ours, theirs) for ours in note.evidence for theirs in finding.locators)
    ]


def _is_same_span(trace: Trace, citation: Citation, locator: str) -> bool:
    """Whether one of the two spans holds the other, under whatever names."""
    place = parse_locator(locator)
    if citation.locator == locator or citation.place.base != place.base:
        return citation.locator == locator
    ours, theirs = trace.task.text(citation.text_id), trace.task.text_at(place.version)
    return bool(ours and theirs) and (ours in theirs or theirs in ours)
