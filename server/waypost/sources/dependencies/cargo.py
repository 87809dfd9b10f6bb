"""Finds the crates that a Cargo.lock pins, among the sources that Cargo has unpacked."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from waypost.sources.dependencies.package import (
    VERSION,
    Package,
    Project,
    items,
    names_in,
    nearest_first,
    parse_toml,
    real_folder,
    table,
    user_folder,
)

_MANIFEST = r"Cargo\.toml"
_NAME = re.compile(r"\w[\w-]{0,99}", re.ASCII)
_GIT_SOURCE = re.compile(r"git\+[^?#]*/([\w.-]+?)(?:\.git)?/?(?:\?[^#]*)?#([0-9a-f]{40,64})", re.ASCII)
_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
# Where the crates of one repository stand, as in `crates/NAME`.
_CHECKOUT_PLACES = ("Cargo.toml", "*/Cargo.toml", "*/*/Cargo.toml")


class _Crate(NamedTuple):
    name: str
    version: str
    source: str
    """Empty for the project's own."""
    needs: list[str]
    """Each is a name, with a version after it where the lock has several."""


def names(project: Project) -> set[str]:
    return {crate.name for lock in _locks(project) for crate in lock if crate.source}


def find(project: Project, name: str) -> Iterator[Package]:
    """The versions that the project's own crates use, and then the others, newest first."""
    for lock in _locks(project):
        crates = [crate for crate in reversed(lock) if crate.source and _folded(crate.name) == _folded(name)]
        for crate in sorted(crates, key=lambda crate: not any(_needs(own, crate) for own in lock if not own.source)):
            yield _package(project, crate)


def imported(project: Project, name: str, origin: str, within: Package | None) -> Package | None:
    """The crate that a path's first name means in the file `origin`, of the project or of the package `within`."""
    folders = nearest_first(project.folders(_MANIFEST), origin)
    if within and within.folder:
        manifests = [project.load(within.folder / "Cargo.toml", parse_toml)]
    else:
        above = (folder for folder in folders if not folder or origin.startswith(f"{folder}/"))
        manifests = [project.manifest(posixpath.join(folder, "Cargo.toml"), parse_toml) for folder in above]
    user = table(next(iter(manifests), None), "package").get("name")
    wanted = _folded(next((real for each in manifests for real in _renamed(table(each), name)), name))
    for lock in _locks(project, origin):
        users = [each for each in lock if each.name == user and (not within or each.version == within.version)]
        for crate in (each for each in lock if each.source and _folded(each.name) == wanted):
            if any(_needs(each, crate) for each in users):
                return _package(project, crate)
    return None


def library(project: Project, package: Package) -> str:
    """The path of the crate's top module."""
    path = table(package.folder and project.load(package.folder / "Cargo.toml", parse_toml), "lib").get("path")
    return posixpath.normpath(path) if isinstance(path, str) else "src/lib.rs"


def _renamed(manifest: dict[str, Any], name: str) -> Iterator[str]:
    for holder in (manifest, table(manifest, "workspace"), *table(manifest, "target").values()):
        for section in _SECTIONS:
            for key, value in table(holder, section).items():
                if _folded(key) == _folded(name) and isinstance(real := table(value).get("package"), str):
                    yield real


def _needs(user: _Crate, crate: _Crate) -> bool:
    return any(each.split()[:2] in ([crate.name], [crate.name, crate.version]) for each in user.needs)


def _package(project: Project, crate: _Crate) -> Package:
    home = Path(os.path.realpath(user_folder("CARGO_HOME", "~/.cargo")))
    if git := _GIT_SOURCE.fullmatch(crate.source):
        folder = _checked_out(project, real_folder(home / "git/checkouts"), git[1], git[2], crate.name)
        return Package("Cargo", crate.name, f"{crate.version}+{git[2][:7]}", folder)
    sources = None if crate.source.startswith("git+") else real_folder(home / "registry/src")
    # A registry's folder is its host and a hash. A mirror has another host than the lock names.
    registries = sorted(
        names_in(sources) if sources else (),
        key=lambda each: each.rpartition("-")[0].removeprefix("index.").replace(".", "-") not in _folded(crate.source),
    )
    places = (sources / each / f"{crate.name}-{crate.version}" for each in registries if sources)
    return Package(
        "Cargo", crate.name, crate.version, next((each for each in places if real_folder(each) == each), None)
    )


def _checked_out(project: Project, checkouts: Path | None, repository: str, commit: str, name: str) -> Path | None:
    tops = (
        checkouts / each / short
        for each in (names_in(checkouts) if checkouts else ())
        if checkouts and each.rpartition("-")[0].lower() == repository.lower()
        for short in names_in(checkouts / each)
        if len(short) >= 7 and commit.startswith(short)
    )
    for file in (file for top in tops for pattern in _CHECKOUT_PLACES for file in sorted(top.glob(pattern))):
        if (
            real_folder(file.parent) == file.parent
            and table(project.load(file, parse_toml), "package").get("name") == name
        ):
            return file.parent
    return None


def _locks(project: Project, origin: str = "") -> Iterator[list[_Crate]]:
    # A library often has git ignore its lock, so it is looked for beside each manifest.
    for folder in nearest_first(project.folders(_MANIFEST), origin):
        path = posixpath.join(folder, "Cargo.lock")
        if lock := project.manifest(path, _parse_lock):
            yield lock


def _parse_lock(text: str) -> list[_Crate]:
    rows = items(parse_toml(text).get("package"), dict)
    crates = (
        _Crate(
            str(row.get("name", "")),
            str(row.get("version", "")),
            str(row.get("source", "")),
            items(row.get("dependencies"), str),
        )
        for row in rows
    )
    return [each for each in crates if _NAME.fullmatch(each.name) and VERSION.fullmatch(each.version)]


def _folded(name: str) -> str:
    return re.sub(r"[_.]", "-", name).lower()
