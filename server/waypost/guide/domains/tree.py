"""A repository's own files as a tree of folders, weighed by how much source each holds."""

import math
import posixpath
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from waypost.model.file_class import FileClass, Role

_SUPPORTING = Role.TEST | Role.DOC | Role.EXAMPLE
# One huge table must not outweigh a folder of real code, nor an empty file count for nothing.
_MAX_FILE_WEIGHT, _MIN_FILE_WEIGHT = 200_000, 100
_WEIGHTS = tuple(math.isqrt(1 << step) for step in range(64))
_COMPILED = re.compile(r"\.(?:d\.[cm]?ts|[cm]?js)\Z")

Classify = Callable[[str], FileClass]


@dataclass(eq=False, slots=True)
class Folder:
    path: str
    """Without a closing slash; empty for the root."""
    supporting: bool = False
    """It holds tests, docs, examples or a tool's settings, and not the product."""
    folders: dict[str, "Folder"] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)
    """Each file's weight: about its size if it is source or prose, else nothing."""
    source_names: list[str] = field(default_factory=list)
    """Of the files that are programs, and no tests or examples."""
    count: int = 0
    """Files at any depth, as are the two weights."""
    bulk: int = 0
    """The weight of all source and prose."""
    weight: int = 0
    """The weight of the product's own source."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def join(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name

    def walk(self) -> Iterator["Folder"]:
        """This folder and all below it, each before its own."""
        pending = [self]
        while pending:
            folder = pending.pop()
            yield folder
            pending += reversed(folder.folders.values())

    def paths(self) -> Iterator[str]:
        return (folder.join(name) for folder in self.walk() for name in folder.files)

    def find(self, path: str) -> "Folder | None":
        folder: Folder | None = self
        for name in filter(None, path.split("/")):
            folder = folder.folders.get(name) if folder else None
        return folder

    def has(self, path: str) -> bool:
        above, _, name = path.rpartition("/")
        return (folder := self.find(above)) is not None and name in folder.files

    def sources(self) -> list[str]:
        """The names of the product's source files directly in this folder."""
        return [] if self.supporting else self.source_names


def own_paths(paths: Collection[str], classify: Classify) -> list[str]:
    """The paths that are neither generated nor vendored, as far as that is known without reading them."""
    typescript = {posixpath.splitext(path)[0] for path in paths if path.endswith((".ts", ".tsx"))}

    def compiled(path: str) -> bool:
        stem, count = _COMPILED.subn("", path)
        return bool(count) and not typescript.isdisjoint((f"src/{stem}", f"src/{stem.partition('/')[2]}"))

    return [
        path for path in paths if classify(path).is_own and not (typescript and path[:4] != "src/" and compiled(path))
    ]


def weight_of(size: int) -> int:
    """A file's weight: its size in steps of about 40%, so that an everyday edit does not change the map."""
    size = max(_MIN_FILE_WEIGHT, min(size, _MAX_FILE_WEIGHT))
    return _WEIGHTS[(size * size).bit_length()]


def build_tree(paths: Iterable[str], size_of: Callable[[str], int], classify: Classify) -> Folder:
    folders = {"": Folder("")}
    for path in paths:
        above, _, name = path.rpartition("/")
        folder = folders.get(above) or _add(folders, above, classify)
        found = classify(path)
        counts = found.language or found.kind == "doc" or (above and "." not in name and _runs(above))
        # Names repeat from folder to folder.
        folder.files[sys.intern(name)] = weight_of(size_of(path)) if counts else 0
        if found.language and not found.role & _SUPPORTING:
            folder.source_names.append(sys.intern(name))
    for folder in reversed(folders.values()):
        inner = folder.folders.values()
        folder.count = len(folder.files) + sum(each.count for each in inner)
        folder.bulk = sum(folder.files.values()) + sum(each.bulk for each in inner)
        folder.weight = sum(folder.files[name] for name in folder.sources()) + sum(each.weight for each in inner)
    return folders[""]


def _runs(folder: str) -> bool:
    """Whether files without an extension are scripts in this folder."""
    return not {"bin", "exe", "libexec"}.isdisjoint(folder.split("/"))


def _add(folders: dict[str, Folder], path: str, classify: Classify) -> Folder:
    """Adds the folder, and those above it that are missing, and returns it."""
    missing = []
    while path not in folders:
        missing.append(path)
        path = path.rpartition("/")[0]
    parent = folders[path]
    for path in reversed(missing):
        name = sys.intern(path.rpartition("/")[2])
        supporting = "/." in f"/{path}" or bool(classify(f"{path}/").role & _SUPPORTING)
        parent.folders[name] = folders[path] = Folder(path, supporting)
        parent = folders[path]
    return parent
