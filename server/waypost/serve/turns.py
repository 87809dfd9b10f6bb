"""Has a process's calls take turns.

Threads that compute at once hand the interpreter's lock round at each system call, which doubles what a call costs.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# A call that has had this long goes on beside the next, so that a heavy one holds nobody up.
TURN_SECONDS = 0.1
# So does one that waits for git, a database or the network: the process used under this share of a core since a look.
_LOOK_SECONDS, _IDLE_SHARE = 0.01, 0.1


class Turns:
    """First come, first served. It is used from the event loop alone."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._lock.acquire()
        loop, held = asyncio.get_running_loop(), True
        deadline = loop.time() + TURN_SECONDS
        timer: asyncio.TimerHandle

        def look(used: float) -> None:
            nonlocal timer, held
            now = time.process_time()
            if held := loop.time() < deadline and now - used > _LOOK_SECONDS * _IDLE_SHARE:
                timer = loop.call_later(_LOOK_SECONDS, look, now)
            else:
                self._lock.release()

        timer = loop.call_later(_LOOK_SECONDS, look, time.process_time())
        try:
            yield
        finally:
            timer.cancel()
            if held:
                self._lock.release()
