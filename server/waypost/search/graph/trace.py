"""The `trace` mode: the shortest chains from an entry to side effects, printed as one tree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from waypost.model.symbols import COMPUTED
from waypost.model.text import clip, plural
from waypost.search.findings import Findings, Hit, Request
from waypost.search.graph.answers import undefined
from waypost.search.graph.chains import Chain, EffectTrace, Lost, is_diagnostic, is_likely, trace_from
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import ENTERED, WHOLE_LIST, call_hit, digest_row
from waypost.search.graph.nodes import Edge
from waypost.search.graph.parts import GUESSES, locator_of, split_part
from waypost.search.graph.paths import ends_of, find_paths
from waypost.search.graph.subjects import functions_in, opened, subject_of, unindexed, unparsed
from waypost.search.hits import symbol_label
from waypost.sources.repo import Repo

# The first tree has this many of each; later pages have the rest.
_FIRST_CHAINS = 8
_FIRST_LOST = 4
_NAMED_OUTSIDE = 15
# Enough of a line to know the call again.
_CALL_LENGTH = 70

_STEP, _LOST = "step", "lost"


@dataclass
class _Branch:
    edge: Edge
    group: str = _STEP
    remark: str = ""
    entered: str = ""
    """How the function that holds this call was reached, if not for sure."""
    guessed: bool = False
    """A step on the way to this call goes by a name alone."""
    below: dict[object, "_Branch"] = field(default_factory=dict)


def find_trace(repos: Sequence[Repo], request: Request) -> Findings:
    graph = CallGraph(repos, request.scope)
    if ends := ends_of(graph, request.text):
        return find_paths(graph, *ends)
    query, part = split_part(request.text, [GUESSES])
    subject = subject_of(graph, query)
    nodes, more, others = opened(graph, subject)
    if not nodes:
        return undefined(graph, subject)
    entries = functions_in(graph, nodes)
    sure = trace_from(graph, entries)
    # A search that fills the page and still stops at its limits leaves no room for guesses.
    is_full = sure.cut and len(sure.chains) > _FIRST_CHAINS
    wider = sure if is_full or not sure.lost else trace_from(graph, entries, guessing=True)
    reached = {_end(chain) for chain in sure.chains}
    guessed = [chain for chain in wider.chains if chain.guesses and _end(chain) not in reached]
    shown = _first_chains(sure.chains)
    likely = [chain for chain in guessed if all(is_likely(graph, each) for each in chain.guesses)]
    added = _first_chains(likely)[: _FIRST_CHAINS - len(shown)]
    folded = [chain for chain in guessed if chain not in added]
    if part:
        rows = list(_rows(folded, ()))
        summary = f"{plural(len(folded), 'side effect')} on paths that are guessed from a name, and may not exist."
        return _findings(graph, rows, len(rows), summary + unindexed(graph))
    # Where the guesses that are shown go on, the trail is not lost.
    followed = {(each.file, each.call) for chain in added for each in chain.guesses}
    lost = [each for each in sure.lost if (each.edges[-1].file, each.edges[-1].call) not in followed]
    # Further down, what is computed is mostly a callback that a function on the way passed, and whose calls are known.
    telling = [each for each in lost if len(each.edges) == 1 or each.edges[-1].how != "dynamic"] or lost[:1]
    first = list(_rows([*shown, *added], telling[:_FIRST_LOST]))
    lost_later = [each for each in lost if each not in telling[:_FIRST_LOST]]
    later = _rows([chain for chain in sure.chains if chain not in shown], lost_later)
    summary = _summary(replace(sure, lost=tuple(lost)), len(shown), len(added), len(folded))
    guesses = f"not listed: {locator_of('trace', f'{query.strip()};{GUESSES}', request.scope)}" if folded else ""
    return replace(
        _findings(
            graph, [*first, *later, *_rows(folded, ())], len(first), summary + more + unparsed(nodes) + unindexed(graph)
        ),
        aside="\n".join(filter(None, [others, guesses, "" if shown or added else _outside(sure)])),
        extra={
            "effects": dict(Counter(chain.effect for chain in (*sure.chains, *added))),
            "guessed": len(guessed),
            "lost": len(lost),
        },
    )


def _end(chain: Chain) -> object:
    return chain.edges[-1].file, chain.edges[-1].call


def _findings(graph: CallGraph, rows: Sequence[tuple[int, _Branch]], first: int, summary: str) -> Findings:
    """The rows of a tree as hits, of which `first` make the first page."""
    placed: dict[int, tuple[int, _Branch]] = {}

    def page(start: int, stop: int) -> list[Hit]:
        hits = []
        for depth, branch in rows[start:stop]:
            hit = call_hit(graph, branch.edge, branch.group)
            note = branch.remark if branch.group == _LOST else "on a guessed path" if branch.guessed else hit.note
            hits.append(replace(hit, note=note))
            placed[id(hits[-1])] = depth, branch
        return hits

    return Findings(
        summary=summary,
        total=len(rows),
        page=page,
        digest="\n".join(f"{digest_row(branch.edge)} {branch.group}" for _, branch in rows),
        layouts=(lambda hits: _tree([(hit, *placed[id(hit)]) for hit in hits]),),
        limit=min(first, WHOLE_LIST) or 1,
    )


def _summary(trace: EffectTrace, shown: int, added: int, folded: int) -> str:
    kinds = ", ".join(f"{number} {kind}" for kind, number in Counter(each.effect for each in trace.chains).items())
    found = f"{plural(len(trace.chains), 'side effect')} ({kinds})" if kinds else "No known side effect"
    summary = f"{found} in {plural(trace.functions, 'function')}."
    if not kinds and added + folded:
        summary = f"No side effect through resolved calls, in {plural(trace.functions, 'function')}."
    if len(trace.chains) > shown:
        summary += f" The nearest {shown} first."
    if added + folded:
        told = ", ".join(f"{number} {how}" for number, how in ((added, "shown (?)"), (folded, "not listed")) if number)
        summary += f" On paths guessed from a name: {told}."
    if trace.lost:
        summary += f" Lost the trail at {plural(len(trace.lost), 'call')}."
    if trace.cut:
        summary += " There is more past the search's limits: trace from further down."
    return summary


def _outside(trace: EffectTrace) -> str:
    """A line of the library calls, a module's before built-ins, for a reader to judge when no effect is known."""
    names = sorted(trace.outside, key=lambda name: "." not in name)
    listed = " ".join(clip(name, _CALL_LENGTH) for name in names[:_NAMED_OUTSIDE])
    return f"outside the repository: {listed}{' …' if len(names) > _NAMED_OUTSIDE else ''}" if names else ""


