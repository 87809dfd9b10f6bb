"""Finds rule files: those that the formats keep above a folder, and those that the config names."""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from waypost.config.settings import Config
from waypost.guide.file_cache import (
    FileCache,
    cached_by_stat,
    folders_above,
    is_own,
    is_own_package,
    list_folder,
    walk,
)
from waypost.guide.rules.formats import CLAUDE, FORMATS, ON_REQUEST, Client, RuleFormat, Trigger
from waypost.guide.rules.loaders import loaders_of
from waypost.guide.rules.patterns import Patterns, depth, fixed_start, nearness
from waypost.guide.rules.text import imported_by, pointed_to
from waypost.model.errors import TooLarge, WaypostError
from waypost.model.file_class import classify
from waypost.model.globs import Globs
from waypost.model.markdown import read_front_matter
from waypost.model.text import Document

# A folder or glob of rules is listed on each read that it applies to, so it has to be a small one.
MAX_LISTED = 500


@dataclass(frozen=True)
class RuleFile:
    path: str
    """Through a symlink, its target's."""
    base: str
    """The folder that it governs."""
    format: RuleFormat
    trigger: Trigger = ON_REQUEST
    patterns: Patterns = Patterns()  # noqa: RUF009 - immutable
    loaded_by: tuple[Client, ...] = ()
    importer: str = ""
    has_text: bool = True
    """False for a file that only leads to others, or is not fit to be delivered."""
    problems: tuple[str, ...] = ()

    def applies_to(self, path: str) -> bool:
        """Whether the rule comes with a read of `path`, which lies below `base`."""
        return self.trigger.always or (bool(self.trigger.globs) and self.patterns.matches(path))

    def nearness(self, path: str) -> float:
        return max(depth(self.base), nearness(self.patterns.include.patterns, path))


def governing(cache: FileCache, path: str) -> Iterator[RuleFile]:
    """The rule files of the folders above `path`, whether or not they apply to it."""
    for folder in folders_above(path):
        yield from rule_files_of(cache, folder)


@cached_by_stat
def rule_files_of(cache: FileCache, base: str) -> tuple[RuleFile, ...]:
    found = [(path, each) for each in FORMATS for path in _candidates(cache, base, each)]
    if not found or not is_own(cache, base):
        return ()
    return tuple(rule for path, each in found for rule in _with_imports(cache, path, base, each))


def _candidates(cache: FileCache, base: str, form: RuleFormat) -> Iterator[str]:
    if (base and form.root_only) or (form.place and form.place.split("/")[0] not in list_folder(cache, base).folders):
        return
    pending, entered = [(posixpath.join(base, form.place).rstrip("/"), 0)], set()
    while pending:
        folder, level = pending.pop(0)
        status = cache.status(folder)
        if status is None or (identity := status.st_ino or folder) in entered:
            continue
        entered.add(identity)
        found = list_folder(cache, folder)
        if found.files.isdisjoint(form.unless):
            yield from (posixpath.join(folder, name) for name in form.among(found.files))
        if level < form.depth:
            pending += ((posixpath.join(folder, name), level + 1) for name in sorted(found.folders))


@cached_by_stat
def _with_imports(cache: FileCache, path: str, base: str, form: RuleFormat) -> tuple[RuleFile, ...]:
    if _disowned(cache, path) or _switched_off(cache, path, form):
        return ()
    document = cache.read(path)
    if document is None:
        unreadable = cache.admit(path) is not None and cache.is_file(path)
        problem = "it is not text, or cannot be read. Save it as UTF-8."
        return (RuleFile(path, base, form, has_text=False, problems=(problem,)),) if unreadable else ()
    if _disowned(cache, document.path):
        return ()
    clients = () if base else tuple(loaders_of(cache, path, form, claude_excludes=_switched_off(cache, path, CLAUDE)))
    first = _rule_file(document, base, form, clients)
    if (target := pointed_to(cache, document)) and not _disowned(cache, target) and (linked := cache.read(target)):
        # The client read the name, and not the rules.
        document, first = linked, _rule_file(linked, base, form, ())
    rules: dict[str, RuleFile] = {}
    pending = [(first, document, 0)]
    while pending:
        rule, document, hops = pending.pop(0)
        if rule.path in rules:
            continue
        paths, only = imported_by(cache, document) if hops < form.import_hops else ([], False)
        rules[rule.path] = replace(rule, has_text=rule.has_text and not only)
        for each in paths:
            if _may_import(cache, each) and (imported := cache.read(each)):
                child = replace(first, path=imported.path, importer=rule.path, problems=())
                pending.append((child, imported, hops + 1))
    return tuple(rules.values())


def _rule_file(document: Document, base: str, form: RuleFormat, clients: tuple[Client, ...]) -> RuleFile:
    front = read_front_matter(document.lines)
    trigger, patterns, problems = form.trigger(front), Patterns(), front.problems
    try:
        patterns = Patterns.written(trigger.globs, base)
    except TooLarge as error:
        trigger, problems = ON_REQUEST, (*problems, error.message)
    void = form.void(document.text)
    size = len(document.text.encode("utf-8", "replace"))
    loaded_by = tuple(client for client in clients if trigger.always and size <= form.load_limits.get(client, size))
    return RuleFile(
        document.path, base, form, trigger, patterns, loaded_by, "", not void, (*problems, void) if void else problems
    )


def _disowned(cache: FileCache, path: str) -> bool:
    return not cache.classify(path).is_own or cache.config(path).ignores(path)


def _may_import(cache: FileCache, path: str) -> bool:
    """Whether `@path` may import the file. A tool's folder, such as `.claude`, counts even if git ignores it."""
    real = cache.admit(path) or path
    folder = posixpath.dirname(real)
    return not _disowned(cache, real) and is_own(cache, f"/{folder}".partition("/.")[0].lstrip("/"))


def _switched_off(cache: FileCache, path: str, form: RuleFormat) -> bool:
    absolute = (cache.repo.root / path).as_posix().lstrip("/")
    return any(_excludes(cache, file, form.excludes_key).matches(absolute) for file in form.settings)


@cached_by_stat
def _excludes(cache: FileCache, file: str, key: str) -> Globs:
    document = cache.read(file)
    try:
        patterns = json.loads(document.text)[key] if document else []
        return Globs.of([patterns] if isinstance(patterns, str) else patterns)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, WaypostError):
        return Globs()


def entries(config: Config) -> Iterator[tuple[str, str, str]]:
    """Each `PATH[#SECTION]` that the config declares, with its key and the package that declares it."""
    if config.constitution:
        yield config.constitution, "constitution", ""
    for kind, areas in (("domains", config.domains.values()), ("risks", config.risks)):
        yield from ((entry, f"{kind}.{area.name}.rules", area.folder) for area in areas for entry in area.rules)
    for goal in config.goals.values():
        yield from ((entry, f"goals.{goal.name}.rules", "") for entry in goal.rules)
        if goal.procedure:
            yield goal.procedure, f"goals.{goal.name}.procedure", ""


@cached_by_stat
def files_named(cache: FileCache, written: str) -> tuple[str, ...]:
    """The file at this path, or the docs in this folder or glob."""
    if cache.is_file(written):
        return (written,)
    pattern = _pattern(written)
    docs, _ = walk(cache, fixed_start(f"/{written}"), lambda path: _among(pattern, path), MAX_LISTED)
    return tuple(docs)


def configured_sections(cache: FileCache, path: str) -> list[str]:
    """The sections of `path` that the config declares to be rules. The whole file is the empty one."""
    exact, broad = _declarations(cache.config(path))
    found = [*exact.get(path, ()), *(("", package) for pattern, package in broad if _among(pattern, path))]
    return [section for section, package in found if is_own_package(cache, package)]


def configured_paths(config: Config) -> tuple[str, ...]:
    return tuple(_declarations(config)[0])


def rule_file_at(cache: FileCache, path: str) -> RuleFile | None:
    return next((rule for rule in governing(cache, path) if rule.path == path), None)


def is_rule(cache: FileCache, path: str) -> bool:
    return bool(configured_sections(cache, path)) or rule_file_at(cache, path) is not None


@lru_cache(maxsize=64)
def _declarations(config: Config) -> tuple[dict[str, list[tuple[str, str]]], list[tuple[Globs, str]]]:
    exact: dict[str, list[tuple[str, str]]] = {}
    broad = []
    for entry, _, package in entries(config):
        path, _, section = entry.partition("#")
        exact.setdefault(path, []).append((section, package))
        if classify(path).kind != "doc" or fixed_start(f"/{path}") != posixpath.normpath(path):
            broad.append((_pattern(path), package))
    return exact, broad


def _pattern(written: str) -> Globs:
    try:
        return Globs.of([f"/{written}"])
    except TooLarge:
        return Globs()


def _among(pattern: Globs, path: str) -> bool:
    return pattern.matches(path) and classify(path).kind == "doc"
