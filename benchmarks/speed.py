"""Measures Waypost's speed and memory over stdio, side by side with ripgrep and three other servers. Linux only."""

import argparse
import json
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from speed_answers import is_right
from speed_processes import CallFailed, Cost, await_idle, peak_mb, resident_mb, start
from speed_report import Call, Session, Timing, calls_table, costs_table, peers_tables, plot, table, write_sections
from speed_tools import (
    CALLERS,
    COMMON,
    EDITS,
    ISSUE,
    REGEX,
    TEXT,
    Case,
    Codegraph,
    CodeIndex,
    Serena,
    Waypost,
    cases_of,
)

from waypost.model.stamps import RACY_NS
from waypost.render.tokens import count_tokens

PAGE = Path(__file__).parent.parent / "docs/benchmarks/speed.md"
COPIES = 12
# Fewer cases where a call may take seconds: on the large tree, for a peer, and for a common word.
CASES, LARGE_CASES, SLOW_CASES = 31, 7, 5
# The jobs in which ripgrep's output answers the same question.
PRICED = (TEXT, REGEX)
# An issue's text, and the files that its fix changed.
Issue = tuple[str, tuple[str, ...]]


def draw_cases(tree: Path, issues: list[Issue]) -> list[Case]:
    """The tree's top-level functions with a name of several words, in a seeded random order."""
    found = {}
    for file in sorted(tree.rglob("*.py")):
        for name in re.findall(r"^def (_?[a-z]+(?:_[a-z]+)+)\(", file.read_text(errors="replace"), re.MULTILINE):
            found.setdefault(name, []).append(file.relative_to(tree).as_posix())
    chance = random.Random(1)
    names, issues = chance.sample(sorted(found), len(found)), chance.sample(issues, len(issues))
    return [Case(chance.choice(found[name]), name, *issue) for name, issue in zip(names, cycle(issues))]


def timed(work, *arguments) -> tuple[float, str]:
    began = time.perf_counter()
    text = work(*arguments)
    return (time.perf_counter() - began) * 1000, text


def ripgrep(tree: Path, job: str, case: Case) -> str:
    pattern = ["-e", case.regex] if job == REGEX else ["-F", "-e", case.common if job == COMMON else case.name]
    command = ["rg", "--no-config", "-n", "-S", *pattern]
    return subprocess.check_output(command, cwd=tree, stdin=subprocess.DEVNULL).decode(errors="replace")


def add_function(tree: Path, case: Case) -> Case:
    """A real edit: a function with a name that the tree has never held."""
    name = f"{case.name}_{''.join(random.choices('bcdfghklmnprtvz', k=8))}"
    with open(tree / case.path, "a") as stream:
        stream.write(f"\n\ndef {name}():\n    return None\n")
    return case._replace(name=name)


def answer(tool, server, job: str, case: Case) -> str:
    """The tool's reply. A peer's error is a wrong answer, while Waypost's ends the run."""
    try:
        return tool.jobs[job](server, case)
    except CallFailed as error:
        if isinstance(tool, Waypost):
            raise
        print(f"{tool.name}, {job} of {case.name}: {str(error)[-200:]}", file=sys.stderr)
        return ""


def require_found(job: str, case: Case, reply: str) -> None:
    """End the run if Waypost's reply is empty or stale, since its time would then mean nothing."""
    if job in EDITS and case.name not in reply.partition("\n<")[2].partition("\n")[2]:
        raise SystemExit(f"Waypost missed the edit of {case.path}:\n{reply}")
    if job not in (ISSUE, CALLERS) and not re.search(r"\.py|def ", reply):
        raise SystemExit(f"Waypost found nothing for {job} of {case.name}:\n{reply}")


