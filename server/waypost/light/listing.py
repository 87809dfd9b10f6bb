"""Fits one page of a search's hits to a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.guide.rules.rules import Rules
from waypost.light.queries import Listing
from waypost.model.evidence import View
from waypost.model.file_class import classify
from waypost.model.scope import Scope
from waypost.model.text import split_lines
from waypost.render.budget import Budget
from waypost.render.fit import Piece, piece_of
from waypost.search.findings import Hit, Layout

# An outdated doc sinks below the current hits among this many: several pages.
_DEMOTION_WINDOW = 30


@dataclass(frozen=True)
class Page:
    hits: Sequence[Hit]
    outdated: dict[str, str]
    """Why each outdated doc among them is so, by its path."""


def page_of(listing: Listing, limit: int | None, rules: Rules, scope: Scope) -> Page:
    findings, start = listing.findings, listing.query.start
    stop = min(findings.total, start + (limit or findings.limit))
    hits = findings.page(start, stop) if start < stop else ()
    outdated = _outdated(hits, rules, scope)
    if listing.query.mode == "ranked" and (outdated or 0 < start < min(stop, _DEMOTION_WINDOW)):
        window = findings.page(0, min(findings.total, max(stop, _DEMOTION_WINDOW)))
        outdated = _outdated(window, rules, scope)
        hits = sorted(window, key=lambda hit: hit.path in outdated)[start:stop]
    return Page(hits, outdated)


def fit_page(listing: Listing, page: Page, budget: Budget) -> tuple[Piece, int] | None:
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


def _outdated(hits: Sequence[Hit], rules: Rules, scope: Scope) -> dict[str, str]:
    docs = dict.fromkeys(hit.path for hit in hits if classify(hit.path).kind == "doc")
    return {path: reason for path in docs if (reason := rules.standing(path, scope))}
