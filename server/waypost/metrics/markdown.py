"""A task's report as a summary for a pull request."""

import re

from waypost.metrics.report import TaskReport
from waypost.metrics.text import run_result
from waypost.metrics.timeline import Branch
from waypost.tasks.store.workers import REVIEW

_MAX_ROWS = 50


def as_markdown(report: TaskReport) -> str:
    """Text of the repository or the agent stands in code spans, where it can neither link nor mention anyone."""
    task, change = report.tasks[0], report.change
    latest = {each.command: each for each in change.runs}.values()
    earlier = sum(each.outcome == "failed" and each not in latest for each in change.runs)
    checks = [f"{_code(each.command)}: {each.outcome}{_remark(run_result(each))}" for each in latest]
    sections = {
        "Decisions": [_code(each.text) for each in report.decisions if not each.replaced],
        "Files": [f"{_code(each.path)} {each.summary}".rstrip() for each in change.files],
        "Checks": [*checks, *([f"Earlier runs that failed: {earlier}"] if earlier else [])] or ["None was recorded."],
        "Reviews": [_review(each) for each in report.workers if each.lens == REVIEW],
        "Waived or not needed": list(map(_code, change.waived)),
        "Went stale meanwhile": list(map(_code, change.stale)),
    }
    verdict = "Waypost verified it as done" if task.status == "done" else f"It is {task.status}, and not verified"
    verdict += ", with the exceptions below" if change.waived and task.status == "done" else ""
    parts = [f"Task {task.id}: {_code(task.goal)}. {verdict}."]
    for title, rows in sections.items():
        more = [f"and {len(rows) - _MAX_ROWS} more"] if len(rows) > _MAX_ROWS else []
        parts += [f"### {title}\n" + "\n".join(f"- {row}" for row in (*rows[:_MAX_ROWS], *more))] if rows else []
    return "\n\n".join(parts)


def _review(reviewer: Branch) -> str:
    return f"{reviewer.id}: {reviewer.status}" + "".join(_remark(each.text) for each in reviewer.findings)


def _remark(text: str) -> str:
    return f", {_code(text)}" if text else ""


def _code(text: str) -> str:
    text = " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text).split())
    marks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{marks} {text} {marks}" if "`" in text else f"`{text}`"
