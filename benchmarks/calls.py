"""Measures the call graph against Python's `ast` or a compiler: which calls are found, and what they are resolved to.

python benchmarks/calls.py CORPUS [--truth FILE] [--files 300] [--seed 0] [--misses]

The programs in compilers/ write the truth: for each call its path, line and name, and the places that it means.
"""

import argparse
import ast
import builtins
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import waypost
from waypost.model.scope import EVERYTHING
from waypost.model.symbols import COMPUTED
from waypost.search.graph import CallGraph, Edge, Node

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
OUTSIDE = "outside"


class Place(NamedTuple):
    """A definition or a module, with the scopes around it, innermost last."""

    path: str
    scopes: tuple[ast.AST, ...]


class Oracle:
    """Resolves what Python's scoping, import and inheritance rules decide, and answers None for all else.

    It shares no code with Waypost. A name that a scope binds in several ways is not decided.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.module = cache(self.module)
        self.bindings = cache(self.bindings)
        self.stand_in = cache(self.stand_in)

    def module(self, dotted: str) -> Place | None:
        stem = dotted.replace(".", "/")
        for base in ("", "src/", "lib/", "tests/"):
            for path in (f"{base}{stem}/__init__.py", f"{base}{stem}.py"):
                if (self.root / path).is_file() and not (base and (self.root / base / "__init__.py").exists()):
                    return self.file(path)
        return None

    @cache  # noqa: B019 - there is one oracle
    def file(self, path: str) -> Place:
        return Place(path, (ast.parse((self.root / path).read_bytes()),))

    def bindings(self, scope: ast.AST) -> dict[str, list[tuple[ast.AST, ast.alias | None]]]:
        bound: dict[str, list] = {}
        pending = list(ast.iter_child_nodes(scope))
        while pending:
            node = pending.pop()
            if isinstance(node, DEFINITIONS):
                bound.setdefault(node.name, []).append((node, None))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    bound.setdefault(alias.asname or alias.name.partition(".")[0], []).append((node, alias))
            elif isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
                bound.setdefault(getattr(node, "id", None) or node.arg, []).append((node, None))
            if not isinstance(node, SCOPES):
                pending += ast.iter_child_nodes(node)
        return bound

    def value(self, at: Place, node: ast.AST):
        if isinstance(node, ast.Name):
            for depth in range(len(at.scopes), 0, -1):
                scope = at.scopes[depth - 1]
                if node.id in self.bindings(scope) and (depth == len(at.scopes) or not isinstance(scope, ast.ClassDef)):
                    return self.bound(Place(at.path, at.scopes[:depth]), node.id)
            return self.starred(Place(at.path, at.scopes[:1]), node.id) or (
                OUTSIDE if node.id in dir(builtins) else None
            )
        if not isinstance(node, ast.Attribute):
            return None
        if isinstance(node.value, ast.Call) and ast.unparse(node.value) == "super()":
            return self.inherited(self.class_around(at), node.attr, skip=1)
        return self.attribute(self.value(at, node.value), node.attr)

    def bound(self, at: Place, name: str):
        (node, alias), *others = self.bindings(at.scopes[-1])[name]
        if others:
            return None
        if isinstance(node, DEFINITIONS):
            return Place(at.path, (*at.scopes, node))
        if isinstance(node, ast.arg):
            return self.class_around(at) if name in ("self", "cls") else None
        if isinstance(node, ast.Import):
            return self.module(alias.name if alias.asname else name) or OUTSIDE
        if isinstance(node, ast.ImportFrom):
            source = self.source(at, node)
            return self.submodule(at, alias.name) if source == at else self.attribute(source, alias.name)
        return None

    def source(self, at: Place, node: ast.ImportFrom):
        if not node.level:
            return self.module(node.module) or OUTSIDE
        folder = Path(at.path).parents[node.level - 1].joinpath(*(node.module or "").split("."))
        paths = (path for path in (folder / "__init__.py", Path(f"{folder}.py")) if (self.root / path).is_file())
        return next((self.file(path.as_posix()) for path in paths), None)

    def attribute(self, owner, name: str):
        if not isinstance(owner, Place):
            return owner
        if isinstance(owner.scopes[-1], ast.ClassDef):
            return self.inherited(owner, name)
        if len(owner.scopes) > 1:
            return None
        if name in self.bindings(owner.scopes[0]):
            return self.bound(owner, name)
        return self.submodule(owner, name) or self.starred(owner, name)

    def submodule(self, package: Place, name: str):
        if not package.path.endswith("__init__.py"):
            return None
        return self.source(package, ast.ImportFrom(name, [], 1))

    def starred(self, module: Place, name: str):
        sources = [self.source(module, node) for node, _ in self.bindings(module.scopes[0]).get("*", [])]
        found = (self.attribute(source, name) for source in sources if isinstance(source, Place))
        return next((each for each in found if isinstance(each, Place)), None)

    def class_around(self, at: Place) -> Place | None:
        depths = [depth for depth, scope in enumerate(at.scopes, 1) if isinstance(scope, ast.ClassDef)]
        return Place(at.path, at.scopes[: depths[-1]]) if depths else None

    def stand_in(self, place: Place) -> type:
        """An empty class with the same ancestry, so that Python itself orders the bases."""
        around = Place(place.path, place.scopes[:-1])
        bases = [self.value(around, base) for base in place.scopes[-1].bases]
        known = [isinstance(base, Place) and isinstance(base.scopes[-1], ast.ClassDef) for base in bases]
        made = [
            self.stand_in(base) if ok else type("Unknown", (), {"place": None})
            for base, ok in zip(bases, known, strict=True)
        ]
        return type("Known", tuple(made), {"place": place})

    def inherited(self, owner: Place | None, name: str, skip: int = 0):
        for each in self.stand_in(owner).__mro__[skip:-1] if owner else ():
            if each.place is None:
                return None
            if name in self.bindings(each.place.scopes[-1]):
                return self.bound(each.place, name)
        return None

    def calls(self, at: Place, node: ast.AST) -> Iterator[tuple[int, str, object]]:
        """The line, name and target of each call. A bare decorator is a call too."""
        inside = Place(at.path, (*at.scopes, node)) if isinstance(node, SCOPES) else at
        decorators = getattr(node, "decorator_list", [])
        for called in [node.func] if isinstance(node, ast.Call) else decorators:
            if isinstance(called, ast.Name | ast.Attribute):
                yield called.end_lineno, getattr(called, "id", None) or called.attr, self.target(at, called)
        outer = {*decorators, *getattr(node, "bases", [])}
        for child in ast.iter_child_nodes(node):
            yield from self.calls(at if child in outer else inside, child)

    def is_local(self, at: Place, name: str) -> bool:
        """A parameter or variable of the function: no definition of that name is what it calls."""
        scope = at.scopes[-1]
        bound = [] if isinstance(scope, ast.Module | ast.ClassDef) else self.bindings(scope).get(name, [])
        return (
            name not in ("self", "cls")
            and bool(bound)
            and all(isinstance(node, ast.Name | ast.arg) for node, _ in bound)
        )

    def target(self, at: Place, called: ast.AST):
        if isinstance(called, ast.Name) and self.is_local(at, called.id):
            return OUTSIDE
        try:
            found = self.value(at, called)
        except (RecursionError, TypeError):
            return None
        if isinstance(found, Place):
            return (found.path, found.scopes[-1].lineno) if len(found.scopes) > 1 else None
        return found


def measure(root: Path, graph: CallGraph, paths: list[str], show_misses: bool) -> Counter[str]:
    oracle, tally = Oracle(root), Counter[str]()
    for path in paths:
        try:
            module = oracle.file(path)
        except (SyntaxError, ValueError):
            continue
        file = graph.files.file(graph.files.repos[0], path)
        expected = list(oracle.calls(module, module.scopes[0]))
        true_sites = Counter((line, name) for line, name, _ in expected)
        calls = [call for call in file.parse.calls if call.name != COMPUTED]
        our_sites = Counter((call.line, call.name) for call in calls)
        tally.update(
            true_sites=true_sites.total(), our_sites=our_sites.total(), shared=(true_sites & our_sites).total()
        )
        edges = {(call.line, call.name): graph.edge(file, call) for call in calls}
        for line, name, truth in expected:
            # Two calls of one name on one line cannot be told apart.
            if true_sites[line, name] > 1:
                continue
            edge = edges.get((line, name))
            ours = {(each.file.path, each.symbol.line) for each in edge.targets} if edge else set()
            verdict = _verdict(truth, ours)
            tally.update([verdict, edge.how if edge else "unseen"])
            if show_misses and verdict in ("wrong", "wrong outside", "missed"):
                print(f"{verdict}: {path}:{line} {name} is {truth}, not {ours or (edge and edge.how)}")
    return tally


def measure_against(truth: Path, graph: CallGraph, files: int, seed: int, show_misses: bool) -> Counter[str]:
    """Compare each call with the compiler's, and count the definitions among whose callers it would be listed."""
    sites: dict[str, dict[tuple[int, str], list[set[tuple[str, int]]]]] = defaultdict(lambda: defaultdict(list))
    for path, line, name, targets in map(json.loads, truth.read_text().splitlines()):
        sites[path][line, name].append(set(map(tuple, targets)))
    tally = Counter[str]()
    for path in random.Random(seed).sample(sorted(sites), min(files, len(sites))):
        file = graph.files.file(graph.files.repos[0], path)
        calls = {(call.line, call.name): call for call in file.parse.calls}
        for (line, name), (places, *others) in sites[path].items():
            if others:
                continue
            verdicts = (
                _judge(graph, graph.edge(file, calls[line, name]), places) if (line, name) in calls else ["unseen"]
            )
            tally.update(["calls", *verdicts])
            if show_misses and (misses := {"unseen", "wrong", "lost", "missed", "false guess"}.intersection(verdicts)):
                call = calls.get((line, name))
                print(
                    f"{'+'.join(sorted(misses))}: {path}:{line} {call and call.receiver} {name} is {places or OUTSIDE}"
                )
    return tally


def _judge(graph: CallGraph, edge: Edge, places: set[tuple[str, int]]) -> list[str]:
    def is_meant(node: Node) -> bool:
        return (node.file.path, node.symbol.line) in places

    namesakes = {*graph.files.definitions(edge.call.name), *edge.targets}
    verdicts = ["right" if any(map(is_meant, edge.targets)) else "wrong"] if edge.targets else []
    if meant := list(filter(is_meant, namesakes)):
        verdicts += ["listed" if graph.reaching(edge, meant) else "lost", *([] if edge.targets else ["missed"])]
    for node in () if edge.targets else namesakes:
        if graph.reaching(edge, [node]):
            verdicts.append("true guess" if is_meant(node) else "false guess")
    return verdicts


def report_against(tally: Counter[str]) -> str:
    known = tally["listed"] + tally["lost"]
    return "\n".join(
        [
            f"call sites, recall         {share(tally['calls'] - tally['unseen'], tally['calls'])}",
            f"listed among the callers   {share(tally['listed'], known)}",
            f"resolved                   {share(known - tally['missed'], known)}",
            f"resolved calls, precision  {share(tally['right'], tally['right'] + tally['wrong'])}",
            f"guesses, precision         {share(tally['true guess'], tally['true guess'] + tally['false guess'])}",
        ]
    )


