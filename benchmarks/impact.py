"""Measures `mode=impact`: whether it names a test that a real fix changed, and how long it takes on a diff.

`tests FIXES TREES` scores it on each `FIXES/NAME.jsonl`, with `TREES/NAME` checked out before those fixes.
`fit FIXES TREES` fits the weights of `impact/tests.py`, and scores each repository with weights fitted on the others.
`speed TREE` edits ten functions in a copy of a git repository, and times the search against `rg`.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

import numpy as np

from waypost import Workspace
from waypost.impact import search
from waypost.impact.dependents import dependents_of
from waypost.impact.targets import asked_about
from waypost.impact.tests import WEIGHTS, ranked_tests
from waypost.model.file_class import SOURCE, classify
from waypost.model.locator import printed
from waypost.model.scope import EVERYTHING
from waypost.render.tokens import count_tokens
from waypost.search.graph import CallGraph

TOP = 5
RIDGE, STEPS, RATE = 0.002, 600, 0.3
FILES_IN_DIFF, DIFFS = 10, 10


class Case(NamedTuple):
    repository: str
    query: str
    tests: frozenset[str]


class Signals(NamedTuple):
    """One case's candidates."""

    repository: str
    has_history: bool
    values: np.ndarray
    right: np.ndarray


def opened(fixes: Path, trees: Path) -> Iterator[tuple[Workspace, Case]]:
    """Each fix that changed a test. Its query is the lines that it changed in the source, as they were before it."""
    for file in sorted(fixes.glob("*.jsonl")):
        with Workspace(trees / file.stem) as workspace:
            workspace.index()
            for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
                spans = (f"{printed(path)}#L{a}-{b}" for path, lines in row["gold"].items() for a, b in runs(lines))
                if row["tests"]:
                    yield workspace, Case(file.stem, " ".join(spans), frozenset(row["tests"]))


def runs(lines: list[int]) -> list[tuple[int, int]]:
    starts, ends = ([line for line in lines if line + step not in lines] for step in (-1, 1))
    return list(zip(starts, ends, strict=True))


def score_tests(fixes: Path, trees: Path) -> None:
    rows = defaultdict(list)
    for workspace, case in opened(fixes, trees):
        for has_history in (True, False):
            with nullcontext() if has_history else mock.patch.object(search, "past_of", return_value=None):
                result = workspace.search(case.query, mode="impact")
            named = list(dict.fromkeys(hit.path for hit in result.hits if hit.group == "test"))[:TOP]
            is_right = any(path in case.tests and printed(path) in result.text for path in named)
            for group in (case.repository, "all"):
                rows[group, has_history].append((is_right, count_tokens(result.text)))
    print("| Repository | Fixes | With history | Without | Median tokens |\n|---|---|---|---|---|")
    for group in sorted({group for group, _ in rows}, key=lambda group: (group == "all", group)):
        shares = (f"{100 * np.mean([right for right, _ in rows[group, each]]):.1f}" for each in (True, False))
        tokens = median(tokens for _, tokens in rows[group, True])
        print(f"| {group} | {len(rows[group, True])} | {' | '.join(shares)} | {tokens:.0f} |")


def signals_of(workspace: Workspace, case: Case) -> Iterator[Signals]:
    graph = CallGraph(workspace.repos.all(), EVERYTHING)
    asked = asked_about(workspace.repos, graph, case.query)
    links = dependents_of(graph, asked).links
    for has_history in (True, False):
        tests = ranked_tests(graph, asked, links, search.pasts_of(graph, asked) if has_history else {})
        values = np.array([[each.signals[name] for name in WEIGHTS] for each in tests]).reshape(-1, len(WEIGHTS))
        yield Signals(case.repository, has_history, values, np.array([each.path in case.tests for each in tests], bool))


