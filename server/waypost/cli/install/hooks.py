"""The edits that add Waypost's hooks to a client's settings, and take them out."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waypost.cli.install.edits import SERVER_NAME
from waypost.cli.install.settings import Keys, Settings
from waypost.cli.install.setup import Target
from waypost.watch.events import HOOK_TOOL

_SECONDS = 10


@dataclass(frozen=True)
class Hook:
    """One event's hook. One that is there already is known by what it calls, and stays as the user has left it."""

    path: Path
    event: str
    handler: Mapping[str, Any]
    matcher: str
    wanted: bool | None
    """None leaves it as it is, there or not."""

    def make(self, settings: Settings) -> None:
        if self.wanted is False:
            self.undo(settings)
        elif self.wanted and not self._find(settings):
            matcher = {"matcher": self.matcher} if self.matcher else {}
            settings.append(("hooks", self.event), {**matcher, "hooks": [self.handler]})

    def undo(self, settings: Settings) -> None:
        while found := self._find(settings):
            settings.drop(("hooks", self.event, *found))

    def _find(self, settings: Settings) -> Keys | None:
        """The keys of the hook; or of its group, if nothing else is in that."""
        for position, group in enumerate(settings.get(("hooks", self.event), list) or []):
            hooks: Any = group.get("hooks") if isinstance(group, dict) else None
            for at, hook in enumerate(hooks if isinstance(hooks, list) else []):
                if _is_ours(hook) and hook.get("type") == self.handler["type"]:
                    return (position,) if len(hooks) == 1 else (position, "hooks", at)
        return None


@dataclass(frozen=True)
class Hooks:
    """Makes the hooks of one file, in the form that Claude Code, Codex and Gemini CLI share."""

    path: Path
    target: Target
    per_second: int = 1
    """How many of the client's units of time make a second."""
    guarded: bool = True
    """False where the client may run a command in `cmd.exe`, which would take the guard for arguments."""

    def to_server(self, event: str, fields: Sequence[str], matcher: str = "") -> Hook:
        """A hook that passes these fields of the event to the running server."""
        given = {field.rpartition(".")[2]: f"${{{field}}}" for field in fields}
        handler = {"type": "mcp_tool", "server": SERVER_NAME, "tool": HOOK_TOOL, "input": given, "timeout": _SECONDS}
        return Hook(self.path, event, handler, matcher, self.target.hooks)

    def command(self, event: str, name: str, matcher: str = "") -> Hook:
        """A hook that runs `waypost hook NAME`."""
        limit = {"timeout": _SECONDS * self.per_second} if name == "watch" else {}
        handler = {"type": "command", "command": _command(self.target, name, guarded=self.guarded), **limit}
        wanted = self.target.hooks and (name != "stop" or self.target.stop_hook or None)
        return Hook(self.path, event, handler, matcher, wanted)


@dataclass(frozen=True)
class FlatHooks:
    """Cursor's file, which has a version and no groups."""

    path: Path
    target: Target
    events: Sequence[str]

    def make(self, settings: Settings) -> None:
        if not self.target.hooks:
            self.undo(settings)
            return
        if "version" not in (settings.get((), dict) or {}):
            settings.put(("version",), 1)
        for event in self.events:
            if not any(map(_is_ours, settings.get(("hooks", event), list) or [])):
                settings.append(("hooks", event), {"command": _command(self.target, "watch"), "timeout": _SECONDS})

    def undo(self, settings: Settings) -> None:
        for event in self.events:
            for at, hook in reversed(list(enumerate(settings.get(("hooks", event), list) or []))):
                if _is_ours(hook):
                    settings.drop(("hooks", event, at))
        if settings.changes and settings.get((), dict) == {"version": 1}:
            settings.drop(("version",))


def _command(target: Target, name: str, *, guarded: bool = True) -> str:
    # On Windows the shell may be Git Bash, where a backslash would escape.
    # A path with a space needs Git Bash, since PowerShell does not run a quoted path.
    command = shlex.join([Path(target.launcher[0]).as_posix(), *target.launcher[1:], "hook", name])
    # Gemini CLI takes a missing program for a refusal, of every prompt. This guard is both POSIX and PowerShell.
    return f"{command}; exit 0" if guarded else command


def _is_ours(hook: object) -> bool:
    if not isinstance(hook, dict):
        return False
    is_call = (hook.get("server"), hook.get("tool")) == (SERVER_NAME, HOOK_TOOL)
    return is_call or bool(re.search(r"\bwaypost\b.* hook (?:watch|compact|stop)\b", str(hook.get("command"))))
