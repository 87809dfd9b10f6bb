"""Builds a new task's pack: the goal, its rules, the direct sources, and the spans that the first decision needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.guide.domains import Domains
from waypost.guide.rules.rules import Rule
from waypost.light.listing import Page, fit_page, page_of
from waypost.light.queries import Listing, Queries, Query
from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence, Passage
from waypost.model.locator import FILE, escape, parse_locator
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import explanation, with_names
from waypost.render.fence import inline
from waypost.render.fit import Piece, fit, piece_of, share
from waypost.tasks.case import Case
from waypost.tasks.direct import Direct
from waypost.tasks.pack import Pack
from waypost.tasks.records import Citation
from waypost.tasks.steps import first_step
from waypost.tasks.working_note import PASS_IT, goal_line, heading, id_ranges
from waypost.tasks.working_set import named

START_BUDGET = 2500
# As many hits as are named. Those past the first few are seldom worth their text.
_CANDIDATES = 10
# Where those crowd into a file or two, the best hits of further files are named as well, from this far down.
_FILES, _DEPTH = 6, 40
# A short goal has fewer words to tell hits apart by, and the agent searches on in its own.
_BODIES_FOR_SHORT_GOAL, _SHORT_GOAL = 3, 300
# Its runners-up are guesses, worth their text only where that costs less than the call to read one.
_RUNNER_UP_TOKENS = 200
# A ticket or a doc is a better query than the goal alone, but only its opening is about the problem.
_REQUIREMENT_LENGTH = 4000


@dataclass(frozen=True)
class Started:
    text: str
    delivered: tuple[Evidence, ...]
    listed: tuple[Evidence, ...]
    """The candidates and discussions that are only named."""
    anchors: tuple[Citation, ...]


def bootstrap(case: Case, direct: Direct, queries: Queries, domains: Domains, budget: Budget) -> Started:
    task = case.task
    briefing = case.desk.rules.briefing(task.kind, case.scope, case.config)
    rules, procedure = (list(filter(None, map(case.as_pinned, each))) for each in (briefing.rules, briefing.procedure))
    spans = [*direct.given, *direct.named]
    light = any(each.source_type in ("code", "config", "diff") for each in spans) or bool(direct.named)
    listing, page, failure = (None, None, "") if light else _search(case, queries, direct)
    candidates = [passage for hit in (page.hits if page else ()) if (passage := case.open(hit.locator))]

    pack = Pack(case, budget, f"{heading(task)} {_revision(case)}{PASS_IT}", first_step(case))
    items = id_ranges(list(case.journal.acceptance))
    pack.open_with(goal_line(case), f"Acceptance items, in your order: {items}." * bool(items))
    current = [each for each in candidates if not page or each.locator.path not in page.outdated]
    pack.bring_rules([*spans, *current[:1]], briefing.rules)
    for rule in procedure:
        _whole_or_named(pack, rule)
    pack.say(failure, *direct.failures)
    pack.say(_surroundings(case, domains, spans or current[:3]))
    pack.say(with_names("Discussion, if you need it: {}".format, direct.discussions, pack.room.part(8)))
    _share(pack, spans, pack.room if light else pack.room.part(2))
    pack.offer((each for source in case.seams.pack for each in source(case, spans, current[:3])), pack.room.part(5))
    listed = [_discussion(case, each) for each in direct.discussions]
    if listing and page:
        shown = _list(pack, listing, page)
        bodies = _expand(case, pack, [each for each in current if each not in spans])
        listed += [named(case, each, "a candidate", "P3") for each in candidates[:shown] if each not in bodies]
    text, delivered = pack.finish()
    relied = [each for each in direct.given if each.source_type not in ("code", "config", "diff", "map", "query")]
    relied += [rule.passage for rule in (*rules, *procedure) if rule.passage.trust == "rule"]
    relied = [each for each in (*relied, *direct.watched) if _is_current(case, each)]
    return Started(text, delivered, tuple(listed), tuple(dict.fromkeys(map(case.citation, relied))))


def _discussion(case: Case, locator: str) -> Evidence:
    """Without a version, since it has not been fetched."""
    passage = Passage(parse_locator(locator), "", "discussion", "unverified", "P2")
    return replace(named(case, passage, "discussion of the requirement"), locator=locator)


def _revision(case: Case) -> str:
    tree = case.now.trees[""]
    # A branch's name may speak of what lies outside a scope.
    place = "@".join(filter(None, ("" if case.scope.confined else escape(case.task.branch), tree.head[:8])))
    dirty = any(case.shown([path]) for path in tree.dirty)
    return f"At {inline([clip(place, 60)])}{' with uncommitted changes' * dirty}. " if tree.head else ""


def _search(case: Case, queries: Queries, direct: Direct) -> tuple[Listing | None, Page | None, str]:
    goal = case.task.goal
    text = "\n".join((goal, *(each.text[:_REQUIREMENT_LENGTH] for each in direct.given[:2] if len(goal) < _SHORT_GOAL)))
    try:
        listing = queries.run(Query(text), case.scope, _DEPTH)
    except WaypostError as error:
        return None, None, f"The search for the goal failed: {explanation(error)}"
    page = page_of(listing, _DEPTH, case.desk.rules, case.scope)
    hits = list(page.hits[:_CANDIDATES])
    for hit in page.hits[_CANDIDATES:]:
        if len(files := {each.path for each in hits}) < _FILES and hit.path not in files:
            hits.append(hit)
    return listing, replace(page, hits=hits), ""


def _list(pack: Pack, listing: Listing, page: Page) -> int:
    """In the leanest layout, since the best hits' text follows. Returns how many were named."""
    findings = listing.findings
    lean = replace(listing, findings=replace(findings, layouts=findings.layouts[-1:]))
    pack.say(findings.summary)
    if not (fitted := fit_page(lean, page, pack.room) if page.hits else None):
        return 0
    piece, shown = fitted
    if shown > _CANDIDATES:
        # Hits were skipped, so the rest begins before the last that is named.
        piece = piece_of(piece.passage, piece.view, str(listing.page_at(_CANDIDATES)))
    return shown if pack.put(piece, "searched for the goal") else 0


