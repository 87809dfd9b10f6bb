"""Asks whether git will answer for this repository."""

import re
from collections.abc import Iterator

from waypost.access.git import OLDEST_VERSION, Git
from waypost.model.errors import Unavailable


def git_problems(git: Git) -> Iterator[str]:
    """What keeps diffs and history from being read. A folder that is not git's has none."""
    if git.directory() is None:
        return
    try:
        version = tuple(map(int, re.findall(rb"\d+", git.run("version"))[:2]))
        if version and version < OLDEST_VERSION:
            found, needed = (".".join(map(str, each)) for each in (version, OLDEST_VERSION))
            yield f"Git {found} is too old for diffs and history. Install {needed} or later."
        else:
            git.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules", "--", ".")
    except Unavailable as error:
        yield error.message
