"""Resolves `git:` locators: diffs, logs, commits and old files."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from waypost.access.git import GitRefused
from waypost.access.loading import document_from, missing
from waypost.access.masking import mask
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, NotFound, WaypostError
from waypost.model.evidence import Passage, View
from waypost.model.locator import Lines, Locator, unescape
from waypost.model.scope import Scope
from waypost.model.text import clip, count_lines, plural
from waypost.sources.changes import Change, blobs, changes, commit_of, fork_point, not_fetched, require_git
from waypost.sources.repo import Repo, Repos
from waypost.sources.spans import passage_in

# Older commits are reached through the files that they touched.
MAX_LOG_ENTRIES = 100
# How many commits are looked through to find those that a confined caller may see.
_MAX_LOG_SCAN = 2000
_PARTIAL_CLONE = r"^(extensions\.partialclone|remote\..*\.promisor)$"
_WITHHELD = "(message withheld: the commit also touches other paths)"


class _Commit(NamedTuple):
    line: str
    subject: str
    paths: list[str]


class History:
    def __init__(self, repos: Repos) -> None:
        self._repos = repos

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        scope = caller.scope
        target, _, query = locator.target.partition("?")
        options = _options(query)
        repo = self._repos.get(options.get("repo", ""), scope)
        under = _under(repo, options.get("in", "."), scope)
        try:
            return _passage(repo, locator, target, under, scope)
        except GitRefused:
            if repo.git.run("config", "--get-regexp", _PARTIAL_CLONE, ok=(0, 1)):
                raise not_fetched() from None
            raise


def _passage(repo: Repo, locator: Locator, target: str, under: str, scope: Scope) -> Passage:
    word, _, rest = target.partition("/")
    if word == "diff":
        return _diff(repo, locator, unescape(rest), under, scope)
    if word == "log":
        return _log(repo, locator, unescape(rest) or ".", scope)
    revision, _, path = target.partition(":")
    if not revision:
        raise Invalid("Write git:diff, git:diff/REF, git:log/PATH, git:REV or git:REV:PATH.")
    commit = commit_of(repo, unescape(revision))
    if path:
        return _old_file(repo, locator, commit, unescape(path), scope)
    return _commit(repo, locator, commit, under, scope)


def _options(query: str) -> dict[str, str]:
    """An `&` that begins no option is part of a name."""
    parts = (each.partition("=") for each in re.split(r"&(?=[a-z]+=)", query) if each)
    options = {key: unescape(value) for key, _, value in parts}
    if not options.keys() <= {"in", "repo"}:
        raise Invalid("A git: locator takes only ?in=PATH and ?repo=NAME. Join the two with &.")
    return options


def _diff(repo: Repo, locator: Locator, since: str, under: str, scope: Scope) -> Passage:
    head = repo.git.head().commit
    start, dots, end = since.replace("...", "..").partition("..")
    if dots:
        old, new = commit_of(repo, start or "HEAD"), commit_of(repo, end or "HEAD")
    else:
        old, new = fork_point(repo, _diff_base(repo, since)) if since else head, None
    found = changes(repo, scope, old or None, new, under)
    passage = _of_changes(locator, "", found, new or head)
    # A mistyped path must not pass for one that is unchanged.
    known = found or scope.confined or os.path.lexists(repo.root / under)
    return passage if found else replace(passage, flags=("no changes" if known else "no such path",))


def _diff_base(repo: Repo, since: str) -> str:
    """`git:log/PATH` leads people to try `git:diff/PATH`."""
    try:
        return commit_of(repo, since)
    except (Invalid, NotFound) as error:
        raise type(error)(f"{error.message} For one file or folder, write git:diff?in=PATH.") from None


def _commit(repo: Repo, locator: Locator, commit: str, under: str, scope: Scope) -> Passage:
    parents = repo.git.run("rev-list", "--parents", "-n1", commit).decode().split()[1:]
    found = changes(repo, scope, parents[0] if parents else None, commit, under)
    if not found:
        raise NotFound("That commit changes nothing that is served here. Read git:log for those that do.")
    entry = next(_commits(repo, ["-n1", commit], "%B"))
    message = _message(repo, entry, scope).strip()
    passage = _of_changes(locator, f"{entry.line}\n{message}\n", found, commit)
    return replace(passage, trust="reference", tier="P2", flags=() if parents else _shallow_flags(repo))


def _of_changes(locator: Locator, heading: str, found: Sequence[Change], revision: str) -> Passage:
    if locator.name:
        raise Invalid("A diff has no named parts. Add ?in=PATH for one file or folder, or #L1-80 for lines.")
    text = heading + "".join(change.text for change in found)

    def rest(shown: int) -> Locator:
        before = heading + "".join(change.text for change in found[: max(0, shown - count_lines(heading))])
        return locator.over(Lines(count_lines(before) + 1, count_lines(text)))

    def views() -> Iterator[View]:
        if len(found) > 1:
            listing = heading + "\n".join(change.summary for change in found)
            yield View(listing, hint=f"{plural(len(found), 'file')}; add ?in=PATH for a file or folder", rest=rest)

    starts = accumulate((1 + len(change.rows) for change in found), initial=count_lines(heading) + 1)
    files = tuple(zip(starts, (change.path for change in found), strict=False))
    return Passage(locator, text, "diff", "source", revision=revision, views=views, files=files)


def _log(repo: Repo, locator: Locator, path: str, scope: Scope) -> Passage:
    require_git(repo)
    under, head = _under(repo, path, scope), repo.git.head().commit
    follow = os.path.isfile(repo.root / under) and not scope.confined
    limit = _MAX_LOG_SCAN if scope.confined else 2 * MAX_LOG_ENTRIES
    options = [f"-n{limit}", "--follow" if follow else "--full-diff", "--no-merges", "HEAD", "--", under]
    rows = [
        f"{entry.line} {clip(_message(repo, entry, scope), 200)}\n"
        for entry in (_commits(repo, options, "%s") if head else ())
        if any(repo.gate.shows(each, scope) for each in entry.paths if follow or _within(each, under))
    ]
    if not rows and under != ".":
        raise missing() if scope.confined else NotFound("No commit touches that path. Read git:diff for new files.")
    flags = (f"the latest {MAX_LOG_ENTRIES}",) if len(rows) > MAX_LOG_ENTRIES else _shallow_flags(repo)
    text = "".join(rows[:MAX_LOG_ENTRIES])
    return Passage(locator.whole(), text, "history", "reference", "P2", "list", revision=head, flags=flags)


def _shallow_flags(repo: Repo) -> tuple[str, ...]:
    """The oldest commit of a shallow clone seems to have added every file."""
    is_shallow = repo.git.run("rev-parse", "--is-shallow-repository").strip() == b"true"
    return ("shallow clone: older commits are missing",) if is_shallow else ()


def _commits(repo: Repo, options: Sequence[str], message: str) -> Iterator[_Commit]:
    """Paths are relative to the root; those outside it begin with `../`."""
    prefix = os.fsdecode(repo.git.run("rev-parse", "--show-prefix")).removesuffix("\n")
    renames = "--find-renames" if "--follow" in options else "--no-renames"
    shape = ("-z", "--name-only", renames, "--no-relative", "--root", "--abbrev=8")
    output = repo.git.run("log", *shape, f"--format=%x00%x00%h %as %an%x00{message}", *options)
    for record in output.decode("utf-8", "surrogateescape").split("\0\0"):
        if record.strip("\0\n"):
            line, subject, *paths = record.lstrip("\0\n").split("\0")
            paths = [path.removeprefix("\n") for path in paths if path.strip()]
            inside = [path.removeprefix(prefix) if path.startswith(prefix) else f"../{path}" for path in paths]
            yield _Commit(line, mask(subject), inside)


def _message(repo: Repo, entry: _Commit, scope: Scope) -> str:
    """A message may speak of any file in its commit, so a confined caller gets it only if it may see them all."""
    hidden = scope.confined and any(path.startswith("../") or not repo.gate.shows(path, scope) for path in entry.paths)
    return _WITHHELD if hidden else entry.subject


def _old_file(repo: Repo, locator: Locator, commit: str, path: str, scope: Scope) -> Passage:
    path = repo.gate.admit_spelling(path, scope)
    fields = repo.git.run("ls-tree", "-z", commit, "--", path).partition(b"\t")[0].decode().split()
    if not fields or not fields[0].startswith("100") or path == ".":
        raise missing() if scope.confined else NotFound("That commit has no such file. Read git:log/PATH for its past.")
    content = blobs(repo, [fields[2]])[fields[2]]
    if isinstance(content, WaypostError):
        raise content
    document = document_from(path, content)
    passage = passage_in(document, locator, lambda: repo.index.parse(document), commit)
    return replace(passage, source_type="history", trust="reference", tier="P2")


def _under(repo: Repo, path: str, scope: Scope) -> str:
    """A scope names files, so a folder is admitted here and its files are filtered one by one."""
    return repo.gate.admit_spelling(path, replace(scope, layers=()))


def _within(path: str, folder: str) -> bool:
    return not path.startswith("../") and (folder in (".", path) or path.startswith(f"{folder}/"))
