"""Reads a user's file, and replaces it in one step with its encoding, line ends, mode, owner and links kept."""

import codecs
import contextlib
import json
import os
import secrets
import stat
import sys
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from waypost.model.errors import Invalid, Stale, Unavailable

# Each of these codecs keeps the byte order mark in the text, where the file had one.
UTF_16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
MARK = "\ufeff"


@dataclass(frozen=True)
class UserFile:
    """A file as it was when it was read. `content` is None where there was none."""

    path: Path
    content: bytes | None

    @classmethod
    def read(cls, path: Path) -> "UserFile":
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise Invalid(f"{path} is not a regular file, so nothing was changed. Move it away and run this again.")
            return cls(path, path.read_bytes())
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise Unavailable(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from None

    @property
    def encoding(self) -> str:
        return UTF_16_MARKS.get((self.content or b"")[:2], "utf-8")

    @property
    def mark(self) -> str:
        return MARK if self._decoded.startswith(MARK) else ""

    @property
    def text(self) -> str:
        """The text with no byte order mark, and with LF for CRLF where every line ends so."""
        text = self._decoded.removeprefix(MARK)
        return text.replace("\r\n", "\n") if self._is_crlf else text

    @property
    def _decoded(self) -> str:
        # Bytes that are not UTF-8, such as a comment saved in a code page, are written back as they were.
        try:
            return (self.content or b"").decode(self.encoding, "surrogateescape")
        except UnicodeDecodeError:
            raise Invalid(f"{self.path} is damaged UTF-16, so nothing was changed. Save it again as UTF-8.") from None

    @property
    def _is_crlf(self) -> bool:
        return 0 < self._decoded.count("\r\n") == self._decoded.count("\n")

    def check_writable(self) -> None:
        """Refuses a read-only file, which a rename would replace although someone protected it on purpose."""
        if self.content is not None and not self.path.stat().st_mode & stat.S_IWUSR:
            raise Unavailable(f"{self.path} is read-only, so nothing was changed. Make it writable and run this again.")

    def replace(self, text: str | None, *, private: bool) -> None:
        """Writes `text`, or for None deletes the file. A new file that is `private` is for its owner's eyes alone."""
        if UserFile.read(self.path) != self:
            raise Stale(f"Another program changed {self.path} just now, so it was left alone. Run this again.")
        try:
            if text is None:
                self.path.unlink()
            else:
                _write(self.path.resolve(), self._encode(text), 0o600 if private else 0o666)
        except OSError as error:
            raise Unavailable(f"Cannot write {self.path}: {error.strerror}. It is as it was.") from None

    def _encode(self, text: str) -> bytes:
        ended = text.replace("\n", "\r\n") if self._is_crlf else text
        return (self.mark + ended).encode(self.encoding, "surrogateescape")


def _write(path: Path, content: bytes, new_mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    # Until it has the old file's mode, the copy must not show that file's credentials to others.
    mode = 0o600 if old else new_mode
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old:
            if sys.platform != "win32":
                with contextlib.suppress(PermissionError):
                    os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Quirk(Enum):
    """A way of saving a file that some client cannot read. Each value is the remedy."""

    UTF_16 = "save it as UTF-8"
    BYTE_ORDER_MARK = "save it as UTF-8 with no byte order mark"
    LOOSE_JSON = "take out its comments and trailing commas"


def quirks_of(file: UserFile, text: str) -> set[Quirk]:
    """Returns the quirks that the file has once it holds `text`."""
    quirks = set()
    if file.mark:
        quirks.add(Quirk.BYTE_ORDER_MARK if file.encoding == "utf-8" else Quirk.UTF_16)
    if file.path.suffix == ".json":
        try:
            json.loads(text)
        except ValueError:
            quirks.add(Quirk.LOOSE_JSON)
    return quirks
