"""Tells whether this checkout is behind a task, where several checkouts share a store."""

import socket
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from waypost.access.git import Git, GitRefused
from waypost.model.errors import Unavailable
from waypost.model.text import SHORT_VERSION, version_of
from waypost.sources.repo import Repo, Repos
from waypost.tasks.model import Task
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import states_of


class Sighting(NamedTuple):
    """The commit of one repository at which a task was last served."""

    head: str
    committed_at: float
    """Where that is not known, the latest time that it can be."""
    checkout: str = ""
    """Which checkout that was: a hash, which others only compare with their own."""


def lag_of(store: Store, repos: Repos, task: Task) -> str:
    """The sentence that says how this checkout is behind the task, or nothing."""
    return _lag(repos, _sightings(store, task)) if store.shared else ""


def follow(store: Store, repos: Repos, task: Task) -> str:
    """The same. If it is not behind, the task has from now on been served at this checkout's commits."""
    if not store.shared:
        return ""
    seen = _sightings(store, task)
    if lag := _lag(repos, seen):
        return lag
    for repo in repos.all():
        head, last = repo.git.head().commit, seen.get(repo.name)
        if head and last and (last.head != head or not last.checkout):
            # Another checkout may have taken the task further meanwhile.
            sql = """
                INSERT INTO sightings (task, repo, head, committed_at, checkout, at)
                SELECT id, ?, ?, ?, ?, ? FROM tasks WHERE id = ?
                ON CONFLICT (task, repo) DO UPDATE SET head = excluded.head, committed_at = excluded.committed_at,
                    checkout = excluded.checkout, at = excluded.at
                WHERE sightings.head = ?
            """
            row = (repo.name, head, _committed_at(repo.root, head), _checkout(repo.root), time.time())
            with store.writing() as db:
                db.execute(sql, (*row, task.id, last.head))
    return ""


def is_behind_others(store: Store, root: Path) -> bool:
    """Whether this checkout is behind the commit to which any task last came."""
    sql = "SELECT head, committed_at, checkout FROM sightings WHERE repo = '' ORDER BY at DESC LIMIT 1"
    return any(_is_behind(root, Sighting(*row)) for row in store.rows(sql))


def refusal(lag: str) -> Unavailable:
    return Unavailable(
        f"{lag} It does not judge the task, and nothing was recorded. Try again shortly, or ask its admin to run: "
        "git pull"
    )


def _sightings(store: Store, task: Task) -> dict[str, Sighting]:
    rows = store.rows("SELECT repo, head, committed_at, checkout FROM sightings WHERE task = ?", task.id)
    if rows:
        return {repo: Sighting(*rest) for repo, *rest in rows}
    # The task has only just begun, or was copied from a store of one checkout.
    states = list(states_of(store, task.id).values())
    return {name: Sighting(tree.head, task.updated_at) for state in states[-1:] for name, tree in state.trees.items()}


def _lag(repos: Repos, seen: dict[str, Sighting]) -> str:
    lagging = (each for each in repos.all() if each.name in seen and _is_behind(each.root, seen[each.name]))
    return next((_worded(each, seen[each.name]) for each in lagging), "")


def _worded(repo: Repo, sighting: Sighting) -> str:
    # A confined caller may not know of the other repositories.
    if repo.name:
        return "This server's checkout is behind the one that last served the task."
    own, theirs = (each[:SHORT_VERSION] or "no commit" for each in (repo.git.head().commit, sighting.head))
    return f"This server's checkout ({own}) is behind the task, which was served at {theirs}."


def _is_behind(root: Path, sighting: Sighting) -> bool:
    """A checkout that itself went back is not behind: that is a change like any other."""
    git = Git(root)
    head = git.head().commit
    if sighting.head in ("", head) or sighting.checkout == _checkout(root):
        return False
    if not head or _contains(git, sighting.head, head):
        return True
    if _contains(git, head, sighting.head):
        return False
    # The commit has not been fetched, or history was rewritten, or the clone is shallow. The later commit leads.
    return _committed_at(root, head) <= (_committed_at(root, sighting.head) or sighting.committed_at)


def _contains(git: Git, commit: str, ancestor: str) -> bool:
    try:
        git.run("merge-base", "--is-ancestor", "--end-of-options", ancestor, commit)
    except GitRefused:
        return False
    return True


def _committed_at(root: Path, commit: str) -> int:
    try:
        return int(Git(root).run("log", "-1", "--format=%ct", "--end-of-options", commit, "--"))
    except GitRefused:
        return 0


@lru_cache(maxsize=64)
def _checkout(root: Path) -> str:
    return version_of(ascii((socket.gethostname(), root)))
