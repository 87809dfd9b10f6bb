"""Holds the config against the repository: what it names must exist, and its domains must not overlap."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from waypost.config.settings import ConfigFile
from waypost.config.trust import reaches
from waypost.guide.authority.declared import Declared, doc_referred_to, facts_of
from waypost.guide.authority.standing import ASK, Judge
from waypost.guide.domains.argument import near_domains
from waypost.guide.domains.domain import matching
from waypost.guide.domains.owners import code_owners
from waypost.guide.domains.survey import Survey
from waypost.guide.file_cache import Look
from waypost.guide.rules.files import RuleFile, entries
from waypost.guide.rules.selection import Selection
from waypost.guide.rules.survey import all_rule_files, applies_to_any
from waypost.guide.rules.text import rule_text
from waypost.index.index import Snapshot
from waypost.model.call import checkpoint
from waypost.model.errors import WaypostError
from waypost.model.file_class import classify
from waypost.model.locator import escape, printed
from waypost.model.scope import EVERYTHING
from waypost.model.text import clip, plural
from waypost.render.budget import DEFAULT_BUDGET
from waypost.render.tokens import count_tokens
from waypost.sources.catalog import Catalog

# Two hundred domains that all overlap would make twenty thousand pairs.
MAX_OVERLAPS = 20


@dataclass(frozen=True)
class Finding:
    kind: str
    """`config`, `glob`, `locator`, `overlap`, `reference`, `trust`, `rules` or `server`."""
    message: str
    is_problem: bool = True
    """Otherwise it is a note: it may be as the team wants it, or depend on the machine."""


def examine(survey: Survey, catalog: Catalog) -> list[Finding]:
    config = survey.snapshot.config
    # A file above the root speaks of much that cannot be seen from here.
    files = [file for file in config.files if not file.place.above and not config.denies(file.place.below)]
    findings = [Finding("config", problem) for problem in config.problems]
    for file in files:
        findings += [*_dead_globs(survey, file), *_idle_globs(survey, file), *_dead_entries(catalog, file)]
        findings += _dead_references(survey, file)
    return [*findings, *_overlaps(survey, files), *_reaches(survey)]


def _dead_globs(survey: Survey, file: ConfigFile) -> Iterator[Finding]:
    for section in ("domains", "risks", "scopes"):
        for name, entry in file.data.get(section, {}).items():
            globs = entry.get("paths", ())
            if section == "domains" and not globs and not file.place.below and not _matches(survey.paths, file, name):
                where = file.where(section, name)
                yield Finding("glob", f"{where}: it has no paths, and no folder has its name. Give it paths.")
            for position, glob in enumerate(globs):
                if not glob.startswith(("!", "repo:")) and not _matches(survey.paths, file, glob):
                    near = near_domains(glob, survey, folders_only=True)
                    advice = f"Did you mean {printed(near[0])}?" if near else "Mend it or remove it."
                    where = file.where(section, name, "paths", position)
                    yield Finding("glob", f"{where}: `{clip(glob, 200)}` matches no file. {advice}")


def _idle_globs(survey: Survey, file: ConfigFile) -> Iterator[Finding]:
    """What is denied or ignored is often not committed, so in a fresh clone these rightly match nothing."""
    left_out = sorted(path for paths in survey.snapshot.left_out.values() for path in paths)
    for section in ("deny", "ignore"):
        for position, glob in enumerate(file.data.get(section, ())):
            if not glob.startswith("!") and not _matches(left_out, file, glob) and not _on_disk(survey, file, glob):
                message = (
                    f"{file.where(section, position)}: `{clip(glob, 200)}` matches nothing here. Check its spelling."
                )
                yield Finding("glob", message, is_problem=False)


def _matches(paths: Sequence[str], file: ConfigFile, glob: str) -> bool:
    return any(any(matching(each, paths)) for each in file.place.globs([glob]))


def _on_disk(survey: Survey, file: ConfigFile, glob: str) -> bool:
    """Whether the glob begins in a folder that is left out whole, so that its files were never listed."""
    start = file.place.path(glob.partition("*")[0].rpartition("/")[0] if "*" in glob else glob)
    return start != "." and not any(matching(f"/{start}", survey.paths)) and os.path.lexists(survey.repo.root / start)


def _dead_entries(catalog: Catalog, file: ConfigFile) -> Iterator[Finding]:
    for name, domain in file.data.get("domains", {}).items():
        for position, written in enumerate(domain.get("entry", ())):
            try:
                for locator in file.place.locators([written]):
                    catalog.read(locator, EVERYTHING)
            except WaypostError as error:
                near = f"Did you mean {error.candidates[0]}?" if error.candidates else error.message
                message = f"{file.where('domains', name, 'entry', position)}: `{clip(written, 200)}` is dead. {near}"
                yield Finding(
                    "locator", message, is_problem=not written.startswith("repo:") or error.code == "not_found"
                )


def _dead_references(survey: Survey, file: ConfigFile) -> Iterator[Finding]:
    checks = survey.snapshot.config.checks
    for name, goal in file.data.get("goals", {}).items():
        for position, check in enumerate(goal.get("checks", ())):
            if check not in checks:
                where = file.where("goals", name, "checks", position)
                yield Finding("reference", f"{where}: no check is called `{check}`. Add it under `checks`.")
    for name, scope in file.data.get("scopes", {}).items():
        if not scope.get("domains") and all(glob.startswith("!") for glob in scope.get("paths", ())):
            yield Finding("reference", f"{file.where('scopes', name)}: it holds nothing. Give it domains or paths.")
        for position, domain in enumerate(scope.get("domains", ())):
            if survey.named(domain) is None:
                near = near_domains(domain, survey)
                advice = f"Did you mean {near[0]}?" if near else "Add it under `domains`."
                where = file.where("scopes", name, "domains", position)
                yield Finding("reference", f"{where}: no domain is called `{domain}`. {advice}")


def _overlaps(survey: Survey, files: Sequence[ConfigFile]) -> Iterator[Finding]:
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
        yield Finding("overlap", f"{where}: it overlaps `{first}` in {shared}. Leave them out of one with a ! glob.")
    if len(pairs) > MAX_OVERLAPS:
        yield Finding("overlap", "More domains overlap. Mend these first.")


def _reaches(survey: Survey) -> Iterator[Finding]:
    config = survey.snapshot.config
    for reach in reaches(survey.repo.root, config):
        key = f"{reach.section}.{reach.name}"
        variable = config.sources[reach.name].token_env if reach.section == "sources" else ""
        if not reach.trusted:
            yield Finding("trust", f"{key} is off until you approve it. Run: waypost trust", is_problem=False)
        elif reach.section == "repos" and not os.path.isdir(reach.value):
            yield Finding("trust", f"{key}: there is no folder at {reach.value}. Clone it there, or mend the path.")
        elif variable and not os.environ.get(variable):
            yield Finding("trust", f"{key}: the variable {variable} is not set in this shell.", is_problem=False)


# Rules get a quarter of a reply, so a longer constitution never arrives whole.
MAX_CONSTITUTION_TOKENS = DEFAULT_BUDGET // 4


def rule_problems(selection: Selection) -> list[str]:
    look = selection.look()
    snapshot = look.repo.index.snapshot()
    files = all_rule_files(look, snapshot)
    declared = [each for entry, _, _ in entries(snapshot.config) for each in selection.declared(look, [entry], "")]
    binding = {each.path for each in declared if each.look is look}
    binding |= {file.path for file in files if file.reach.always or file.reach.globs}
    docs = {path for path in snapshot.paths if classify(path).kind == "doc" and classify(path).is_own}
    judge = Judge(look, EVERYTHING, thorough=True)
    problems = [
        *(problem for file in files for problem in _of_rule_file(look, file, snapshot)),
        *_dead_rule_entries(selection, look, snapshot),
        *_overweight(selection, look),
        *code_owners(look).problems,
        *(problem for path in sorted(docs | binding) for problem in _of_doc(look, judge, path, path in binding)),
    ]
    return list(dict.fromkeys(problems))


def _of_rule_file(look: Look, file: RuleFile, snapshot: Snapshot) -> Iterator[str]:
    yield from (_at(look, file.path, problem) for problem in file.problems)
    if file.reach.globs and not file.importer and not applies_to_any(file, snapshot.paths):
        globs = ", ".join(file.reach.globs[:5])
        yield _at(look, file.path, f"the rule matches no file ({globs}). Mend its globs, or remove it.")


def _dead_rule_entries(selection: Selection, look: Look, snapshot: Snapshot) -> Iterator[str]:
    for entry, key, _ in entries(snapshot.config):
        found = selection.declared(look, [entry], "")
        if not any(rule_text(each.look, each.path, each.section, False, False) for each in found):
            name = escape(entry, keep="#:")
            yield f"{key}: {name} is missing, empty or denied, so no rule comes from it. Mend it in waypost.yaml."


def _overweight(selection: Selection, look: Look) -> Iterator[str]:
    for rule in selection.rules(selection.constitution(look)):
        if (tokens := count_tokens(rule.passage.text)) > MAX_CONSTITUTION_TOKENS:
            yield (
                f"{rule.passage.locator.whole()}: the constitution is overweight at {tokens} tokens; a read has "
                f"room for {MAX_CONSTITUTION_TOKENS}. Move what is not global into a domain's or risk's rules."
            )


def _of_doc(look: Look, judge: Judge, path: str, binding: bool) -> Iterator[str]:
    """A doc that says it is retired or still to come is in good order, unless it is meant to bind."""
    checkpoint()
    facts, standing = facts_of(look, path), judge.standing(path)
    declared = facts.declared
    if binding or declared != Declared():
        yield from (_at(look, path, problem) for problem in (*facts.front_matter_problems, *declared.problems))
    for reference in (*declared.supersedes, *declared.superseded_by):
        if "://" not in reference and not doc_referred_to(look, path, reference):
            yield _at(look, path, f"it refers to {escape(reference)}, which is no doc here. Give that doc's path.")
    if standing.lapse and declared.has_begun(date.today()) and (binding or not declared.has_ended):
        advice = (
            "Renew it, or take it out of the rules." if binding else "Renew it, or give it a status that retires it."
        )
        yield _at(look, path, f"{standing.lapse}. {advice}")
    for remark in (*standing.doubts, *standing.notes):
        if remark.endswith(ASK):
            yield _at(look, path, f"{remark}. Retire one, or set `covers` or `effective` so that they differ.")
        elif remark in standing.doubts:
            yield _at(look, path, f"{remark}. Bring it up to date, or give it a status that retires it.")


def _at(look: Look, path: str, problem: str) -> str:
    return f"{look.locator(path)}{', ' if problem.startswith('line ') else ': '}{problem}"
