"""Runs look-ups beside the call that wants them, so that a slow service holds a reply up only so long."""

import threading
import time
from collections import defaultdict
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from waypost.model.call import checkpoint
from waypost.model.errors import Unavailable
from waypost.sources.outside import cache
from waypost.sources.outside.lookup import Found, fall_back, key_of, look_up
from waypost.sources.outside.source import Source

# How long a call waits. The look-up then goes on, and leaves its result in the cache for the next call.
PATIENCE_SECONDS = 8.0
# The same for a call that also has local text to deliver.
HURRIED_SECONDS = 2.0
# Such a call gives up sooner on a service that has not answered its latest request, as a healthy one has by then.
HURRIED_SILENCE_SECONDS = 0.8
# Services take many requests at once for abuse.
MAX_AT_ONCE = 4
# A look-up this old is stuck, so a new call starts its own.
_STUCK_SECONDS = 60.0
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Flight:
    source: Source
    future: Future[Found] = field(default_factory=Future)
    began: float = field(default_factory=time.monotonic)

    @property
    def silence(self) -> float:
        """The seconds for which it has waited for the service: for an answer, or for its turn to ask."""
        since = self.source.service.waiting_since if self.future.running() else self.began
        return 0.0 if since is None else time.monotonic() - since


class Flights:
    """The look-ups under way. Calls that want the same item at the same time share one."""

    def __init__(self) -> None:
        self._flying: dict[str, Flight] = {}
        self._turns: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(MAX_AT_ONCE))
        self._lock = threading.Lock()

    def start(self, source: Source, target: str) -> Flight:
        key = key_of(source, target)
        with self._lock:
            self._flying = {
                other: flight
                for other, flight in self._flying.items()
                if not flight.future.done() and time.monotonic() - flight.began < _STUCK_SECONDS
            }
            if key not in self._flying:
                self._flying[key] = Flight(source)
                arguments = (source, target, self._flying[key].future, self._turns[source.settings.name])
                # A daemon, so that a hanging service does not keep a command from exiting.
                threading.Thread(target=_fly, args=arguments, name="waypost-outside", daemon=True).start()
            return self._flying[key]


class Visit:
    """One call's look-ups: each item is asked for once, and all share one deadline."""

    def __init__(self, flights: Flights, *, hurried: bool = False) -> None:
        self._flights = flights
        self._hurried = hurried
        self._started: dict[str, tuple[Flight, float]] = {}

    def start(self, source: Source, target: str) -> tuple[Flight, float]:
        key = key_of(source, target)
        if key not in self._started:
            patience = HURRIED_SECONDS if self._hurried else PATIENCE_SECONDS
            self._started[key] = (self._flights.start(source, target), time.monotonic() + patience)
        return self._started[key]

    def found(self, source: Source, target: str) -> Found:
        flight, deadline = self.start(source, target)
        while not flight.future.done() and time.monotonic() < deadline:
            if self._hurried and flight.silence > HURRIED_SILENCE_SECONDS:
                break
            checkpoint()
            wait([flight.future], _POLL_SECONDS)
        if flight.future.done():
            return flight.future.result()
        step = "Ask for it in a call of its own." if self._hurried else "Go on without it, and try again in a minute."
        error = Unavailable(f"{source.title} is slow, and has not finished answering. {step}")
        return fall_back(cache.load(key_of(source, target)), error)


def _fly(source: Source, target: str, future: Future[Found], turns: threading.Semaphore) -> None:
    if not turns.acquire(timeout=_STUCK_SECONDS):
        future.set_exception(Unavailable(f"{source.title} is slow to answer earlier requests. Try again later."))
        return
    future.set_running_or_notify_cancel()
    try:
        future.set_result(look_up(source, target))
    except Exception as error:
        future.set_exception(error)
    finally:
        turns.release()
