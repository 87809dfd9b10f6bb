"""Works out what a set of edits does to each file before any is written, so that one bad file changes none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from waypost.cli.install.edits import Edit, WholeFile
from waypost.cli.install.files import UserFile
from waypost.cli.install.settings import Settings

Action = Literal["create", "update", "delete", "keep"]


@dataclass(frozen=True)
class FilePlan:
    """What becomes of one file. `changes` names Waypost's own settings only, since others may hold credentials."""

    file: UserFile
    action: Action
    text: str
    changes: tuple[str, ...]

    def carry_out(self, *, private: bool) -> None:
        if self.action != "keep":
            self.file.replace(None if self.action == "delete" else self.text, private=private)


def plan(wanted: Sequence[Edit | WholeFile], *, remove: bool) -> list[FilePlan]:
    plans, edits = [], [each for each in wanted if not isinstance(each, WholeFile)]
    for path in dict.fromkeys(edit.path for edit in edits):
        file = UserFile.read(path)
        settings = Settings(path, file.text)
        for edit in edits:
            if edit.path == path:
                (edit.undo if remove else edit.make)(settings)
        if settings.changes:
            file.check_writable()
        plans.append(FilePlan(file, _action(file, settings), settings.text, tuple(settings.changes)))
    return [*plans, *(_whole(each, remove) for each in wanted if isinstance(each, WholeFile))]


def _whole(wanted: WholeFile, remove: bool) -> FilePlan:
    file = UserFile.read(wanted.path)
    if file.content is None:
        return FilePlan(file, "keep" if remove else "create", wanted.text, ())
    if wanted.mark not in file.text or (file.text == wanted.text and not remove):
        return FilePlan(file, "keep", file.text, ())
    file.check_writable()
    return FilePlan(file, "delete" if remove else "update", wanted.text, ())


def _action(file: UserFile, settings: Settings) -> Action:
    if not settings.changes:
        return "keep"
    if file.content is None:
        return "create"
    return "delete" if settings.is_empty and not file.path.is_symlink() else "update"
