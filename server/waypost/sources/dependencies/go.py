"""Finds the Go modules that a go.mod requires, in the module cache or in `vendor`."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from waypost.sources.dependencies.package import VERSION, Package, Project, nearest_first, real_folder

_MANIFEST = r"go\.mod"
# No element begins with a dot, and the first is a host, so a path cannot climb or name the cache's own folders.
_MODULE = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+(?:/[\w~-][\w.~-]*)*", re.ASCII)
_TOKEN = re.compile(r'//.*|"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!//|=>)[^\s()])+)')
_MAJOR = re.compile(r"[/.]v[0-9]+\Z")


class _GoMod(NamedTuple):
    required: dict[str, str]
    replaced: dict[tuple[str, ...], list[str]]
    """By module, or by module and version: a folder, or a module and its version."""


def names(project: Project) -> set[str]:
    return {module for folder in project.folders(_MANIFEST) for module in _read(project, folder, "go.mod").required}


def find(project: Project, name: str) -> Iterator[Package]:
    for folder in project.folders(_MANIFEST):
        if name in _read(project, folder, "go.mod").required and (package := _package(project, folder, name)):
            yield package


def ending_in(project: Project, name: str) -> list[str]:
    """The modules that code would call by this name: `yaml` for gopkg.in/yaml.v3."""
    return sorted(module for module in names(project) if _MAJOR.sub("", module).endswith(f"/{name}"))


def imported(project: Project, path: str, origin: str) -> Package | None:
    """The module that holds an imported package, by the go.mod nearest to the importing file."""
    for folder in nearest_first(project.folders(_MANIFEST), origin):
        holders = [each for each in _read(project, folder, "go.mod").required if f"{path}/".startswith(f"{each}/")]
        if holders:
            return _package(project, folder, max(holders, key=len))
    return None


def _package(project: Project, folder: str, name: str) -> Package | None:
    module, version = name, _read(project, folder, "go.mod").required[name]
    for home, file in (("", "go.work"), (folder, "go.mod")):
        replaced = _read(project, home, file).replaced
        if other := replaced.get((name, version)) or replaced.get((name,)):
            if len(other) == 1:
                own = real_folder(project.root / home / other[0], project.root)
                return Package("Go", name, version, own, own=True) if own else None
            module, version = other[:2]
            break
    if not (_MODULE.fullmatch(module) and VERSION.fullmatch(version)):
        return None
    vendor = project.root / folder / "vendor"
    if os.path.isfile(vendor / "modules.txt") and (own := real_folder(vendor / name, project.root)):
        return Package("Go", name, version, own, own=True)
    # The cache spells a capital as `!` and its small letter.
    place = _cache(project) / re.sub("[A-Z]", lambda found: f"!{found[0].lower()}", f"{module}@{version}")
    return Package("Go", name, version, place if real_folder(place) == place else None)


def _cache(project: Project) -> Path:
    """The module cache, as the user's environment or `go env -w` set it."""
    file = os.environ.get("GOENV") or platformdirs.user_config_path("go", appauthor=False, roaming=True) / "env"
    saved = (project.load(Path(file), _settings) if os.path.isabs(file) else None) or {}
    cache, paths = (os.environ.get(key) or saved.get(key, "") for key in ("GOMODCACHE", "GOPATH"))
    named = (cache, os.path.join(paths.split(os.pathsep)[0], "pkg", "mod"))
    return Path(os.path.realpath(next(filter(os.path.isabs, named), Path.home() / "go/pkg/mod")))


def _settings(text: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in text.splitlines())


def _read(project: Project, folder: str, name: str) -> _GoMod:
    return project.manifest(posixpath.join(folder, name), parse_go_mod) or _GoMod({}, {})


def parse_go_mod(text: str) -> _GoMod:
    found, block = _GoMod({}, {}), list[str]()
    for line in text.splitlines():
        words = [word for groups in _TOKEN.findall(line) if (word := "".join(groups))]
        if words[-1:] in (["("], [")"]):
            block = words[:1] if words[-1] == "(" else []
            continue
        verb, *rest = [*block, *words] or [""]
        if verb == "require" and len(rest) == 2 and _MODULE.fullmatch(rest[0]) and VERSION.fullmatch(rest[1]):
            found.required[rest[0]] = rest[1]
        elif verb == "replace" and "=>" in rest:
            arrow = rest.index("=>")
            found.replaced[tuple(rest[:arrow])] = rest[arrow + 1 :]
    return found
