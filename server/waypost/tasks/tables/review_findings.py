"""The places that a person's review found fault with, each as it was judged when it was given."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from waypost.tasks.store import Store


@dataclass(frozen=True)
class ReviewFinding:
    locator: str
    cause: str
    """`missing` or `overload`."""
    reason: str


def set_findings(store: Store, task_id: str, findings: Iterable[ReviewFinding]) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM review_findings WHERE task = ?", (task_id,))
        rows = [(task_id, *astuple(each)) for each in findings]
        db.executemany("INSERT OR REPLACE INTO review_findings VALUES (?, ?, ?, ?)", rows)


def findings_of(store: Store, task_id: str) -> list[ReviewFinding]:
    sql = "SELECT locator, cause, reason FROM review_findings WHERE task = ? ORDER BY rowid"
    return [ReviewFinding(*row) for row in store.rows(sql, task_id)]
