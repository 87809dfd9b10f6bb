"""The protocol behind every kind of locator."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from waypost.model.evidence import Passage
from waypost.model.locator import Locator
from waypost.model.scope import Scope


class Resolver(Protocol):
    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        """Today's text under `locator`, or a `WaypostError`.

        The locator comes without version and without lines: the catalog cuts line ranges out of the whole, and
        compares versions. `NotFound` and `Denied` make a check say `gone`; `Unavailable` makes it say `unknown`.
        """


@runtime_checkable
class Relocator(Protocol):
    """A resolver whose sources can be renamed."""

    def successors(self, locator: Locator, scope: Scope, old_text: str | None, seen_at: float) -> Iterable[Locator]:
        """Sources that may now hold what the vanished `locator` held. Each is then verified."""
