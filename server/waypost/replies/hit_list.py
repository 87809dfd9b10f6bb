"""Fits one page of a search's hits to a budget."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from waypost.model.evidence import View
from waypost.model.file_class import classify
from waypost.model.locator import escape
from waypost.model.text import clip, split_lines
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.render.fence import fence
from waypost.render.fit import Piece, piece_of
from waypost.replies.queries import HitList
from waypost.replies.reader import Reader
from waypost.search.findings import Hit, Layout

Shown = Mapping[str, Set[int]]
"""Line numbers, by the locator of their file."""

# An outdated doc sinks below the current hits among this many: several pages.
_DEMOTION_WINDOW = 30
# Unless a limit asks for them, ranked hits less likely than this are not listed.
WEAK_CHANCE = 0.012
_LINE_MODES = ("ranked", "text", "regex", "callers", "references")
"""The modes whose rows are a line's text and nothing more."""
# What stands for the text of a line that the reply holds elsewhere.
_ELSEWHERE = "(in this reply)"


@dataclass(frozen=True)
class Page:
    hits: Sequence[Hit]
    outdated: dict[str, str]
    """Why each outdated doc among them is so, by its path."""


@dataclass(frozen=True)
class Search:
    """A search that has run, and the page of it that was asked for."""

    listing: HitList
    page: Page
    limited: bool = False
    """The caller said how many hits it wants."""
    citable: bool = True
    """Its list is to carry the query's locator, even when nothing is cut."""
    keeps_weak: bool = False
    """All hits of the page are named, however unlikely."""

    @property
    def mode(self) -> str:
        return self.listing.query.mode


@dataclass(frozen=True)
class Listed:
    piece: Piece
    hits: Sequence[Hit]
    """Those that it names."""
    lines: Set[tuple[str, int]]
    """The lines whose text it shows, each with its file's locator."""


def page_of(listing: HitList, limit: int | None, reader: Reader) -> Page:
    findings, start = listing.findings, listing.query.start
    stop = min(findings.total, start + (limit or findings.limit))
    hits = findings.page(start, stop) if start < stop else ()
    outdated = _outdated(hits, reader)
    if listing.query.mode == "ranked" and (outdated or 0 < start < min(stop, _DEMOTION_WINDOW)):
        window = findings.page(0, min(findings.total, max(stop, _DEMOTION_WINDOW)))
        outdated = _outdated(window, reader)
        hits = sorted(window, key=lambda hit: hit.path in outdated)[start:stop]
    return Page(hits, outdated)


def fit_page(
    search: Search,
    budget: Budget,
    own: Mapping[str, Set[int]] | None = None,
    others: Mapping[str, Set[int]] | None = None,
) -> Listed | None:
    """The fullest layout that shows the whole page, else the leanest with as many hits as fit.

    Hits within the `own` lines, which are this search's code, are left out. The `others` are not shown again.
    """
    listing, findings, outdated = search.listing, search.listing.findings, search.page.outdated
    rows = _rows(search, own or {}, others or {})
    aside = split_lines(findings.aside)

    def listed(layout: Layout, count: int, asides: int) -> Listed:
        hits = [hit for _, hit in rows[:count]]
        stale = {hit.path: hit.locator.whole() for hit in hits if hit.path in outdated}
        lines = [layout(hits)] if hits else []
        lines += [f"{file} is outdated: {outdated[path]}" for path, file in stale.items()]
        end = listing.query.start + (rows[count][0] if count < len(rows) else len(search.page.hits))
        prose = hits and all(classify(hit.path).kind == "doc" for hit in hits)
        passage = replace(listing, trust="reference") if prose else listing
        view = View("\n".join((*lines, *aside[:asides])), "list")
        piece = piece_of(passage, view, str(listing.page_at(end)) if end < findings.total else None)
        texts = {(hit.locator.base, line) for hit in hits for line, text in hit.snippet if text and text in view.text}
        return Listed(piece, hits, texts)

    # Beside code, a ranked hit's name says enough.
    layouts = findings.layouts[-1:] if own and search.mode == "ranked" else findings.layouts
    for layout in layouts:
        whole = listed(layout, len(rows), len(aside))
        # A model seldom pages through a ranking, and has nothing to cite outside a task.
        is_complete = not whole.piece.rest or (search.mode == "ranked" and not search.limited)
        if is_complete and not search.citable:
            whole = _without_locator(whole)
        if not whole.piece.text or budget.fits(whole.piece.text):
            return whole
    leanest = findings.layouts[-1] if findings.layouts else lambda _: ""
    asides = budget.part(3).most(len(aside), lambda count: "\n".join(aside[:count]))
    count = budget.most(len(rows), lambda count: listed(leanest, count, asides).piece.text)
    if rows and not count:
        asides = 0
        count = budget.most(len(rows), lambda count: listed(leanest, count, 0).piece.text)
    part = listed(leanest, count, asides)
    return part if budget.fits(part.piece.text) else None


def _rows(search: Search, own: Shown, others: Shown) -> list[tuple[int, Hit]]:
    """The hits to list, each with its position on the page."""
    rows, is_ranked = [], search.mode == "ranked"
    drops_weak = is_ranked and not (search.limited or search.keeps_weak or search.listing.query.start)
    for position, hit in enumerate(search.page.hits):
        file = hit.locator.base
        lines = range(hit.start_line, hit.end_line + 1) if is_ranked else [line for line, _ in hit.snippet]
        if not own.get(file, frozenset()).isdisjoint(lines) or (is_ranked and set(lines) <= others.get(file, set())):
            continue
        if drops_weak and position and hit.chance < WEAK_CHANCE and hit.path not in search.page.outdated:
            continue
        snippet = tuple((line, _ELSEWHERE if line in others.get(file, ()) else text) for line, text in hit.snippet)
        is_repeat = snippet != hit.snippet and search.mode in _LINE_MODES
        rows.append((position, replace(hit, snippet=snippet) if is_repeat else hit))
    return rows


def _without_locator(listed: Listed) -> Listed:
    """The list without the query's locator, which is long."""
    piece = listed.piece
    if not piece.view or piece.flags:
        return listed
    header = "hits" if piece.passage.trust == "source" else f"{piece.passage.trust} hits"
    return replace(listed, piece=replace(piece, text=fence(piece.view.text, header) if piece.view.text else ""))


def _outdated(hits: Sequence[Hit], reader: Reader) -> dict[str, str]:
    docs = dict.fromkeys(hit.path for hit in hits if classify(hit.path).kind == "doc")
    return {path: reason for path in docs if (reason := reader.why_outdated(path))}


def search_summary(listing: HitList, tokens: int) -> str:
    """The search's summary, clipped to about a third of the room so that hits follow it on the smallest budget."""
    return clip(listing.findings.summary, max(tokens, 40) * 4 // 3)


def domain_remark(listing: HitList, room: Budget) -> str:
    """A line on the items of the domain that match no file. An exclusion that excludes nothing is harmless."""
    items = [
        escape(clip(each.item, 80), keep=":") + (f" (near: {each.near[0]})" if each.near else "")
        for each in listing.unmatched
        if not each.item.startswith("!")
    ]
    named = with_names("Not searched, as no file matches: {}".format, items, room)
    return named or ("Part of domain matches no file." if items else "")
