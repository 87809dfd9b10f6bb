"""Follows an import, or a name as code spells it, to its definition in an installed package. It builds no index."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from waypost.model.call import checkpoint
from waypost.model.errors import Ambiguous, WaypostError
from waypost.model.file_class import Role, classify
from waypost.model.locator import Locator
from waypost.model.scope import Scope
from waypost.model.symbols import CODE_KINDS, Call, Import, Parse
from waypost.sources.dependencies import cargo, go, node, python
from waypost.sources.dependencies.gate import PackageGate
from waypost.sources.dependencies.lookup import Dependencies
from waypost.sources.dependencies.modules import Module, children_of, entry_modules, modules_at, submodules
from waypost.sources.dependencies.package import Ecosystem, Package, names_in
from waypost.sources.names import is_file_name

# The most modules that one name is followed through, and the most files that are scanned for it.
_MAX_STEPS, _MAX_SCANNED = 100, 1000
# How CommonJS, by hand and as TypeScript compiles it, offers all that another module does.
_FORWARDED = re.compile(r"""(?:module\.exports = |__exportStar\()require\(["']([^"'\n]+)["']\)""")
_ECOSYSTEMS: dict[str, Ecosystem] = {
    "Python": "Python",
    "Python stub": "Python",
    "JavaScript": "npm",
    "TypeScript": "npm",
    "Vue": "npm",
    "Svelte": "npm",
    "Go": "Go",
    "Rust": "Cargo",
}


class Imports:
    """Made for one call and one caller. To an import, a package that the caller may not read is not there."""

    def __init__(self, dependencies: Dependencies, scope: Scope) -> None:
        self._dependencies = dependencies
        self._project = dependencies.project
        self._scope = replace(scope, package_paths=None)
        self._gates: dict[Package, PackageGate | None] = {}
        self._parses: dict[Module, Parse] = {}
        self._steps: set[tuple[Module, tuple[str, ...]]] = set()
        self._project.refresh()

    def locator(self, file: Locator, imported: Import, name: str = "") -> Locator | None:
        """The definition that `name` reaches through an import in `file`, which is the project's or a package's.

        `name` is what follows the imported thing: `dumps` in `json.dumps()`, and nothing in a call of the thing itself.
        """
        self._steps.clear()
        ecosystem = _ECOSYSTEMS.get(classify(file.target).language)
        with suppress(WaypostError):
            if file.package:
                origin = Module(self._dependencies.open(file.repo, self._scope), file.target)
                return self._through(origin, imported, _parts(name))
            if ecosystem and not file.repo and not imported.module.startswith("."):
                return self._outward(ecosystem, file.target, _full(imported, _parts(name)), imported.module)
        return None

    def callee(self, file: Locator, imports: Sequence[Import], call: Call, full_name: str) -> Locator | None:
        """The definition behind a call that leaves its repository. `full_name` has the file's imports spelled out."""
        sources = (source for each in imports for source in (each.module, each.module.partition(".")[0]))
        modules = [each for each in sources if each and f"{full_name}.".startswith(f"{each}.")]
        # Rust names a crate with no import.
        if not modules and not call.receiver.endswith("::"):
            return None
        module = max(modules, key=len, default="")
        return self.locator(file, Import(module), full_name[len(module) :])

    def spelled(self, name: str) -> Locator | None:
        """The definition or module that a dotted name such as `flask.Flask` means. An untrusted package is `Denied`."""
        first, *rest = _parts(name)
        if found := self._outward("Python", "", [first, *rest], ""):
            return found
        packages = self._dependencies.called(first, self._scope).values()
        places: dict[str, Locator] = {}
        for package in (each for each in packages if not each.own and each.name not in places):
            # `errors.go` is more likely a file that was not found, so no module of that name may fail it.
            gate = self._gate(package) if is_file_name(name) else self._dependencies.gate_of(package, self._scope)
            if gate and (found := self._first(entry_modules(self._project, gate), rest)):
                places[package.name] = found
        if len(places) > 1:
            raise Ambiguous("Several packages define that name. Pick one:", tuple(map(str, places.values())))
        return next(iter(places.values()), None)

    def within(self, locator: Locator) -> Locator | None:
        """The definition of a name that a package, or a file or folder in it, offers without defining it there."""
        gate, path = self._dependencies.open(locator.repo, self._scope), posixpath.normpath(locator.target)
        modules = entry_modules(self._project, gate) if path == "." else modules_at(gate, path)
        return self._first(modules, _parts(locator.name))

    def _outward(
        self, ecosystem: Ecosystem, origin: str, parts: Sequence[str], module: str, within: PackageGate | None = None
    ) -> Locator | None:
        """Follows an import that names a package. `parts` is the whole dotted name, with `module` as its start."""
        project, path = self._project, "" if within else origin
        if ecosystem == "Python":
            for count in range(len(parts), 0, -1):
                if gate := self._gate(next(python.holding(project, ".".join(parts[:count]), path), None)):
                    return self._first(modules_at(gate, "/".join(parts[:count])), parts[count:])
            return None
        rest, package = parts[len(_parts(module)) :], None
        if ecosystem == "Cargo" and parts:
            rest, package = parts[1:], cargo.imported(project, parts[0], path, within.package if within else None)
        elif ecosystem == "Go":
            package = go.imported(project, module, path)
        elif name := node.NAME.match(module):
            package = node.imported(project, name[0], Path(within.root if within else project.root, origin))
        if not (gate := self._gate(package)):
            return None
        return self._first(entry_modules(project, gate, module.removeprefix(gate.package.name).strip("/")), rest)

    def _first(self, modules: Iterable[Module], parts: Sequence[str]) -> Locator | None:
        return _any(self._follow(each, parts) for each in modules)

    def _follow(self, module: Module, parts: Sequence[str]) -> Locator | None:
        """What the dotted name means in the module: a definition, an inherited member, an import or a submodule."""
        step = module, tuple(parts)
        if step in self._steps or len(self._steps) > _MAX_STEPS:
            return None
        self._steps.add(step)
        checkpoint()
        if module.ecosystem == "Go":
            return self._in_go_package(module, parts)
        if not parts:
            return Locator(module.path, repo=module.gate.name)
        first, *rest = parts
        imports = self._parse(module).imports
        ways = [(each, rest) for each in imports if first == (each.alias or each.name or each.module)]
        ways += [(each, list(parts)) for each in imports if each.name == "*"]
        return (
            self._defined(module, ".".join(parts), but="module")
            or self._member(module, first, rest)
            or _any(self._through(module, *way) for way in ways)
            or self._first(submodules(module, first), rest)
            # In CommonJS, the default export is the module itself.
            or (self._follow(module, rest) if first == "default" else self._defined(module, ".".join(parts)))
        )

    def _member(self, module: Module, owner: str, rest: Sequence[str]) -> Locator | None:
        """A member that the type does not define where it is defined itself."""
        if not (rest and self._defined(module, owner, but="module")):
            return None
        if module.ecosystem == "Cargo":
            paths = (file.relative_to(module.gate.root).as_posix() for file in module.gate.root.rglob("*.rs"))
            sources = (path for path in paths if not classify(path).role & (Role.TEST | Role.EXAMPLE))
            found = self._scanned(module.gate, sources, [owner, *rest])
            return found[0] if len(found) == 1 else None
        bases = (base for each in self._parse(module).symbols if each.name == owner for base in each.bases)
        return _any(self._follow(module, [*_parts(re.split(r"[\[<(]", base)[0]), *rest]) for base in bases)

    def _through(self, module: Module, imported: Import, rest: Sequence[str]) -> Locator | None:
        gate, ecosystem, written, parts = module.gate, module.ecosystem, imported.module, _full(imported, rest)
        if ecosystem == "Cargo":
            return self._in_crate(module, parts) or self._outward(ecosystem, module.path, parts, written, gate)
        if not written:
            return self._follow(module, parts)
        if not written.startswith("."):
            return self._outward(ecosystem, module.path, parts, written, gate)
        inside = parts[len(_parts(written)) :]
        if ecosystem == "Python":
            ups = len(written) - len(written.lstrip("."))
            written = "../" * (ups - 1) + written.lstrip(".").replace(".", "/")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(module.path), written))
        return self._first(modules_at(gate, target), inside)

    def _in_crate(self, module: Module, parts: Sequence[str]) -> Locator | None:
        first, *rest = parts or [""]
        top = entry_modules(self._project, module.gate)
        if first == "crate":
            return self._first(top, rest)
        if first == "super":
            parents = modules_at(module.gate, posixpath.dirname(children_of(module.path))) or top
            return self._in_crate(parents[0], rest) if parents else None
        # Before the 2018 edition, a path began at the crate's top.
        return self._follow(module, rest) if first == "self" else self._first([module, *top], parts)

    def _in_go_package(self, module: Module, parts: Sequence[str]) -> Locator | None:
        gate, names = module.gate, names_in(module.gate.root / module.path)
        files = [posixpath.normpath(f"{module.path}/{name}") for name in names if re.search(r"(?<!_test)\.go\Z", name)]
        # A name that several files define is the same thing for several systems.
        if found := self._scanned(gate, files, parts) if parts else []:
            return min(found, key=lambda each: len(each.target))
        owners = self._scanned(gate, files, parts[:1]) if len(parts) > 1 else []
        symbols = (symbol for each in owners for symbol in self._parse(Module(gate, each.target)).symbols)
        embedded = (base.lstrip("*") for each in symbols if each.name == parts[0] for base in each.bases)
        return _any(self._follow(module, [base, *parts[1:]]) for base in embedded)

    def _scanned(self, gate: PackageGate, paths: Iterable[str], parts: Sequence[str]) -> list[Locator]:
        """The definitions of a Go or Rust name in these files. Only those that may hold one are parsed."""
        mark = re.compile(rf"(?:\b(?:fn|func|type|var|const) +|\) *|^\t){re.escape(parts[-1])}\b", re.MULTILINE)
        found: list[Locator] = []
        for path in islice(paths, _MAX_SCANNED):
            with suppress(WaypostError):
                if mark.search(gate.read(path).text):
                    found += filter(None, [self._defined(Module(gate, path), ".".join(parts))])
        return found

    def _defined(self, module: Module, name: str, but: str = "") -> Locator | None:
        kinds = {each.kind for each in self._parse(module).symbols if each.name == name} - {"extension", but}
        return Locator(module.path, repo=module.gate.name, name=name) if kinds & CODE_KINDS else None

    def _parse(self, module: Module) -> Parse:
        if module not in self._parses:
            try:
                document = module.gate.read(module.path)
                parse = self._dependencies.index.parse(document)
                forwarded = [Import(each, "*") for each in _FORWARDED.findall(document.text)]
                self._parses[module] = Parse(symbols=parse.symbols, imports=[*parse.imports, *forwarded])
            except WaypostError:
                self._parses[module] = Parse()
        return self._parses[module]

    def _gate(self, package: Package | None) -> PackageGate | None:
        if package and package not in self._gates:
            try:
                self._gates[package] = self._dependencies.gate_of(package, self._scope)
            except WaypostError:
                self._gates[package] = None
        return self._gates[package] if package else None


def _any(found: Iterable[Locator | None]) -> Locator | None:
    return next(filter(None, found), None)


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"\.|::", name.removesuffix("()")) if part]


def _full(imported: Import, rest: Sequence[str]) -> list[str]:
    """The module's name, what is taken from it, and the rest."""
    return [*_parts(imported.module), *([imported.name] if imported.name not in ("", "*") else []), *rest]
