"""Has a process's calls take turns.

Threads that compute at once gain nothing: they hand the interpreter's lock round at each system call, and each needs
its own connection to the index and its own parser.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# A call that has had this much CPU goes on beside the next, so that a heavy one holds nobody up.
TURN_SECONDS = 0.1
# So does one that waits for git, a database or the network: the process used under this share of a core since a look.
_LOOK_SECONDS, _IDLE_SHARE = 0.01, 0.1
# Where several calls wait, the next is likely to wait for the same, so each doubles the time between looks.
_MAX_DOUBLINGS = 3
# A call that was overtaken longer ago, such as a subscription, is no sign of that.
_RECENT_SECONDS = 1.0


class Turns:
    """First come, first served. It is used from the event loop alone."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._overtaken: dict[object, float] = {}
        """When each call that is still under way lost its turn."""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._lock.acquire()
        loop, call, began = asyncio.get_running_loop(), object(), time.process_time()
        waiting = sum(loop.time() - each < _RECENT_SECONDS for each in self._overtaken.values())
        interval = _LOOK_SECONDS * 2 ** min(waiting, _MAX_DOUBLINGS)
        timer: asyncio.TimerHandle

        def look(before: float) -> None:
            nonlocal timer
            now = time.process_time()
            if now - began < TURN_SECONDS and now - before > interval * _IDLE_SHARE:
                timer = loop.call_later(interval, look, now)
            else:
                self._overtaken[call] = loop.time()
                self._lock.release()

        timer = loop.call_later(interval, look, began)
        try:
            yield
        finally:
            timer.cancel()
            if self._overtaken.pop(call, None) is None:
                self._lock.release()
