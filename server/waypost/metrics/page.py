"""A report as one page of HTML, which has no script and makes no request."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from waypost.metrics.definitions import percent
from waypost.metrics.report import Report, TaskReport
from waypost.metrics.text import clock, day, no_advice, run_result
from waypost.metrics.timeline import Ground, Step
from waypost.model.diffing import alignment
from waypost.model.text import clip, plural, split_lines

# Unchanged lines that stay on each side of a fold: in a text that is the same, and where a change must be in view.
_CONTEXT, _AROUND_CHANGE = 20, 3
_MAX_CHANGED_LINES, _LINE_LENGTH = 400, 500


class Row(NamedTuple):
    style: str
    text: str


def as_html(report: Report) -> str:
    loader = PackageLoader("waypost.metrics")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters |= {"n": "{:,}".format, "clock": clock, "day": day, "plural": plural, "percent": percent}
    pages.filters |= {"panes": _panes, "by_stage": _by_stage, "diff_rows": _diff_rows, "run_result": run_result}
    template = pages.get_template("task.html" if isinstance(report, TaskReport) else "overview.html")
    return template.render(report=report, no_advice=no_advice(report))


def _by_stage(steps: Sequence[Step]) -> Iterator[tuple[str, list[Step]]]:
    return ((stage, list(group)) for stage, group in groupby(steps, lambda step: step.stage))


def _panes(ground: Ground) -> tuple[list[Row], list[Row]]:
    """The text then and now, with what differs marked, and long stretches that are the same folded."""
    old = split_lines(ground.text_then)
    new = split_lines(ground.text_now) if ground.status == "changed" else old
    then, now = list[Row](), list[Row]()
    context = _CONTEXT if old == new else _AROUND_CHANGE
    for step, a, b, c, d in alignment(old, new):
        same = step == "equal"
        then += _rows(old[a:b], "" if same else "old", context if same else _MAX_CHANGED_LINES // 2)
        now += _rows(new[c:d], "" if same else "new", context if same else _MAX_CHANGED_LINES // 2)
    return then, now


def _diff_rows(diff: str) -> list[Row]:
    styles = {"+": "new", "-": "old", "@": "fold", "…": "fold"}
    return [Row(styles.get(line[:1], ""), line) for line in split_lines(diff)]


def _rows(lines: Sequence[str], style: str, edge: int) -> list[Row]:
    rows = [Row(style, clip(line, _LINE_LENGTH)) for line in lines]
    if len(rows) > 2 * edge + 1:
        rows[edge:-edge] = [Row("fold", f"… {plural(len(rows) - 2 * edge, 'line')} …")]
    return rows
