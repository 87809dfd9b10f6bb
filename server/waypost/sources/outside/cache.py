"""Keeps masked copies of items, and rate limits, on disk for every process. A file that cannot be used is a miss."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from waypost.config.state import cache_dir, replace_file
from waypost.sources.outside.item import Item, Part

# Thousands of tickets. Those that were confirmed longest ago go first.
MAX_CACHE_BYTES = 64 * 1024 * 1024

Conditions = dict[str, dict[str, str]]
"""For each URL, the header that asks whether it has changed; none where the service gave nothing to ask by."""


@dataclass(frozen=True)
class Copy:
    item: Item
    conditions: Conditions
    signed_in: bool
    confirmed_at: float


def load(key: str) -> Copy | None:
    file = _file(key)
    try:
        saved = json.loads(file.read_bytes())
        fields = saved["item"]
        comments = None if fields["comments"] is None else _parts(fields["comments"])
        typed = {"facts": tuple(fields["facts"]), "parts": _parts(fields["parts"]), "comments": comments}
        return Copy(Item(**fields | typed), saved["conditions"], saved["signed_in"], file.stat().st_mtime)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save(key: str, copy: Copy) -> None:
    _write(_file(key), {"item": asdict(copy.item), "conditions": copy.conditions, "signed_in": copy.signed_in})
    with suppress(OSError):
        _prune(_file(key).parent)


def confirm(key: str) -> None:
    with suppress(OSError):
        os.utime(_file(key))


def drop(key: str) -> None:
    with suppress(OSError):
        _file(key).unlink()


def pause(limit: str, until: float) -> None:
    _write(_file(f"pause {limit}"), until)


def paused_until(limit: str) -> float:
    try:
        return float(_file(f"pause {limit}").read_bytes())
    except (OSError, ValueError):
        return 0.0


def age(copy: Copy) -> float:
    return time.time() - copy.confirmed_at


def _parts(saved: list[dict[str, Any]]) -> tuple[Part, ...]:
    return tuple(Part(each["name"], each["title"], each["text"], tuple(each["paths"])) for each in saved)


def _file(key: str) -> Path:
    return cache_dir() / "outside" / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}.json"


def _write(file: Path, value: object) -> None:
    with suppress(OSError):
        replace_file(file, json.dumps(value).encode())


def _prune(folder: Path) -> None:
    total = 0
    for status, file in sorted(((each.stat(), each) for each in folder.iterdir()), key=lambda e: -e[0].st_mtime):
        total += status.st_size
        if total > MAX_CACHE_BYTES:
            file.unlink()
