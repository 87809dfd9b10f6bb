"""What one process has worked out about a folder, kept in the cache so that the next command need not."""

import marshal
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from waypost.config.state import cache_dir, replace_file, root_key
from waypost.model.stamps import stamp_at


def read_kept(folder: Path, name: str, grounds: object) -> Any:
    """The value, or None unless this installation kept it on the same `grounds`, and it is undamaged."""
    with suppress(OSError):
        data = _file(folder, name).read_bytes()
        if data[:8] == _checksum(data[8:], grounds):
            return marshal.loads(data[8:])
    return None


def write_kept(folder: Path, name: str, grounds: object, value: Any) -> None:
    """Keeps a value of built-in types, where the cache can be written."""
    with suppress(OSError, ValueError):
        data = marshal.dumps(value)
        replace_file(_file(folder, name), _checksum(data, grounds) + data)


def _file(folder: Path, name: str) -> Path:
    # Among the indexes, whose folders are removed once they have long been unused.
    return cache_dir() / "index" / root_key(folder) / name


def _checksum(data: bytes, grounds: object) -> bytes:
    return xxhash.xxh3_64_digest(ascii((stamp_at(__file__), grounds)).encode() + data)
