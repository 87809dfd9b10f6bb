"""What differs between a commit and the worktree or another commit, as far as one caller may see."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from waypost.access.loading import document_from
from waypost.access.written_masks import newly_written
from waypost.model.call import checkpoint
from waypost.model.diffing import Step, unified
from waypost.model.errors import Invalid, NotFound, TooLarge, WaypostError
from waypost.model.locator import escape, printed, qualified
from waypost.model.scope import Scope
from waypost.model.symbols import Parse
from waypost.model.text import MASK, Document, plural
from waypost.sources.clones import Clone, clones_for, nested_folders, no_history
from waypost.sources.commits import blob_sizes, blobs, commit_of, fork_point, without_fetching
from waypost.sources.filters import Filter, filters_of
from waypost.sources.repo import Repo

__all__ = ["FILE_MARK", "Change", "Diff", "commit_of", "diff_between", "diff_since", "fork_point"]

# Past this, a diff is a vendored tree or a forgotten ignore rule, and nobody reads it.
MAX_CHANGED_FILES = 5000
# Both sides of all files together. The smallest files come first, and the rest are only named.
MAX_COMPARED_BYTES = 16 * 1024 * 1024
# A larger new or deleted file is data, and its diff would only repeat it.
MAX_WHOLE_FILE_BYTES = 1024 * 1024
# Opens each file's part of a diff, before its path.
FILE_MARK = "=== "
# Stands for the denied files among a diff's paths. No file has this name.
DENIED = "/denied"

# A longer diff is read file by file, and parsing all of it would take seconds.
_MAX_LABELLED_FILES = 100
_MAX_HUNK_NAMES = 3
_SPECIAL = {"120000": "symbolic link", "160000": "submodule"}


@dataclass(frozen=True)
class Change:
    """One file before and after, as masked text. None is a side on which it does not exist or was not read."""

    repo: Repo = field(repr=False)
    path: str
    old: Document | None = None
    new: Document | None = None
    remark: str = ""
    """Why there is no text to compare."""
    base: str = ""
    """The commit that has the old side."""
    on_disk: bool = False
    """The new side is today's file."""
    doubt: str = ""
    """Why its hunks may be no change."""

    @cached_property
    def old_parse(self) -> Parse:
        return self.repo.index.parse(self.old) if self.old else Parse()

    @cached_property
    def new_parse(self) -> Parse:
        return self.repo.index.parse(self.new) if self.new else Parse()

    @cached_property
    def written_masks(self) -> list[int]:
        """The lines on which a mask was written in place of a credential. Their masked text shows no change."""
        return newly_written(self.old, self.new) if self.new else []

    def part(self, *, labelled: bool) -> str:
        """The file's part of a diff: a line that sums it up, then its hunks."""
        if self.remark:
            return f"{FILE_MARK}{printed(self.path)} {self.remark}\n"
        old, new = (side.text if side else "" for side in (self.old, self.new))
        rows = unified(old, new, label=self._symbols if labelled and old and new else None)
        state = "added" if self.old is None else "deleted" if self.new is None else "changed"
        added, removed = (sum(row[0] == sign for row in rows) for sign in "+-")
        written = f", {MASK} written over a credential on line {self.written_masks[0]}" if self.written_masks else ""
        doubt = f" ({self.doubt})" if self.doubt else ""
        return "\n".join((f"{FILE_MARK}{printed(self.path)} {state} +{added} -{removed}{written}{doubt}", *rows, ""))

    def _symbols(self, hunk: Sequence[Step]) -> str:
        """The fragments of the symbols in which a hunk's changes begin."""
        names = []
        for kind, a, b, c, d in hunk:
            document, start, end = (self.old, a, b) if kind == "delete" else (self.new, c, d)
            assert document
            if line := next((at + 1 for at in range(start, end) if document.lines[at].strip()), None):
                symbol = (self.old_parse if kind == "delete" else self.new_parse).enclosing(line)
                names += [f"#{escape(symbol.name, keep=':?')}"] if symbol else []
        return " ".join(list(dict.fromkeys(names))[:_MAX_HUNK_NAMES])


@dataclass(frozen=True)
class Diff:
    changes: Sequence[Change] = ()
    denied: int = 0
    """How many changed files the config denies."""
    lacking: int = 0
    """How many of the root's repositories were left out, since they have no such revision."""
    revision: str = ""
    """The commit at its new end, or HEAD for the worktree."""

    def parts(self) -> list[tuple[str, str]]:
        """Each file's path and text, and last a line that counts the denied."""
        labelled = len(self.changes) <= _MAX_LABELLED_FILES
        denied = [(DENIED, f"{FILE_MARK}{plural(self.denied, 'denied file')} changed\n")] if self.denied else []
        return [*((change.path, change.part(labelled=labelled)) for change in self.changes), *denied]

    @property
    def caveats(self) -> tuple[str, ...]:
        """What the diff does not show, in Waypost's own words."""
        withheld = self.denied + sum(is_named_secret(change.repo, change.path) for change in self.changes)
        return (
            *([f"the text of {plural(withheld, 'secret or denied file')} is withheld"] if withheld else ()),
            *([f"{plural(self.lacking, 'repository')} without that revision left out"] if self.lacking else ()),
        )


