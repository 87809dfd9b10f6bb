"""Answers `search_domain`."""

from waypost.light.listing import fit_page, page_of
from waypost.light.queries import Listing, Queries, Query
from waypost.light.reply import Reply
from waypost.light.results import SearchHit, SearchResult
from waypost.model.errors import Invalid, WaypostError
from waypost.model.locator import Locator
from waypost.model.modes import MAX_LIMIT
from waypost.model.text import clip
from waypost.render.fit import Piece, piece_of
from waypost.search.findings import Hit

# A body that was not asked for is worth its tokens only while it is short.
MAX_WINNER_TOKENS = 600


def search(reply: Reply, queries: Queries, query: Query, limit: int | None) -> SearchResult:
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise Invalid(f"limit is 1 to {MAX_LIMIT}. Pass a number in that range, or omit it.")
    listing = queries.run(query, reply.caller.scope, limit)
    reply.remark(reply.caller.escort.admit(listing))
    findings = listing.findings
    page = page_of(listing, limit, reply.desk.rules, reply.caller.scope)
    reply.announce_changes()
    reply.remark(summary_of(listing, reply.room.tokens))

    winner = findings.winner if findings.winner and findings.winner.path not in page.outdated else None
    body = _body(reply, winner) if winner else None
    if body:
        reply.bring_rules([body.passage])
    fitted = fit_page(listing, page, reply.room.after(body.text) if body else reply.room)
    if fitted:
        piece, shown = fitted
        reply.put(piece, "searched for")
        reply.watch((hit.locator for hit in page.hits[:shown] if query.mode != "files"), listed=True)
    else:
        reply.remark("The hits do not fit. Search again with a larger budget.")
    if body:
        reply.put(body, "the clear first hit")

    text, evidence = reply.finish()
    reply.caller.escort.deliver(evidence)
    return SearchResult(
        text,
        hits=tuple(_for_programs(hit, page.outdated.get(hit.path)) for hit in page.hits),
        query=str(listing.versioned),
        more=str(listing.page_at(len(page.hits))) if len(page.hits) < findings.total else None,
        total=findings.total,
        summary=findings.summary,
        exhaustive=findings.exhaustive,
        evidence=tuple(each for each in evidence if each.source_type != "query"),
        details=findings.extra,
    )


def summary_of(listing: Listing, tokens: int) -> str:
    """Clipped to about a third of the room, so that hits follow it on the smallest budget."""
    return clip(listing.findings.summary, max(tokens, 40) * 4 // 3)


def _body(reply: Reply, winner: Locator) -> Piece | None:
    try:
        piece = piece_of(reply.desk.catalog.open(winner.bare(), reply.caller.scope))
    except WaypostError:
        return None  # It changed under the search; the list still stands.
    half = reply.room.part(2)
    return piece if half.within(MAX_WINNER_TOKENS).fits(piece.text) else None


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
