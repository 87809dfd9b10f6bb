"""The running call's cancellation, progress and look at the disk, which any depth can reach."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from waypost.model.errors import Unavailable

_T = TypeVar("_T")

Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many."""


@dataclass(frozen=True)
class Control:
    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None


_current: ContextVar[Control | None] = ContextVar("waypost_call", default=None)
_seen: ContextVar[dict[Hashable, Any] | None] = ContextVar("waypost_seen", default=None)


@contextmanager
def controlled(control: Control) -> Iterator[None]:
    token = _current.set(control)
    try:
        yield
    finally:
        _current.reset(token)


def checkpoint() -> None:
    """Call in any loop that may run long: it ends the work once the caller has given up."""
    control = _current.get()
    if control and control.cancelled.is_set():
        raise Unavailable("The call was cancelled. Call again if you still need the answer.")


def report_progress(done: int, total: int) -> None:
    control = _current.get()
    if control and control.progress:
        control.progress(done, total)


@contextmanager
def one_look() -> Iterator[None]:
    """Within the block, what `looked_at` has found out about the disk is not asked again."""
    token = _seen.set({} if (outer := _seen.get()) is None else outer)
    try:
        yield
    finally:
        _seen.reset(token)


def looked_at(subject: Hashable, look: Callable[[], _T]) -> _T:
    """Returns `look()`, or within `one_look` what that gave for the same subject."""
    seen = _seen.get()
    if seen is None:
        return look()
    if subject not in seen:
        seen[subject] = look()
    found: _T = seen[subject]
    return found


def look_again() -> None:
    """Forgets what was found, since much time has passed."""
    if seen := _seen.get():
        seen.clear()
