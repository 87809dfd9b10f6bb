"""Finds what a task's decisions touch: the spans, the risks that they hit, and the call chains through them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from waypost.model.evidence import Passage
from waypost.model.file_class import Role
from waypost.model.locator import FILE, Lines, Locator
from waypost.replies.reader import Reader
from waypost.sources.repo import Repo
from waypost.tasks.changes.edits import Edits, unread_file
from waypost.tasks.citations import was_served
from waypost.tasks.journal import Journal, is_glob
from waypost.tasks.judge.conditions import questions
from waypost.tasks.judge.facts import CallChain, RiskHit
from waypost.tasks.view import TaskView

if TYPE_CHECKING:
    from waypost.search.graph import CallGraph, Edge, Node

# More would be paperwork: one batched read has to be able to close the condition.
MAX_CHAINS = 3
MAX_FUNCTIONS = 8
# Further from the change than this, a link is the framework's business.
MAX_LINKS = 3
# Of a longer function, only the lines around the call are asked for.
_LONG_FUNCTION, _AROUND_CALL = 60, 8
# Of the files under a touched folder or glob, this many are tried against the risks' paths.
_FILES_UNDER = 200


class _Chain(NamedTuple):
    function: Locator
    links: tuple[Locator, ...]
    """The functions on the shortest way in, and on the shortest way on to a side effect."""
    dynamic: Locator | None
    """A call in the function itself that is computed at run time, where no other leads to a side effect."""


# Following callers takes up to a second, and each gate of a discovery asks the same of the same tree.
_latest: WeakKeyDictionary[Repo, tuple[object, tuple[_Chain, ...]]] = WeakKeyDictionary()


def touched_spans(reader: Reader, journal: Journal) -> list[Passage]:
    """What the decisions cite in the files that they touch; and, with no text, the other files that they touch."""
    cited = (each for note in journal.of("decision") for each in note.evidence)
    today = (
        reader.open(reader.check(each.locator).now)
        for each in cited
        if each.place.scheme == FILE and journal.plans(each.place.path)
    )
    spans = {passage.locator: passage for passage in today if passage}
    paths = {locator.path for locator in spans}
    others = [path for path in (*journal.touches, *journal.adopted) if path not in paths and not is_glob(path)]
    return [*spans.values(), *map(unread_file, others)]


def risks_hit(reader: Reader, edits: Edits) -> tuple[RiskHit, ...]:
    """The risks that the touched spans and the task's own edits hit."""
    journal, main = edits.task.journal, reader.repos.main
    if not journal.plans_edits:
        return ()
    # A file's path is enough to hit a risk, so what lies under a touched folder or glob is tried too.
    wide = [
        each
        for each in journal.touches
        if is_glob(each) or (not each.startswith("repo:") and (main.root / each).is_dir())
    ]
    under = main.index.snapshot().select(reader.scope.narrow(wide)) if wide else ()
    spans = [*touched_spans(reader, journal), *edits.hunks(), *map(unread_file, under[:_FILES_UNDER])]
    return tuple(
        RiskHit(
            risk.name,
            tuple(dict.fromkeys(map(str, risk.places))),
            risk.approve,
            tuple(str(rule.passage.locator) for rule in risk.rules if not rule.name_only),
        )
        for risk in reader.risks(spans)
    )


def open_questions(reader: Reader, edits: Edits) -> list[str]:
    """The ids of the questions that wait for the user."""
    return [gap.id for gap in questions(replace(edits.task.facts, risks=risks_hit(reader, edits)))]


def call_chains(reader: Reader, task: TaskView) -> Iterator[CallChain]:
    """The chains through what the decisions touch, each with its unread links. A link is named only once."""
    spans = [each for each in touched_spans(reader, task.journal) if each.text and each.source_type == "code"]
    if not spans:
        return
    said = " ".join((task.record.goal, *(each.text for each in task.journal.of("decision"))))
    places = tuple(span.locator.over(lines) for span in spans for lines in span.ranges)
    named = set[Locator]()
    for chain in _chains(reader, places, frozenset(re.findall(r"\w+", said))):
        links = (link for each in chain.links if each not in named and (link := reader.open(each)))
        unread = tuple(str(link.locator) for link in links if not _is_known(task, link))
        named.update(chain.links)
        yield CallChain(str(chain.function), unread, str(chain.dynamic or ""))


def _chains(reader: Reader, spans: tuple[Locator, ...], said: frozenset[str]) -> tuple[_Chain, ...]:
    from waypost.search.graph import CallGraph

    repos = reader.repos.all()
    key = ([(repo.root, repo.index.snapshot().generation) for repo in repos], reader.scope, spans, said)
    if (latest := _latest.get(repos[0])) and latest[0] == key:
        return latest[1]
    graph = CallGraph(repos, reader.scope)
    nodes = list(dict.fromkeys(node for span in spans for node in _functions(graph, span, said)))
    found = (_chain(graph, node) for node in nodes[:MAX_FUNCTIONS])
    chains = tuple(islice((chain for chain in found if chain.links or chain.dynamic), MAX_CHAINS))
    _latest[repos[0]] = key, chains
    return chains


def _functions(graph: "CallGraph", span: Locator, said: frozenset[str]) -> list["Node"]:
    """The functions in a span. Of a whole file or class, only those that a decision speaks of, if it speaks of any."""
    assert span.lines
    inside = graph.within(span.repo, span.target, span.lines.start, span.lines.end)
    functions = [node for node in inside if Role.TEST not in node.file.role]
    return [node for node in functions if node.symbol.leaf in said] or functions


def _chain(graph: "CallGraph", node: "Node") -> _Chain:
    from waypost.search.graph import route_through

    route = route_through(graph, node, limit=1)
    inward = route.entries[0].edges[-MAX_LINKS:] if route.entries else ()
    onward = route.onward.chains[0].edges[1 : 1 + MAX_LINKS] if route.onward.chains else ()
    lost = [each.edges[0] for each in route.onward.lost if each.edges[0].how == "dynamic" and not route.onward.chains]
    dynamic = node.locator.over(Lines(lost[0].call.line, lost[0].call.line)) if lost else None
    return _Chain(node.locator, tuple(dict.fromkeys(_links((*inward, *onward)))), dynamic)


def _links(edges: tuple["Edge", ...]) -> Iterator[Locator]:
    for edge in edges:
        caller, line = edge.caller, edge.call.line
        if caller and caller.symbol.end - caller.symbol.start < _LONG_FUNCTION:
            yield caller.locator
        else:
            lines = Lines(max(1, line - _AROUND_CALL), min(caller.symbol.end if caller else line, line + _AROUND_CALL))
            yield Locator(edge.file.path, repo=edge.file.repo.name, lines=lines)


def _is_known(task: TaskView, link: Passage) -> bool:
    """Whether the link was served, or cited by a quote."""
    cited = (each for note in task.journal.notes.values() for each in note.evidence)
    texts = (task.text(each.text_id) for each in cited if each.place.base == link.locator.base)
    return was_served(task, link) or any(text.strip() and (text in link.text or link.text in text) for text in texts)
