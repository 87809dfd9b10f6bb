"""The locators that a loosely written one may mean, and the nearest ones when it means none."""

import os
import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from waypost.access.gate import outside_root
from waypost.access.paths import below, is_absolute, path_of_uri
from waypost.model.errors import Invalid, NotFound
from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.locator import FILE, PACKAGE, Locator, parse_locator, printed, qualified
from waypost.model.scope import Scope
from waypost.sources.repo import Repos

if TYPE_CHECKING:
    from waypost.sources.dependencies.imports import Imports

_SUFFIX = r"(?P<version>@[0-9a-fA-F]{8,16})?\Z"
_COLON_LINES = lazy_pattern(r"(?P<path>.+?):L?(?P<start>\d+)(?:[-–,]L?(?P<end>\d+)|:\d+)?:?" + _SUFFIX, re.DOTALL)
_COLON_NAME = lazy_pattern(r"(?P<path>.+?[^:]{2})::?(?P<name>[^/\\]+?)(?:\[.*\])?" + _SUFFIX, re.DOTALL)
_BARE_NAME = lazy_pattern(r"#?((?:[\w$]+(?:\.|::|#|->))*[\w$]+[?!]?)(?:\(\))?" + _SUFFIX)


def spellings(text: str, schemes: Container[str], repos: Repos, scope: Scope) -> Iterator[Locator]:
    """The printed form comes first, so that whatever Waypost printed reads back as itself."""
    trimmed = text.strip()
    if len(trimmed) > 2 and trimmed[0] == trimmed[-1] and trimmed[0] in "`'\"":
        trimmed = trimmed[1:-1]
    if trimmed.startswith("file:/"):
        uri = parse_locator(f"x-{trimmed}")
        yield _rooted(replace(uri, scheme=FILE, target=path_of_uri(f"file:{uri.target}")), repos, scope)
        return
    if trimmed.startswith(PACKAGE):
        yield from _in_package(trimmed, repos, scope)
        return
    refusal = None
    seen = set()
    for form in written_forms(trimmed):
        try:
            locator = parse_locator(form)
        except Invalid as error:
            refusal = refusal or error
            continue
        if locator.scheme != FILE and locator.scheme in schemes:
            yield _of_history(locator) if locator.scheme == "git" else locator
            break
        if locator.scheme == FILE and locator not in seen:
            seen.add(locator)
            yield _rooted(locator, repos, scope)
    if text and Locator(text) not in seen and not is_absolute(text):
        yield Locator(text)
    elif is_absolute(text) and os.path.lexists(text.replace("\0", "")):
        yield _rooted(Locator(text), repos, scope)
    if refusal:
        raise refusal


def written_forms(text: str) -> Iterator[str]:
    for form in dict.fromkeys((text.replace("\\", "/"), text)):
        if form.startswith(("git:", "query:", "waypost:")) or "://" in form:
            yield text
        if found := _COLON_LINES.match(form):
            end = f"-{found['end']}" if found["end"] else ""
            yield f"{found['path']}#L{found['start']}{end}{found['version'] or ''}"
        yield form
        if (found := _COLON_NAME.match(form)) and not found["name"].isdigit():
            yield f"{found['path']}#{found['name'].replace('::', '.')}{found['version'] or ''}"


def imports_of(repos: Repos, scope: Scope) -> "Imports":
    """What follows names into the installed packages. Few calls need its code, so it is imported on first use."""
    from waypost.sources.dependencies.imports import Imports

    return Imports(repos.main.dependencies, scope)


def _in_package(text: str, repos: Repos, scope: Scope) -> list[Locator]:
    """What a `dep:` locator may mean. A dotted name that is no package's own is one as code would import it."""
    found, misses = [], []
    for locator in (parse_locator(form) for form in written_forms(text) if form.startswith(PACKAGE)):
        try:
            found.append(repos.main.dependencies.placed(locator, scope))
        except NotFound as error:
            misses.append(error)
    bare = None if found else bare_name(text.removeprefix(PACKAGE))
    if bare and (spelled := imports_of(repos, scope).spelled(bare.name)):
        return [replace(spelled, version=bare.version)]
    if not found:
        raise misses[0]
    return found


def _rooted(locator: Locator, repos: Repos, scope: Scope) -> Locator:
    """An absolute path as one below the root that holds it. The root may itself be reached through a link."""
    if not is_absolute(locator.target) or "\0" in locator.target:
        return locator
    asked = Path(os.path.normpath(locator.target))
    roots = sorted(repos.all(), key=lambda repo: (repo is not repos.main, -len(str(repo.root))))
    if on_another_share(asked, [repo.root for repo in roots]):
        raise outside_root(scope)
    # Only the part down to the root is resolved here: links below it are the gate's to judge.
    for folder in takewhile(os.path.lexists, (*reversed(asked.parents), asked)):
        real = Path(os.path.realpath(folder))
        for repo in roots:
            if (inside := below(repo.root, real)) is not None:
                path = posixpath.normpath(posixpath.join(inside, asked.relative_to(folder).as_posix()))
                return replace(locator, target=path, repo=repo.name)
    raise outside_root(scope)


def on_another_share(path: PurePath, roots: Iterable[PurePath]) -> bool:
    """Windows signs in to any host that a path names, so a network share that holds no root is not even looked at."""
    return path.drive.startswith("\\\\") and all(path.drive.lower() != root.drive.lower() for root in roots)


def bare_name(text: str) -> Locator | None:
    """The dotted name and the version in `text`, if it is a name with no path."""
    found = _BARE_NAME.match(text.strip().strip("`'\""))
    if not found:
        return None
    return Locator(".", name=re.sub(r"::|#|->", ".", found[1]), version=(found["version"] or "@")[1:].lower())


def near_paths(locator: Locator, repos: Repos, scope: Scope) -> tuple[str, ...]:
    """Files and folders that the caller may see, whose names are most like that of the missing path."""
    repo = repos.get(locator.repo, scope)
    asked = locator.target.lower().strip("/")[-300:]
    files = repo.index.snapshot().select(scope)
    by_name: dict[str, list[str]] = {}
    for path in (*files, *sorted({f"{folder}/" for folder in map(posixpath.dirname, files) if folder})):
        by_name.setdefault(posixpath.basename(path.rstrip("/")).lower(), []).append(path)
    name = posixpath.basename(asked)
    stem = posixpath.splitext(name)[0]
    other_endings = [each for each in by_name if each.rpartition(".")[0] == stem]
    names = [name] if name in by_name else [*other_endings, *get_close_matches(name, by_name, 4, 0.75)]
    paths = {path.lower(): path for each in names for path in by_name[each][:1000]}
    ending = [path for path in paths if path.rstrip("/").endswith(f"/{asked}")]
    nearest = dict.fromkeys((*sorted(ending, key=len), *get_close_matches(asked, paths, 3, 0)))
    return tuple(qualified(repo.name, printed(paths[path])) for path in list(nearest)[:3])


def _of_history(locator: Locator) -> Locator:
    # Not at the top: every command imports this module, and few read history.
    from waypost.sources.history import with_file_lines

    return with_file_lines(locator)
