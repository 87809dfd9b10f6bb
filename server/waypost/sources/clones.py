"""The git repositories that hold a root's files: the one around it, and the clones and submodules inside it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from waypost.access.git import Git
from waypost.index.files.ignoring import checkout_at
from waypost.model.errors import Unavailable
from waypost.model.scope import Scope
from waypost.sources.repo import Repo

# Deep enough for `github.com/team/project`. Below that, a repository answers only when a path in it is named.
MAX_CLONE_DEPTH = 3


@dataclass(frozen=True)
class Clone:
    repo: Repo
    git: Git
    folder: str = ""
    """Where git runs, from the root and with a final slash. Empty for the repository around the root."""

    def inside(self, path: str) -> str:
        """A path from the root as this clone's git takes it. A folder that holds the clone is all of it."""
        return path.removeprefix(self.folder) if path.startswith(self.folder) else "."

    def overlaps(self, path: str) -> bool:
        return path == "." or f"{path}/".startswith(self.folder) or self.folder.startswith(f"{path}/")

    def nested(self, folder: str) -> "Clone":
        return Clone(self.repo, Git(self.git.root / folder), self.folder + folder)


def clones_for(repo: Repo, scope: Scope, path: str = ".") -> list[Clone]:
    """The innermost clone that holds the path; or, outside git, those that lie below it. There may be none."""
    root, names = Clone(repo, repo.git), [] if path == "." else path.split("/")
    for depth in range(len(names), 0, -1):
        if _is_top(repo.root, folder := "/".join(names[:depth]) + "/") and _is_known(repo, scope, folder):
            return [root.nested(folder)]
    if repo.git.directory() is not None:
        return [root]
    below = (root.nested(folder) for folder in clone_folders(repo.root) if _is_known(repo, scope, folder))
    return [each for each in below if each.overlaps(path)]


def all_clones(repo: Repo, scope: Scope) -> list[Clone]:
    """Every repository that holds files of the root, the outer ones first."""
    clones = clones_for(repo, scope)
    for clone in clones:
        untracked = os.fsdecode(clone.git.run("ls-files", "-z", "--others", "--exclude-standard")).split("\0")
        inner = map(clone.nested, nested_folders(clone.git, untracked))
        clones += [each for each in inner if _is_known(repo, scope, each.folder)]
    return clones


def clone_folders(root: Path) -> list[str]:
    """The repositories below a folder that is itself in none."""
    found, level = [], [""]
    for _ in range(MAX_CLONE_DEPTH):
        level = [folder for above in level for folder in _subfolders(root, above)]
        found += [folder for folder in level if _is_top(root, folder)]
        level = [folder for folder in level if not os.path.lexists(root / folder / ".git")]
    return sorted(found)


def nested_folders(git: Git, untracked: Iterable[str]) -> list[str]:
    """A repository's submodules and the clones in it, which git lists among untracked files with a final slash."""
    folders = {path for path in untracked if path.endswith("/")}
    if (git.root / ".gitmodules").is_file():
        rows = os.fsdecode(git.run("ls-files", "-z", "--stage")).split("\0")
        folders |= {row.partition("\t")[2] + "/" for row in rows if row.startswith("160000")}
    return sorted(folder for folder in folders if _is_top(git.root, folder))


def no_history() -> Unavailable:
    return Unavailable("That is not in a git repository, so it has no history. Read its files instead.")


def _is_known(repo: Repo, scope: Scope, folder: str) -> bool:
    """Whether the caller may know of a repository. To a confined one, it exists only if a file of it is in scope."""
    return not scope.confined or any(path.startswith(folder) for path in repo.index.snapshot().select(scope))


def _is_top(root: Path, folder: str) -> bool:
    """Whether a repository begins here. A link may lead out of the root, and a linked worktree is not served."""
    checkout = checkout_at(root / folder)
    return checkout is not None and not checkout.linked and (root / folder).resolve() == root.resolve() / folder


def _subfolders(root: Path, above: str) -> list[str]:
    with suppress(OSError), os.scandir(root / above) as entries:
        names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        return [f"{above}{name}/" for name in names if not name.startswith(".") and name != "node_modules"]
    return []
