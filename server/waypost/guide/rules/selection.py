"""Gathers the rules that one call calls for, and hands each over once, nearest first."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from waypost.config.settings import Config
from waypost.guide.file_cache import FileCache, cached_by_stat, file_cache, is_own_package
from waypost.guide.risks.match import hits
from waypost.guide.rules.files import RuleFile, files_named, governing, rule_files_of
from waypost.guide.rules.formats import Client
from waypost.guide.rules.patterns import depth, nearness
from waypost.guide.rules.text import rule_text
from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import PACKAGE, Locator, escape, qualified, unqualified
from waypost.model.scope import Scope
from waypost.model.text import version_of
from waypost.sources.repo import Repos

if TYPE_CHECKING:
    from waypost.guide.authority.standing import DocJudge

# What the span itself does is nearer than any folder that it is in.
IN_THE_SPAN = 1000.0
# Among the rules for the whole repository the constitution leads: it is short, and the team put it first.
CONSTITUTION = 0.25
# At the same depth, what the config picked out for a path leads a file that is merely there.
DECLARED = 0.1
# No reply holds more of a span, so what lies past this was not read and calls for no rule.
MAX_SCANNED = 40_000


@dataclass(frozen=True)
class Rule:
    passage: Passage
    why: str
    name_only: bool = False
    """Its text is not to be sent: the client has it, or it has lapsed. The passage's flags say which."""
    reach: Literal["declared", "path", "repository"] = "declared"
    """What makes it apply: the config names it; it is a rule file for part of the tree; or one for all of it."""


@dataclass(frozen=True)
class Candidate:
    cache: FileCache
    path: str
    why: str
    nearness: float = 0
    section: str = ""
    file: RuleFile | None = None

    @property
    def locator(self) -> Locator:
        return self.cache.locator(self.path).named(self.section)

    @property
    def summary_only(self) -> bool:
        return self.file is not None and self.file.format.summary_only


class Selection:
    """Selects rules for one call. `pinned` stands in for the main repository's config on disk."""

    def __init__(self, repos: Repos, scope: Scope, pinned: Config | None = None) -> None:
        self.scope = scope
        self._repos = repos
        self._pinned = pinned
        self._caches: dict[str, FileCache] = {}

    def cache(self, repo: str = "") -> FileCache:
        if repo not in self._caches:
            self._caches[repo] = file_cache(self._repos.get(repo, self.scope))
        return self._caches[repo]

    def config(self, cache: FileCache, path: str = "") -> Config:
        return self._pinned if self._pinned and not cache.repo.name else cache.config(path)

    def declared(self, cache: FileCache, entries: Iterable[str], why: str, near: float = 0) -> Iterator[Candidate]:
        """The files behind these entries of a config. An installed package's text is never a rule."""
        for entry in (each for each in entries if not each.startswith(PACKAGE)):
            written, _, section = entry.partition("#")
            repo, written = unqualified(written)
            try:
                home = self.cache(repo) if repo else cache
            except WaypostError:
                continue
            yield from (Candidate(home, path, why, near, section) for path in files_named(home, written))

    def constitution(self, cache: FileCache) -> Iterator[Candidate]:
        entry = self.config(cache).constitution
        yield from self.declared(cache, [entry] if entry else [], "constitution", CONSTITUTION)
        files = (file for file in rule_files_of(cache, "") if file.format.constitution and file.has_text)
        yield from (Candidate(cache, file.path, "constitution", CONSTITUTION, file=file) for file in files)

    def for_span(self, locator: Locator, text: str) -> Iterator[Candidate]:
        cache, path = self.cache(locator.repo), locator.target
        config = self.config(cache, path)
        risks = [spec for spec in config.risks if is_own_package(cache, spec.folder)]
        names = dict.fromkeys(spec.name for spec in risks if spec.rules)
        for hit in hits(path, text[:MAX_SCANNED], risks, names, cache.classify(path, config)):
            for spec in hit.specs:
                near = IN_THE_SPAN if hit.line is not None else nearness(spec.paths, path) + 2 * DECLARED
                yield from self.declared(cache, spec.rules, f"risk {escape(hit.name)}", near)
        yield from self._of_domains(cache, config, path)
        for file in governing(cache, path):
            if file.applies_to(path):
                yield of_file(cache, file, file.nearness(path))
        yield from self.constitution(cache)
        if locator.repo:
            main = self.cache()
            yield from self._of_domains(main, self.config(main), qualified(locator.repo, path))
            yield from self.constitution(main)

    def rules(
        self, candidates: Iterable[Candidate], client: Client | None = None, read: Sequence[Passage] = ()
    ) -> list[Rule]:
        """The rules, each once: in force, then in doubt, then lapsed. What is being `read` is not brought again."""
        ordered = sorted(candidates, key=lambda candidate: -candidate.nearness)
        judges = {
            cache: doc_judge(
                cache, self.scope, dict.fromkeys(each.path for each in ordered if each.cache is cache).keys()
            )
            for cache in {each.cache for each in ordered}
        }
        twins: dict[str, list[Candidate]] = {}
        for candidate in ordered:
            if wording := _wording(candidate.cache, candidate.path, candidate.section, candidate.summary_only):
                twins.setdefault(wording, []).append(candidate)
        wholes = {each.locator for each in ordered if not each.section and not each.summary_only}
        rules = []
        for same in twins.values():
            found = [rule for each in same if (rule := _rule(each, judges[each.cache]))]
            contained = same[0].section and all(each.locator.whole() in wholes for each in same)
            if found and not contained and not any(_holds(passage, rule.passage) for passage in read for rule in found):
                best = min(found, key=lambda rule: rule.passage.tier)
                if all(each.file for each in same):
                    best = replace(best, reach="path" if same[0].nearness >= 0.5 else "repository")
                loaded = any(each.file and client in each.file.loaded_by and not each.cache.repo.name for each in same)
                rules.append(_flagged(best, "your client loads it", name_only=True) if loaded else best)
        return sorted(rules, key=lambda rule: rule.passage.tier)

    def _of_domains(self, cache: FileCache, config: Config, path: str) -> Iterator[Candidate]:
        for domain in config.domains.values():
            if domain.rules and domain.covers(path) and is_own_package(cache, domain.folder):
                near = max(depth(domain.folder), nearness(domain.paths, path), 1) + DECLARED
                yield from self.declared(cache, domain.rules, f"domain {escape(domain.name)}", near)


