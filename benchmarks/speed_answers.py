"""Judges a reply of the speed benchmark by the tree's own syntax, in one way for every tool."""

import ast
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from speed_tools import CALLERS, ISSUE, READ, REGEX, TEXT, Case

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def is_right(tree: Path, job: str, case: Case, reply: str) -> bool | None:
    """Whether the reply holds what the job asks for, or None when the tree has no answer to give."""
    if job == READ:
        return f"def {case.name}(" in reply
    if job == ISSUE:
        # A reply may repeat the issue, which may name the file.
        echoed = {line.strip() for line in case.issue.splitlines()}
        own_words = "\n".join(line for line in reply.splitlines() if line.strip() not in echoed)
        return _names_any(own_words, [path for path in case.fixed if (tree / path).exists()])
    found = list(_functions(tree, case.name))
    if job == CALLERS:
        callers = [each.name for _, each in found if each.name != case.name and _calls(each, case.name)]
        return _names_any(reply, callers)
    files = [path for path, each in found if each.name == case.name or job in (TEXT, REGEX)]
    return _names_any(reply, files) and _names_any(reply, [case.name])


def _names_any(reply: str, names: list[str]) -> bool | None:
    return any(re.search(rf"\b{re.escape(name)}\b", reply) for name in names) if names else None


def _functions(tree: Path, name: str):
    """Each function of the Python files that hold the name, with its file's path."""
    listed = subprocess.check_output(["git", "grep", "-lzwF", "-e", name, "--", "*.py"], cwd=tree, text=True)
    for path in listed.split("\0")[:-1]:
        with suppress(SyntaxError):
            nodes = ast.walk(ast.parse((tree / path).read_bytes()))
            yield from ((path, node) for node in nodes if isinstance(node, FUNCTIONS))


def _calls(function: ast.AST, name: str) -> bool:
    called = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
    return any(ast.unparse(each).rpartition(".")[2] == name for each in called)
