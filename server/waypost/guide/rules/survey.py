"""Lists all of a repository's rules, for the map, and their problems, for doctor. A read never needs this."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from waypost.config.settings import RiskSpec
from waypost.guide.authority.declared import Declared, doc_referred_to, facts_of
from waypost.guide.authority.standing import ASK, DocJudge
from waypost.guide.domains.owners import code_owners
from waypost.guide.file_cache import (
    FileCache,
    is_own_package,
)
from waypost.guide.risks.built_in import BUILT_IN
from waypost.guide.rules.files import RuleFile, entries, rule_files_of
from waypost.guide.rules.formats import FORMATS
from waypost.guide.rules.selection import Candidate, Selection, of_file
from waypost.guide.rules.text import rule_text
from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.locator import escape
from waypost.model.scope import EVERYTHING
from waypost.render.budget import DEFAULT_BUDGET
from waypost.render.tokens import count_tokens

# The listing lacks what git ignores, so this many folders near the root are looked into for such rule files.
MAX_PROBED_FOLDERS = 200

# Rules get a quarter of a reply, so a longer constitution never arrives whole.
MAX_CONSTITUTION_TOKENS = DEFAULT_BUDGET // 4


def all_rule_files(cache: FileCache, snapshot: Snapshot) -> list[RuleFile]:
    """The repository's rule files, outermost first, each path once."""
    bases = cache.cached((all_rule_files, snapshot.generation), lambda: _bases(snapshot.paths))
    found: dict[str, RuleFile] = {}
    for file in (file for base in bases for file in rule_files_of(cache, base)):
        if file.path not in found or found[file.path].importer:
            found[file.path] = file
    return list(found.values())


def applies_to_any(file: RuleFile, paths: Sequence[str]) -> bool:
    """Whether the rule comes with a read of any of these sorted paths."""
    start = f"{file.base}/" if file.base else ""
    below = paths[bisect_left(paths, start) : bisect_left(paths, f"{file.base}0") if start else None]
    return bool(file.trigger.always or file.trigger.globs) and any(map(file.applies_to, below))


def may_hit(spec: RiskSpec, paths: Sequence[str]) -> bool:
    return any(map(spec.reaches if spec.patterns or spec.name in BUILT_IN else spec.covers, paths))


def survey(selection: Selection, cache: FileCache) -> Iterator[Candidate]:
    """The rules in the caller's scope, and those that apply to something in it."""
    snapshot, scope = cache.repo.index.snapshot(), selection.scope
    config, paths, everything = snapshot.config, snapshot.select(scope), not scope.layers
    if paths or everything:
        yield from selection.constitution(cache)
    for file in all_rule_files(cache, snapshot):
        if file.has_text and (scope.allows(cache.locator(file.path).path) or applies_to_any(file, paths)):
            yield of_file(cache, file)
    for domain in config.domains.values():
        if domain.rules and is_own_package(cache, domain.folder) and (everything or any(map(domain.covers, paths))):
            yield from selection.declared(cache, domain.rules, "domain")
    for risk in config.risks:
        if risk.rules and is_own_package(cache, risk.folder) and (everything or may_hit(risk, paths)):
            yield from selection.declared(cache, risk.rules, "risk")
    for goal in config.goals.values():
        candidates = selection.declared(cache, [*goal.rules, *filter(None, [goal.procedure])], "goal")
        yield from (each for each in candidates if scope.allows(each.locator.path))


def _bases(paths: Sequence[str]) -> list[str]:
    marks = {f"{re.escape(each.place.split('/')[0])}/" for each in FORMATS if each.place}
    marks |= {rf"{re.escape(name)}\Z" for each in FORMATS if not each.place for name in each.names}
    pattern = re.compile(rf"(?:^|/)(?={'|'.join(sorted(marks))})")
    shallow = dict.fromkeys("/".join(path.split("/", level)[:-1]) for level in (1, 2) for path in paths)
    bases = {path[: found.start()] for path in paths for found in pattern.finditer(path)}
    return sorted({"", *bases, *islice(shallow, MAX_PROBED_FOLDERS)}, key=lambda base: (base.count("/"), base))


