"""The entry map: a table of contents of one size for any repository."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from waypost.config.trust import reaches
from waypost.guide.domains.manifests import manifest_names
from waypost.guide.domains.survey import Survey, is_generated
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, file_cache
from waypost.guide.maps.domain_rows import domain_lines
from waypost.guide.maps.entry_points import entry_points
from waypost.guide.maps.rows import fitted, joined, listed, shortened
from waypost.guide.maps.summaries import readme_of, summary_of
from waypost.model.errors import WaypostError
from waypost.model.file_class import classify
from waypost.model.locator import parse_locator, printed, qualified
from waypost.model.text import SHORT_VERSION, plural
from waypost.render.tokens import count_tokens

# The fence and a notice or two bring the whole reply to at most 800.
MAP_TOKENS = 720
# In the smallest map, the first lines are still worth this many tokens.
_MIN_LINE = 14
# A language with less of the source than this is a build script or an asset.
_LANGUAGE_SHARE = 0.08
_NOTABLE = re.compile(
    r"(?:architecture|contributing|hacking|developing|design)(?:\.\w+)?|(?:make|just|rake|docker)file|taskfile\.ya?ml"
    r"|cmakelists\.txt|(?:docker-)?compose\.ya?ml|go\.work|pnpm-workspace\.yaml|.*\.sln|waypost\.ya?ml",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Surroundings:
    """What the map tells besides the repository's layout."""

    rule_files: Sequence[str] = ()
    open_tasks: Sequence[str] = ()
    other_repos: Sequence[str] = ()


def entry_map(survey: Survey, around: Surroundings, tokens: int = MAP_TOKENS) -> str:
    """The map's text. Each other line has a fixed share of `tokens` at most, and the domains get the rest."""
    cache = file_cache(survey.repo)

    def share(percent: int) -> int:
        return tokens * percent // 100

    head = [
        fitted(_title(cache, survey), max(share(7), _MIN_LINE)),
        fitted(_revision(survey, share(5)), max(share(10), 2 * _MIN_LINE)),
        fitted(_size(survey), share(6)),
        _problems(survey, share(14)),
    ]
    tail = [
        listed("entry points", _entry_points(cache, survey), share(9)),
        listed("rules", _rules(survey, around.rule_files), share(8)),
        listed("top files", _top_files(cache, survey.tree, around.rule_files), share(5)),
        listed("other repositories", _other_repos(survey, around.other_repos), share(5), ", "),
        listed("open tasks", [fitted(task, share(4)) for task in around.open_tasks[:20]], share(11), "; "),
    ]
    heading = "domains (files):\n"
    room = tokens - count_tokens(joined([*head, *tail]) + heading)
    lines = domain_lines(cache, survey, room) if room > 0 else ""
    return joined(head) + (heading + lines if lines else "") + joined(tail)


def _title(cache: FileCache, survey: Survey) -> str:
    manifest = survey.packages.get("")
    name = manifest.name if manifest else ""
    summary = shortened(summary_of(cache, survey.tree, manifest), 160)
    return summary if summary.lower().startswith(name.lower()) else ": ".join(filter(None, (name, summary)))


def _revision(survey: Survey, root_tokens: int) -> str:
    prefix = f"paths are below {qualified(survey.repo.name, '.')}" if survey.repo.name else ""
    # A commit outside the scope must not change a confined caller's map.
    if survey.scope.confined:
        return ", ".join(filter(None, (prefix, "only your scope is shown")))
    branch, commit = survey.repo.git.head()
    state = f"HEAD {commit[:SHORT_VERSION]}" if commit else "no commit yet" if branch else "no git"
    where = f"branch {fitted(branch, 16)}" if branch else "detached" if commit else ""
    root = str(survey.repo.root)
    shown = root if count_tokens(root) <= root_tokens else f"…/{fitted(survey.repo.root.name, root_tokens)}"
    return ", ".join(filter(None, (prefix or ("" if survey.scope.remote else f"root {shown}"), where, state)))


def _size(survey: Survey) -> str:
    weights: Counter[str] = Counter()
    for folder in survey.tree.walk():
        for name in folder.sources():
            weights[classify(name).language] += folder.files[name]
    # These go with another file, or with either of two languages.
    del weights["C header"], weights["Python stub"]
    languages = [name for name, weight in weights.most_common(4) if weight >= _LANGUAGE_SHARE * weights.total()]
    left_out = len(survey.paths) - survey.tree.count
    size = plural(survey.tree.count, "file") + (f" and {left_out} not mapped (built or copied in)" if left_out else "")
    return "; ".join(filter(None, (", ".join(languages), size)))


def _problems(survey: Survey, tokens: int) -> str:
    problems = () if survey.scope.confined else survey.snapshot.config.problems
    if not problems:
        return ""
    label = "config problem" if len(problems) == 1 else f"{len(problems)} config problems (run waypost doctor)"
    closed = [file.path for file in survey.snapshot.config.files if file.closed and file.problems[-1] in problems]
    closing = " Its folder is closed until then." if closed and problems[0].startswith(closed[0]) else ""
    return fitted(f"{label}: {problems[0]}{closing}", tokens)


def _entry_points(cache: FileCache, survey: Survey) -> list[str]:
    declared = [entry for domain in survey.declared for entry in domain.entry if is_present(survey, entry)]
    return list(dict.fromkeys([*declared, *entry_points(cache, survey, survey.tree)]))


def is_present(survey: Survey, written: str) -> bool:
    """Whether a locator from the config names a file or folder that this caller can see."""
    try:
        path = parse_locator(written).target
    except WaypostError:
        return False
    return written.isprintable() and (survey.tree.has(path) or survey.tree.find(path) is not None)


def _rules(survey: Survey, files: Sequence[str]) -> list[str]:
    """The rule files to list, outermost first. A folder that holds many stands for them."""
    constitution = survey.snapshot.config.constitution
    by_folder = Counter(path.rpartition("/")[0] for path in files)
    items: dict[str, None] = {}
    for path in sorted(files, key=lambda path: (path != constitution, path.count("/"), path)):
        folder = path.rpartition("/")[0]
        many = folder and by_folder[folder] > 3 and path != constitution
        items[f"{printed(folder)}/ ({by_folder[folder]})" if many else printed(path)] = None
    return list(items)


def _top_files(cache: FileCache, root: Folder, shown: Sequence[str]) -> list[str]:
    """What a newcomer opens first; in a root with few files, all that the domains do not show."""
    first = [*filter(None, [readme_of(root)]), *manifest_names(root), *filter(_NOTABLE.fullmatch, root.files)]
    sources = set(root.source_names)
    others = [name for name in root.files if not name.startswith((".", "LICEN", "PKG-INFO")) and name not in sources]
    few = [name for name in others if not is_generated(cache, name)] if len(others) <= 8 or not root.weight else []
    return [printed(name) for name in dict.fromkeys([*first, *few]) if name not in shown]


def _other_repos(survey: Survey, opened: Sequence[str]) -> list[str]:
    names = [qualified(name, ".") for name in opened]
    if survey.scope.confined or survey.repo.name:
        return names
    waiting = [each for each in reaches(survey.repo.root, survey.snapshot.config) if each.section == "repos"]
    return names + [
        f"{each.name} ({'its folder is missing' if each.trusted else 'the user must run waypost trust'})"
        for each in waiting
        if each.name not in opened
    ]
