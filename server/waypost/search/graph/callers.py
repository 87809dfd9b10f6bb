"""The `callers` mode: every call of a name, surest first, and a count of every other line that holds it."""

from collections.abc import Sequence
from itertools import groupby

from waypost.model.symbols import FUNCTION_KINDS
from waypost.search.exact.layouts import GENERATED, generated_apart
from waypost.search.findings import Findings, Hit, Layout, Request
from waypost.search.graph.answers import Folding, folded_kinds, in_files, not_found, part_findings, places_of, skipped
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import (
    KIND_NOTES,
    NOTES,
    Marks,
    digest_row,
    marked_snippets,
    marked_symbols,
    mention_hit,
    mention_row,
)
from waypost.search.graph.mentions import Account, Kind, Mention, account_for
from waypost.search.graph.parts import counts_of, fields_of, row_of, sentence_on, split_part
from waypost.search.graph.subjects import Subject, near, shortest, subject_of
from waypost.sources.repo import Repo

# How many of the counted lines are shown beside the hits.
_SAMPLE = 6
# With its text and symbol a row costs more than grep's does, so a longer page names only the symbols.
_WITH_TEXT = 40

_CALLS = (Kind.CALL, Kind.GUESS)
_LISTED = (Kind.CALL, Kind.MEMBER_CALL, Kind.GUESS, Kind.UNPARSED)
_USE = "use"
_HEADINGS = {
    NOTES["name"]: "by name only:",
    NOTES["dynamic"]: "by name only:",
    NOTES["outside"]: "to code outside the repository:",
    KIND_NOTES[Kind.MEMBER_CALL]: "through a member:",
    KIND_NOTES[Kind.UNPARSED]: "in templates or unparsed code:",
}


def find_callers(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    query, part = split_part(request.text)
    subject = subject_of(graph, query)
    account = account_for(graph, subject)
    if part:
        return part_findings(graph, subject, account, part, account.mentions)
    if not account.mentions and not subject.nodes:
        return not_found(graph, subject, account, "no line holds that name")
    folded = folded_kinds(graph, subject, account)
    # With no call to list, the question is whether anything uses it at all.
    kinds = _LISTED if account.of(*_CALLS) else (*_LISTED, Kind.USE, Kind.GENERATED)
    hits = sorted(account.of(*kinds), key=lambda each: (each.kind in folded, *_order(subject, each)))
    shown = [each for each in hits if each.kind not in folded]
    counted = [each for each in account.mentions if each.kind in folded or each.kind not in kinds]
    counts = counts_of(counted, "callers", shortest(graph, subject, query), request.scope)
    aside = [places_of(shown), _sample(graph, subject, account, shown), row_of(counts)]
    aside += ["" if subject.nodes or hits else near(graph, subject), *account.coverage.names(in_full=False)]
    marks = Marks(NOTES[each.edge.how] for each in shown if each.edge and each.kind is Kind.CALL)

    def group(mention: Mention) -> str:
        is_echo = mention.file.generated and (mention.kind is Kind.GENERATED or not hits[0].file.generated)
        return GENERATED if is_echo else "call" if mention.edge else _USE

    folding = Folding(hits, len(shown), lambda each: mention_hit(graph, subject, each, group(each)))
    return Findings(
        summary=_summary(subject, shown, marks) + sentence_on(counts) + skipped(graph, account, in_full=not hits),
        total=len(hits),
        page=folding.page,
        digest="\n".join(
            digest_row(each.edge) if each.edge else mention_row(each)
            for each in account.of(*kinds, Kind.USE, Kind.DATA)
        ),
        layouts=tuple(folding.layout(_sections(marks, in_full=in_full)) for in_full in (True, False)),
        limit=folding.limit,
        exhaustive=account.complete,
        aside="\n".join(filter(None, aside)),
        extra=fields_of(counts),
    )


def _order(subject: Subject, mention: Mention) -> tuple[bool, int, bool, bool]:
    """A sort key: the surest first, and of the guesses those in a file that names the definition's type."""
    file, edge = mention.file, mention.edge
    owners = {node.owner_name for node in subject.nodes} if subject.exact and mention.kind is Kind.GUESS else set()
    is_near = any(each.name in owners for each in file.parse.imports if each.name) if owners else True
    kind = _LISTED.index(mention.kind) if mention.kind in _LISTED else len(_LISTED)
    return file.generated, kind, bool(edge and edge.how == "outside"), not is_near


def _summary(subject: Subject, shown: Sequence[Mention], marks: Marks) -> str:
    calls = [each for each in shown if each.edge]
    others = [each for each in shown if not each.edge]
    unsure = Marks(NOTES[each.edge.how] for each in calls if each.edge and each.kind is Kind.GUESS)
    kinds = ", ".join(filter(None, [marks.legend(), unsure.legend(marked=False)]))
    if not calls:
        found = f"No plain call, but {in_files(others, 'line')} may use it." if others else "No calls."
    else:
        found = f"{in_files(calls, 'call')}: {kinds}." + (f" Maybe {in_files(others, 'more line')}." if others else "")
    return f"The type's source has no such member, so this goes by its name. {found}" if subject.on_own_type else found


def _sample(graph: CallGraph, subject: Subject, account: Account, shown: Sequence[Mention]) -> str:
    """Rows of a few counted lines through which the name may be called: values, or else strings and config."""
    if not shown:
        lines = account.of(Kind.STRING, Kind.DATA, Kind.WORD)
        heading, layout = "named in:", marked_snippets
    else:
        is_function = any(node.symbol.kind in FUNCTION_KINDS for node in subject.nodes)
        lines = account.of(Kind.USE) if is_function and account.of(*_CALLS) else []
        heading, layout = "as a value:", marked_symbols
    hits = [mention_hit(graph, subject, each, _USE) for each in lines[:_SAMPLE]]
    return f"{heading}\n{layout(Marks(), hits)}{' …' if len(lines) > _SAMPLE else ''}" if hits else ""


def _sections(marks: Marks, *, in_full: bool) -> Layout:
    """A layout with a heading over each kind of hit that is no resolved call, so that no guess reads as one."""

    def sections(hits: Sequence[Hit]) -> str:
        rows, layout = [], marked_snippets if in_full and len(hits) <= _WITH_TEXT else marked_symbols
        for heading, run in groupby(hits, key=lambda hit: _HEADINGS.get(hit.note, "" if hit.note else "uses:")):
            rows += [heading, layout(marks, list(run))]
        return "\n".join(filter(None, rows))

    return generated_apart(sections)