def _expand(case: Case, pack: Pack, candidates: Sequence[Passage]) -> list[Passage]:
    """The best hits that fit whole, no text twice: a class takes the place of its method, and a copy is passed over."""
    short = len(case.task.goal) < _SHORT_GOAL
    chosen: list[Piece] = []
    for position, passage in enumerate(candidates[:_BODIES_FOR_SHORT_GOAL] if short else candidates):
        kept = [each for each in chosen if not _holds(passage, each.passage)]
        room = pack.room.after(*(each.text for each in kept))
        if not position:
            room = room.less(room.part(4))  # No one span may crowd out all that rank after it.
        elif short:
            room = room.within(_RUNNER_UP_TOKENS)
        is_new = len(passage.text) < room.size and not any(_holds(each.passage, passage) for each in chosen)
        if is_new and room.fits((piece := piece_of(passage)).text):
            chosen = [*kept, piece]
    return [piece.passage for piece in chosen if pack.put(piece, "among the best hits for the goal")]


def _holds(outer: Passage, inner: Passage) -> bool:
    if outer.locator.base == inner.locator.base:
        return inner.text in outer.text
    return outer.locator.name == inner.locator.name and inner.text.split() == outer.text.split()


def _share(pack: Pack, spans: Sequence[Passage], room: Budget) -> None:
    pieces = share(spans, room, lambda position, part: fit(spans[position], part))
    left = [str(each.locator) for at, each in enumerate(spans) if not pack.put(pieces.get(at), "a direct source")]
    pack.say(with_names("No room for {}".format, left, pack.room))


def _whole_or_named(pack: Pack, rule: Rule) -> None:
    """A procedure with steps left out would be another procedure."""
    if rule.name_only or not pack.put(piece_of(rule.passage), rule.why):
        advice = "; ".join(rule.passage.flags) if rule.name_only else "read it whole before you start"
        pack.say(f"The team's procedure is {inline([str(rule.passage.locator)])}: {advice}.")


def _surroundings(case: Case, domains: Domains, spans: Sequence[Passage]) -> str:
    files = [each for each in spans if each.locator.scheme == FILE and each.source_type != "map"]
    visible = {domain.name for domain in domains.all(case.scope)} if files else set()
    names = dict.fromkeys(domain.name for each in files for domain in domains.of(each.locator.path)[:1])
    risks = [risk.name for risk in case.desk.rules.risks(files, case.scope, case.config)]
    repos = list(dict.fromkeys(each.locator.repo for each in files if each.locator.repo))
    parts = (("Repositories", repos), ("Domains", [name for name in names if name in visible]), ("Risks", risks))
    return " ".join(f"{label}: {inline(map(escape, items[:5]))}" for label, items in parts if items)


def _is_current(case: Case, passage: Passage) -> bool:
    return passage.locator.scheme != FILE or not case.desk.rules.standing(passage.locator.path, case.scope)
