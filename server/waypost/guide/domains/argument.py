"""Turns the `domain` argument of a search into a layer of its scope."""

import difflib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from waypost.access.paths import below, is_absolute, normalised
from waypost.guide.domains.domain import layer_in, matching
from waypost.guide.domains.survey import Survey
from waypost.model.errors import NotFound, TooLarge, WaypostError
from waypost.model.globs import WILDCARD, Globs, literal, split_patterns
from waypost.model.locator import MAX_LOCATOR_LENGTH, qualified, unescape, unqualified
from waypost.model.scope import Layer

# Each costs a pass over the file list.
MAX_TERMS = 100
_SUGGESTIONS = 6


@dataclass(frozen=True)
class AnyOf(Globs):
    """The union of layers that each exclude something, which no list of patterns can say."""

    layers: tuple[Layer, ...] = ()

    def matches(self, path: str) -> bool:
        return any(layer.allows(path) for layer in self.layers)


def union(layers: Sequence[Layer]) -> Globs:
    patterns = tuple(pattern for layer in layers for pattern in (layer.include.patterns if layer.include else ()))
    return AnyOf(patterns, layers=tuple(layers)) if any(layer.exclude for layer in layers) else Globs(patterns)


def layer_for(argument: str, survey_of: Callable[[str], Survey]) -> Layer:
    """The layer that a `domain` argument stands for. `survey_of` takes a repository's name."""
    terms = split_patterns(argument[:MAX_LOCATOR_LENGTH])
    if len(terms) > MAX_TERMS or len(argument) > MAX_LOCATOR_LENGTH:
        raise TooLarge(f"domain takes at most {MAX_TERMS} names in {MAX_LOCATOR_LENGTH} characters. Use a glob.")
    if len(terms) > 1 and _is_path(argument, survey_of("")):
        terms = [argument]  # A folder with a comma in its name.
    included, excluded = [], []
    for position, written in enumerate(terms, 1):
        term = written.removeprefix("!").strip().strip("\"'`")
        if "\\" in term and not _is_path(term, survey_of("")):
            term = term.replace("\\", "/")
        repo, rest = unqualified(term)
        survey = survey_of(repo)
        layer = _layer(rest, survey)
        if written.startswith("!"):
            # To leave out what is not there is harmless, and `!vendor` should work in any repository.
            excluded.append(layer or Layer(Globs.of([term] if term else [])))
        elif layer or (layer := _elsewhere(term, survey_of)):
            included.append(layer)
        else:
            which = "domain" if len(terms) == 1 else f"Item {position} of domain"
            advice = "Pass a domain or folder from the map (read .), or a glob."
            raise NotFound(f"{which} matches no file. {advice}", near_domains(rest, survey))
    return Layer(union(included) if included else None, union(excluded))


def near_domains(term: str, survey: Survey, *, folders_only: bool = False) -> tuple[str, ...]:
    """Domains and folders that are spelled much like `term`; failing those, the first few domains."""
    wanted = WILDCARD.sub("", term).strip("/.").casefold()[:200]
    by_key: dict[str, str] = {}
    for folder in sorted(survey.tree.walk(), key=lambda folder: -folder.path.count("/")):
        if folder.path:
            by_key[(folder.path if "/" in wanted else folder.name).casefold()] = f"{folder.path}/"
    domains = [] if folders_only else [domain.name for domain in survey.domains]
    by_key |= {name.casefold(): name for name in domains}
    near = difflib.get_close_matches(wanted, by_key, _SUGGESTIONS, cutoff=0.7)
    near += sorted((key for key in by_key if wanted and wanted in key and key not in near), key=len)
    names = [by_key[key] for key in near] or domains
    return tuple(qualified(survey.repo.name, name) for name in names[:_SUGGESTIONS])


def _layer(term: str, survey: Survey) -> Layer | None:
    """The layer for one term: a declared domain, else a path from the root, an inferred domain or a glob."""
    repo = survey.repo.name

    def holds(glob: str) -> bool:
        return any(matching(glob, survey.paths))

    if term in survey.snapshot.config.domains and (domain := survey.named(term)):
        return domain.layer
    inside = below(survey.repo.root, Path(term)) if is_absolute(term) else None
    path = normalised(inside or term.lstrip("/"))
    if path is None:
        return None
    if path == ".":
        return layer_in(repo, ["**"]) if survey.paths or not survey.scope.confined else None
    for spelling in dict.fromkeys((path, unescape(path))):
        if holds(literal(spelling)):
            return layer_in(repo, [literal(spelling)])
    if not WILDCARD.search(term) and (domain := survey.named(term)):
        return domain.layer
    glob = f"/{path}" if term.startswith(("/", "./")) or inside else path
    # People leave out the first folders: `db/models` for `django/db/models`.
    found = next((each for each in (glob, f"**/{glob}") if holds(each)), None)
    if not found and (target := _link_target(path, survey)) and _is_path(target, survey):
        found = literal(target)
    return layer_in(repo, [found]) if found else None


def _is_path(text: str, survey: Survey) -> bool:
    path = unicodedata.normalize("NFC", text.strip("/")) + "/"
    return any(unicodedata.normalize("NFC", f"{each}/").startswith(path) for each in survey.paths)


def _link_target(path: str, survey: Survey) -> str | None:
    """Where the path leads inside the root. A confined caller is told nothing of links."""
    try:
        return None if survey.scope.confined else survey.repo.gate.admit(path)
    except WaypostError:
        return None


def _elsewhere(term: str, survey_of: Callable[[str], Survey]) -> Layer | None:
    """The layer for all of another repository, if the term is its name without `repo:`."""
    try:
        return _layer(".", survey_of(term)) if term else None
    except NotFound:
        return None
