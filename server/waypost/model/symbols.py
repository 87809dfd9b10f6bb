"""What parsing a file yields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "object", "type", "module", "extension"})
"""Definitions that have methods. An `extension` adds them to a type defined elsewhere, as Rust's `impl` does."""
FUNCTION_KINDS = frozenset({"function", "method", "macro", "declaration"})
"""What a call can name. A `declaration` is a prototype, whose body is elsewhere."""
VALUE_KINDS = frozenset({"constant", "variable", "property"})
CODE_KINDS = TYPE_KINDS | FUNCTION_KINDS | VALUE_KINDS
"""All that code can refer to by name. The other kinds are `test` (a titled block), `section`, `key` and `cell`."""

COMPUTED = "()"
"""The name of a call that has none, as in `handlers[kind]()`. Its receiver is the expression that is called."""
EACH = "[*]"
"""Ends the value of a loop's variable: it is each item of what stands before."""

_HEAD = re.compile(r"[&*]*([^.(\[{<:]*)")


class Symbol(NamedTuple):
    """A named span: a definition, a section, a key or a cell."""

    name: str
    """What follows `#` in its locator: `Refund.approve`, `refund-window`, `database.pool`, `cell-3`."""
    kind: str
    """One of `CODE_KINDS`, or `test`, `section`, `key` or `cell`."""
    start: int
    """The span's first line, decorators and doc comment included."""
    end: int
    line: int
    """The line that holds the name."""
    parent: int = -1
    """The position of the enclosing symbol in `Parse.symbols`, or -1."""
    signature: str = ""
    """The declaration on one line, without its body; a section's title."""
    bases: tuple[str, ...] = ()
    """What a class extends or implements, as written."""
    parameters: tuple[str, ...] | None = None
    """A function's, without its receiver, and marked as in Python: `order`, `limit=`, `*rest`, `**options`, `*`, `/`.

    One without a name is `_`. None for what is no function, and in a language whose arguments are not counted.
    """
    bound: bool = False
    """It has a receiver, which a call through the type passes as the first argument: `Cart::add(cart, item)`."""

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2]


class Call(NamedTuple):
    name: str
    line: int
    receiver: str = ""
    """The expression before the name, such as `self.objects`; empty for a bare call. A path of modules ends in `::`."""
    arguments: int = -1
    """How many are passed by position, or -1 if they were not counted."""
    keywords: tuple[str, ...] = ()
    spreads: bool = False
    """It may pass more than it shows: `f(*args)`, `f(...args)`, and in Go `f(g())`."""
    macro: bool = False
    """It expands a macro, as `format!` does, so it calls no function of that name."""


class Import(NamedTuple):
    module: str
    name: str = ""
    """What is taken from the module: empty for the module itself, `*` for all that it defines."""
    alias: str = ""
    line: int = 0


class Binding(NamedTuple):
    """A variable, parameter or field whose type the source shows, or one that hides a name around it."""

    name: str
    """As written: `cart`, `self.cart`."""
    type: str
    """The declared type as written, or what was called to make the value; empty if neither is known."""
    line: int
    value: str = ""
    """What it is given, in the form of a call's receiver: `self.carts[].total()`."""
    end: int = 0
    """The last line of its block, or 0 if it lasts as long as the definition around it."""


@dataclass(frozen=True)
class Parse:
    language: str = ""
    """Empty for a file that is only lines."""
    symbols: Sequence[Symbol] = ()
    """In order of `start`, each after its parent."""
    calls: Sequence[Call] = ()
    imports: Sequence[Import] = ()
    problem: str = ""
    """Why symbols are missing or may be incomplete, in words for the reader."""
    bindings: Sequence[Binding] = ()

    def pick_of(self, symbol: Symbol | None) -> int | None:
        """Which of the definitions of its name this is, counted from 1; or None if it is the only one."""
        namesakes = [each for each in self.with_leaf(symbol.leaf) if each.name == symbol.name] if symbol else []
        return namesakes.index(symbol) + 1 if symbol and len(namesakes) > 1 else None

    def with_leaf(self, leaf: str) -> Sequence[Symbol]:
        """The symbols whose names end in this one."""
        return self._by_leaf.get(leaf, ())

    @cached_property
    def _by_leaf(self) -> dict[str, list[Symbol]]:
        by_leaf: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            by_leaf.setdefault(symbol.leaf, []).append(symbol)
        return by_leaf

    def enclosing(self, line: int) -> Symbol | None:
        """The innermost symbol that holds `line`."""
        found = None
        for symbol in self.symbols:
            if symbol.start > line:
                break
            if line <= symbol.end:
                found = symbol
        return found


def head_of(expression: str) -> str:
    """The name that a receiver or a value starts with."""
    found = None if expression.isidentifier() else _HEAD.match(expression)
    return found[1] if found else expression


def accepts(symbol: Symbol, call: Call) -> bool | None:
    """Whether the call's arguments fit the function's parameters in number and name; None if that cannot be told."""
    if symbol.parameters is None or call.arguments < 0:
        return None
    on_value = _fits(symbol.parameters, call)
    if not symbol.bound or call.name != symbol.leaf:
        return on_value
    on_type = _fits(("_", *symbol.parameters), call)
    receiver = call.receiver.rpartition(".")[2]
    if not receiver or receiver.endswith("::") or f".{symbol.name}".endswith(f".{receiver}.{call.name}"):
        return on_type
    # A name such as `Cart` may be an heir of the type, or a value.
    names_type = receiver[0].isupper() and receiver.isidentifier() and not receiver.isupper()
    return None if names_type and on_type != on_value else on_value


def _fits(parameters: tuple[str, ...], call: Call) -> bool | None:
    star = next((at for at, each in enumerate(parameters) if each.startswith("*")), len(parameters))
    positional = [each for each in parameters[:star] if each != "/"]
    by_keyword = [each for each in parameters[star:] if not each.startswith("*")]
    takes_more = any(each != "*" and each.count("*") == 1 for each in parameters)
    takes_any_keyword = any(each.startswith("**") for each in parameters)
    unfilled = positional[call.arguments :] + by_keyword
    only_by_position = parameters[: parameters.index("/")] if "/" in parameters else ()
    named = {each.rstrip("=") for each in unfilled if each not in only_by_position}.intersection(call.keywords)
    if (call.arguments > len(positional) and not takes_more) or (
        len(named) < len(call.keywords) and not takes_any_keyword
    ):
        return False
    if all(each.endswith("=") or each in named for each in unfilled):
        return True
    return None if call.spreads else False
