"""Names commits, lists them, and reads their blobs, as far as one caller may see."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from waypost.access.git import Git, GitRefused
from waypost.access.loading import MAX_FILE_BYTES, too_large
from waypost.access.masking import mask
from waypost.model.errors import Invalid, NotFound, Unavailable, WaypostError
from waypost.model.scope import Scope
from waypost.sources.clones import Clone, no_history
from waypost.sources.repo import Repo

WITHHELD_MESSAGE = "(message withheld: the commit also touches other paths)"
SHALLOW = "shallow clone: older commits are missing"

# No colon and no `^{/text}`: those would reach a blob, or search messages, around the gate.
_REVISION = re.compile(r"(?!-)(?!.*\^\{)[\w./@{}~^+-]{1,250}\Z")
_PARTIAL_CLONE = r"^(extensions\.partialclone|remote\..*\.promisor)$"


class Commit(NamedTuple):
    id: str
    short: str
    time: int
    line: str
    """Its short id, date and author."""
    message: str
    """Masked. A message may speak of any file in its commit, so a confined caller gets it only if it may see all."""
    paths: list[str]
    """The files that it changed and that the caller may see, from the root."""

    @property
    def subject(self) -> str:
        return " ".join(self.message.partition("\n\n")[0].split())


def commit_of(place: Repo | Clone, revision: str) -> str:
    if place.git.directory() is None:
        raise no_history()
    if not _REVISION.match(revision):
        raise Invalid("That is not a revision. Use a branch, a tag, a commit's hash or a form such as HEAD~2.")
    found = place.git.run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", ok=(0, 1))
    if not found:
        raise NotFound("No commit has that name here. Read git:log for recent commits.")
    return found.decode().strip()


def fork_point(place: Repo | Clone, commit: str) -> str:
    """Where HEAD left `commit`'s line, so that a diff against a branch shows only this side's work."""
    try:
        return place.git.run("merge-base", commit, "HEAD").decode().strip()
    except GitRefused:
        return commit


def logged(clone: Clone, scope: Scope, options: Sequence[str], ids: Iterable[str] = ()) -> Iterator[Commit]:
    """The commits that `git log` gives for these options. `ids` are its input."""
    prefix = os.fsdecode(clone.git.run("rev-parse", "--show-prefix")).removesuffix("\n")
    renames = "--find-renames" if "--follow" in options else "--no-renames"
    shape = ("-z", "--name-only", renames, "--root", "--abbrev=8")
    asked = "".join(f"{each}\n" for each in ids).encode()
    output = clone.git.run("log", *shape, "--format=%x00%x00%H %ct %h %as %an%n%B", *options, input=asked)
    for record in output.decode("utf-8", "surrogateescape").split("\0\0"):
        if record.strip("\0\n"):
            text, *names = record.lstrip("\0\n").split("\0")
            heading, _, message = mask(text).partition("\n")
            commit, time, line = heading.split(" ", 2)
            names = [name.removeprefix("\n") for name in names if name.strip()]
            paths = [clone.folder + name.removeprefix(prefix) for name in names if name.startswith(prefix)]
            paths = [path for path in paths if clone.repo.gate.shows(path, scope)]
            message = WITHHELD_MESSAGE if scope.confined and len(paths) < len(names) else message.strip()
            yield Commit(commit, line.partition(" ")[0], int(time or 0), line, message, paths)


def described(clone: Clone, scope: Scope, ids: Sequence[str]) -> list[Commit]:
    """These commits, in this order."""
    return list(logged(clone, scope, ["--no-walk=unsorted", "--stdin"], ids)) if ids else []


def is_shallow(git: Git) -> bool:
    """Whether older commits are missing, so that the oldest seems to have added every file."""
    return git.run("rev-parse", "--is-shallow-repository").strip() == b"true"


@contextmanager
def without_fetching(git: Git) -> Iterator[None]:
    """A block in which git's refusal in a partial clone becomes the advice to fetch."""
    try:
        yield
    except GitRefused:
        if git.run("config", "--get-regexp", _PARTIAL_CLONE, ok=(0, 1)):
            raise not_fetched() from None
        raise


def not_fetched() -> Unavailable:
    return Unavailable("This clone lacks that content, and Waypost fetches nothing. Fetch it first, as git show does.")


def blob_sizes(git: Git, ids: Iterable[str]) -> dict[str, int]:
    """The size of each blob that the clone has."""
    asked = "".join(f"{blob}\n" for blob in ids).encode()
    rows = git.run("cat-file", "--batch-check", input=asked).decode().splitlines() if asked else ()
    return {fields[0]: int(fields[2]) for row in rows if (fields := row.split())[1] == "blob"}


def blobs(git: Git, ids: Iterable[str]) -> dict[str, bytes]:
    """The bytes of blobs that `blob_sizes` has found."""
    wanted, found, position = list(dict.fromkeys(ids)), {}, 0
    output = git.run("cat-file", "--batch", input="".join(f"{blob}\n" for blob in wanted).encode()) if wanted else b""
    for blob in wanted:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start].split()[2])
        found[blob], position = output[start:end], end + 1
    return found


def stored_file(clone: Clone, commit: str, path: str) -> bytes | None:
    """A regular file's bytes in a commit, or None if it has no such file. The caller has admitted the path."""
    fields = clone.git.run("ls-tree", "-z", commit, "--", clone.inside(path)).partition(b"\t")[0].decode().split()
    if not fields or not fields[0].startswith("100") or clone.inside(path) == ".":
        return None
    size = blob_sizes(clone.git, fields[2:]).get(fields[2])
    problem: WaypostError | None = not_fetched() if size is None else too_large(size) if size > MAX_FILE_BYTES else None
    if problem:
        raise problem
    return blobs(clone.git, fields[2:])[fields[2]]