def measure(tool, cases: list[Case], count: int) -> Session:
    """Each job has cases of its own and asks each once, so no call profits from an earlier one's answer."""
    print(f"Calling {tool.name}", file=sys.stderr)
    timings = {}
    with tool.serve() as server:
        for job in tool.jobs:
            calls = []
            for case in cases_of(job, cases)[: 1 + (min(count, SLOW_CASES) if job == COMMON else count)]:
                case = add_function(tool.tree, case) if job in EDITS else case
                ms, reply = timed(answer, tool, server, job, case)
                if isinstance(tool, Waypost):
                    require_found(job, case, reply)
                elif job in EDITS:
                    # A peer may index on for seconds after it shows an edit, which would slow the next one.
                    await_idle(server.process)
                rg_ms, lines = timed(ripgrep, tool.tree, job, case)
                rg_tokens = count_tokens(lines) if job in PRICED else 0
                calls.append(Call(case, reply, ms, rg_ms, count_tokens(reply), rg_tokens))
            # The first call loads what the job needs.
            timings[job] = Timing(calls[1:])
        if isinstance(tool, Waypost):
            # An agent reads the map too, and what that keeps belongs in the memory figure.
            server.call("read_locator", locators=["."])
        return Session(timings, resident_mb(server.process), peak_mb(server.process))


def build(tool) -> Cost:
    print(f"Indexing with {tool.name}", file=sys.stderr)
    return tool.build()


@contextmanager
def one_core():
    """Children inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def commit(tree: Path) -> Path:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["-c", "core.compression=0", "add", "-A"], ["commit", "-q", "-m", "Start"]):
        subprocess.run(["git", *identity, *step], cwd=tree, check=True)
    # Writing the copy out would otherwise go on during the measurement.
    os.sync()
    time.sleep(RACY_NS / 1e9)
    return tree


def copy_tree(corpus: Path, tree: Path, number: int = 0) -> Path:
    """Each text file of copy N gets N blank lines, so that no two copies share a parse."""
    shutil.copytree(corpus, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    for file in tree.rglob("*") if number else ():
        if file.is_file() and not file.is_symlink() and b"\0" not in file.read_bytes():
            with open(file, "a") as stream:
                stream.write("\n" * number)
    return tree


def accounted(waypost: Waypost) -> str:
    """Waypost's account of the tree's files, checked against git's."""
    with start([*waypost.command, "index", "--json"], *waypost.place, stdout=subprocess.PIPE) as process:
        status = json.load(process.stdout)
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=waypost.tree).count(b"\0")
    parts = {"indexed": status["indexed"], **{why: len(each) for why, each in status["skipped"].items()}}
    parts |= status["left_out"]
    said = ", ".join(f"{count:,} {why}" for why, count in parts.items())
    return (
        f"Git tracks {tracked:,} files. Waypost reports {said}, which leaves {tracked - sum(parts.values())} "
        f"unaccounted for. The store takes {status['store_bytes'] / 1e6:.0f} MB."
    )


def one_tree(args, scratch: Path, issues: list[Issue]) -> dict[str, str]:
    tree = commit(copy_tree(args.corpus, scratch / "django"))
    cases = draw_cases(tree, issues)
    waypost, swept = (Waypost(tree, scratch / "waypost", watch=watch) for watch in (True, False))
    # Each peer has a copy of its own, so that none sees another's index or edits.
    peers = [
        kind(commit(copy_tree(args.corpus, scratch / kind.__name__)), scratch / f"{kind.__name__}-home", place)
        for kind, place in ((Codegraph, args.codegraph), (CodeIndex, args.code_index), (Serena, args.serena))
        if place
    ]
    builds = {tool.name: build(tool) for tool in (waypost, *peers)}
    with one_core():
        confined = build(Waypost(tree, scratch / "one-core"))
    sessions = {tool.name: measure(tool, cases, args.cases) for tool in (waypost, swept)}
    timings = sessions[waypost.name].timings
    tokens = [[job, f"{timings[job].rg_tokens:,}", f"{timings[job].tokens:,}"] for job in PRICED]
    costs = costs_table({waypost.name: builds[waypost.name]}, sessions)
    sections = {
        "calls": calls_table(sessions),
        "costs": f"{costs}\n\nHeld to one core, it takes {confined.cpu:.1f} s of CPU time. {accounted(waypost)}",
        "tokens": table([f"Tokens in {args.cases} replies", "ripgrep", "Waypost"], tokens),
    }
    if peers:
        sections["peers"] = beside_peers(args, [waypost, *peers], cases, builds, sessions[waypost.name])
    return sections


