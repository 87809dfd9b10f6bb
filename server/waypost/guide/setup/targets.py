"""Reads which targets a Makefile, a justfile or a package.json offers, and finds a command's that are missing.

Nothing is run, so a file that can make up targets as it goes is given the benefit of the doubt.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from waypost.guide.file_cache import FileCache
from waypost.model.text import clip

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAKEFILE_SOURCES = ("configure", "configure.ac", "Makefile.am", "Makefile.in", "Makefile.PL", "CMakeLists.txt")
_JUSTFILES = ("justfile", "Justfile", ".justfile")
_RULE = re.compile(r"^ *([^\s:=#][^:=#\n]*):(?!:*=)", re.MULTILINE)
_INCLUDE = re.compile(r"^ *[-s]?include[ \t]+([^#\n]*)", re.MULTILINE)
_RECIPE = re.compile(r"^(?:alias (?=[\w-]+ *:=)|@?(?=[\w-]+[^:\n]*:(?!=)))([\w-]+)", re.MULTILINE)
_JUST_ELSEWHERE = re.compile(r"^(?:import|mod|set fallback)\b", re.MULTILINE)
_QUIET = re.compile(r"-[sk]|-j\d*|--silent|--keep-going|\w+=.*")
_NAME = re.compile(r"\w[\w.:/-]*")
_MAX_INCLUDED = 50


class Targets(NamedTuple):
    file: str
    names: frozenset[str]
    complete: bool = True
    """Otherwise it may have further ones, by a pattern, a variable or a file that was not read."""


class Miss(NamedTuple):
    message: str
    is_certain: bool = True
    """Otherwise a build or an installation may still bring it."""


def make_targets(cache: FileCache, folder: str = "") -> Targets | None:
    first = next(filter(cache.is_file, (posixpath.join(folder, name) for name in _MAKEFILES)), None)
    if first is None:
        return None
    files, names, complete = [first], set[str](), True
    for path in files:
        document = cache.read(path)
        text = document.text.replace("\\\n", " ") if document else ""
        names.update(name for rule in _RULE.findall(text) for name in rule.split())
        included = {_joined(folder, name) for line in _INCLUDE.findall(text) for name in line.split()}
        complete &= document is not None and len(files) < _MAX_INCLUDED and not re.search(r"^ *\$[({]", text, re.M)
        files += sorted(included.difference(files)) if len(files) < _MAX_INCLUDED else ()
    # A pattern such as `%.o` makes files, and no target that a check would name.
    open_ended = any(name == ".DEFAULT" or "$" in name or ("%" in name and "." not in name) for name in names)
    return Targets(first, frozenset(names), complete and not open_ended)


def just_targets(cache: FileCache) -> Targets | None:
    document = next(filter(None, map(cache.read, _JUSTFILES)), None)
    if document is None:
        return None
    return Targets(document.path, frozenset(_RECIPE.findall(document.text)), not _JUST_ELSEWHERE.search(document.text))


def package_scripts(cache: FileCache) -> Targets | None:
    document = cache.read("package.json")
    try:
        return Targets("package.json", frozenset(json.loads(document.text).get("scripts", {}))) if document else None
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def misses(cache: FileCache, command: str) -> Iterator[Miss]:
    """What a command names and the repository lacks. From the first part that is not understood, nothing is judged."""
    for part in command.split("&&"):
        try:
            words = shlex.split(part)
        except ValueError:
            return
        while words and (re.match(r"\w+=", words[0]) or words[:2] in (["uv", "run"], ["poetry", "run"])):
            words = words[1:] if "=" in words[0] else words[2:]
        if not words or words[0] in ("cd", "pushd") or re.search(r"[|;<>$`(\\\n]", part):
            return
        yield from _misses_of(cache, words[0], [word for word in words[1:] if not _QUIET.fullmatch(word)])


def _misses_of(cache: FileCache, program: str, arguments: list[str]) -> Iterator[Miss]:
    plain = all(map(_NAME.fullmatch, arguments))
    if program == "make":
        folder, arguments = (
            (_joined("", arguments[1]), arguments[2:]) if "-C" in arguments[:-1][:1] else ("", arguments)
        )
        if all(map(_NAME.fullmatch, arguments)):
            yield from _make_misses(cache, folder, [each for each in arguments if not each.isdecimal()])
    elif program == "just" and plain:
        yield from _unknown(just_targets(cache), arguments[:1], "recipe")
    # Yarn and Bun also run a dependency's program by such a name.
    elif program in ("npm", "pnpm") and plain and arguments[:1] in (["run"], ["run-script"], ["test"]):
        yield from _unknown(package_scripts(cache), ["test"] if arguments[0] == "test" else arguments[1:2], "script")
    else:
        runs_files = re.fullmatch(r"pytest|python3?|node|(?:ba)?sh", program)
        first = [each for each in arguments if each != "-q"][:1] if runs_files else [program]
        for path in (each.partition("::")[0] for each in first if "/" in each and _NAME.match(each.removeprefix("./"))):
            if not re.search(r"[*?\[{]", path) and cache.status(_joined("", path)) is None:
                yield Miss(f"there is no `{clip(path, 200)}` here. Check its spelling.", is_certain=False)


def _make_misses(cache: FileCache, folder: str, wanted: list[str]) -> Iterator[Miss]:
    if targets := make_targets(cache, folder):
        yield from _unknown(targets, [each for each in wanted if not cache.is_file(_joined(folder, each))], "target")
    else:
        generated = bool(folder) or any(map(cache.is_file, _MAKEFILE_SOURCES))
        yield Miss("there is no Makefile for it. Mend the command.", is_certain=not generated)


def _unknown(targets: Targets | None, wanted: list[str], kind: str) -> Iterator[Miss]:
    if targets and targets.complete:
        for name in (each for each in wanted if each not in targets.names):
            near = get_close_matches(name, sorted(filter(_NAME.fullmatch, targets.names)), n=1)
            advice = f"Did you mean `{near[0]}`?" if near else "Add it, or mend the command."
            yield Miss(f"{targets.file} has no {kind} `{clip(name, 200)}`. {advice}")


def _joined(folder: str, path: str) -> str:
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole
