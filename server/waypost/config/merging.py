"""Combines the files above, at and below the root into the one config that is in force."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from waypost.config.place import Place
from waypost.config.settings import (
    Config,
    ConfigFile,
    DomainSpec,
    GoalSpec,
    Marks,
    RiskSpec,
    ScopeSpec,
    SourceSpec,
    Stop,
    split_negations,
)
from waypost.model.file_class import Trait
from waypost.model.text import version_of


def merge(files: Sequence[ConfigFile]) -> Config:
    """Merges `files`, which run from the outermost in. Down to the root the nearer file wins; packages only add."""
    if not files:
        return Config()
    everything = Config(files=tuple(files))
    # A denied folder must not show through the names or the mistakes in its own config file.
    shown = [file for file in files if not file.place.below or not everything.denies(f"{file.place.below}/")]
    roots = [file for file in shown if not file.place.below]
    constitutions = [path for file in roots for path in _optional(file.place, file.data.get("constitution"))]
    checks = {name: _check(place, entry) for place, name, entry in _entries(roots, "checks")}
    return Config(
        key=version_of(ascii([(file.path, file.key) for file in files])),
        files=tuple(files),
        problems=(*(problem for file in shown for problem in file.problems), *_duplicate_files(shown)),
        constitution=constitutions[-1] if constitutions else None,
        domains=_domains(shown),
        risks=tuple(_risk(place, name, entry) for place, name, entry in _entries(shown, "risks")),
        goals={name: _goal(place, name, entry) for place, name, entry in _entries(roots, "goals")},
        checks={name: command for name, (command, _) in checks.items()},
        check_paths={name: paths for name, (_, paths) in checks.items() if paths},
        scopes={name: _scope(place, name, entry) for place, name, entry in _entries(roots, "scopes")},
        stop=Stop(**{key: value for _, key, value in _entries(roots, "stop")}),
        freshness=next((file.data["freshness"] for file in roots[::-1] if "freshness" in file.data), "precise"),
        repos={name: _repo(place, path) for place, name, path in _entries(roots, "repos")},
        sources={name: _source(name, **entry) for _, name, entry in _entries(roots, "sources")},
        marks={trait: marks for trait in get_args(Trait) if (marks := _marks(roots, trait)) != Marks()},
        secrets=_marks(roots, "secret"),
        languages=tuple((place.globs(_mapped(key)), name) for place, key, name in _entries(roots, "languages")),
    )


def _marks(files: Sequence[ConfigFile], trait: str) -> Marks:
    written = [(place, split_negations(globs)) for place, key, globs in _entries(files, "files") if key == trait]
    return Marks(
        tuple(glob for place, (paths, _) in written for glob in place.globs(paths)),
        tuple(glob for place, (_, exclude) in written for glob in place.globs(exclude)),
    )


def _mapped(key: str) -> tuple[str, ...]:
    """Returns the globs for a key of `languages`. A bare word is a file's name or an ending."""
    return (key,) if "/" in key or "*" in key else (f"*{key}",) if key.startswith(".") else (key, f"*.{key}")


def _entries(files: Sequence[ConfigFile], section: str) -> list[tuple[Place, str, Any]]:
    return [(file.place, name, entry) for file in files for name, entry in file.data.get(section, {}).items()]


def _duplicate_files(files: Sequence[ConfigFile]) -> Iterator[str]:
    for place, count in Counter(file.place for file in files).items():
        if count > 1:
            yield f"{place.path('waypost.yml')}:1: there is also a waypost.yaml here, and both apply. Merge the two."


def _optional(place: Place, path: str | None) -> tuple[str, ...]:
    return place.locators([path] if path else [])


def _area(place: Place, name: str, entry: Mapping[str, Any], default: tuple[str, ...] = ()) -> dict[str, Any]:
    paths, exclude = split_negations(entry.get("paths", ()))
    return {
        "name": name,
        "summary": entry.get("summary", ""),
        "paths": place.globs(paths or default),
        "exclude": place.globs(exclude),
        "rules": place.locators(entry.get("rules", ())),
        "folder": place.below,
    }


def _domains(files: Sequence[ConfigFile]) -> dict[str, DomainSpec]:
    entries = _entries(files, "domains")
    uses = Counter(name for _, name, _ in entries)
    domains: dict[str, DomainSpec] = {}
    for place, name, entry in entries:
        area = _area(place, name, entry, default=("/**" if place.below else name,))
        domain = DomainSpec(**area, entry=place.locators(entry.get("entry", ())))
        if place.below:
            # Joining two domains of one name would carry a package's rules out of its folder.
            if uses[name] > 1 or name in domains:
                domain = replace(domain, name=f"{place.below}/{name}")
            domains.setdefault(domain.name, domain)
        elif domain.paths:
            domains[name] = domain
    return domains


def _risk(place: Place, name: str, entry: Mapping[str, Any]) -> RiskSpec:
    patterns = tuple(entry.get("patterns", ()))
    return RiskSpec(**_area(place, name, entry), patterns=patterns, approve=entry.get("approve", False))


def _goal(place: Place, name: str, entry: Mapping[str, Any]) -> GoalSpec:
    return GoalSpec(
        name,
        summary=entry.get("summary", ""),
        rules=place.locators(entry.get("rules", ())),
        procedure=next(iter(_optional(place, entry.get("procedure"))), None),
        stages=tuple(entry.get("stages", ())),
        checks=tuple(entry.get("checks", ())),
        review=entry.get("review", False),
        scopes=dict(entry.get("scopes", {})),
    )


def _check(place: Place, entry: str | Mapping[str, Any]) -> tuple[str, tuple[str, ...]]:
    """A check's command and globs. A task that an older version pinned has only the command."""
    if isinstance(entry, str):
        return entry, ()
    paths, exclude = split_negations(entry.get("paths", ()))
    return entry.get("run", ""), (*place.globs(paths), *(f"!{each}" for each in place.globs(exclude)))


def _scope(place: Place, name: str, entry: Mapping[str, Any]) -> ScopeSpec:
    paths, exclude = split_negations(entry.get("paths", ()))
    return ScopeSpec(name, tuple(entry.get("domains", ())), place.globs(paths), place.globs(exclude))


def _repo(place: Place, path: str) -> str:
    return path if os.path.isabs(path) or path.startswith(("~", "/")) else place.path(path)


def _source(name: str, /, url: str = "", allow: Sequence[str] = (), token_env: str = "", **options: Any) -> SourceSpec:
    return SourceSpec(name, url, tuple(allow), token_env, options)
