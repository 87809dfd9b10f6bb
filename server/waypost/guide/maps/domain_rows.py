"""Describes domains in one line each, and fits any number of them into a few hundred tokens."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from waypost.guide.domains.domain import Domain
from waypost.guide.domains.inference import MINOR_SHARE, DomainFolder, has_own_source
from waypost.guide.domains.owners import owners_of
from waypost.guide.domains.survey import Survey
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache
from waypost.guide.maps.rows import MapRow, contents_of, joined, listed
from waypost.guide.maps.summaries import summary_of
from waypost.model.locator import printed
from waypost.model.text import clip, plural
from waypost.render.budget import Budget
from waypost.render.tokens import count_tokens

ALL_DOMAINS = "*"
# Tokens that describe one domain. With fewer a line tells too little, and it is better to describe fewer domains.
_MIN_DETAIL, _MAX_DETAIL = 12, 34
# No line is shorter, so no more than `tokens / this` can ever be shown.
_MIN_ROW_TOKENS = 8
# Tests and docs count for this much of their size when domains compete for a line.
_SUPPORTING_SHARE = 0.25
# So many lines in one nested folder are indented below its path, which is then given once.
_MIN_GROUP = 3


def domain_lines(cache: FileCache, survey: Survey, tokens: int) -> str:
    """A line for as many domains as can have a useful one, in the order of their paths, then the others' names."""
    ranked = sorted(survey.domains, key=lambda domain: _rank(survey, domain))
    worthy = [each for each in ranked if each.declared or deserves_line(survey.inferred[each], survey)] or ranked
    row = lru_cache(maxsize=None)(partial(row_of, cache, survey))
    order = {domain: position for position, domain in enumerate(sorted(survey.domains, key=partial(_place_in, survey)))}
    budget = Budget(tokens)

    def line(domain: Domain, detail: int) -> str:
        supporting = not domain.declared and not survey.inferred[domain].folder.weight
        return row(domain).text(max(_MIN_DETAIL, detail * 2 // 3) if supporting else detail)

    def text(count: int, detail: int) -> str:
        shown = {domain: line(domain, detail) for domain in sorted(worthy[:count], key=order.__getitem__)}
        unseen = (each for each in ranked if each not in shown and (each.declared or not survey.inferred[each].divided))
        others = [_short_label(survey, domain) for domain in unseen]
        rest = "" if survey.repo.name else f" in waypost://domain/{ALL_DOMAINS}"
        return joined([*_grouped(list(shown.values())), listed("also", others, tokens // 4, rest=rest)])

    count = budget.most(min(len(worthy), tokens // _MIN_ROW_TOKENS), lambda count: text(count, _MIN_DETAIL))
    extra = budget.most(_MAX_DETAIL - _MIN_DETAIL, lambda extra: text(count, _MIN_DETAIL + extra))
    result = text(count, _MIN_DETAIL + extra)
    return result if count_tokens(result) <= tokens else ""


def deserves_line(part: DomainFolder, survey: Survey) -> bool:
    folder = part.folder
    is_package = bool(folder.path) and folder.path in survey.packages
    if part.divided:
        return is_package or has_own_source(folder, survey.tree)
    if folder.weight and (is_package or "/" in folder.path):
        return True
    return not folder.name.startswith(".") and folder.bulk > MINOR_SHARE * survey.tree.weight


def _grouped(lines: Sequence[str]) -> Iterator[str]:
    folders = [first[:-1] if (first := line.partition(" ")[0]).endswith("/") else "" for line in lines]
    parents = Counter(map(posixpath.dirname, folders))
    groups = {path for path, count in parents.items() if count >= _MIN_GROUP and "/" in path}
    above = ""
    for folder, line in zip(folders, lines, strict=True):
        parent = posixpath.dirname(folder)
        if folder in groups:
            above = folder
        elif parent in groups and parent != above:
            above = parent
            yield f"{parent}/"
        elif not folder.startswith(f"{above}/"):
            above = ""
        yield f"  {line.removeprefix(f'{above}/')}" if above and folder != above else line


def row_of(cache: FileCache, survey: Survey, domain: Domain) -> MapRow:
    if not domain.declared:
        part = survey.inferred[domain]
        return folder_row(cache, survey, part.folder, f"{printed(part.folder.path) or '.'}/", divided=part.divided)
    paths = survey.declared[domain]
    tree = survey.tree_of(paths, own_only=True)
    tops = tops_of(tree, survey.tree)
    if not tops:
        return MapRow(domain.name, summary=domain.summary or "no files")
    # A line that opens with a folder may be indented below its parent, where a second path would be misread.
    is_namesake = domain.name in (tops[0].name, tops[0].path) and _place(tops[0], survey.tree).endswith("/")
    places = [_place(top, survey.tree) for top in tops[: 1 if is_namesake else 2]]
    further = [f"+{plural(len(tops) - len(places), 'folder')}"] if len(tops) > len(places) else []
    label = " ".join([*([] if is_namesake else [domain.name]), *places, *further])
    contents, more = contents_of(cache, tops[0])
    summary = domain.summary or own_summary(cache, survey, tops[0])
    return MapRow(label, tree.count, summary, contents, more, owners(survey, next(tops[0].paths())))


def folder_row(cache: FileCache, survey: Survey, folder: Folder, label: str, *, divided: bool = False) -> MapRow:
    package = survey.packages.get(folder.path) if folder.path else None
    if package and package.name and package.name.lower().rpartition("/")[2] != folder.name.lower():
        label += f" {clip(printed(package.name).replace('%40', '@'), 50)}"
    summary = own_summary(cache, survey, folder)
    contents, more = contents_of(cache, folder, files_only=divided and bool(folder.sources()))
    count = folder.count if folder.path else len(folder.files)
    return MapRow(label, count, summary, contents, more, owners(survey, f"{folder.path}/" if folder.path else "."))


def own_summary(cache: FileCache, survey: Survey, folder: Folder) -> str:
    """The folder's summary, or nothing where it would repeat the project's."""
    summary = summary_of(cache, folder, survey.packages.get(folder.path)) if folder.path else ""
    return summary if summary and summary != summary_of(cache, survey.tree, survey.packages.get("")) else ""


def owners(survey: Survey, path: str) -> tuple[str, ...]:
    """The path's owners. CODEOWNERS speaks of the whole repository, so a confined caller gets none."""
    return () if survey.scope.confined else tuple(clip(owner, 60) for owner in owners_of(survey.repo, path))


def tops_of(tree: Folder, whole: Folder) -> list[Folder]:
    """The outermost folders that a selection of files lies in, heaviest first."""
    tops, pending = [], [tree]
    while pending:
        folder = pending.pop()
        full = whole.find(folder.path)
        if folder.files or (folder.path and len(folder.folders) > 1 and full and full.count == folder.count):
            tops.append(folder)
        else:
            pending += folder.folders.values()
    return sorted(tops, key=lambda top: (-top.weight.bit_length(), -top.count, top.path))


def _place(top: Folder, whole: Folder) -> str:
    """The folder; or the file, if the domain has only one of several there."""
    full = whole.find(top.path)
    if top.count == 1 and full and full.count > 1:
        return printed(next(top.paths()))
    return posixpath.join(printed(top.path) or ".", "")


def _short_label(survey: Survey, domain: Domain) -> str:
    if domain.folder is None or ("/" in domain.folder and survey.inferred[domain].folder.weight):
        return domain.name
    return f"{printed(domain.folder)}/"


def _rank(survey: Survey, domain: Domain) -> tuple[int, int]:
    """The sort key by which domains get a line: declared ones as the team wrote them, then the heaviest."""
    if domain.declared:
        return 0, 0
    part = survey.inferred[domain]
    folder = part.folder
    weight = folder.weight or int(folder.bulk * _SUPPORTING_SHARE)
    return 1 + folder.name.startswith("."), -(weight**2).bit_length()


def _place_in(survey: Survey, domain: Domain) -> tuple[int, Sequence[str]]:
    """The sort key by which lines are printed: declared domains, then the source, then the rest."""
    if domain.folder is None:
        return 0, ()
    names = domain.folder.split("/")
    return 1 + (not survey.tree.folders.get(names[0], survey.tree).weight), names