def fitted(cases: list[Signals]) -> np.ndarray:
    """The weights under which a softmax over each case's candidates gives its right ones the most, with a ridge."""
    cases = [each for each in cases if each.right.any()]
    values, right = np.concatenate([each.values for each in cases]), np.concatenate([each.right for each in cases])
    sizes = [len(each.right) for each in cases]
    starts, scale = np.cumsum([0, *sizes[:-1]]), np.maximum(values.max(axis=0), 1.0)
    weights, velocity = np.zeros(len(WEIGHTS)), np.zeros(len(WEIGHTS))
    for _ in range(STEPS):
        odds = np.exp(values @ weights)
        wanted, given = (each / np.add.reduceat(each, starts).repeat(sizes) for each in (odds * right, odds))
        velocity = 0.9 * velocity + ((wanted - given) @ values / len(cases) - RIDGE * weights) / scale**2
        weights += RATE * velocity
    return weights


def report_fit(cases: list[Signals]) -> None:
    rows = defaultdict(list)
    for repository in sorted({each.repository for each in cases}):
        weights = fitted([each for each in cases if each.repository != repository])
        for each in (each for each in cases if each.repository == repository):
            is_right = each.right[np.argsort(-(each.values @ weights), kind="stable")[:TOP]].any()
            for group in (repository, "all"):
                rows[group, each.has_history].append(is_right)
    print("| Held out | With history | Without |\n|---|---|---|")
    for group in sorted({group for group, _ in rows}, key=lambda group: (group == "all", group)):
        print(f"| {group} | {100 * np.mean(rows[group, True]):.1f} | {100 * np.mean(rows[group, False]):.1f} |")
    print("WEIGHTS =", dict(zip(WEIGHTS, fitted(cases).round(2).tolist(), strict=True)))


def edit_functions(workspace: Workspace, seed: int) -> None:
    """Puts a new line into one function of each of ten source files."""
    chance, snapshot = random.Random(seed), workspace.repos.main.index.snapshot()
    paths = [path for path in snapshot.paths if classify(path).role == SOURCE and classify(path).language]
    edited = 0
    for path in chance.sample(paths, len(paths)):
        functions = [each for each in snapshot.parse(path).symbols if each.kind in ("function", "method")]
        if functions := [each for each in functions if each.end > each.line + 2]:
            rows, end = (workspace.root / path).read_bytes().split(b"\n"), chance.choice(functions).end
            rows[end - 1] += b" " + (b"#" if path.endswith(".py") else b"//") + b" edited"
            (workspace.root / path).write_bytes(b"\n".join(rows))
            edited += 1
        if edited == FILES_IN_DIFF:
            return


def timed(work) -> tuple[float, float]:
    """Milliseconds on the clock, and on the processors, those of child processes included."""

    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    clock, processor = time.perf_counter(), used()
    work()
    return 1000 * (time.perf_counter() - clock), 1000 * (used() - processor)


def measure_speed(tree: Path) -> None:
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", "--shared", tree, folder], check=True)
        with Workspace(folder) as workspace:
            workspace.index()
            for seed in range(DIFFS + 1):
                subprocess.run(["git", "checkout", "-q", "."], cwd=folder, check=True)
                edit_functions(workspace, seed)
                workspace.index()
                grep = ["rg", "-n", "get_queryset", "."]
                found = {
                    "impact, the first after the edits": [timed(lambda: workspace.search("git:diff", mode="impact"))]
                }
                for _ in range(3):
                    found.setdefault("impact, again", []).append(
                        timed(lambda: workspace.search("git:diff", mode="impact"))
                    )
                    found.setdefault("rg", []).append(
                        timed(lambda grep=grep: subprocess.run(grep, cwd=folder, capture_output=True))
                    )
                # The first round loads what a server keeps.
                for name, times in found.items() if seed else ():
                    rows[name] += times
    print("| Call | Clock, median ms | Clock, worst | Processor, median ms |\n|---|---|---|---|")
    for name, times in rows.items():
        clock, processor = zip(*times, strict=True)
        print(f"| {name} | {median(clock):.0f} | {max(clock):.0f} | {median(processor):.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("tests", "fit", "speed"))
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    if arguments.what == "fit":
        report_fit([each for workspace, case in opened(*arguments.folders) for each in signals_of(workspace, case)])
    else:
        {"tests": score_tests, "speed": measure_speed}[arguments.what](*arguments.folders)


if __name__ == "__main__":
    main()
