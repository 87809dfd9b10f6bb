"""The failing tests that a user has accepted. Each is remembered for the repository until it passes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from waypost.tasks.store.database import Store


@dataclass(frozen=True)
class Waiver:
    owner: str
    test: str
    command: str
    """The one in which it failed."""
    runner: str
    ran: int
    """How many tests that command ran."""
    task: str
    at: float
    via: str
    """How the user's yes came."""


def add_waivers(store: Store, waivers: Iterable[Waiver]) -> None:
    rows = [(each.owner, each.test, json.dumps(asdict(each))) for each in waivers]
    with store.writing() as db:
        db.executemany("INSERT INTO waivers (owner, test, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)


def waivers_of(store: Store, owner: str | None) -> list[Waiver]:
    """One user's waivers, or with None everybody's, oldest first."""
    found = (Waiver(**json.loads(row[0])) for row in store.rows("SELECT body FROM waivers ORDER BY rowid"))
    return [each for each in found if owner in (None, each.owner)]


def remove_waivers(store: Store, waivers: Iterable[Waiver]) -> None:
    with store.writing() as db:
        db.executemany(
            "DELETE FROM waivers WHERE owner = ? AND test = ?", [(each.owner, each.test) for each in waivers]
        )
