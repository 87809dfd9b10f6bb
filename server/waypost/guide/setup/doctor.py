"""Checks the config against the repository: what it names must exist, and its domains must not overlap."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

from waypost.config.settings import ConfigFile
from waypost.config.trust import reaches
from waypost.guide.domains.argument import near_domains
from waypost.guide.domains.domain import matching
from waypost.guide.domains.survey import Survey
from waypost.guide.file_cache import file_cache
from waypost.guide.rules.goals import goal_named
from waypost.guide.setup.git_health import git_problems
from waypost.guide.setup.targets import misses
from waypost.index.parsing import language_names
from waypost.model.errors import WaypostError
from waypost.model.locator import printed
from waypost.model.text import clip, plural
from waypost.sources.catalog import Catalog

# Two hundred domains that all overlap would make twenty thousand pairs.
MAX_OVERLAPS = 20


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    """`config`, `glob`, `locator`, `overlap`, `reference`, `trust`, `git`, `rules`, `store` or `server`."""
    message: str
    is_problem: bool = True
    """Otherwise it is a note: it may be as the team wants it, or depend on the machine."""


def examine(survey: Survey, catalog: Catalog) -> list[Diagnosis]:
    config = survey.snapshot.config
    # A file above the root speaks of much that cannot be seen from here.
    files = [file for file in config.files if not file.place.above and not config.denies(file.place.below)]
    findings = [Diagnosis("config", problem) for problem in config.problems]
    findings += [Diagnosis("git", problem) for problem in git_problems(survey.repo.git)]
    for file in files:
        findings += [*_dead_globs(survey, file), *_idle_globs(survey, file), *_dead_entries(catalog, file)]
        findings += [*_dead_references(survey, file), *_unknown_languages(file), *_dead_checks(survey, file)]
    return [*findings, *_overlaps(survey, files), *_reaches(survey)]


def _dead_globs(survey: Survey, file: ConfigFile) -> Iterator[Diagnosis]:
    for section in ("domains", "risks", "scopes"):
        for name, entry in file.data.get(section, {}).items():
            globs = entry.get("paths", ())
            if section == "domains" and not globs and not file.place.below and not _matches(survey.paths, file, name):
                where = file.where(section, name)
                yield Diagnosis("glob", f"{where}: it has no paths, and no folder has its name. Give it paths.")
            for position, glob in enumerate(globs):
                if not glob.startswith(("!", "repo:", "dep:")) and not _matches(survey.paths, file, glob):
                    near = near_domains(glob, survey, folders_only=True)
                    advice = f"Did you mean {printed(near[0])}?" if near else "Mend it or remove it."
                    where = file.where(section, name, "paths", position)
                    yield Diagnosis("glob", f"{where}: `{clip(glob, 200)}` matches no file. {advice}")


def _idle_globs(survey: Survey, file: ConfigFile) -> Iterator[Diagnosis]:
    """Notes on `deny`, `ignore` and `files` globs that match nothing. In a fresh clone that is often right."""
    left_out = sorted(path for paths in survey.snapshot.left_out.values() for path in paths)
    idle = [
        (file.where(section, position), glob)
        for section in ("deny", "ignore")
        for position, glob in enumerate(file.data.get(section, ()))
        if not glob.startswith("!") and not _matches(left_out, file, glob) and not _on_disk(survey, file, glob)
    ]
    idle += [
        (file.where("files", trait, position), glob)
        for trait, globs in file.data.get("files", {}).items()
        for position, glob in enumerate(globs)
        if not any(_matches(paths, file, glob.removeprefix("!")) for paths in (survey.paths, left_out))
    ]
    for where, glob in idle:
        yield Diagnosis("glob", f"{where}: `{clip(glob, 200)}` matches nothing here. Check its spelling.", False)


def _unknown_languages(file: ConfigFile) -> Iterator[Diagnosis]:
    for key, name in file.data.get("languages", {}).items():
        if name not in (known := language_names()):
            near = get_close_matches(name, known, n=1)
            advice = f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(known)}."
            yield Diagnosis("config", f"{file.where('languages', key)}: no language is called `{name}`. {advice}")


def _matches(paths: Sequence[str], file: ConfigFile, glob: str) -> bool:
    return any(any(matching(each, paths)) for each in file.place.globs([glob]))


def _on_disk(survey: Survey, file: ConfigFile, glob: str) -> bool:
    """Whether the glob begins in a folder that is left out whole, so that its files were never listed."""
    start = file.place.path(glob.partition("*")[0].rpartition("/")[0] if "*" in glob else glob)
    return start != "." and not any(matching(f"/{start}", survey.paths)) and os.path.lexists(survey.repo.root / start)


def _dead_entries(catalog: Catalog, file: ConfigFile) -> Iterator[Diagnosis]:
    for name, domain in file.data.get("domains", {}).items():
        for position, written in enumerate(domain.get("entry", ())):
            try:
                for locator in file.place.locators([written]):
                    catalog.read(locator)
            except WaypostError as error:
                near = f"Did you mean {error.candidates[0]}?" if error.candidates else error.message
                message = f"{file.where('domains', name, 'entry', position)}: `{clip(written, 200)}` is dead. {near}"
                yield Diagnosis(
                    "locator", message, is_problem=not written.startswith("repo:") or error.code == "not_found"
                )


def _dead_references(survey: Survey, file: ConfigFile) -> Iterator[Diagnosis]:
    checks = survey.snapshot.config.checks
    for name, goal in file.data.get("goals", {}).items():
        for position, check in enumerate(goal.get("checks", ())):
            if check not in checks:
                where = file.where("goals", name, "checks", position)
                yield Diagnosis("reference", f"{where}: no check is called `{check}`. Add it under `checks`.")
        for stage, wanted in goal.get("scopes", {}).items():
            where, config = file.where("goals", name, "scopes", stage), survey.snapshot.config
            if wanted not in config.scopes:
                yield Diagnosis("reference", f"{where}: no scope is called `{wanted}`. Add it under `scopes`.")
            if name in config.goals and stage not in goal_named(name, config).stages:
                yield Diagnosis("reference", f"{where}: the goal has no stage `{stage}`. Name one of its `stages`.")
    for name, scope in file.data.get("scopes", {}).items():
        if not scope.get("domains") and all(glob.startswith("!") for glob in scope.get("paths", ())):
            yield Diagnosis("reference", f"{file.where('scopes', name)}: it holds nothing. Give it domains or paths.")
        for position, domain in enumerate(scope.get("domains", ())):
            if survey.named(domain) is None:
                near = near_domains(domain, survey)
                advice = f"Did you mean {near[0]}?" if near else "Add it under `domains`."
                where = file.where("scopes", name, "domains", position)
                yield Diagnosis("reference", f"{where}: no domain is called `{domain}`. {advice}")


def _dead_checks(survey: Survey, file: ConfigFile) -> Iterator[Diagnosis]:
    for name in () if file.place.below else file.data.get("checks", {}):
        for miss in misses(file_cache(survey.repo), survey.snapshot.config.checks.get(name, "")):
            yield Diagnosis("reference", f"{file.where('checks', name)}: {miss.message}", miss.is_certain)


def _overlaps(survey: Survey, files: Sequence[ConfigFile]) -> Iterator[Diagnosis]:
    specs = survey.snapshot.config.domains
    holders: dict[str, list[str]] = {}
    for domain, paths in survey.declared.items():
        for path in paths:
            holders.setdefault(path, []).append(domain.name)
    examples = {tuple(names): path for path, names in reversed(holders.items()) if len(names) > 1}
    counts: Counter[tuple[str, str]] = Counter()
    example: dict[tuple[str, str], str] = {}
    for names, count in Counter(map(tuple, holders.values())).items():
        for pair in combinations(names[: MAX_OVERLAPS + 2], 2):
            counts[pair] += count
            example.setdefault(pair, examples[names])
    # A package's domain lies inside whatever the root declares for that folder, and that is no mistake.
    pairs = [(a, b) for a, b in counts if specs[a].folder == specs[b].folder]
    for first, second in pairs[:MAX_OVERLAPS]:
        folder = specs[second].folder
        name = second.removeprefix(f"{folder}/")
        file = next((f for f in files if f.place.below == folder and name in f.data.get("domains", {})), None)
        where = file.where("domains", name) if file else f"domains.{second}"
        shared = f"{plural(counts[first, second], 'file')}, such as {printed(example[first, second])}"
        yield Diagnosis("overlap", f"{where}: it overlaps `{first}` in {shared}. Leave them out of one with a ! glob.")
    if len(pairs) > MAX_OVERLAPS:
        yield Diagnosis("overlap", "More domains overlap. Mend these first.")


def _reaches(survey: Survey) -> Iterator[Diagnosis]:
    config = survey.snapshot.config
    for reach in reaches(survey.repo.root, config):
        key = f"{reach.section}.{reach.name}"
        variable = config.sources[reach.name].token_env if reach.section == "sources" else ""
        if not reach.trusted:
            yield Diagnosis("trust", f"{key} is off until you approve it. Run: waypost trust", is_problem=False)
        elif reach.section == "repos" and not os.path.isdir(reach.value):
            yield Diagnosis("trust", f"{key}: there is no folder at {reach.value}. Clone it there, or mend the path.")
        elif variable and not os.environ.get(variable):
            yield Diagnosis("trust", f"{key}: the variable {variable} is not set in this shell.", is_problem=False)
