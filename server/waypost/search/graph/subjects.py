"""Finds the definitions that a query means: a name, a dotted name or a locator."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.model.errors import Invalid, NotFound, TooLarge
from waypost.model.file_class import Role
from waypost.model.locator import FILE, Locator, parse_locator
from waypost.model.symbols import CODE_KINDS, FUNCTION_KINDS
from waypost.model.text import plural
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.ranked.search import near_names
from waypost.sources.spans import passage_in
from waypost.sources.spellings import written_forms

_MAX_LENGTH = 1000
# How many definitions of one name are opened; the rest are named for a closer query.
MAX_SUBJECTS = 5

_KEYWORD = re.compile(r"\A(?:async +)?(?:def|class|fn|func|fun|function|new) +")
_ARGUMENTS = re.compile(r"\(.*\);?\Z")
_SEPARATOR = re.compile(r"::|->|[#\\]")
_NAME = re.compile(r"(?:[\w$~-]+\.)*(?:[\w$~-]+[?!=]?|operator\S+)\Z")


@dataclass(frozen=True)
class Subject:
    leaf: str
    nodes: tuple[Node, ...]
    """Source first. None for a name that is only used here, as one from a library is."""
    exact: bool
    """The query named these definitions, and not all of the name."""
    qualifier: str = ""
    """What stood before the name, where no definition answers to it: `os.path` in `os.path.join`."""
    on_own_type: bool = False
    """The qualifier is a type of the repository, whose source does not spell the member out."""

    @property
    def names(self) -> tuple[str, ...]:
        """Its one name, or all those of a file's definitions."""
        return tuple(dict.fromkeys((self.leaf, *(node.symbol.leaf for node in self.nodes))))


def subject_of(graph: CallGraph, text: str) -> Subject:
    if len(text) > _MAX_LENGTH:
        raise TooLarge(f"A name or locator is at most {_MAX_LENGTH:,} characters here. For prose use mode=ranked.")
    text = text.strip().strip("`'\"")
    return _located(graph, text) or _named(graph, text)


def _named(graph: CallGraph, text: str) -> Subject:
    written = _ARGUMENTS.sub("", _KEYWORD.sub("", text)).lstrip("@")
    if whole := graph.files.definitions(written):
        return Subject(written, tuple(whole), exact=False)
    name = _SEPARATOR.sub(".", written).strip(".")
    if "/" in name:
        raise NotFound("No file has that path. Pass a name, or a locator such as src/pay.py#refund.")
    if not _NAME.match(name):
        raise Invalid(
            "This mode takes one name, such as refund, Order.refund or src/pay.py#refund. For words, omit mode."
        )
    qualifier, _, leaf = name.rpartition(".")
    nodes = graph.files.definitions(leaf)
    if not qualifier or qualifier in ("self", "this"):
        return Subject(leaf, tuple(nodes), exact=False)
    if nodes := _qualified(graph, nodes, qualifier, leaf):
        return Subject(leaf, tuple(nodes), exact=True)
    owners = graph.files.definitions(qualifier.rpartition(".")[2])
    return Subject(leaf, (), exact=False, qualifier=qualifier, on_own_type=any(node.is_type for node in owners))


def subject_for(nodes: Sequence[Node]) -> Subject:
    """The subject that is exactly these definitions."""
    return Subject(nodes[0].symbol.leaf, tuple(nodes), exact=True)


def shortest(graph: CallGraph, subject: Subject, query: str) -> str:
    """`Pool.Get` in place of a longer query, if it means the same. A reply's locators repeat it."""
    name = subject.nodes[0].symbol.name if subject.exact else ""
    is_shorter = len(name) < len(query) and "." in name and _NAME.match(name)
    return name if is_shorter and _named(graph, name) == subject else query


