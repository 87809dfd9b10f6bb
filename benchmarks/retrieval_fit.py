"""Fits the ranking's weights to labelled queries, and measures what each signal adds.

    python benchmarks/retrieval_fit.py DATA CORPORA FIXES TREES [--cache FILE] [--ablate]

Prints the tables for search/ranked/weights.py. A weight that is 0 there stays 0.
"""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from retrieval_cases import (
    FIXES,
    ISSUES,
    LIMIT,
    QUESTIONS,
    TITLES,
    Case,
    Span,
    grouped,
    holds_change,
    load_sets,
    means,
    score,
    sets_parser,
    shown,
    table,
)

import waypost
from waypost.model.scope import EVERYTHING
from waypost.search.ranked.query import parse_query
from waypost.search.ranked.scoring import order
from waypost.search.ranked.search import logs_of, open_corpus
from waypost.search.ranked.signals import Signals, measure
from waypost.search.ranked.weights import FITTED, Weight, Weights

# Pulls each weight towards 0, so that signals that say the same share it.
RIDGE = 0.5
# Titles keep the question weights fit for whole repositories, but real questions have the larger say.
SAY = {ISSUES: 1.0, TITLES: 0.4, QUESTIONS: 1.0, FIXES: 1.0}

# Questions next to never point at a place, so this weight of theirs is taken from the reports.
SHARED = "place"

Column = dict[str, float]
Fits = dict[str, tuple[Column, Column]]


@dataclass(frozen=True)
class Measured:
    """A case with the product's own signals for it, which do not depend on the weights."""

    case: Case
    signals: Signals
    paths: Mapping[int, str]
    spans: np.ndarray
    """The first and last line of each unit."""
    right_files: np.ndarray
    right_units: np.ndarray


@dataclass(frozen=True)
class Choice:
    """One choice among rows of signals."""

    group: str
    rows: np.ndarray
    right: np.ndarray
    say: float
    offset: np.ndarray


def measure_all(sets: Mapping[Path, Sequence[Case]], cache: Path | None = None) -> list[Measured]:
    if cache and cache.exists():
        return [Measured(*fields) for fields in pickle.loads(cache.read_bytes())]
    measured = []
    for root, group in sets.items():
        with waypost.Workspace(root) as workspace:
            workspace.index()
            measured += filter(None, (_measure(workspace, case) for case in group))
    if cache:
        cache.write_bytes(pickle.dumps([tuple(vars(each).values()) for each in measured]))
    return measured


def _measure(workspace: waypost.Workspace, case: Case) -> Measured | None:
    scope = workspace.domains.narrow(EVERYTHING, case.domain) if case.domain else EVERYTHING
    with open_corpus(workspace.repos.all(), scope) as corpus:
        signals = measure(corpus, parse_query(case.query), logs_of(workspace.repos.all(), scope))
    if signals is None:
        return None
    paths = [corpus.paths.paths[file] for file in signals.files]
    units = corpus.units[signals.units]
    spans = np.stack([units["start"], units["end"]], 1)
    right_files = np.array([path in case.files for path in paths])
    hits = [Span(paths[holder], *span) for holder, span in zip(signals.holder.tolist(), spans.tolist(), strict=True)]
    right_units = _right_units(case, hits, signals.by_unit["function"] > 0)
    return Measured(
        case, signals, dict(zip(signals.files.tolist(), paths, strict=True)), spans, right_files, right_units
    )


def _right_units(case: Case, hits: Sequence[Span], is_function: np.ndarray) -> np.ndarray:
    """The functions that an issue's fix changed, or the smallest unit around each line that a fix changed."""
    ends = {(function.path, function.end) for function in case.functions}
    right = is_function & np.array([(hit.path, hit.end) in ends for hit in hits])
    near = [(hit.end - hit.start, unit) for unit, hit in enumerate(hits) if holds_change(case, hit)]
    for path, line in case.lines:
        if around := [
            (size, at) for size, at in near if hits[at].path == path and hits[at].start <= line <= hits[at].end
        ]:
            right[min(around)[1]] = True
    return right


