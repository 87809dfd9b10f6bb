"""Reads what `package.json` files say of an import: where `imports` and `exports` send it, or that it is a library."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.nodes import File
from waypost.search.graph.tsconfig import joined, member, read_json, targets
from waypost.sources.repo import Repo

_NAME = "package.json"
_LISTS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_NODE = (
    "assert async_hooks buffer child_process cluster console crypto dgram dns events fs http http2 https module net "
    "os path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm "
    "worker_threads zlib"
)
_NODE_MODULES = frozenset(_NODE.split())
_OWN_VERSIONS = ("workspace:", "file:", "link:", "portal:")
# A manifest names what a build makes, whose source is usually here.
_BUILT = ("dist/", "build/", "lib/", "out/")
# Conditions nest two or three deep.
_MAX_DEPTH = 8


class Packages:
    def __init__(self, files: ParsedFiles) -> None:
        self._files = files
        self._manifests: dict[tuple[Repo, str], Any] = {}

    def places(self, origin: File, module: str) -> Iterator[tuple[Repo, str]]:
        """The paths, with or without an ending, that `#name` or the name of a package in the repository may mean."""
        if module.startswith("#"):
            for folder, manifest in self._above(origin):
                yield from _mapped(origin.repo, folder, member(manifest, "imports"), module)
            return
        package, inner = _split(module)
        for repo, folder in self._by_name.get(package, ()):
            manifest = self._read(repo, folder)
            exports = member(manifest, "exports")
            by_path = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
            entries = [member(manifest, key) for key in ("source", "module", "main")]
            yield from _mapped(
                repo, folder, exports if by_path else {".": [exports, entries]}, f"./{inner}".rstrip("/")
            )
            yield from ((repo, joined(folder, f"{each}/{inner}")) for each in ("src", "lib", "."))

    def is_library(self, origin: File, module: str) -> bool:
        """Whether the module is Node's own, or a dependency that comes from a registry."""
        package = _split(module)[0]
        if package in _NODE_MODULES or module.startswith(("node:", "bun:", "npm:", "jsr:", "http:", "https:")):
            return True
        versions = (member(member(each, name), package) for _, each in self._above(origin) for name in _LISTS)
        declared = any(isinstance(each, str) and not each.startswith(_OWN_VERSIONS) for each in versions)
        return declared and package not in self._by_name

    def _above(self, origin: File) -> Iterator[tuple[str, Any]]:
        """The folders above a file with their manifests, nearest first."""
        folder = origin.path
        while folder:
            folder = folder.rpartition("/")[0]
            yield folder, self._read(origin.repo, folder)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[Repo, str]]]:
        found: dict[str, list[tuple[Repo, str]]] = {}
        for repo, snapshot in self._files.snapshots.items():
            for folder in (posixpath.dirname(path) for path in snapshot.paths if f"/{path}".endswith(f"/{_NAME}")):
                if isinstance(name := member(self._read(repo, folder), "name"), str):
                    found.setdefault(name, []).append((repo, folder))
        return found

    def _read(self, repo: Repo, folder: str) -> Any:
        if (repo, folder) not in self._manifests:
            self._manifests[repo, folder] = read_json(self._files, repo, joined(folder, _NAME))
        return self._manifests[repo, folder]


def _split(module: str) -> tuple[str, str]:
    """The package's name, and the path inside it."""
    parts, length = module.split("/"), 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def _mapped(repo: Repo, folder: str, mapping: Any, key: str) -> Iterator[tuple[Repo, str]]:
    flat = {pattern: list(_leaves(value)) for pattern, value in mapping.items()} if isinstance(mapping, dict) else {}
    for target in (each.removeprefix("./") for each in targets(flat, key)):
        if target.startswith(_BUILT):
            inner = target.partition("/")[2].replace(".d.", ".")
            yield from ((repo, joined(folder, place)) for place in (f"src/{inner}", inner))
        yield repo, joined(folder, target)


def _leaves(value: Any, depth: int = 0) -> Iterator[str]:
    """The paths under every condition, declarations of types last."""
    if isinstance(value, str):
        yield value
    elif depth < _MAX_DEPTH and isinstance(value, dict | list):
        inner = value if isinstance(value, list) else [value[key] for key in sorted(value, key="types".__eq__)]
        for each in inner:
            yield from _leaves(each, depth + 1)
