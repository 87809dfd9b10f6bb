"""Finds packages in `node_modules`, as npm, Yarn, pnpm and Bun lay it out, and the file that an import of one means."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import platformdirs

from waypost.sources.dependencies.package import VERSION, Package, Project, names_in, real_folder, table, user_folder

NAME = re.compile(r"(?:@[\w~-][\w.~-]{0,99}/)?[\w~-][\w.~-]{0,199}", re.ASCII)

_MODULES = "node_modules"
_INSTALLED = ".package-lock.json"
_MANIFEST = r"package\.json"
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# Where isolated installs keep every package, the indirect ones too.
_STORES = (".pnpm", ".bun")
# The conditions of `exports`, with what runs before what only declares.
_CONDITIONS = ("node", "import", "module", "default", "require", "types")


def names(project: Project) -> set[str]:
    return {name for folder in project.folders(_MANIFEST) for name in _declared_in(project, folder)}


def find(project: Project, name: str) -> Iterator[Package]:
    """The copies that the project's own packages import, and then those that only other packages do."""
    if not NAME.fullmatch(name):
        return iter(())
    direct, indirect = list[Path](), list[Path]()
    # A workspace has hundreds of folders, so each costs one listing and no more.
    homes = [f"{project.root}/{each}" for each in project.folders(_MANIFEST)]
    for home in (*homes, *map(str, project.checkout_folders())):
        present = names_in(f"{home}/{_MODULES}")
        if name.partition("/")[0] in present:
            direct.append(Path(home, _MODULES, name))
        for store in (Path(home, _MODULES, each) for each in _STORES if each in present):
            versions = (each for each in names_in(store) if each.startswith(f"{name.replace('/', '+')}@"))
            indirect += [store / _MODULES / name, *(store / each / _MODULES / name for each in versions)]
        if _INSTALLED in present:
            nested = project.load(Path(home, _MODULES, _INSTALLED), _installed_paths) or ()
            indirect += [Path(home, path) for path in nested if path.endswith(f"/{_MODULES}/{name}")]
    return _packages(project, name, (*direct, *indirect))


def imported(project: Project, name: str, origin: Path) -> Package | None:
    """The copy that Node would load for an import in the file `origin`."""
    places = (folder / _MODULES / name for folder in origin.parents)
    return next(_packages(project, name, places), None) if NAME.fullmatch(name) else None


def manifest(project: Project, package: Package) -> dict[str, Any]:
    return table(project.load(package.folder / "package.json", json.loads)) if package.folder else {}


def entries(project: Project, package: Package, subpath: str = "") -> list[str]:
    """The paths, perhaps without their endings, that an import of the package or of a path in it may load."""
    data, key = manifest(project, package), posixpath.join(".", subpath).rstrip("/")
    exports = data.get("exports")
    by_path = exports if any(each.startswith(".") for each in table(exports)) else {".": exports}
    found = list(_targets(table(by_path).get(key)))
    for pattern, value in table(by_path).items():
        start, star, end = pattern.partition("*")
        if star and key.startswith(start) and key.endswith(end):
            found += [each.replace("*", key[len(start) : len(key) - len(end)]) for each in _targets(value)]
    plain = [subpath] if subpath else [*(data.get(each) for each in ("module", "main")), "index", data.get("types")]
    return list(dict.fromkeys(posixpath.normpath(each) for each in (*found, *plain) if isinstance(each, str)))


def _targets(value: object, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth:
        for each in value if isinstance(value, list) else map(table(value).get, _CONDITIONS if value else ()):
            yield from _targets(each, depth - 1)


def _packages(project: Project, name: str, places: Iterable[Path]) -> Iterator[Package]:
    for folder in dict.fromkeys(filter(None, map(real_folder, places))):
        inside = folder.is_relative_to(project.root)
        if not inside and not (_is_in_store(project, folder, name) and name in names(project)):
            continue
        data = project.load(folder / "package.json", json.loads)
        version = str(table(data).get("version", ""))
        # A link to any other folder of the project leads to files that their own paths govern.
        own = inside and not _is_installed(folder.relative_to(project.root))
        if data is not None:
            yield Package("npm", name, version if VERSION.fullmatch(version) else "unknown", folder, own=own)


def _is_installed(path: Path) -> bool:
    return re.search(rf"(?:^|/){_MODULES}/{NAME.pattern}\Z", path.as_posix()) is not None


def _is_in_store(project: Project, folder: Path, name: str) -> bool:
    """Whether a folder outside the root is this package in pnpm's store, or in the checkout's own `node_modules`."""
    pnpm = user_folder("PNPM_HOME", platformdirs.user_data_path("pnpm", appauthor=False))
    stores = [real_folder(each / "store") for each in (pnpm, Path.home() / "Library/pnpm")]
    stores += [above / _MODULES for above in project.checkout_folders()]
    is_named = folder.as_posix().endswith(f"/{_MODULES}/{name}")
    return is_named and any(store and folder.is_relative_to(store) for store in stores)


def _declared_in(project: Project, folder: str) -> list[str]:
    data = project.manifest(posixpath.join(folder, "package.json"), json.loads)
    return [name for section in _SECTIONS for name in table(data, section) if NAME.fullmatch(name)]


def _installed_paths(text: str) -> list[str]:
    """The packages inside other packages, from the list that npm keeps of what it installed."""
    return [path for path in table(json.loads(text), "packages") if f"/{_MODULES}/" in path]