def _first_chains(chains: Sequence[Chain]) -> list[Chain]:
    """The nearest chains, with one for each effect. Those through logging or asserts only if there is no other."""
    direct = [chain for chain in chains if not any(map(is_diagnostic, chain.edges[1:-1]))] or chains[:1]
    nearest = {chain.effect: chain for chain in reversed(direct)}
    return sorted(direct, key=lambda chain: nearest[chain.effect] is not chain)[:_FIRST_CHAINS]


def _rows(chains: Sequence[Chain], lost: Sequence[Lost]) -> Iterator[tuple[int, _Branch]]:
    """The chains as a tree, so that a shared start is told once; then the calls where the trail ends."""
    roots: dict[object, _Branch] = {}
    for chain in chains:
        level, entered, guessed = roots, "", False
        for edge in chain.edges:
            branch = level.setdefault((edge.file, edge.call.line), _Branch(edge, entered=entered, guessed=guessed))
            level, entered, guessed = branch.below, ENTERED.get(edge.how, ""), guessed or edge.how == "name"
        branch.edge, branch.group = chain.edges[-1], chain.effect or _STEP
        branch.remark = f"{branch.group}?" if branch.guessed else branch.group
    yield from _walk(roots, 0)
    for each in lost:
        name = each.edges[-1].call.name
        yield 0, _Branch(each.edges[-1], _LOST, f"lost{'' if name == COMPUTED else f' at {name}'}: {each.reason}")


def _walk(level: dict[object, _Branch], depth: int) -> Iterator[tuple[int, _Branch]]:
    for branch in sorted(level.values(), key=lambda each: (each.edge.file.order, each.edge.call.line)):
        yield depth, branch
        yield from _walk(branch.below, depth + 1)


def _tree(rows: Sequence[tuple[Hit, int, _Branch]]) -> str:
    """Prints a line for each function, with its path if that is not its caller's, and below it its calls."""
    lines = []
    above: dict[int, Hit] = {}
    for hit, depth, branch in rows:
        sibling, caller = above.get(depth), above.get(depth - 1)
        if not sibling or (sibling.path, sibling.symbol) != (hit.path, hit.symbol):
            near = sibling or caller
            path = "" if near and near.path == hit.path and hit.symbol else f"{hit.file} "
            lines.append(f"{' ' * depth}{path}{symbol_label(hit)}{branch.entered}")
        remark = f"  [{branch.remark}]" if branch.remark else ""
        lines.append(f"{' ' * depth}{hit.start_line}: {clip(hit.snippet[0][1], _CALL_LENGTH)}{remark}")
        above = {level: each for level, each in above.items() if level < depth} | {depth: hit}
    return "\n".join(lines)
