"""The values that the call graph is made of: parsed files, definitions and the calls between them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from waypost.index.parsing.languages import Language, languages
from waypost.model.file_class import NO_OVERRULES, Overrules, Role, classify
from waypost.model.locator import Locator, qualified
from waypost.model.symbols import CODE_KINDS, TYPE_KINDS, Binding, Call, Parse, Symbol
from waypost.search.exact.coverage import precedence
from waypost.sources.repo import Repo

How = Literal["resolved", "override", "name", "outside", "dynamic"]
"""How a call was tied to its targets.

`resolved`: through scopes, imports and types. `override`: resolved to a method that the target overrides.
`name`: by the name alone. `outside`: it leaves the repository. `dynamic`: what is called is computed at run time.
"""


@dataclass(frozen=True, eq=False)
class File:
    """A parsed file. A graph has one for each path, so they compare by identity."""

    repo: Repo
    path: str
    parse: Parse
    generated: bool
    overrules: Overrules = NO_OVERRULES

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def qualified(self) -> str:
        return qualified(self.repo.name, self.path)

    @cached_property
    def language(self) -> Language | None:
        return languages().get("python" if self.parse.language == "notebook" else self.parse.language)

    @property
    def family(self) -> str:
        """The name of the group of languages that can call this file's."""
        return self.language.family if self.language else ""

    def has(self, trait: str) -> bool:
        return self.language is not None and trait in self.language.traits

    def is_kin(self, other: "File") -> bool:
        return bool(self.family) and self.family == other.family

    @cached_property
    def role(self) -> Role:
        return classify(self.path, self.overrules).role

    @cached_property
    def order(self) -> tuple[int, str, str]:
        """A sort key: source before tests, and tests before docs."""
        return precedence(self.path, self.generated, self.overrules), self.repo.name, self.path

    def named(self, leaf: str) -> list["Node"]:
        return [Node(self, position) for position in self._by_leaf.get(leaf, ())]

    def around(self, line: int) -> list["Node"]:
        """The symbols that hold a line, innermost first."""
        symbols, nodes = self.parse.symbols, []
        at = bisect_right(symbols, line, key=lambda symbol: symbol.start) - 1
        while at >= 0:
            if line <= symbols[at].end:
                nodes.append(Node(self, at))
            at = symbols[at].parent
        return nodes

    def calls_between(self, start: int, end: int) -> list[Call]:
        calls = self.parse.calls
        first = bisect_left(calls, start, key=lambda call: call.line)
        return list(calls[first : bisect_right(calls, end, key=lambda call: call.line)])

    def bindings_between(self, name: str, start: int, end: int) -> list[Binding]:
        bindings = self.bindings.get(name, [])
        first = bisect_left(bindings, start, key=lambda each: each.line)
        return bindings[first : bisect_right(bindings, end, key=lambda each: each.line)]

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        by_name = defaultdict(list)
        for binding in sorted(self.parse.bindings, key=lambda each: each.line):
            by_name[binding.name].append(binding)
        return dict(by_name)

    @cached_property
    def _by_leaf(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, symbol in enumerate(self.parse.symbols):
            if symbol.kind in CODE_KINDS:
                positions[symbol.leaf].append(position)
        return positions


@dataclass(frozen=True)
class Node:
    """A definition."""

    file: File
    position: int

    @property
    def symbol(self) -> Symbol:
        return self.file.parse.symbols[self.position]

    @property
    def parent(self) -> "Node | None":
        return Node(self.file, self.symbol.parent) if self.symbol.parent >= 0 else None

    @property
    def children(self) -> list["Node"]:
        symbols, end = self.file.parse.symbols, self.symbol.end
        inside = range(self.position + 1, bisect_right(symbols, end, key=lambda symbol: symbol.start))
        return [Node(self.file, at) for at in inside if symbols[at].parent == self.position]

    @property
    def is_type(self) -> bool:
        return self.symbol.kind in TYPE_KINDS

    @property
    def owner_name(self) -> str:
        """The name before its own: `Cart` for `Cart.add`, and nothing at the top of a file."""
        return self.symbol.name.rpartition(".")[0].rpartition(".")[2]

    @property
    def locator(self) -> Locator:
        """The locator, without a version. A name that the file repeats stands for all its definitions."""
        return Locator(self.file.path, repo=self.file.repo.name, name=self.symbol.name)

    @property
    def order(self) -> tuple[tuple[int, str, str], int]:
        return self.file.order, self.position


@dataclass(frozen=True)
class Edge:
    """One call, and what it may reach."""

    file: File
    call: Call
    how: How
    targets: tuple[Node, ...] = ()
    """Where the call is resolved. `CallGraph.candidates` has those of a call that is known by its name alone."""
    full_name: str = ""
    """What is called, with imports and variables spelled out: `sqlite3.connect.execute`."""
    receivers: tuple[Node, ...] = ()
    """The types that it is called on, if a subtype's method may run in the target's place."""
    on_value: bool = False
    """It is called on a value of a foreign type, which a type in the repository may implement."""
    on_variable: bool = False
    """It is called on a value, and not on a module or a type."""
    among: tuple[Node, ...] | None = None
    """The only definitions that a call by name may reach, where its receiver's type rules out the rest."""

    @property
    def caller(self) -> Node | None:
        """The innermost symbol around the call; none at the top of a file."""
        return next(iter(self.file.around(self.call.line)), None)


@dataclass(frozen=True)
class Meaning:
    """What an expression stands for. With no field set, nothing is known."""

    nodes: tuple[Node, ...] = ()
    """Definitions in the repository."""
    instance: bool = False
    """It is a value of the types in `nodes` or of the `foreign` type, or of a subtype."""
    module: str = ""
    origin: File | None = None
    """It is `module`, or a name in it, as this file would import it."""
    foreign: str = ""
    """The dotted name of something that is not in the repository, or of what made it."""
    sure: bool = False
    """It is certainly foreign. What a foreign function returns may be anything."""
    local: bool = False
    """It is a parameter or a local variable, and may hold anything."""
    variables: tuple[Node, ...] = ()
    """The definitions whose value it is."""
    generic: bool = False
    """It is of a foreign type with type arguments, so its fields and results may be the repository's."""
    item: "Meaning | None" = None
    """What it holds, if it is a list or a map."""
    keyed: bool = False
    """It is a map."""


UNKNOWN = Meaning()


def defined(nodes: Iterable[Node], *, instance: bool = False) -> Meaning:
    found = tuple(dict.fromkeys(nodes))
    return Meaning(found, instance) if found else UNKNOWN
