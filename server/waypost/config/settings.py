"""The settings in force, as plain values whose paths are relative to the root."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from waypost.config.place import Place
from waypost.model.file_class import Trait
from waypost.model.globs import Globs, compiled
from waypost.model.scope import Layer
from waypost.model.text import clip

CONFIG_NAMES = ("waypost.yaml", "waypost.yml")


@dataclass(frozen=True, kw_only=True)
class Area:
    """A named set of paths and the rules that hold there."""

    name: str
    summary: str = ""
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """The globs that were written with a `!`, without it."""
    rules: tuple[str, ...] = ()
    folder: str = ""
    """The package that declared it, and that it cannot leave. Empty for the root."""

    def reaches(self, path: str) -> bool:
        return not self.folder or path.startswith(f"{self.folder}/")

    def covers(self, path: str) -> bool:
        return self.reaches(path) and self._layer.allows(path)

    @cached_property
    def _layer(self) -> Layer:
        return Layer(Globs(self.paths), Globs(self.exclude))


@dataclass(frozen=True, kw_only=True)
class DomainSpec(Area):
    entry: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RiskSpec(Area):
    patterns: tuple[str, ...] = ()
    """Regular expressions over a span's text. They count only where the risk `reaches`."""
    approve: bool = False


@dataclass(frozen=True)
class GoalSpec:
    name: str
    summary: str = ""
    rules: tuple[str, ...] = ()
    procedure: str | None = None
    stages: tuple[str, ...] = ()
    """Empty where the config names none."""
    checks: tuple[str, ...] = ()
    review: bool = False
    scopes: Mapping[str, str] = field(default_factory=dict)
    """A scope's name, by stage."""


@dataclass(frozen=True)
class ScopeSpec:
    """The union of its domains and paths, less `exclude`. With neither, it holds nothing."""

    name: str
    domains: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True)
class Stop:
    tokens: int = 60_000
    barren_reads: int = 4
    extensions: int = 2
    require_task: bool = False


@dataclass(frozen=True)
class SourceSpec:
    name: str
    url: str = ""
    allow: tuple[str, ...] = ()
    token_env: str = ""
    """The name of the environment variable that holds the credential."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """A plug-in's own keys, as JSON values."""


@dataclass(frozen=True)
class Marks:
    """The files that the team says have some trait, and those that it says have not. The latter win."""

    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def say(self, path: str) -> bool | None:
        if self.exclude and compiled(self.exclude).matches(path):
            return False
        return True if self.paths and compiled(self.paths).matches(path) else None


@dataclass(frozen=True)
class ConfigFile:
    """One file as it was read. Its paths are still relative to its own folder."""

    place: Place
    name: str
    key: str
    data: Mapping[str, Any] = field(default_factory=dict)
    """The valid part of what it says."""
    deny: tuple[str, ...] = ()
    closed: bool = False
    """What it denies could not be made out, so its whole folder is denied."""
    problems: tuple[str, ...] = ()
    lines: Mapping[tuple[str | int, ...], int] = field(default_factory=dict)
    """The line of each key and list item."""

    @property
    def path(self) -> str:
        return self.place.path(self.name)

    def where(self, *keys: str | int) -> str:
        """`file:line: some.key`, to open a message with."""
        line = next((self.lines[keys[:length]] for length in range(len(keys), 0, -1) if keys[:length] in self.lines), 1)
        return f"{self.path}:{line}: {'.'.join(clip(key, 60) for key in keys if isinstance(key, str))}"

    def denies(self, folded: str) -> bool:
        """Whether the file denies a path, which is case-folded and relative to the file's folder."""
        return (self.closed and folded not in CONFIG_NAMES) or self._deny.matches(folded)

    def ignores(self, path: str) -> bool:
        return self._ignore.allows(path)

    @cached_property
    def _deny(self) -> Globs:
        return Globs(tuple(fold(glob) for glob in self.deny), fold_case=True)

    @cached_property
    def _ignore(self) -> Layer:
        include, exclude = split_negations(self.data.get("ignore", ()))
        return Layer(Globs(include), Globs(exclude))


