"""Answers `check_freshness`."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from waypost.calls.items import checked_batch
from waypost.calls.light import light_call
from waypost.calls.results import FreshnessResult
from waypost.model.evidence import Freshness
from waypost.model.locator import escape, parse_locator
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.fence import fence
from waypost.replies.ledger import MAX_REMEMBERED
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.tasks.store.database import Store

if TYPE_CHECKING:
    from waypost.tasks.view import TaskView

# Checking a search runs it again, which costs as much as checking twenty spans.
MAX_SEARCHES = 40


def check_freshness(store: Store, reader: Reader, locators: Sequence[str] | None, task_id: str) -> FreshnessResult:
    """Say how each locator stands; by default, all that the task or else the connection was served."""
    with light_call(store, reader, task_id, "check_freshness", judging=True) as call:
        reader, trace, task, _ = call
        older: set[str] = set()
        if locators:
            asked = checked_batch(locators, MAX_REMEMBERED)
        else:
            served = _manifest(task) if task else reader.ledger.served()
            older.update([each for each in served if each.startswith("query:")][:-MAX_SEARCHES])
            asked = [each for each in served if each not in older]
        with reader.batch(asked):
            # In this order the spans of one file come together, and it is decoded once.
            for locator in sorted(asked):
                reader.check(locator)
        items = list(map(reader.check, asked))
        reply = call.reply(Budget.asked(None), asked)
        reply.notice(_summary(items))
        if older:
            reply.notice(f"Not checked: {len(older)} more from older searches. Pass a search's locator to check it.")
        if notable := sorted((item for item in items if item.status != "fresh"), key=lambda item: item.holds):
            reply.say(_listed(reply, notable))
        return FreshnessResult(trace.finish(reply)[0], all(item.holds for item in items), tuple(items), len(older))


def _manifest(task: "TaskView") -> list[str]:
    """The latest version of each locator that was served, but for the task's own pages, which move with each note."""
    locators = (each.evidence.locator for each in task.served())
    latest = {parse_locator(each).bare(): each for each in locators if not each.startswith("waypost://task/")}
    return list(latest.values())[-MAX_REMEMBERED:]


def _summary(items: Sequence[Freshness]) -> str:
    if not items:
        return "Nothing has been served yet. Pass locators with their @version to check them."
    counts = ", ".join(f"{count} {status}" for status, count in Counter(item.status for item in items).items())
    if all(item.holds for item in items):
        return f"Fresh: {counts}."
    return f"Not fresh: {counts}. Read again before relying on it."


def _listed(reply: Reply, items: Sequence[Freshness]) -> str:
    """List the items: each with its diff; else with fewer diffs; else fewer items."""

    def text(count: int, diffs: int) -> str:
        rows = (_row(item, with_diff=position < diffs) for position, item in enumerate(items[:count]))
        cut = f"(cut: {len(items) - count} more; check fewer at a time)" if count < len(items) else ""
        return fence("\n".join(rows), cut)

    count = reply.room.most(len(items), lambda count: text(count, 0))
    return text(count, reply.room.most(count, lambda diffs: text(count, diffs)))


def _row(item: Freshness, *, with_diff: bool) -> str:
    locator = escape(clip(item.locator, 300), keep="#@:?%,~\\")
    row = f"{item.status} {locator}"
    if item.now:
        bare, _, version = item.now.rpartition("@")
        row += f" now {f'@{version}' if bare == item.locator.partition('@')[0] else item.now}"
    if item.reason:
        row += f" ({item.reason})"
    return f"{row}\n{item.diff}" if with_diff and item.diff else row
