"""Brings names as source code spells them to the one dotted form that locators and the call graph use."""

import re

from waypost.model.text import clip

# A longer name is generated, or is an expression that the grammar took for a name.
_NAME_LENGTH = 200
# With its template arguments a name can be far longer.
_WRITTEN_LENGTH = 4000
# Enough of a test's title to tell it from its neighbours.
_TITLE_LENGTH = 60

_SEPARATOR = re.compile(r"\s*(?:::|\?->|->|[?&!]?!?\.|\\)\s*")
_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_OPERATOR = re.compile(r"\boperator\b")
_PLAIN = re.compile(r"[\w.]*\Z")
_STRUCTURE = re.compile(r"""[()\[\]{}]|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_TYPE_NOISE = frozenset({"const", "mut", "dyn", "impl", "struct", "class", "final", "readonly", "ref", "out", "in"})
_TYPE_NAME = re.compile(r"(?<![\w'])[^\W\d][\w.]*")
# What is called on one of these is called on the type inside it.
_HOLDER = re.compile(r"\b(?:Optional|Box|Arc|Rc|unique_ptr|shared_ptr|Annotated|Final|ClassVar|Readonly)\s*[<\[]")


def dotted(written: str) -> str:
    """Returns a name's dotted form: `ns::Box<T>::get` is `ns.Box.get`."""
    written = written[:_WRITTEN_LENGTH]
    if written.isidentifier() or _PLAIN.match(written):
        return written[:_NAME_LENGTH]
    if operator := _OPERATOR.search(written):
        owner, symbol = dotted(written[: operator.start()]), written[operator.end() :]
        return ".".join(filter(None, [owner, "operator" + _operator(symbol)]))
    if not any(char.isalnum() for char in written):
        return written.strip()
    count = 1
    while count:
        written, count = _ARGUMENTS.subn("", written)
    written = written.partition("<")[0]
    return "-".join(_SEPARATOR.sub(".", written.replace("::::", "::")).strip("\"'`*&:$.() \t\n").split())[:_NAME_LENGTH]


def _operator(symbol: str) -> str:
    """Spells an operator's name: `==` as it is, and the `bool() const` of a conversion as `-bool`."""
    words = re.findall(r"\w+", symbol.partition("(")[0])
    return "".join(f"-{word}" for word in words) or "".join(symbol.split())


def title_slug(title: str) -> str:
    """Turns a test's title into a name: `"rejects a bad token"` is `rejects-a-bad-token`."""
    slug = "-".join(re.findall(r"\w+", title[:_NAME_LENGTH].replace("'", "")))
    return slug if len(slug) <= _TITLE_LENGTH else slug[: _TITLE_LENGTH + 1].rsplit("-", 1)[0]


def receiver_name(written: str) -> str:
    """Returns a call's receiver in dotted form: `$this->orders->where("a", 1)` is `this.orders.where()`."""
    if _PLAIN.match(written):
        return written
    kept, depth, at = [], 0, 0
    for mark in _STRUCTURE.finditer(written):
        if not depth:
            kept.append(written[at : mark.start()])
        depth -= mark[0] in ")]}" and depth > 0
        if not depth:
            kept.append(mark[0] if len(mark[0]) == 1 else '""')
        depth += mark[0] in "([{"
        at = mark.end()
    plain = "".join(kept) + ("" if depth else written[at:])
    plain = plain.strip().removeprefix("await ").removeprefix("new ").replace("$", "") or "$"
    return clip("".join(_SEPARATOR.sub(".", plain).split()).strip(".!?") or "?", _NAME_LENGTH)


def type_name(written: str) -> str:
    """Returns a type's dotted name: `&mut Box<pay::Cart>` is `pay.Cart`. A list of carts gives nothing."""
    if _PLAIN.match(written):
        return written
    written = _SEPARATOR.sub(".", written[:_NAME_LENGTH]).lstrip(": \"'")
    if holder := _HOLDER.search(written):
        return type_name(written[holder.end() :])
    if written.startswith(("[", "(", "{")) or written.endswith("[]"):
        return ""
    return next((name for name in _TYPE_NAME.findall(written) if name not in _TYPE_NOISE), "")
