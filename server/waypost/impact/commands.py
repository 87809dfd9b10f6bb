"""Writes the commands that run some test files, going by the manifests around them. It runs none."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from waypost.model.errors import WaypostError
from waypost.model.file_class import classify
from waypost.search.graph.files import ParsedFiles
from waypost.sources.repo import Repo

_SCRIPT_RUNNERS = {
    "vitest": "npx vitest run",
    "jest": "npx jest",
    "mocha": "npx mocha",
    "ava": "npx ava",
    "@playwright/test": "npx playwright test",
    "node --test": "node --test",
    "bun test": "bun test",
}
# Runners that take paths, from the folder of this manifest.
_BY_PATH = {
    "PHP": ("composer.json", "vendor/bin/phpunit"),
    "Elixir": ("mix.exs", "mix test"),
    "Dart": ("pubspec.yaml", "dart test"),
}
_CRATE = re.compile(r"^\[package\][^\[]*?^name\s*=\s*\"([^\"]+)\"", re.MULTILINE)


class _Run(NamedTuple):
    """How to run one file. Files that agree in all but `item` share a command."""

    folder: str
    words: tuple[str, ...]
    item: str
    shape: str = "{}"
    """How the items stand after the words. With a `separator` they make one argument, else one each."""
    separator: str = ""


class _Project:
    """The manifests of one repository that the caller may see."""

    def __init__(self, files: ParsedFiles, repo: Repo) -> None:
        self._files, self._repo = files, repo

    def has(self, path: str) -> bool:
        return self._files.exists(self._repo, path)

    def text(self, path: str) -> str:
        with suppress(WaypostError):
            return self._repo.gate.read(path, self._files.visible).text if self.has(path) else ""
        return ""

    def above(self, path: str, *names: str) -> list[str]:
        """The folders around a file that hold one of these names, the innermost first, each with its slash."""
        parts = path.split("/")[:-1]
        folders = ("".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1))
        return [folder for folder in folders if any(self.has(folder + name) for name in names)]

    def project_file(self, path: str, ending: str) -> str:
        """The innermost file with this ending in a folder around the path."""
        paths = self._files.snapshots[self._repo].select(self._files.visible)
        around = (each for each in paths if each.endswith(ending) and path.startswith(each[: each.rfind("/") + 1]))
        return max(around, key=lambda each: each.count("/"), default="")


def commands_for(files: ParsedFiles, repo: Repo, paths: Iterable[str]) -> list[str]:
    """Shell commands to run from the repository's root. A file whose runner is unknown has none."""
    project, items = _Project(files, repo), defaultdict[_Run, list[str]](list)
    for path in paths:
        write = _WRITERS.get(classify(path).language, _by_path)
        if (run := write(project, path)) and run.item not in items[key := run._replace(item="")]:
            items[key].append(run.item)
    commands = []
    for run, found in items.items():
        found = [f"./{each}" if each.startswith("-") else each for each in found if each]
        arguments = (
            [run.shape.format(run.separator.join(found))] if run.separator else list(map(run.shape.format, found))
        )
        command = shlex.join([*run.words, *arguments])
        commands.append(f"(cd {shlex.quote('./' + run.folder[:-1])} && {command})" if run.folder else command)
    return [command for command in commands if command.isprintable()]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _python(project: _Project, path: str) -> _Run:
    uses_pytest = project.above(path, "conftest.py", "pytest.ini") or "pytest" in project.text("pyproject.toml")
    for script, words in (("runtests.py", ()), ("manage.py", ("test",))):
        for folder in [] if uses_pytest else project.above(path, script):
            module = path.removeprefix(folder).removesuffix(".py").replace("/", ".")
            return _Run("", ("python", folder + script, *words), module)
    return _Run("", ("pytest",), path)


