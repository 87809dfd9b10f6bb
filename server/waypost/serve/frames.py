"""What the listening process and a responder send each other, over the responder's standard input and output."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waypost.serve.admission import Pass

HEADER_BYTES = 4


@dataclass(frozen=True)
class Served:
    """What a responder is to serve: the arguments of its `Host`. It is the first frame."""

    root: Path
    others: tuple[Path, ...]
    light: bool
    scope: str
    worker_token: str | None


@dataclass(frozen=True)
class Request:
    id: int
    scope: dict[str, Any]
    """ASGI's."""
    body: bytes
    bearer: Pass


@dataclass(frozen=True)
class Disconnect:
    """The client of that request has gone."""

    id: int


@dataclass(frozen=True)
class Closing:
    """The server has been told to stop, so subscriptions are to end."""


@dataclass(frozen=True)
class Answer:
    """ASGI messages for a request."""

    id: int
    messages: tuple[Any, ...]
    last: bool = True
    tool: str = ""
    """The tool that was called, if there is one of that name."""
    failed: bool = False


@dataclass(frozen=True)
class Started:
    """The responder takes requests."""


@dataclass(frozen=True)
class Ready:
    """The responder's index is whole."""


def packed(frame: object) -> bytes:
    content = pickle.dumps(frame)
    return len(content).to_bytes(HEADER_BYTES) + content
