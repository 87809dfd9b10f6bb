"""Turns the `domain` argument of a search into a layer of its scope."""

import difflib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from waypost.access.paths import below, is_absolute, normalised, path_of_uri
from waypost.guide.domains.domain import layer_in, matching
from waypost.guide.domains.survey import Survey
from waypost.model.errors import Denied, NotFound, TooLarge, Unavailable, WaypostError
from waypost.model.globs import WILDCARD, Globs, literal, split_patterns
from waypost.model.locator import MAX_LOCATOR_LENGTH, qualified, unescape, unqualified
from waypost.model.scope import Layer

# Each costs a pass over the file list.
MAX_TERMS = 100
_SUGGESTIONS = 6

_QUOTES = "\"'`"
_JSON_LIST = re.compile(r"""\[\s*(["'].*["'])\s*\]""", re.DOTALL)
_OTHER_SEPARATORS = re.compile(r"[\s|;]+")
_PART_OF_FILE = re.compile(r"([^#]+?)(?:#.*|:[0-9]+(?:[-:][0-9]+)?|@[0-9a-f]{8,16})")
_SUFFIX = re.compile(r"\.\w+")
_MODULE = re.compile(r"\w+(?:(?:\.|::)\w+)*")


@dataclass(frozen=True)
class Unmatched:
    """An item of the argument that matches no file."""

    item: str
    """As it was written, with the `!` of an exclusion."""
    near: tuple[str, ...]
    """Domains and folders that are spelled much like it."""
    reason: str
    """The message of the error that it would be alone."""


@dataclass(frozen=True)
class AnyOf(Globs):
    """The union of layers that each exclude something, which no list of patterns can say."""

    layers: tuple[Layer, ...] = ()

    def matches(self, path: str) -> bool:
        return any(layer.allows(path) for layer in self.layers)


def union(layers: Sequence[Layer]) -> Globs:
    patterns = tuple(pattern for layer in layers for pattern in (layer.include.patterns if layer.include else ()))
    return AnyOf(patterns, layers=tuple(layers)) if any(layer.exclude for layer in layers) else Globs(patterns)


def layer_for(argument: str, survey_of: Callable[[str], Survey]) -> tuple[Layer, tuple[Unmatched, ...]]:
    """The layer that a `domain` argument stands for, and its items that match nothing.

    `survey_of` takes a repository's name. It is an error if there are items to include and none of them matches.
    """
    included, excluded, unmatched, errors = list[Layer](), list[Layer](), [], []
    for written in _terms(argument, survey_of):
        term = written.removeprefix("!").strip().strip(_QUOTES)
        try:
            (excluded if written.startswith("!") else included).append(_item(term, survey_of))
        except (NotFound, Denied, Unavailable) as error:
            unmatched.append(Unmatched(written, error.candidates, error.message))
            if written.startswith("!"):
                # `!vendor` should work in any repository, and a worker's scope must leave out what comes later.
                excluded.append(Layer(Globs.of([term] if term else [])))
            else:
                errors.append(error)
    if errors and not included:
        near = dict.fromkeys(name for error in errors for name in error.candidates[: _SUGGESTIONS // len(errors) + 1])
        raise type(errors[0])(errors[0].message, tuple(near))
    return Layer(union(included) if included else None, union(excluded)), tuple(unmatched)


def _terms(argument: str, survey_of: Callable[[str], Survey]) -> list[str]:
    """The items of the argument, which may also be written as a JSON list, or with spaces or bars between them."""
    listed = _JSON_LIST.fullmatch(argument.strip())
    terms = [each.strip(_QUOTES) for each in split_patterns((listed[1] if listed else argument)[:MAX_LOCATOR_LENGTH])]
    if len(terms) > MAX_TERMS or len(argument) > MAX_LOCATOR_LENGTH:
        raise TooLarge(f"domain takes at most {MAX_TERMS} names in {MAX_LOCATOR_LENGTH} characters. Use a glob.")
    if len(terms) > 1 and _is_path(argument, survey_of("")):
        return [argument]  # A folder with a comma in its name.
    pieces = _OTHER_SEPARATORS.split(terms[0]) if len(terms) == 1 else []
    # A name may hold a space, so the pieces count only if the whole means nothing and each of them means something.
    if 1 < len(pieces) <= MAX_TERMS and not _means_files(terms[0], survey_of):
        return pieces if all(_means_files(each, survey_of) for each in pieces) else terms
    return terms


def _means_files(written: str, survey_of: Callable[[str], Survey]) -> bool:
    try:
        return bool(written.lstrip("!") and _item(written.removeprefix("!"), survey_of))
    except (NotFound, Denied, Unavailable):
        return False


def _item(term: str, survey_of: Callable[[str], Survey]) -> Layer:
    if "\\" in term and not _is_path(term, survey_of("")):
        term = term.replace("\\", "/")
    repo, rest = unqualified(term)
    survey = survey_of(repo)
    layer = _layer(rest, survey) or _elsewhere(term, survey_of)
    layer = layer or next(filter(None, (_layer(each, survey) for each in _other_readings(rest, survey))), None)
    if not layer:
        advice = "Pass a domain or folder from the map (read .), or a glob."
        raise NotFound(f"domain matches no file. {advice}", near_domains(rest, survey))
    return layer


def _other_readings(term: str, survey: Survey) -> Iterator[str]:
    """What a term that matches nothing as it is written may stand for."""
    if term.startswith("file:/"):
        yield path_of_uri(term)
    if is_absolute(term) and "\0" not in term and not (survey.scope.confined or term.startswith("//")):
        # The root may be known by a link to it.
        yield below(survey.repo.root, Path(os.path.realpath(term))) or term
    if found := _PART_OF_FILE.fullmatch(term):
        yield found[1]
    if term.startswith(f"{survey.repo.root.name}/"):
        yield f"./{term.partition('/')[2]}"
    if _SUFFIX.fullmatch(term):
        yield f"*{term}"
    if _MODULE.fullmatch(term):
        path = re.sub(r"\.|::", "/", term)
        yield from (path, f"{path}.*")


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
        if holds(exact := _plain_brackets(literal(spelling))):
            return layer_in(repo, [exact])
    if not WILDCARD.search(term) and (domain := survey.named(term)):
        return domain.layer
    glob = f"/{path}" if term.startswith(("/", "./")) or inside else path
    # People leave out the first folders: `db/models` for `django/db/models`.
    globs = dict.fromkeys(start + each for each in (_plain_brackets(glob), glob) for start in ("", "**/"))
    found = next(filter(holds, globs), None)
    if not found and (target := _link_target(path, survey)) and _is_path(target, survey):
        found = _plain_brackets(literal(target))
    return layer_in(repo, [found]) if found else None


def _plain_brackets(glob: str) -> str:
    """The glob in which `[id]` matches only itself, and not `i` or `d`. An escape such as `[*]` stays."""
    return re.sub(r"(\[[*?{\\\]]\])|\]", lambda found: found[1] or "[]]", glob)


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
