"""The `references` mode: every line that holds a name, grouped by what it does with it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from waypost.model.call import checkpoint
from waypost.model.errors import Invalid
from waypost.model.file_class import Role
from waypost.model.locator import escape
from waypost.model.text import plural
from waypost.search.exact.layouts import DEFINITION, GENERATED, by_holder, generated_apart, places
from waypost.search.exact.matching import Literal
from waypost.search.exact.scan import scan
from waypost.search.findings import Findings, Hit, Layout, Request
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import NOTES, WHOLE_LIST, Marks, hit_at, marked_snippets, marked_symbols
from waypost.search.graph.nodes import File, Node
from waypost.search.graph.subjects import Subject, is_written_with, not_found, subject_of
from waypost.search.hits import by_file, snippet_of
from waypost.sources.repo import Repo

_OVERRIDE, _CALL, _IMPORT, _USE, _TEST, _DOC, _LONGER = (
    "override",
    "call",
    "import",
    "use",
    "test",
    "doc",
    "longer name",
)
_GROUPS = (DEFINITION, _OVERRIDE, _CALL, _USE, _IMPORT, _TEST, _DOC, _LONGER, GENERATED)
_PROSE = ("markdown", "rst")


class _Reference(NamedTuple):
    file: File
    line: int
    group: str
    note: str
    text: str
    """The start of the line."""
    spelled: bool
    """The line holds the name, and not only an alias of it."""


def find_references(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    subject = subject_of(graph, request.text)
    if any(node.symbol.leaf != subject.leaf for node in subject.nodes):
        raise Invalid("That locator holds several definitions. Name one, as in src/pay.py#refund.")
    found = scan(repos, request.scope, Literal(subject.leaf, ignores_case=False))
    sorter = _Sorter(graph, subject)
    references: list[_Reference] = []
    for each in found.files:
        checkpoint()
        document, matches = found.read(each)
        in_file = sorter.references(graph.files.opened(each.repo, document), [match.line for match in matches])
        references += map(sorter.as_echo, in_file) if found.is_echo(each) else in_file
    references.sort(key=lambda each: _GROUPS.index(each.group))
    left_out = "" if found.coverage.complete else found.coverage.left_out(in_full=False)
    if not references:
        return not_found(graph, subject, "no line holds that name", found.coverage.left_out(in_full=True))
    files = Counter(each.file.qualified for each in references)
    summary = f"{plural(len(references), 'line')} in {plural(len(files), 'file')}"
    aside = found.coverage.names(in_full=False)
    if len(references) > WHOLE_LIST:
        counts = Counter(each.group for each in references)
        summary += f" ({', '.join(_counted(number, group) for group, number in counts.items())})"
        aside.append(places(files))
    if all(each.group == _LONGER for each in references):
        missing = not_found(graph, subject, "the name stands only inside longer ones")
        summary, aside = f"{missing.summary} {summary}", [*aside, *filter(None, [missing.aside])]
    marks = Marks(each.note for each in references)
    if marks.legend():
        summary += f". Calls: {marks.legend()}"
    if passed_over := found.total - sum(each.spelled for each in references):
        summary += f". {passed_over} more hold the name but mean something else: the bare name lists all"
    return Findings(
        summary=f"{summary}.{left_out}",
        total=len(references),
        page=lambda start, stop: [_hit(graph, subject, each) for each in references[start:stop]],
        digest="\n".join(f"{escape(each.file.qualified, keep=':')}: {each.text}" for each in references),
        layouts=(
            _grouped(lambda hits: marked_snippets(marks, list(map(_labelled, hits)))),
            _grouped(partial(marked_symbols, marks)),
        ),
        limit=WHOLE_LIST,
        exhaustive=found.coverage.complete and not (subject.exact and graph.files.pending),
        aside="\n".join(aside),
    )


class _Sorter:
    """Says what each line does with the name. For a query that names definitions, it drops lines about others."""

    def __init__(self, graph: CallGraph, subject: Subject) -> None:
        self._graph = graph
        self._subject = subject
        name = re.escape(subject.leaf)
        # A pattern that opens with a literal is found many times faster.
        self._word = re.compile(rf"{name}(?<!\w{name})(?!\w)")
        self._bases = {base for node in subject.nodes for base in graph.overridden(node)} if subject.exact else set()

    def references(self, file: File, lines: list[int]) -> Iterator[_Reference]:
        subject, document = self._subject, self._graph.files.document(file)
        text = document.lines
        definitions = {node.symbol.line: node for node in file.named(subject.leaf)}
        imports = [each for each in file.parse.imports if subject.leaf in (each.name, each.module, each.alias)]
        names = {subject.leaf, *(each.alias for each in imports if each.name)}
        # Most files hold a short name only inside longer ones, and their calls need not be unpacked.
        whole = self._word.search(document.text)
        calls = {call.line: call for call in file.parse.calls if call.name in names} if whole else {}
        for line in sorted({*lines, *calls}):
            group, note = _USE, ""
            if line in definitions:
                group = self._definition(definitions[line])
            elif line in calls:
                edge = self._graph.edge(file, calls[line])
                reaching = self._graph.reaching(edge, subject.nodes) if subject.exact else edge
                group, note = (_CALL, NOTES[reaching.how]) if reaching and is_written_with(edge, subject) else ("", "")
            elif not self._word.search(text[line - 1]):
                group = "" if subject.exact or subject.qualifier else _LONGER
            elif subject.qualifier and f"{subject.qualifier}.{subject.leaf}" not in text[line - 1]:
                group = ""
            elif any(each.line == line for each in imports):
                group = _IMPORT
            if group in (_CALL, _USE, _IMPORT):
                prose = file.parse.language in _PROSE or (Role.DOC in file.role and not file.language)
                group = _DOC if prose else _TEST if Role.TEST in file.role else group
            if group:
                yield _Reference(file, line, group, note, snippet_of(document, line), subject.leaf in text[line - 1])

    def as_echo(self, reference: _Reference) -> _Reference:
        """The reference regrouped as generated, unless it is a definition that the source lacks."""
        if reference.group == DEFINITION and self._subject.nodes and self._subject.nodes[0].file.generated:
            return reference
        return reference._replace(group=GENERATED, note="")

    def _definition(self, node: Node) -> str:
        subject, replaced = self._subject, self._graph.overridden(node)
        if not subject.exact:
            return "" if subject.qualifier else _OVERRIDE if replaced else DEFINITION
        declared = node.symbol.kind == "declaration" and any(
            node.symbol.name == each.symbol.name for each in subject.nodes
        )
        if node in subject.nodes or node in self._bases or declared:
            return DEFINITION
        return _OVERRIDE if any(each in subject.nodes for each in replaced) else ""


def _counted(number: int, group: str) -> str:
    return f"{number} in generated files" if group == GENERATED else plural(number, group)


def _hit(graph: CallGraph, subject: Subject, reference: _Reference) -> Hit:
    note = reference.note
    if reference.group == _LONGER:
        text = graph.files.document(reference.file).lines[reference.line - 1]
        at = text.find(subject.leaf)
        longer = re.search(rf"\w*{re.escape(subject.leaf)}\w*", text[max(0, at - 60) : at + len(subject.leaf) + 60])
        note = longer[0] if longer else ""
    return hit_at(graph, reference.file, reference.line, subject.leaf, reference.group, note)


def _grouped(layout: Layout) -> Layout:
    """The layout with a heading for each group. Longer names take one short row under their file, if it is listed."""

    def grouped(hits: Sequence[Hit]) -> str:
        longer = dict(by_file([hit for hit in hits if hit.group == _LONGER]))
        rows = []
        for group, run in groupby((hit for hit in hits if hit.group != _LONGER), key=lambda hit: hit.group):
            rows.append(f"{group}s:")
            for heading, file_hits in by_file(list(run)):
                rows.append(layout(file_hits))
                if heading in longer:
                    rows.append(f" also {_longer_names(longer.pop(heading))}")
        if longer:
            rows += [f"{_LONGER}s:", *(f"{heading} {_longer_names(run)}" for heading, run in longer.items())]
        return "\n".join(rows)

    return generated_apart(grouped)


def _labelled(hit: Hit) -> Hit:
    return by_holder(hit) if hit.group in (DEFINITION, _OVERRIDE) else hit


def _longer_names(hits: Sequence[Hit]) -> str:
    lines: dict[str, list[str]] = {}
    for hit in hits:
        lines.setdefault(hit.note, []).append(str(hit.start_line))
    return " ".join(f"{name} {','.join(numbers)}" for name, numbers in lines.items())
