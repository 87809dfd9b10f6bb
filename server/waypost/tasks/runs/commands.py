"""Compares and prints commands, which a config has as a line for a shell and a run has as arguments."""

import os
import re
import shlex
from collections.abc import Sequence

from waypost.model.text import MASK

# There a backslash parts folders, and escapes nothing.
WINDOWS = os.name == "nt"

_SHELLS = {"sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"}
_SHELL_OPTIONS = {"-c", "-lc", "/c", "-command"}
# What only a shell can make sense of, once all that is quoted has been taken out.
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]|^\s*\w+=|%\w+%")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")
# In a line. Its value holds nothing with which a shell would end the command, or begin another.
_SETTING = r"""(?<![\w-])(?P<name>\w++)=(?P<value>(?:"[^"`(]*+(?<!\\)"|'[^']*+'|\\[^\s"']|[^\s|&;<>()`"'\\])*+)"""
_ASSIGNMENT = re.compile(rf"(?:env[ \t]++)?{_SETTING}[ \t]++(?=\S)")
# As one argument.
_VARIABLE = re.compile(r"(?P<name>[A-Za-z_]\w*)=(?P<value>.*)", re.DOTALL)
# A short password does not look like a credential, so it is known by its variable's name.
_SECRET_NAME = re.compile(r"SECRET|PASS(?:W|PHRASE)|CREDENTIAL|(?:TOKEN|APIKEY|_PWD|(?:^|_)(?:KEY|PASS))\Z", re.I)
_SWITCHES = ("", "0", "1", "true", "false")


def needs_shell(command: str) -> bool:
    return bool(_SHELL_SYNTAX.search(_QUOTED.sub("", command))) or not _words(command)


def is_command(argv: Sequence[str], command: str) -> bool:
    """Whether these arguments are exactly that command, as words or as one line for a shell.

    They may set more variables than it does. Those are shown; set around `waypost run`, they would pass unseen.
    """
    wanted, command = without_assignments(_line_without_secrets(command.strip()))
    given, words = without_variables(without_secrets(argv))
    same = words == without_secrets(_words(command)) and (_is_line(words) or not needs_shell(command))
    if _is_line(words) and not same:
        inner, line = without_assignments(words[-1].strip())
        given, same = given | inner, line == command
    return same and wanted.items() <= given.items()


def invocation(command: str) -> str:
    """What to type so that this command is recorded."""
    if needs_shell(command):
        return f"waypost run -- {_quoted(command.strip())}"
    return f"waypost run -- {command_line(_words(command)) if WINDOWS else command.strip()}"


def command_line(argv: Sequence[str]) -> str:
    """The arguments as they would be typed. To a shell, an assignment that is quoted whole is a program's name."""
    opening = len(argv) - len(without_variables(argv)[1])
    parts = (word.partition("=") if at < opening and "=" in word else ("", "", word) for at, word in enumerate(argv))
    return " ".join(name + sign + _quoted(value) for name, sign, value in parts)


def without_variables(argv: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The variables that open the arguments, as in `CI=1 npm test` or `env CI=1 npm test`, and the rest."""
    variables, at = {}, 1 if argv and argv[0] == "env" else 0
    while at < len(argv) - 1 and (found := _VARIABLE.fullmatch(argv[at])):
        variables[found["name"]], at = found["value"], at + 1
    return variables, tuple(argv[at:] if variables else argv)


def without_assignments(line: str) -> tuple[dict[str, str], str]:
    """The same for a line. cmd.exe knows no such form."""
    variables = {}
    while found := _ASSIGNMENT.match(line):
        variables[found["name"]], line = "".join(_words(found["value"])), line[found.end() :]
    return variables, line


def without_secrets(argv: Sequence[str]) -> tuple[str, ...]:
    """The arguments, with the value masked of each variable that has the name of a secret."""
    masked = [_masked(found) if (found := _VARIABLE.fullmatch(word)) else word for word in argv]
    if _is_line(without_variables(argv)[1]):
        masked[-1] = _line_without_secrets(argv[-1])
    return tuple(masked)


def _line_without_secrets(line: str) -> str:
    """The same for a line, in which a value such as `$TOKEN` only says where the secret is."""
    return re.sub(_SETTING, lambda found: found[0] if found["value"].startswith(("$", '"$')) else _masked(found), line)


def _masked(assignment: re.Match[str]) -> str:
    is_secret = assignment["value"] not in _SWITCHES and _SECRET_NAME.search(assignment["name"])
    return f"{assignment['name']}={MASK}" if is_secret else assignment[0]


def _is_line(argv: Sequence[str]) -> bool:
    """Whether the last argument may be a whole line: it is the only one, or is given to a shell."""
    program = re.split(r"[/\\]", argv[0])[-1].lower().removesuffix(".exe") if argv else ""
    return len(argv) == 1 or (len(argv) == 3 and program in _SHELLS and argv[1].lower() in _SHELL_OPTIONS)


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
