"""The kinds of edit that a client can ask for, each idempotent and undoable, and what they would do to each file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, Protocol

from waypost.cli.install.blanks import blank_text, note_blank, note_new, prune
from waypost.cli.install.block import Block
from waypost.cli.install.files import UserFile
from waypost.cli.install.settings import Keys, Settings
from waypost.model.errors import Invalid

SERVER_NAME = "waypost"
# The keys by which the clients name a server that is reached over HTTP.
REMOTE_KEYS = frozenset({"url", "httpUrl", "serverUrl"})
# The variables that say where Waypost's state is: the server must see the same as the command line.
STATE_VARIABLES = ("WAYPOST_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")

Action = Literal["create", "update", "delete", "keep"]


class Edit(Protocol):
    @property
    def path(self) -> Path: ...

    def make(self, settings: Settings) -> None: ...

    def undo(self, settings: Settings) -> None: ...


@dataclass(frozen=True)
class ServerEntry:
    """Waypost's entry in the table of servers named `section`.

    In an entry that is already there, the launcher is replaced. Arguments and options that the user chose stay.
    """

    path: Path
    section: str
    launcher: Sequence[str]
    options: Mapping[str, Any] = field(default_factory=dict)
    folder: Callable[[], str] | None = None
    one_list: bool = False
    """The program and its arguments are one list, under `command`."""
    retired: Mapping[str, Any] = field(default_factory=dict)
    """Options that an earlier version wrote, and that do harm."""

    def make(self, settings: Settings) -> None:
        keys = (self.section, SERVER_NAME)
        entry = settings.get(keys, dict) or {}
        if REMOTE_KEYS & entry.keys():
            raise Invalid(
                f"{self.path} already has a server `{SERVER_NAME}` at a URL, so nothing was changed. "
                "To replace it, run this command with --remove first."
            )
        words = settings.get((*keys, "command" if self.one_list else "args"), list) or []
        arguments = _own_arguments(words if self.one_list else [entry.get("command"), *words])
        if self.folder and self.folder() not in arguments:
            arguments.append(self.folder())
        words = [*self.launcher, *arguments]
        wanted = {"command": words} if self.one_list else {"command": words[0], "args": words[1:]}
        wanted |= {key: value for key, value in self.options.items() if key not in entry}
        if not entry:
            settings.put(keys, wanted)
        for key, value in wanted.items():
            settings.put((*keys, key), value)
        for name, value in self.options.get("env", {}).items():
            if name not in (settings.get((*keys, "env"), dict) or {}):
                settings.put((*keys, "env", name), value)
        for key, value in self.retired.items():
            if entry.get(key) == value:
                settings.drop((*keys, key))

    def undo(self, settings: Settings) -> None:
        if SERVER_NAME in (settings.get((self.section,), dict) or {}):
            settings.drop((self.section, SERVER_NAME))


@dataclass(frozen=True)
class ListItem:
    """One item of the list at `keys`."""

    path: Path
    keys: Keys
    item: Any

    def make(self, settings: Settings) -> None:
        if self.item not in (settings.get(self.keys, list) or []):
            settings.append(self.keys, self.item)

    def undo(self, settings: Settings) -> None:
        while self.item in (items := settings.get(self.keys, list) or []):
            settings.drop((*self.keys, items.index(self.item)))


@dataclass(frozen=True)
class Default:
    """A setting at the top of a file. A value that the user chose stays."""

    path: Path
    key: str
    value: Any

    def make(self, settings: Settings) -> None:
        if self.key not in (settings.get((), dict) or {}):
            settings.put((self.key,), self.value)

    def undo(self, settings: Settings) -> None:
        if (settings.get((), dict) or {}).get(self.key) == self.value:
            settings.drop((self.key,))


@dataclass(frozen=True)
class WholeFile:
    """A file that is all Waypost's for as long as it holds `mark`. Without that it is the user's, and is left alone."""

    path: Path
    text: str
    mark: str


Wanted = Edit | WholeFile | Block


def _own_arguments(words: list[Any]) -> list[Any]:
    """What an entry's command line passes to Waypost itself, whatever launches it."""
    for at, word in enumerate(words):
        # A Windows path splits at both kinds of slash.
        is_program = word == SERVER_NAME or (at == 0 and PureWindowsPath(str(word)).stem == SERVER_NAME)
        # In `uvx --from waypost waypost serve`, the program is the second.
        if is_program and "serve" in words[at:] and words[at + 1] != SERVER_NAME:
            return words[at + 1 :]
    return ["serve"]


@dataclass(frozen=True)
class FilePlan:
    """What becomes of one file. `changes` names Waypost's own settings only, since others may hold credentials."""

    file: UserFile
    action: Action
    text: str
    changes: tuple[str, ...]
    was_blank: bool = False
    """The user had the file, with nothing in it."""

    def carry_out(self, top: Path, *, private: bool) -> None:
        """Writes or deletes the file. The folders below `top` that were made for it go with it."""
        if self.action == "keep":
            return
        if self.action == "create":
            note_new(self.file.path, top)
        elif self.was_blank:
            note_blank(self.file.path, self.file.text)
        self.file.replace(None if self.action == "delete" else self.text, private=private)
        if self.action == "delete":
            prune(self.file.path.parent, top)


def plan(wanted: Sequence[Wanted], *, remove: bool) -> list[FilePlan]:
    """Works out what the edits do to each file before any is written, so that one bad file changes none."""
    plans, edits = [], [each for each in wanted if not isinstance(each, WholeFile | Block)]
    for path in dict.fromkeys(edit.path for edit in edits):
        plans.append(_settings(path, [edit for edit in edits if edit.path == path], remove))
    # Clients share these files, by name or through a link.
    texts = {each.path.resolve(): each for each in wanted if isinstance(each, WholeFile | Block)}
    return plans + [
        _block(each, remove) if isinstance(each, Block) else _whole(each, remove) for each in texts.values()
    ]


def _block(block: Block, remove: bool) -> FilePlan:
    file = UserFile.read(block.path)
    text = block.removed(file) if remove else block.added(file)
    if text == file.text:
        return FilePlan(file, "keep", file.text, ())
    file.check_writable()
    action: Action = "delete" if text is None else "create" if file.content is None else "update"
    return FilePlan(file, action, text or "", (f"{'remove' if remove else 'set'} the block on when to use Waypost",))


def _whole(wanted: WholeFile, remove: bool) -> FilePlan:
    file = UserFile.read(wanted.path)
    if file.content is None:
        return FilePlan(file, "keep" if remove else "create", wanted.text, ())
    if wanted.mark not in file.text or (file.text == wanted.text and not remove):
        return FilePlan(file, "keep", file.text, ())
    file.check_writable()
    return FilePlan(file, "delete" if remove else "update", wanted.text, ())


def _settings(path: Path, edits: Sequence[Edit], remove: bool) -> FilePlan:
    file = UserFile.read(path)
    settings = Settings(path, file.text)
    was_blank = settings.is_blank
    for edit in edits:
        (edit.undo if remove else edit.make)(settings)
    changes = tuple(settings.changes)
    if not changes:
        return FilePlan(file, "keep", file.text, ())
    file.check_writable()
    if file.content is None:
        return FilePlan(file, "create", settings.text, changes)
    if settings.is_empty and (text := blank_text(path)) is not None:
        return FilePlan(file, "update", text, changes)
    action: Action = "delete" if settings.is_empty and not path.is_symlink() else "update"
    return FilePlan(file, action, settings.text, changes, was_blank and not remove)
