"""Finds what depends on the targets: calls, uses, overrides and mentions, and the callers of those callers."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from waypost.impact.breaks import fault_of, is_left_behind, is_replaced, still_means
from waypost.impact.links import NEAR_FILES, Link, Tie, called_as, further, near_calls, with_owner
from waypost.impact.targets import Asked, Target, subject_in
from waypost.model.call import checkpoint
from waypost.model.file_class import Role, classify
from waypost.model.locator import qualified
from waypost.search.graph.answers import folded_kinds
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.mentions import SURE, Account, Kind, Mention, account_for
from waypost.search.graph.nodes import Edge, File, Node
from waypost.search.graph.subjects import Subject
from waypost.sources.repo import Repo

# No name is taken up after this long.
FOLLOW_SECONDS = 15.0
# So few targets are always followed in full, as are new signatures and what was removed.
_FEW_TARGETS = 3
# The bytes of files that are read for the names of other targets, the rarest names first.
_READ_BYTES = 5_000_000
# Opening a file and its parse takes about as long as reading this much.
_OPENING_BYTES = 50_000

_TIES: dict[Kind, Tie] = {
    Kind.CALL: "call",
    Kind.MEMBER_CALL: "use",
    Kind.USE: "use",
    Kind.GUESS: "guess",
    Kind.UNPARSED: "guess",
    Kind.DOC: "mention",
    Kind.DATA: "mention",
}


@dataclass
class Dependents:
    links: list[Link] = field(default_factory=list)
    counted: list[tuple[Subject, Mention]] = field(default_factory=list)
    """The lines that hold a target's name and are no link."""
    accounts: list[Account] = field(default_factory=list)
    partial: list[Target] = field(default_factory=list)
    """The targets whose name is too common to have been followed through every file."""


def dependents_of(graph: CallGraph, asked: Asked) -> Dependents:
    found, deadline = Dependents(), time.monotonic() + FOLLOW_SECONDS
    targets = [each for each in asked.targets if _is_followed(graph, each)]
    optional = [each for each in targets if not (each.is_gone or each.before)] if len(targets) > _FEW_TARGETS else []
    holders = {each: _holders(graph, subject_in(each).leaf) for each in optional}
    room, costs = _READ_BYTES, {each: _cost(graph, holders.get(each, ())) for each in targets}
    for subject in asked.undefined:
        _add_account(found, graph, asked, None, subject)
    for target in sorted(targets, key=costs.__getitem__):
        checkpoint()
        if time.monotonic() > deadline:
            found.partial.append(target)
        elif costs[target] <= room:
            room -= costs[target]
            _add_account(found, graph, asked, target, subject_in(target))
        else:
            found.partial.append(target)
            found.links += [*near_calls(graph, target), *_near_mentions(graph, target, holders[target])]
            found.links += _heirs(graph, target) if _is_rare(graph, target) else ()
    found.links += further(graph, asked, found.links)
    once: dict[tuple[File, int, Target | None], Link] = {}
    for link in found.links:
        once.setdefault((link.file, link.line, link.target), link)
    found.links = list(once.values())
    return found


def _is_followed(graph: CallGraph, target: Target) -> bool:
    if target.nodes:
        # Nothing calls a test, and what calls a new definition is new too.
        return Role.TEST not in target.file.role or target.state in ("asked", "signature", "removed")
    # Code and config name a template or a data file by its name, and anything may still name a file that is gone.
    is_data = not target.file.language and classify(target.file.path).kind != "doc" and not target.file.generated
    if not target.document or "." not in target.name or not (is_data or target.is_gone):
        return False
    paths = graph.files.snapshots[target.file.repo].select(graph.files.visible)
    return not any(path.endswith(f"/{target.name}") and path != target.file.path for path in paths)


def _holders(graph: CallGraph, word: str) -> list[tuple[Repo, str]]:
    files = graph.files
    paths = ((repo, path) for repo, snapshot in files.snapshots.items() for path in snapshot.containing([word]))
    return [each for each in paths if files.exists(*each)] if files.visible.layers else list(paths)


