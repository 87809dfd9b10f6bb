"""Turns a path as someone typed it into a path below a root."""

import os
import posixpath
import re
import unicodedata
from pathlib import Path, PurePath
from urllib.parse import unquote

from waypost.model.errors import Invalid
from waypost.model.lazy_patterns import lazy_pattern

_DRIVE = lazy_pattern(r"/?[A-Za-z]:[/\\]")

_PROJECT_NAMES = r"(?:env:)?(?:workspace(?:Folder|Root)?|\w*PROJECT_?(?:DIR|ROOT|PATH)|PWD|CWD|CD)"
_PROJECT_VARIABLE = lazy_pattern(
    rf"(?:\$\{{{_PROJECT_NAMES}(?::[^}}]*)?\}}|\${_PROJECT_NAMES}\$?|%{_PROJECT_NAMES}%)(?=[/\\]|\Z)", re.IGNORECASE
)

_NEXT_STEP = "Start Waypost with --root PATH, or set WAYPOST_ROOT, to name a project's folder."


def normalised(path: str) -> str | None:
    """A relative path without `.`, `..` and doubled slashes; None if it leaves its root."""
    path = posixpath.normpath(path) if path else "."
    escapes = path == ".." or path.startswith(("../", "/")) or (os.name == "nt" and _DRIVE.match(path))
    return None if escapes else path


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\\\")) or _DRIVE.match(path) is not None


def path_of_uri(uri: str) -> str:
    """The local path that a `file:` URI names."""
    rest = uri.partition(":")[2]
    host, slash, path = rest[2:].partition("/") if rest.startswith("//") else ("", "", rest)
    path = unquote(slash + path, errors="surrogateescape")
    if host and host != "localhost":
        # Some programs put a drive where the host belongs.
        return host + path if _DRIVE.match(host + path) else f"//{host}{path}"
    return path.removeprefix("/") if _DRIVE.match(path) else path


def below(root: PurePath, path: PurePath) -> str | None:
    """`path` relative to `root`, compared by the rules of their platform; None if it is elsewhere."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def spelled_on_disk(root: Path, path: str) -> str:
    """`path` with each name as the disk has it, where only Unicode form differs, or case on a disk that ignores it."""
    names: list[str] = []
    for name in path.split("/"):
        folder = os.path.join(root, *names)
        try:
            present = os.listdir(folder)
        except (OSError, ValueError):
            return path
        if name not in present:
            fold = os.path.lexists(os.path.join(folder, name))
            name = next((each for each in present if _key(each, fold) == _key(name, fold)), name)
        names.append(name)
    return "/".join(names)


def ignores_case(root: Path) -> bool:
    try:
        return str(root).swapcase() != str(root) and os.path.samefile(root, str(root).swapcase())
    except OSError:
        return False


def _key(name: str, fold: bool) -> str:
    return unicodedata.normalize("NFC", name.casefold() if fold else name)


def find_root(given: str | os.PathLike[str] | None = None) -> Path:
    """The given folder, else `WAYPOST_ROOT`, else the nearest `.git` above the working folder, else that folder."""
    named = os.fspath(given or os.environ.get("WAYPOST_ROOT", ""))
    if (variable := _PROJECT_VARIABLE.match(named)) and not os.path.lexists(named):
        # A client that does not expand its own variable starts the server in the project.
        named = named[variable.end() :].lstrip("/\\")
    try:
        root = Path(path_of_uri(named) if named.startswith("file:/") else named).expanduser().resolve()
        if not root.is_dir():
            raise Invalid(f"The root {root} {'is not a folder' if root.exists() else 'does not exist'}. {_NEXT_STEP}")
        if not named:
            # Dotfiles kept in git make the home folder a repository, but not the project.
            tops = (folder for folder in (root, *root.parents) if (folder / ".git").exists() and not _too_wide(folder))
            root = next(tops, root)
        os.scandir(root).close()
    except (OSError, RuntimeError, ValueError) as error:
        raise Invalid(f"The root cannot be opened ({error}). {_NEXT_STEP}") from None
    if _too_wide(root):
        raise Invalid(f"The root {root} is the top of the disk or holds the home folder, not a project. {_NEXT_STEP}")
    return root


def _too_wide(folder: Path) -> bool:
    return folder == folder.parent or Path(os.path.expanduser("~")).resolve().is_relative_to(folder)