class _Entry(NamedTuple):
    clone: Clone
    path: str
    """From the root."""
    old: str | None
    """The id of a blob."""
    new: str | None
    """The id of a blob, or nothing for a file on disk."""
    special: str = ""
    base: str = ""
    filter: Filter | None = None

    @property
    def state(self) -> str:
        return "added" if self.old is None else "deleted" if self.new is None else "changed"


def diff_since(repo: Repo, scope: Scope, since: str = "", under: str = ".") -> Diff:
    """The diff that `git:diff/SINCE?in=UNDER` names, over each repository that holds a part of `under`."""
    clones, entries, misses, revision = clones_for(repo, scope, under), list[_Entry](), list[WaypostError](), ""
    if not clones:
        raise no_history()
    for clone in clones:
        try:
            old, new = _ends(clone, since)
        except NotFound as error:
            misses.append(error)
            continue
        revision = (new or clone.git.head().commit) if len(clones) == 1 else ""
        entries += _entries(clone, old, new, under)
    if len(misses) == len(clones):
        raise misses[0]
    return replace(_diff(repo, scope, entries), lacking=len(misses), revision=revision)


def diff_between(clone: Clone, scope: Scope, old: str, new: str, under: str = ".") -> Diff:
    """From one commit, or with an empty `old` from nothing, to another."""
    return replace(_diff(clone.repo, scope, _entries(clone, old, new, under)), revision=new)


def tells_of_withheld(scope: Scope) -> bool:
    """Whether the caller learns that secret and denied files changed. Within a boundary they do not exist."""
    return not (scope.confined and scope.layers)


def _ends(clone: Clone, since: str) -> tuple[str, str]:
    """The two commits to compare. An empty second one is the worktree."""
    start, dots, end = since.replace("...", "..").partition("..")
    if dots:
        return commit_of(clone, start or "HEAD"), commit_of(clone, end or "HEAD")
    try:
        return fork_point(clone, commit_of(clone, since)) if since else clone.git.head().commit, ""
    except (Invalid, NotFound) as error:
        # `git:log/PATH` leads people to try `git:diff/PATH`.
        raise type(error)(f"{error.message} For one file or folder, write git:diff?in=PATH.") from None


def _entries(clone: Clone, old: str, new: str, under: str) -> list[_Entry]:
    """The files that differ. In the worktree these include new files, and those of the repositories inside it."""
    git, paths = clone.git, ("--", clone.inside(under))
    base = old or git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
    options = ("-z", "--raw", "--numstat", "--no-renames", "--relative", "--ignore-submodules=dirty", "--no-textconv")
    with without_fetching(git), ThreadPoolExecutor(1) as pool:
        if new:
            return list(_parsed(clone, base, git.run("diff-tree", *options, "-r", base, new, *paths), on_disk=False))
        listing = pool.submit(git.run, "ls-files", "-z", "--others", "--exclude-standard", *paths)
        found = {each.path: each for each in _parsed(clone, base, git.run("diff-index", *options, base, *paths))}
        untracked = [path for path in os.fsdecode(listing.result()).split("\0") if path]
    for name in (name for name in untracked if not name.endswith("/")):
        special = "symbolic link" if os.path.islink(git.root / name) else ""
        # A file that was taken out of git's index is listed both as deleted and as new.
        before = found.get(path := clone.folder + name)
        found[path] = _Entry(clone, path, before.old if before else None, "", special, base)
    edited = {clone.inside(path): each for path, each in found.items() if each.state == "changed" and not each.special}
    for name, through in filters_of(git, edited).items():
        found[edited[name].path] = edited[name]._replace(filter=through)
    entries = list(found.values())
    for inner in (each for folder in nested_folders(git, untracked) if (each := clone.nested(folder)).overlaps(under)):
        pointer, start = found.get(inner.folder[:-1]), inner.git.head().commit
        with suppress(NotFound):
            start = commit_of(inner, pointer.old) if pointer and pointer.old else start
        entries += _entries(inner, start, "", under)
    return entries


def _parsed(clone: Clone, base: str, output: bytes, *, on_disk: bool = True) -> Iterator[_Entry]:
    """The raw rows give the blobs. They also list files that were merely touched, which the counts leave out."""
    fields = iter(os.fsdecode(output).split("\0"))
    raw = {}
    for row in fields:
        if row.startswith(":"):
            old_mode, new_mode, old, new, _ = row[1:].split(" ")
            name, special = next(fields), _SPECIAL.get(new_mode) or _SPECIAL.get(old_mode, "")
            sides = old if int(old_mode) else None, ("" if on_disk else new) if int(new_mode) else None
            raw[name] = _Entry(clone, clone.folder + name, *sides, special, base)
        elif row and (entry := raw.get(row.split("\t", 2)[2])):
            yield entry