def _cost(graph: CallGraph, holders: Sequence[tuple[Repo, str]]) -> int:
    """The work of accounting for a name that these files may hold, in bytes to read."""
    return sum(_OPENING_BYTES + graph.files.snapshots[repo].entries[path].size for repo, path in holders)


def _is_rare(graph: CallGraph, target: Target) -> bool:
    """Whether the target is a symbol whose name few files define."""
    repo, leaf = target.file.repo, subject_in(target).leaf
    return (
        bool(target.nodes)
        and sum(graph.files.exists(repo, path) for path in graph.files.snapshots[repo].defining(leaf)) <= NEAR_FILES
    )


def _near_mentions(graph: CallGraph, target: Target, holders: Sequence[tuple[Repo, str]]) -> Iterator[Link]:
    """The first line that names the target in each of a few docs and config files."""
    leaf = subject_in(target).leaf
    spelled = leaf if _is_compound(leaf) else target.name if "." in target.name else f"`{leaf}"
    pattern = re.compile(rf"{re.escape(spelled)}(?<!\w{re.escape(spelled)})(?!\w)")
    prose = [
        (repo, path)
        for repo, path in holders
        if (kind := classify(path)).kind != "code" and Role.OUTDATED not in kind.role
    ]
    for repo, path in prose if len(prose) <= 2 * NEAR_FILES else ():
        entry = graph.files.snapshots[repo].entries[path]
        if entry.version and not entry.generated and graph.files.scope.allows(qualified(repo.name, path)):
            text = repo.gate.read(path, graph.files.visible, known=entry.version).text
            if found := pattern.search(text):
                yield Link(
                    target, leaf, graph.files.file(repo, path), text.count("\n", 0, found.start()) + 1, "mention"
                )


def _is_compound(name: str) -> bool:
    """Whether the name is of several words, so that prose would not use it for anything else."""
    return "_" in name.strip("_") or (name[1:] != name[1:].lower() and not name.isupper())


def _add_account(found: Dependents, graph: CallGraph, asked: Asked, target: Target | None, subject: Subject) -> None:
    """Makes each line that holds the name a link, or counts it."""
    account = account_for(graph, subject)
    found.accounts.append(account)
    folded = folded_kinds(graph, subject, account)
    links = list(_heirs(graph, target)) if target and target.nodes and not target.is_gone else []
    for mention in account.mentions:
        if link := _link(graph, asked, target, subject, mention, folded):
            links.append(link)
    shown = {(link.file, link.line) for link in links} | {(node.file, node.symbol.line) for node in subject.nodes}
    for mention in (each for each in account.lines if (each.file, each.line) not in shown):
        # A resolved call that is no link is of what took the place of something removed.
        is_call = mention.kind in (Kind.CALL, Kind.MEMBER_CALL)
        found.counted.append((subject, mention._replace(kind=Kind.ELSEWHERE) if is_call else mention))
    found.links += links


def _link(
    graph: CallGraph, asked: Asked, target: Target | None, subject: Subject, mention: Mention, folded: set[Kind]
) -> Link | None:
    file, line, kind = mention.file, mention.line, mention.kind
    link = Link(target, subject.leaf, file, line, _TIES.get(kind, "mention"))
    if target and target.before:
        for edge in _calls_on(graph, target, mention) if kind in (Kind.CALL, Kind.GUESS, Kind.ELSEWHERE) else ():
            touched = asked.touched.get(file.qualified, set())
            if fault := fault_of(target, edge.call, graph.files.document(file), touched):
                return link._replace(tie="call" if edge.how in SURE else "guess", fault=fault)
    if target and not target.nodes:
        is_named = kind not in (Kind.COMMENT, Kind.GENERATED) and file is not target.file
        return link._replace(tie="mention") if is_named else None
    if target and target.is_gone and kind in (Kind.CALL, Kind.GUESS, Kind.USE, Kind.IMPORT, Kind.MEMBER_CALL):
        return _after_removal(graph, target, mention, link)
    if kind in (Kind.DOC, Kind.DATA):
        return link if _means_code(subject, mention) else None
    return link if kind in _TIES and kind not in folded else None