def calls_of(graph: CallGraph, subject: Subject) -> tuple[list[Edge], list[Edge]]:
    """The calls in scope that may be of the subject, and those of its name that are not."""
    nodes = subject.nodes
    if subject.exact or (0 < len(nodes) <= MAX_SUBJECTS and all(map(graph.is_constructor, nodes))):
        return graph.sort_callers(nodes)
    named = graph.calls_named(subject.leaf, nodes)
    if not subject.qualifier:
        return named, []
    written = {edge for edge in named if is_written_with(edge, subject)}
    if written and not subject.on_own_type:
        return [edge for edge in named if edge in written], [edge for edge in named if edge not in written]
    # The member is made by a tool, or comes from a library's type: any call on a value may be of it.
    possible = {edge for edge in named if edge.how != "resolved" and not _is_of_module(edge)} | written
    guesses = [replace(edge, how="name") if edge.how != "resolved" else edge for edge in named if edge in possible]
    return guesses, [edge for edge in named if edge not in possible]


def opened(graph: CallGraph, subject: Subject, most: int = MAX_SUBJECTS) -> tuple[list[Node], str, str]:
    """The definitions to look into, a sentence on those passed over, and their locators."""
    nodes = [node for node in subject.nodes if node.file.language and graph.files.in_scope(node.file)]
    nodes = [node for node in nodes if node.symbol.kind != "declaration"] or nodes
    nodes = [node for node in nodes if not node.file.generated] or nodes
    if subject.exact and len({node.file for node in nodes}) == 1:
        return nodes, "", ""
    rest = list(dict.fromkeys(str(exact_locator(node)) for node in nodes[most:]))
    if not rest:
        return nodes, "", ""
    more = f" {plural(len(nodes) - most, 'more definition')} of that name not opened: pass a locator."
    shown = rest if len(rest) <= MAX_SUBJECTS else [*rest[:MAX_SUBJECTS], "…"]
    return nodes[:most], more, f"not opened: {' '.join(shown)}"


def exact_locator(node: Node) -> Locator:
    """The locator of this definition alone, where its file has several of the name."""
    return replace(node.locator, pick=node.file.parse.pick_of(node.symbol))


def functions_in(graph: CallGraph, nodes: Sequence[Node]) -> list[Node]:
    """Where a trace of these definitions starts: at a type's methods, and at what implements an abstract one."""
    functions = []
    for node in nodes:
        file, symbol = node.file, node.symbol
        functions += graph.within(file.repo.name, file.path, symbol.start, symbol.end) if node.is_type else [node]
        if symbol.kind in FUNCTION_KINDS and not file.calls_between(symbol.line, symbol.end):
            heirs = (each for each in graph.implementations(node) if Role.TEST not in each.file.role)
            functions += [each for each in heirs if graph.files.in_scope(each.file)]
    return list(dict.fromkeys(functions))


def unparsed(nodes: Sequence[Node]) -> str:
    """A sentence for definitions whose calls are not known, or nothing."""
    is_read = all(node.file.language and "@call" in node.file.language.query for node in nodes)
    return "" if is_read else " Calls are not read in this language: read the definition."


def is_written_with(edge: Edge, subject: Subject) -> bool:
    """Whether the call has the query's qualifier before its name, as written or once imports are spelled out."""
    spellings = (edge.full_name.rpartition(".")[0].replace("/", "."), edge.call.receiver.removesuffix("::"))
    return not subject.qualifier or any(f".{each}".endswith(f".{subject.qualifier}") for each in spellings)


def near(graph: CallGraph, subject: Subject) -> str:
    """A row of the names that the query may have meant, or nothing."""
    files = graph.files
    namesakes = [node.symbol.name for node in files.definitions(subject.leaf) if files.in_scope(node.file)]
    names = list(dict.fromkeys(namesakes))[:5] or near_names(files.repos, subject.leaf, files.scope)
    return f"near names: {', '.join(names)}" if names else ""


def unindexed(graph: CallGraph) -> str:
    pending = graph.files.pending
    return f" Incomplete: {pending} not indexed yet; search again shortly." if pending else ""


