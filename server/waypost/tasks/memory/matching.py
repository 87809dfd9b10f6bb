"""Finds the episodes that share a failure's cause."""

from collections.abc import Iterable

from waypost.tasks.commands import command_line
from waypost.tasks.memory.causes import LIKENESSES, Cause, likeness, of_output
from waypost.tasks.memory.records import Memory
from waypost.tasks.store import Store
from waypost.tasks.tables.memories import memories_of
from waypost.tasks.tables.runs import Run


def alike(cause: Cause, memories: Iterable[Memory]) -> list[tuple[Memory, str]]:
    """Each with what it shares. The surest first, then those that were solved, then in the order given."""
    found = [(each, how) for each in memories if each.kind == "episode" and (how := likeness(cause, each.cause))]
    return sorted(found, key=lambda pair: (LIKENESSES.index(pair[1]), not pair[0].worked))


def pointer_for(store: Store, run: Run, output: str) -> str:
    """For the shell in which a run has just failed, where the agent looks first. It names a memory and no more."""
    found = alike(of_output(command_line(run.argv), output), memories_of(store, owner="", audience=""))
    return next((f"An earlier task met {how}: read {each.locator}." for each, how in found), "")
