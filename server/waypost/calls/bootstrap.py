"""Builds a new task's pack: the goal, its rules, the direct sources, and the spans that the first decision needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.calls.direct_sources import DirectSources, direct_sources
from waypost.guide.rules.selection import Rule
from waypost.memory.recall import Recall
from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, escape, parse_locator
from waypost.model.scope import Scope
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import explanation, with_names
from waypost.render.fence import inline
from waypost.render.fit import fit, piece_of, share
from waypost.replies.excerpts import TOKENS_EARNED, Excerpts
from waypost.replies.hit_list import Search, Shown, page_of
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.replies.searches import fit_searches, lines_of, put_found
from waypost.search.findings import Hit
from waypost.tasks.changes.edits import Edits
from waypost.tasks.stage_scope import stage_domain
from waypost.tasks.store.database import Store
from waypost.tasks.store.runs import last_passed
from waypost.tasks.wording import first_step
from waypost.tasks.working_note import PASS_IT, goal_line, heading, id_ranges, named

# As many hits as are named.
_CANDIDATES = 10
# Where those crowd into a file or two, the best hits of further files are named as well, from this far down.
_FILES, _DEPTH = 6, 40
# A long goal is a report of the problem, and its first hits earn more code than those of a line that the agent wrote.
_LONG_GOAL, _REPORT_EARNS, _GOAL_EARNS = 300, 24, 2
# A ticket or a doc is a better query than the goal alone, but only its opening is about the problem.
_REQUIREMENT_LENGTH = 4000


@dataclass(frozen=True)
class FirstPack:
    reply: Reply
    listed: tuple[Evidence, ...]
    """The candidates and discussions that are only named."""
    relied_on: tuple[Passage, ...]
    """The requirements and rules that the whole task rests on."""


def bootstrap(store: Store, reader: Reader, edits: Edits, sources: Sequence[str], budget: Budget) -> FirstPack:
    task, record = edits.task, edits.task.record
    direct, briefing = direct_sources(reader, edits, sources), reader.briefing(record.kind)
    rules, procedure = reader.as_pinned(briefing.rules), reader.as_pinned(briefing.procedure)
    spans = [*direct.given, *direct.named]
    light = any(each.source_type in ("code", "config", "diff") for each in spans) or bool(direct.named)
    search, failure = (None, "") if light else _search(reader, record.goal, direct, stage_domain(task))
    candidates = [passage for hit in (search.page.hits if search else ()) if (passage := reader.open(hit.locator))]

    run = last_passed(store)
    step = first_step(task.facts, run if run and reader.scope.allows_outside(run.locator) else None)
    reply = Reply(reader, budget, f"{heading(record)} {_revision(reader, edits)}{PASS_IT}", step)
    items = id_ranges(list(task.journal.acceptance))
    reply.notice(goal_line(record), f"Acceptance items, in your order: {items}." if items else "")
    current = [each for each in candidates if search and each.locator.path not in search.page.outdated]
    reply.add_rules(reader.rules_for([*spans, *current[:1]], briefing.rules))
    for rule in procedure:
        _whole_or_named(reply, rule)
    reply.say(failure, *direct.failures)
    reply.say(_surroundings(reader, spans or current[:3]))
    reply.say(with_names("Discussion, if you need it: {}".format, direct.discussions, reply.room.part(8)))
    shown = _share(reply, spans, reply.room if light else reply.room.part(2))
    reply.offer(Recall(store, reader, task).for_start(spans, current[:3]), reply.room.part(5))

    listed = [_discussion(reader.scope, each) for each in direct.discussions]
    if search:
        names = {hit.locator for hit in _put_search(reply, search, shown)}
        listed += [named(each, reader.scope, "a candidate", "P3") for each in candidates if each.versioned in names]
    relied = [each for each in direct.given if each.source_type not in ("code", "config", "diff", "map", "query")]
    relied += [rule.passage for rule in (*rules, *procedure) if rule.passage.trust == "rule"]
    relied = [each for each in (*relied, *direct.watched) if not reader.why_outdated(each.locator.path)]
    return FirstPack(reply, tuple(listed), tuple(relied))


def _discussion(scope: Scope, locator: str) -> Evidence:
    """The pack fields of a discussion. It has no version, since it has not been fetched."""
    passage = Passage(parse_locator(locator), "", "discussion", "unverified", "P2")
    return replace(named(passage, scope, "discussion of the requirement"), locator=locator)


def _revision(reader: Reader, edits: Edits) -> str:
    tree = edits.now.trees[""]
    # A branch's name may speak of what lies outside a scope.
    place = "@".join(filter(None, ("" if reader.scope.confined else escape(edits.task.record.branch), tree.head[:8])))
    dirty = " with uncommitted changes" if any(reader.shown([path]) for path in tree.dirty) else ""
    return f"At {inline([clip(place, 60)])}{dirty}. " if tree.head else ""


def _search(reader: Reader, goal: str, direct: DirectSources, domain: str) -> tuple[Search | None, str]:
    text = "\n".join((goal, *(each.text[:_REQUIREMENT_LENGTH] for each in direct.given[:2] if len(goal) < _LONG_GOAL)))
    try:
        listing = reader.search(SearchQuery(text, domain=domain), _DEPTH)
    except WaypostError as error:
        return None, f"The search for the goal failed: {explanation(error)}"
    page = page_of(listing, _DEPTH, reader)
    hits = list(page.hits[:_CANDIDATES])
    for hit in page.hits[_CANDIDATES:]:
        if len(files := {each.path for each in hits}) < _FILES and hit.path not in files:
            hits.append(hit)
    return Search(listing, replace(page, hits=hits), citable=False, keeps_weak=True), ""


def _put_search(reply: Reply, search: Search, shown: Shown) -> Sequence[Hit]:
    """Add the search for the goal as a search's reply has it. Returns the hits that are only named."""
    reply.say(search.listing.findings.summary)
    if not search.page.hits:
        return ()
    is_report = len(search.listing.query.text) >= _LONG_GOAL
    excerpts = Excerpts(reply.reader, [search], TOKENS_EARNED * (_REPORT_EARNS if is_report else _GOAL_EARNS))
    [found] = fit_searches(reply, [search], excerpts, reply.room, shown)
    put_found(reply, search, found)
    return found.listed.hits if found.listed else ()


