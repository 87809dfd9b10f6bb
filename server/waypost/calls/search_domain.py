"""Answers `search_domain`."""

from collections.abc import Sequence
from typing import Any

from waypost.calls.answer import answer, errors_of
from waypost.calls.items import CallItem, Opener, checked_batch
from waypost.calls.light import light_call
from waypost.calls.results import OtherSearch, SearchHit, SearchResult
from waypost.model.errors import Invalid
from waypost.model.modes import MAX_LIMIT
from waypost.render.budget import Budget
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.search.findings import Hit
from waypost.tasks.store.database import Store


def search_domain(
    store: Store,
    reader: Reader,
    query: SearchQuery,
    also: Sequence[str],
    most: int | None,
    budget: Budget,
    task_id: str,
) -> SearchResult:
    """Search for the first `most` hits, and serve the items of `also` in the same reply."""
    asked: dict[str, Any] = {"query": query.text, "mode": query.mode, "domain": query.domain}
    asked |= {"also": also} if also else {}
    with light_call(store, reader, task_id, "search_domain", **asked) as call:
        if most is not None and not 1 <= most <= MAX_LIMIT:
            raise Invalid(f"limit is 1 to {MAX_LIMIT}. Pass a number in that range, or omit it.")
        others = [each for each in checked_batch(also) if each.strip()]
        opener = Opener(call, query.domain)
        items = [opener.query(query, most), *opener.items(others, or_words=True)]
        text, evidence = answer(store, opener, items, budget)
    first = _searched(items[0])
    return SearchResult(
        text,
        hits=first.hits,
        query=first.query,
        more=first.more,
        total=first.total,
        summary=first.summary,
        exhaustive=first.exhaustive,
        evidence=tuple(each for each in evidence if each.source_type != "query" or _was_read(items, each.locator)),
        details=first.details,
        also=tuple(_searched(each) for each in items[1:] if each.search),
        errors=errors_of(items),
    )


def _was_read(items: Sequence[CallItem], locator: str) -> bool:
    return any(str(read.passage.versioned) == locator for item in items for read in item.reads)


def _searched(item: CallItem) -> OtherSearch:
    if not (search := item.search or item.unsent):
        return OtherSearch(item.asked, (), "", None, 0, "", exhaustive=False)
    listing, page, findings = search.listing, search.page, search.listing.findings
    return OtherSearch(
        item.asked,
        hits=tuple(_for_programs(hit, page.outdated.get(hit.path)) for hit in page.hits),
        query=str(listing.versioned),
        more=str(listing.page_at(len(page.hits))) if len(page.hits) < findings.total else None,
        total=findings.total,
        summary=findings.summary,
        exhaustive=findings.exhaustive,
        details=findings.extra,
    )


def _for_programs(hit: Hit, outdated: str | None) -> SearchHit:
    return SearchHit(
        str(hit.locator),
        hit.path,
        hit.symbol,
        hit.start_line,
        hit.end_line,
        "\n".join(text for _, text in hit.snippet),
        hit.group,
        f"outdated: {outdated}" if outdated else hit.note,
        hit.score,
        dict(hit.parts),
    )
