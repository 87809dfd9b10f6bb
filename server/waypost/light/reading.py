"""Answers `read_locator`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.light.listing import fit_page, page_of
from waypost.light.queries import Listing
from waypost.light.reply import Reply
from waypost.light.results import ReadError, ReadResult
from waypost.light.searching import summary_of
from waypost.model.call import checkpoint
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.render.budget import Budget
from waypost.render.failure import explanation, subject, with_names
from waypost.render.fit import Piece, fit, share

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
    warning: str


def read(reply: Reply, locators: Sequence[str]) -> ReadResult:
    """Raises if nothing at all can be served: the first locator's error, with all of them in its fields."""
    asked = checked_batch(locators)
    if not asked:
        raise Invalid("No locator was given. Pass a path such as src/app.py#name, or . for the map.")
    found, failed = _open(reply, asked)
    if not found:
        raise _all_failed(reply, failed)
    with_map = any(each.passage.source_type == "map" and each.passage.locator.target == "." for each in found)
    if with_map:
        reply.caller.ledger.forget_rules()

    reply.announce_changes(apart_from=asked, with_map=with_map)
    _warn_of_repeats(reply, found)
    reply.bring_rules([each.passage for each in found])
    failures = _failure_lines(failed, reply.room.part(3))
    left_out = _deliver(reply, found, reply.room.after(*failures))
    for line in failures:
        reply.add(line)
    failed |= {each: TooLarge(_NO_ROOM) for each in left_out}
    text, evidence = reply.finish()
    reply.caller.escort.deliver(evidence)
    return ReadResult(text, evidence, _for_programs(failed))


def checked_batch(locators: Sequence[str], most: int = MAX_BATCH) -> list[str]:
    distinct = list(dict.fromkeys([locators] if isinstance(locators, str) else locators))
    if len(distinct) > most:
        raise TooLarge(f"One call takes at most {most} locators. Split them over several calls.")
    return distinct


def _open(reply: Reply, asked: Sequence[str]) -> tuple[list[_Found], dict[str, WaypostError]]:
    found, failed = [], {}
    with reply.desk.catalog.batch(asked, reply.caller.scope):
        for locator in asked:
            checkpoint()
            try:
                passage, freshness = reply.desk.catalog.read(locator, reply.caller.scope)
                found.append(_Found(locator, passage, freshness, reply.caller.escort.admit(passage, freshness)))
            except WaypostError as error:
                failed[locator] = error
    return found, failed


def _warn_of_repeats(reply: Reply, found: Sequence[_Found]) -> None:
    most = max(reply.caller.ledger.times_served(str(each.passage.versioned)) for each in found)
    if warning := next((each.warning for each in found if each.warning), ""):
        reply.remark(warning)
    elif most >= _REPEATS_BEFORE_WARNING:
        reply.remark(f"Repeated read: this text was served {most} times before and has not changed.")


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
            reply.caller.ledger.supersede(found[position].asked)
    left_out = [each.asked for position, each in enumerate(found) if position not in fitted]
    if left_out:
        reply.add(with_names(sentence, left_out, notice_room) or f"No room for {len(left_out)}: raise the budget.")
    return left_out


def _share(reply: Reply, found: Sequence[_Found], room: Budget) -> dict[int, Piece]:
    return share([each.passage for each in found], room, lambda position, part: _fit(reply, found[position], part))


def _fit(reply: Reply, found: _Found, room: Budget) -> Piece | None:
    passage = found.passage
    lines = [_OUTDATED[found.freshness.status]] if found.freshness.status in _OUTDATED else []
    if isinstance(passage, Listing) and not passage.locator.lines:
        lines.append(summary_of(passage, room.tokens))
        page = fit_page(passage, page_of(passage, None, reply.desk.rules, reply.caller.scope), room.after(*lines))
        piece = page[0] if page else None
    else:
        piece = fit(passage, room.after(*lines))
    return piece and replace(piece, text="\n".join((*filter(None, lines), piece.text)))


def _failure_lines(failed: dict[str, WaypostError], room: Budget) -> list[str]:
    lines = [f"Failed ({error.code}) {subject(locator)}: {explanation(error)}" for locator, error in failed.items()]

    def first(count: int) -> list[str]:
        others = f"{len(lines) - count} more locators failed: read them apart to see why."
        return lines[:count] + [others] * (count < len(lines))

    return first(room.most(len(lines), lambda count: "\n".join(first(count))))


def _all_failed(reply: Reply, failed: dict[str, WaypostError]) -> WaypostError:
    error = next(iter(failed.values()))
    if len(failed) > 1:
        opening = "No locator could be read."
        lines = _failure_lines(failed, reply.room.after(f"Failed ({error.code}): {opening}"))
        error = type(error)("\n".join((opening, *lines)))
    error.fields = ReadResult("", (), _for_programs(failed)).fields()
    return error


def _for_programs(failed: dict[str, WaypostError]) -> tuple[ReadError, ...]:
    return tuple(ReadError(locator, error.code, explanation(error)) for locator, error in failed.items())