def fit(choices: Sequence[Choice], start: np.ndarray | None = None) -> np.ndarray:
    """The weights under which a softmax makes the right rows likeliest, by Newton's method."""
    rows, offset = np.concatenate([each.rows for each in choices]), np.concatenate([each.offset for each in choices])
    sizes = np.array([len(each.rows) for each in choices])
    firsts = sizes.cumsum() - sizes
    says = np.array([each.say for each in choices])
    target = np.concatenate([each.say * each.right / each.right.sum() for each in choices])
    weights = np.zeros(rows.shape[1]) if start is None else start
    for _ in range(100):
        scores = rows @ weights + offset
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(sizes))
        expected = odds * (says / np.add.reduceat(odds, firsts)).repeat(sizes)
        weighted = rows * expected[:, None]
        centres = np.add.reduceat(weighted, firsts)
        curvature = weighted.T @ rows - (centres / says[:, None]).T @ centres + RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, rows.T @ (expected - target) + RIDGE * weights)
        # A full step overshoots while the weights are far off.
        weights = weights - step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.02:
            return weights
    raise RuntimeError("The fit did not converge.")


def fit_column(measured: Sequence[Measured], file: Sequence[str], unit: Sequence[str], held_out: Sequence[str]):
    """One column's file and unit weights, fitted once on everything ("") and once without each group."""
    unit_choices = [choice for each in measured for choice in _unit_choices(each, unit)]
    labelled = [each for each in measured if each.right_files.any()]
    unit_rows = [np.stack([each.signals.by_unit[name] for name in unit], 1) for each in labelled]
    file_choices = [_file_choice(each, file) for each in labelled]
    fitted: Fits = {}
    all_units = all_files = None
    for group in ("", *held_out):
        if group and all(each.case.group != group for each in measured):
            fitted[group] = fitted[""]
            continue
        units = fit([each for each in unit_choices if each.group != group], all_units)
        for each, rows, choice in zip(labelled, unit_rows, file_choices, strict=True) if "best" in file else ():
            choice.rows[:, file.index("best")] = each.signals.best(np.where(each.signals.shown, rows @ units, -np.inf))
        files = fit([each for each in file_choices if each.group != group], all_files)
        if not group:
            all_units, all_files = units, files
        fitted[group] = dict(zip(file, files.tolist(), strict=True)), dict(zip(unit, units.tolist(), strict=True))
    return fitted


def _unit_choices(each: Measured, names: Sequence[str]) -> list[Choice]:
    """Within each right file. A title's answer is always a function and a question's is not, so only those compete."""
    signals = each.signals
    holders = np.unique(signals.holder[each.right_units])
    choices = []
    for holder in holders:
        inside = (signals.holder == holder) & ((signals.by_unit["function"] > 0) | (each.case.set != TITLES))
        rows = np.stack([signals.by_unit[name][inside] for name in names], 1)
        choices.append(Choice(each.case.group, rows, each.right_units[inside], 1 / len(holders), np.zeros(len(rows))))
    return choices


def _file_choice(each: Measured, names: Sequence[str]) -> Choice:
    """`best` is left at 0, for it depends on the unit weights."""
    signals = each.signals
    offset = signals.role + signals.best(sum(signals.bonuses.values()))
    rows = np.stack([signals.by_file.get(name, np.zeros(len(offset))) for name in names], 1)
    return Choice(each.case.group, rows, each.right_files, SAY[each.case.set], offset)


def _used(weights: Mapping[str, Weight], column: str, without: str = "") -> list[str]:
    return [
        name
        for name, weight in weights.items()
        if getattr(weight, column) and name not in (without, column == "question" and SHARED)
    ]


def _cases_for(measured: Sequence[Measured], column: str) -> list[Measured]:
    return [each for each in measured if (each.case.set == ISSUES) == (column == "report")]


def _joined(question: tuple[Column, Column], report: tuple[Column, Column]) -> Weights:
    file, unit = (
        {
            name: Weight(round((long if name == SHARED else short).get(name, 0), 2), round(long.get(name, 0), 2))
            for name in names
        }
        for names, short, long in zip((FITTED.file, FITTED.unit), question, report, strict=True)
    )
    return Weights(file, unit)


