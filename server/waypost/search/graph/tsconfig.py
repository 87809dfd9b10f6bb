"""Reads where `tsconfig.json` and `jsconfig.json` send the imports that are not relative."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from waypost.model import jsonc
from waypost.model.errors import WaypostError
from waypost.search.graph.files import ParsedFiles
from waypost.search.graph.nodes import File
from waypost.sources.repo import Repo

# Vite's template keeps the paths in the second, beside a `tsconfig.json` that only refers to it.
_NAMES = ("tsconfig.json", "tsconfig.app.json", "jsconfig.json")
# Longer than any chain of `extends` that people write.
_MAX_CHAIN = 16


class _Settings(NamedTuple):
    base: str | None = None
    """`baseUrl`, from the root."""
    paths: dict[str, Any] | None = None
    home: str = ""
    """The folder of the file that set `paths`, which they start from if there is no `base`."""


class PathAliases:
    def __init__(self, files: ParsedFiles) -> None:
        self._files = files
        self._settings: dict[tuple[Repo, str], _Settings] = {}

    def places(self, origin: File, module: str) -> Iterator[str]:
        """The paths, with or without an ending, at which TypeScript looks for `module`, in its order."""
        settings = self._nearest(origin)
        for target in targets(settings.paths or {}, module):
            yield joined(settings.home if settings.base is None else settings.base, target)
        if settings.base is not None:
            yield joined(settings.base, module)

    def _nearest(self, origin: File) -> _Settings:
        folder = origin.path
        while folder:
            folder = folder.rpartition("/")[0]
            for name in _NAMES:
                if (settings := self._read(origin.repo, joined(folder, name))) != _Settings():
                    return settings
        return _Settings()

    def _read(self, repo: Repo, path: str, depth: int = 0) -> _Settings:
        if depth > _MAX_CHAIN or not self._files.exists(repo, path):
            return _Settings()
        if (repo, path) not in self._settings:
            # A file that extends itself, by however many others, finds this.
            self._settings[repo, path] = _Settings()
            self._settings[repo, path] = self._merged(repo, path, depth)
        return self._settings[repo, path]

    def _merged(self, repo: Repo, path: str, depth: int) -> _Settings:
        config = read_json(self._files, repo, path)
        folder, settings = path.rpartition("/")[0], _Settings()
        for parent in _strings(member(config, "extends")):
            name = joined(folder, parent.removesuffix(".json") + ".json")
            settings = _overlaid(settings, self._read(repo, name, depth + 1))
        options = member(config, "compilerOptions")
        base, paths = member(options, "baseUrl"), member(options, "paths")
        own = _Settings(joined(folder, base) if isinstance(base, str) else None)
        return _overlaid(settings, own._replace(paths=paths, home=folder) if isinstance(paths, dict) else own)


def read_json(files: ParsedFiles, repo: Repo, path: str) -> Any:
    """The value in a JSON file, or None if it is missing, hidden or broken."""
    try:
        return jsonc.loads(repo.gate.read(path, files.visible).text) if files.exists(repo, path) else None
    except (WaypostError, ValueError, RecursionError):
        return None


def _overlaid(under: _Settings, over: _Settings) -> _Settings:
    return (under if over.paths is None else over)._replace(base=under.base if over.base is None else over.base)


def targets(paths: dict[str, Any], module: str) -> list[str]:
    """Where `paths` sends a module: by the pattern that is its very name, or else the one with the longest start."""
    if module in paths:
        return _strings(paths[module])
    for pattern in sorted(paths, key=lambda each: -each.find("*")):
        start, star, end = pattern.partition("*")
        if star and module.startswith(start) and module[len(start) :].endswith(end):
            return [each.replace("*", module[len(start) :].removesuffix(end)) for each in _strings(paths[pattern])]
    return []


def member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
