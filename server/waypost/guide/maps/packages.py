"""The map of an installed package: what it is, at which version, where imports enter it, and its files."""

import posixpath

from waypost.guide.domains.survey import Survey
from waypost.guide.file_cache import file_cache
from waypost.guide.maps.folders import FolderMap, folder_contents
from waypost.guide.maps.rows import fitted, listed, shortened
from waypost.guide.maps.summaries import summary_of
from waypost.model.locator import printed, qualified
from waypost.model.text import plural
from waypost.sources.dependencies.modules import entry_modules
from waypost.sources.repo import PackageRepo

_LINE_TOKENS = 120


def package_map(repo: PackageRepo, survey: Survey) -> FolderMap:
    cache, package = file_cache(repo), repo.package
    # Built files are listed too, since many packages hold nothing else.
    tree = folder = survey.tree_of(survey.paths)
    while not folder.files and len(folder.folders) == 1:
        (folder,) = folder.folders.values()
    entries = [printed(each.path) for each in entry_modules(repo.dependencies.project, repo.package_gate)]
    summary = shortened(summary_of(cache, folder, survey.packages.get("")), 160)
    head = [
        fitted(
            f"{package.name} {package.version} ({package.ecosystem}){': ' if summary else ''}{summary}", _LINE_TOKENS
        ),
        listed("entry points", [path for path in entries if path != "."][:4], _LINE_TOKENS),
        f"{plural(tree.count, 'file')}, in {qualified(repo.name, printed(posixpath.join(folder.path, '')))}:",
    ]
    return folder_contents(cache, survey, folder, head)