def rule_problems(selection: Selection) -> list[str]:
    cache = selection.cache()
    snapshot = cache.repo.index.snapshot()
    files = all_rule_files(cache, snapshot)
    declared = [each for entry, _, _ in entries(snapshot.config) for each in selection.declared(cache, [entry], "")]
    binding = {each.path for each in declared if each.cache is cache}
    binding |= {file.path for file in files if file.trigger.always or file.trigger.globs}
    docs = {path for path in snapshot.paths if (found := snapshot.classify(path)).kind == "doc" and found.is_own}
    judge = DocJudge(cache, EVERYTHING, thorough=True)
    problems = [
        *(problem for file in files for problem in _of_rule_file(cache, file, snapshot)),
        *_dead_rule_entries(selection, cache, snapshot),
        *_overweight(selection, cache),
        *code_owners(cache).problems,
        *(problem for path in sorted(docs | binding) for problem in _of_doc(cache, judge, path, path in binding)),
    ]
    return list(dict.fromkeys(problems))


def _of_rule_file(cache: FileCache, file: RuleFile, snapshot: Snapshot) -> Iterator[str]:
    yield from (_at(cache, file.path, problem) for problem in file.problems)
    if file.trigger.globs and not file.importer and not applies_to_any(file, snapshot.paths):
        globs = ", ".join(file.trigger.globs[:5])
        yield _at(cache, file.path, f"the rule matches no file ({globs}). Mend its globs, or remove it.")


def _dead_rule_entries(selection: Selection, cache: FileCache, snapshot: Snapshot) -> Iterator[str]:
    for entry, key, _ in entries(snapshot.config):
        found = selection.declared(cache, [entry], "")
        if not any(rule_text(each.cache, each.path, each.section, False, False) for each in found):
            name = escape(entry, keep="#:")
            yield f"{key}: {name} is missing, empty or denied, so no rule comes from it. Mend it in waypost.yaml."


def _overweight(selection: Selection, cache: FileCache) -> Iterator[str]:
    for rule in selection.rules(selection.constitution(cache)):
        if (tokens := count_tokens(rule.passage.text)) > MAX_CONSTITUTION_TOKENS:
            yield (
                f"{rule.passage.locator.whole()}: the constitution is overweight at {tokens} tokens; a read has "
                f"room for {MAX_CONSTITUTION_TOKENS}. Move what is not global into a domain's or risk's rules."
            )


def _of_doc(cache: FileCache, judge: DocJudge, path: str, binding: bool) -> Iterator[str]:
    """The problems of one doc. To be retired or still to come is none, unless the doc is meant to bind."""
    checkpoint()
    facts, standing = facts_of(cache, path), judge.standing(path)
    declared = facts.declared
    if binding or declared != Declared():
        yield from (_at(cache, path, problem) for problem in (*facts.front_matter_problems, *declared.problems))
    for reference in (*declared.supersedes, *declared.superseded_by):
        if "://" not in reference and not doc_referred_to(cache, path, reference):
            yield _at(cache, path, f"it refers to {escape(reference)}, which is no doc here. Give that doc's path.")
    if standing.lapse and declared.has_begun(date.today()) and (binding or not declared.has_ended):
        advice = (
            "Renew it, or take it out of the rules." if binding else "Renew it, or give it a status that retires it."
        )
        yield _at(cache, path, f"{standing.lapse}. {advice}")
    for remark in (*standing.doubts, *standing.notes):
        if remark.endswith(ASK):
            yield _at(cache, path, f"{remark}. Retire one, or set `covers` or `effective` so that they differ.")
        elif remark in standing.doubts:
            yield _at(cache, path, f"{remark}. Bring it up to date, or give it a status that retires it.")


def _at(cache: FileCache, path: str, problem: str) -> str:
    return f"{cache.locator(path)}{', ' if problem.startswith('line ') else ': '}{problem}"
