"""Finds what an impact query is about: the symbols that it names, or those that its diff changes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from waypost.model.diffing import alignment
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, Locator, parse_locator, qualified
from waypost.model.slicing import sliced
from waypost.model.symbols import CODE_KINDS, FUNCTION_KINDS, Parse, Symbol
from waypost.model.text import Document
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.nodes import File, Node
from waypost.search.graph.subjects import Subject, subject_for, subject_of
from waypost.sources.changes import Change, Diff
from waypost.sources.history import GitQuery
from waypost.sources.repo import Repos
from waypost.sources.spellings import written_forms

MAX_ITEMS = 200
# Each takes two parses. A longer diff is mechanical, and its other files are only named.
MAX_PARSED_FILES = 200

State = Literal["asked", "changed", "signature", "added", "removed", "moved"]

_LONGEST_PATH = 1000
_ARGUMENTS = re.compile(r"(?<=\w)\([^()/]*\)(?![\w/.])")
_KEYWORDS = frozenset({"async", "def", "class", "fn", "func", "fun", "function", "new"})
_LAYOUT = re.compile(r"\s+|,(?=\s*[)>])")


@dataclass(frozen=True, eq=False)
class Target:
    """A symbol, or else a file, whose dependents are wanted."""

    state: State
    file: File
    document: Document | None
    """The text that `file` is the parse of: the old one for what is gone, and none for a file that has none."""
    nodes: tuple[Node, ...] = ()
    """The definitions of one name in `file`. None for the file itself."""
    lines: tuple[int, ...] = ()
    """Those that changed, or were asked about."""
    before: tuple[Symbol, ...] = ()
    """The definitions that a new signature replaces."""
    change: Change | None = None
    remark: str = ""
    listed: bool = True
    """It has a row of its own. What a deleted file defined has none."""

    @property
    def is_gone(self) -> bool:
        return self.state in ("removed", "moved")

    @property
    def name(self) -> str:
        return self.nodes[0].symbol.name if self.nodes else posixpath.basename(self.file.path)


@dataclass
class Asked:
    """All that a query is about."""

    targets: list[Target] = field(default_factory=list)
    undefined: list[Subject] = field(default_factory=list)
    """Names that nothing here defines."""
    diffs: list[Diff] = field(default_factory=list)
    touched: dict[str, set[int]] = field(default_factory=dict)
    """Each file of the diffs, with today's lines that they added or changed."""
    unparsed: int = 0
    """How many changed files were not looked into."""

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(target.file.qualified for target in self.targets))


def asked_about(repos: Repos, graph: CallGraph, query: str) -> Asked:
    asked, ranges = Asked(), defaultdict[File, set[int]](set)
    for item in _items(graph, query):
        if item.startswith("git:"):
            add_diff(asked, graph, GitQuery.of(parse_locator(item), repos, graph.files.visible).diff())
        elif (found := _file(graph, item)) and not found[1].name:
            ranges[found[0]].update(_lines(graph.files.document(found[0]), found[1]))
        else:
            _add_subject(asked, graph, subject_of(graph, item))
    for file, lines in ranges.items():
        document = graph.files.document(file)
        by_name = _by_symbol(file, document, lines) or {(): []}
        asked.targets += [Target("asked", file, document, nodes, tuple(at)) for nodes, at in by_name.items()]
    unique = {(each.state, each.file, each.nodes): each for each in reversed(asked.targets)}
    asked.targets = [each for each in asked.targets if unique[each.state, each.file, each.nodes] is each]
    return asked


def _items(graph: CallGraph, query: str) -> list[str]:
    """The locators and names in a query. A path may hold spaces where it has a line to itself."""
    items: list[str] = []
    for row in filter(None, map(str.strip, query.splitlines())):
        found = _file(graph, row) if " " in row and row.count("#") < 2 and len(row) < _LONGEST_PATH else None
        items += [row] if found and " " in found[0].path else re.split(r"[\s,]+", _ARGUMENTS.sub("", row))
    items = list(dict.fromkeys(filter(None, (item.strip("`'\"") for item in items))))
    if len(items) > MAX_ITEMS:
        raise TooLarge(f"mode=impact takes at most {MAX_ITEMS} names or locators. For a change, pass git:diff.")
    if not items:
        raise Invalid("Pass git:diff, or names or locators such as Order.refund and src/pay.py#L10-40.")
    return [item for item in items if item not in _KEYWORDS] or items


