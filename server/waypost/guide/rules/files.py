"""Finds the rule files that govern a folder, by looking only where the formats keep them."""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from waypost.config.loading import Config
from waypost.guide.file_cache import (
    Look,
    by_stat,
    folders_above,
    is_marked_vendored,
    is_own,
    is_own_package,
    listing,
    walk,
)
from waypost.guide.rules.formats import all_formats
from waypost.guide.rules.formats.format import ON_REQUEST, Client, Format, Reach
from waypost.guide.rules.patterns import Patterns, depth, fixed_start, nearness
from waypost.guide.rules.text import imported_by, pointed_to
from waypost.model.errors import TooLarge, WaypostError
from waypost.model.file_class import classify
from waypost.model.globs import Globs
from waypost.model.markdown import read_front_matter
from waypost.model.text import Document


@dataclass(frozen=True)
class RuleFile:
    path: str
    """Through a symlink, its target's."""
    base: str
    """The folder that it governs."""
    format: Format
    reach: Reach = ON_REQUEST
    patterns: Patterns = Patterns()  # noqa: RUF009 - immutable
    loaded_by: tuple[Client, ...] = ()
    importer: str = ""
    has_text: bool = True
    """False for a file that only leads to others, or is not fit to be delivered."""
    problems: tuple[str, ...] = ()

    def applies_to(self, path: str) -> bool:
        """For a path below `base`."""
        return self.reach.always or (bool(self.reach.globs) and self.patterns.matches(path))

    def nearness(self, path: str) -> float:
        return max(depth(self.base), nearness(self.patterns.include.patterns, path))


def governing(look: Look, path: str) -> Iterator[RuleFile]:
    """The rule files of the folders above `path`, whether or not they apply to it."""
    for folder in folders_above(path):
        yield from rule_files_of(look, folder)


@by_stat
def rule_files_of(look: Look, base: str) -> tuple[RuleFile, ...]:
    found = [(path, each) for each in all_formats() for path in _candidates(look, base, each)]
    if not found or not is_own(look, base):
        return ()
    return tuple(rule for path, each in found for rule in _with_imports(look, path, base, each))


def _candidates(look: Look, base: str, form: Format) -> Iterator[str]:
    if (base and form.root_only) or (form.place and form.place.split("/")[0] not in listing(look, base).folders):
        return
    pending, entered = [(posixpath.join(base, form.place).rstrip("/"), 0)], set()
    while pending:
        folder, level = pending.pop(0)
        status = look.status(folder)
        if status is None or (identity := status.st_ino or folder) in entered:
            continue
        entered.add(identity)
        found = listing(look, folder)
        if found.files.isdisjoint(form.unless):
            yield from (posixpath.join(folder, name) for name in sorted(filter(form.takes, found.files)))
        if level < form.depth:
            pending += ((posixpath.join(folder, name), level + 1) for name in sorted(found.folders))


@by_stat
def _with_imports(look: Look, path: str, base: str, form: Format) -> tuple[RuleFile, ...]:
    if _disowned(look, path) or _switched_off(look, path, form):
        return ()
    document = look.read(path)
    if document is None:
        unreadable = look.admit(path) is not None and look.is_file(path)
        problem = "it is not text, or cannot be read. Save it as UTF-8."
        return (RuleFile(path, base, form, has_text=False, problems=(problem,)),) if unreadable else ()
    if _disowned(look, document.path):
        return ()
    first = _rule_file(document, base, form)
    if (target := pointed_to(look, document)) and not _disowned(look, target) and (linked := look.read(target)):
        # The client read the name, and not the rules.
        document, first = linked, replace(_rule_file(linked, base, form), loaded_by=())
    rules: dict[str, RuleFile] = {}
    pending = [(first, document, 0)]
    while pending:
        rule, document, hops = pending.pop(0)
        if rule.path in rules:
            continue
        paths, only = imported_by(look, document) if hops < form.import_hops else ([], False)
        rules[rule.path] = replace(rule, has_text=rule.has_text and not only)
        for each in paths:
            if _may_import(look, each) and (imported := look.read(each)):
                child = replace(first, path=imported.path, importer=rule.path, problems=())
                pending.append((child, imported, hops + 1))
    return tuple(rules.values())


def _rule_file(document: Document, base: str, form: Format) -> RuleFile:
    front = read_front_matter(document.lines)
    reach, patterns, problems = form.reach(front), Patterns(), front.problems
    try:
        patterns = Patterns.written(reach.globs, base)
    except TooLarge as error:
        reach, problems = ON_REQUEST, (*problems, error.message)
    void = form.void(document.text)
    size = len(document.text.encode("utf-8", "replace"))
    clients = form.loaded_by if reach.always and not base else ()
    loaded_by = tuple(client for client in clients if size <= form.load_limits.get(client, size))
    return RuleFile(
        document.path, base, form, reach, patterns, loaded_by, "", not void, (*problems, void) if void else problems
    )


def _disowned(look: Look, path: str) -> bool:
    return not classify(path).is_own or look.config(path).ignores(path) or is_marked_vendored(look, path)


def _may_import(look: Look, path: str) -> bool:
    """A tool's own folder, such as `.claude`, is often ignored by git and is still the team's."""
    real = look.admit(path) or path
    folder = posixpath.dirname(real)
    return not _disowned(look, real) and is_own(look, f"/{folder}".partition("/.")[0].lstrip("/"))


def _switched_off(look: Look, path: str, form: Format) -> bool:
    absolute = (look.repo.root / path).as_posix().lstrip("/")
    return any(_excludes(look, file, form.excludes_key).matches(absolute) for file in form.settings)


@by_stat
def _excludes(look: Look, file: str, key: str) -> Globs:
    document = look.read(file)
    try:
        patterns = json.loads(document.text)[key] if document else []
        return Globs.of([patterns] if isinstance(patterns, str) else patterns)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, WaypostError):
        return Globs()


# A folder or glob of rules is listed on each read that it applies to, so it has to be a small one.
MAX_LISTED = 500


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


@by_stat
def files_named(look: Look, written: str) -> tuple[str, ...]:
    """The file at this path, or the docs in this folder or glob."""
    if look.is_file(written):
        return (written,)
    pattern = _pattern(written)
    docs, _ = walk(look, fixed_start(f"/{written}"), lambda path: _among(pattern, path), MAX_LISTED)
    return tuple(docs)


def configured_sections(look: Look, path: str) -> list[str]:
    """The sections of `path` that the config declares to be rules. The whole file is the empty one."""
    exact, broad = _declarations(look.config(path))
    found = [*exact.get(path, ()), *(("", package) for pattern, package in broad if _among(pattern, path))]
    return [section for section, package in found if is_own_package(look, package)]


def configured_paths(config: Config) -> tuple[str, ...]:
    return tuple(_declarations(config)[0])


def rule_file_at(look: Look, path: str) -> RuleFile | None:
    return next((rule for rule in governing(look, path) if rule.path == path), None)


def is_rule(look: Look, path: str) -> bool:
    return bool(configured_sections(look, path)) or rule_file_at(look, path) is not None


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
