"""Holds the speed figures, and turns them into the tables and the plot of the manual's page."""

import re
from pathlib import Path
from statistics import median
from typing import NamedTuple

from speed_tools import Case


class Call(NamedTuple):
    case: Case
    reply: str
    ms: float
    rg_ms: float
    tokens: int
    rg_tokens: int


class Timing:
    """One tool's calls for one job: times are medians, and tokens are sums."""

    def __init__(self, calls: list[Call]):
        self.calls = calls
        self.ms, self.rg_ms = median(call.ms for call in calls), median(call.rg_ms for call in calls)
        self.tokens, self.rg_tokens = sum(call.tokens for call in calls), sum(call.rg_tokens for call in calls)
        self.share = self.ms / self.rg_ms


class Session(NamedTuple):
    timings: dict[str, Timing]
    resident: tuple[float, float]
    peak_mb: float


def table(header, rows) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def milliseconds(ms: float) -> str:
    return f"{ms:,.{1 if ms < 100 else 0}f} ms"


def multiple(ratio: float) -> str:
    return f"{ratio:.2g}x" if ratio < 10 else f"{ratio:,.0f}x"


def calls_table(sessions) -> str:
    """Each cell is a median, with its share of ripgrep's median over the same cases."""
    first = next(iter(sessions.values())).timings

    def cell(timing):
        return f"{milliseconds(timing.ms)} ({timing.share:.2f})"

    rows = [
        [job, f"{first[job].rg_ms:,.0f} ms", *(cell(each.timings[job]) for each in sessions.values())] for job in first
    ]
    return table(["Job", "ripgrep", *sessions], rows)


def costs_table(builds, sessions) -> str:
    header = ["Tool", "Cold index, CPU", "Wall", "Peak memory", "Serving (server + children)", "Server's peak"]
    rows = []
    for name, cost in builds.items():
        own, below = sessions[name].resident
        serving = f"{own + below:.0f} MB ({own:.0f} + {below:.0f})"
        cold = [f"{cost.cpu:.1f} s", f"{cost.wall:.1f} s", f"{cost.peak_mb:.0f} MB"]
        rows.append([name, *cold, serving, f"{sessions[name].peak_mb:.0f} MB"])
    return table(header, rows)


def peers_tables(builds, sessions, verdicts) -> str:
    """The peers' costs as multiples of Waypost's, which is the first tool, and then every tool's replies."""
    ours, *peers = sessions
    jobs = sessions[ours].timings

    def beside(label, figure, unit):
        return [label, *(f"{each:,.0f} {unit} ({multiple(each / figure(ours))})" for each in map(figure, peers))]

    def time(name, job):
        if not (timing := sessions[name].timings.get(job)):
            return "–"
        return f"{milliseconds(timing.ms)} ({multiple(timing.ms / jobs[job].ms)})"

    def replies(name, job):
        if not (timing := sessions[name].timings.get(job)):
            return "–"
        scored = [verdict for verdict in verdicts[name, job] if verdict is not None]
        return f"{median(call.tokens for call in timing.calls):,.0f} ({sum(scored)}/{len(scored)})"

    costs = [
        *([job, *(time(name, job) for name in peers)] for job in jobs),
        beside("Cold index, CPU", lambda name: builds[name].cpu, "s"),
        beside("Peak memory while indexing", lambda name: builds[name].peak_mb, "MB"),
        beside("Memory while serving", lambda name: sum(sessions[name].resident), "MB"),
    ]
    answers = [[job, *(replies(name, job) for name in sessions)] for job in jobs]
    first = table(["Cost (as a multiple of Waypost's)", *peers], costs)
    return f"{first}\n\n{table(['Median tokens (right replies)', *sessions], answers)}"


def write_sections(page: Path, sections: dict[str, str]) -> None:
    """Replace what stands between `<!-- NAME -->` and `<!-- end -->`, and leave the page's prose alone."""
    text = page.read_text(encoding="utf-8")
    for name, body in sections.items():
        found = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
        text = f"{text[: found.start(1)]}{body}\n{text[found.end(1) :]}"
    page.write_text(text, encoding="utf-8")


def plot(file: Path, builds, sessions) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speed", "font.size": 9})
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    calls, cold = figure.subplots(1, 2, width_ratios=[3, 1])
    colours = dict(zip(sessions, ["#0072b2", "#009e73", "#e69f00", "#999999"], strict=False))
    jobs = list(next(iter(sessions.values())).timings)
    height = 0.8 / len(sessions)
    for place, (name, session) in enumerate(sessions.items()):
        rows = [jobs.index(job) + (place + 0.5) * height - 0.4 for job in session.timings]
        shares = [timing.share for timing in session.timings.values()]
        bars = calls.barh(rows, shares, height, label=name, color=colours[name])
        calls.bar_label(bars, fmt="%.2f", padding=2, fontsize=7)
    calls.axvline(1, color="black", linewidth=0.8)
    calls.set(xscale="log", xlabel="Median time of a call, where ripgrep over the tree is 1 (less is better)")
    calls.set_yticks(range(len(jobs)), jobs)
    calls.invert_yaxis()
    calls.margins(x=0.1)
    bars = cold.bar(list(builds), [cost.cpu for cost in builds.values()], color=[colours[name] for name in builds])
    cold.bar_label(bars, fmt="%.0f")
    cold.set(xticks=[], xlabel="Cold index, CPU seconds")
    for axes in (calls, cold):
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(sessions), frameon=False)
    figure.savefig(file, metadata={"Date": None})
