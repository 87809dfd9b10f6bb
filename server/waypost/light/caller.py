"""Who is calling: what they may see, and what they have been served."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from waypost.light.ledger import Ledger
from waypost.model.evidence import Evidence, Freshness, Passage
from waypost.model.scope import EVERYTHING, Scope


class Escort:
    """Goes with one call. On the light path it lets everything through; a task has its own."""

    def admit(self, passage: Passage, freshness: Freshness | None = None) -> str:
        """A warning for the reply, or nothing. Raises to withhold the passage."""
        return ""

    def deliver(self, evidence: Sequence[Evidence]) -> None:
        """Told all that the reply holds."""

    def has_edited(self, path: str) -> bool:
        """Whether a change to this file is the caller's own, and so no news to it."""
        return False


@dataclass(frozen=True)
class Caller:
    scope: Scope = EVERYTHING
    ledger: Ledger = field(default_factory=Ledger)
    client: str = ""
    """The name that the MCP client gives itself."""
    why: str = ""
    """The reason given for this call."""
    user: str = ""
    """Whose tasks and memory these are. Empty for the local user."""
    escort: Escort = field(default_factory=Escort)
    worker_token: str | None = None
    """Set if the connection serves only workers: the token that it is bound to, or empty if each call brings one."""
    footer: str = ""
    """A line that the transport adds to each reply, and that the budget must leave room for."""