def beside_peers(args, tools, cases: list[Case], builds: dict[str, Cost], ours: Session) -> str:
    """Call the peers on the cases that Waypost, the first tool, has had. Return their tables, and draw the plot."""
    waypost, *peers = tools
    count = min(args.cases, args.peer_cases)
    jobs = [job for job in waypost.jobs if any(job in peer.jobs for peer in peers)]
    sessions = {waypost.name: ours._replace(timings={job: Timing(ours.timings[job].calls[:count]) for job in jobs})}
    sessions |= {peer.name: measure(peer, cases, count) for peer in peers}
    verdicts = {
        (tool.name, job): [is_right(tool.tree, job, call.case, call.reply) for call in timing.calls]
        for tool in tools
        for job, timing in sessions[tool.name].timings.items()
    }
    if args.write:
        plot(PAGE.with_suffix(".svg"), builds, sessions)
    return peers_tables(builds, sessions, verdicts)


def large_tree(args, scratch: Path, issues: list[Issue]) -> dict[str, str]:
    single = build(Waypost(commit(copy_tree(args.corpus, scratch / "single")), scratch / "single-home"))
    tree = scratch / "large"
    for number in range(args.copies):
        copy_tree(args.corpus, tree / f"copy{number}", number)
    cases = draw_cases(commit(tree), issues)
    waypost, swept = (Waypost(tree, scratch / "large-home", watch=watch) for watch in (True, False))
    cost = build(waypost)
    sessions = {tool.name: measure(tool, cases, min(args.cases, LARGE_CASES)) for tool in (waypost, swept)}
    growth = f"{args.copies} copies take {cost.cpu / single.cpu:.1f} times the CPU time of one ({single.cpu:.1f} s)."
    costs = costs_table({waypost.name: cost}, sessions)
    return {"large": f"{calls_table(sessions)}\n\n{costs}\n\n{growth} {accounted(waypost)}"}


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    rival = subprocess.check_output(["rg", "--version"], text=True).partition("\n")[0]
    cores = len(os.sched_getaffinity(0))
    processor = model[1] if model else platform.machine()
    return f"Measured on Linux with {cores} cores ({processor}), Python {platform.python_version()} and {rival}."


def main() -> None:
    parts = {"django": one_tree, "large": large_tree}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="Django 5.2.20; it is copied, never changed")
    parser.add_argument("issues", type=Path, help="a JSON Lines file whose rows have `corpus`, `query`, `gold_files`")
    parser.add_argument("--part", choices=parts, action="append", help="by default, both")
    parser.add_argument("--codegraph", type=Path, help="an npm prefix with @colbymchenry/codegraph")
    parser.add_argument("--code-index", type=Path, help="a virtual environment with code-index-mcp")
    parser.add_argument("--serena", type=Path, help="a virtual environment with serena-agent and pyright")
    parser.add_argument("--cases", type=int, default=CASES, help="how many calls each median is taken over")
    parser.add_argument("--peer-cases", type=int, default=SLOW_CASES, help="the same, beside the other servers")
    parser.add_argument("--copies", type=int, default=COPIES, help="how many make the large tree")
    parser.add_argument("--write", action="store_true", help="put the figures into docs/benchmarks/speed.md")
    args = parser.parse_args()
    rows = map(json.loads, args.issues.read_bytes().splitlines())
    issues = [(row["query"], tuple(row["gold_files"])) for row in rows if row["corpus"].startswith("django")]
    for part in args.part or parts:
        with tempfile.TemporaryDirectory(prefix="waypost-speed-") as scratch:
            sections = {"machine": machine(), **parts[part](args, Path(scratch), issues)}
        print(*sections.values(), sep="\n\n", end="\n\n", flush=True)
        if args.write:
            write_sections(PAGE, sections)


if __name__ == "__main__":
    main()