def _calls_on(graph: CallGraph, target: Target, mention: Mention) -> Iterator[Edge]:
    """The calls on a line that may be of the target, whatever their arguments: those may be what is wrong."""
    file, node = mention.file, target.nodes[0]
    names = {
        *called_as(graph, node),
        *(each.alias for each in file.parse.imports if each.name in (node.symbol.leaf, "default")),
    }
    for call in file.calls_between(mention.line, mention.line):
        if call.name in names or (mention.edge and call == mention.edge.call):
            edge = graph.edge(file, call._replace(arguments=-1, keywords=()))
            # `archive.extract()` is a method of whatever that variable holds, and no call of a plain function.
            is_of_value = edge.how == "name" and edge.on_variable and node.symbol.kind == "function"
            if not is_of_value and (reaching := graph.reaching(edge, with_owner(graph, target.nodes))):
                yield replace(reaching, call=call)


def _after_removal(graph: CallGraph, target: Target, mention: Mention, link: Link) -> Link | None:
    if (mention.edge and mention.edge.how in SURE) or is_replaced(graph, target):
        return None
    leaf = target.nodes[0].symbol.leaf
    if still_means(target, mention):
        return link._replace(tie="call" if mention.edge else "use", fault=f"{leaf} was {target.state}")
    is_foreign = mention.edge and mention.edge.how == "outside" and mention.edge.on_value
    if is_foreign or graph.files.is_defined(leaf) or not mention.file.is_kin(target.file):
        return None
    return link._replace(tie="guess", fault=f"{leaf} was removed")


def _means_code(subject: Subject, mention: Mention) -> bool:
    """Whether a doc or config line names the code, and does not just use an everyday word."""
    leaf = subject.leaf
    if Role.OUTDATED in mention.file.role or mention.file.generated:
        return False
    marked = (f"{node.owner_name}.{leaf}" if node.owner_name else f"`{leaf}" for node in subject.nodes)
    return _is_compound(leaf) or any(each in mention.text for each in marked)


def _heirs(graph: CallGraph, target: Target) -> Iterator[Link]:
    """What overrides or extends the target, and what it overrides if its signature has left that behind."""
    if graph.is_constructor(target.nodes[0]):
        return
    heirs = [heir for node in target.nodes if node.is_type or node.owner_name for heir in graph.implementations(node)]
    if target.before and target.change and target.change.old and target.nodes[0].owner_name:
        heirs += _former_kin(graph, target)
    for heir in dict.fromkeys(each for each in heirs if graph.files.in_scope(each.file)):
        fault = "it keeps the old parameters" if target.before and is_left_behind(target, heir) else ""
        tie: Tie = "subtype" if heir.is_type else "override"
        yield Link(target, heir.symbol.leaf, heir.file, heir.symbol.line, tie, fault)


def _former_kin(graph: CallGraph, target: Target) -> list[Node]:
    """Today's methods that overrode the target, or that it overrode, while it had its old signature."""
    assert target.change and target.change.old
    past = CallGraph(graph.files.repos, graph.files.scope)
    file = past.files.opened(target.file.repo, target.change.old)
    nodes = [node for node in file.named(target.nodes[0].symbol.leaf) if node.symbol in target.before]
    kin = [each for node in nodes for each in (*past.implementations(node), *past.overridden(node))]
    found = [(graph.files.file(each.file.repo, each.file.path), each.symbol) for each in kin]
    today = [node for home, symbol in found for node in home.named(symbol.leaf) if node.symbol.name == symbol.name]
    return [node for node in today if is_left_behind(target, node)]