def _is_of_module(edge: Edge) -> bool:
    """Whether the call is of a library's function, by the name that the file imports."""
    head = (edge.call.receiver or edge.call.name).removesuffix("::").partition(".")[0]
    imported = (each.alias or each.name or each.module.rpartition("/")[2] for each in edge.file.parse.imports)
    return edge.how == "outside" and not edge.on_value and head in imported


def _qualified(graph: CallGraph, nodes: list[Node], qualifier: str, leaf: str) -> list[Node]:
    """The definitions whose path and name end in `qualifier.leaf`; else what a type of that name inherits."""
    ending = f".{qualifier}.{leaf}"
    if found := [node for node in nodes if f".{node.symbol.name}".endswith(ending)]:
        return found
    if found := [node for node in nodes if any(name.endswith(ending.lower()) for name in _long_names(node))]:
        return found
    outer, _, owner = qualifier.rpartition(".")
    owners = [node for node in graph.files.definitions(owner) if node.is_type]
    if outer:
        # A namespace need not be a folder, so it only chooses among several.
        owners = _qualified(graph, owners, outer, owner) or owners
    return list(dict.fromkeys(member for node in owners for member in graph.member(node, leaf)))


def _long_names(node: Node) -> list[str]:
    """The node's dotted names as a member of its module and of its package."""
    places = (posixpath.splitext(node.file.path)[0], node.file.folder)
    return [f".{place.replace('/', '.')}.{node.symbol.name}".lower() for place in places]


def _located(graph: CallGraph, text: str) -> Subject | None:
    for form in written_forms(text) if text else ():
        locator = parse_locator(form)
        repo = next((repo for repo in graph.files.repos if repo.name == locator.repo), None)
        if locator.scheme != FILE or not repo or not re.search(r"[./#]", text):
            continue
        path = posixpath.normpath(locator.target.removeprefix(f"{repo.root.as_posix()}/"))
        if graph.files.exists(repo, path):
            document = repo.gate.read(path, graph.files.visible)
            file, locator = graph.files.opened(repo, document), replace(locator, target=path)
            return _unwritten_member(graph, file, locator.name) or subject_for(_nodes_at(graph, file, locator))
    return None


def _unwritten_member(graph: CallGraph, file: File, name: str) -> Subject | None:
    """The subject for `Type.member`, where the file defines the type and not the member."""
    owner, _, leaf = name.rpartition(".")
    owners = [node for node in file.named(owner.rpartition(".")[2]) if node.is_type]
    if not owners or file.named(leaf) or not _NAME.match(leaf):
        return None
    inherited = graph.member(owners[0], leaf)
    return subject_for(inherited) if inherited else Subject(leaf, (), exact=False, qualifier=owner, on_own_type=True)


def _nodes_at(graph: CallGraph, file: File, locator: Locator) -> list[Node]:
    symbols = file.parse.symbols
    if locator.name:
        named = passage_in(graph.files.document(file), locator.bare(), lambda: file.parse, "").locator
        nodes = [Node(file, at) for at, each in enumerate(symbols) if each.name == named.name]
        nodes = nodes[(named.pick or 1) - 1 : named.pick]
    elif lines := locator.lines:
        starting = [node for node in file.around(lines.start) if node.symbol.line == lines.start == lines.end]
        inner = [node for node in starting if node.symbol.kind in FUNCTION_KINDS][:1]
        nodes = inner or graph.within(file.repo.name, file.path, lines.start, lines.end) or file.around(lines.start)[:1]
    else:
        nodes = [Node(file, at) for at, each in enumerate(symbols) if each.parent < 0 and each.kind in CODE_KINDS]
    if not any(node.symbol.kind in (*CODE_KINDS, "test") or file.language for node in nodes):
        raise NotFound("No function or class is defined there. Read the file for its outline, and pass path#name.")
    return nodes
