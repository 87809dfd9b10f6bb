"""Serves the entry map, folders' maps and domains' pages as passages."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from waypost.access.loading import missing
from waypost.guide.domains import Domain, Domains
from waypost.guide.domains.argument import near_domains
from waypost.guide.domains.domain import matching
from waypost.guide.domains.survey import Survey
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, file_cache, list_folder
from waypost.guide.maps.domain_rows import ALL_DOMAINS, owners, row_of, tops_of
from waypost.guide.maps.entry import Surroundings, entry_map, is_present
from waypost.guide.maps.entry_points import entry_points
from waypost.guide.maps.folders import FolderMap, folder_contents
from waypost.guide.maps.packages import package_map
from waypost.guide.maps.rows import MapRow, fitted, listed
from waypost.guide.maps.summaries import summary_of
from waypost.guide.rules.rules import Rules
from waypost.model.errors import NotFound
from waypost.model.evidence import Passage, View
from waypost.model.globs import literal
from waypost.model.locator import Locator, escape, printed, qualified
from waypost.model.scope import Scope
from waypost.model.text import plural
from waypost.sources.repo import PackageRepo, Repos

# The entry map for smaller budgets, down to the least that a reply may have.
_SMALLER_MAPS = (520, 340, 220, 140)
# For one line of a folder's or a domain's head.
_LINE_TOKENS = 120


class Maps:
    def __init__(self, repos: Repos, domains: Domains, rules: Rules) -> None:
        self._repos = repos
        self._domains = domains
        self._rules = rules

    def folder(self, locator: Locator, scope: Scope, open_tasks: Sequence[str] = ()) -> Passage:
        """The map of a folder; that of `.` is the entry map, which lists `open_tasks`."""
        survey = self._domains.survey(self._repos.get(locator.repo, scope), scope)
        path = posixpath.normpath(locator.target)
        if path == "." and isinstance(survey.repo, PackageRepo):
            contents = package_map(survey.repo, survey)
            return _passage(survey, Locator(".", repo=locator.repo), contents.text(), contents.views)
        if path == ".":
            return self._entry(survey, open_tasks)
        cache = file_cache(survey.repo)
        folder, note = _find(cache, survey, path)
        head = [
            fitted(summary_of(cache, folder, survey.packages.get(folder.path)), _LINE_TOKENS),
            listed("owners", owners(survey, f"{folder.path}/"), _LINE_TOKENS),
            note,
        ]
        contents = folder_contents(cache, survey, folder, head)
        return _passage(survey, Locator(f"{folder.path}/", repo=locator.repo), contents.text(), contents.views)

    def domain(self, name: str, scope: Scope) -> Passage:
        """One domain's page; `*` lists them all."""
        survey = self._domains.survey(self._repos.main, scope)
        cache = file_cache(survey.repo)
        if name == ALL_DOMAINS:
            contents = FolderMap((), [_named_row(cache, survey, domain) for domain in survey.domains], ())
        elif domain := survey.named(name):
            name, contents = domain.name, self._page(cache, survey, domain)
        else:
            advice = f"Read waypost://domain/{ALL_DOMAINS} for the list."
            raise NotFound(f"No domain has that name. {advice}", near_domains(name, survey))
        locator = Locator(f"//domain/{escape(name).replace('/', '%2F')}", "waypost")
        return _passage(survey, locator, contents.text(), contents.views)

    def _entry(self, survey: Survey, open_tasks: Sequence[str]) -> Passage:
        repo, scope = survey.repo, survey.scope
        if repo.name and scope.confined and not survey.paths:
            raise missing()
        prefix = qualified(repo.name, ".") if repo.name else ""
        rules = [path.removeprefix(prefix) for path in self._rules.files(scope) if path.startswith(prefix)]
        around = Surroundings([path for path in rules if not path.startswith("repo:")])
        if not repo.name:
            others = [each for each in self._repos.all() if each.name]
            names = [each.name for each in others if not scope.confined or self._domains.survey(each, scope).paths]
            around = replace(around, open_tasks=open_tasks, other_repos=names)

        def views() -> Iterator[View]:
            return (
                View(entry_map(survey, around, tokens), "outline", "a larger budget shows more")
                for tokens in _SMALLER_MAPS
            )

        return _passage(survey, Locator(".", repo=repo.name), entry_map(survey, around), views)

    def _page(self, cache: FileCache, survey: Survey, domain: Domain) -> FolderMap:
        paths = domain.select(survey.paths)
        tree = survey.tree_of(paths, own_only=True)
        tops = tops_of(tree, survey.tree)
        main = (tops[0] if tops else tree) if domain.declared else tree.find(domain.folder or "") or tree
        summary = domain.summary or summary_of(cache, main, survey.packages.get(main.path))
        entries = [entry for entry in domain.entry if is_present(survey, entry)] or entry_points(cache, survey, main)
        rules = [rule for rule in domain.rules if not survey.scope.confined or is_present(survey, rule)]
        rules += [printed(path) for path in self._rules.files(survey.scope) if domain.covers(path)]
        globs = () if survey.scope.confined else (*domain.paths, *(f"!{glob}" for glob in domain.exclude))
        line = partial(listed, tokens=_LINE_TOKENS)
        head = [
            fitted(f"{domain.name} ({plural(len(paths), 'file')}){': ' if summary else ''}{summary}", _LINE_TOKENS),
            line("paths", [fitted(glob, _LINE_TOKENS) for glob in globs if domain.declared]),
            line("owners", list(dict.fromkeys(each for top in tops for each in owners(survey, next(top.paths()))))),
            line("rules", [fitted(rule, _LINE_TOKENS) for rule in dict.fromkeys(rules)]),
            line("entry points", entries),
        ]
        parts = [(top, folder_contents(cache, survey, top)) for top in (tops if domain.declared else [main])]
        if len(parts) == 1:
            return replace(parts[0][1], head=[*head, f"in {printed(parts[0][0].path) or '.'}/:"])
        folders = [_below(top, row) for top, contents in parts for row in contents.folders]
        return FolderMap(head, folders, [_below(top, row) for top, contents in parts for row in contents.files])


