"""Accounts for every line that holds a name, by saying what the line does with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from waypost.model.call import checkpoint
from waypost.model.file_class import Role, classify
from waypost.model.symbols import FUNCTION_KINDS, VALUE_KINDS, Call
from waypost.model.text import Document
from waypost.search.exact.coverage import Coverage
from waypost.search.exact.matching import Literal, Matcher
from waypost.search.exact.scan import scan
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.lexing import Regions
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.graph.subjects import Subject, calls_of, is_written_with
from waypost.search.hits import snippet_of

SURE = ("resolved", "override")
"""The ties of a call that are no guess."""

_TEMPLATE = re.compile(
    r"\.(?:erb|haml|slim|jinja2?|j2|x?html?|twig|blade\.php|phtml|cshtml|razor|aspx|xaml|hbs|handlebars|mustache|ejs|"
    r"pug|njk|liquid|jspx?|ftlh?|vm|tm?pl|gohtml|templ|[hl]?eex|vue|svelte|astro)\Z",
    re.IGNORECASE,
)
_IN_TEMPLATE_TAG = re.compile(r"(?:\{\{|\{%|<%|\{!!)(?:(?!\}\}|%\}|%>).)*\Z")
_COMMENT_LINE = re.compile(r"\s*(?:#(?![\[{!])|//|/\*|\*\s|--\s|<!--|\{#|<%#|\{\{--|@\*)")
_RECEIVER = re.compile(r"((?:[\w$]+(?:\.|::|->))*[\w$]+)?(\.|::|->)\Z")
# A key, a field or a keyword argument: `{refund: 1}`, `f(refund=1)`.
_BEFORE_LABEL, _LABEL = re.compile(r"(?:\A|[({,]|\bpub)\s*\Z"), re.compile(r":(?!:)|=(?!=)")
_MEMBER_CALL = re.compile(r"\.\w+\(")
# A string names code in `getattr(order, "refund")` and in `"shop.tasks.refund"`.
_LOOKED_UP = re.compile(r"""(?:getattr|send|[mM]ethod|call_user_func\w*)\(.*["']\Z|["'](?:\w+(?:[.:@#]|::))+\Z""")
_IMPORT_LIST = re.compile(r"[\w$:,\s{}]*(?:#|//|\)?;?\Z)")
# An import of more lines than this is rare, and its further names then count as uses.
_IMPORT_LINES = 200
# How far back from a name a line is read, and how many of its names: a line may be a whole bundle.
_LOOK_BEHIND = 120
_ON_A_LINE = 8


class Kind(Enum):
    """What a line does with a name. Where it does several things, the first of these stands for it."""

    DEFINITION = auto()
    OVERRIDE = auto()
    CALL = auto()
    """A call that is resolved to the subject, or to a method that the subject overrides."""
    GUESS = auto()
    """A call that is tied to the subject by its name alone."""
    MEMBER_CALL = auto()
    """A call of a function's own member, as in `send_receipt.delay(id)`."""
    UNPARSED = auto()
    """A line of a template, or of code that no parser reads. It may be a call."""
    IMPORT = auto()
    USE = auto()
    """Code that names the subject and does not call it."""
    WORD = auto()
    """Code in which the name is unlikely to be the subject: another language, a local variable, a bare method name."""
    ELSEWHERE = auto()
    """A definition, call or use of something else of that name."""
    STRING = auto()
    DATA = auto()
    COMMENT = auto()
    DOC = auto()
    GENERATED = auto()
    """A line of a generated file that is neither a definition nor a call."""
    LONGER = auto()
    """The name stands only inside a longer one."""


class Mention(NamedTuple):
    file: File
    line: int
    kind: Kind
    text: str
    """The start of the line."""
    edge: Edge | None = None


@dataclass(frozen=True)
class Account:
    """Every line in scope that holds a subject's name, and every call of it under another name."""

    mentions: tuple[Mention, ...]
    """In the order of files and lines. A line has one for each call of the subject on it, and else one in all."""
    coverage: Coverage
    """The files that could not be read."""
    complete: bool
    """No file was passed over that could hold the name, so what is not here is not there."""

    def of(self, *kinds: Kind) -> list[Mention]:
        return [each for each in self.mentions if each.kind in kinds]

    @cached_property
    def lines(self) -> list[Mention]:
        """One mention for each line."""
        first: dict[tuple[File, int], Mention] = {}
        for each in self.mentions:
            first.setdefault((each.file, each.line), each)
        return list(first.values())


def account_for(graph: CallGraph, subject: Subject, *, longer: bool = False) -> Account:
    """Reads every file in scope that may hold the subject's name. With `longer`, `prefund` holds `refund` too."""
    words = _Words(subject.names)
    found = scan(graph.files.repos, graph.files.scope, Literal(subject.leaf, ignores_case=False) if longer else words)
    calls: dict[str, list[tuple[Edge, bool]]] = defaultdict(list)
    for reaches, edges in zip((True, False), calls_of(graph, subject), strict=True):
        for edge in edges:
            calls[edge.file.qualified].append((edge, reaches))
    sorter = _Sorter(graph, subject, words)
    mentions: list[Mention] = []
    for each in found.files:
        checkpoint()
        document, matches = found.read(each)
        file = graph.files.opened(each.repo, document)
        lines = {match.line: document.text.rfind("\n", 0, match.start) + 1 for match in matches}
        mentions += sorter.mentions(file, document, lines, calls.pop(file.qualified, []))
    for aliased in calls.values():
        file = aliased[0][0].file
        mentions += sorter.mentions(file, graph.files.document(file), {}, aliased)
    if subject.qualifier and not subject.on_own_type:
        mentions = _narrowed(mentions, subject)
    mentions.sort(key=lambda each: (each.file.order, each.line, each.kind.value))
    return Account(tuple(mentions), found.coverage, found.coverage.complete and not graph.files.pending)


def _narrowed(mentions: list[Mention], subject: Subject) -> list[Mention]:
    """Where some line has a library's name in full, those that have only its last word are about something else."""
    spelled = re.compile(rf"{re.escape(subject.qualifier.rpartition('.')[2])}\W{{1,2}}{re.escape(subject.leaf)}")
    tied = {
        each
        for each in mentions
        if spelled.search(each.text) or each.kind is Kind.USE or (each.edge and is_written_with(each.edge, subject))
    }
    kept = (Kind.IMPORT, Kind.LONGER)
    return [
        each if not tied or each in tied or each.kind in kept else each._replace(kind=Kind.ELSEWHERE, edge=None)
        for each in mentions
    ]


class _Words(Matcher):
    """Matches any of some names where it is no part of a longer one."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.ignores_case = False
        self.options = [(name,) for name in names]
        # A pattern that opens with a literal is found many times faster.
        either = "|".join(rf"{name}(?<!\w{name})(?!\w)" for name in map(re.escape, names))
        self.pattern = re.compile(either)
        self._once_a_line = re.compile(f"(?:{either}).*")

    def starts(self, text: str) -> list[int]:
        return [found.start() for found in self._once_a_line.finditer(text)]


class _Sorter:
    """Gives each line its kind."""

    def __init__(self, graph: CallGraph, subject: Subject, words: _Words) -> None:
        self._graph = graph
        self._subject = subject
        self._words = words.pattern
        nodes = subject.nodes
        self._bases = {base for node in nodes for base in graph.overridden(node)} if subject.exact else set()
        self._families = {node.file.family for node in nodes}
        self._functions = {node.symbol.leaf for node in nodes if node.symbol.kind in FUNCTION_KINDS}
        self._needs_receiver = bool(nodes) and all(
            node.symbol.kind == "method" and not node.file.has("implicit-self") for node in nodes
        )

    def mentions(
        self, file: File, document: Document, lines: dict[int, int], calls: list[tuple[Edge, bool]]
    ) -> Iterator[Mention]:
        """The file's mentions. `lines` has the offset of each line that holds the name."""
        known = self._known(file, document)
        called = {edge.call.line for edge, reaches in calls if reaches}
        for edge, reaches in calls:
            line = edge.call.line
            if reaches:
                kind = Kind.CALL if edge.how in SURE else Kind.GUESS
                yield Mention(file, line, kind, snippet_of(document, line), edge)
        foreign = {edge.call.line for edge, reaches in calls if not reaches}
        regions = Regions(file.family, document.text)
        for line, offset in lines.items():
            text = document.lines[line - 1]
            if line in called and known.get(line) not in (Kind.DEFINITION, Kind.OVERRIDE):
                continue
            kinds = [known[line]] if line in known else []
            # A namesake's line may use the subject too: `def refund(self): later(gateway.refund)`.
            names = list(islice(self._words.finditer(text), len(kinds), _ON_A_LINE))
            if line in foreign:
                kinds.append(Kind.ELSEWHERE)
                names = [each for each in names if len(names) > 1 and not text.startswith("(", each.end())]
            for found in names:
                kinds.append(Kind.GENERATED if file.generated else self._kind(file, line, found, regions, offset))
            kind = min(kinds, key=lambda kind: kind.value, default=Kind.LONGER)
            yield Mention(file, line, kind, snippet_of(document, line))

    def _known(self, file: File, document: Document) -> dict[int, Kind]:
        """The lines on which the parse has the name defined or imported."""
        names, known = self._subject.names, {}
        for each in file.parse.imports if not file.generated else ():
            if not {each.name, each.alias, re.split(r"[./:\\]", each.module)[-1]}.isdisjoint(names):
                known[each.line] = Kind.IMPORT
                for number, text in enumerate(document.lines[each.line - 1 : each.line + _IMPORT_LINES], each.line):
                    if self._words.search(text):
                        if _IMPORT_LIST.match(text[:_LOOK_BEHIND]):
                            known[number] = Kind.IMPORT
                        break
        return known | {node.symbol.line: self._definition(node) for name in names for node in file.named(name)}

    def _definition(self, node: Node) -> Kind:
        subject, replaced = self._subject, self._graph.overridden(node)
        if subject.qualifier:
            return Kind.ELSEWHERE
        if not subject.exact:
            return Kind.OVERRIDE if replaced else Kind.DEFINITION
        declared = node.symbol.kind == "declaration" and any(
            node.symbol.name == each.symbol.name for each in subject.nodes
        )
        if node in subject.nodes or node in self._bases or declared:
            return Kind.DEFINITION
        return Kind.OVERRIDE if any(each in subject.nodes for each in replaced) else Kind.ELSEWHERE

    def _kind(self, file: File, line: int, found: re.Match[str], regions: Regions, offset: int) -> Kind:
        """The kind of one occurrence that is no definition, import or call."""
        text = found.string
        before = text[max(0, found.start() - _LOOK_BEHIND) : found.start()]
        if not file.language or _TEMPLATE.search(file.path):
            return _outside_code(file, text, before)
        region = regions.at(offset + found.start())
        if region == "comment":
            return Kind.COMMENT
        if region == "string":
            looked_up = _LOOKED_UP.search(before) and text.startswith(("'", '"'), found.end())
            return Kind.USE if looked_up or _IN_TEMPLATE_TAG.search(before) else Kind.STRING
        if self._families and file.family not in self._families:
            return Kind.WORD
        if found[0] in self._functions and _LABEL.match(text, found.end()) and _BEFORE_LABEL.search(before):
            return Kind.WORD
        access = _RECEIVER.search(before) if before.endswith((".", "::", "->")) else None
        if self._needs_receiver and not access and not before.endswith((":", "@")):
            # Only its own class's body has a method under the bare name, as in `total = property(_total)`.
            holder = next((node for node in file.around(line) if node.symbol.kind not in VALUE_KINDS), None)
            return Kind.USE if holder and any(node.parent == holder for node in self._subject.nodes) else Kind.WORD
        receiver = re.sub(r"::|->", ".", access[1] or "?") + ("::" if access[2] == "::" else "") if access else ""
        is_called = found[0] in self._functions and _MEMBER_CALL.match(text, found.end()) is not None
        return self._use(file, Call(found[0], line, receiver), is_called=is_called)

    def _use(self, file: File, use: Call, *, is_called: bool) -> Kind:
        """The kind of a use in code, which is resolved as a call in its place would be."""
        subject = self._subject
        if self._functions and not use.receiver and file.has("file-modules") and not _is_in_view(file, use.name):
            return Kind.WORD
        if not (subject.exact or subject.qualifier or is_called):
            return Kind.USE
        edge = self._graph.edge(file, use)
        reaching = self._graph.reaching(edge, subject.nodes)
        if edge.how == "resolved" and not reaching:
            return Kind.ELSEWHERE if subject.exact or subject.qualifier else Kind.USE
        if not (subject.on_own_type or is_written_with(edge, subject)):
            return Kind.WORD
        is_field = use.receiver and edge.how != "resolved" and all(not node.owner_name for node in subject.nodes)
        if subject.exact and use.name in self._functions and (not reaching or edge.how == "dynamic" or is_field):
            return Kind.WORD
        # A variable or a module may have the function's name.
        return Kind.MEMBER_CALL if is_called and reaching and reaching.how in SURE else Kind.USE


def _is_in_view(file: File, name: str) -> bool:
    """Whether a module defines or imports the name. If not, that word in it is a variable."""
    return bool(file.named(name)) or any(
        name in (each.name, each.alias) or each.name == "*" for each in file.parse.imports
    )


def _outside_code(file: File, text: str, before: str) -> Kind:
    """The kind of an occurrence in a file that has no calls to read."""
    found = classify(file.path, file.overrules)
    if found.kind == "doc" or file.parse.language in ("markdown", "rst"):
        return Kind.DOC
    if _COMMENT_LINE.match(text):
        return Kind.COMMENT
    if _IN_TEMPLATE_TAG.search(before):
        return Kind.UNPARSED
    if Role.DOC in found.role and not found.language:
        return Kind.DOC
    is_data = found.kind == "config" or (Role.DATA in found.role and not _TEMPLATE.search(file.path))
    return Kind.DATA if is_data else Kind.UNPARSED
