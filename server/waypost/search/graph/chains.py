"""Finds the shortest chains of calls: down from a function to side effects, and up from it to entry points."""

import heapq
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from waypost.index.postings.terms import parts_of
from waypost.model.call import checkpoint
from waypost.model.file_class import Role
from waypost.model.symbols import VALUE_KINDS
from waypost.search.graph.effects import Effect, effect_of_call
from waypost.search.graph.graph import CallGraph, is_reflective
from waypost.search.graph.mentions import SURE
from waypost.search.graph.nodes import Edge, Node

# Further than this a chain no longer explains its first function, and the search stays under a second.
_MAX_DEPTH = 8
_MAX_FUNCTIONS = 400
# In minified code all functions share one line, and so each has all the calls of the file.
_MAX_CALLS = 6000
# A name with more definitions than this says too little about which one is called.
MAX_CANDIDATES = 3
_MAX_OVERRIDES = 8
# A step by name counts as this many resolved ones, so sure chains come first.
_GUESS_COST = 3
# Nearly every function logs and asserts, so what those do is told only after everything else.
_DIAGNOSTIC_COST = _GUESS_COST * _MAX_DEPTH
_DIAGNOSTICS = frozenset({"log", "assert", "panic", "abort", "fatal", "debug"})
# Here most calls on a value can only be known by name. Where types are declared, such a call is mostly a library's.
_UNTYPED = ("python", "ruby", "php", "javascript")

# Called on a value of unknown type, these are nearly always the standard library's strings and collections.
_EVERYDAY = """
    add all any append apply as_ref as_str at begin bind c_str call catch charat clear clone close collect concat
    contains containskey copy count data debug decode discard each empty empty? encode end endswith entries equals err
    error every exception expect extend fetch filter find first flatmap foreach format get group groups has
    hashcode include? includes index indexof info insert into is_empty isempty isoformat items iter join key? keys
    last len length log lower lstrip map match max merge min name new next nil? ok pop present? push push_back put
    read reduce remove replace reverse rsplit rstrip search select set setdefault shift size slice some sort splice
    split startswith string strip sub substring test then title to_s to_string to_sym tolist tolowercase tostring trim
    unwrap update upper value values warn warning write
"""
_EVERYDAY_METHODS = frozenset(_EVERYDAY.split())
_MAY_REACH_A_SERVICE = {"add", "fetch", "get", "insert", "push", "put", "remove", "set", "update", "write"}
# Not worth naming among the library calls that a reader must judge.
_SILENT_METHODS = _EVERYDAY_METHODS - _MAY_REACH_A_SERVICE


@dataclass(frozen=True)
class Chain:
    edges: tuple[Edge, ...]
    """Each has one target, the function that holds the next call. A last call with an effect may have none."""
    effect: Effect | None = None

    @property
    def guesses(self) -> list[Edge]:
        """The steps that go by a name alone. With any, the chain may not exist."""
        return [edge for edge in self.edges[:-1] if edge.how == "name"]


@dataclass(frozen=True)
class Lost:
    edges: tuple[Edge, ...]
    """The chain up to and including the call that could not be followed."""
    reason: str


@dataclass(frozen=True)
class EffectTrace:
    chains: tuple[Chain, ...]
    """Shortest first, one for each call that has a side effect."""
    lost: tuple[Lost, ...]
    """Nearest first."""
    outside: tuple[str, ...]
    """What else is called outside the repository, nearest first."""
    functions: int
    """How many were looked into."""
    cut: bool
    """The search stopped at its limits with functions left."""


@dataclass(frozen=True)
class Route:
    entries: tuple[Chain, ...]
    """From an entry point down to the function. None if nothing but tests calls it: then it is one itself."""
    unsure: tuple[Edge, ...]
    """Calls that may lead to it, but only by their name."""
    onward: EffectTrace


