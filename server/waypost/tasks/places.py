"""Turns the paths that a task keeps into locators, and compares places."""

from collections.abc import Sequence

from waypost.model.evidence import Passage
from waypost.model.locator import Lines, Locator, escape, printed, unqualified


def file_of(path: str) -> Locator:
    """The locator of a path as results spell it."""
    repo, inside = unqualified(path)
    return Locator(inside or ".", repo=repo)


def unread_file(path: str) -> Passage:
    """A file as far as its path tells of it, which is enough to hit a rule or a risk."""
    return Passage(file_of(path), "", "code", "source")


def diff_heading(path: str) -> str:
    """How a diff opens its part on this file."""
    return f"=== {printed(file_of(path).target)} "


def old_file(file: Locator, commit: str) -> Locator:
    """The same file or named span in a commit."""
    target = f"{commit}:{escape(file.target)}" + (f"?repo={file.repo}" if file.repo else "")
    return Locator(target, "git", name=file.name, pick=file.pick)


def overlap(ours: Sequence[Lines], theirs: Sequence[Lines]) -> bool:
    return any(one.start <= other.end and other.start <= one.end for one in ours for other in theirs)
