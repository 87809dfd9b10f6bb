"""Small JSON records about a path, kept in the user's data folder, where no repository can write."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from waypost.config.state import data_dir, replace_file, root_key


def read_record(kind: str, subject: Path) -> dict[str, Any]:
    """The record, or an empty one if it is missing or damaged."""
    try:
        record = json.loads(_file(kind, subject).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(kind: str, subject: Path, record: Mapping[str, Any]) -> None:
    replace_file(_file(kind, subject), json.dumps(record, indent=1).encode())


def _file(kind: str, subject: Path) -> Path:
    return data_dir() / kind / f"{root_key(subject)}.json"
