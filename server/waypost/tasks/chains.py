"""The third stop condition: the few call chains through what the decisions touch were read."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from waypost.model.evidence import Passage
from waypost.model.file_class import Role
from waypost.model.locator import Lines, Locator
from waypost.model.scope import Scope
from waypost.model.text import version_of
from waypost.render.fence import inline
from waypost.sources.repo import Repo
from waypost.tasks.case import Case
from waypost.tasks.citing import was_served
from waypost.tasks.conditions import touched_spans
from waypost.tasks.records import Gap

if TYPE_CHECKING:
    from waypost.search.graph import CallGraph, Edge, Node

# More would be paperwork: one batched read has to be able to close the condition.
MAX_CHAINS = 3
MAX_FUNCTIONS = 8
# Further from the change than this, a link is the framework's business.
MAX_LINKS = 3
# Of a longer function, only the lines around the call are asked for.
_LONG_FUNCTION, _AROUND_CALL = 60, 8


class _Chain(NamedTuple):
    function: Locator
    links: tuple[Locator, ...]
    """The functions on the shortest way in, and on the shortest way on to a side effect."""
    dynamic: Locator | None
    """A call in the function itself that is computed at run time, where no other leads to a side effect."""


def chain_gaps(case: Case) -> list[Gap]:
    """Only in discovery: later, the task's own edits have changed the chains."""
    spans = (
        [] if case.task.stage else [each for each in touched_spans(case) if each.text and each.source_type == "code"]
    )
    if not spans:
        return []
    repos = tuple(case.desk.repos.all())
    said = " ".join((case.task.goal, *(each.text for each in case.journal.of("decision"))))
    chains = _chains(
        repos,
        tuple(repo.index.snapshot().generation for repo in repos),
        case.scope,
        tuple(span.locator.over(lines) for span in spans for lines in span.ranges),
        frozenset(re.findall(r"\w+", said)),
    )
    settled = {item for note in case.journal.notes.values() for item in note.settles}
    gaps, named = [], set[Locator]()
    for chain in chains:
        item = f"chain:{version_of(str(chain.function))[:4]}"
        links = (link for each in chain.links if each not in named and (link := case.open(each)))
        unread = () if item in settled else tuple(str(link.locator) for link in links if not _is_known(case, link))
        named.update(chain.links)
        if unread:
            text = f"the calls through {inline([str(chain.function)])} are unread (a reason can settle this)."
            gaps.append(Gap(item, text, unread))
        elif chain.dynamic and item not in settled:
            text = f"the call at {inline([str(chain.dynamic)])} is dynamic. Settle it with a note on where it leads."
            gaps.append(Gap(item, text))
    return gaps


# Following callers takes up to a second, and each gate of a discovery asks the same of the same tree.
@lru_cache(maxsize=4)
def _chains(
    repos: tuple[Repo, ...],
    _generations: tuple[int, ...],
    scope: Scope,
    spans: tuple[Locator, ...],
    said: frozenset[str],
) -> tuple[_Chain, ...]:
    from waypost.search.graph import CallGraph

    graph = CallGraph(repos, scope)
    nodes = list(dict.fromkeys(node for span in spans for node in _functions(graph, span, said)))
    chains = (_chain(graph, node) for node in nodes[:MAX_FUNCTIONS])
    return tuple(islice((chain for chain in chains if chain.links or chain.dynamic), MAX_CHAINS))


def _functions(graph: "CallGraph", span: Locator, said: frozenset[str]) -> list["Node"]:
    """A decision that cites a whole file or class means the functions that it speaks of, if it speaks of any."""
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


def _is_known(case: Case, link: Passage) -> bool:
    """Served, or cited by a quote."""
    cited = (each for note in case.journal.notes.values() for each in note.evidence)
    texts = (case.text(each.text_id) for each in cited if each.place.base == link.locator.base)
    return was_served(case, link) or any(text.strip() and (text in link.text or link.text in text) for text in texts)
