"""Enters each call of a task in its trace, whether it succeeds or fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from waypost.access.masking import mask
from waypost.model.errors import WaypostError
from waypost.model.locator import MAX_LOCATOR_LENGTH
from waypost.model.text import clip
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens
from waypost.replies.call_trace import CallTrace
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import find_task
from waypost.tasks.store.trace import Call, add_call
from waypost.tasks.view import TaskView

_TRACED_TEXT = 500


@contextmanager
def traced(store: Store, task: TaskView, tool: str, **arguments: Any) -> Iterator[CallTrace]:
    """Store the call when the block ends."""
    trace, started = CallTrace(arguments), time.time()
    try:
        yield trace
    except WaypostError as error:
        failed = replace(trace, text=failure_text(error), outcome=error.code, delivered=())
        _store(store, task, tool, started, failed)
        raise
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
