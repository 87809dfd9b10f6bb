"""Progressive context for coding agents. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from waypost.calls.results import (
        DispatchResult,
        FreshnessResult,
        Missing,
        NoteResult,
        ReadError,
        ReadResult,
        ReportResult,
        SearchHit,
        SearchResult,
        StartResult,
        StopResult,
    )
    from waypost.index.files.entry import IndexStatus
    from waypost.model.errors import WaypostError
    from waypost.model.evidence import Evidence, Freshness
    from waypost.sources.outside.item import Item, Part
    from waypost.sources.outside.source import Mentions, Source
    from waypost.tasks.model import Draft
    from waypost.workspace import Workspace

__version__ = "0.1.0"

__all__ = [
    "DispatchResult",
    "Draft",
    "Evidence",
    "Freshness",
    "FreshnessResult",
    "IndexStatus",
    "Item",
    "Mentions",
    "Missing",
    "NoteResult",
    "Part",
    "ReadError",
    "ReadResult",
    "ReportResult",
    "SearchHit",
    "SearchResult",
    "Source",
    "StartResult",
    "StopResult",
    "WaypostError",
    "Workspace",
]

# Names are imported on first use, because worker processes and hooks import this package and need none of them.
_HOMES = (
    "model.errors",
    "model.evidence",
    "index.files.entry",
    "calls.results",
    "sources.outside.item",
    "sources.outside.source",
    "tasks.model",
    "workspace",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
