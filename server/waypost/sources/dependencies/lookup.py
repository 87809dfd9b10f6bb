"""Says which installed package a name means, and whether a caller may read it."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from waypost.access.gate import Gate
from waypost.access.loading import missing
from waypost.config.trust import trusts_package_caches
from waypost.index.index import Index
from waypost.model.errors import Ambiguous, Denied, NotFound, WaypostError
from waypost.model.locator import PACKAGE, Locator, package_label, printed
from waypost.model.scope import Scope
from waypost.sources.dependencies import cargo, go, node, python
from waypost.sources.dependencies.gate import PackageGate
from waypost.sources.dependencies.package import Package, Project

_ECOSYSTEMS = (python, node, go, cargo)
_DOWNLOAD = {"Go": "go mod download", "Cargo": "cargo fetch"}
# More than any Go module's path has.
_MAX_SEGMENTS = 8


class Dependencies:
    """The packages of one project. Each look-up sees the disk as it is then."""

    def __init__(self, gate: Gate, index: Index) -> None:
        self.project = Project(gate, index)
        self.index = index
        self._gate = gate

    def open(self, label: str, scope: Scope) -> PackageGate:
        """The gate of the package that is printed as `label`, which begins with `dep:`."""
        self.project.refresh()
        package = self._labelled(_name_in(label), scope).get(label)
        if package is None or package.own:
            raise self._unknown(_name_in(label), scope)
        return self._admitted(package, label, scope)

    def gate_of(self, package: Package, scope: Scope) -> PackageGate:
        """The gate of a package that an import leads to."""
        labels = (label for label, each in self._labelled(package.name, scope).items() if _is_same(each, package))
        if package.own or not (label := next(labels, None)):
            raise missing()
        return self.open(label, scope)

    def placed(self, locator: Locator, scope: Scope) -> Locator:
        """A `dep:` locator in its printed form. One into a workspace's own member becomes the project's path."""
        self.project.refresh()
        written = [locator.repo.removeprefix(PACKAGE), *locator.target.split("/")]
        # A Go module's name has slashes of its own, and the longest name wins. A version ends it.
        most = next((at for at, each in enumerate(written[:_MAX_SEGMENTS], 1) if "@" in each), _MAX_SEGMENTS)
        for count in range(min(len(written), most) if "." in written[0] else 1, 0, -1):
            if found := self._chosen("/".join(written[:count]), scope):
                label, package = found
                target = "/".join(written[count:]) or "."
                if package.own and package.folder:
                    path = posixpath.join(package.folder.relative_to(self.project.root).as_posix(), target)
                    return replace(locator, repo="", target=posixpath.normpath(path))
                return replace(locator, repo=label, target=_in_full(package, target))
        raise self._unknown("/".join(written[: 3 if "." in written[0] else 1]).removesuffix("/."), scope)

    def called(self, name: str, scope: Scope) -> dict[str, Package]:
        """The packages of this name by their labels; failing those, the ones that code imports under it."""
        if found := self._labelled(name, scope):
            return found
        others = [each.name for each in python.holding(self.project, name)] if _is_module(name) else []
        others = others or go.ending_in(self.project, name)
        return {label: each for other in others for label, each in self._labelled(other, scope).items()}

    def _chosen(self, written: str, scope: Scope) -> tuple[str, Package] | None:
        name, version = _split(written)
        found = self.called(name.replace("+", "/"), scope)
        if len({each.name.lower().replace("_", "-") for each in found.values()}) > 1:
            raise Ambiguous("Several packages go by that name. Pick one:", tuple(f"{label}/" for label in found))
        chosen = next((each for each in found.items() if version in ("", each[1].version)), None)
        if found and not chosen:
            installed = tuple(f"{package_label(each.name)}@{each.version}/" for each in found.values())
            raise NotFound("That version is not the installed one. There is:", installed)
        return chosen

    def _labelled(self, name: str, scope: Scope) -> dict[str, Package]:
        """The packages of this name that the caller may know of. All but the first carry their version."""
        found: list[Package] = []
        for package in (each for ecosystem in _ECOSYSTEMS for each in ecosystem.find(self.project, name)):
            if scope.allows_package(package_label(package.name)) and not any(_is_same(package, each) for each in found):
                found.append(package)
        labels: dict[str, Package] = {}
        for package in found:
            plain = package_label(package.name)
            labels.setdefault(f"{plain}@{package.version}" if labels else plain, package)
        return labels

    def _admitted(self, package: Package, label: str, scope: Scope) -> PackageGate:
        is_inside = package.folder is not None and package.folder.is_relative_to(self.project.root)
        if not is_inside and not trusts_package_caches(self._gate.root):
            raise Denied("That package lies in a cache outside the root. Ask the user to run: waypost trust")
        if package.folder is None:
            command = _DOWNLOAD[package.ecosystem]
            raise NotFound(f"That package is declared, but its version is not in the cache. Run: {command}")
        gate = PackageGate(package, label, self._gate)
        gate.admit_name(".", replace(scope, package_paths=None))
        return gate

    def _unknown(self, name: str, scope: Scope) -> WaypostError:
        if scope.confined or scope.remote:
            return missing()
        known = {each for ecosystem in _ECOSYSTEMS for each in ecosystem.names(self.project)}
        if name in known:
            return NotFound(
                "That package is declared, but not installed where it may be read. Install it, and ask again."
            )
        if broken := sorted(self.project.unreadable):
            reason = "No package has that name, but these files cannot be parsed. Mend them, and ask again:"
            return NotFound(reason, tuple(map(printed, broken[:3])))
        near = tuple(f"{package_label(each)}/" for each in _near(name, known))
        return NotFound("The project has no installed package of that name. Write dep:NAME as its manifest does.", near)


def _near(name: str, known: Iterable[str]) -> list[str]:
    names = sorted(known, key=lambda each: (len(each), each))
    holding = [each for each in names if name.lower() in each.lower()]
    return list(dict.fromkeys((*get_close_matches(name[:200], names, 3, 0.75), *holding)))[:4]


def _split(written: str) -> tuple[str, str]:
    """A name and its version. A scoped name begins with an `@` of its own."""
    name, _, version = written[1:].partition("@")
    return written[:1] + name, version


def _name_in(label: str) -> str:
    return _split(label.removeprefix(PACKAGE))[0].replace("+", "/")


def _is_module(name: str) -> bool:
    return all(map(str.isidentifier, name.split(".")))


def _is_same(one: Package, other: Package) -> bool:
    return (one.ecosystem, one.version, one.own) == (other.ecosystem, other.version, other.own)


def _in_full(package: Package, target: str) -> str:
    """The path with the import package's folder before it, if it was left out: `werkzeug/http.py` for `http.py`."""
    members, path = package.members or frozenset(), target.rstrip("/")
    if path in members or f"{path}/" in members:
        return target
    outer = (each.removesuffix("__init__.py") for each in python.top_modules(package))
    return next((top + target for top in outer if top + path in members or f"{top}{path}/" in members), target)
