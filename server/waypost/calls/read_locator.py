"""Answers `read_locator`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.calls.identify import identify_if_any, light_reply
from waypost.calls.results import ReadError, ReadResult
from waypost.model.call import checkpoint
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.render.budget import Budget
from waypost.render.failure import explanation, subject, with_names
from waypost.render.fit import Piece, fit, share
from waypost.replies.hit_list import fit_page, page_of, search_summary
from waypost.replies.queries import HitList
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.tasks.reading_limit import ReadingLimit
from waypost.tasks.store.database import Store
from waypost.tasks.tracing import traced

# At the largest budget, a hundred tokens each.
MAX_BATCH = 100
# The second reading may follow a compaction; by the third, the reader is more likely going round in circles.
_REPEATS_BEFORE_WARNING = 2
# A header and a line or two. With less each, a batch serves its first locators and names the others.
_MIN_SHARE = 60
_OUTDATED = {"changed": "Changed since that version; this is today's text.", "moved": "Moved; the text is the same."}
_NO_ROOM = "There was no room for it. Read it alone, or with a larger budget."


@dataclass(frozen=True)
class _Found:
    asked: str
    passage: Passage
    freshness: Freshness


def read_locator(store: Store, reader: Reader, locators: Sequence[str], budget: Budget, task_id: str) -> ReadResult:
    """Serve each locator. If none can be, raise the first one's error, with all of them in its fields."""
    reader, task = identify_if_any(store, reader, task_id)
    limit = ReadingLimit(reader, task) if task else None
    with traced(store, task, "read_locator", locators=locators, why=reader.caller.why) as trace:
        asked = checked_batch(locators)
        if not asked:
            raise Invalid("No locator was given. Pass a path such as src/app.py#name, or . for the map.")
        found, failed, refused = _open(reader, limit, asked)
        if refused:
            trace.events.append(f"stopped:{refused}")
        if not found:
            error = (
                limit.refusal(refused) if limit and refused else _all_failed(failed, budget.after(reader.caller.footer))
            )
            error.fields = ReadResult("", (), _for_programs(failed)).fields()
            raise error

        passages = [each.passage for each in found]
        with_map = any(each.source_type == "map" and each.locator.target == "." for each in passages)
        if with_map:
            reader.ledger.forget_rules()
        reply = light_reply(reader, limit, budget, asked, with_map=with_map)
        reply.notice((limit.warning(passages) if limit else "") or _repeats(reader, passages))
        reply.add_rules(reader.rules_for(passages))
        failures = _failure_lines(failed, reply.room.part(3))
        failed |= {each: TooLarge(_NO_ROOM) for each in _deliver(reply, found, reply.room.after(*failures))}
        reply.say(*failures)
        text, evidence = trace.finish(reply)
        if limit:
            limit.charge(store, reply.budget, passages, trace)
    return ReadResult(text, evidence, _for_programs(failed))


def checked_batch(locators: Sequence[str], most: int = MAX_BATCH) -> list[str]:
    distinct = list(dict.fromkeys([locators] if isinstance(locators, str) else locators))
    if len(distinct) > most:
        raise TooLarge(f"One call takes at most {most} locators. Split them over several calls.")
    return distinct


def _open(
    reader: Reader, limit: ReadingLimit | None, asked: Sequence[str]
) -> tuple[list[_Found], dict[str, WaypostError], str]:
    """What can be served, the error of each other locator, and the last reason for which the task refused one."""
    found, failed, refused = [], dict[str, WaypostError](), ""
    with reader.batch(asked):
        for locator in asked:
            checkpoint()
            try:
                passage, freshness = reader.read(locator)
            except WaypostError as error:
                failed[locator] = error
                continue
            if limit and (reason := limit.objection(passage, freshness)):
                failed[locator], refused = limit.error(reason), reason
            else:
                found.append(_Found(locator, passage, freshness))
    return found, failed, refused


def _repeats(reader: Reader, passages: Sequence[Passage]) -> str:
    most = max(reader.ledger.times_served(str(each.versioned)) for each in passages)
    warning = f"Repeated read: this text was served {most} times before and has not changed."
    return warning if most >= _REPEATS_BEFORE_WARNING else ""


def _deliver(reply: Reply, found: Sequence[_Found], room: Budget) -> list[str]:
    """Share the room evenly, passing on what each leaves. Returns the locators that got none."""
    sentence = "No room for {}: read them apart, or raise the budget.".format
    notice_room = room.part(4)
    fitted = _share(reply, found, room)
    if len(fitted) < len(found):
        room = room.less(notice_room)
        fitted = _share(reply, found[: max(1, room.tokens // _MIN_SHARE)], room)
    for position in sorted(fitted):
        reply.put(fitted[position], "asked for")
        if found[position].freshness.status in _OUTDATED:
            reply.reader.ledger.supersede(found[position].asked)
    left_out = [each.asked for position, each in enumerate(found) if position not in fitted]
    if left_out:
        reply.say(with_names(sentence, left_out, notice_room) or f"No room for {len(left_out)}: raise the budget.")
    return left_out


def _share(reply: Reply, found: Sequence[_Found], room: Budget) -> dict[int, Piece]:
    return share([each.passage for each in found], room, lambda position, part: _fit(reply, found[position], part))


def _fit(reply: Reply, found: _Found, room: Budget) -> Piece | None:
    passage = found.passage
    lines = [_OUTDATED[found.freshness.status]] if found.freshness.status in _OUTDATED else []
    if isinstance(passage, HitList) and not passage.locator.lines:
        lines.append(search_summary(passage, room.tokens))
        page = fit_page(passage, page_of(passage, None, reply.reader), room.after(*lines))
        piece = page[0] if page else None
    else:
        piece = fit(passage, room.after(*lines))
    return piece and replace(piece, text="\n".join((*filter(None, lines), piece.text)))


def _failure_lines(failed: dict[str, WaypostError], room: Budget) -> list[str]:
    lines = [f"Failed ({error.code}) {subject(locator)}: {explanation(error)}" for locator, error in failed.items()]

    def first(count: int) -> list[str]:
        others = f"{len(lines) - count} more locators failed: read them apart to see why."
        return [*lines[:count], others] if count < len(lines) else lines

    return first(room.most(len(lines), lambda count: "\n".join(first(count))))


def _all_failed(failed: dict[str, WaypostError], room: Budget) -> WaypostError:
    error = next(iter(failed.values()))
    if len(failed) == 1:
        return error
    opening = "No locator could be read."
    return type(error)("\n".join((opening, *_failure_lines(failed, room.after(f"Failed ({error.code}): {opening}")))))


def _for_programs(failed: dict[str, WaypostError]) -> tuple[ReadError, ...]:
    return tuple(ReadError(locator, error.code, explanation(error)) for locator, error in failed.items())
