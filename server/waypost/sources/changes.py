"""What differs between a commit and the worktree or another commit, as far as one caller may see."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from waypost.access.git import GitRefused
from waypost.access.loading import MAX_FILE_BYTES, document_from, too_large
from waypost.model.call import checkpoint
from waypost.model.diffing import unified
from waypost.model.errors import Invalid, NotFound, TooLarge, Unavailable, WaypostError
from waypost.model.locator import printed
from waypost.model.scope import Scope
from waypost.sources.repo import Repo

# Past this, a diff is a vendored tree or a forgotten ignore rule, and nobody reads it.
MAX_CHANGED_FILES = 5000

# No colon and no `^{/text}`: those would reach a blob, or search messages, around the gate.
_REVISION = re.compile(r"(?!-)(?!.*\^\{)[\w./@{}~^+-]{1,250}\Z")
_REGULAR = "100"
# Opens each file's part of a diff, before its path.
FILE_MARK = "=== "


@dataclass(frozen=True)
class Change:
    """One file before and after, as masked text. None is a side on which it does not exist."""

    path: str
    old: str | None
    new: str | None
    remark: str = ""
    """Why there is no text to compare."""

    @cached_property
    def rows(self) -> list[str]:
        return [] if self.remark else unified(self.old or "", self.new or "")

    @property
    def summary(self) -> str:
        state = "added" if self.old is None else "deleted" if self.new is None else "changed"
        added, removed = (sum(row[0] == sign for row in self.rows) for sign in "+-")
        return f"{printed(self.path)} {self.remark or f'{state} +{added} -{removed}'}"

    @property
    def text(self) -> str:
        return "".join(f"{row}\n" for row in (FILE_MARK + self.summary, *self.rows))


class _Entry(NamedTuple):
    path: str
    old: str | None
    """The id of a blob."""
    new: str | None


def require_git(repo: Repo) -> None:
    if repo.git.directory() is None:
        raise Unavailable("The root is not in a git repository, so it has no history. Read its files instead.")


def not_fetched() -> Unavailable:
    return Unavailable("This clone lacks that content, and Waypost fetches nothing. Fetch it first, as git show does.")


def commit_of(repo: Repo, revision: str) -> str:
    require_git(repo)
    if not _REVISION.match(revision):
        raise Invalid("That is not a revision. Use a branch, a tag, a commit's hash or a form such as HEAD~2.")
    found = repo.git.run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", ok=(0, 1))
    if not found:
        raise NotFound("No commit has that name here. Read git:log for recent commits.")
    return found.decode().strip()


def fork_point(repo: Repo, commit: str) -> str:
    """Where HEAD left `commit`'s line, so that a diff against a branch shows only this side's work."""
    try:
        return repo.git.run("merge-base", commit, "HEAD").decode().strip()
    except GitRefused:
        return commit


def changes(repo: Repo, scope: Scope, old: str | None, new: str | None = None, under: str = ".") -> list[Change]:
    """From the commit `old` (None: from nothing) to the commit `new` (None: the worktree, new files included)."""
    require_git(repo)
    base = old or repo.git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
    command = ("diff-tree", "-r", base, new) if new else ("diff-index", base)
    options = ("-z", "--raw", "--numstat", "--no-renames", "--relative", "--ignore-submodules", "--no-textconv")
    entries = {entry.path: entry for entry in _entries(repo.git.run(command[0], *options, *command[1:], "--", under))}
    if not new:
        others = os.fsdecode(repo.git.run("ls-files", "-z", "--others", "--exclude-standard", "--", under))
        entries = {path: _Entry(path, None, None) for path in others.split("\0") if path} | entries
    visible = (entries[path] for path in sorted(entries) if repo.gate.shows(path, scope))
    shown = list(islice(visible, MAX_CHANGED_FILES + 1))
    if len(shown) > MAX_CHANGED_FILES:
        raise TooLarge(f"More than {MAX_CHANGED_FILES} files differ. Narrow it to a folder, as git:diff?in=src.")
    contents = blobs(repo, {blob for entry in shown for blob in (entry.old, entry.new if new else None) if blob})
    found = (_change(repo, scope, entry, contents, on_disk=not new) for entry in shown)
    return _with_renames([change for change in found if change])


def blobs(repo: Repo, ids: Iterable[str]) -> dict[str, bytes | WaypostError]:
    """Each blob's bytes, or why they cannot be had."""
    found: dict[str, bytes | WaypostError] = {}
    wanted = []
    asked = "".join(f"{blob}\n" for blob in ids).encode()
    for row in repo.git.run("cat-file", "--batch-check", input=asked).decode().splitlines() if asked else ():
        blob, _, size = row.replace(" blob ", " ").partition(" ")
        if not size.isdigit():
            found[blob] = not_fetched()
        elif int(size) > MAX_FILE_BYTES:
            found[blob] = too_large(int(size))
        else:
            wanted.append((blob, int(size)))
    asked = "".join(f"{blob}\n" for blob, _ in wanted).encode()
    output, position = repo.git.run("cat-file", "--batch", input=asked) if asked else b"", 0
    for blob, length in wanted:
        start = output.index(b"\n", position) + 1
        found[blob], position = output[start : start + length], start + length + 1
    return found


def _entries(output: bytes) -> Iterator[_Entry]:
    """The raw rows give the blobs. They also list files that were merely touched, which the counts leave out."""
    fields = iter(os.fsdecode(output).split("\0"))
    raw = {}
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split(" ")
            path = next(fields)
            regular = old_mode.startswith(_REGULAR), new_mode.startswith(_REGULAR)
            raw[path] = _Entry(path, old if regular[0] else None, new if regular[1] else None)
        elif field and (entry := raw.get(field.split("\t", 2)[2])):
            yield entry


def _change(
    repo: Repo, scope: Scope, entry: _Entry, contents: dict[str, bytes | WaypostError], *, on_disk: bool
) -> Change | None:
    def stored(blob: str | None) -> str | None:
        content = contents[blob] if blob else None
        if isinstance(content, WaypostError):
            raise content
        return None if content is None else document_from(entry.path, content).text

    checkpoint()
    try:
        old = stored(entry.old)
        new = _on_disk(repo, entry.path, scope) if on_disk else stored(entry.new)
    except WaypostError as error:
        reason = {"invalid": "binary", "too_large": "too large"}.get(error.code, "unreadable")
        return Change(entry.path, "", "", f"differs ({reason})")
    if old is None and new is None:
        return None
    return Change(entry.path, old, new, "differs only in line ends, mode or a masked value" if old == new else "")


def _on_disk(repo: Repo, path: str, scope: Scope) -> str | None:
    try:
        return None if os.path.islink(repo.root / path) else repo.gate.read(path, scope).text
    except NotFound:
        return None


def _with_renames(found: list[Change]) -> list[Change]:
    """Git's own pairing is not used, because it would look at files that the caller may not see."""
    deleted = {change.old: change for change in found if change.new is None and change.old}
    replaced: dict[str, Change] = {}
    for change in found:
        if change.old is None and change.new and (source := deleted.pop(change.new, None)):
            replaced[source.path] = Change(source.path, source.old, None, f"renamed to {printed(change.path)}")
            replaced[change.path] = Change(change.path, None, change.new, f"renamed from {printed(source.path)}")
    return [replaced.get(change.path, change) for change in found]
