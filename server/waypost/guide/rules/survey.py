"""All of a repository's rules at once, for the map and for doctor. A read never needs this."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from waypost.config.settings import RiskSpec
from waypost.guide.file_cache import (
    Look,
    is_own_package,
)
from waypost.guide.risks.built_in import BUILT_IN
from waypost.guide.rules.files import RuleFile, rule_files_of
from waypost.guide.rules.formats import all_formats
from waypost.guide.rules.selection import Candidate, Selection, of_file
from waypost.index.snapshot import Snapshot

# The listing lacks what git ignores, so this many folders near the root are looked into for such rule files.
MAX_PROBED_FOLDERS = 200


def all_rule_files(look: Look, snapshot: Snapshot) -> list[RuleFile]:
    """Outermost first, each path once."""
    bases = look.kept((all_rule_files, snapshot.generation), lambda: _bases(snapshot.paths))
    found: dict[str, RuleFile] = {}
    for file in (file for base in bases for file in rule_files_of(look, base)):
        if file.path not in found or found[file.path].importer:
            found[file.path] = file
    return list(found.values())


def applies_to_any(file: RuleFile, paths: Sequence[str]) -> bool:
    """`paths` are sorted."""
    start = f"{file.base}/" if file.base else ""
    below = paths[bisect_left(paths, start) : bisect_left(paths, f"{file.base}0") if start else None]
    return bool(file.reach.always or file.reach.globs) and any(map(file.applies_to, below))


def may_hit(spec: RiskSpec, paths: Sequence[str]) -> bool:
    return any(map(spec.reaches if spec.patterns or spec.name in BUILT_IN else spec.covers, paths))


def survey(selection: Selection, look: Look) -> Iterator[Candidate]:
    """The rules in the caller's scope, and those that apply to something in it."""
    snapshot, scope = look.repo.index.snapshot(), selection.scope
    config, paths, everything = snapshot.config, snapshot.select(scope), not scope.layers
    if paths or everything:
        yield from selection.constitution(look)
    for file in all_rule_files(look, snapshot):
        if file.has_text and (scope.allows(look.locator(file.path).path) or applies_to_any(file, paths)):
            yield of_file(look, file)
    for domain in config.domains.values():
        if domain.rules and is_own_package(look, domain.folder) and (everything or any(map(domain.covers, paths))):
            yield from selection.declared(look, domain.rules, "domain")
    for risk in config.risks:
        if risk.rules and is_own_package(look, risk.folder) and (everything or may_hit(risk, paths)):
            yield from selection.declared(look, risk.rules, "risk")
    for goal in config.goals.values():
        candidates = selection.declared(look, [*goal.rules, *filter(None, [goal.procedure])], "goal")
        yield from (each for each in candidates if scope.allows(each.locator.path))


def _bases(paths: Sequence[str]) -> list[str]:
    formats = all_formats()
    marks = {f"{re.escape(each.place.split('/')[0])}/" for each in formats if each.place}
    marks |= {rf"{re.escape(name)}\Z" for each in formats if not each.place for name in each.names}
    pattern = re.compile(rf"(?:^|/)(?={'|'.join(sorted(marks))})")
    shallow = dict.fromkeys("/".join(path.split("/", level)[:-1]) for level in (1, 2) for path in paths)
    bases = {path[: found.start()] for path in paths for found in pattern.finditer(path)}
    return sorted({"", *bases, *islice(shallow, MAX_PROBED_FOLDERS)}, key=lambda base: (base.count("/"), base))
