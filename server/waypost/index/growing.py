"""Keeps the trigrams of a large file that is still being written, so that most searches need not read it."""

import os
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import xxhash

from waypost.access.loading import MAX_FILE_BYTES, opened
from waypost.access.masking import REACH, mask
from waypost.index.store.filters import TrigramSet
from waypost.model.encoding import without_crlf
from waypost.model.errors import WaypostError
from waypost.model.text import MASK

_PIECE_BYTES = 1 << 19


class GrowingFile:
    """It holds the trigrams of the masked text, so the time of a search tells nothing of a credential."""

    def __init__(self, root: Path, path: str) -> None:
        self._file = os.path.join(root, path)
        self._is_served_as_saved = not path.lower().endswith(".ipynb")
        self._lock = threading.Lock()
        self._forget()

    def may_hold(self, options: Iterable[Sequence[str]]) -> bool:
        """Whether the file, as it is now, may hold all the literals of one option. In any doubt it may."""
        with self._lock:
            try:
                with opened(self._file) as stream:
                    is_known = self._is_served_as_saved and self._catch_up(stream)
            except WaypostError:
                is_known = False
            return not is_known or any(map(self._trigrams.holds, options))

    def _forget(self) -> None:
        self.is_masked = False
        self._trigrams = TrigramSet()
        self._length = 0
        self._digest = xxhash.xxh3_64()
        self._last_lines = b""

    def _catch_up(self, stream: BinaryIO) -> bool:
        """Takes in what was appended, or all if the start has changed. False if the text is not plain UTF-8 lines."""
        digest, left = xxhash.xxh3_64(), self._length
        while left and (piece := stream.read(min(left, _PIECE_BYTES))):
            digest.update(piece)
            left -= len(piece)
        if left or digest.intdigest() != self._digest.intdigest():
            self._forget()
            stream.seek(0)
        while piece := stream.read(_PIECE_BYTES):
            piece += stream.readline(_PIECE_BYTES)
            # A credential or a literal may begin in the lines before.
            data = self._last_lines + piece
            if not self._add(data) or self._length > MAX_FILE_BYTES:
                return False
            self._digest.update(piece)
            self._length += len(piece)
            self._last_lines = data[data.rfind(b"\n", 0, max(0, len(data) - 4 * REACH)) + 1 :]
        return True

    def _add(self, data: bytes) -> bool:
        try:
            text = without_crlf(data.decode())
        except UnicodeDecodeError:
            return False
        # How these are read, or masked, depends on more than the lines nearby.
        if "\0" in text or "\n" not in text or "kind: Secret" in text or len(data) > 4 * _PIECE_BYTES:
            return False
        text = mask(text)
        self.is_masked |= MASK in text
        self._trigrams.add(text)
        return True
