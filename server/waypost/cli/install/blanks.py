"""Tells the user's empty folders and settings files from those that an install made, which its removal deletes."""

import contextlib
from itertools import takewhile
from pathlib import Path

from waypost.config.state import read_record, write_record

_KIND = "blank"


def note_blank(path: Path, text: str = "") -> None:
    """Records that the user had this folder, or this file with this text, and nothing in it."""
    # An empty folder is not worth a failed install.
    with contextlib.suppress(OSError):
        write_record(_KIND, path.resolve(), {"text": text})


def blank_text(path: Path) -> str | None:
    """The text that `note_blank` recorded, or None."""
    text = read_record(_KIND, path.resolve()).get("text")
    return text if isinstance(text, str) else None


def note_new(file: Path, top: Path) -> None:
    """Before a file is made below `top`: notes an empty folder that it will fill, and forgets what has since gone."""
    with contextlib.suppress(OSError):
        for path in _up_to(top, file):
            if path.exists():
                if not any(path.iterdir()):
                    note_blank(path)
                return
            if blank_text(path) is not None:
                write_record(_KIND, path.resolve(), {})


def prune(folder: Path, top: Path) -> None:
    """Removes a folder and those above it, up to the first that holds anything, was the user's, or is `top`."""
    with contextlib.suppress(OSError):
        for each in takewhile(lambda path: blank_text(path) is None, _up_to(top, folder)):
            each.rmdir()


def _up_to(top: Path, path: Path) -> list[Path]:
    return list(takewhile(lambda each: each != top, (path, *path.parents)))
