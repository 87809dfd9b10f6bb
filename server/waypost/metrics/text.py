"""A report for a terminal."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from waypost.metrics.advice import MIN_TASKS
from waypost.metrics.change import Change, Ran
from waypost.metrics.report import Report, TaskReport
from waypost.metrics.timeline import Branch
from waypost.model.diffing import unified
from waypost.model.text import clip, plural
from waypost.render.fence import fence

_DETAILS, _DIFF_LINES, _CHANGE_LINES, _LINE_LENGTH = 10, 12, 40, 200


def as_text(report: Report) -> str:
    """Fenced whole, since an agent may run the command, and nearly every line holds a repository's text."""
    sections = {"Tasks": _tasks(report), "Measures": _measures(report), "Tokens": _tokens(report)}
    if isinstance(report, TaskReport):
        sections = {
            "Task": sections.pop("Tasks"),
            "Change": _change(report.change),
            "Runs": (
                f"{each.locator} {each.outcome}: {each.command}  {run_result(each)}".rstrip()
                for each in report.change.runs
            ),
            **({"Waived or not needed": iter(report.change.waived)} if report.change.waived else {}),
            **({"Went stale": iter(report.change.stale)} if report.change.stale else {}),
            **sections,
            "Timeline": _timeline(report),
            "Decisions": _decisions(report),
            "Gates": (
                f"{clock(each.seconds)}  {each.gate}: {', '.join(each.items)}".rstrip(": ") for each in report.gates
            ),
            "Workers": _workers(report.workers, ""),
        }
    sections["Definitions"] = _definitions(report)
    advice = [f"{' and '.join(each.subjects)} {each.text}" for each in report.advice]
    sections["Advice"] = iter(advice or [no_advice(report)])
    bodies = {title: [f"  {_one_line(row)}" for row in rows] or ["  None."] for title, rows in sections.items()}
    return fence("\n\n".join("\n".join((title, *rows)) for title, rows in bodies.items()), "unverified report")


def run_result(run: Ran) -> str:
    """A run's counts and failing tests."""
    return ": ".join(filter(None, (run.counts, ", ".join(run.failing))))


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def day(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC"


def no_advice(report: Report) -> str:
    if report.advice_tasks < MIN_TASKS:
        return f"None yet: it takes {MIN_TASKS} tasks to tell a habit from chance."
    return f"Nothing stands out in {report.advice_tasks} tasks."


def _one_line(row: str) -> str:
    return row.replace("\n", " ")


def _tasks(report: Report) -> Iterator[str]:
    for task in report.tasks:
        cost = f"{plural(task.calls, 'call')}, {task.tokens:,} tokens, {clock(task.seconds)}"
        yield f"{task.id}  {task.status:9}  {day(task.started_at)}  {task.goal}  ({cost})"


def _change(change: Change) -> Iterator[str]:
    for file in change.files:
        rows = file.diff.splitlines()
        yield f"{file.path} {file.summary}".rstrip()
        yield from (f"    {clip(row, _LINE_LENGTH)}" for row in rows[:_CHANGE_LINES])
        if len(rows) > _CHANGE_LINES:
            yield f"    ({plural(len(rows) - _CHANGE_LINES, 'more line')}, in --html)"


def _measures(report: Report) -> Iterator[str]:
    for number, each in enumerate(report.measures.values(), 1):
        if each.is_empty:
            continue
        yield f"{number}. {each.title:28} {each.figure:15} {each.summary}"
        yield from (f"     {detail}" for detail in each.details[:_DETAILS])
        if len(each.details) > _DETAILS:
            yield f"     and {len(each.details) - _DETAILS} more, in --json"
    if empty := [each.title.lower() for each in report.measures.values() if each.is_empty]:
        yield f"Nothing to count: {', '.join(empty)}."


def _tokens(report: Report) -> Iterator[str]:
    for title, counts in (("By tier", report.tokens_by_tier), ("By kind", report.tokens_by_kind)):
        yield f"{title}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}"


def _timeline(report: TaskReport) -> Iterator[str]:
    for step in report.timeline:
        result = ([] if step.outcome == "ok" else [step.outcome]) + ([f"{step.tokens:,} tokens"] if step.tokens else [])
        what = " ".join(filter(None, (step.worker, step.tool, clip(step.asked, _LINE_LENGTH))))
        yield f"{clock(step.seconds)}  {what}  ({', '.join(result)})"
        yield from (f"        {each.tier} {each.locator}  {each.tokens:,}: {each.why}" for each in step.pieces)
        yield from (f"        {each.id} {each.kind}: {clip(each.text, _LINE_LENGTH)}" for each in step.notes)


def _decisions(report: TaskReport) -> Iterator[str]:
    for decision in report.decisions:
        yield f"{decision.id}{' (replaced)' * decision.replaced}: {decision.text}"
        for each in decision.evidence:
            yield f"    {each.locator}: {each.status}" + (
                "" if each.now in (None, each.locator) else f", now {each.now}"
            )
            rows = unified(each.text_then, each.text_now, context=0) if each.status == "changed" else []
            rows = [row for row in rows if not row.startswith("@@")]
            yield from (f"      {clip(row, _LINE_LENGTH)}" for row in rows[:_DIFF_LINES])
            if len(rows) > _DIFF_LINES:
                yield f"      ({plural(len(rows) - _DIFF_LINES, 'more line')}, in --html)"


def _workers(branches: Sequence[Branch], indent: str) -> Iterator[str]:
    for each in branches:
        read = f"{each.tokens:,} tokens, {each.duplicated_lines} of {plural(each.lines, 'line')} duplicated"
        yield f"{indent}{each.id} ({each.status}; {read}): {clip(each.question, _LINE_LENGTH)}"
        for claim in each.findings:
            taken = f"adopted by {', '.join(claim.adopted_by)}" if claim.adopted_by else "not adopted"
            yield f"{indent}  - {clip(claim.text, _LINE_LENGTH)} ({taken})"
        yield from _workers(each.workers, f"{indent}    ")


def _definitions(report: Report) -> Iterator[str]:
    for number, each in enumerate(report.measures.values(), 1):
        if not each.is_empty:
            yield f"{number}. {each.definition}"
            yield f"   Blind spots: {each.blind_spots}"
