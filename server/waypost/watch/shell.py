"""Splits a shell's command line into simple commands, without running or expanding anything."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<operator>\d?>&\d?-?|&>>?|\d?>[>|]?|<<<|<<-?|<|&&|\|[|&]?|[;&()\n])|\#[^\n]*|\\\n"""
    r"""|(?P<word>(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\[^\n]|[^\s;|&()<>'"\\])++)""",
    re.DOTALL,
)
_QUOTING = r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)"""
_ENDS = {"&&", "||", "|", "|&", ";", "&", "(", ")", "\n"}
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "$"}
# What only starts the command that follows it.
_WRAPPERS = {"env", "time", "timeout", "nice", "nohup", "command", "exec", "xargs", "npx", "bunx", "uvx", "dotenv"}
_RUNNERS = {"uv", "poetry", "pdm", "pipenv", "hatch", "pixi", "waypost", "bundle", "pnpm", "npm", "yarn", "coverage"}
_SCRIPT_RUNNERS = {"pnpm", "npm", "yarn"}
_OPTIONS_WITH_VALUE = {"--with", "--extra", "--group", "--python", "--project", "--package", "--from", "-u"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
# A longer line is a script or data. Its start says what it does.
_MAX_LENGTH, _MAX_COMMANDS = 200_000, 500


class Command(NamedTuple):
    words: list[str]
    """The program's bare name and its arguments, without what only starts it."""
    targets: list[str]
    """The files that its output is sent to."""
    ending: str
    """The operator after it, or nothing at the end of the line."""
    text: str
    """As it was written."""


def commands_in(line: str, depth: int = 0) -> list[Command]:
    commands: list[Command] = []
    words: list[str] = []
    targets: list[str] = []
    documents: list[str] = []
    line, redirect, position, start = line[:_MAX_LENGTH].rstrip() + "\n", "", 0, 0
    while len(commands) < _MAX_COMMANDS and (token := _TOKEN.search(line, position)):
        position, operator = token.end(), token["operator"]
        if token["word"]:
            word = _unquoted(token["word"])
            if redirect in ("<<", "<<-"):
                documents.append(word)
            elif ">" in redirect and not redirect.startswith("2"):
                targets.append(word)
            elif not redirect:
                words.append(word)
            redirect = ""
        elif operator in _ENDS:
            ending, text = "" if position == len(line) else operator, line[start : token.start()].strip()
            if (bare := _unwrapped(words)) or targets:
                commands += _opened(Command(bare, targets, ending, text), depth)
            elif commands and commands[-1].ending == ")":
                commands[-1] = commands[-1]._replace(ending=ending)
            while operator == "\n" and documents:
                end = re.compile(rf"^\t*{re.escape(documents.pop(0))}$", re.MULTILINE).search(line, position)
                position = end.end() if end else len(line)
            words, targets, redirect, start = [], [], "", position
        elif operator:
            redirect = "" if ">&" in operator else operator
    return commands


def _unquoted(word: str) -> str:
    if not any(mark in word for mark in "'\"\\"):
        return word
    return re.sub(_QUOTING, lambda found: found[1] or found[3] or re.sub(r'\\(["\\$`])', r"\1", found[2] or ""), word)


def _opened(command: Command, depth: int) -> list[Command]:
    """The command; or for `bash -c LINE`, those of its line."""
    match command.words:
        case [shell, "-c" | "-lc" | "-ec", line] if shell in _SHELLS and depth < 2 and not command.targets:
            inner = commands_in(line, depth + 1)
            return [*inner[:-1], inner[-1]._replace(ending=command.ending)] if inner else []
    return [command]


def _unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        name, second = words[at].rpartition("/")[2].removesuffix(".exe"), "".join(words[at + 1 : at + 2])
        if name in _KEYWORDS or ("=" in words[at] and words[at].partition("=")[0].isidentifier()):
            at += 1
            continue
        if name == "command" and second in ("-v", "-V"):
            return ["type", *words[at + 2 :]]
        starts = name in _RUNNERS and (second == "exec" or (second == "run" and name not in _SCRIPT_RUNNERS))
        if starts or (name.rstrip("0123456789.") in ("python", "py") and second == "-m"):
            at += 2
        elif name in _WRAPPERS:
            at += 1
        else:
            return [name, *words[at + 1 :]]
        while at < len(words) and (words[at].startswith("-") or words[at][:1].isdigit()):
            at += 2 if words[at] in _OPTIONS_WITH_VALUE else 1
        if name == "waypost" and at == len(words) - 1 and " " in words[at]:
            return ["sh", "-c", words[at]]
    return []
