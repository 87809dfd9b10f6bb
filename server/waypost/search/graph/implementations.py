"""The `implementations` mode: the types that extend or implement a type, and the methods that override a method."""

import re
from collections.abc import Sequence
from dataclasses import replace

from waypost.model.file_class import Role
from waypost.model.text import plural
from waypost.search.findings import Findings, Hit, Request
from waypost.search.graph.answers import not_found, skipped
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import WHOLE_LIST, definition_hit
from waypost.search.graph.mentions import Kind, account_for
from waypost.search.graph.nodes import Node
from waypost.search.graph.parts import locator_of
from waypost.search.graph.subjects import MAX_SUBJECTS, Subject, subject_of
from waypost.search.hits import with_snippets, with_symbols
from waypost.sources.repo import Repo

IMPLEMENTATION = "implementation"

_ABSTRACT = re.compile(r"\b(?:abstract|virtual)\b")
_ABSTRACT_BASES = ("Protocol", "ABC")
# What makes a nameless implementation: `new Runnable() {`, `object : Listener`, `#[derive(Clone)]`.
_NAMELESS = r"\bnew (?:\w+\.)*{0}(?:<.*>)?\(.*\)\s*\{{|\bobject ?: ?{0}\b|\bderive\(.*\b{0}\b"


def find_implementations(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    subject = subject_of(graph, request.text)
    account, nodes = account_for(graph, subject), implementations_of(graph, subject)
    if not (nodes or subject.nodes or account.mentions):
        return not_found(graph, subject, account, "no line holds that name")
    nameless = re.compile(_NAMELESS.format(re.escape(subject.leaf)))
    unseen = [each for each in account.lines if each.kind is Kind.UNPARSED or nameless.search(each.text)]
    is_structural = any(map(_is_structural, subject.nodes))
    tests = sum(Role.TEST in node.file.role for node in nodes)
    summary = f"{plural(len(nodes), IMPLEMENTATION)}{f', {tests} in tests' if tests else ''}."
    summary = summary if nodes else "No implementation is declared."
    if unseen:
        summary += f" {plural(len(unseen), 'line')} may hold more, without a name or in unparsed code."
    if is_structural:
        summary += " A value may fit this type without saying so."
    rest = locator_of("references", request.text.strip(), request.scope)
    aside = [f"all its lines: {rest}"] if unseen or is_structural or not nodes else []

    def hit(node: Node) -> Hit:
        return replace(definition_hit(graph, node), group=IMPLEMENTATION)

    return Findings(
        summary=summary + skipped(graph, account, in_full=not nodes),
        total=len(nodes),
        page=lambda start, stop: list(map(hit, nodes[start:stop])),
        digest="\n".join(str(node.locator) for node in nodes),
        layouts=(with_snippets, with_symbols),
        limit=WHOLE_LIST,
        exhaustive=account.complete and not (unseen or is_structural),
        aside="\n".join([*aside, *account.coverage.names(in_full=False)]),
    )


def implementations_of(graph: CallGraph, subject: Subject) -> list[Node]:
    """What implements the subject in scope, source first. The subject may be a library's type or its method."""
    if subject.nodes:
        # Among the definitions of a bare name are the very overrides that are looked for.
        originals = subject.nodes if subject.exact else [each for each in subject.nodes if not graph.overridden(each)]
        bases = [node for node in originals if node.symbol.kind != "extension"][: MAX_SUBJECTS * 4]
        found = [heir for node in bases for heir in graph.implementations(node)]
    elif not (found := _heirs_by_name(graph, subject.leaf)) and subject.qualifier:
        owners = _heirs_by_name(graph, subject.qualifier.rpartition(".")[2])
        found = [each for owner in owners for each in owner.children if each.symbol.leaf == subject.leaf]
    return sorted((node for node in set(found) if graph.files.in_scope(node.file)), key=lambda node: node.order)


def is_abstract(method: Node) -> bool:
    """Whether the method belongs to an interface or an abstract type, so that others implement it."""
    owner = method.parent
    if not owner:
        return False
    return (
        owner.symbol.kind in ("interface", "trait")
        or _ABSTRACT.search(method.symbol.signature) is not None
        or any(_last_name(base) in _ABSTRACT_BASES for base in owner.symbol.bases)
    )


def _heirs_by_name(graph: CallGraph, name: str) -> list[Node]:
    """The types that name this as a base, and their heirs."""
    direct = [
        Node(file, position)
        for file in graph.files.select(lambda snapshot: snapshot.containing([name]))
        for position, symbol in enumerate(file.parse.symbols)
        if name in map(_last_name, symbol.bases)
    ]
    return [
        *direct,
        *(heir for node in direct if node.symbol.kind != "extension" for heir in graph.implementations(node)),
    ]


def _last_name(base: str) -> str:
    return re.split(r"[.:\\]", re.split(r"[<\[(]", base)[0])[-1]


def _is_structural(node: Node) -> bool:
    """Whether the type, or the method's type, is one that an object literal or a lambda can fit."""
    symbol = (node if node.is_type else node.parent or node).symbol
    is_protocol = "Protocol" in map(_last_name, symbol.bases)
    return is_protocol or (node.file.family == "javascript" and symbol.kind in ("interface", "type"))
