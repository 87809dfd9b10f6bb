"""Says which clients load a rule file at the root, where that depends on its neighbours or on their settings."""

import json
import os
from collections.abc import Iterator

from waypost.guide.file_cache import FileCache
from waypost.guide.rules.formats import Client, RuleFormat

_CLAUDES_OWN = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def loaders_of(cache: FileCache, path: str, form: RuleFormat, *, claude_excludes: bool) -> Iterator[Client]:
    """The clients that put this file into context at start-up. One that is in doubt is left out, and is sent it."""
    yield from (client for client in form.loaded_by if client != "gemini")
    if form.claude_fallback and not claude_excludes and not _has_claudes_own(cache):
        yield "claude"
    if path in _gemini_names(cache):
        yield "gemini"


def _has_claudes_own(cache: FileCache) -> bool:
    """Whether the root or a folder above it has such a file. The user's own, in `~/.claude`, does not count."""
    above = {folder / name for folder in cache.repo.root.parents for name in _CLAUDES_OWN}
    personal = os.path.realpath(os.path.expanduser("~/.claude/CLAUDE.md"))
    return any(map(cache.is_file, _CLAUDES_OWN)) or any(os.path.isfile(each) for each in above if str(each) != personal)


def _gemini_names(cache: FileCache) -> list[object]:
    document = cache.read(".gemini/settings.json")
    try:
        names = json.loads(document.text)["context"]["fileName"] if document else None
    except (ValueError, LookupError, TypeError, RecursionError):
        names = None
    return names if isinstance(names, list) else [names or "GEMINI.md"]
