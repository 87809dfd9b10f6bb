"""The labelled queries, and how a list of hits is scored against them."""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import normpath
from statistics import fmean
from typing import NamedTuple

ISSUES, TITLES, QUESTIONS, FIXES = "issues", "titles", "questions", "fixes"
# The hits that are scored: mostly enough to hold ten distinct files.
LIMIT = 50


class Span(NamedTuple):
    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Case:
    set: str
    corpus: str
    group: str
    """An issue's package, a question's language or a fix's repository: what is held out, and reported, together."""
    query: str
    domain: str | None
    files: frozenset[str]
    functions: tuple[Span, ...] = ()
    lines: tuple[tuple[str, int], ...] = ()
    """The path and number of each line that a fix replaced or inserted after."""


def sets_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser of the arguments that say where the sets are."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with issues.jsonl and questions.jsonl")
    parser.add_argument("corpora", type=Path, help="the folder with their repositories")
    parser.add_argument("fixes", type=Path, help="the folder with a NAME.jsonl of fixes for each repository")
    parser.add_argument("trees", type=Path, help="the folder with each NAME, checked out before its fixes")
    parser.add_argument("--cache", type=Path, help="keeps the signals between runs; delete it when they change")
    return parser


def load_sets(args: argparse.Namespace) -> dict[Path, list[Case]]:
    """The cases of all sets, by the root of their repository."""
    return {
        **grouped(load_cases(args.data, args.corpora), lambda case: args.corpora / case.corpus),
        **grouped(load_fixes(args.fixes), lambda case: args.trees / case.corpus),
    }


def load_cases(data: Path, corpora: Path) -> list[Case]:
    """The issues, their titles alone as short queries, and the questions."""
    issues = [_issue(row) for row in _rows(data / "issues.jsonl")]
    titles = [replace(case, set=TITLES, query=case.query.partition("\n")[0]) for case in issues]
    return [*issues, *titles, *(_question(row, corpora) for row in _rows(data / "questions.jsonl"))]


def load_fixes(folder: Path) -> list[Case]:
    """The fixes in each `NAME.jsonl` of the folder. Their corpus is `NAME`, checked out at the commit before them."""
    return [_fix(row, file.stem) for file in sorted(folder.glob("*.jsonl")) for row in _rows(file)]


def grouped(items: Iterable, key: Callable) -> dict[str, list]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def finds(function: Span, hit: Span) -> bool:
    """Whether a hit on a function is this one, or one inside it. Starts differ by decorators, so the end decides."""
    return hit.path == function.path and function.start <= hit.end <= function.end


def holds_change(case: Case, hit: Span) -> bool:
    return any(path == hit.path and hit.start <= line <= hit.end for path, line in case.lines)


def score(case: Case, hits: Sequence[Span], functions: Sequence[Span | None]) -> dict[str, float]:
    """`functions` has one item a hit; a hit that is no function has None, and still takes a place."""
    distinct = list(dict.fromkeys(hit.path for hit in hits))
    if case.set == FIXES:
        holds = [holds_change(case, hit) for hit in hits[:10]]
        return {
            "First file right": float(bool(case.files.intersection(distinct[:1]))),
            "File Acc@5": float(case.files <= set(distinct[:5])),
            **{f"Line @{k}": float(any(holds[:k])) for k in (1, 3, 5, 10)},
        }
    if case.set == QUESTIONS:
        gain = sum(1 / math.log2(rank) for rank, path in enumerate(distinct[:10], 2) if path in case.files)
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(10, len(case.files))))
        return {"NDCG@10": gain / ideal, "First file right": float(bool(case.files.intersection(distinct[:1])))}
    scores = {f"File Acc@{k}": float(case.files <= set(distinct[:k])) for k in (1, 5, 10)}
    scores["Any file @5"] = float(bool(case.files.intersection(distinct[:5])))
    if case.functions:
        first = [hit for hit in functions[:10] if hit]
        scores["Function Acc@10"] = float(all(any(finds(gold, hit) for hit in first) for gold in case.functions))
    return scores


def means(scores: Sequence[dict[str, float]]) -> dict[str, float]:
    """Each measure's mean over the cases that have it."""
    names = dict.fromkeys(name for each in scores for name in each)
    return {name: fmean(each[name] for each in scores if name in each) for name in names}


def shown(name: str, value: float, sign: str = "") -> str:
    return f"{value:{sign}.3f}" if name.endswith(("NDCG@10", "loss")) else f"{100 * value:{sign}.1f}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)) + "\n"


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]


def _issue(row: dict) -> Case:
    functions = tuple(
        Span(each["path"], each["start"], each["end"]) for each in row["gold_symbols"] if each["kind"] == "function"
    )
    package = row["corpus"].rpartition("-")[0]
    return Case(ISSUES, row["corpus"], package, row["query"], None, frozenset(row["gold_files"]), functions)


def _fix(row: dict, repository: str) -> Case:
    lines = tuple((path, line) for path, numbers in row["gold"].items() for line in numbers)
    return Case(FIXES, repository, repository, row["query"], None, frozenset(row["gold"]), lines=lines)


def _question(row: dict, corpora: Path) -> Case:
    """A few labels are relative to the question's root."""
    root, labels = row["root"], row["relevant"] + row["secondary"]
    files = frozenset(
        normpath(f"{root}/{path}") if (corpora / row["corpus"] / root / path).is_file() else path for path in labels
    )
    return Case(QUESTIONS, row["corpus"], row["language"], row["query"], None if root == "." else root, files)