@dataclass(frozen=True, eq=False)
class Config:
    key: str = ""
    """Changes with the content of any file."""
    files: tuple[ConfigFile, ...] = ()
    """Outermost first."""
    problems: tuple[str, ...] = ()
    """Ready to print. They quote the files, so they belong inside a fence."""
    constitution: str | None = None
    domains: Mapping[str, DomainSpec] = field(default_factory=dict)
    risks: tuple[RiskSpec, ...] = ()
    """A name may come several times: a package adds to a risk and never replaces it."""
    goals: Mapping[str, GoalSpec] = field(default_factory=dict)
    checks: Mapping[str, str] = field(default_factory=dict)
    check_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The globs of the checks that are bound to paths. `!` excludes."""
    scopes: Mapping[str, ScopeSpec] = field(default_factory=dict)
    stop: Stop = Stop()
    freshness: Literal["precise", "strict"] = "precise"
    repos: Mapping[str, str] = field(default_factory=dict)
    """Not yet approved: use `trust.trusted_repos`."""
    sources: Mapping[str, SourceSpec] = field(default_factory=dict)
    """Not yet approved: use `trust.trusted_sources`."""
    marks: Mapping[Trait, Marks] = field(default_factory=dict)
    secrets: Marks = Marks()
    """Its exceptions count only with `secrets_approved`."""
    secrets_approved: bool = False
    languages: tuple[tuple[tuple[str, ...], str], ...] = ()
    """Globs, each with the name of a language, in the order of writing."""

    def says_secret(self, path: str) -> bool | None:
        """Whether the config makes the path a secrets file, or with the user's approval none; None if it is silent."""
        if self.secrets_approved and self.secrets.say(path) is False:
            return False
        return True if self.secrets.paths and self._secret.matches(fold(path)) else None

    def says_binary(self, path: str) -> bool | None:
        return self.marks["binary"].say(path) if "binary" in self.marks else None

    def language_of(self, path: str) -> str:
        """Returns the name that `languages` gives a file, which no parser may have; or nothing."""
        for globs, name in self._languages:
            if globs.matches_itself(path):
                return name
        return ""

    def denies(self, path: str) -> bool:
        """Whether any file denies the path. Case and Unicode form do not count, as on many file systems."""
        if not self._denying or path in ("", "."):
            return False
        return any(file.denies(inside) for file, inside in _files_above(self._denying, fold(path)))

    def ignores(self, path: str) -> bool:
        return bool(self._ignoring) and any(file.ignores(inside) for file, inside in _files_above(self._ignoring, path))

    def closed_by(self, path: str) -> str:
        """The broken file that keeps `path` denied until it is mended, or nothing."""
        return next((file.path for file, _ in _files_above(self._denying, fold(path)) if file.closed), "")

    @cached_property
    def _secret(self) -> Globs:
        return Globs(tuple(map(fold, self.secrets.paths)), fold_case=True)

    @cached_property
    def _languages(self) -> list[tuple[Globs, str]]:
        return [(Globs(globs, fold_case=True), name) for globs, name in reversed(self.languages)]

    @cached_property
    def _denying(self) -> dict[str, list[tuple[ConfigFile, str]]]:
        by_folder: dict[str, list[tuple[ConfigFile, str]]] = {}
        for file in self.files:
            if file.deny or file.closed:
                by_folder.setdefault(fold(file.place.below), []).append((file, fold(file.place.above)))
        return by_folder

    @cached_property
    def _ignoring(self) -> dict[str, list[tuple[ConfigFile, str]]]:
        by_folder: dict[str, list[tuple[ConfigFile, str]]] = {}
        for file in self.files:
            if file.data.get("ignore"):
                by_folder.setdefault(file.place.below, []).append((file, file.place.above))
        return by_folder


def fold(text: str) -> str:
    return (
        text.lower() if text.isascii() else unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
    )


def split_negations(globs: tuple[str, ...] | list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The plain globs, and those that begin with `!`, without it."""
    return tuple(g for g in globs if not g.startswith("!")), tuple(g[1:] for g in globs if g.startswith("!"))


def _files_above(by_folder: Mapping[str, list[tuple[ConfigFile, str]]], path: str) -> list[tuple[ConfigFile, str]]:
    """The files in the folders above `path`, each with the path as that file would spell it."""
    found = [(file, f"{above}/{path}" if above else path) for file, above in by_folder.get("", ())]
    if len(by_folder) > ("" in by_folder):
        end = path.find("/")
        while 0 < end < len(path) - 1:
            found += [(file, path[end + 1 :]) for file, _ in by_folder.get(path[:end], ())]
            end = path.find("/", end + 1)
    return found
