"""Who is calling: what they may see, and whose tasks are theirs."""

from dataclasses import dataclass

from waypost.model.scope import EVERYTHING, Scope


@dataclass(frozen=True)
class Caller:
    scope: Scope = EVERYTHING
    user: str = ""
    """Whose tasks and memory these are. Empty for the local user."""
    client: str = ""
    """The name that the MCP client gives itself."""
    why: str = ""
    """The reason given for this call."""
    task: str = ""
    """The id of the task that the call belongs to, if any."""
    worker: str = ""
    """The id of the worker that calls. Empty for a lead."""
    allowance: int = 0
    """All the tokens that this worker may be served."""
    worker_token: str | None = None
    """Set if the connection serves only workers: the token that it is bound to, or empty if each call brings one."""
    footer: str = ""
    """A line that the transport adds to each reply, and that the budget must leave room for."""

    @property
    def audience(self) -> str:
        """The label under which a confined caller's tasks and memories are stored. Empty for any other caller."""
        return self.scope.label if self.scope.confined else ""
