"""Fits one page of a search's hits to a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.model.evidence import View
from waypost.model.file_class import classify
from waypost.model.text import clip, split_lines
from waypost.render.budget import Budget
from waypost.render.fit import Piece, piece_of
from waypost.replies.queries import HitList
from waypost.replies.reader import Reader
from waypost.search.findings import Hit, Layout

# An outdated doc sinks below the current hits among this many: several pages.
_DEMOTION_WINDOW = 30


@dataclass(frozen=True)
class Page:
    hits: Sequence[Hit]
    outdated: dict[str, str]
    """Why each outdated doc among them is so, by its path."""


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


def fit_page(listing: HitList, page: Page, budget: Budget) -> tuple[Piece, int] | None:
    """The fullest layout that shows the whole page, else the leanest with as many hits as fit; and how many."""
    findings = listing.findings
    aside = split_lines(findings.aside)

    def piece(layout: Layout, count: int, asides: int) -> Piece:
        hits = page.hits[:count]
        stale = {hit.path: hit.locator.whole() for hit in hits if hit.path in page.outdated}
        rows = [layout(hits)] if hits else []
        rows += [f"{file} is outdated: {page.outdated[path]}" for path, file in stale.items()]
        end = listing.query.start + count
        prose = hits and all(classify(hit.path).kind == "doc" for hit in hits)
        passage = replace(listing, trust="reference") if prose else listing
        view = View("\n".join((*rows, *aside[:asides])), "list")
        return piece_of(passage, view, str(listing.page_at(end)) if end < findings.total else None)

    everything = len(page.hits)
    for layout in findings.layouts:
        if budget.fits((whole := piece(layout, everything, len(aside))).text):
            return whole, everything
    leanest = findings.layouts[-1] if findings.layouts else lambda _: ""
    asides = budget.part(3).most(len(aside), lambda count: "\n".join(aside[:count]))
    count = budget.most(everything, lambda count: piece(leanest, count, asides).text)
    if everything and not count:
        asides = 0
        count = budget.most(everything, lambda count: piece(leanest, count, 0).text)
    part = piece(leanest, count, asides)
    return (part, count) if budget.fits(part.text) else None


def _outdated(hits: Sequence[Hit], reader: Reader) -> dict[str, str]:
    docs = dict.fromkeys(hit.path for hit in hits if classify(hit.path).kind == "doc")
    return {path: reason for path in docs if (reason := reader.why_outdated(path))}


def search_summary(listing: HitList, tokens: int) -> str:
    """The search's summary, clipped to about a third of the room so that hits follow it on the smallest budget."""
    return clip(listing.findings.summary, max(tokens, 40) * 4 // 3)


def outdated_among(page: Page, shown: int) -> list[str]:
    """The paths of the outdated docs among the first hits of a page."""
    return [hit.path for hit in page.hits[:shown] if hit.path in page.outdated]
