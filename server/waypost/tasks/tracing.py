"""Enters each call of a task in its trace, whether it succeeds or fails."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from waypost.access.masking import mask
from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence
from waypost.model.locator import MAX_LOCATOR_LENGTH
from waypost.model.text import clip
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens
from waypost.replies.reply import Reply
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import find_task
from waypost.tasks.store.trace import Call, add_call
from waypost.tasks.view import TaskView

_TRACED_TEXT = 500


@dataclass
class CallTrace:
    """What a call under way has done so far."""

    arguments: dict[str, Any]
    text: str = ""
    outcome: str = "ok"
    delivered: Sequence[Evidence] = ()
    events: list[str] = field(default_factory=list)

    def finish(self, reply: Reply) -> tuple[str, tuple[Evidence, ...]]:
        """Finish the reply, note what it holds, and return its text and evidence."""
        text, evidence = reply.finish()
        self.text, self.delivered = text, reply.delivered
        if reply.outdated:
            self.arguments["outdated"] = reply.outdated
        return text, evidence


@contextmanager
def traced(store: Store, task: TaskView | None, tool: str, **arguments: Any) -> Iterator[CallTrace]:
    """Store the call when the block ends. A call that belongs to no task is not stored."""
    trace, started = CallTrace(arguments), time.time()
    try:
        yield trace
    except WaypostError as error:
        if task:
            _store(
                store, task, tool, started, replace(trace, text=failure_text(error), outcome=error.code, delivered=())
            )
        raise
    if task:
        _store(store, task, tool, started, trace)


def _store(store: Store, task: TaskView, tool: str, started: float, trace: CallTrace) -> None:
    tokens, pieces = count_tokens(trace.text), [(each, count_tokens(each.text)) for each in trace.delivered]
    arguments = {name: _masked(value) for name, value in trace.arguments.items()}
    overhead = max(0, tokens - sum(count for _, count in pieces))
    call = Call(tool, task.worker, task.record.stage, started, time.time() - started, tokens, overhead)
    with store.writing():
        if find_task(store, task.id):
            add_call(
                store,
                task.id,
                replace(call, outcome=trace.outcome, arguments=arguments, events=tuple(trace.events)),
                pieces,
            )


def _masked(value: object) -> object:
    if isinstance(value, list | tuple):
        return [mask(each[:MAX_LOCATOR_LENGTH]) if isinstance(each, str) else each for each in value]
    return mask(clip(value, _TRACED_TEXT)) if isinstance(value, str) else value
