"""Measures what `start_task` hands over when a real issue is its goal.

python benchmarks/bootstrap.py DATA CORPORA
"""

import argparse
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from retrieval_cases import ISSUES, Case, grouped, load_cases, means, shown, table

from waypost import StartResult, Workspace
from waypost.calls.identify import identify
from waypost.calls.manage import delete_task
from waypost.model.locator import parse_locator
from waypost.render.tokens import count_tokens

FILE, FUNCTION = "Gold file in first five", "Gold function's text"
# A goal counts as echoed if this much of it, past its first line, comes back in Waypost's own part of the reply.
ECHO_LENGTH = 80
_LOCATOR = re.compile(r"[^\s<>]+@[0-9a-f]{8}\b")


def scored(case: Case, root: Path, started: StartResult) -> dict[str, float]:
    """From the reply's text, as a model gets it: any file that it names takes a place, rules too."""
    named = list(dict.fromkeys(filter(None, (parse_locator(each).path for each in _LOCATOR.findall(started.text)))))
    scores = {FILE: float(bool(case.files.intersection(named[:5])))}
    if case.functions:
        texts = (_lines(root / each.path)[each.start - 1 : each.end] for each in case.functions)
        unnumbered = re.sub(r"(?m)^\d+\|", "", started.text)
        scores[FUNCTION] = float(any("\n".join(lines) in unnumbered for lines in texts))
    own = re.sub(r"(?s)<(data|rule)(-\w+)? .*?</\1(-\w+)?>", "", started.text)
    body = case.query.partition("\n")[2]
    parts = (body[at : at + ECHO_LENGTH] for at in range(0, len(body) - ECHO_LENGTH, ECHO_LENGTH))
    return scores | {"Goal echoed": float(any(part in own for part in parts))}


def measure(cases: Sequence[Case], corpora: Path) -> Iterator[tuple[Case, dict[str, float], int, float]]:
    """Each case with its scores, its reply's tokens and its CPU seconds."""
    for corpus, group in grouped(cases, lambda case: case.corpus).items():
        print(corpus, file=sys.stderr)
        with Workspace(corpora / corpus) as workspace:
            workspace.index()
            for case in group:
                began = time.process_time()
                started = workspace.start_task(case.query)
                seconds = time.process_time() - began
                delete_task(workspace.store, *identify(workspace.store, workspace.reader(), started.task))
                yield case, scored(case, workspace.root, started), count_tokens(started.text), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder with issues.jsonl")
    parser.add_argument("corpora", type=Path, help="the folder with one repository for each release")
    parser.add_argument("--only", default="", metavar="PREFIX", help="only the corpora whose names begin so")
    args = parser.parse_args()
    cases = [case for case in load_cases(args.data, args.corpora) if case.set == ISSUES]
    results = list(measure([case for case in cases if case.corpus.startswith(args.only)], args.corpora))
    rows = []
    for name, group in {"all": results, **grouped(results, lambda result: result[0].group)}.items():
        scores = means([each[1] for each in group])
        shares = [shown(key, scores[key]) if key in scores else "" for key in (FILE, FUNCTION, "Goal echoed")]
        rows.append(
            (name, len(group), *shares, round(median(each[2] for each in group)), max(each[2] for each in group))
        )
    print(table(("Package", "Issues", FILE, FUNCTION, "Goal echoed", "Median tokens", "Most tokens"), rows))
    with_function = [each[1][FUNCTION] for each in results if FUNCTION in each[1]]
    print(f"{sum(with_function):.0f} of the {len(with_function)} issues that have a gold function get its text.")
    print(f"Median CPU time of a call, without git's: {1000 * median(each[3] for each in results):.0f} ms.")


def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8", errors="replace").split("\n")


if __name__ == "__main__":
    main()
