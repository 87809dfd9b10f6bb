"""Answers `search_domain`."""

from waypost.calls.identify import identify_if_any, light_reply
from waypost.calls.results import SearchHit, SearchResult
from waypost.model.errors import Invalid
from waypost.model.locator import Locator
from waypost.model.modes import MAX_LIMIT
from waypost.render.budget import Budget
from waypost.render.fit import Piece, piece_of
from waypost.replies.hit_list import fit_page, outdated_among, page_of, search_summary
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.search.findings import Hit
from waypost.tasks.reading_limit import ReadingLimit
from waypost.tasks.store.database import Store
from waypost.tasks.tracing import traced

# A body that was not asked for is worth its tokens only while it is short.
MAX_WINNER_TOKENS = 600


def search_domain(
    store: Store, reader: Reader, query: SearchQuery, most: int | None, budget: Budget, task_id: str
) -> SearchResult:
    """Search, and list the first `most` hits as far as they fit."""
    reader, task = identify_if_any(store, reader, task_id)
    limit = ReadingLimit(reader, task) if task else None
    asked = {"query": query.text, "mode": query.mode, "domain": query.domain, "why": reader.caller.why}
    with traced(store, task, "search_domain", **asked) as trace:
        if most is not None and not 1 <= most <= MAX_LIMIT:
            raise Invalid(f"limit is 1 to {MAX_LIMIT}. Pass a number in that range, or omit it.")
        listing = reader.search(query, most)
        if limit and (refused := limit.objection(listing)):
            trace.events.append(f"stopped:{refused}")
            raise limit.refusal(refused)
        findings, page = listing.findings, page_of(listing, most, reader)
        if page.hits:
            trace.arguments["hits"] = [str(hit.locator) for hit in page.hits]

        reply = light_reply(reader, limit, budget)
        reply.notice(limit.warning([listing]) if limit else "", search_summary(listing, reply.room.tokens))
        winner = findings.winner if findings.winner and findings.winner.path not in page.outdated else None
        body = _body(reply, winner) if winner else None
        if body:
            reply.add_rules(reader.rules_for([body.passage]))
        if fitted := fit_page(listing, page, reply.room.after(body.text) if body else reply.room):
            piece, shown = fitted
            reply.put(piece, "searched for")
            reply.outdated += outdated_among(page, shown)
            reply.watch((hit.locator for hit in page.hits[:shown] if query.mode != "files"), listed=True)
        else:
            reply.notice("The hits do not fit. Search again with a larger budget.")
        reply.put(body, "the clear first hit")
        text, evidence = trace.finish(reply)
        if limit:
            limit.charge(store, reply.budget, [listing], trace)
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


def _body(reply: Reply, winner: Locator) -> Piece | None:
    passage = reply.reader.open(winner)
    piece = piece_of(passage) if passage else None
    return piece if piece and reply.room.part(2).within(MAX_WINNER_TOKENS).fits(piece.text) else None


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
