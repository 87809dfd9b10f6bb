"""Measures how well ranked search finds the right code, through `Workspace.search`.

    python benchmarks/retrieval.py DATA CORPORA FIXES TREES [--cross-validate] [--cache FILE]

With --cross-validate each query is answered with weights that were fitted without its repository or language.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

from retrieval_cases import FIXES, LIMIT, Case, Span, grouped, load_sets, means, score, sets_parser, shown, table
from retrieval_fit import cross_validated, fit_columns, measure_all

import waypost
from waypost.search.ranked import weights
from waypost.sources.repo import Repo

BANDS = 4


class Answer(NamedTuple):
    case: Case
    scores: dict[str, float]
    chance: float
    """What a softmax over the scores gives the first hit."""


def answer(workspace: waypost.Workspace, case: Case) -> Answer:
    hits = workspace.search(case.query, domain=case.domain, limit=LIMIT).hits
    spans = [Span(hit.path, hit.start_line, hit.end_line) for hit in hits]
    functions = [_function(workspace.repos.main, hit) for hit in hits[:10]]
    chance = 1 / sum(math.exp(hit.score - hits[0].score) for hit in hits) if hits else 0
    return Answer(case, score(case, spans, functions), chance)


def _function(repo: Repo, hit: waypost.SearchHit) -> Span | None:
    symbols = repo.index.snapshot().parse(hit.path).symbols
    is_function = any(each.name == hit.symbol and each.kind in ("function", "method") for each in symbols)
    return Span(hit.path, hit.start_line, hit.end_line) if is_function else None


def answer_all(sets: Mapping[Path, Sequence[Case]], fitted: Mapping[str, weights.Weights]) -> list[Answer]:
    """`fitted` has the weights to use for a group in place of those that are shipped."""
    answers = []
    for root, group in sets.items():
        with waypost.Workspace(root) as workspace:
            workspace.index()
            with patch.object(weights, "FITTED", fitted.get(group[0].group, weights.FITTED)):
                answers += [answer(workspace, case) for case in group]
    return answers


def quality(answers: Sequence[Answer]) -> str:
    groups = {"all": answers, **grouped(answers, lambda each: each.case.group)}
    figures = {name: means([each.scores for each in group]) for name, group in groups.items()}
    rows = [
        (name, len(groups[name]), *(shown(key, each[key]) if key in each else "" for key in figures["all"]))
        for name, each in figures.items()
    ]
    return table(("", "Queries", *figures["all"]), rows)


def calibration(answers: Sequence[Answer]) -> str:
    """How often a fix's first hit holds a changed line, by the chance that the scores give it."""
    fixes = [each for each in answers if each.case.set == FIXES]
    rows = []
    for band in grouped(fixes, lambda each: min(int(each.chance * BANDS), BANDS - 1)).values():
        chance, right = fmean(each.chance for each in band), fmean(each.scores["Line @1"] for each in band)
        rows.append((len(band), f"{chance:.0%}", f"{right:.0%}"))
    return table(("Fixes", "Mean chance", "Holds a changed line"), rows)


def main() -> None:
    parser = sets_parser(__doc__)
    parser.add_argument("--cross-validate", action="store_true")
    args = parser.parse_args()
    sets = load_sets(args)
    fitted = cross_validated(fit_columns(measure_all(sets, args.cache))) if args.cross_validate else {}
    answers = answer_all(sets, fitted)
    print("Cross-validated.\n" if fitted else "With the shipped weights, which were fitted on these queries.\n")
    for name, group in grouped(answers, lambda each: each.case.set).items():
        print(f"{name}:\n\n{quality(group)}")
    print(calibration(answers))


if __name__ == "__main__":
    main()
