"""Rules just in time: what is a rule, which rules a read calls for, and how a doc stands."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from waypost.config.settings import Config, RiskSpec
from waypost.guide.file_cache import FileCache, file_cache, is_own_package
from waypost.guide.risks.match import hits, names_of
from waypost.guide.rules.files import configured_sections, rule_file_at
from waypost.guide.rules.formats import client_of
from waypost.guide.rules.goals import Goal, goal_named, goals_of
from waypost.guide.rules.pages import constitution_page, risk_page, risk_summary
from waypost.guide.rules.selection import Rule, Selection, doc_judge
from waypost.guide.rules.text import rule_text
from waypost.model.errors import NotFound
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, PACKAGE, Lines, Locator, escape, unqualified
from waypost.model.scope import EVERYTHING, Scope
from waypost.sources.repo import Repos

__all__ = ["Briefing", "Goal", "Risk", "Rule", "Rules"]


class Risk(NamedTuple):
    """A risk that some spans hit."""

    name: str
    summary: str
    approve: bool
    places: tuple[Locator, ...]
    """For each of those spans, its first line that matches; the span itself where its path does."""
    rules: tuple[Rule, ...]


class Briefing(NamedTuple):
    """What a task of one kind starts with."""

    goal: Goal
    rules: tuple[Rule, ...]
    """The goal's own, then the constitution."""
    procedure: tuple[Rule, ...]


