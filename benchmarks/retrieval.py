"""Measures how well ranked search finds the right code, through `Workspace.search`.

    python benchmarks/retrieval.py DATA CORPORA [--cross-validate] [--cache FILE]

With --cross-validate each query is answered with weights that were fitted without its package or language.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from unittest.mock import patch

from retrieval_cases import LIMIT, QUESTIONS, Case, Span, finds, grouped, load_cases, means, score, shown, table
from retrieval_fit import cross_validated, fit_columns, measure_all

import waypost
from waypost.render.tokens import count_tokens
from waypost.search.ranked import weights
from waypost.sources.repo import Repo


class Answer(NamedTuple):
    case: Case
    scores: dict[str, float]
    tokens: int
    """Of the reply with no limit or budget given."""
    winner: Span | None
    """The first hit, if its body came with the reply."""


def answer(workspace: waypost.Workspace, case: Case) -> Answer:
    hits = workspace.search(case.query, domain=case.domain, limit=LIMIT).hits
    functions = [_function(workspace.repos.main, hit) for hit in hits[:10]]
    reply = workspace.search(case.query, domain=case.domain)
    has_body = any(each.why_selected == "the clear first hit" for each in reply.evidence)
    winner = Span(hits[0].path, hits[0].start_line, hits[0].end_line) if has_body else None
    return Answer(case, score(case, [hit.path for hit in hits], functions), count_tokens(reply.text), winner)


def _function(repo: Repo, hit: waypost.SearchHit) -> Span | None:
    symbols = repo.index.snapshot().parse(hit.path).symbols
    is_function = any(each.name == hit.symbol and each.kind in ("function", "method") for each in symbols)
    return Span(hit.path, hit.start_line, hit.end_line) if is_function else None


def answer_all(cases: Sequence[Case], corpora: Path, fitted: Mapping[str, weights.Weights]) -> list[Answer]:
    """`fitted` has the weights to use for a group in place of those that are shipped."""
    answers = []
    for name, group in grouped(cases, lambda case: case.corpus).items():
        with waypost.Workspace(corpora / name) as workspace:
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


def replies(answers: Sequence[Answer]) -> str:
    """What a reply costs, and how often the body that comes unasked is the right one."""
    rows = []
    for name, group in grouped(answers, lambda each: each.case.set).items():
        won = [(each.case, each.winner) for each in group if each.winner]
        files = [winner.path in case.files for case, winner in won]
        functions = [any(finds(gold, winner) for gold in case.functions) for case, winner in won if case.functions]
        right = (f"{fmean(each):.0%}" if each else "" for each in (files, functions))
        rows.append((name, round(median(each.tokens for each in group)), f"{len(won)} of {len(group)}", *right))
    return table(("", "Median tokens", "With a body", "In a right file", "A right function"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with issues.jsonl and questions.jsonl")
    parser.add_argument("corpora", type=Path, help="the folder with the repositories")
    parser.add_argument("--cross-validate", action="store_true")
    parser.add_argument("--cache", type=Path, help="as for retrieval_fit.py")
    args = parser.parse_args()
    cases = load_cases(args.data, args.corpora)
    fitted = cross_validated(fit_columns(measure_all(cases, args.corpora, args.cache))) if args.cross_validate else {}
    answers = answer_all(cases, args.corpora, fitted)
    print("Cross-validated.\n" if fitted else "With the shipped weights, which were fitted on these queries.\n")
    for name, group in grouped(answers, lambda each: each.case.set).items():
        print(f"{name} by {'language' if name == QUESTIONS else 'package'}:\n\n{quality(group)}")
    print(replies(answers))


if __name__ == "__main__":
    main()
