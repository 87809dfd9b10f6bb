"""A listing as one short-lived process leaves it to the next, which then opens only the folders that have changed."""

import sys
from pathlib import Path
from typing import NamedTuple

from waypost.access import secrets
from waypost.config.kept import read_kept, write_kept
from waypost.index.files.inotify import why_not_local
from waypost.model.stamps import stamp_at


class KeptListing(NamedTuple):
    config_key: str
    config_files: set[str]
    folders: dict[str, tuple[bool, int, dict[str, None]]]
    """Outermost first: whether each holds a `.git`, its stamp, and its members."""
    files: set[str]
    left_out: dict[str, dict[str, str]]
    rules: dict[str, tuple[list[str], set[str]]]
    """For each repository, the files outside the listing that it was judged by, and its tracked paths."""
    ignore_files: dict[str, bytes | None]
    stamps: dict[str, int]


def can_be_kept(root: Path) -> bool:
    """Whether a folder's stamp surely changes with its names. On FAT and some mounts it does not."""
    return sys.platform == "darwin" or not why_not_local(root)


def keep_listing(root: Path, listing: KeptListing) -> None:
    write_kept(root, "listing", stamp_at(secrets.__file__), tuple(listing))


def kept_listing(root: Path) -> KeptListing | None:
    """None too if the names that count as secret may have changed since."""
    kept = read_kept(root, "listing", stamp_at(secrets.__file__))
    return KeptListing(*kept) if kept else None
