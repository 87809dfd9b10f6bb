"""Turns the `domain` argument of a search into a layer of its scope."""

import difflib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from waypost.access.paths import below, is_absolute, normalised, path_of_uri
from waypost.config.place import Place
from waypost.guide.domains.domain import layer_in, matching
from waypost.model.errors import Ambiguous, Denied, NotFound, TooLarge, Unavailable, WaypostError
from waypost.model.globs import WILDCARD, Globs, literal, split_patterns
from waypost.model.locator import MAX_LOCATOR_LENGTH, PACKAGE, Locator, qualified, unescape, unqualified
from waypost.model.scope import Layer, Scope
from waypost.sources.repo import Repos

if TYPE_CHECKING:
    from waypost.guide.domains.survey import Survey

# Each costs a pass over the file list.
MAX_TERMS = 100
# Each is indexed on first use, and all stay open during the search.
MAX_PACKAGES = 10
_SUGGESTIONS = 6
_MISSES = (NotFound, Ambiguous, Denied, Unavailable)

_QUOTES = "\"'`"
_JSON_LIST = re.compile(r"""\[\s*(["'].*["'])\s*\]""", re.DOTALL)
_OTHER_SEPARATORS = re.compile(r"[\s|;]+")
_PART_OF_FILE = re.compile(r"([^#]+?)(?:#.*|:[0-9]+(?:[-:][0-9]+)?|@[0-9a-f]{8,16})")
_SUFFIX = re.compile(r"\.\w+")
_MODULE = re.compile(r"\w+(?:(?:\.|::)\w+)*")


class Unmatched(NamedTuple):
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


class Narrowing(NamedTuple):
    scope: Scope
    unmatched: tuple[Unmatched, ...] = ()
    """The items that had no effect, which a reply must mention."""


class Narrower:
    """Reads one `domain` argument for one caller. Unless it is `lenient`, it guesses at no other spelling."""

    def __init__(self, repos: Repos, scope: Scope, survey_of: Callable[[str], "Survey"], *, lenient: bool) -> None:
        self._dependencies = repos.main.dependencies
        self._scope = scope
        self._survey_of = survey_of
        self._lenient = lenient

    def narrowed(self, argument: str) -> Narrowing:
        """The scope within the argument. It is an error if there are items to include and none of them matches."""
        terms, included, excluded = self._terms(argument), list[tuple[str, Layer]](), list[Layer]()
        errors: dict[str, WaypostError] = {}
        for term in (each for each in terms if not each.startswith("!")):
            try:
                included.append(self._item(term))
            except _MISSES as error:
                errors[term] = error
        if errors and not included:
            first, share = next(iter(errors.values())), _SUGGESTIONS // len(errors) + 1
            near = dict.fromkeys(name for error in errors.values() for name in error.candidates[:share])
            raise type(first)(first.message, tuple(near))
        packages = tuple(dict.fromkeys(repo for repo, _ in included if repo.startswith(PACKAGE)))
        for written in (each for each in terms if each.startswith("!")):
            term = written[1:].strip().strip(_QUOTES)
            inner = [layer for each in packages if term and (layer := _layer(term, self._survey_of(each)))]
            try:
                excluded += [self._item(term)[1], *inner]
            except _MISSES as error:
                # `!vendor` should work in any repository, and a worker's scope must leave out what comes later.
                excluded += inner or [Layer(Globs.of([term] if term else []))]
                errors |= {} if inner else {written: error}
        own = [layer for repo, layer in included if repo not in packages]
        scope = replace(
            self._scope, layers=(*self._scope.layers, Layer(union(own) if included else None, union(excluded)))
        )
        if named := tuple(dict.fromkeys(repo for repo, _ in included if repo and repo not in packages)):
            scope = replace(scope, repos=named)
        if packages:
            paths = Layer(union([layer for repo, layer in included if repo in packages]), union(excluded))
            scope = replace(scope, packages=packages, package_paths=paths)
        return Narrowing(scope, tuple(Unmatched(term, each.candidates, each.message) for term, each in errors.items()))

    def _terms(self, argument: str) -> list[str]:
        """The items of the argument, which may also be written as a JSON list, or with spaces or bars between them."""
        listed = _JSON_LIST.fullmatch(argument.strip())
        terms = split_patterns((listed[1] if listed else argument)[:MAX_LOCATOR_LENGTH])
        terms = [each.strip(_QUOTES) for each in terms]
        if len(terms) > MAX_TERMS or len(argument) > MAX_LOCATOR_LENGTH:
            raise TooLarge(f"domain takes at most {MAX_TERMS} names in {MAX_LOCATOR_LENGTH} characters. Use a glob.")
        if argument.count(PACKAGE) > MAX_PACKAGES:
            raise TooLarge(f"domain takes at most {MAX_PACKAGES} packages. Search them in several calls.")
        if len(terms) > 1 and _is_path(argument, self._survey_of("")):
            return [argument]  # A folder with a comma in its name.
        pieces = _OTHER_SEPARATORS.split(terms[0]) if len(terms) == 1 and self._lenient else []
        # A name may hold a space, so the pieces count only if the whole means nothing and each of them means something.
        if 1 < len(pieces) <= MAX_TERMS and not self._matches(terms[0]) and all(map(self._matches, pieces)):
            return pieces
        return terms

    def _matches(self, written: str) -> bool:
        try:
            return bool(written.lstrip("!") and self._item(written.removeprefix("!")))
        except _MISSES:
            return False

    def _item(self, term: str) -> tuple[str, Layer]:
        """The repository that one item lies in, and its layer."""
        if "\\" in term and not _is_path(term, self._survey_of("")):
            term = term.replace("\\", "/")
        repo, rest = unqualified(term)
        if repo.startswith(PACKAGE):
            place = self._dependencies.placed(Locator(rest or ".", repo=repo), self._scope)
            repo, rest = place.repo, place.target
        survey = self._survey_of(repo)
        layer = _layer(rest, survey) or (None if repo else _elsewhere(term, self._survey_of))
        readings = _other_readings(rest, survey) if self._lenient else ()
        if layer := layer or next(filter(None, (_layer(each, survey) for each in readings)), None):
            return repo, layer
        packages = () if repo else tuple(self._dependencies.called(term, self._scope))[:1]
        advice = "Pass a domain or folder from the map (read .), or a glob."
        raise NotFound(f"domain matches no file. {advice}", (*packages, *near_domains(rest, survey)))


