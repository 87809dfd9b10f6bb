"""Finds the files that git stores through a filter, such as git-lfs or git-crypt, so that a blob is not their text."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from waypost.access.git import Git
from waypost.sources.commits import blob_sizes

# A row of `ls-files --stage --debug -z`: the blob, the name, and the size that the file had on disk.
_INDEXED = re.compile(r"[0-7]{6} ([0-9a-f]+) \d\t([^\0]*)\0[^\0]*?  size: (\d+)")


class Filter(NamedTuple):
    is_run: bool
    """It is the user's, so git has run it and knows whether the file changed."""
    may_keep_text: bool
    """When the file was last added, its blob was as long as it was."""


def filters_of(git: Git, names: Collection[str]) -> dict[str, Filter]:
    """The filter of each of these tracked files that has one, by its name below git's folder."""
    if not names:
        return {}
    asked = os.fsencode("".join(f"{name}\0" for name in names))
    fields = os.fsdecode(git.run("check-attr", "-z", "--stdin", "filter", input=asked)).split("\0")
    drivers = {name: driver for name, driver in zip(fields[::3], fields[2::3], strict=False) if driver != "unspecified"}
    settings = git.filter_settings() if drivers else {}
    own = {
        name: [settings[key] for key in (f"filter.{driver}.clean", f"filter.{driver}.process") if key in settings]
        for name, driver in drivers.items()
    }
    if not any(own.values()):
        return {}
    listed = os.fsdecode(git.run("ls-files", "--stage", "--debug", "-z"))
    indexed = {name: (blob, int(size)) for blob, name, size in _INDEXED.findall(listed) if own.get(name)}
    sizes = blob_sizes(git, {blob for blob, _ in indexed.values()})
    kept = {name for name, (blob, size) in indexed.items() if sizes.get(blob) == size}
    return {name: Filter(not any(found), name in kept) for name, found in own.items() if found}
