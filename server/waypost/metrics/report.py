"""Puts a report together, for one task or across a user's latest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from waypost.metrics.advice import Advice, advice_for
from waypost.metrics.change import Change, change_of
from waypost.metrics.definitions import Measure, measures_of
from waypost.metrics.review import judge_given
from waypost.metrics.timeline import Branch, Decision, Gate, Step, decisions, gates, timeline, worker_tree
from waypost.metrics.trace import Trace
from waypost.model.errors import NotFound, TooLarge
from waypost.model.evidence import Tier
from waypost.replies.reader import Reader
from waypost.tasks.model import Task
from waypost.tasks.redaction import Redactor
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import visible_tasks
from waypost.tasks.store.trace import set_findings
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import short_goal

# Older tasks ran under another config, and each costs a few calls to git.
MAX_TASKS = 100
MAX_FINDINGS = 200


@dataclass(frozen=True)
class Summary:
    id: str
    goal: str
    kind: str
    status: str
    started_at: float
    seconds: float
    calls: int
    tokens: int


@dataclass(frozen=True)
class Report:
    repository: str
    tasks: tuple[Summary, ...]
    measures: dict[str, Measure]
    tokens_by_tier: dict[str, int]
    tokens_by_kind: dict[str, int]
    """`framing` is all that was no piece's text, and has no tier."""
    advice: tuple[Advice, ...]
    advice_tasks: int
    """How many tasks the advice draws on."""


@dataclass(frozen=True)
class TaskReport(Report):
    change: Change
    timeline: tuple[Step, ...]
    decisions: tuple[Decision, ...]
    gates: tuple[Gate, ...]
    workers: tuple[Branch, ...]


def build_report(store: Store, reader: Reader, wanted: Task | None, findings: Sequence[str] | None = None) -> Report:
    """Report on one task, or with None across the latest. `findings` replace those that the task was given before."""
    redactor = Redactor(reader.repos, reader.scope)
    latest = visible_tasks(store, reader.caller)[:MAX_TASKS]
    if not latest:
        raise NotFound("There is no task to report on. An agent begins one with start_task.")
    everything = [Trace(reader, TaskView(store, each), redactor) for each in latest]
    advice = tuple(advice_for(everything, reader.domains))
    if wanted is None:
        return _report(everything, advice, len(everything))
    trace = Trace(reader, TaskView(store, wanted), redactor)
    if findings is not None:
        if len(findings) > MAX_FINDINGS:
            raise TooLarge(f"A task takes at most {MAX_FINDINGS} findings. Pass the ones that matter.")
        set_findings(store, wanted.id, [judge_given(trace, each) for each in findings])
    return TaskReport(
        **vars(_report([trace], advice, len(everything))),
        change=change_of(trace),
        timeline=tuple(timeline(trace)),
        decisions=tuple(decisions(trace)),
        gates=tuple(gates(trace)),
        workers=worker_tree(trace),
    )


def _report(traces: Sequence[Trace], advice: tuple[Advice, ...], advice_tasks: int) -> Report:
    tiers, kinds = dict.fromkeys(get_args(Tier), 0), Counter[str]()
    for trace in traces:
        kinds["framing"] += trace.framing
        for piece in trace.pieces:
            tiers[piece.evidence.tier] += piece.tokens
            kinds[piece.evidence.source_type] += piece.tokens
    name, summaries = traces[0].reader.repos.main.root.name, tuple(map(_summary, traces))
    return Report(name, summaries, measures_of(traces), tiers, dict(kinds.most_common()), advice, advice_tasks)


def _summary(trace: Trace) -> Summary:
    task = trace.task.record
    end = task.updated_at if task.status == "open" else trace.task.ended_at
    return Summary(
        task.id,
        trace.redactor.text(short_goal(task)),
        task.kind,
        "abandoned" if trace.task.is_abandoned else task.status,
        task.started_at,
        round(end - task.started_at, 3),
        len(trace.calls),
        sum(call.tokens for call in trace.calls),
    )