def _other_readings(term: str, survey: "Survey") -> Iterator[str]:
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


def near_domains(term: str, survey: "Survey", *, folders_only: bool = False) -> tuple[str, ...]:
    """Domains and folders that are spelled much like `term`; failing those, the first few domains."""
    wanted = WILDCARD.sub("", term).strip("/.").casefold()[:200]
    by_key: dict[str, str] = {}
    for folder in sorted(survey.tree.walk(), key=lambda folder: -folder.path.count("/")):
        if folder.path:
            by_key[(folder.path if "/" in wanted else folder.name).casefold()] = f"{folder.path}/"
    domains = [] if folders_only or survey.repo.name.startswith(PACKAGE) else [domain.name for domain in survey.domains]
    by_key |= {name.casefold(): name for name in domains}
    near = difflib.get_close_matches(wanted, by_key, _SUGGESTIONS, cutoff=0.7)
    near += sorted((key for key in by_key if wanted and wanted in key and key not in near), key=len)
    names = [by_key[key] for key in near] or domains
    return tuple(qualified(survey.repo.name, name) for name in names[:_SUGGESTIONS])


def _layer(term: str, survey: "Survey") -> Layer | None:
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
        return _layer_in(repo, ["**"]) if survey.paths or not survey.scope.confined else None
    for spelling in dict.fromkeys((path, unescape(path))):
        if holds(exact := _plain_brackets(literal(spelling))):
            return _layer_in(repo, [exact])
    if not WILDCARD.search(term) and not repo.startswith(PACKAGE) and (domain := survey.named(term)):
        return domain.layer
    glob = f"/{path}" if term.startswith(("/", "./")) or inside else path
    # People leave out the first folders: `db/models` for `django/db/models`.
    globs = dict.fromkeys(start + each for each in (_plain_brackets(glob), glob) for start in ("", "**/"))
    found = next(filter(holds, globs), None)
    if not found and (target := _link_target(path, survey)) and _is_path(target, survey):
        found = _plain_brackets(literal(target))
    return _layer_in(repo, [found]) if found else None


def _layer_in(repo: str, globs: list[str]) -> Layer:
    return Layer(Globs.of(Place(below=repo).globs(globs))) if repo.startswith(PACKAGE) else layer_in(repo, globs)


def _plain_brackets(glob: str) -> str:
    """The glob in which `[id]` matches only itself, and not `i` or `d`. An escape such as `[*]` stays."""
    return re.sub(r"(\[[*?{\\\]]\])|\]", lambda found: found[1] or "[]]", glob)


def _is_path(text: str, survey: "Survey") -> bool:
    path = unicodedata.normalize("NFC", text.strip("/")) + "/"
    return any(unicodedata.normalize("NFC", f"{each}/").startswith(path) for each in survey.paths)


def _link_target(path: str, survey: "Survey") -> str | None:
    """Where the path leads inside the root. A confined caller is told nothing of links."""
    try:
        return None if survey.scope.confined else survey.repo.gate.admit(path)
    except WaypostError:
        return None


def _elsewhere(term: str, survey_of: Callable[[str], "Survey"]) -> Layer | None:
    """The layer for all of another repository, if the term is its name without `repo:`."""
    try:
        return _layer(".", survey_of(term)) if term else None
    except NotFound:
        return None
