"""What is known of file contents, read from one store and cached in memory."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from cachetools import LRUCache

from waypost.index.store.database import IndexStore
from waypost.index.store.packing import rows_in
from waypost.index.store.tables import read_parse
from waypost.model.symbols import Parse

if TYPE_CHECKING:
    from waypost.index.store.filters import Signatures

# Symbols, calls and imports held in memory: at most about 12 MB.
CACHED_ROWS = 50_000


class ContentCache:
    """Caches parses and signatures. Valid until blobs are removed from the store, or the store is replaced."""

    def __init__(self, store: IndexStore) -> None:
        self.store = store
        self._lock = threading.Lock()
        # A parse larger than the whole cache is kept too, alone.
        self._parses = LRUCache[int | str, Parse](CACHED_ROWS, lambda parse: min(4 + rows_in(parse), CACHED_ROWS))

    def parse(self, blob: int) -> Parse | None:
        parse = self.cached(blob)
        if parse is None and (parse := read_parse(self.store.connection(), blob)):
            self.remember(blob, parse)
        return parse

    def cached(self, key: int | str) -> Parse | None:
        """Returns the parse held in memory for a blob, or for the content key of a text that is not stored."""
        with self._lock:
            return self._parses.get(key)

    def remember(self, key: int | str, parse: Parse) -> None:
        with self._lock:
            self._parses[key] = parse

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
