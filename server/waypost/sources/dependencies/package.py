"""An installed package, and the project's files that say where packages are."""

import os
import posixpath
import re
import threading
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from cachetools import LRUCache

from waypost.access.gate import Gate
from waypost.access.loading import read_bytes
from waypost.index.index import Index
from waypost.model.encoding import decode
from waypost.model.errors import WaypostError
from waypost.model.file_class import classify
from waypost.model.stamps import is_racy, stamp_of

Ecosystem = Literal["Python", "npm", "Go", "Cargo"]
_T = TypeVar("_T")

VERSION = re.compile(r"[0-9A-Za-z][0-9A-Za-z._+!-]{0,99}")
"""What may stand in a folder's name, a locator and a header."""

# The manifests of a large workspace, and the file lists of a large environment.
_CACHED_FILES = 2048
# tomllib takes quadratic time and memory over the parts of one dotted key.
_LONG_KEY = re.compile(r"""^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){200}""", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    ecosystem: Ecosystem
    name: str
    version: str
    folder: Path | None
    """Its real path. None for one that is declared and not downloaded."""
    members: frozenset[str] | None = field(default=None, repr=False)
    """Its files, and its folders with a final slash, where other packages share the folder."""
    record: str = ""
    """In such a folder, the one that describes this package."""
    own: bool = False
    """Its files are the project's own, as those of a workspace's member are."""


class Project:
    """Reads the manifests and lock files of one repository. Each is parsed again only when it changes."""

    def __init__(self, gate: Gate, index: Index) -> None:
        self.root = Path(os.path.realpath(gate.root))
        self.unreadable: set[str] = set()
        """The manifests that could not be parsed when they were last asked for."""
        self._gate = gate
        self._index = index
        self._paths: Sequence[str] = ()
        self._found: dict[str, list[str]] = {}
        self._parsed: LRUCache[tuple[Path, object], tuple[int, Any]] = LRUCache(_CACHED_FILES)
        self._lock = threading.Lock()

    def refresh(self) -> None:
        """Notice the manifests that have come and gone."""
        paths = self._index.snapshot().paths
        with self._lock:
            if paths is not self._paths:
                self._paths, self._found = paths, {}

    def files(self, pattern: str) -> list[str]:
        """The project's own files whose paths end as this regex does: its source's first, then the shallowest."""
        with self._lock:
            if pattern not in self._found:
                ending = re.compile(rf"(?:^|/)(?:{pattern})\Z")
                found = [path for path in self._paths if ending.search(path) and _is_own(path)]
                self._found[pattern] = sorted(found, key=_order)
            return self._found[pattern]

    def folders(self, pattern: str) -> list[str]:
        """The root, which is the empty string, and the folders of those files."""
        return list(dict.fromkeys(("", *map(posixpath.dirname, self.files(pattern)))))

    def manifest(self, path: str, parse: Callable[[str], _T]) -> _T | None:
        """A file of the project, parsed. None if it is missing, denied or broken."""
        try:
            file = self.root / self._gate.admit(path)
        except WaypostError:
            return None
        parsed = self.load(file, parse)
        if parsed is None and os.path.isfile(file):
            self.unreadable.add(path)
        else:
            self.unreadable.discard(path)
        return parsed

    def load(self, file: Path, parse: Callable[[str], _T]) -> _T | None:
        """Any file that is no link, parsed. It has not passed the gate, so none of its text may be served."""
        try:
            status = os.lstat(file)
        except (OSError, ValueError):
            return None
        with self._lock:
            stamp, parsed = self._parsed.get((file, parse), (None, None))
        if stamp != stamp_of(status):
            try:
                parsed = parse(decode(read_bytes(str(file)))[0])
            except (WaypostError, ValueError, RecursionError):
                parsed = None
            if not is_racy(status):
                with self._lock:
                    self._parsed[file, parse] = stamp_of(status), parsed
        return parsed

    def checkout_folders(self) -> list[Path]:
        """The folders above the root, up to the top of the checkout that it is a part of."""
        for count, folder in enumerate((self.root, *self.root.parents)):
            if Path.home().resolve().is_relative_to(folder):
                break
            if os.path.lexists(folder / ".git"):
                return list(self.root.parents[:count])
        return []


def real_folder(path: Path, below: Path | None = None) -> Path | None:
    """Where a folder really is. None if it is no folder, or if it is not really below `below`."""
    try:
        real = Path(os.path.realpath(path))
    except (OSError, ValueError):
        return None
    return real if os.path.isdir(real) and (below is None or real.is_relative_to(os.path.realpath(below))) else None


def nearest_first(folders: Sequence[str], origin: str) -> list[str]:
    """The folders that hold the path `origin`, deepest first, and then the others in their order."""
    return sorted(folders, key=lambda folder: -len(folder) if origin.startswith(f"{folder}/") else 0)


def names_in(folder: Path | str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def user_folder(variable: str, default: Path | str) -> Path:
    """The folder that the user's environment names. A relative one would depend on the repository, so it is ignored."""
    named = os.path.expanduser(os.environ.get(variable, ""))
    return Path(named) if os.path.isabs(named) else Path(os.path.expanduser(default))


def parse_toml(text: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):
        raise ValueError("A key has too many parts.")
    return tomllib.loads(text)


def table(data: object, *keys: str) -> dict[str, Any]:
    """The mapping under these keys, or an empty one where the data has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def items(data: object, kind: type[_T]) -> list[_T]:
    """The items of this type, if the data is a list."""
    return [each for each in data if isinstance(each, kind)] if isinstance(data, list) else []


def _is_own(path: str) -> bool:
    return classify(f"{posixpath.dirname(path)}/").is_own


def _order(path: str) -> tuple[bool, int, str]:
    return bool(classify(f"{posixpath.dirname(path)}/").role), path.count("/"), path