def fit_columns(measured: Sequence[Measured]) -> dict[str, Fits]:
    groups = sorted({each.case.group for each in measured})
    return {
        column: fit_column(_cases_for(measured, column), _used(FITTED.file, column), _used(FITTED.unit, column), groups)
        for column in Weight._fields
    }


def cross_validated(columns: Mapping[str, Fits]) -> dict[str, Weights]:
    """For each group, weights that never saw it; under "", those fitted on everything."""
    return {group: _joined(question, columns["report"][group]) for group, question in columns["question"].items()}


def offline_score(each: Measured, weights: Weights) -> dict[str, float]:
    """As the product would score, but that copies of a file are left out."""
    signals = each.signals
    ranking = order(signals, weights, np.arange(signals.files.max() + 1))
    paths = [each.paths[file] for file in ranking.files.tolist()]
    positions = {unit: position for position, unit in enumerate(signals.units.tolist())}
    rows = [positions[unit] for unit in ranking.units[:LIMIT].tolist()]
    hits = [Span(path, *each.spans[row]) for path, row in zip(paths, rows, strict=False)]
    functions = [hit if signals.by_unit["function"][row] else None for hit, row in zip(hits, rows, strict=True)]
    _, firsts = np.unique(ranking.files, return_index=True)
    odds = np.exp(ranking.scores[firsts] - ranking.scores[0])
    right = odds[[paths[first] in each.case.files for first in firsts]].sum() / odds.sum()
    return {**score(each.case, hits, functions), "Log loss": -np.log(max(right, 0.001))}


def _unit_loss(measured: Sequence[Measured], weights: Mapping[str, Column]) -> float:
    """How surprising the right function is, given the right file."""
    losses = []
    for each in measured:
        column = weights[each.case.group]
        for choice in _unit_choices(each, list(column)):
            odds = np.exp(choice.rows @ np.array(list(column.values())))
            losses.append(-np.log(odds[choice.right].sum() / odds.sum()))
    return float(np.mean(losses))


def ablation(measured: Sequence[Measured], columns: Mapping[str, Fits], column: str) -> str:
    """Cross-validated figures with all signals, and their change when one is left out and the rest are refitted."""
    cases = _cases_for(measured, column)
    groups = sorted({each.case.group for each in measured})

    def without(file: str = "", unit: str = "") -> dict[str, float]:
        fitted = fit_column(cases, _used(FITTED.file, column, file), _used(FITTED.unit, column, unit), groups)
        weights = cross_validated({**columns, column: fitted})
        figures = {}
        for name, group in grouped(cases, lambda each: each.case.set).items():
            scores = means([offline_score(each, weights[each.case.group]) for each in group])
            figures |= {f"{name}: {key}": scores[key] for key in (next(iter(scores)), "Log loss")}
        return {**figures, "Symbol log loss": _unit_loss(cases, {group: units for group, (_, units) in fitted.items()})}

    full = without()
    changed = {name: without(file=name) for name in _used(FITTED.file, column)}
    changed |= {f"symbol {name}": without(unit=name) for name in _used(FITTED.unit, column)}
    rows = [(name, *(shown(key, each[key] - full[key], "+") for key in full)) for name, each in changed.items()]
    return table(("Without", *full), [("(all signals)", *(shown(*item) for item in full.items())), *rows])


def main() -> None:
    parser = sets_parser(__doc__)
    parser.add_argument("--ablate", action="store_true", help="also refit without each signal in turn")
    args = parser.parse_args()
    measured = measure_all(load_sets(args), args.cache)
    columns = fit_columns(measured)
    weights = cross_validated(columns)
    for name, group in grouped(measured, lambda each: each.case.set).items():
        figures = means([offline_score(each, weights[each.case.group]) for each in group])
        print(f"{name}, cross-validated:", ", ".join(f"{key} {shown(key, value)}" for key, value in figures.items()))
    print("FITTED = Weights(")
    for field, column in vars(weights[""]).items():
        print(
            f"    {field}={{", *(f'        "{name}": Weight{tuple(each)},' for name, each in column.items()), sep="\n"
        )
        print("    },")
    print(")")
    if args.ablate:
        for column in reversed(Weight._fields):
            print(ablation(measured, columns, column), flush=True)


if __name__ == "__main__":
    main()
