"""What is known of file contents, read from one store and cached in memory."""

import threading
from collections import OrderedDict
from functools import cached_property
from typing import TYPE_CHECKING

from waypost.index.store.database import Store
from waypost.index.store.packing import rows_in
from waypost.index.store.tables import read_parse
from waypost.model.symbols import Parse

if TYPE_CHECKING:
    from waypost.index.store.filters import Signatures

# Symbols, calls and imports held in memory: at most about 12 MB.
CACHED_ROWS = 50_000


class ParseCache:
    """The parses last used, up to a total size."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parses: OrderedDict[int | str, Parse] = OrderedDict()
        self._rows = 0

    def get(self, key: int | str) -> Parse | None:
        with self._lock:
            if key in self._parses:
                self._parses.move_to_end(key)
            return self._parses.get(key)

    def put(self, key: int | str, parse: Parse) -> None:
        with self._lock:
            if key not in self._parses:
                self._parses[key] = parse
                self._rows += _rows(parse)
            while self._rows > CACHED_ROWS and len(self._parses) > 1:
                self._rows -= _rows(self._parses.popitem(last=False)[1])


def _rows(parse: Parse) -> int:
    return 4 + rows_in(parse)


class Contents:
    """Good until blobs are removed from the store, or the store is replaced."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.parses = ParseCache()
        """By blob, and by content key for texts that are not stored."""

    def parse(self, blob: int) -> Parse | None:
        parse = self.parses.get(blob) or read_parse(self.store.connection(), blob)
        if parse:
            self.parses.put(blob, parse)
        return parse

    @cached_property
    def trigrams(self) -> "Signatures":
        return _signatures("trigrams")

    @cached_property
    def defined(self) -> "Signatures":
        return _signatures("defined")

    @cached_property
    def called(self) -> "Signatures":
        return _signatures("called")


def _signatures(column: str) -> "Signatures":
    from waypost.index.store.filters import Signatures

    return Signatures(column)
