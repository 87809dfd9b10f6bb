"""Enforces the stop on a task's reads and searches: what is refused, what stays readable, and what a read counts as."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from waypost.model.errors import Invalid, Stopped, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.model.locator import FILE, parse_locator
from waypost.model.text import clip
from waypost.render.budget import MIN_BUDGET, Budget
from waypost.render.fence import inline
from waypost.render.tokens import count_tokens
from waypost.replies.call_trace import CallTrace
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.meter import MAX_REPEATS, counted, is_reminder_due, why_closed
from waypost.tasks.model import Task
from waypost.tasks.runs.failures import tried
from waypost.tasks.stage_scope import is_outside_stage, stage_domain, within_stage
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import update_task
from waypost.tasks.store.trace import source_of
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import goal_line

_ALWAYS_READABLE = ("run:", "git:diff", "stage:", "report:", "waypost://task/", "waypost://risk/")
_REASONS = {
    "stop": "The stop conditions are met, so more reading would only repeat.",
    "ask_user": "A question waits for the user, and reading cannot answer it.",
    "tokens": "This stage's {stop.tokens:,} tokens of reading are spent.",
    "barren": "{stop.barren_reads} calls in a row served nothing new.",
    "repeat": "This span was served four times and has not changed.",
    "why": "Half of this stage's tokens are spent. Call again with why: the decision that this could change.",
    "scope": "That reaches outside the scope of this stage. Keep to {domain}, or go on to the next stage.",
    "allowance": "Your tokens are spent. Call submit_report with what you have.",
}
_NEXT = {
    "stop": "call check_stop with finish=true.",
    "ask_user": "ask them, and call record_note with their answer.",
    "repeat": "call record_note with what it shows. After a compaction, resume with start_task.",
    "": "call record_note with what you have learned, then check_stop.",
}


class ReadingLimit:
    """Made for one read, search or check within a task."""

    def __init__(self, reader: Reader, task: TaskView) -> None:
        self._reader = reader
        self._task = task
        self._edits = Edits(reader, task)

    def cap(self, budget: Budget) -> Budget:
        """The budget, cut to what a worker has left."""
        return budget.within(max(MIN_BUDGET, self._allowance_left())) if self._task.worker else budget

    def heading(self, budget: Budget) -> str:
        """What opens the reply: for the lead the task's id, and at intervals its goal; and any lag of the checkout."""
        own = "" if self._task.worker else f"Task {self._task.id}. {self._reminder(budget)}".strip()
        return f"{own}\n{self._task.lag}".strip()

    def is_own_edit(self, path: str) -> bool:
        """Whether a change to this file is the caller's own, and so no news to it."""
        return not self._task.worker and self._task.journal.plans(path) and path in self._edits.now.dirty

    def objection(self, passage: Passage, freshness: Freshness | None = None) -> str:
        """The reason for refusing this passage, as a key of `_REASONS`; or nothing."""
        record, stop = self._task.record, self._task.config.stop
        if self._task.worker:
            return "" if self._allowance_left() > 0 else "allowance"
        if record.status != "open":
            return ""
        reason = why_closed(record.meter, stop)
        if not reason and is_outside_stage(self._reader, self._task, passage):
            reason = "scope"
        if not reason and self._repeats(passage) >= MAX_REPEATS:
            reason = "repeat"
        if not reason and 2 * record.meter.spent > stop.tokens and not self._reader.caller.why.strip():
            reason = "why"
        return "" if reason and self._stays_readable(passage, freshness) else reason

    def narrowed(self, query: SearchQuery) -> SearchQuery:
        """The query within the stage's scope, if it has one."""
        return within_stage(self._task, query)

    def warning(self, passages: Iterable[Passage]) -> str:
        """A line for the reply if one of these is being served for the last time."""
        last = not self._task.worker and any(self._repeats(each) == MAX_REPEATS - 1 for each in passages)
        return "Read four times, unchanged: a fifth is refused. Record what it shows." if last else ""

    def error(self, reason: str) -> WaypostError:
        """The failure of one item of a batch."""
        text = _REASONS[reason].format(
            stop=self._task.config.stop, domain=inline([clip(stage_domain(self._task), 200)])
        )
        return Invalid(text) if reason == "why" else Stopped(text)

    def refusal(self, reason: str) -> WaypostError:
        """The failure of a call of which nothing was served: why, what to do next, and what was tried."""
        task, error = self._task, self.error(reason)
        if reason in ("why", "allowance", "scope"):
            return error
        left = task.config.stop.extensions - task.record.meter.extensions
        more = f"({left} left)" if left > 0 else "(none is left, so check_stop will then ask the user)"
        lines = [
            f"{error.message} Task {task.id}: {_NEXT.get(reason, _NEXT[''])}",
            f"If reading could still change the result, record a new unknown for an extension {more}.",
        ]
        if so_far := tried(task.runs_shown_to(self._reader.scope), task.journal.of("attempt")):
            lines.append(f"Attempts so far:\n{so_far}")
        return Stopped("\n".join(lines))

    def charge(self, store: Store, budget: Budget, asked: Sequence[Passage], trace: CallTrace) -> None:
        """Put a reply on the lead's meter. Call it before the call is traced."""
        if self._task.worker:
            return
        delivered = {source_of(each.locator) for each in trace.delivered}
        keys = [key for each in asked if source_of(key := str(each.versioned)) in delivered]
        news, reminded = self._is_news(asked, trace), bool(self._reminder(budget))

        def change(task: Task) -> Task:
            meter, barren = task.meter, task.meter.barren
            if barren < self._task.config.stop.barren_reads:
                barren = 0 if news else barren + 1
            repeats = {**meter.repeats, **{key: meter.repeats.get(key, 0) + 1 for key in keys}}
            meter = replace(meter, spent=meter.spent + count_tokens(trace.text), barren=barren, repeats=repeats)
            return counted(replace(task, meter=meter), reminded=reminded)

        update_task(store, self._task.id, change)

    def _is_news(self, asked: Sequence[Passage], trace: CallTrace) -> bool:
        """Whether this call delivered anything that the stage had not."""
        task, since = self._task, self._task.record.meter.since
        sources, hits = {source_of(str(each.versioned)) for each in asked}, trace.arguments.get("hits")
        for piece in (each for each in trace.delivered if source_of(each.locator) in sources or each.trust != "rule"):
            if hits and piece.source_type == "query":
                calls = (call for call in task.calls() if call.id > since and not call.worker)
                if set(hits) - {hit for call in calls for hit in call.arguments.get("hits", ())}:
                    return True
                continue
            earlier = (each for each in task.served(source_of(piece.locator)) if each.call > since)
            if not any(piece.text in task.text(each.text_id) for each in earlier):
                return True
        return False

    def _stays_readable(self, passage: Passage, freshness: Freshness | None) -> bool:
        locator = passage.locator
        if str(locator).startswith(_ALWAYS_READABLE) or passage.trust == "rule":
            return True
        source = source_of(str(locator))
        if source in map(source_of, self._task.record.meter.named) or (freshness and freshness.status == "changed"):
            return True
        versions = [parse_locator(each.evidence.locator) for each in self._task.served(source)]
        same = [each for each in versions if each.bare() == locator]
        if same and same[-1] != passage.versioned:
            return True
        return locator.scheme == FILE and locator.path in self._edits.changed

    def _repeats(self, passage: Passage) -> int:
        return self._task.record.meter.repeats.get(str(passage.versioned), 0)

    def _allowance_left(self) -> int:
        return self._reader.caller.allowance - self._task.tokens_served(self._task.worker)

    def _reminder(self, budget: Budget) -> str:
        line = goal_line(self._task.record) if is_reminder_due(self._task.record) else ""
        return line if budget.part(4).fits(line) else ""
