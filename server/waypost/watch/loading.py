"""Reads a watched file as masked text, and finds the hits in a search's output."""

import os
import re
import stat
import zlib
from typing import NamedTuple

from waypost.model.stamps import MISSING, is_racy, stamp_of
from waypost.watch.actions import Search

MAX_FILE_BYTES = 512 * 1024
ABSENT = -1
"""The checksum of a file that does not exist."""

# A search that hits more files than this is a survey, and only its first are remembered.
_SEARCHED_FILES, _SEARCHED_ROWS = 8, 400
_CONFIG_NAMES = ("waypost.yaml", "waypost.yml")


class State(NamedTuple):
    stamp: int | None
    checksum: int
    data: bytes
    """Empty for a file that is too large."""


def path_below(root: str, file: str) -> str:
    """The file's real path as results spell it; or nothing, if it is not one of the root's own."""
    try:
        real, prefix = os.path.realpath(file), os.path.join(root, "")
        path = real[len(prefix) :].replace(os.sep, "/") if real.startswith(prefix) else ""
        return path if path.isprintable() and ".git" not in path.split("/") and not os.path.isdir(real) else ""
    except (OSError, ValueError):
        return ""


def stamp_now(file: str) -> int | None:
    try:
        status = os.lstat(file)
    except OSError:
        return MISSING
    return None if is_racy(status) else stamp_of(status)


def state_of(file: str) -> State:
    stamp = stamp_now(file)
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return State(stamp, stamp_of(status) & 0xFFFFFFFF, b"")
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES)
    except OSError:
        return State(stamp, ABSENT, b"")
    return State(stamp, zlib.crc32(data), data)


def text_of(root: str, path: str, data: bytes) -> str:
    """The text as the gate would serve it. It is empty for a file that is binary, secret or denied."""
    from waypost.access.masking import mask
    from waypost.access.secrets import is_secret

    if not data or is_secret(path) or _is_denied(root, path):
        return ""
    if data.isascii() and b"\r" not in data and b"\0" not in data and not path.lower().endswith(".ipynb"):
        return mask(data.decode())
    from waypost.access.loading import document_from
    from waypost.model.errors import WaypostError

    try:
        return document_from(path, data).text
    except WaypostError:
        return ""


def _is_denied(root: str, path: str) -> bool:
    """Whether a config hides the path. Parsing one is slow, so that is done only where one may."""
    folder, texts = os.path.join(root, path), []
    while folder != (folder := os.path.dirname(folder)):
        texts += [
            state_of(os.path.realpath(file)).data
            for name in _CONFIG_NAMES
            if os.path.isfile(file := f"{folder}/{name}")
        ]
    if not any(b"deny" in text or b"secrets" in text or b"\0" in text for text in texts):
        return False
    from pathlib import Path

    from waypost.access.gate import Gate
    from waypost.config.loading import Configs

    configs = Configs(Path(root))
    return Gate(Path(root), configs).hides(path, configs.at(path))


def hits_in(output: str, search: Search) -> dict[str, list[tuple[int, str]]]:
    """Each file's hits, as a line's number and text. The number is 0 where the output gives none."""
    hits: dict[str, list[tuple[int, str]]] = {}
    files = [each for each in search.files if os.path.isfile(each)]
    current = files[0] if len(files) == 1 else ""
    for row in output.split("\n", _SEARCHED_ROWS)[:_SEARCHED_ROWS]:
        name, colon, rest = row.removeprefix("File: ").partition(":")
        named = os.path.join(search.folder, name) if 0 < len(name) < 300 and not name.isdigit() else ""
        if named and os.path.isfile(named):
            # Without a colon it is a heading, and the hits follow.
            file, row, current = named, rest, current if colon else named
        else:
            file = current
        if file and row.strip() and (file in hits or len(hits) < _SEARCHED_FILES):
            numbered = re.match(r"L?(\d{1,9})[:-](.*)", row)
            hits.setdefault(file, []).append((int(numbered[1]), numbered[2]) if numbered else (0, row))
    return hits
