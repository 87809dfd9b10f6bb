"""Works out from a tool's name and arguments what it reads, what it writes, and whether it is a check."""

import os
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from waypost.watch.shell import Command, commands_in

END = 10**9
"""Stands for a file's last line."""

_READ_TOOLS = {"Read", "read_file", "ReadFile"}
_EDIT_TOOLS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "replace", "write_file", "StrReplace", "Delete"}
_SHELL_TOOLS = {"Bash", "PowerShell", "Shell", "run_shell_command", "exec_command", "shell"}
# What the clients' read tools give when no limit is asked for.
_READ_LINES = 2000
_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+?)\s*$"

_PRINTERS = {"cat", "nl", "bat", "less", "more", "head", "tail", "sed"}
_SEARCHERS = {"rg", "grep", "egrep", "fgrep", "ag"}
_HARMLESS = _PRINTERS | _SEARCHERS | {
    "ls", "cd", "pushd", "popd", "pwd", "echo", "printf", "true", "false", "test", "[", "[[", "wc", "sort", "uniq",
    "cut", "tr", "diff", "cmp", "stat", "file", "which", "type", "tree", "du", "df", "sleep", "date", "ps", "jq", "fd",
    "find", "awk", "basename", "dirname", "realpath", "export", "set", "for", "mkdir", "waypost", "tee", "cp", "mv",
    "rm", "touch",
}  # fmt: skip
# With the other commands of git, what changes is somebody else's work arriving, or nothing.
_GIT_WRITES = {"apply", "am", "restore", "stash", "reset", "revert", "clean", "rm", "mv", "commit"}
_GIT_ARRIVALS = {"pull", "merge", "rebase", "switch", "cherry-pick"}
_GIT_OPTIONS_WITH_VALUE = {"-C", "-c", "--git-dir", "--work-tree"}
_CHECKERS = {
    "pytest", "py.test", "unittest", "tox", "nox", "mypy", "pyright", "ty", "flake8", "pylint", "jest", "vitest",
    "mocha", "ava", "tsc", "eslint", "rspec", "rubocop", "phpunit", "phpstan", "ctest", "bats", "golangci-lint",
    "shellcheck", "lint-imports",
}  # fmt: skip
# These are checks if one of their first words says so, and may do anything else besides.
_BUILDERS = {
    "npm", "pnpm", "yarn", "bun", "deno", "node", "make", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew",
    "sbt", "bazel", "composer", "rails", "manage.py", "python", "python3", "bash", "sh", "playwright",
}  # fmt: skip
_TOOLCHAINS = {"go", "cargo", "dotnet", "swift", "mix", "zig", "dart", "flutter", "ruff", "biome"}
_CHECK_WORD = r"(?:^|[:/_.-])(?:(?:run_?)?tests?|nextest|spec|check|typecheck|lint|verify|vet|clippy|build)(?:$|[:_.-])"
_FIXING = {"--fix", "--write", "-u", "--update", "--updateSnapshot", "--snapshot-update", "-a", "-A", "--autocorrect"}


class Read(NamedTuple):
    path: str
    start: int = 1
    """Below 0, it counts from the end."""
    end: int = END


class Search(NamedTuple):
    """A search whose hits are in the output."""

    folder: str
    files: list[str]
    """The arguments that may be files. With just one, the output does not name it."""


class Action:
    """All paths are absolute."""

    def __init__(self) -> None:
        self.is_shell = False
        self.reads: list[Read] = []
        self.searches: list[Search] = []
        self.writes: list[str] = []
        self.writes_anywhere = False
        """It runs a program that may change any file, such as a formatter."""
        self.checks: list[str] = []
        self.has_status = True
        """The exit status of the whole is 0 only if the checks' were."""


def action_of(tool: str, arguments: Mapping[str, Any], cwd: str) -> Action:
    action = Action()
    given = (arguments.get(key) for key in ("file_path", "absolute_path", "notebook_path", "path"))
    path = next((_placed(cwd, each) for each in given if isinstance(each, str) and each), "")
    line = next((each for key in ("command", "cmd", "input") if isinstance(each := arguments.get(key), str)), "")
    if tool in _READ_TOOLS and path:
        start = max(1, _number(arguments.get("offset")) or _number(arguments.get("start_line")))
        end = _number(arguments.get("end_line")) or start - 1 + (_number(arguments.get("limit")) or _READ_LINES)
        action.reads.append(Read(path, start, end))
    elif tool in _EDIT_TOOLS and path:
        action.writes.append(path)
    elif tool == "apply_patch":
        action.writes += [_placed(cwd, each) for each in re.findall(_PATCHED, line)]
    elif tool in ("Grep", "grep_search"):
        action.searches.append(Search(cwd, [path] if path else []))
    elif tool in _SHELL_TOOLS:
        folder = next((each for key in ("workdir", "dir_path") if isinstance(each := arguments.get(key), str)), "")
        _add_line(action, line, _placed(cwd, folder))
    return action


