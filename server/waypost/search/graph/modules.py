"""Finds what an import names: a file for Python and JavaScript, the definitions of a package for the rest."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from weakref import WeakKeyDictionary

from waypost.index.snapshot import Selector
from waypost.model.errors import WaypostError
from waypost.model.symbols import Import
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.nodes import File, Node
from waypost.search.graph.packages import Packages
from waypost.search.graph.tsconfig import PathAliases
from waypost.search.hits import shared_depth
from waypost.sources.repo import Repo

_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".vue", ".svelte")
_MODULE_ENDINGS = (*_SCRIPT_ENDINGS, *(f"/index{ending}" for ending in _SCRIPT_ENDINGS))
_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?\Z")
_PATH_ALIAS = re.compile(r"[@~#$]/|\$lib/")
_GO_MODULE = re.compile(r"^module\s+(\S+)", re.MULTILINE)
_WORD = re.compile(r"[^./\\]+")
# A path that starts with one of these stays inside the project.
_OWN_ROOTS = frozenset({"crate", "super", "self"})
# An import names one file, with one of these endings.
_BY_PATH = {"lua": (".lua", "/init.lua"), "zig": (".zig",)}
_STANDARD_ROOTS = frozenset({"std", "core", "alloc", "java", "javax", "kotlin", "system"})

# A snapshot keeps its selector for as long as no file comes or goes.
_stems: WeakKeyDictionary[Selector, dict[str, list[str]]] = WeakKeyDictionary()


class Modules:
    def __init__(self, files: ParsedFiles) -> None:
        self._files = files
        self._aliases = PathAliases(files)
        self._packages = Packages(files)
        self._found: dict[tuple[Repo, str, str, bool], File | None] = {}
        self._endings: dict[tuple[Repo, str, Sequence[str]], list[tuple[str, str]]] = {}
        self._imported: dict[tuple[Repo, str, bool], set[str]] = {}
        self._go_modules: dict[Repo, dict[str, str]] = {}

    def file_of(self, origin: File, module: str) -> File | None:
        """The file that `module` names when `origin` imports it."""
        python = origin.family == "python"
        key = origin.repo, origin.folder, module, python
        if key not in self._found:
            self._found[key] = self._python(origin, module) if python else self._script(origin, module)
        return self._found[key]

    def members(self, origin: File, package: str, name: str) -> list[Node]:
        """The definitions of `name` that lie where `package` says."""
        if origin.family in _BY_PATH:
            file = self._by_path(origin, package)
            # In Lua they are members of the table that the file returns.
            found = file.named(name) if file else []
            return [node for node in found if node.symbol.parent < 0 and not node.symbol.signature.startswith("local ")]
        words = _WORD.findall(package.lower())
        if words and words[0] in _STANDARD_ROOTS and not set(words[:2]) <= _path_words(origin):
            return []
        nodes = [node for node in self._files.definitions(name) if is_top_level(node) and origin.is_kin(node.file)]
        if origin.family == "go":
            exact = [node for node in nodes if self._go_package(node.file) == package]
            # Without a `go.mod`, a package is known only by the end of its path.
            ending = (node for node in nodes if package.endswith(f"/{node.file.folder}") and "." in package)
            return exact or [node for node in ending if self._go_package(node.file) == node.file.folder]
        named = [word for word in words if word not in _OWN_ROOTS]
        placed = [node for node in nodes if not named or named[-1] in _path_words(node.file)]
        # Rust offers names again from a module's parents, and a namespace need not be a folder.
        loose = [node for node in nodes if words and (words[0] in _OWN_ROOTS or words[0] in _path_words(node.file))]
        fits = {node: len(_path_words(node.file).intersection(named)) for node in placed or loose[: len(loose) == 1]}
        best = max(fits.values(), default=0)
        return nearest(origin, [node for node, fit in fits.items() if fit == best])

    def is_own(self, origin: File, module: str) -> bool:
        """Whether the module may lie in the repository although it was not found."""
        if origin.family in _BY_PATH:
            return self._by_path(origin, module) is not None or module in ("root", "")
        words = _WORD.findall(module.lower())
        if origin.family == "haskell":
            return bool(self._ending_with(origin.repo, module.replace(".", "/"), (".hs", ".hsc")))
        if not words or module.startswith(".") or words[0] in _OWN_ROOTS or _PATH_ALIAS.match(module):
            return True
        if origin.family == "javascript":
            if self.file_of(origin, module):
                return True
            package = words[min(len(words) - 1, module.startswith("@"))]
            return any(self._ending_with(repo, f"{package}/package", (".json",)) for repo in self._files.repos)
        if words[0] in _STANDARD_ROOTS or origin.family == "go":
            return False
        return not origin.has("file-modules") or self.file_of(origin, module.partition(".")[0]) is not None

    def is_library(self, origin: File, module: str) -> bool:
        """Whether a module that was not found is surely a library's. A bundler or `sys.path` may place any other."""
        if origin.family == "javascript":
            return self._packages.is_library(origin, module)
        if origin.family == "zig":
            return module.partition(".")[0] in ("std", "builtin")
        if origin.family != "python" or module.partition(".")[0] in sys.stdlib_module_names:
            return True
        places = self._ending_with(origin.repo, module.replace(".", "/"), ("/__init__.py", ".py"))
        # `from celery import Celery` in `celery.py` means the library.
        return all(path == origin.path for path, _ in places)

    def renamed(self, origin: File, package: str, name: str) -> list[tuple[File, Import]]:
        """Rust's `use … as name` in the module that `package` names."""
        words = [word for word in _WORD.findall(package.lower()) if word not in _OWN_ROOTS]
        if (
            origin.family != "rust"
            or not package
            or (words and words[0] in _STANDARD_ROOTS)
            or self._files.is_defined(name)
        ):
            return []
        files = self._files.select(lambda snapshot: snapshot.containing([f"as {name}"]))
        placed = [file for file in files if origin.is_kin(file) and (not words or words[-1] in _path_words(file))]
        return [
            (file, each) for file in placed for each in file.parse.imports if each.alias == name and file is not origin
        ]

    def go_imports(self, origin: File, other: File) -> bool:
        """Whether a Go file's package imports another's, however indirectly."""
        key = origin.repo, origin.folder, origin.path.endswith("_test.go")
        if key not in self._imported:
            seen, pending = set[str](), self._go_files(self._go_package(origin), tests=key[2])
            while pending:
                fresh = {each.module for each in pending.pop().parse.imports} - seen
                seen |= fresh
                pending += [file for package in fresh for file in self._go_files(package, tests=False)]
            self._imported[key] = seen
        package = self._go_package(other)
        return package in self._imported[key] or package == other.folder

    def _go_files(self, package: str, *, tests: bool) -> list[File]:
        paths = self._go_paths.get(package, ())
        return [self._files.file(repo, path) for repo, path in paths if tests or not path.endswith("_test.go")]

    @cached_property
    def _go_paths(self) -> dict[str, list[tuple[Repo, str]]]:
        """The files of each Go package."""
        paths = defaultdict(list)
        for repo, snapshot in self._files.snapshots.items():
            for path in snapshot.paths:
                if path.endswith(".go") and self._files.exists(repo, path):
                    paths[self._package_at(repo, path.rpartition("/")[0])].append((repo, path))
        return paths

    def _by_path(self, origin: File, module: str) -> File | None:
        if module.endswith(".zig"):
            return self._first(origin.repo, [posixpath.normpath(posixpath.join(origin.folder, module))])
        paths = [path for path, _ in self._ending_with(origin.repo, module.replace(".", "/"), _BY_PATH[origin.family])]
        return self._closest(origin, origin.repo, paths) if paths else None

    def _python(self, origin: File, module: str) -> File | None:
        tail = module.lstrip(".").replace(".", "/")
        if ups := len(module) - len(module.lstrip(".")):
            base = posixpath.normpath(posixpath.join(origin.folder, *[".."] * (ups - 1), tail))
            return self._first(origin.repo, [f"{base}/__init__.py".removeprefix("./"), f"{base}.py", f"{base}.pyi"])
        standard = module.partition(".")[0] in sys.stdlib_module_names
        for repo in dict.fromkeys([origin.repo, *self._files.repos]):
            # An import starts from a folder that is no package itself.
            paths = [
                path
                for path, root in self._ending_with(repo, tail, ("/__init__.py", ".py", ".pyi"))
                if not (root and self._files.exists(repo, f"{root}__init__.py"))
                and (not standard or root in ("", f"{origin.folder}/"))
            ]
            if paths:
                return self._closest(origin, repo, paths)
        return None

    def _script(self, origin: File, module: str) -> File | None:
        # A bundler takes options after the path.
        module = module.partition("?")[0]
        if module.startswith("."):
            return self._script_at(origin.repo, posixpath.normpath(posixpath.join(origin.folder, module)))
        for place in self._aliases.places(origin, module):
            if found := self._script_at(origin.repo, place):
                return found
        if self._packages.is_library(origin, module):
            return None
        for repo, place in self._packages.places(origin, module):
            if found := self._script_at(repo, place):
                return found
        tail = _SCRIPT_ENDING.sub("", _PATH_ALIAS.sub("", module, count=1))
        if _PATH_ALIAS.match(module) or module.startswith("src/"):
            paths = [path for path, _ in self._ending_with(origin.repo, tail, ("", *_MODULE_ENDINGS))]
            return self._closest(origin, origin.repo, paths) if paths else None
        # A package of the same workspace, as in `@shop/cart/totals`.
        package, _, inner = (module.partition("/")[2] if module.startswith("@") else module).partition("/")
        for _, root in self._ending_with(origin.repo, f"{package}/package", (".json",)):
            bases = [posixpath.normpath(f"{root}{package}/{folder}/{inner}") for folder in ("src", "lib", ".")]
            if found := self._first(origin.repo, [base + ending for base in bases for ending in _MODULE_ENDINGS]):
                return found
        return None

    def _script_at(self, repo: Repo, written: str) -> File | None:
        stem = _SCRIPT_ENDING.sub("", written)
        return self._first(repo, [written, *(f"{stem}{each}".removeprefix("./") for each in _MODULE_ENDINGS)])

    def _first(self, repo: Repo, paths: Iterable[str]) -> File | None:
        return next((self._files.file(repo, path) for path in paths if self._files.exists(repo, path)), None)

    def _closest(self, origin: File, repo: Repo, paths: Sequence[str]) -> File:
        best = max(paths, key=lambda path: (shared_depth(origin.folder, path), -path.count("/")))
        return self._files.file(repo, best)

    def _ending_with(self, repo: Repo, tail: str, endings: Sequence[str]) -> list[tuple[str, str]]:
        """The paths that end in `tail` and one of the endings, each with the folder before that."""
        snapshot = self._files.snapshots[repo]
        if snapshot.select not in _stems:
            _stems[snapshot.select] = _by_stem(snapshot.paths)
        stems = _stems[snapshot.select]
        if (repo, tail, endings) not in self._endings:
            self._endings[repo, tail, endings] = [
                (path, path.removesuffix(wanted))
                for wanted in (tail + ending for ending in endings)
                for path in stems.get(stem_of(wanted), ())
                if (path == wanted or path.endswith(f"/{wanted}")) and self._files.exists(repo, path)
            ]
        return self._endings[repo, tail, endings]

    def _go_package(self, file: File) -> str:
        """The path that other packages import this file's folder by."""
        return self._package_at(file.repo, file.folder)

    def _package_at(self, repo: Repo, folder: str) -> str:
        if repo not in self._go_modules:
            self._go_modules[repo] = {}
            for path, root in self._ending_with(repo, "go", (".mod",)):
                with suppress(WaypostError):
                    if found := _GO_MODULE.search(repo.gate.read(path, self._files.visible).text):
                        self._go_modules[repo][root] = found[1]
        modules, folder = self._go_modules[repo], f"{folder}/".lstrip("/")
        root = max((root for root in modules if folder.startswith(root)), key=len, default="")
        return f"{modules.get(root, '')}/{folder.removeprefix(root)}".strip("/")


def is_top_level(node: Node) -> bool:
    """Whether other files can name it without an owner."""
    parent = node.parent
    if parent and parent.symbol.kind != "cell":
        return False
    return node.symbol.kind != "extension" and ("." not in node.symbol.name or node.is_type)


def nearest(origin: File, nodes: Sequence[Node]) -> list[Node]:
    """Those that share the most folders with `origin`."""
    depths = [shared_depth(origin.folder, node.file.path) if node.file.repo is origin.repo else -1 for node in nodes]
    best = max(depths, default=0)
    return [node for node, depth in zip(nodes, depths, strict=True) if depth == best]


def _path_words(file: File) -> set[str]:
    return set(_WORD.findall(file.path.lower().replace("-", "_")))


def stem_of(path: str) -> str:
    """A file's name without its ending; for one that stands for its folder, the folder's name."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in ("__init__", "init", "index", "package") else stem


def _by_stem(paths: Iterable[str]) -> dict[str, list[str]]:
    stems = defaultdict(list)
    for path in paths:
        stems[stem_of(path)].append(path)
    return stems