def _script(project: _Project, path: str) -> _Run | None:
    for folder in project.above(path, "package.json"):
        manifest = project.text(folder + "package.json")
        names = [name for name in _SCRIPT_RUNNERS if f'"{name}"' in manifest or (" " in name and name in manifest)]
        # A project may have several runners, and a test imports its own.
        own = [name for name in names if name in project.text(path)[:2000]] if len(names) > 1 else []
        if names:
            return _Run(folder, tuple(_SCRIPT_RUNNERS[(own or names)[0]].split()), path.removeprefix(folder))
    return None


def _go(project: _Project, path: str) -> _Run:
    folder = next(iter(project.above(path, "go.mod")), "")
    return _Run(folder, ("go", "test"), f"./{posixpath.dirname(path.removeprefix(folder))}")


def _rust(project: _Project, path: str) -> _Run | None:
    folders = project.above(path, "Cargo.toml")
    if not folders or not (crate := _CRATE.search(project.text(folders[0] + "Cargo.toml"))):
        return None
    place, *modules = path.removeprefix(folders[0]).removesuffix(".rs").removesuffix("/mod").split("/")
    target = ("--test", modules.pop(0)) if place == "tests" and modules else ()
    module = "::".join(each for each in modules if each not in ("lib", "main"))
    words = ("cargo", "test", "-p", crate[1], *target)
    return _Run(folders[-1], (*words, "--"), f"{module}::") if module else _Run(folders[-1], words, "")


def _jvm(project: _Project, path: str) -> _Run | None:
    if folders := project.above(path, "pom.xml"):
        module = ("-pl", folders[0].removeprefix(folders[-1])[:-1]) if len(folders) > 1 else ()
        maven = "./mvnw" if project.has(folders[-1] + "mvnw") else "mvn"
        return _Run(folders[-1], (maven, "test", *module), _stem(path), "-Dtest={}", ",")
    if folders := project.above(path, "build.gradle", "build.gradle.kts"):
        top = next(iter(project.above(path, "gradlew", "settings.gradle", "settings.gradle.kts")), folders[-1])
        task = ":" + folders[0].removeprefix(top).replace("/", ":") + "test"
        return _Run(top, ("./gradlew" if project.has(top + "gradlew") else "gradle", task), _stem(path), "--tests=*{}")
    if folders := project.above(path, "build.sbt"):
        return _Run(folders[-1], ("sbt",), f"*{_stem(path)}", "testOnly {}", " ")
    return None


def _dotnet(project: _Project, path: str) -> _Run | None:
    file = project.project_file(path, ".csproj")
    words = ("dotnet", "test", f"./{posixpath.dirname(file)}", "--filter")
    return _Run("", words, f"FullyQualifiedName~{_stem(path)}", separator="|") if file else None


def _ruby(project: _Project, path: str) -> _Run:
    folder = next(iter(project.above(path, "Gemfile")), "")
    inside = path.removeprefix(folder)
    if path.endswith("_spec.rb"):
        return _Run(folder, ("bundle", "exec", "rspec"), inside)
    if project.has(folder + "bin/rails"):
        return _Run(folder, ("bin/rails", "test"), inside)
    return _Run(folder, ("bundle", "exec", "ruby", "-Itest", f"./{inside}"), "")


def _swift(project: _Project, path: str) -> _Run | None:
    folders = project.above(path, "Package.swift")
    return _Run(folders[0], ("swift", "test", "--filter"), _stem(path), separator="|") if folders else None


def _by_path(project: _Project, path: str) -> _Run | None:
    if path.endswith(".bats"):
        return _Run("", ("bats",), path)
    manifest, runner = _BY_PATH.get(classify(path).language, ("", ""))
    folders = project.above(path, manifest) if manifest else []
    return _Run(folders[0], tuple(runner.split()), path.removeprefix(folders[0])) if folders else None


_WRITERS: dict[str, Callable[[_Project, str], _Run | None]] = {
    "Python": _python,
    "JavaScript": _script,
    "TypeScript": _script,
    "Go": _go,
    "Rust": _rust,
    "Java": _jvm,
    "Kotlin": _jvm,
    "Scala": _jvm,
    "Groovy": _jvm,
    "C#": _dotnet,
    "Ruby": _ruby,
    "Swift": _swift,
}