def trace_from(graph: CallGraph, entries: Iterable[Node], *, guessing: bool = False) -> EffectTrace:
    """The side effects that these functions reach through resolved calls, and if `guessing` through calls by name."""
    ticket = count()
    queue: list[tuple[int, int, Node, tuple[Edge, ...]]] = [(0, next(ticket), node, ()) for node in entries]
    seen: set[Node] = set()
    chains: list[Chain] = []
    lost: list[Lost] = []
    outside: dict[str, None] = {}
    cut, calls = False, 0
    while queue and len(seen) < _MAX_FUNCTIONS and calls < _MAX_CALLS:
        checkpoint()
        cost, _, node, path = heapq.heappop(queue)
        if node in seen:
            continue
        seen.add(node)
        calls += len(node.file.calls_between(node.symbol.start, node.symbol.end))
        for edge in own_calls(graph, node):
            if effect := _effect(graph, edge):
                chains.append(Chain((*path, edge), effect))
                continue
            if edge.how == "outside" and not (edge.call.receiver and edge.call.name.lower() in _SILENT_METHODS):
                outside.setdefault(edge.full_name)
            steps, reason = steps_from(graph, edge, guessing=guessing)
            if reason:
                lost.append(Lost((*path, edge), reason))
            for step in steps:
                if len(path) < _MAX_DEPTH:
                    heapq.heappush(queue, (cost + _cost(step, len(path)), next(ticket), step.targets[0], (*path, step)))
                cut |= len(path) >= _MAX_DEPTH and step.targets[0] not in seen
    return EffectTrace(
        tuple(chains), tuple(lost), tuple(outside), len(seen), cut or any(each[2] not in seen for each in queue)
    )


def route_through(graph: CallGraph, node: Node, entries: Collection[Node] = (), limit: int = 3) -> Route:
    """Up to `limit` shortest ways to a function, and what follows from it. No step of them is a guess.

    An entry point is one of `entries`, the top of a file, or a function that only tests call.
    """
    queue: deque[tuple[Node, tuple[Edge, ...]]] = deque([(node, ())])
    seen, chains, unsure = {node}, list[Chain](), list[Edge]()
    while queue and len(chains) < limit:
        current, path = queue.popleft()
        stops = current in entries or len(path) >= _MAX_DEPTH or len(seen) > _MAX_FUNCTIONS // 10
        edges = [] if stops else [edge for edge in graph.callers(current) if Role.TEST not in edge.file.role]
        sure = [edge for edge in edges if edge.how in SURE]
        unsure += [edge for edge in edges if not path and edge not in sure]
        callers = {_function_of(edge): replace(edge, targets=(current,)) for edge in reversed(sure)}
        if path and not callers.keys() - {current}:
            chains.append(Chain(path))
        for caller, edge in reversed(callers.items()):
            if caller is None:
                chains.append(Chain((edge, *path)))
            elif caller not in seen:
                seen.add(caller)
                queue.append((caller, (edge, *path)))
    return Route(tuple(chains[:limit]), tuple(unsure), trace_from(graph, [node]))


def _function_of(edge: Edge) -> Node | None:
    """The outermost function around a call: a closure runs as part of it."""
    around = edge.file.around(edge.call.line)
    return next((node for node in reversed(around) if node.symbol.kind in ("function", "method")), None)


def _cost(step: Edge, depth: int) -> int:
    """What a step adds to a chain's length. The entry's own logging costs no more: it may be what is asked about."""
    return _DIAGNOSTIC_COST if depth and is_diagnostic(step) else _GUESS_COST if step.how == "name" else 1


def is_diagnostic(edge: Edge) -> bool:
    return not _DIAGNOSTICS.isdisjoint(parts_of(edge.call.name))


def own_calls(graph: CallGraph, node: Node) -> Iterator[Edge]:
    """The function's calls, without its decorators and its calls of closures, whose own calls are here already."""
    symbol = node.symbol
    for edge in graph.callees(node):
        closure = any(
            each.file is node.file and symbol.start <= each.symbol.line <= symbol.end for each in edge.targets
        )
        if edge.call.line >= symbol.line and not closure:
            yield edge


