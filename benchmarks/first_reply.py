"""How often the first reply to a fix's subject shows a line that the fix changed, and at what cost.

python benchmarks/first_reply.py FIXES TREES

FIXES holds a `NAME.jsonl` of mined cases for each repository, and TREES the repository `NAME` before those fixes.
"""

import argparse
import time
from pathlib import Path
from statistics import fmean, median

from retrieval_cases import Case, grouped, load_fixes, table

import waypost
from waypost.model.text import split_lines
from waypost.render.tokens import count_tokens

# A neighbour shorter than this could stand anywhere, and proves nothing.
SHORTEST_NEIGHBOUR = 12


def shows(text: str, root: Path, case: Case) -> bool:
    """Whether the text has a changed line's path, the line, and the two lines on each side of it."""
    for path, number in case.lines:
        if path in text:
            lines = [each.strip() for each in split_lines((root / path).read_text(encoding="utf-8", errors="replace"))]
            neighbours = [each for each in lines[max(0, number - 3) : number + 2] if len(each) >= SHORTEST_NEIGHBOUR]
            if all(each in text for each in (lines[number - 1], *neighbours)):
                return True
    return False


def measure(root: Path, cases: list[Case]) -> list[tuple[bool, int, float]]:
    """For each case: whether it is shown, the reply's tokens, and the call's CPU seconds."""
    rows = []
    with waypost.Workspace(root) as workspace:
        workspace.index()
        for case in cases:
            # Each case is a conversation of its own.
            connection, started = workspace.acting_for(workspace.caller), time.process_time()
            text = connection.search(case.query).text
            rows.append((shows(text, root, case), count_tokens(text), time.process_time() - started))
    return rows


def summary(name: str, rows: list[tuple[bool, int, float]]) -> list[object]:
    shown, tokens, seconds = zip(*rows, strict=True)
    return [
        name,
        len(rows),
        f"{100 * fmean(shown):.1f}",
        round(fmean(tokens)),
        max(tokens),
        round(1000 * median(seconds)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixes", type=Path)
    parser.add_argument("trees", type=Path)
    args = parser.parse_args()
    by_repository = grouped(load_fixes(args.fixes), lambda case: case.corpus)
    measured = {name: measure(args.trees / name, cases) for name, cases in by_repository.items()}
    measured = {"all": [row for rows in measured.values() for row in rows], **measured}
    header = ["Repository", "Cases", "Shows a changed line", "Mean tokens", "Most tokens", "Median CPU ms"]
    print(table(header, [summary(name, rows) for name, rows in measured.items()]))


if __name__ == "__main__":
    main()
