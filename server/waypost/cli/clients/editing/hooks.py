"""The edit that has Claude Code call `waypost hook`."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waypost.cli.clients.editing.settings import Settings


@dataclass(frozen=True)
class Hook:
    """One that is there already is known by its command, whatever launches it, and stays as the user has left it."""

    path: Path
    event: str
    launcher: Sequence[str]
    name: str
    """The argument of `waypost hook`."""
    matcher: str = ""
    wanted: bool = True
    """If not, it is never added, but is still taken out with the rest."""

    def make(self, settings: Settings) -> None:
        if not self.wanted or self._find(settings):
            return
        # Claude Code runs hooks in a POSIX shell on Windows too, where a backslash would escape.
        command = shlex.join([Path(self.launcher[0]).as_posix(), *self.launcher[1:], "hook", self.name])
        matcher = {"matcher": self.matcher} if self.matcher else {}
        settings.append(("hooks", self.event), {**matcher, "hooks": [{"type": "command", "command": command}]})

    def undo(self, settings: Settings) -> None:
        while found := self._find(settings):
            settings.drop(("hooks", self.event, *found))

    def _find(self, settings: Settings) -> tuple[str | int, ...] | None:
        """The keys of the hook; or of its group, if nothing else is in that."""
        for position, group in enumerate(settings.get(("hooks", self.event), list) or []):
            hooks: Any = group.get("hooks") if isinstance(group, dict) else None
            for at, hook in enumerate(hooks if isinstance(hooks, list) else []):
                command = hook.get("command") if isinstance(hook, dict) else None
                if re.search(rf"\bwaypost\b.* hook {self.name}\b", str(command)):
                    return (position,) if len(hooks) == 1 else (position, "hooks", at)
        return None
