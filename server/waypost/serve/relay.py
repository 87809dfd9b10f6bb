"""Passes requests on to the responders: the processes that answer them, one for each core.

A token stays with one responder, which therefore knows all that its holder was served.
"""

import asyncio
import itertools
import logging
import pickle
import sys
from contextlib import suppress

from cachetools import LRUCache
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from waypost.serve.admission import Pass
from waypost.serve.frames import HEADER_BYTES, Answer, Closing, Disconnect, Ready, Request, Served, Started, packed

_log = logging.getLogger(__name__)

# A token that has been forgotten is given a responder anew, which only means that a rule's text may come again.
_MAX_TOKENS = 50_000
# Longer than a responder takes to close its stores.
_EXIT_SECONDS = 5.0


class Lost(Exception):
    """The responder ended before it began to answer."""


class _Responder:
    """One process. Frames wait in a queue until it has started."""

    def __init__(self, served: Served) -> None:
        self.ready = False
        self.settled = asyncio.Event()
        """Set once it takes requests, or has ended."""
        self.waiting: dict[int, asyncio.Queue[Answer | None]] = {}
        self._outbox: asyncio.Queue[object] = asyncio.Queue()
        self._leaving = False
        self.tell(served)
        self.life = asyncio.create_task(self._live())

    def tell(self, frame: object) -> None:
        self._outbox.put_nowait(frame)

    def leave(self) -> None:
        self._leaving = True
        self.tell(None)

    async def _live(self) -> None:
        try:
            # Without -P, a `waypost` folder in the repository would be run in place of the installed one.
            command, pipe = (sys.executable, "-P", "-m", "waypost.serve.responder"), asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)
            assert process.stdin and process.stdout
            writing = asyncio.create_task(self._write(process.stdin))
            with suppress(asyncio.IncompleteReadError):
                await self._read(process.stdout)
            writing.cancel()
            status = await process.wait()
            if not self._leaving:
                _log.warning("A process that answers calls ended with status %s. Another takes its place.", status)
        except OSError as error:
            _log.warning("No process could be started to answer calls: %s", error)
        finally:
            self.ready = False
            self.settled.set()
            for answers in self.waiting.values():
                answers.put_nowait(None)

    async def _write(self, stream: asyncio.StreamWriter) -> None:
        while (frame := await self._outbox.get()) is not None:
            stream.write(packed(frame))
        stream.close()

    async def _read(self, stream: asyncio.StreamReader) -> None:
        while True:
            frame = pickle.loads(await stream.readexactly(int.from_bytes(await stream.readexactly(HEADER_BYTES))))
            if isinstance(frame, Started):
                self.settled.set()
            elif isinstance(frame, Ready):
                self.ready = True
            elif answers := self.waiting.get(frame.id):
                answers.put_nowait(frame)


class Relay:
    """It is used from the event loop alone. A responder is started when the one before it gets its first token."""

    def __init__(self, served: Served, most: int) -> None:
        self.restarts = 0
        self._served = served
        self._most = most
        self._responders: dict[int, _Responder] = {}
        self._places: LRUCache[str, int] = LRUCache(_MAX_TOKENS)
        self._next_place = itertools.cycle(range(most))
        self._ids = itertools.count()
        self._closing = False

    @property
    def running(self) -> int:
        return sum(not each.life.done() for each in self._responders.values())

    @property
    def in_progress(self) -> int:
        return sum(len(each.waiting) for each in self._responders.values())

    @property
    def ready(self) -> bool:
        """Whether a responder has the whole index. They share it, so the others have too."""
        return not self._closing and any(each.ready for each in self._responders.values())

    async def start(self) -> bool:
        """Starts the first responder, and returns whether it takes requests."""
        first = self._responder(0)
        await first.settled.wait()
        return not first.life.done()

    def replace_ended(self) -> None:
        for place in () if self._closing else self._responders:
            self._responder(place)

    async def forward(self, scope: Scope, body: bytes, bearer: Pass, receive: Receive, send: Send) -> Answer:
        """Sends the client its answer, and returns the last part of that."""
        responder, number = self._responder_for(bearer.secret), next(self._ids)
        answers = responder.waiting[number] = asyncio.Queue()

        async def notice_disconnect() -> None:
            await receive()
            responder.tell(Disconnect(number))

        responder.tell(Request(number, {key: each for key, each in scope.items() if key != "state"}, body, bearer))
        noticing, begun = asyncio.create_task(notice_disconnect()), False
        try:
            while answer := await answers.get():
                if answer.last:
                    noticing.cancel()
                for message in answer.messages:
                    await send(message)
                    begun = True
                if answer.last:
                    break
        finally:
            has_left = noticing.done() and not noticing.cancelled()
            noticing.cancel()
            del responder.waiting[number]
        if not begun:
            raise ClientDisconnect if has_left else Lost
        if not answer:
            await send({"type": "http.response.body"})
        return answer or Answer(number, ())

    def end_subscriptions(self) -> None:
        self._closing = True
        for each in self._responders.values():
            each.tell(Closing())

    async def close(self) -> None:
        for each in self._responders.values():
            each.leave()
        await asyncio.wait([each.life for each in self._responders.values()], timeout=_EXIT_SECONDS)

    def _responder_for(self, secret: str) -> _Responder:
        if (place := self._places.get(secret)) is None:
            place = self._places[secret] = next(self._next_place)
            # So that the next newcomer does not wait for a process to start.
            self._responder((place + 1) % self._most)
        return self._responder(place)

    def _responder(self, place: int) -> _Responder:
        if place not in self._responders or self._responders[place].life.done():
            self.restarts += place in self._responders
            self._responders[place] = _Responder(self._served)
        return self._responders[place]