def _share(reply: Reply, spans: Sequence[Passage], room: Budget) -> Shown:
    """Add the direct sources, and return the lines that they show."""
    pieces = share(spans, room, lambda position, part: fit(spans[position], part))
    left = [str(each.locator) for at, each in enumerate(spans) if not reply.put(pieces.get(at), "a direct source")]
    reply.say(with_names("No room for {}".format, left, reply.room))
    return lines_of(pieces.values())


def _whole_or_named(reply: Reply, rule: Rule) -> None:
    """Add a procedure whole, or only name it: with steps left out it would be another procedure."""
    if rule.name_only or not reply.put(piece_of(rule.passage), rule.why):
        advice = "; ".join(rule.passage.flags) if rule.name_only else "read it whole before you start"
        reply.say(f"The team's procedure is {inline([str(rule.passage.locator)])}: {advice}.")


def _surroundings(reader: Reader, spans: Sequence[Passage]) -> str:
    files = [each for each in spans if each.locator.scheme == FILE and each.source_type != "map"]
    visible = {domain.name for domain in reader.domains.all(reader.scope)} if files else set()
    names = dict.fromkeys(domain.name for each in files for domain in reader.domains.of(each.locator.path)[:1])
    risks = [risk.name for risk in reader.risks(files)]
    repos = list(dict.fromkeys(each.locator.repo for each in files if each.locator.repo))
    parts = (("Repositories", repos), ("Domains", [name for name in names if name in visible]), ("Risks", risks))
    return " ".join(f"{label}: {inline(map(escape, items[:5]))}" for label, items in parts if items)
