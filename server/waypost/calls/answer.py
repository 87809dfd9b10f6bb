"""Builds the reply to the items of a read or a search."""

from collections.abc import Sequence

from waypost.calls.items import CallItem, Opener
from waypost.calls.light import LightCall
from waypost.calls.results import ReadError
from waypost.model.errors import TooLarge, WaypostError
from waypost.model.evidence import Evidence, Passage
from waypost.render.budget import Budget
from waypost.render.failure import explanation, subject, with_names
from waypost.render.fit import Piece
from waypost.replies.excerpts import Excerpt, Excerpts
from waypost.replies.hit_list import domain_remark, search_summary
from waypost.replies.reader import Reader
from waypost.replies.reads import OUTDATED, Read, fit_reads
from waypost.replies.reply import Reply
from waypost.replies.searches import WITH_DEFINITIONS, fit_searches, lines_of, put_found, room_needed, used_definitions
from waypost.replies.source_file import SourceFile
from waypost.tasks.store.database import Store

# The second reading may follow a compaction; by the third, the reader is more likely going round in circles.
_REPEATS_BEFORE_WARNING = 2
_NO_ROOM = "There was no room for it. Read it alone, or with a larger budget."


def answer(store: Store, opener: Opener, items: Sequence[CallItem], budget: Budget) -> tuple[str, tuple[Evidence, ...]]:
    """The reply's text and evidence, charged to the task. If no item can be served, it raises."""
    reader, trace, _, limit = opener.call
    if opener.refused:
        trace.events.append(f"stopped:{opener.refused}")
    if all(each.error for each in items):
        refusal = limit.refusal(opener.refused) if limit and opener.refused else None
        raise refusal or _all_failed(items, budget.after(reader.caller.footer))
    if hits := [str(hit.locator) for item in items if item.search for hit in item.search.page.hits]:
        trace.arguments["hits"] = hits
    reply = _reply(opener.call, budget, items)
    text, evidence = trace.finish(reply)
    if limit:
        limit.charge(store, reply.budget, [each for item in items for each in item.passages], trace)
    return text, evidence


def _reply(call: LightCall, budget: Budget, items: Sequence[CallItem]) -> Reply:
    """The reply, in the order of the items. An item that gets no room is given an error."""
    reader, limit = call.reader, call.limit
    reads = [read for item in items for read in item.reads]
    searches = [item.search for item in items if item.search]
    passages = [each.passage for each in reads]
    with_map = any(each.source_type == "map" and each.locator.target == "." for each in passages)
    if with_map:
        reader.ledger.start_over()
    reply = call.reply(budget, [each.asked for each in reads], with_map=with_map)
    reply.request = tuple(each.listing.query for each in searches)
    asked = [each for item in items for each in item.passages]
    reply.notice((limit.warning(asked) if limit else "") or _repeats(reader, passages))
    if remarked := next((each for each in searches if each.listing.unmatched), None):
        reply.notice(domain_remark(remarked.listing, reply.room.part(4)))

    excerpts = Excerpts(reader, searches)
    reply.add_rules(reader.rules_for([*passages, *excerpts.passages()]))
    summaries = _summaries(items, reply.room)
    failures = _failure_lines(items, reply.room.part(3))
    room = reply.room.after(*summaries.values(), *failures)

    spare, kept = room.part(4), room_needed(searches, room.part(len(reads) + len(searches)))
    fitted = fit_reads(reader, reads, room.less(kept), spare)
    left_out = [each.asked for position, each in enumerate(reads) if position not in fitted]
    no_room = _no_room(left_out, spare)
    room = room.after(no_room, *(each.text for each in fitted.values()))
    shown = lines_of(fitted.values())
    used = _used_by_reads(reply, reads, fitted, room.less(kept), shown)
    found = iter(fit_searches(reply, searches, excerpts, room.after(*(each.text for each in used)), shown))

    pieces = iter(fitted.get(position) for position in range(len(reads)))
    for position, item in enumerate(items):
        for read in item.reads:
            if not reply.put(next(pieces), "asked for"):
                item.error = TooLarge(_NO_ROOM)
            elif read.freshness.status in OUTDATED:
                reader.ledger.supersede(read.asked)
        if item.search:
            reply.say(summaries[position])
            put_found(reply, item.search, next(found))
    for piece in used:
        reply.put(piece, "used by what was asked for")
    reply.say(no_room, *failures)
    return reply


def _failure_lines(items: Sequence[CallItem], room: Budget) -> list[str]:
    lines = [f"Failed ({each.code}) {subject(each.locator)}: {each.message}" for each in errors_of(items)]

    def first(count: int) -> list[str]:
        others = f"{len(lines) - count} more locators failed: read them apart to see why."
        return [*lines[:count], others] if count < len(lines) else lines

    return first(room.most(len(lines), lambda count: "\n".join(first(count))))


def _all_failed(items: Sequence[CallItem], room: Budget) -> WaypostError:
    """The error of a call none of whose items could be served: the first one's, with a line for each."""
    error = next(each.error for each in items if each.error)
    if len(items) == 1:
        return error
    opening = "Nothing could be served."
    return type(error)("\n".join((opening, *_failure_lines(items, room.after(f"Failed ({error.code}): {opening}")))))


def errors_of(items: Sequence[CallItem]) -> tuple[ReadError, ...]:
    return tuple(ReadError(each.asked, each.error.code, explanation(each.error)) for each in items if each.error)


def _repeats(reader: Reader, passages: Sequence[Passage]) -> str:
    most = max((reader.ledger.times_served(str(each.versioned)) for each in passages), default=0)
    warning = f"Repeated read: this text was served {most} times before and has not changed."
    return warning if most >= _REPEATS_BEFORE_WARNING else ""


def _summaries(items: Sequence[CallItem], room: Budget) -> dict[int, str]:
    """Each search's summary, by its item's position. Among several items it opens with the item's number."""
    searches = {position: item.search for position, item in enumerate(items) if item.search}
    summaries = {}
    for position, search in searches.items():
        label = f"[{position + 1}] " if len(items) > 1 else ""
        summaries[position] = label + search_summary(search.listing, room.tokens // len(searches))
    return summaries


def _no_room(names: Sequence[str], room: Budget) -> str:
    named = with_names("No room for {}: read them apart, or raise the budget.".format, names, room)
    return named or (f"No room for {len(names)}: raise the budget." if names else "")


def _used_by_reads(
    reply: Reply, reads: Sequence[Read], fitted: dict[int, Piece], room: Budget, shown: dict[str, set[int]]
) -> list[Piece]:
    """The constants and helpers of reads around a pattern, and of definitions that are read beside a search.

    A plain read gets only what it names.
    """
    excerpts = [
        Excerpt(0, SourceFile(piece.passage), piece)
        for position, piece in sorted(fitted.items())
        if reads[position].matches or (reply.request and piece.passage.locator.name and piece.lines)
    ]
    return used_definitions(reply, excerpts[:WITH_DEFINITIONS], room, shown)
