"""Reads one file from disk as a masked document."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from waypost.access.masking import mask
from waypost.model.encoding import SNIFF_BYTES, decode, reads_as_text
from waypost.model.errors import Denied, Invalid, NoSuchPath, TooLarge, Unavailable
from waypost.model.file_class import classify
from waypost.model.notebook import readable
from waypost.model.text import MASK, Document, version_of

# Raised whenever decoding or masking changes, because the index vouches for texts by their version.
FORMAT = 3
# Past any file that people write or read by line, and still decoded and masked in about a second.
MAX_FILE_BYTES = 32 * 1024 * 1024
_MAX_CACHED_BYTES = 256 * 1024

# Without O_NONBLOCK, opening a named pipe would wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL, errno.EISDIR, errno.ENXIO)


def missing() -> NoSuchPath:
    """The one answer for a path that does not exist, or that a confined caller may not know of."""
    return NoSuchPath("No such file or folder. Search with mode=files, or read . for the map.")


def load_document(
    root: Path, path: str, known: str | None = None, *, binary: bool | None = None, keep: bool = False
) -> Document:
    """The file's document, with no check of who may see it. A symlink is not followed.

    `binary` overrules the guess. `keep` is for a file that is likely to be opened again soon.
    """
    data = read_bytes(os.path.join(root, path))
    if binary:
        raise Invalid("files.binary in waypost.yaml says that the file is binary, and only text is served.")
    if keep and binary is None and len(data) <= _MAX_CACHED_BYTES:
        return _recent(path, data, known)
    return document_from(path, data, known, is_text=binary is False)


@lru_cache(maxsize=16)
def _recent(path: str, data: bytes, known: str | None) -> Document:
    """Caches documents by their bytes, since a call often opens one file for several spans."""
    return document_from(path, data, known)


def document_from(path: str, data: bytes, known: str | None = None, *, is_text: bool = False) -> Document:
    """Decodes and masks a file's bytes. Text that still has the `known` version needs no masking."""
    text, flags = decode(data, is_text=is_text or _is_source_with_nuls(path, data))
    if path.lower().endswith(".ipynb"):
        cells = readable(text)
        text, flags = (text, (*flags, "not a valid notebook, shown as saved")) if cells is None else (cells, flags)
    written = _lines_with_mask(text)
    if written:
        flags = (*flags, f"the file itself holds the text {MASK}, first on line {written[0]}")
    if known and version_of(text) == known:
        return Document(path, text, known, flags, written)
    text = mask(text)
    return Document(path, text, version_of(text), flags, written)


def _is_source_with_nuls(path: str, data: bytes) -> bool:
    """Whether the name says text and the bytes bear it out, although some are NULs. A video is a `.ts` file too."""
    if b"\0" not in (head := data[:SNIFF_BYTES]):
        return False
    found = classify(path)
    return bool(found.language or found.kind != "code") and reads_as_text(head)


def _lines_with_mask(text: str) -> tuple[int, ...]:
    return tuple(number for number, line in enumerate(text.split("\n"), 1) if MASK in line) if MASK in text else ()


def too_large(size: int) -> TooLarge:
    return TooLarge(
        f"The file has {size / 2**20:,.0f} MiB and the limit is {MAX_FILE_BYTES // 2**20} MiB. "
        "Split it, or read it with another tool."
    )


def read_bytes(file: str) -> bytes:
    with opened(file, buffering=0) as stream:
        return stream.read()


@contextmanager
def opened(file: str, buffering: int = -1) -> Iterator[BinaryIO]:
    """Opens a regular file within the size limit. A failure to open or to read it is a `WaypostError`."""
    try:
        descriptor = os.open(file, _OPEN_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise missing()
            if status.st_size > MAX_FILE_BYTES:
                # A huge binary is refused as binary, which is the more useful thing to know.
                decode(os.read(descriptor, SNIFF_BYTES))
                raise too_large(status.st_size)
            with open(descriptor, "rb", buffering=buffering, closefd=False) as stream:
                yield stream
        finally:
            os.close(descriptor)
    except PermissionError:
        raise Denied("The system does not let this user read the file. Check its permissions.") from None
    except ValueError:
        raise missing() from None
    except OSError as error:
        if error.errno in _ABSENT:
            raise missing() from None
        raise Unavailable(f"The file could not be read ({error.strerror}). Try again.") from None
