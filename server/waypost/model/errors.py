"""The family of errors: each has a code for programs and a message that names the next step."""

from typing import ClassVar, Literal

Code = Literal["invalid", "not_found", "ambiguous", "denied", "too_large", "stopped", "stale", "unavailable"]


class WaypostError(Exception):
    """A failure that the caller can act on.

    `message` is in Waypost's own words. Names that come from a repository go in `candidates`, which is printed
    inside a fence.
    """

    code: ClassVar[Code]

    def __init__(self, message: str, candidates: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.candidates = candidates
        self.fields: dict[str, object] = {}
        """More result fields for programs."""


class Invalid(WaypostError):
    """The request is malformed."""

    code = "invalid"


class NotFound(WaypostError):
    """Nothing answers to the name."""

    code = "not_found"


class NoSuchPath(NotFound):
    """The file or folder itself is missing, and not a name or a line within it."""


class Ambiguous(WaypostError):
    """Several things answer to the name."""

    code = "ambiguous"


class Denied(WaypostError):
    """The gate does not serve this."""

    code = "denied"


class TooLarge(WaypostError):
    """The input is past a stated limit."""

    code = "too_large"


class Stopped(WaypostError):
    """A task's stop condition refuses more reading."""

    code = "stopped"


class Stale(WaypostError):
    """What was relied on has changed."""

    code = "stale"


class Unavailable(WaypostError):
    """The source is out of reach for now."""

    code = "unavailable"