def _passage(survey: Survey, locator: Locator, text: str, views: Callable[[], Iterable[View]]) -> Passage:
    revision = "" if survey.scope.confined else survey.repo.git.head().commit
    if isinstance(survey.repo, PackageRepo):
        revision = survey.repo.package.version
    return Passage(locator, text, "map", "reference", "P3", "list", revision=revision, views=views)


def _below(top: Folder, row: MapRow) -> MapRow:
    return replace(row, label=posixpath.join(printed(top.path), row.label))


def _named_row(cache: FileCache, survey: Survey, domain: Domain) -> MapRow:
    row = row_of(cache, survey, domain)
    return row if domain.declared or domain.name == domain.folder else replace(row, label=f"{domain.name} {row.label}")


def _find(cache: FileCache, survey: Survey, path: str) -> tuple[Folder, str]:
    """The folder, and a note on what its map leaves out."""
    if not any(matching(literal(path), survey.paths)):
        path = survey.repo.gate.admit(path, survey.scope)
    inside = list(matching(literal(path), survey.paths))
    # The file list spells the folder as the disk does, whatever Unicode form it was asked for in.
    path = "/".join(inside[0].split("/")[: path.count("/") + 1]) if inside else path
    if isinstance(survey.repo, PackageRepo) and (folder := survey.tree_of(inside).find(path)):
        return folder, ""
    if folder := survey.tree.find(path):
        left_out = len(inside) - folder.count
        note = f"{plural(left_out, 'file')} not mapped (built or copied in); mode=files finds them"
        return folder, note if left_out > 0 else ""
    if folder := survey.tree_of(inside).find(path):
        return folder, "built or copied in: readable, but not ranked"
    folder = _unlisted(cache, survey, path)
    if folder.files or folder.folders:
        return folder, "ignored: readable, but not searched"
    if survey.scope.confined or not cache.is_folder(path):
        raise missing()
    return folder, "no files to show"


def _unlisted(cache: FileCache, survey: Survey, path: str) -> Folder:
    """A folder that is not indexed, from the disk and one level deep."""
    repo, found = survey.repo, list_folder(cache, path)
    config = repo.configs.at(f"{path}/")

    def shown(names: Iterable[str]) -> list[str]:
        inside = ((name, f"{path}/{name}") for name in sorted(names))
        return [
            name
            for name, each in inside
            if survey.scope.allows(qualified(repo.name, each)) and not repo.gate.hides(each, config)
        ]

    folder = Folder(path, files=dict.fromkeys(shown(found.files), 0))
    folder.folders = {name: Folder(f"{path}/{name}") for name in shown(found.folders)}
    return folder
