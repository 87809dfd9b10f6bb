"""Tells what came in through HEAD from what was committed here, by git's log of where HEAD has been."""

from dataclasses import dataclass

from waypost.access.git import Git
from waypost.model.errors import Unavailable

# More moves than a task sees. Past them, all that is new counts as having arrived.
_MAX_MOVES = 500


@dataclass(frozen=True)
class Move:
    old: str
    new: str
    local: bool
    """Commits made in this worktree, as against a pull, merge, rebase, reset or checkout."""


def moves(git: Git, old: str, new: str) -> list[Move]:
    """How HEAD got from one commit to the other. Neighbours of one sort are joined: a rebase is its net effect."""
    if old == new:
        return []
    try:
        shape = ("-z", "--format=%H%x01%ae%x01%ge%x01%gs")
        listed = git.run("log", "--walk-reflogs", f"-n{_MAX_MOVES}", *shape, "HEAD", "--")
    except Unavailable:
        listed = b""
    rows = [row.split("\x01", 3) for row in listed.decode(errors="replace").split("\0") if row]
    commits = [row[0] for row in rows]
    if commits[:1] != [new] or (old and old not in commits):
        return [Move(old, new, local=False)]
    found: list[Move] = []
    for commit, author, committer, action in reversed(rows[: commits.index(old)] if old else rows):
        local = action.startswith(("commit:", "commit (amend):", "commit (initial):")) and author == committer
        # Leaving a side branch and merging it has no net effect on HEAD, yet its content has arrived on this one.
        merges_side_branch = bool(found) and action.startswith(("merge ", "pull")) and commit == found[-1].old
        if found and found[-1].local == local and not (merges_side_branch and action.endswith("Fast-forward")):
            found[-1] = Move(found[-1].old, commit, local)
        else:
            found.append(Move(found[-1].new if found else old, commit, local))
    return [move for move in found if move.old != move.new]