class Rules:
    """Answers for rules, risks and goals. A `pinned` config stands in for the main repository's own on disk."""

    def __init__(self, repos: Repos) -> None:
        self._repos = repos

    def label(self, passage: Passage, scope: Scope = EVERYTHING) -> Passage:
        """The passage with trust `rule` if its file is one, and with its standing if it is a doc."""
        locator = passage.locator
        if locator.scheme != FILE or locator.package or _is_folder(locator):
            return passage
        cache = file_cache(self._repos.get(locator.repo, scope))
        if _is_rule(cache, passage):
            passage = replace(passage, source_type="rule", trust="rule", tier="P1")
        elif cache.classify(locator.target).kind != "doc":
            return passage
        return doc_judge(cache, scope).standing(locator.target).mark(passage)

    def applying(
        self, passages: Sequence[Passage], scope: Scope = EVERYTHING, client: str = "", pinned: Config | None = None
    ) -> list[Rule]:
        """The rules for what was read, nearest first. `client` is the MCP client's name."""
        selection = Selection(self._repos, scope, pinned)
        spans = [each for each in _in_scope(passages, scope) if each.locator.target != "."]
        texts = ((span.locator, "" if _is_folder(span.locator) else span.text) for span in spans)
        candidates = [each for locator, text in texts for each in selection.for_span(locator, text)]
        return selection.rules(candidates, client_of(client), spans)

    def standing(self, path: str, scope: Scope = EVERYTHING) -> str:
        """Why the doc at this path, as results spell it, is outdated; or nothing."""
        if path.startswith(PACKAGE):
            return ""
        repo, inside = unqualified(path)
        cache = file_cache(self._repos.get(repo, scope))
        return doc_judge(cache, scope).standing(inside).reason if cache.classify(inside).kind == "doc" else ""

    def files(self, scope: Scope = EVERYTHING) -> list[str]:
        """The rule files that the caller may know of, the constitution first. This sweeps the tree."""
        from waypost.guide.rules.survey import survey

        selection = Selection(self._repos, scope)
        found = (each for repo in self._repos.all() for each in survey(selection, selection.cache(repo.name)))
        return list(dict.fromkeys(each.locator.path for each in found if each.file or each.cache.admit(each.path)))

    def constitution(self, scope: Scope = EVERYTHING) -> Passage:
        return constitution_page(Selection(self._repos, scope))

    def risk_names(self, scope: Scope = EVERYTHING) -> list[str]:
        return names_of(self._risk_specs(scope))

    def risk(self, name: str, scope: Scope = EVERYTHING) -> Passage:
        specs = self._risk_specs(scope)
        if name not in (names := names_of(specs)):
            nearest = get_close_matches(name, names, n=len(names), cutoff=0)
            raise NotFound("No risk has that name. Read waypost://risk/NAME with one of these.", tuple(nearest[:10]))
        return risk_page(Selection(self._repos, scope), name, [spec for spec in specs if spec.name == name])

    def risks(self, passages: Sequence[Passage], scope: Scope = EVERYTHING, pinned: Config | None = None) -> list[Risk]:
        """The risks that these spans of files hit, whether or not the team has rules for them."""
        selection = Selection(self._repos, scope, pinned)
        found: dict[str, list[tuple[FileCache, Locator, tuple[RiskSpec, ...]]]] = {}
        for span in (each for each in _in_scope(passages, scope) if not _is_folder(each.locator)):
            cache, path = selection.cache(span.locator.repo), span.locator.target
            specs = [spec for spec in selection.config(cache, path).risks if is_own_package(cache, spec.folder)]
            file = cache.classify(path, selection.config(cache, path))
            for hit in hits(path, span.text, specs, names_of(specs), file):
                place = span.locator if hit.line is None else span.locator.over(_line_of(span, hit.line))
                found.setdefault(hit.name, []).append((cache, place, hit.specs))
        risks = []
        for name, places in found.items():
            why, declared = f"risk {escape(name)}", [(cache, spec) for cache, _, specs in places for spec in specs]
            rules = selection.rules(
                each for cache, spec in declared for each in selection.declared(cache, spec.rules, why)
            )
            specs = [spec for _, spec in declared]
            approve = any(spec.approve for spec in specs)
            risks.append(Risk(name, risk_summary(name, specs), approve, tuple(p for _, p, _ in places), tuple(rules)))
        return risks

    def goals(self, pinned: Config | None = None) -> list[Goal]:
        return goals_of(pinned or self._repos.main.configs.at())

    def briefing(self, kind: str, scope: Scope = EVERYTHING, pinned: Config | None = None) -> Briefing:
        """What a task of this kind starts with. A confined caller gets only the goal's rules inside its scope."""
        selection = Selection(self._repos, scope, pinned)
        cache = selection.cache()
        goal = goal_named(kind, selection.config(cache))
        own, steps = (
            [
                each
                for each in selection.declared(cache, entries, f"goal {escape(kind)}", near=1)
                if not scope.confined or scope.allows(each.locator.path)
            ]
            for entries in (goal.rules, [goal.procedure] if goal.procedure else [])
        )
        rules = selection.rules([*own, *selection.constitution(cache)])
        return Briefing(goal, tuple(rules), tuple(selection.rules(steps)))

    def problems(self) -> list[str]:
        """What is wrong with the rules and docs, for doctor. It quotes the repository, so it belongs in a fence."""
        from waypost.guide.rules.survey import rule_problems

        return rule_problems(Selection(self._repos, EVERYTHING))

    def _risk_specs(self, scope: Scope) -> list[RiskSpec]:
        from waypost.guide.rules.survey import may_hit

        cache, snapshot = file_cache(self._repos.main), self._repos.main.index.snapshot()
        specs = (spec for spec in snapshot.config.risks if is_own_package(cache, spec.folder))
        return [spec for spec in specs if not scope.confined or may_hit(spec, snapshot.select(scope))]


def _in_scope(passages: Sequence[Passage], scope: Scope) -> list[Passage]:
    """The passages of files in scope. A confined caller may read a rule outside it, but gets no rules for that.

    An installed package has no rules, and the project's do not govern it.
    """
    files = (each for each in passages if each.locator.scheme == FILE and not each.locator.package)
    return [each for each in files if not scope.confined or scope.allows(each.locator.path)]


def _is_folder(locator: Locator) -> bool:
    return locator.target == "." or locator.target.endswith("/")


def _is_rule(cache: FileCache, passage: Passage) -> bool:
    path = passage.locator.target
    sections = configured_sections(cache, path)
    # No program is a rule file, and asking would check each rule file above it.
    file = None if cache.classify(path).language else rule_file_at(cache, path)
    if "" in sections or (file and (file.has_text or not file.problems)):
        return True
    spans = (rule.ranges[0] for section in sections if (rule := rule_text(cache, path, section, False, False)))
    return any(span.start <= passage.ranges[0].start and passage.ranges[-1].end <= span.end for span in spans)


def _line_of(passage: Passage, offset: int) -> Lines:
    """The line of the source that stands `offset` lines into the passage's text."""
    for span in passage.ranges:
        if offset <= span.end - span.start:
            break
        offset -= span.end - span.start + 1
    line = min(span.start + offset, span.end)
    return Lines(line, line)