def of_file(cache: FileCache, file: RuleFile, near: float = 0) -> Candidate:
    if file.importer:
        why = f"imported by {cache.locator(file.importer)}"
    elif file.trigger.always:
        why = f"applies to {cache.locator(f'{file.base}/')}" if file.base else "applies everywhere"
    else:
        why = "its glob matches"
    return Candidate(cache, file.path, why, near, file=file)


def doc_judge(cache: FileCache, scope: Scope, disclosed: Collection[str] = ()) -> "DocJudge":
    """Its code is imported on first use, since most replies hold no doc."""
    from waypost.guide.authority.standing import DocJudge

    return DocJudge(cache, scope, disclosed)


def _rule(candidate: Candidate, judge: "DocJudge") -> Rule | None:
    drops_comments = candidate.file is not None and candidate.file.format.drops_comments
    passage = rule_text(candidate.cache, candidate.path, candidate.section, drops_comments, candidate.summary_only)
    if passage is None or (candidate.file and not candidate.file.has_text):
        return None
    passage = judge.standing(passage.locator.target).mark(replace(passage, revision=judge.head))
    rule = Rule(passage, candidate.why, name_only=passage.trust != "rule")
    if candidate.summary_only:
        rule = _flagged(rule, f"a skill: read {passage.locator.whole()} to use it")
    return (
        _flagged(rule, "faulty front matter, see waypost doctor")
        if candidate.file and candidate.file.problems
        else rule
    )


def _flagged(rule: Rule, flag: str, *, name_only: bool = False) -> Rule:
    passage = replace(rule.passage, flags=(*rule.passage.flags, flag))
    return replace(rule, passage=passage, name_only=rule.name_only or name_only)


def _holds(read: Passage, rule: Passage) -> bool:
    """Whether what was read holds the rule. Any part of its file counts, or reading on would bring its start again."""
    return read.locator.whole() == rule.locator.whole() and (not rule.locator.name or rule.text in read.text)


@cached_by_stat
def _wording(cache: FileCache, path: str, section: str, summary_only: bool) -> str:
    """A hash of the rule's words, which ignores front matter, comments and white space."""
    passage = rule_text(cache, path, section, True, summary_only)
    return version_of(" ".join(passage.text.split())) if passage else ""
