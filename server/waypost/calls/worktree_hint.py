"""Points from an empty answer to the linked worktrees that have changes, since the agent may have moved into one."""

from contextlib import suppress
from pathlib import Path

from waypost.access.git import Git
from waypost.calls.results import ReadResult, Result, SearchResult
from waypost.model.errors import WaypostError
from waypost.render.fence import inline
from waypost.replies.reader import Reader

_MAX_ASKED, _MAX_NAMED, _GIT_SECONDS = 6, 3, 2


def worktree_hint(reader: Reader, result: Result | None) -> str:
    """The line for a miss, which is `None`, or for an empty search or diff."""
    if not (result is None or _is_empty(result)) or not (worktrees := reader.repos.worktrees()):
        return ""
    head = reader.repos.main.git.head().commit
    latest = sorted(worktrees.items(), key=lambda each: -_last_used(each[1]))[:_MAX_ASKED]
    names = [f"repo:{name}/" for name, root in latest if _has_changes(Git(root), head)][:_MAX_NAMED]
    advice = f"If you work there, begin paths or domain with {inline(names)}"
    return f"Another worktree has changes, and was not looked at. {advice}" if names else ""


def _is_empty(result: Result) -> bool:
    """Whether the whole answer is nothing, so that it has room for the line."""
    if isinstance(result, SearchResult):
        return not (result.total or result.also or "repo:" in result.query or "dep:" in result.query)
    pieces = result.evidence if isinstance(result, ReadResult) else ()
    return bool(pieces) and all("no changes" in each.flags and "repo:" not in each.locator for each in pieces)


def _last_used(root: Path) -> float:
    with suppress(OSError):
        return (Git(root).directory() or root).stat().st_mtime
    return 0


def _has_changes(git: Git, head: str) -> bool:
    """Whether it has files that are not committed, or commits that this checkout lacks."""
    with suppress(WaypostError):
        if git.run("status", "--porcelain", "--", ".", timeout=_GIT_SECONDS):
            return True
        return bool(head and git.run("rev-list", "-n1", "HEAD", f"^{head}", "--", timeout=_GIT_SECONDS))
    return False
