"""What sets a package apart from a repository: it has no config and no history, and may share its folder."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from waypost.access.gate import Gate, refusal
from waypost.access.git import DEFAULT_TIMEOUT, Git
from waypost.access.loading import missing
from waypost.access.paths import below
from waypost.config.loading import Configs
from waypost.config.settings import Config
from waypost.index.builder.pool import ParserPool
from waypost.index.files.entry import Entry
from waypost.index.index import Index
from waypost.index.snapshot import Snapshot
from waypost.model.errors import Unavailable
from waypost.model.file_class import classify
from waypost.model.locator import qualified
from waypost.model.scope import EVERYTHING, Scope
from waypost.sources.dependencies.package import Package

# With less than this share of its code written by hand, a package's built files are all that it has to rank.
_WRITTEN_SHARE = 0.05


class _NoConfigs(Configs):
    """Gives an empty config whatever files the package holds. Its key follows the project's, whose `deny` applies."""

    def __init__(self, root: Path, project: Configs, place: str) -> None:
        super().__init__(root)
        self._project = project
        self._place = place

    def at(self, path: str = "") -> Config:
        return Config(self._project.at(self._place).key)

    def current(self, paths: Iterable[str] = ()) -> Config:
        return self.at()


class PackageGate(Gate):
    """Admits only the package's own files, and of those none that the project's gate would hide."""

    def __init__(self, package: Package, name: str, project: Gate) -> None:
        assert package.folder
        self.package = package
        self._project = project
        inside = below(project.root.resolve(), package.folder)
        self._place = f"{inside}/" if inside else ""
        # The project's configs are those above the folder that packages are installed in.
        self._above = re.split(r"(?<![^/])(?:node_modules|site-packages)/", self._place)[0]
        # The index files its records under the root's spelling, so packages in one folder spell it differently.
        root = package.folder / package.record / ".." if package.record else package.folder
        super().__init__(root, _NoConfigs(package.folder, project.configs, self._above), name)

    def holds(self, path: str) -> bool:
        members = self.package.members
        return members is None or path == "." or path in members or f"{path}/" in members

    def hides(self, path: str, config: Config) -> bool:
        return not self.holds(path) or super().hides(path, config) or self._is_denied(path)

    def admit_name(self, path: str, scope: Scope = EVERYTHING, *, config: Config | None = None) -> str:
        inside = super().admit_name(path, scope, config=config)
        if not self.holds(inside):
            raise missing()
        if self._is_denied(inside):
            raise refusal(scope, "waypost.yaml denies this path. Ask the user if you need it.")
        return inside

    def _is_denied(self, path: str) -> bool:
        config = self._project.configs.at(self._above)
        spellings = (qualified(self.name, path), *([self._place + path] if self._place else []))
        return any(self._project.hides(each, config) for each in spellings)


class NoHistory(Git):
    """Stands in for git, which in a package inside the root would answer with the project's history."""

    def directory(self) -> Path | None:
        return None

    def run(
        self, *arguments: str, timeout: float = DEFAULT_TIMEOUT, input: bytes | None = None, ok: tuple[int, ...] = (0,)
    ) -> bytes:
        raise Unavailable("An installed package has no history. Read its files, or its changelog.")


class PackageIndex(Index):
    def __init__(self, gate: PackageGate, parsers: ParserPool) -> None:
        # Git is asked only which files it ignores.
        super().__init__(gate, Git(gate.root), parsers)
        self._holds = gate.holds
        self._shown: tuple[Snapshot, Snapshot] | None = None

    def snapshot(self, wait: float = 0) -> Snapshot:
        """The package's snapshot, which counts no other package's files as left out."""
        found, shown = super().snapshot(wait), self._shown
        if not shown or shown[0] is not found:
            groups = (
                (reason, tuple(path for path in paths if self._holds(path.rstrip("/"))))
                for reason, paths in found.left_out.items()
            )
            left_out = {reason: paths for reason, paths in groups if paths}
            shown = self._shown = found, replace(found, left_out=left_out, entries=_ranked(found.entries))
        return shown[1]


def _ranked(entries: Mapping[str, Entry]) -> Mapping[str, Entry]:
    """The entries, with built code taken for source if the package comes without the source that it was built from."""
    code = {path: entry for path, entry in entries.items() if classify(path).language}
    written = sum(entry.size for entry in code.values() if not entry.generated)
    if written >= _WRITTEN_SHARE * sum(entry.size for entry in code.values()):
        return entries
    built = (path for path in code if classify(path.rpartition("/")[2]).is_own)
    return {**entries, **{path: entries[path]._replace(generated=False) for path in built}}