def _effect(graph: CallGraph, edge: Edge) -> Effect | None:
    """The call's effect. The repository's own function or type has none by its name: what it calls is looked at."""
    is_own = edge.how == "resolved" and any(node.symbol.kind not in VALUE_KINDS for node in edge.targets)
    if is_own or is_reflective(edge.file, edge.call):
        return None
    effect = effect_of_call(edge, lambda: graph.files.document(edge.file).lines[edge.call.line - 1])
    return None if effect and _is_distinctive(edge) and is_likely(graph, edge) else effect


def _guesses(graph: CallGraph, edge: Edge) -> list[Node]:
    """The few definitions that a call known by its name alone is taken to reach."""
    nodes = [] if edge.how != "name" or is_everyday(edge) else _outside_tests(edge, graph.candidates(edge))
    if MAX_CANDIDATES < len(nodes) <= _MAX_OVERRIDES:
        # One method and its overrides are one meaning of the name.
        originals = {(node, *graph.overridden(node))[-1] for node in nodes}
        return nodes if len(originals) == 1 else []
    return nodes if len(nodes) <= MAX_CANDIDATES else []


def steps_from(
    graph: CallGraph, edge: Edge, *, guessing: bool, most_overrides: int = _MAX_OVERRIDES
) -> tuple[list[Edge], str]:
    """The ways on from a call, and why some cannot be followed."""
    if edge.how == "outside" or is_everyday(edge) or _leads_nowhere(edge):
        return [], ""
    if edge.how == "dynamic":
        return [], "computed at run time"
    reason = ""
    if edge.how == "name":
        ways = [(edge, node) for node in _guesses(graph, edge)] if guessing else []
        namesakes = _outside_tests(edge, graph.candidates(edge))
        if not ways and any(node.symbol.kind != "macro" for node in namesakes):
            reason = f"{len(namesakes)} definitions have this name" if namesakes[1:] else "known by its name only"
    else:
        overrides = _outside_tests(edge, graph.overrides(edge))
        if len(overrides) > most_overrides:
            overrides, reason = [], f"{len(overrides)} overrides"
        ways = [(edge, node) for node in edge.targets] + [(replace(edge, how="override"), node) for node in overrides]
    steps = [replace(way, targets=(body,)) for way, node in ways for body in graph.bodies(node)]
    inside = [step for step in steps if graph.files.in_scope(step.targets[0].file)]
    return inside, reason or ("leaves the domain" if len(inside) < len(steps) else "")


def _leads_nowhere(edge: Edge) -> bool:
    """Whether the call only settles a promise, or runs the constructor of a library's class."""
    call, language = edge.call, edge.file.language
    if edge.how == "dynamic":
        return edge.file.family == "javascript" and call.name in ("resolve", "reject")
    return bool(
        edge.how == "name" and language and call.receiver in language.supers and call.name in language.constructors
    )


def is_likely(graph: CallGraph, guess: Edge) -> bool:
    """Whether a step by name is probably right: the name has one meaning, and a library is unlikely to have it too."""
    meanings = {(node, *graph.overridden(node))[-1] for node in _guesses(graph, guess)}
    return len(meanings) == 1 and (guess.file.family in _UNTYPED or _is_distinctive(guess))


def _is_distinctive(edge: Edge) -> bool:
    return len(list(parts_of(edge.call.name))) > 1


def is_everyday(edge: Edge) -> bool:
    return edge.how == "name" and bool(edge.call.receiver) and edge.call.name.lower() in _EVERYDAY_METHODS


def _outside_tests(edge: Edge, nodes: list[Node]) -> list[Node]:
    """The definitions outside tests, or in the call's own file: a test's doubles do not run in the product."""
    return [node for node in nodes if Role.TEST not in node.file.role or node.file is edge.file]
