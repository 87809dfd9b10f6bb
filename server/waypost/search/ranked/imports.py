"""Guesses which files a file imports, from the endings of paths."""

import re
from bisect import bisect_left

from waypost.model.symbols import Import
from waypost.search.nearness import shared_depth
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.paths import Paths, module_of

_SEPARATOR = re.compile(r"[./\\:]+")


def imported_by(corpus: Corpus, file: int) -> list[int]:
    if file not in corpus.imported:
        found = {_resolve(corpus.paths, file, each) for each in corpus.parse(file).imports}
        corpus.imported[file] = [each for each in found if each is not None and each != file]
    return corpus.imported[file]


def _resolve(paths: Paths, file: int, imported: Import) -> int | None:
    """The nearest file whose path ends as the import does. A guess serves here, and it serves every language."""
    written = module_of(imported.module) if "/" in imported.module else imported.module
    module = tuple(filter(None, _SEPARATOR.split(written)))
    relative = imported.module.startswith(".")
    for parts in ((*module, imported.name), module) if imported.name else (module,):
        found, depth = paths.module(parts) if parts else ([], 0)
        if not found or (depth == 1 and len(parts) > 1):
            continue
        # Files are in order of path, so the nearest is the next one before or after.
        at = bisect_left(found, file)
        around = found[max(0, at - 1) : at + 1]
        nearest = max(around, key=lambda other: shared_depth(paths.paths[file], paths.paths[other]))
        # One name alone, such as `json`, is more often a library's, unless the file lies next door.
        if depth > 1 or relative or paths.homes.name(nearest) == paths.homes.name(file):
            return nearest
    return None
