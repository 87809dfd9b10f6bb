"""Where Waypost keeps its own files: never in a repository."""

import os
import tempfile
from pathlib import Path

import platformdirs

from waypost.model.text import version_of


def cache_dir() -> Path:
    """For what can be rebuilt. It may not exist yet."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path("waypost", appauthor=False)


def data_dir() -> Path:
    """For what the user would miss. It may not exist yet."""
    home = _home()
    return home / "data" if home else platformdirs.user_data_path("waypost", appauthor=False)


def root_key(root: Path) -> str:
    """A folder name that is this root's alone."""
    name = "".join(char if char.isascii() and char.isalnum() else "-" for char in root.name)[:32]
    return f"{name}-{version_of(ascii(os.path.normcase(root)))}"


def replace_file(file: Path, content: bytes) -> None:
    """Other processes see the old content or the new, never a part. Only this user may read it."""
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    handle, draft = tempfile.mkstemp(dir=file.parent, suffix=".tmp")
    try:
        with open(handle, "wb") as stream:
            stream.write(content)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)


def _home() -> Path | None:
    home = os.environ.get("WAYPOST_HOME")
    return Path(home).expanduser().absolute() if home else None
