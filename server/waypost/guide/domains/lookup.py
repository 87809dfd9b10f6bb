"""Answers which domains there are, which hold a path, and what a name for some of them means."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from cachetools import LRUCache

from waypost.guide.domains.argument import Narrower, Narrowing, near_domains, union
from waypost.guide.domains.domain import Domain, layer_in
from waypost.model.errors import NotFound
from waypost.model.globs import Globs
from waypost.model.locator import PACKAGE, unqualified
from waypost.model.scope import EVERYTHING, Layer, Scope
from waypost.sources.repo import Repo, Repos

if TYPE_CHECKING:
    from waypost.guide.domains.survey import Survey

# One for each scope that is in use at a time: a lead's and its workers', or a team's.
_CACHED_SURVEYS = 32


class Domains:
    def __init__(self, repos: Repos) -> None:
        self._repos = repos
        self._surveys: LRUCache[tuple[Repo, Scope], Survey] = LRUCache(_CACHED_SURVEYS)
        self._lock = threading.Lock()

    def all(self, scope: Scope = EVERYTHING) -> list[Domain]:
        """The main repository's domains: declared ones first, then those inferred for the rest."""
        return list(self.survey(self._repos.main, scope).domains)

    def of(self, path: str) -> list[Domain]:
        """The declared domains that hold `path`, narrowest first. Only they have rules, and they need no file list."""
        name, inside = unqualified(path)
        specs = [spec for spec in self._repos.get(name).configs.at(inside).domains.values() if spec.covers(inside)]
        specs.sort(key=lambda spec: -max(_depth(glob) for glob in spec.paths if Globs((glob,)).matches(inside)))
        return [Domain.declared_by(spec, name) for spec in specs]

    def narrowing(self, scope: Scope, argument: str) -> Narrowing:
        """The scope narrowed to a `domain` argument. It fails only if no item that it includes matches a file."""
        return self._narrowed(scope, argument, lenient=True)

    def narrow(self, scope: Scope, argument: str) -> Scope:
        """The same for a boundary: it guesses at no spelling, and fails if any included item matches no file."""
        found = self._narrowed(scope, argument, lenient=False)
        if missed := next((each for each in found.unmatched if not each.item.startswith("!")), None):
            raise NotFound(missed.reason, missed.near)
        return found.scope

    def _narrowed(self, scope: Scope, argument: str, *, lenient: bool) -> Narrowing:
        if not argument.strip(", \t\n"):
            return Narrowing(scope)
        survey_of = cache(lambda name: self.survey(self._repos.get(name, scope), scope))
        return Narrower(self._repos, scope, survey_of, lenient=lenient).narrowed(argument)

    def named_scope(self, name: str) -> Scope:
        """The boundary that the config's `scopes` gives this name."""
        scopes = self._repos.main.configs.at().scopes
        if name not in scopes:
            raise NotFound("No valid scope has that name. Add it under scopes in waypost.yaml.", tuple(scopes))
        spec = scopes[name]
        grants = tuple(each.removesuffix("**") for each in spec.paths if each.startswith(PACKAGE))
        paths = (each for each in spec.paths if not each.startswith(PACKAGE))
        layers = [Layer(Globs((glob,))) if glob.startswith("repo:") else layer_in("", [glob]) for glob in paths]
        for wanted in spec.domains:
            survey = self.survey(self._repos.main, EVERYTHING)
            domain = survey.named(wanted)
            if domain is None:
                advice = "Mend it in waypost.yaml; waypost doctor names the line."
                raise NotFound(f"The scope names an unknown domain. {advice}", near_domains(wanted, survey))
            layers.append(domain.layer)
        return Scope((Layer(union(layers), Globs(spec.exclude)),), confined=True, grants=grants)

    def survey(self, repo: Repo, scope: Scope) -> "Survey":
        from waypost.guide.domains.survey import Survey

        snapshot = repo.index.snapshot()
        with self._lock:
            survey = self._surveys.get((repo, scope)) or Survey(repo, snapshot, scope)
            if survey.snapshot.generation != snapshot.generation:
                survey = survey.succeeded_by(snapshot)
            self._surveys[repo, scope] = survey
        return survey


def _depth(glob: str) -> int:
    return sum(segment not in ("", "*", "**") for segment in glob.split("/"))
