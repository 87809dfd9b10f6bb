"""Tells the project's own folders from vendored and ignored ones, and walks a bounded part of them."""

import os
import posixpath
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from waypost.config.loading import CONFIG_NAMES
from waypost.guide.look import Look, by_stat, folders_above, listing
from waypost.index.generated import generated_path
from waypost.index.ignoring import IGNORE_FILE, NEVER_SOURCE
from waypost.model.errors import Unavailable

_ATTRIBUTES = ".gitattributes"


@by_stat
def is_own(look: Look, folder: str) -> bool:
    """Whether the folder holds the project's own files. Git may ignore a file in it: CLAUDE.local.md usually is."""
    if not folder:
        return True
    parent, name = posixpath.split(folder)
    if name in NEVER_SOURCE or generated_path(f"{name}/") or not is_own(look, parent):
        return False
    inside = f"{folder}/"
    if look.config(inside).ignores(folder) or look.repo.gate.hides(folder, look.config(inside)):
        return False
    return name in _unignored(look, parent) or _holds_tracked_files(look, folder)


@by_stat
def is_own_package(look: Look, folder: str) -> bool:
    """Whether a config file in this folder may declare rules."""
    return not folder or (is_own(look, folder) and not is_marked_vendored(look, f"{folder}/{CONFIG_NAMES[0]}"))


def is_marked_vendored(look: Look, path: str) -> bool:
    """Whether `.gitattributes` gives the file `linguist-vendored`."""
    if not any(_marks_vendored(look, posixpath.join(folder, _ATTRIBUTES)) for folder in folders_above(path)):
        return False
    try:
        return look.repo.git.run("check-attr", "-z", "linguist-vendored", "--", path).endswith(
            (b"\0set\0", b"\0true\0")
        )
    except Unavailable:
        return False


def walk(look: Look, top: str, wanted: Callable[[str], bool], limit: int) -> tuple[list[str], bool]:
    """The project's wanted files below `top`, shallowest first, and whether `limit` files and folders held them all."""
    files: list[str] = []
    pending, entered = deque([top]), 0
    while pending and entered + len(files) < limit:
        folder = pending.popleft()
        entered += 1
        if is_own(look, folder):
            found = listing(look, folder)
            files += filter(wanted, (posixpath.join(folder, name) for name in sorted(found.files)))
            pending += (posixpath.join(folder, name) for name in sorted(found.folders))
    return files[:limit], not pending and len(files) <= limit


@by_stat
def _unignored(look: Look, folder: str) -> frozenset[str]:
    import rignore

    look.status(folder)
    look.status(".git/info/exclude")
    for above in folders_above(posixpath.join(folder, IGNORE_FILE)):
        look.status(posixpath.join(above, IGNORE_FILE))
    in_git = look.repo.git.available
    entries = rignore.walk(
        look.repo.root / folder,
        max_depth=1,
        ignore_hidden=False,
        read_ignore_files=False,
        read_global_git_ignore=in_git,
        require_git=in_git,
    )
    try:
        return frozenset(entry.name for entry in entries)
    except OSError:
        return listing(look, folder).folders


def _holds_tracked_files(look: Look, folder: str) -> bool:
    """What is tracked is the project's, whatever the ignore files say."""
    directory = look.repo.git.directory()
    if directory is None:
        return False
    # On Windows no relative path leads to a worktree's git folder on another drive.
    with suppress(ValueError):
        look.status(os.path.relpath(directory / "index", look.repo.root))
    try:
        return bool(look.repo.git.run("ls-files", "-z", "--", folder))
    except Unavailable:
        return False


@by_stat
def _marks_vendored(look: Look, path: str) -> bool:
    document = look.read(path)
    return document is not None and "linguist-vendored" in document.text
