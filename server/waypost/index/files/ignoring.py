"""Which names a repository ignores: git says so where it can, and the ignore files are read where it cannot."""

import os
import re
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from waypost.access.git import Git
from waypost.model.errors import TooLarge, Unavailable
from waypost.model.globs import compiled
from waypost.model.text import encodable

IGNORE_FILE = ".gitignore"
# Without git there may be no ignore file at all, and nobody means these by "the project".
NEVER_SOURCE = frozenset({"node_modules", "__pycache__", ".venv", ".hg", ".svn"})
# Git's answers here take milliseconds, unless a cold network mount is under them.
GIT_TIMEOUT = 120


class Checkout(NamedTuple):
    """Where git keeps a worktree's data."""

    top: Path
    own: Path
    common: Path
    """What all worktrees of the repository share."""

    @property
    def linked(self) -> bool:
        return self.own != self.common


def checkout_at(folder: Path) -> Checkout | None:
    """The checkout whose top is this folder, found without git."""
    own = folder / ".git"
    try:
        if own.is_file():
            own = (folder / _first_line(own).removeprefix("gitdir:").strip()).resolve()
        if not (own / "HEAD").is_file():
            return None
        shared = own / "commondir"
        return Checkout(folder, own, (own / _first_line(shared)).resolve() if shared.is_file() else own)
    except (OSError, ValueError):
        return None


def is_linked_worktree(folder: Path) -> bool:
    """Whether a folder is a linked worktree, even one whose repository was moved or has pruned it."""
    if checkout := checkout_at(folder):
        return checkout.linked
    try:
        return _first_line(folder / ".git").replace("\\", "/").split("/")[-2:-1] == ["worktrees"]
    except OSError:
        return False


def checkout_around(folder: Path) -> Checkout | None:
    return next(filter(None, map(checkout_at, (folder, *folder.parents))), None)


def _first_line(file: Path) -> str:
    with file.open("rb") as stream:
        return os.fsdecode(stream.readline(4096)).strip()


class _IgnoreFile(NamedTuple):
    rules: list[str]
    is_utf8: bool
    """rignore stops at a line that is not, such as a comment saved in a Windows code page. Git reads on."""