def _add_line(action: Action, line: str, folder: str) -> None:
    commands, action.is_shell = commands_in(line), True
    for at, command in enumerate(commands):
        name, *words = command.words or ["true"]
        operands = [each for each in words if not each.startswith("-")]
        in_place = name in ("sed", "perl") and any(re.match(r"-[a-zA-Z]*i|--in-place", each) for each in words)
        written = operands if name in ("tee", "mv", "rm", "touch") else operands[-1:] if name == "cp" else []
        written = [each for each in operands if os.path.isfile(_placed(folder, each))] if in_place else written
        written = [*written, *command.targets, *(re.findall(_PATCHED, line) if name == "apply_patch" else ())]
        action.writes += [_placed(folder, each) for each in written]
        if name in ("cd", "pushd") and operands:
            folder = _placed(folder, operands[0])
        elif name in _SEARCHERS or command.words[:2] == ["git", "grep"]:
            action.searches.append(Search(folder, [_placed(folder, each) for each in operands[1:]]))
        elif name in _PRINTERS and not (written or in_place):
            action.reads += _printed(commands[at:], folder)
        elif _is_check(name, words):
            action.checks.append(command.text)
            action.has_status &= all(each.ending in ("&&", "") for each in commands[at:])
        action.writes_anywhere |= in_place or _may_write(name, words, written, folder)
    if any(each.words[:1] == ["git"] and _git_verb(each.words[1:]) in _GIT_ARRIVALS for each in commands):
        action.writes_anywhere = False


def _may_write(name: str, words: list[str], written: list[str], folder: str) -> bool:
    """Whether the command may change files other than those that it is known to."""
    if name == "git":
        if (verb := _git_verb(words)) == "checkout":
            return any(each in ("--", ".") or os.path.isfile(_placed(folder, each)) for each in words)
        return verb in _GIT_WRITES
    if name in _HARMLESS or name == "apply_patch":
        is_wide = any(mark in each for each in written for mark in "*?$")
        is_wide |= name in ("mv", "cp") or (name == "rm" and any(re.match(r"-\w*[rR]", each) for each in words))
        return is_wide or (name in ("find", "fd") and bool({"-exec", "-delete", "-x", "--exec"} & set(words)))
    return name in _BUILDERS or not _is_check(name, words) or not _FIXING.isdisjoint(words)


def _git_verb(words: list[str]) -> str:
    verbs = (word for before, word in pairwise(["", *words]) if before not in _GIT_OPTIONS_WITH_VALUE)
    return next((each for each in verbs if not each.startswith("-")), "")


def _is_check(name: str, words: list[str]) -> bool:
    if {"--version", "--help", "-h", "--watch", "-c" if name in _BUILDERS else ""} & set(filter(None, words)):
        return False
    if name in _BUILDERS or name in _TOOLCHAINS:
        first = [each for each in words if not each.startswith("-") or each == "--test"][:3]
        return not {"install", "add", "format", "fmt"} & set(first) and any(
            re.search(_CHECK_WORD, each) for each in first
        )
    return name in _CHECKERS or ("." in name and bool(re.search(_CHECK_WORD, name)))


def _printed(pipeline: list[Command], folder: str) -> list[Read]:
    """What the first command shows of its files, once the commands that it feeds have had it."""
    files, spans = _selection(pipeline[0])
    for before, command in pairwise(pipeline):
        if before.ending != "|":
            break
        is_printer = command.words and command.words[0] in _PRINTERS and not command.targets
        later = _selection(command)[1] if is_printer else []
        if later != [(1, END)]:
            spans = later if spans == [(1, END)] and len(files) == 1 else []
    return [Read(_placed(folder, file), *span) for file in files for span in spans]


def _selection(command: Command) -> tuple[list[str], list[tuple[int, int]]]:
    """The files that a printing command is given, and the lines of them that it prints."""
    name, *words = command.words
    files = [each for each in words if not each.startswith(("-", "+")) and not each.isdigit()]
    if name == "sed":
        scripts = [each for each in files if re.fullmatch(r"(?:\s*\d+(?:,(?:\+?\d+|\$))?p\s*;?)+", each)]
        found = re.findall(r"(\d{1,9})(?:,(\+?)(\d{1,9}|\$))?p", ";".join(scripts)) if "-n" in words else []
        spans = [(int(a), END if b == "$" else int(b or a) + (int(a) if plus else 0)) for a, plus, b in found]
        return [each for each in files if each not in scripts], spans
    if name not in ("head", "tail"):
        return files, [(1, END)]
    count = re.search(r"(?:^| )(?:-n ?|--lines[= ]|-)(\+?)(\d{1,9})\b", " ".join(words))
    lines = int(count[2]) if count else 10
    span = (1, lines) if name == "head" else (lines if count and count[1] else -lines, END)
    return files, [] if any(each.startswith("-c") for each in words) else [span]


def _placed(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path) if path.startswith("~/") else path))


def _number(value: object) -> int:
    return (
        min(int(value), END) if isinstance(value, int | str) and str(value).isdecimal() and len(str(value)) < 12 else 0
    )
