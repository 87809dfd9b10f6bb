"""Compares and prints commands, which a config has as a line for a shell and a run has as arguments."""

import os
import re
import shlex
from collections.abc import Sequence

# There a backslash parts folders, and escapes nothing.
WINDOWS = os.name == "nt"

_SHELLS = {"sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"}
_SHELL_OPTIONS = {"-c", "-lc", "/c", "-command"}
# What only a shell can make sense of, once all that is quoted has been taken out.
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]|^\s*\w+=|%\w+%")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")
_ASSIGNMENT = re.compile(r"\s*(\w+)=(\"[^\"]*\"|'[^']*'|\S*)\s+(?=\S)")


def needs_shell(command: str) -> bool:
    return bool(_SHELL_SYNTAX.search(_QUOTED.sub("", command))) or not _words(command)


def is_command(argv: Sequence[str], command: str) -> bool:
    """Whether these arguments are exactly that command, as words or as one line for a shell."""
    program = re.split(r"[/\\]", argv[0])[-1].lower().removesuffix(".exe") if argv else ""
    if len(argv) == 3 and program in _SHELLS and argv[1].lower() in _SHELL_OPTIONS:
        return argv[2].strip() == command.strip() or list(argv) == _words(command)
    if len(argv) == 1 and argv[0].strip() == command.strip():
        return True
    return not needs_shell(command) and list(argv) == _words(command)


def invocation(command: str) -> str:
    """What to type so that this command is recorded."""
    if needs_shell(command):
        return f"waypost run -- {_quoted(command.strip())}"
    return f"waypost run -- {command_line(_words(command)) if WINDOWS else command.strip()}"


def command_line(argv: Sequence[str]) -> str:
    return " ".join(map(_quoted, argv))


def without_assignments(line: str) -> tuple[dict[str, str], str]:
    """The variables that open a line, as in `CI=1 npm test`, and the rest. cmd.exe knows no such form."""
    variables = {}
    while found := _ASSIGNMENT.match(line):
        variables[found[1]], line = found[2].strip("\"'"), line[found.end() :]
    return variables, line


def _quoted(word: str) -> str:
    """The word for a shell. On Windows, double quotes are the form that cmd.exe, PowerShell and Git Bash share."""
    quoted = shlex.quote(word)
    return f'"{word}"' if WINDOWS and quoted != word and not re.search(r'["$`]|\\$', word) else quoted


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if WINDOWS else "\\"
    try:
        return list(lexer)
    except ValueError:
        return []
