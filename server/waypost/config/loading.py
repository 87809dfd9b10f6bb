"""Finds the config files that bear on a path, and reads them again whenever they change."""

import contextlib
import os
import stat
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from waypost.config.merging import merge
from waypost.config.place import Place
from waypost.config.settings import CONFIG_NAMES, Config, ConfigFile
from waypost.config.trust import trusts_secret_exceptions
from waypost.model.call import looked_at
from waypost.model.stamps import is_racy, stamp_of

__all__ = ["CONFIG_NAMES", "Config", "Configs"]

# Several times what 1,000 domains take, and still parsed in a second or two.
MAX_CONFIG_BYTES = 512 * 1024
_MERGED_CONFIGS = 256


@dataclass(frozen=True, eq=False)
class _Loaded:
    content: bytes | str
    file: ConfigFile


@lru_cache(_MERGED_CONFIGS)
def _approved(config: Config) -> Config:
    """Returns the config with its exceptions for secrets files in force, under a key of its own."""
    return replace(config, key=f"{config.key}+", secrets_approved=True)


class Configs:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
        above = [folder for folder in reversed(root.parents) if folder.is_relative_to(self._top)]
        self._inherited = [(str(folder), Place(above=root.relative_to(folder).as_posix())) for folder in above]
        self._loaded: dict[str, tuple[int | None, _Loaded]] = {}
        self._lock = threading.Lock()
        self._merge = lru_cache(_MERGED_CONFIGS)(lambda *loaded: merge([each.file for each in loaded]))
        self._sources_above = lru_cache(_MERGED_CONFIGS)(self._find_sources_above)

    def at(self, path: str = "") -> Config:
        """The root's config with that of each package above `path`. A folder's own counts if it ends in a slash."""
        folder = path.rpartition("/")[0]
        return looked_at((self, folder), lambda: self._with(self._sources_above(folder)))

    def _find_sources_above(self, folder: str) -> list[tuple[str, Place]]:
        folders = folder.split("/")
        if not {"", ".", ".."}.isdisjoint(folders):
            folders = [] if ".." in folders else [folder for folder in folders if folder not in ("", ".")]
        return self._sources("/".join(folders[: depth + 1]) for depth in range(len(folders)))

    def current(self, paths: Iterable[str] = ()) -> Config:
        """The root's config with these package files."""
        return self._with(self._sources(sorted({path.rpartition("/")[0] for path in paths} - {""})))

    def _sources(self, packages: Iterable[str]) -> list[tuple[str, Place]]:
        """Where the config files of the root and of these packages would be."""
        root = str(self.root)
        folders = [*self._inherited, (root, Place()), *((f"{root}/{each}", Place(each)) for each in packages)]
        return [(f"{folder}/{name}", place) for folder, place in folders for name in CONFIG_NAMES]

    def _with(self, sources: list[tuple[str, Place]]) -> Config:
        config = self._merge(*[found for source, place in sources if (found := self._load(source, place))])
        return _approved(config) if config.secrets.exclude and trusts_secret_exceptions(self.root, config) else config

    def _load(self, source: str, place: Place) -> _Loaded | None:
        try:
            status = os.lstat(source)
        except (OSError, ValueError):
            return None
        # A link that leads nowhere is a broken config, not an absent one.
        if stat.S_ISLNK(status.st_mode):
            with contextlib.suppress(OSError):
                status = os.stat(source)
        if stat.S_ISDIR(status.st_mode):
            return None
        stamp = stamp_of(status)
        known = self._loaded.get(source)
        if known and known[0] == stamp:
            return known[1]
        # Without a config file, neither pydantic nor yaml is ever imported.
        from waypost.config.reading import read_config

        with self._lock:
            settled = not is_racy(status)
            content = self._content(Path(source))
            known = self._loaded.get(source)
            if known and known[1].content == content:
                loaded = known[1]
            else:
                loaded = _Loaded(content, read_config(Path(source), place, content))
            self._loaded[source] = (stamp if settled and isinstance(content, bytes) else None, loaded)
            return loaded

    def _content(self, source: Path) -> bytes | str:
        """The file's bytes, or why they are not to be had."""
        try:
            if not Path(os.path.realpath(source)).is_relative_to(os.path.realpath(self._top)):
                return "the file is a link that leads out of the repository. Put the file itself here"
            if not source.is_file():
                return "this is not a plain file, or is a link to nothing. Put the file itself here"
            with source.open("rb") as stream:
                content = stream.read(MAX_CONFIG_BYTES + 1)
        except OSError as error:
            return f"the file cannot be read ({error.strerror}). Check its permissions"
        if len(content) > MAX_CONFIG_BYTES:
            return f"the file is larger than {MAX_CONFIG_BYTES // 1024} KiB. Split it among the packages"
        return content
