"""What the parts of the name resolver may ask of the whole. Names and values explain each other, so they recurse."""

from collections.abc import Callable, Hashable
from typing import Protocol

from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.modules import Modules
from waypost.search.graph.nodes import File, Meaning, Node


class Names(Protocol):
    files: ParsedFiles
    modules: Modules

    def meaning(self, file: File, line: int, expression: str) -> Meaning: ...

    def member(self, meaning: Meaning, name: str, *, called: bool = True) -> Meaning: ...

    def type_named(self, file: File, line: int, name: str) -> Meaning: ...

    def own_types(self, file: File, line: int) -> tuple[Node, ...]: ...

    def owners(self, node: Node) -> tuple[Node, ...]: ...

    def once(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning: ...