def _file(graph: CallGraph, item: str) -> tuple[File, Locator] | None:
    """The file that the item names, if it names one, and the item as a locator."""
    for form in written_forms(item):
        try:
            locator = parse_locator(form)
        except Invalid:
            continue
        repo = next((repo for repo in graph.files.repos if repo.name == locator.repo), None)
        if repo and locator.scheme == FILE:
            path = posixpath.normpath(locator.target.removeprefix(f"{repo.root.as_posix()}/"))
            if graph.files.exists(repo, path):
                return graph.files.opened(repo, repo.gate.read(path, graph.files.visible)), locator
    return None


def _lines(document: Document, locator: Locator) -> range:
    whole = Passage(locator.whole(), document.text, "code", "source", version=document.version)
    span = (sliced(whole, locator.lines) if locator.lines else whole).ranges[0]
    return range(span.start, span.end + 1)


def _add_subject(asked: Asked, graph: CallGraph, subject: Subject) -> None:
    by_name = defaultdict[tuple[File, str], list[Node]](list)
    for node in [node for node in subject.nodes if not node.file.generated] or subject.nodes:
        by_name[node.file, node.symbol.name].append(node)
    for (file, _), nodes in by_name.items():
        lines = tuple(line for node in nodes for line in range(node.symbol.start, node.symbol.end + 1))
        asked.targets.append(Target("asked", file, graph.files.document(file), tuple(nodes), lines))
    asked.undefined += [] if subject.nodes else [subject]


def subject_in(target: Target) -> Subject:
    """What to look for in other files. What is gone has only its name left."""
    if target.nodes and not target.is_gone:
        return subject_for(target.nodes)
    return Subject(target.nodes[0].symbol.leaf if target.nodes else target.name, (), exact=False)


def add_diff(asked: Asked, graph: CallGraph, diff: Diff) -> None:
    """Make a target of each symbol that the diff changes."""
    asked.diffs.append(diff)
    found: list[Target] = []
    for position, change in enumerate(diff.changes):
        asked.touched.setdefault(qualified(change.repo.name, change.path), set())
        if position < MAX_PARSED_FILES and (change.old or change.new):
            found += _changed_in(asked, graph, change)
        else:
            asked.unparsed += position >= MAX_PARSED_FILES
            file = File(change.repo, change.path, Parse(), False)
            found.append(Target("changed", file, None, change=change, remark=change.remark))
    arrived = {node.symbol.name for each in found if each.state == "added" for node in each.nodes}
    for each in found:
        has_moved = each.state == "removed" and each.nodes and each.name in arrived
        asked.targets.append(replace(each, state="moved") if has_moved else each)


def _changed_in(asked: Asked, graph: CallGraph, change: Change) -> Iterator[Target]:
    repo, today = change.repo, _today(graph, change)
    old = File(repo, change.path, change.old_parse, False)
    if not change.new or not today:
        gone = change.old or change.new
        state: State = "moved" if change.remark else "removed"
        yield Target(state, old, gone, change=change, remark=change.remark or "deleted")
        for nodes in _outermost(_definitions(old).values()):
            yield Target(state, old, gone, nodes, change=change, listed=False)
        return
    file = graph.files.opened(repo, today)
    if file.generated or change.remark:
        yield Target("changed", file, today, change=change, remark=change.remark or "generated")
        return
    added, dropped = _changed_lines(change, today)
    asked.touched[file.qualified] |= added
    now, before = _definitions(file), _definitions(old)
    if not change.old:
        yield Target("added", file, today, lines=tuple(sorted(added)), change=change, remark="added")
        for nodes in _outermost(now.values()):
            yield Target("added", file, today, nodes, change=change, listed=False)
        return
    bodies = _by_symbol(file, today, added)
    for nodes in _by_symbol(old, change.old, dropped):
        name = nodes[0].symbol.name if nodes else ""
        if not nodes or (name in now and not any(each and each[0].symbol.name == name for each in bodies)):
            bodies.setdefault(now.get(name, ()), [])
    # Between two commits, what later ones did to the file is not the diff's doing.
    then = {each.name for each in change.new_parse.symbols}
    new = _outermost(nodes for name, nodes in now.items() if name not in before and name in then)
    for name, nodes in now.items():
        if replaced := _replaced(
            before.get(name, ()), [each for each in change.new_parse.symbols if each.name == name]
        ):
            lines = [line for key in [*bodies] if set(key) & set(nodes) for line in bodies.pop(key)]
            yield Target("signature", file, today, nodes, tuple(lines), replaced, change)
    for nodes, lines in bodies.items():
        if not any(_holds(each, nodes) for each in new):
            yield Target("changed", file, today, nodes, tuple(lines), change=change)
    for nodes in new:
        lines = sorted(line for line in added if nodes[0].symbol.start <= line <= nodes[-1].symbol.end)
        yield Target("added", file, today, nodes, tuple(lines), change=change)
    for nodes in _outermost(nodes for name, nodes in before.items() if name not in then):
        yield Target("removed", old, change.old, nodes, change=change)


