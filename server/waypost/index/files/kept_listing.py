"""A listing as one short-lived process leaves it to the next, which then opens only the folders that have changed."""

import marshal
import sys
from pathlib import Path
from typing import NamedTuple

from waypost.access import secrets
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


def pack_listing(listing: KeptListing) -> bytes:
    return _installation() + marshal.dumps(tuple(listing))


def unpack_listing(data: bytes) -> KeptListing | None:
    """Returns None for what another installation kept, which may hide other names."""
    mark = _installation()
    return KeptListing(*marshal.loads(data[len(mark) :])) if data.startswith(mark) else None


def _installation() -> bytes:
    return stamp_at(secrets.__file__).to_bytes(8, signed=True)