def share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.2%} ({part:,} of {whole:,})"


def _verdict(truth: object, ours: set[tuple[str, int]]) -> str:
    if truth is None:
        return "unchecked" if ours else "undecided"
    if truth == OUTSIDE:
        return "wrong outside" if ours else "left alone"
    return "right" if truth in ours else "wrong" if ours else "missed"


def report(tally: Counter[str]) -> str:
    right = tally["right"]
    labels = ("resolved", "name", "outside", "dynamic")
    labelled = sum(tally[label] for label in labels)
    return "\n".join(
        [
            f"call sites, precision      {share(tally['shared'], tally['our_sites'])}",
            f"call sites, recall         {share(tally['shared'], tally['true_sites'])}",
            f"resolved calls, precision  {share(right, right + tally['wrong'] + tally['wrong outside'])}",
            f"resolved calls, recall     {share(right, right + tally['wrong'] + tally['missed'])}",
            f"resolved but unchecked     {share(tally['unchecked'], tally['resolved'])}",
            *(f"labelled {label:<18}{share(tally[label], labelled)}" for label in labels),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--truth", type=Path, help="a compiler's answers; without them the Python files are measured")
    parser.add_argument("--files", type=int, default=300, help="how many files to sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each disagreement")
    args = parser.parse_args()
    workspace = waypost.Workspace(args.corpus)
    try:
        workspace.index()
        graph = CallGraph([workspace.repos.main], EVERYTHING)
        if args.truth:
            print(report_against(measure_against(args.truth, graph, args.files, args.seed, args.misses)))
            return
        paths = [path for path in workspace.repos.main.index.snapshot().paths if path.endswith(".py")]
        sample = random.Random(args.seed).sample(paths, min(args.files, len(paths)))
        print(report(measure(args.corpus, graph, sample, args.misses)))
    finally:
        workspace.close()


if __name__ == "__main__":
    main()
