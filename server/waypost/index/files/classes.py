"""Corrects the guesses of `model/file_class.py` by what a repository holds and what its team has said."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from waypost.access.gate import Gate
from waypost.config.place import Place
from waypost.config.settings import Config
from waypost.index.files.attributes import ATTRIBUTES_FILE, read_attributes
from waypost.index.files.copies import FolderListing, bears_on_copies, judge_folder
from waypost.index.parsing import language_names
from waypost.model.errors import TooLarge, WaypostError
from waypost.model.file_class import NO_OVERRULES, FileClass, Overrules, Trait, classify
from waypost.model.globs import WILDCARD, compiled, expand_braces, literal


class Strength(IntEnum):
    CONTENTS = 0
    DOMAIN = 1
    ATTRIBUTES = 2
    CONFIG = 3


class Ruling(NamedTuple):
    """One statement about the files that some globs match. Of two as strong, the later wins."""

    strength: Strength
    globs: tuple[str, ...]
    trait: Trait
    value: bool | None
    reason: str
    unless: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        if self.strength is Strength.ATTRIBUTES and self.value:
            # To git, `src/*` is not what lies in `src/pay/`. A folder stands for a file in it.
            return compiled(self.globs).matches_itself(f"{path}x" if path.endswith("/") else path)
        return compiled(self.globs).matches(path) and not (self.unless and compiled(self.unless).matches(path))


def deciding(path: str, rulings: Iterable[Ruling]) -> dict[Trait, Ruling]:
    """Returns the ruling that decides each trait of a file, or of a folder with a final slash."""
    covering = {(each.strength, each.trait): each for each in rulings if each.covers(path)}
    return {each.trait: each for _, each in sorted(covering.items()) if each.value is not None}


def overrules_of(path: str, rulings: Sequence[Ruling], config: Config) -> Overrules:
    values: dict[str, Any] = {trait: ruling.value for trait, ruling in deciding(path, rulings).items()}
    language = language_in(config, path)
    return Overrules(**values, language=language) if values or language else NO_OVERRULES


def language_in(config: Config, path: str) -> str:
    """Returns the language that the config gives a file, if a parser has that name."""
    name = config.language_of(path)
    return name if name and name in language_names() else ""


@lru_cache(maxsize=16)
def config_rulings(config: Config) -> tuple[Ruling, ...]:
    stated = [
        Ruling(Strength.CONFIG, globs, trait, value, f"files.{trait} in the config")
        for trait, marks in config.marks.items()
        for globs, value in ((marks.paths, True), (marks.exclude, False))
        if globs
    ]
    # A copied package's own config must not be able to claim the package for the project.
    claimed = [
        Ruling(Strength.DOMAIN, (glob,), trait, False, f"the domain {domain.name} names it", domain.exclude)
        for domain in config.domains.values()
        if not domain.folder
        for written in domain.paths
        for glob in expand_braces(written)
        for trait in _traits_named(glob)
    ]
    return (*claimed, *stated)


def _traits_named(glob: str) -> Iterator[Trait]:
    """Yields the guesses that a domain's glob takes back: `vendor/ours/**` does, and a sweeping `src/**` does not."""
    path = re.sub(r"[*?]+", "x", glob).strip("/")
    named = classify(path), classify(f"{path}/x.js")
    if any(each.vendored for each in named) or bears_on_copies(path):
        yield "vendored"
    is_one_file = not WILDCARD.search(glob) and bool(named[0].language)
    if is_one_file or any(each.generated for each in named) or re.search(r"(?:^|/)_*gen(?:erated)?_*(?:/|\Z)", path):
        yield "generated"


def content_rulings(folder: str, listing_of: Callable[[str], FolderListing]) -> list[Ruling]:
    """Returns what a folder's contents show about copies of other projects."""
    # Inside a copy, a folder that looks like an app is still a copy.
    return [
        Ruling(Strength.CONTENTS, (literal(each.folder),), "vendored", each.copied, f"{each.folder}/: {each.reason}")
        for each in judge_folder(folder, listing_of)
        if each.copied or folder.lower() == "vendor"
    ]


def attribute_rulings(folder: str, text: str) -> list[Ruling]:
    """Returns what the `.gitattributes` in a folder says."""
    rulings, place = [], Place(folder)
    for each in read_attributes(text):
        with suppress(TooLarge):
            globs = compiled(place.globs([each.glob])).patterns
            reason = f"{place.path(ATTRIBUTES_FILE)}:{each.line}"
            rulings.append(Ruling(Strength.ATTRIBUTES, globs, each.trait, each.value, reason))
    return rulings


class Classifier:
    """Classifies the files of a listing. It reads each folder once, so it holds until `is_outdated_by` a change."""

    def __init__(self, gate: Gate, config: Config, listed: Container[str]) -> None:
        self.config = config
        self._gate, self._listed = gate, listed
        self._folders: dict[str, tuple[Ruling, ...]] = {}

    @staticmethod
    def is_outdated_by(path: str, *, came_or_went: bool) -> bool:
        return path.endswith(ATTRIBUTES_FILE) or (came_or_went and bears_on_copies(path))

    def classify(self, path: str) -> FileClass:
        return classify(path, self.overrules(path))

    def overrules(self, path: str) -> Overrules:
        rulings = self.rulings(path.rpartition("/")[0])
        return overrules_of(path, rulings, self.config) if rulings or self.config.languages else NO_OVERRULES

    def rulings(self, folder: str) -> tuple[Ruling, ...]:
        """Returns the rulings that may bear on a folder's files, outermost first."""
        if folder in self._folders:
            return self._folders[folder]
        unknown = []
        while folder not in self._folders and folder:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[""] = (*config_rulings(self.config), *self._attributes(""))
        rulings = self._folders[folder]
        for each in reversed(unknown):
            rulings = self._folders[each] = (*rulings, *content_rulings(each, self._listing), *self._attributes(each))
        return rulings

    def _attributes(self, folder: str) -> list[Ruling]:
        path = f"{folder}/{ATTRIBUTES_FILE}" if folder else ATTRIBUTES_FILE
        if path in self._listed:
            with suppress(WaypostError):
                return attribute_rulings(folder, self._gate.read(path, config=self.config).text)
        return []

    def _listing(self, folder: str) -> FolderListing:
        if self.config.denies(folder):
            return FolderListing()
        try:
            with os.scandir(self._gate.root / folder) as entries:
                found = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            return FolderListing()
        folders = frozenset(name for name, is_folder in found.items() if is_folder)
        return FolderListing(frozenset(found) - folders, folders)
