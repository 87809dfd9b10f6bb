"""Divides a repository into domains by its packages and by where its source lies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from waypost.guide.domains.manifests import Manifest
from waypost.guide.domains.tree import Folder

# A folder with this share of all source is the project itself, and its parts say more than it does.
_DOMINANT = 0.45
# A folder with less of the source than this holds chores, or little more than imports.
MINOR_SHARE = 0.01
# A smaller package is taken in at a glance, whatever its share.
_LARGE_PACKAGE = 40
# Source nests deeper than this only in chains of single folders, which count as one level.
_MAX_DEPTH = 6
# Names that tell nothing of what is inside.
_GENERIC = frozenset({"src", "source", "sources", "lib", "libs", "main", "java", "kotlin", "scala", "pkg", "internal"})
_CONTAINERS = _GENERIC | {"packages", "apps", "services", "modules", "crates", "cmd"}


@dataclass(frozen=True, eq=False)
class DomainFolder:
    folder: Folder
    names: tuple[str, ...]
    """What it could be called, best first."""
    divided: bool = False
    """Its sub-folders are parts of their own."""


def has_own_source(folder: Folder, root: Folder) -> bool:
    """Whether the files directly in a folder amount to something."""
    return (
        bool(sources := folder.sources()) and sum(map(folder.files.__getitem__, sources)) >= MINOR_SHARE * root.weight
    )


def divide(root: Folder, packages: Mapping[str, Manifest]) -> list[DomainFolder]:
    """The parts below the root, each before those inside it."""
    holders = {path.rsplit("/", depth)[0] for path in packages for depth in range(1, path.count("/") + 1)}

    def parts_of(parent: Folder, depth: int) -> Iterator[DomainFolder]:
        for top in parent.folders.values():
            folder = _end_of_chain(top, packages)
            package = packages.get(folder.path)
            divided = depth < _MAX_DEPTH and (
                (folder.path in holders and not package) or _is_too_broad(folder, root, package is not None)
            )
            if package or not divided or folder.sources():
                yield DomainFolder(folder, _names(top, folder, package), divided)
            if divided:
                yield from parts_of(folder, depth + 1)
            else:
                inner = (each for each in folder.walk() if each is not folder and each.path in packages)
                if folder.path in holders:
                    yield from (DomainFolder(each, _names(each, each, packages[each.path])) for each in inner)

    return list(parts_of(root, 1))


def _end_of_chain(folder: Folder, packages: Mapping[str, Manifest]) -> Folder:
    while len(folder.folders) == 1 and not folder.files and folder.path not in packages and not folder.supporting:
        [folder] = folder.folders.values()
    return folder


def _is_too_broad(folder: Folder, root: Folder, is_package: bool) -> bool:
    nested = sum(each.weight for each in folder.folders.values())
    if not nested or (is_package and folder.count < _LARGE_PACKAGE):
        return False
    is_container = folder.name.lower() in _CONTAINERS and "/" not in folder.path and 2 * nested > folder.weight
    return is_container or folder.weight >= _DOMINANT * root.weight


def _names(top: Folder, folder: Folder, package: Manifest | None) -> tuple[str, ...]:
    path = (top if top.supporting else folder).path.split("/")
    specific = [name for name in path if name.lower() not in _GENERIC] or path[-1:]
    chain = path[top.path.count("/") :]
    # A package's own `src` must not take the package's name.
    if all(name.lower() in _GENERIC for name in chain) and specific[-1] != path[-1]:
        specific.append(path[-1])
    longer = ("-".join(specific[-length:]) for length in range(1, len(specific) + 1))
    return (*longer, *([package.name] if package and package.name else ()), folder.path)
