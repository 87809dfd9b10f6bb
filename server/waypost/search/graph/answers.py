"""What the modes share in answering from an account: when guesses are folded, one part's list, and "not found"."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from waypost.model.file_class import Role
from waypost.model.modes import MAX_LIMIT
from waypost.model.text import plural
from waypost.search.exact.layouts import places
from waypost.search.findings import Findings, Hit, Layout
from waypost.search.graph.chains import is_everyday
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import WHOLE_LIST, Marks, marked_snippets, marked_symbols, mention_hit, mention_row
from waypost.search.graph.mentions import Account, Kind, Mention, account_for
from waypost.search.graph.parts import PARTS, lines_in, locator_of
from waypost.search.graph.subjects import Subject, near, unindexed

# This many guesses cost less to read than a second call does.
FEW_GUESSES = 6
# Of a name that has one definition the guesses are mostly right, and in untyped code they are most of its calls.
LIKELY_GUESSES = 40


def folded_kinds(graph: CallGraph, subject: Subject, account: Account) -> set[Kind]:
    """The kinds of hit that are only counted in the text, since they are many and there are resolved calls to show."""
    if not account.of(Kind.CALL):
        return set()
    guesses = account.of(Kind.GUESS)
    meanings = {
        (node, *graph.overridden(node))[-1]
        for node in graph.files.definitions(subject.leaf)[:LIKELY_GUESSES]
        if Role.TEST not in node.file.role and node.symbol.kind != "declaration"
    }
    is_common = len(meanings) > 1 or any(each.edge and is_everyday(each.edge) for each in guesses)
    most = FEW_GUESSES if is_common else LIKELY_GUESSES
    # A bare name asks for every call that is written with it, so none of those is a guess.
    kinds = (Kind.GUESS, Kind.UNPARSED) if subject.exact else (Kind.UNPARSED,)
    return {kind for kind in kinds if len(account.of(kind)) > most}


class Folding:
    """Pages a list of which the text shows only the first hits. A page that starts after those shows its own."""

    def __init__(self, mentions: Sequence[Mention], shown: int, hit_of: Callable[[Mention], Hit]) -> None:
        self._mentions, self._shown, self._hit_of = mentions, shown, hit_of
        self._hidden: set[tuple[str, int]] = set()
        self.limit = MAX_LIMIT if shown < len(mentions) and shown <= WHOLE_LIST else WHOLE_LIST

    def page(self, start: int, stop: int) -> list[Hit]:
        hits = list(map(self._hit_of, self._mentions[start:stop]))
        places, shown = [(hit.path, hit.start_line) for hit in hits], self._shown - start
        self._hidden = set(places[shown:]) - set(places[:shown]) if shown > 0 else set()
        return hits

    def layout(self, whole: Layout) -> Layout:
        return lambda hits: whole([hit for hit in hits if (hit.path, hit.start_line) not in self._hidden])


def places_of(mentions: Sequence[Mention]) -> str:
    """A row of counts by place, for a list that is longer than a page; else nothing."""
    return places(Counter(each.file.qualified for each in mentions)) if len(mentions) > WHOLE_LIST else ""


def in_files(mentions: Sequence[Mention], noun: str) -> str:
    """`3 calls in 2 files`."""
    return f"{plural(len(mentions), noun)} in {plural(len({each.file for each in mentions}), 'file')}"


def skipped(graph: CallGraph, account: Account, *, in_full: bool) -> str:
    """Sentences on the files that were not looked into, or nothing."""
    return account.coverage.left_out(in_full=in_full) + unindexed(graph)


def part_findings(
    graph: CallGraph, subject: Subject, account: Account, part: str, among: Sequence[Mention]
) -> Findings:
    """The lines that a reply counted as this part."""
    lines = lines_in(part, among)
    return Findings(
        summary=f"{in_files(lines, 'line')}, {PARTS[part].reason}.{skipped(graph, account, in_full=not lines)}",
        total=len(lines),
        page=lambda start, stop: [mention_hit(graph, subject, each, part) for each in lines[start:stop]],
        digest="\n".join(map(mention_row, lines)),
        layouts=tuple(partial(layout, Marks()) for layout in (marked_snippets, marked_symbols)),
        limit=WHOLE_LIST,
        exhaustive=account.complete,
        aside="\n".join(filter(None, [places_of(lines), *account.coverage.names(in_full=False)])),
    )


def not_found(graph: CallGraph, subject: Subject, account: Account, what: str) -> Findings:
    """The findings for a name that nothing answers to. They can be cited, and can go stale."""
    return Findings(
        summary=f"Not found: {what}.{skipped(graph, account, in_full=True)}",
        total=0,
        page=lambda start, stop: (),
        digest="",
        layouts=(),
        limit=1,
        exhaustive=account.complete,
        aside="\n".join(filter(None, [near(graph, subject), *account.coverage.names(in_full=False)])),
    )


def undefined(graph: CallGraph, subject: Subject) -> Findings:
    """The findings of a mode that needs a definition and has none. Code that no parser reads may hold one."""
    account = account_for(graph, subject)
    is_guessed = any(graph.files.in_scope(node.file) for node in subject.nodes)
    if not (is_guessed or account.of(Kind.UNPARSED, Kind.USE, Kind.GUESS, Kind.CALL)):
        return not_found(graph, subject, account, "nothing defines that name")
    reason = "no parsed code in scope defines that name, though code uses it"
    found = not_found(graph, subject, account, "no parser reads the calls of its language" if is_guessed else reason)
    row = f"its lines: {locator_of('references', subject.leaf, graph.files.scope)}"
    return replace(found, exhaustive=False, aside=f"{row}\n{found.aside}".strip())
