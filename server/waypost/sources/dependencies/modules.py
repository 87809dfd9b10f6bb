"""Finds the files of an installed package that a module's path stands for."""

import os
import posixpath
import re
from dataclasses import dataclass

from waypost.model.errors import WaypostError
from waypost.sources.dependencies import cargo, node, python
from waypost.sources.dependencies.gate import PackageGate
from waypost.sources.dependencies.package import Ecosystem, Project

_ENDINGS: dict[Ecosystem, tuple[str, ...]] = {
    "Python": ("/__init__.py", ".py", "/__init__.pyi", ".pyi"),
    "npm": (".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.mjs", "/index.ts", ".d.ts", "/index.d.ts"),
    "Cargo": (".rs", "/mod.rs"),
}


@dataclass(frozen=True)
class Module:
    """A file of a package; in Go, a folder."""

    gate: PackageGate
    path: str

    @property
    def ecosystem(self) -> Ecosystem:
        return self.gate.package.ecosystem


def modules_at(gate: PackageGate, written: str) -> list[Module]:
    """What a path, perhaps without its ending, may stand for. Code comes before declarations."""
    ecosystem = gate.package.ecosystem
    stem = re.sub(r"\.[cm]?js\Z", "", written)
    paths = dict.fromkeys(map(posixpath.normpath, (written, *(stem + each for each in _ENDINGS.get(ecosystem, ())))))
    return [Module(gate, path) for path in paths if _exists(gate, path)]


def entry_modules(project: Project, gate: PackageGate, subpath: str = "") -> list[Module]:
    """What an import of the package loads, or one of a path in it."""
    package = gate.package
    if package.ecosystem == "npm":
        paths = node.entries(project, package, subpath)
    elif package.ecosystem == "Python":
        paths = python.top_modules(package)
    else:
        paths = [cargo.library(project, package) if package.ecosystem == "Cargo" else subpath]
    return list(dict.fromkeys(each for path in paths for each in modules_at(gate, path)))


def submodules(module: Module, name: str) -> list[Module]:
    if module.ecosystem == "Cargo":
        return modules_at(module.gate, posixpath.join(children_of(module.path), name))
    folder, file = posixpath.split(module.path)
    return modules_at(module.gate, posixpath.join(folder, name)) if file.startswith("__init__.") else []


def children_of(path: str) -> str:
    """The folder that holds the submodules of a Rust file."""
    folder, name = posixpath.split(path)
    return folder if name in ("lib.rs", "mod.rs") else path.removesuffix(".rs")


def _exists(gate: PackageGate, path: str) -> bool:
    try:
        real = gate.root / gate.admit(path)
    except WaypostError:
        return False
    return os.path.isdir(real) if gate.package.ecosystem == "Go" else os.path.isfile(real)