def _diff(repo: Repo, scope: Scope, entries: Sequence[_Entry]) -> Diff:
    shown, secrets, denied = list[_Entry](), list[Change](), 0
    for entry in (each for each in entries if scope.allows(qualified(repo.name, each.path))):
        if repo.gate.shows(entry.path, scope):
            shown.append(entry)
        elif not tells_of_withheld(scope):
            continue
        elif is_named_secret(repo, entry.path):
            secrets.append(Change(repo, entry.path, remark=f"{entry.state} (a secrets file: text withheld)"))
        else:
            denied += 1
        if len(shown) + len(secrets) > MAX_CHANGED_FILES:
            raise TooLarge(f"More than {MAX_CHANGED_FILES} files differ. Narrow it to a folder, as git:diff?in=src.")
    return Diff(sorted([*_with_renames(_compared(scope, shown)), *secrets], key=lambda each: each.path), denied)


def is_named_secret(repo: Repo, path: str) -> bool:
    """Whether a change to this file is told by its name alone: it is a secrets file, and no deny list hides it."""
    config = repo.configs.at(path)
    return repo.gate.is_secret(path, config) and not config.denies(path)


def _compared(scope: Scope, entries: Sequence[_Entry]) -> list[Change]:
    """Reads both sides of each file, as far as the limits on size allow."""
    found = [
        Change(each.clone.repo, each.path, remark=f"{each.state} ({each.special})") for each in entries if each.special
    ]
    regular = [each for each in entries if not each.special]
    clones, sizes = list(dict.fromkeys(each.clone for each in regular)), dict[str, int]()
    for clone in clones:
        sizes |= blob_sizes(clone.git, _blob_ids(clone, regular))
    room, chosen = MAX_COMPARED_BYTES, []
    for size, entry in sorted(((_size(each, sizes), each) for each in regular), key=lambda each: each[0]):
        if entry.filter and not entry.filter.may_keep_text:
            remark = (
                f"{'changed' if entry.filter.is_run else 'may differ'} (a git filter stores it: cannot be compared)"
            )
            found.append(Change(entry.clone.repo, entry.path, remark=remark))
        elif any(blob and blob not in sizes for blob in (entry.old, entry.new)):
            found.append(Change(entry.clone.repo, entry.path, remark="differs (unreadable)"))
        elif size > (room if entry.state == "changed" else min(room, MAX_WHOLE_FILE_BYTES)):
            found.append(Change(entry.clone.repo, entry.path, remark=f"{entry.state} (too large to compare here)"))
        else:
            room -= size
            chosen.append(entry)
    contents = {blob: data for clone in clones for blob, data in blobs(clone.git, _blob_ids(clone, chosen)).items()}
    return [*found, *filter(None, (_change(scope, entry, contents) for entry in chosen))]


def _blob_ids(clone: Clone, entries: Sequence[_Entry]) -> set[str]:
    return {blob for entry in entries if entry.clone == clone for blob in (entry.old, entry.new) if blob}


def _size(entry: _Entry, sizes: Mapping[str, int]) -> int:
    size = sizes.get(entry.old or "", 0) + sizes.get(entry.new or "", 0)
    with suppress(OSError):
        size += os.lstat(entry.clone.repo.root / entry.path).st_size if entry.new == "" else 0
    return size


def _change(scope: Scope, entry: _Entry, contents: Mapping[str, bytes]) -> Change | None:
    checkpoint()
    repo, path = entry.clone.repo, entry.path
    try:
        old, new = (document_from(path, contents[blob]) if blob else None for blob in (entry.old, entry.new))
        with suppress(NotFound):
            new = repo.gate.read(path, scope) if entry.new == "" else new
    except WaypostError as error:
        return Change(repo, path, remark=f"differs ({'binary' if error.code == 'invalid' else 'unreadable'})")
    if old and new and old.text == new.text and not newly_written(old, new):
        return Change(repo, path, remark="differs only in line ends, mode or a masked value")
    doubt = "compared without its git filter, which may be the whole difference" if entry.filter else ""
    return Change(repo, path, old, new, base=entry.base, on_disk=entry.new == "", doubt=doubt) if old or new else None


def _with_renames(found: list[Change]) -> list[Change]:
    """Git's own pairing is not used, because it would look at files that the caller may not see."""
    found = sorted(found, key=lambda change: change.path)
    deleted = {change.old.text: change for change in found if change.new is None and change.old and change.old.text}
    replaced: dict[str, Change] = {}
    for change in found:
        if change.old is None and change.new and (source := deleted.pop(change.new.text, None)):
            replaced[source.path] = replace(source, remark=f"renamed to {printed(change.path)}")
            replaced[change.path] = replace(change, remark=f"renamed from {printed(source.path)}")
    return [replaced.get(change.path, change) for change in found]
