"""Brings items up to date on threads of their own, and falls back on the cached copy if a service is slow or down."""

import json
import threading
import time
from collections import defaultdict
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass, field, replace

from waypost.access.masking import mask
from waypost.access.secrets import is_secret
from waypost.model.call import checkpoint
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.text import clip
from waypost.sources.outside import cache, failures
from waypost.sources.outside.failures import HttpNotFound, Oversized, Refused
from waypost.sources.outside.item import Item, Part
from waypost.sources.outside.source import Source

# Characters. No reader gets through more, and each read of a section lays the whole item out.
MAX_TEXT_LENGTH = 8 * 1024 * 1024
_LINE_LENGTH = 500
# Raise it when a source, a converter or the masking would give other text for the same revision.
FORMAT = 3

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
THREAD_NAME = "waypost-outside"


@dataclass(frozen=True)
class Found:
    item: Item
    doubt: str = ""
    """If the service did not confirm it: how old the copy is, and why."""


def key_of(source: Source, target: str) -> str:
    return json.dumps([FORMAT, asdict(source.settings), target], sort_keys=True)


def look_up(source: Source, target: str) -> Found:
    key = key_of(source, target)
    copy = cache.load(key)
    try:
        return Found(_current(source, target, key, copy))
    except NotFound as error:
        if isinstance(error, HttpNotFound) and copy and copy.signed_in and not source.site.token:
            raise Refused(f"{source.title} shows it only to those signed in. {source.site.credential_step}") from None
        cache.drop(key)
        raise
    except Refused:
        raise
    except Unavailable as error:
        return fall_back(copy, error)
    finally:
        source.service.close()


def fall_back(copy: cache.Copy | None, error: Unavailable) -> Found:
    if copy is None:
        raise error
    return Found(copy.item, f"cached copy from {failures.duration(cache.age(copy))} ago: {error.message}")


def _current(source: Source, target: str, key: str, copy: cache.Copy | None) -> Item:
    try:
        if copy:
            source.known, source.service.earlier = copy.item, copy.conditions
            # A token may show more of the same revision, such as restricted comments.
            if (copy.signed_in or not source.site.token) and source.unchanged(target, copy.item):
                cache.confirm(key)
                return copy.item
        item = _cleaned(source.fetch(target))
    except WaypostError:
        raise
    except Exception as error:
        # A reply of another shape, or a plug-in's fault. The error's text could quote either, so it is dropped.
        raise failures.unreadable(source.site, f"a reply that could not be read ({type(error).__name__})") from None
    cache.save(key, cache.Copy(item, source.service.conditions, bool(source.site.token), time.time()))
    return item


def _cleaned(item: Item) -> Item:
    """The item as it may be stored and served: masked, with LF line ends, and without the text of secrets files."""
    if sum(len(each.text) for each in (*item.parts, *(item.comments or ()))) + len(item.body) > MAX_TEXT_LENGTH:
        raise Oversized(f"Its text is over {MAX_TEXT_LENGTH >> 20} MB. Ask the user for the part that matters.")
    return replace(
        item,
        id=_line(str(item.id)),
        revision=_line(str(item.revision)),
        title=_line(item.title),
        body=_text(item.body),
        facts=tuple(_line(each) for each in item.facts if each),
        parts=tuple(map(_cleaned_part, item.parts)),
        comments=None if item.comments is None else tuple(map(_cleaned_part, item.comments)),
        anchors={mask(name): _line(title) for name, title in item.anchors.items()},
        marks=dict(item.marks),
    )


def _cleaned_part(part: Part) -> Part:
    text = "" if any(map(is_secret, part.paths)) else _text(part.text)
    return Part(_line(part.name), _line(part.title), text, tuple(map(mask, part.paths)))


def _text(text: str) -> str:
    return mask(text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n").rstrip()


def _line(text: str) -> str:
    return clip(" ".join(mask(text).split()), _LINE_LENGTH)


@dataclass(frozen=True)
class Flight:
    """One look-up that is under way."""

    key: str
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
        self._flying: list[Flight] = []
        self._slots: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(MAX_AT_ONCE))
        self._lock = threading.Lock()

    def start(self, source: Source, target: str) -> Flight:
        key = key_of(source, target)
        with self._lock:
            self._flying = [each for each in self._flying if not each.future.done()]
            for flight in self._flying:
                if flight.key == key and time.monotonic() - flight.began < _STUCK_SECONDS:
                    return flight
            flight = Flight(key, source)
            self._flying.append(flight)
            arguments = (source, target, flight.future, self._slots[source.settings.name])
            # A daemon, so that a hanging service does not keep a command from exiting.
            threading.Thread(target=_run_lookup, args=arguments, name=THREAD_NAME, daemon=True).start()
            return flight

    def cancel(self) -> None:
        """Stops every look-up, whether it is asking or awaits its turn. It does not wait for a service that hangs."""
        with self._lock:
            while self._flying:
                self._flying.pop().source.service.cancel()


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


def _run_lookup(source: Source, target: str, future: Future[Found], slots: threading.Semaphore) -> None:
    if not slots.acquire(timeout=_STUCK_SECONDS):
        future.set_exception(Unavailable(f"{source.title} is slow to answer earlier requests. Try again later."))
        return
    future.set_running_or_notify_cancel()
    try:
        future.set_result(look_up(source, target))
    except Exception as error:
        future.set_exception(error)
    finally:
        slots.release()
