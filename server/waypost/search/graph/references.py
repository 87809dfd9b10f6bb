"""The `references` mode: every line that holds a name, grouped by what it does with it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from waypost.model.errors import Invalid
from waypost.model.file_class import Role
from waypost.model.text import plural
from waypost.search.exact.layouts import DEFINITION, GENERATED, generated_apart
from waypost.search.findings import Findings, Hit, Layout, Request
from waypost.search.graph.answers import Folding, folded_kinds, in_files, not_found, part_findings, places_of, skipped
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.implementations import IMPLEMENTATION, implementations_of, is_abstract
from waypost.search.graph.layouts import (
    NOTES,
    WHOLE_LIST,
    Marks,
    marked_snippets,
    marked_symbols,
    mention_hit,
    mention_row,
)
from waypost.search.graph.mentions import Kind, Mention, account_for
from waypost.search.graph.parts import counts_of, fields_of, row_of, sentence_on, split_part
from waypost.search.graph.subjects import Subject, near, shortest, subject_of
from waypost.search.hits import by_file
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
_GROUPS = (DEFINITION, IMPLEMENTATION, _OVERRIDE, _CALL, _USE, _IMPORT, _TEST, _DOC, _LONGER, GENERATED)
_GROUP_OF_KIND = {Kind.DEFINITION: DEFINITION, Kind.OVERRIDE: _OVERRIDE, Kind.DOC: _DOC, Kind.LONGER: _LONGER}


def find_references(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    query, part = split_part(request.text)
    subject = subject_of(graph, query)
    if len(subject.names) > 1:
        raise Invalid("That locator holds several definitions. Name one, as in src/pay.py#refund.")
    account = account_for(graph, subject, longer=True)
    lines = account.lines
    if part:
        return part_findings(graph, subject, account, part, lines)
    if not lines:
        return not_found(graph, subject, account, "no line holds that name")
    folded = folded_kinds(graph, subject, account) - {Kind.UNPARSED}
    unlisted = {Kind.ELSEWHERE, Kind.LONGER} if subject.exact or subject.qualifier else set()
    has_source = any(not each.file.generated for each in lines)
    groups = {each: _group(subject, each, has_source=has_source) for each in lines if each.kind not in unlisted}
    for heir in _heirs(graph, subject, lines):
        groups[heir] = GENERATED if heir.file.generated and has_source else IMPLEMENTATION
    last = {Kind.GUESS} if subject.exact else set()
    hits = sorted(groups, key=lambda each: (each.kind in folded, _GROUPS.index(groups[each]), each.kind in last))
    shown = [each for each in hits if each.kind not in folded]
    counted = [each for each in lines if each.kind in folded | unlisted]
    counts = counts_of(counted, "references", shortest(graph, subject, query), request.scope)
    marks = Marks(NOTES[each.edge.how] for each in shown if each.edge and groups[each] != GENERATED)
    is_missing = all(each.kind is Kind.LONGER for each in shown)
    summary = _summary(subject, shown, Counter(groups[each] for each in shown), marks)
    aside = [places_of(shown), row_of(counts), near(graph, subject) if is_missing else ""]
    folding = Folding(hits, len(shown), lambda each: _hit(graph, subject, each, groups[each]))
    layouts = (partial(marked_snippets, marks), partial(marked_symbols, marks))
    return Findings(
        summary=summary + sentence_on(counts) + skipped(graph, account, in_full=is_missing),
        total=len(hits),
        page=folding.page,
        digest="\n".join(map(mention_row, hits)),
        layouts=tuple(folding.layout(_grouped(layout)) for layout in layouts),
        limit=folding.limit,
        exhaustive=account.complete,
        aside="\n".join(filter(None, [*aside, *account.coverage.names(in_full=False)])),
        extra=fields_of(counts),
    )


def _heirs(graph: CallGraph, subject: Subject, lines: Sequence[Mention]) -> Iterator[Mention]:
    """The lines that declare the subject's implementations. In Go, or for an heir's heir, they lack its name."""
    abstract = [node for node in subject.nodes if node.is_type or is_abstract(node)]
    listed = {(each.file, each.line): each for each in lines}
    for node in (
        implementations_of(graph, replace(subject, nodes=tuple(abstract))) if abstract or not subject.nodes else ()
    ):
        file, line = node.file, node.symbol.line
        mention = listed.get((file, line)) or Mention(file, line, Kind.USE, node.symbol.signature)
        if mention.kind is not Kind.ELSEWHERE:
            yield mention


def _group(subject: Subject, mention: Mention, *, has_source: bool) -> str:
    """The mention's group. What a tool wrote stands apart, unless it is all there is, or the only definition."""
    file, kind = mention.file, mention.kind
    is_original = kind is Kind.DEFINITION and bool(subject.nodes) and subject.nodes[0].file.generated
    if file.generated and has_source and not is_original:
        return GENERATED
    if kind in _GROUP_OF_KIND:
        return _GROUP_OF_KIND[kind]
    return _TEST if Role.TEST in file.role else _CALL if mention.edge else _IMPORT if kind is Kind.IMPORT else _USE


def _summary(subject: Subject, shown: Sequence[Mention], groups: Counter[str], marks: Marks) -> str:
    if not shown:
        return "Not found: no line is known to mean that."
    summary = in_files(shown, "line")
    if len(shown) > WHOLE_LIST:
        summary += f" ({', '.join(_counted(number, group) for group, number in groups.items())})"
    if all(each.kind is Kind.LONGER for each in shown):
        summary = f"Not found: the name stands only inside longer ones. {summary}"
    elif subject.on_own_type:
        summary = f"The type's source defines no such member, so this goes by its name. {summary}"
    return f"{summary}. Calls: {marks.legend()}." if marks.legend() else f"{summary}."


def _counted(number: int, group: str) -> str:
    return f"{number} in generated files" if group == GENERATED else plural(number, group)


def _hit(graph: CallGraph, subject: Subject, mention: Mention, group: str) -> Hit:
    hit = mention_hit(graph, subject, mention, group)
    if group != _LONGER:
        return replace(hit, note="") if group == GENERATED else hit
    text = graph.files.document(mention.file).lines[mention.line - 1]
    at = text.find(subject.leaf)
    longer = re.search(rf"\w*{re.escape(subject.leaf)}\w*", text[max(0, at - 60) : at + len(subject.leaf) + 60])
    return replace(hit, note=longer[0] if longer else "")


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


def _longer_names(hits: Sequence[Hit]) -> str:
    lines: dict[str, list[str]] = {}
    for hit in hits:
        lines.setdefault(hit.note, []).append(str(hit.start_line))
    return " ".join(f"{name} {','.join(numbers)}" for name, numbers in lines.items())
