"""Withholds stored text that names or retells a path which the gate no longer serves."""

import os
import re

from waypost.access.paths import normalised
from waypost.model.errors import WaypostError
from waypost.model.evidence import Freshness
from waypost.model.locator import FILE, file_of, parse_locator, unescape
from waypost.model.scope import Scope
from waypost.sources.repo import Repos
from waypost.tasks.model import Note

WITHHELD = "(withheld: it names a path that is not served now)"
_UNREACHABLE = "(withheld: its source does not serve it now)"
_LOCAL = ("git", "query", "run")
_WORD = re.compile(r"(?:repo:)?[^\s'\"`,:;#<>=?&|]++")
# A printed locator escapes fewer marks than prose puts around a path.
_LOCATOR = re.compile(r"(?:repo:)?[^\s,:#]++")
_VERSION = re.compile(r"@[0-9a-f]{8,16}\Z")
_MAX_PATH = 1000


class Redactor:
    """Made for one call: it remembers its answers."""

    def __init__(self, repos: Repos, scope: Scope) -> None:
        self._repos = repos
        self._scope = scope
        self._root = f"{repos.main.root.as_posix()}/"
        self._paths: dict[str, bool] = {}
        self._words: dict[str, bool] = {}

    def shows(self, locator: str) -> bool:
        place = parse_locator(locator)
        return self.shows_path(place.path) if place.scheme == FILE else not self.names_denied(locator)

    def shows_path(self, path: str) -> bool:
        """Whether the gate admits a path, spelled as in results. A file that is gone may still be spoken of."""
        if path not in self._paths:
            file = file_of(path)
            try:
                self._repos.get(file.repo, self._scope).gate.admit(file.target, self._scope)
                self._paths[path] = True
            except WaypostError:
                self._paths[path] = False
        return self._paths[path]

    def shows_note(self, note: Note) -> bool:
        """Whether a note may be shown. It may retell whatever it cites."""
        told = "\n".join((note.text, *note.touches))
        return all(self.shows(each.locator) for each in note.evidence) and not self.names_denied(told)

    def names_denied(self, text: str) -> bool:
        """Whether a text that draws on many files, such as a note, a diff or a log, names one that is denied."""
        words = {*_WORD.findall(text), *_LOCATOR.findall(text)}
        return any(self._is_denied(word) for word in words if "/" in word or "." in word)

    def text(self, text: str) -> str:
        return WITHHELD if self.names_denied(text) else text

    def kept(self, now: Freshness, text: str) -> str:
        """The text that a locator had. An outside source that no longer answers may have withdrawn the right to it."""
        scheme = parse_locator(now.locator).scheme
        if scheme == FILE:
            return text if self.shows(now.locator) else WITHHELD
        return self.text(text) if scheme in _LOCAL or now.status not in ("gone", "unknown") else _UNREACHABLE

    def _is_denied(self, word: str) -> bool:
        if word not in self._words:
            path = unescape(_VERSION.sub("", word)).replace("\\", "/").removeprefix("log/")
            spellings = {path, path.lstrip("([{").rstrip(".)]}!")}
            self._words[word] = any(self._denies(each.removeprefix(self._root)) for each in spellings)
        return self._words[word]

    def _denies(self, path: str) -> bool:
        file = file_of(path)
        if len(path) > _MAX_PATH or "\0" in path or not (inside := normalised(file.target)):
            return False
        try:
            repo = self._repos.get(file.repo)
        except WaypostError:
            return True
        # Without a folder, `self.key` is more likely code than a file that `*.key` denies.
        is_path = "/" in inside or os.path.lexists(repo.root / inside)
        return is_path and repo.configs.at(inside).denies(inside)
