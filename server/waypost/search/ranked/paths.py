"""The paths of the files in scope, indexed by their terms and their endings."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.reader import Floats, Ints
from waypost.index.postings.terms import terms_of
from waypost.model.file_class import Overrules, Role, classify

# Files that stand for their folder, and so go by its name.
_FOLDER_FILES = frozenset({"__init__", "index", "mod", "init"})


def name_terms(name: str) -> set[str]:
    """The terms of a file's stem, or of a folder and those above it."""
    return set(chain.from_iterable(map(_part_terms, name.split("/"))))


@lru_cache(maxsize=1 << 14)
def _part_terms(part: str) -> tuple[str, ...]:
    return tuple(terms_of(part))


def module_of(path: str) -> str:
    """The path as a module: `a/b.py` and `a/b/__init__.py` are both `a/b`."""
    folder, slash, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    return folder if folder and stem in _FOLDER_FILES else folder + slash + stem


class Names:
    """One name for each file out of far fewer distinct ones, so that work is done once a name."""

    def __init__(self, names: Iterable[str]) -> None:
        self.numbers: dict[str, int] = {}
        # Interned, because most folders are in two of these.
        numbers = (self.numbers.setdefault(sys.intern(name), len(self.numbers)) for name in names)
        self.of_file = np.fromiter(numbers, np.intp)
        self.names = list(self.numbers)
        self._sizes = np.bincount(self.of_file)

    @cached_property
    def by_term(self) -> Mapping[str, Sequence[int]]:
        numbers: defaultdict[str, array[int]] = defaultdict(partial(array, "i"))
        for number, name in enumerate(self.names):
            for term in name_terms(name):
                numbers[term].append(number)
        return dict(numbers)

    def count(self, term: str) -> int:
        """How many files have `term` in their name."""
        return int(self._sizes[self.by_term[term]].sum()) if term in self.by_term else 0

    def weigh(self, weights: Mapping[str, float]) -> Floats:
        """For each file, the weight of the terms in its name."""
        totals = np.zeros(len(self.names))
        for term, weight in weights.items():
            if term in self.by_term:
                totals[self.by_term[term]] += weight
        return totals[self.of_file]

    def name(self, file: int) -> str:
        return self.names[int(self.of_file[file])]

    def files(self, name: str) -> list[int]:
        number = self.numbers.get(name)
        if number is None:
            return []
        files, ends = self._grouped
        found: list[int] = files[ends[number] - self._sizes[number] : ends[number]].tolist()
        return found

    @cached_property
    def _grouped(self) -> tuple[Ints, Ints]:
        """All files, name by name, and where those of each name end."""
        return np.argsort(self.of_file, kind="stable").astype(np.int32), self._sizes.cumsum()


class Paths:
    def __init__(self, paths: Sequence[str], overrules: Sequence[Overrules], roles: Sequence[int]) -> None:
        self.paths, self.overrules = paths, overrules
        modules = [module_of(path).rpartition("/") for path in paths]
        self.module_folders = Names(folder for folder, _, _ in modules)
        self.stems = Names(stem for _, _, stem in modules)
        self.folders = Names(path.rpartition("/")[0] for path in paths)
        """The folder that each file lies in, where `module_folders` has the one above its module."""
        self.roles = np.array(roles, np.uint8)
        depths = np.array([folder.count("/") + bool(folder) for folder in self.folders.names])[self.folders.of_file]
        self.depths = depths - depths.min(initial=depths.max(initial=0))

    @cached_property
    def named_as_test(self) -> NDArray[np.bool_]:
        """Whether each file's own name says that it is a test, and not only its folder's."""
        return np.array([Role.TEST in classify(path.rpartition("/")[2]).role for path in self.paths], bool)

    def ending(self, path: str) -> tuple[list[int], int]:
        """The files that share the most last parts with `path`, and how many those are."""
        files = self.stems.files(module_of(path).rpartition("/")[2])
        return _longest(path.split("/"), {file: self.paths[file] for file in files})

    def module(self, parts: Sequence[str]) -> tuple[list[int], int]:
        """The files that share the most last parts with a module's name, and how many those are."""
        files = self.stems.files(parts[-1])
        if not files:
            return [], 0
        folders = map(self.module_folders.names.__getitem__, self.module_folders.of_file[files].tolist())
        closer, depth = _longest(parts[:-1], dict(zip(files, folders, strict=True)))
        return closer or files, depth + 1


def _longest(parts: Sequence[str], candidates: Mapping[int, str]) -> tuple[list[int], int]:
    ending = ""
    for depth, part in enumerate(reversed(parts)):
        ending = f"/{part}{ending}"
        closer = {file: path for file, path in candidates.items() if path.endswith(ending) or path == ending[1:]}
        if not closer:
            return list(candidates) if depth else [], depth
        candidates = closer
    return list(candidates), len(parts)