class IgnoreRules:
    """The ignore rules of one repository, whose files stand under `prefix`.

    Paths are relative to the index's root, and a folder's ends in a slash.
    """

    def __init__(self, folder: Path, prefix: str, checkout: Checkout | None, git: Git) -> None:
        self.prefix = prefix
        self.tracked: set[str] = set()
        """Tracked files and the folders above them. These are listed whatever the ignore files say."""
        self._folder = folder
        self._checkout = checkout
        self._git = git if checkout and git.available else None
        self.sources: list[Path] = []
        """The files outside the listing that the rules come from."""
        if checkout:
            above = [each / IGNORE_FILE for each in folder.parents if each.is_relative_to(checkout.top)]
            self.sources = [*above, checkout.common / "info" / "exclude", checkout.common / "config"]
            self.sources += self._users_sources()
        self.git_index = checkout.own / "index" if checkout and self._git else None
        """The file that changes whenever `tracked` may have."""

    @property
    def grounds(self) -> list[str]:
        """All the files outside the listing that bear on it."""
        return [str(each) for each in (*self.sources, self.git_index) if each]

    def read_tracked(self) -> set[str]:
        """Ask git again, and return the paths that became tracked or ceased to be."""
        tracked: set[str] = set()
        for name in self._ask("ls-files", "-z", "--cached") or ():
            tracked.add(path := sys.intern(self.prefix + name))
            while (path := folder_of(path)) not in tracked and path != self.prefix:
                tracked.add(sys.intern(path))
        changed, self.tracked = tracked ^ self.tracked, tracked
        if not tracked and self._below_top() and self._ask_ignored([self.prefix]):
            # Whoever opens a folder that the repository around it ignores means to see its files.
            self._git, self._checkout, self.sources = None, None, []
        return changed

    def matcher(self, enters: Callable[[str], bool]) -> Callable[[Collection[str]], set[str]]:
        """A function that picks the ignored ones out of untracked paths, good for one scan of the disk.

        `enters` says which folders that scan may come to.
        """
        walked: list[set[str]] = []
        rules_in = cache(self._rules_in)

        def ignored(paths: Collection[str]) -> set[str]:
            answer = self._ask_ignored(paths)
            if answer is not None:
                return answer
            if not walked:
                walked.append(set(self._walk(enters)))
            return {path for path in paths if self._is_ignored(path, walked[0], rules_in)}

        return ignored

    def _is_ignored(self, path: str, walked: set[str], rules_in: Callable[[str], _IgnoreFile]) -> bool:
        """Whether a path is ignored. Below an ignore file that rignore cannot read, the rules are applied here."""
        starts = [end for end in range(len(self.prefix), len(path)) if not end or path[end - 1] == "/"]
        ignored, folder = _dropped(path, walked), folder_of(path)
        if all(rules_in(path[:start]).is_utf8 for start in starts):
            return ignored
        ignored = ignored and (folder == self.prefix or not _dropped(folder, walked))
        for start in starts:
            for rule in rules_in(path[:start]).rules:
                if _names(rule.removeprefix("!"), path[start:]):
                    ignored = not rule.startswith("!")
        return ignored

    def _rules_in(self, folder: str) -> _IgnoreFile:
        try:
            file = self._folder / folder[len(self.prefix) :] / IGNORE_FILE
            data = file.read_bytes() if file.is_file() else b""
        except OSError:
            data = b""
        text = data.decode("utf-8-sig", "surrogateescape")
        rules = [line.rstrip() for line in text.split("\n") if line.strip() and not line.startswith("#")]
        return _IgnoreFile(rules, encodable(text) == text)

    def _below_top(self) -> bool:
        return self._checkout is not None and self._checkout.top != self._folder

    def _ask_ignored(self, paths: Collection[str]) -> set[str] | None:
        # The leading dot keeps a name that starts with a colon from being read as pathspec magic.
        asked = {f"./{path[len(self.prefix) :]}".removesuffix("/"): path for path in paths}
        command = ("check-ignore", "-z", "--stdin", "--no-index")
        names = self._ask(*command, input=os.fsencode("\0".join([*asked, ""])))
        return None if names is None else {asked[name] for name in names if name in asked}

    def _ask(self, *arguments: str, input: bytes | None = None) -> list[str] | None:
        if self._git is None:
            return None
        try:
            output = self._git.run(*arguments, timeout=GIT_TIMEOUT, input=input, ok=(0, 1))
        except Unavailable:
            return None
        return os.fsdecode(output).split("\0")[:-1]

    def _users_sources(self) -> list[Path]:
        home = Path(os.path.expanduser("~"))
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        named = self._ask("config", "-z", "--path", "core.excludesFile") or [str(settings / "ignore")]
        return [home / ".gitconfig", settings / "config", self._folder / named[0]]

    def _walk(self, enters: Callable[[str], bool]) -> Iterable[str]:
        import rignore

        start = len(os.path.join(self._folder, ""))

        def relative(found: Path) -> str:
            return self.prefix + str(found)[start:].replace(os.sep, "/")

        def excluded(found: Path) -> bool:
            return found.name in NEVER_SOURCE or (not enters(relative(found) + "/") and found.is_dir())

        in_git = self._checkout is not None
        walker = rignore.walk(
            self._folder,
            ignore_hidden=False,
            read_ignore_files=False,
            read_parents_ignores=in_git,
            read_global_git_ignore=in_git,
            require_git=in_git,
            should_exclude_entry=excluded,
        )
        while True:
            # A folder that cannot be opened raises, and the listing reports it when it comes to it.
            with suppress(OSError):
                yield from map(relative, walker)
                return


def _names(pattern: str, path: str) -> bool:
    """Whether an ignore file's pattern matches this very file or folder."""
    if pattern.endswith("/") and not path.endswith("/"):
        return False
    glob = re.sub(r"(?<=/\*\*)/?\Z", "/*", pattern.replace("{", "[{]"))
    try:
        return compiled((glob,)).matches_itself(path.removesuffix("/"))
    except TooLarge:
        return False


def _dropped(path: str, walked: set[str]) -> bool:
    """Whether rignore left the path out. It cannot judge a name that is not UTF-8, so such a file is kept."""
    return path.removesuffix("/") not in walked and not any("\udc80" <= char <= "\udcff" for char in path)


def folder_of(path: str) -> str:
    """The folder that holds a file or folder, with its slash; the root is the empty string."""
    return path[: path.rfind("/", 0, -1) + 1]