def _today(graph: CallGraph, change: Change) -> Document | None:
    """The file as it is now, which a diff between two commits need not end in."""
    if not change.new or change.on_disk:
        return change.new
    try:
        return change.repo.gate.read(change.path, graph.files.visible)
    except WaypostError:
        return None


def _changed_lines(change: Change, today: Document) -> tuple[set[int], set[int]]:
    """The lines that the change brought, as today's file numbers them, and the old lines that it dropped."""
    new = change.new.lines if change.new else []
    steps = [step for step in alignment(change.old.lines if change.old else [], new) if step[0] != "equal"]
    added = {line + 1 for _, _, _, c, d in steps for line in range(c, d)}
    if today is not change.new:
        kept = (step for step in alignment(new, today.lines) if step[0] == "equal")
        added = {c + at + 1 for _, a, b, c, _ in kept for at in range(b - a) if a + at + 1 in added}
    return added, {line + 1 for _, a, b, _, _ in steps for line in range(a, b)}


def _definitions(file: File) -> dict[str, tuple[Node, ...]]:
    by_name = defaultdict[str, list[Node]](list)
    for position, symbol in enumerate(file.parse.symbols):
        if symbol.kind in CODE_KINDS and symbol.kind != "extension":
            by_name[symbol.name].append(Node(file, position))
    return {name: tuple(nodes) for name, nodes in by_name.items()}


def _by_symbol(file: File, document: Document, lines: Iterable[int]) -> dict[tuple[Node, ...], list[int]]:
    """The lines that are not blank, by the definition that others would call. Those in none are under no nodes."""
    found = defaultdict[tuple[Node, ...], list[int]](list)
    for line in sorted(lines):
        if line <= len(document.lines) and document.lines[line - 1].strip():
            node = callable_at(file, line)
            found[(node,) if node else ()].append(line)
    return found


def callable_at(file: File, line: int) -> Node | None:
    """The outermost function around a line, or else the innermost definition."""
    around = [node for node in file.around(line) if node.symbol.kind in CODE_KINDS and node.symbol.kind != "extension"]
    return next(
        (node for node in reversed(around) if node.symbol.kind in FUNCTION_KINDS), around[0] if around else None
    )


def _outermost(definitions: Iterable[tuple[Node, ...]]) -> list[tuple[Node, ...]]:
    """Those that lie neither in another of them nor in a function."""
    found = list(definitions)
    every = {node for nodes in found for node in nodes}
    return [
        nodes
        for nodes in found
        if not any(each in every or each.symbol.kind in FUNCTION_KINDS for each in _ancestors(nodes[0]))
    ]


def _ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def _holds(outer: Sequence[Node], inner: Sequence[Node]) -> bool:
    return bool(inner) and any(each in outer for each in (inner[0], *_ancestors(inner[0])))


def _replaced(before: Sequence[Node], now: Sequence[Symbol]) -> tuple[Symbol, ...]:
    """The old functions of a name whose signature none of its new ones has."""
    kept = set(map(shape_of, now))
    old = (node.symbol for node in before if node.symbol.kind in FUNCTION_KINDS)
    return tuple(symbol for symbol in old if now and shape_of(symbol) not in kept)


def shape_of(symbol: Symbol) -> tuple[str, tuple[str, ...] | None]:
    """What a caller depends on, whatever the layout of the signature."""
    return _LAYOUT.sub("", symbol.signature), symbol.parameters
