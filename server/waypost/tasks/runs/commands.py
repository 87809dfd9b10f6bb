"""Compares and prints commands, which a config has as a line for a shell and a run has as arguments."""

import re
import shlex
from collections.abc import Sequence

_SHELLS = ("sh", "bash", "zsh", "dash")
# What only a shell can make sense of, once all that is quoted has been taken out.
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]|^\s*\w+=")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")


def needs_shell(command: str) -> bool:
    return bool(_SHELL_SYNTAX.search(_QUOTED.sub("", command))) or not _words(command)


def is_command(argv: Sequence[str], command: str) -> bool:
    """Whether these arguments are exactly that command, as words or as one line for a shell."""
    if len(argv) == 3 and argv[0].rpartition("/")[2] in _SHELLS and argv[1] in ("-c", "-lc"):
        return argv[2].strip() == command.strip() or list(argv) == _words(command)
    if len(argv) == 1 and argv[0].strip() == command.strip():
        return True
    return not needs_shell(command) and list(argv) == _words(command)


def invocation(command: str) -> str:
    """What to type so that this command is recorded."""
    return f"waypost run -- {shlex.quote(command.strip()) if needs_shell(command) else command.strip()}"


def command_line(argv: Sequence[str]) -> str:
    return shlex.join(argv)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []
