"""Finds a repository's other checkouts, from git's files alone."""

import os


def checkouts(root: str) -> dict[str, str]:
    """The folder that stands for `root` in each other checkout of its repository, by that checkout's name."""
    top = root
    while not os.path.exists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return {}
    own = _git_folder(top)
    common = os.path.realpath(os.path.join(own, _line(os.path.join(own, "commondir"))))
    try:
        names = sorted(os.listdir(os.path.join(common, "worktrees")))
    except OSError:
        return {}
    tops = {}
    for name in names:
        folder = os.path.join(common, "worktrees", name)
        linked = os.path.dirname(os.path.realpath(os.path.join(folder, _line(os.path.join(folder, "gitdir")))))
        # Files that came with a download could name any folder, but cannot make it point back.
        if _git_folder(linked) == folder:
            tops[name] = linked
    if top in tops.values() and os.path.basename(common) == ".git":
        tops.setdefault(os.path.basename(os.path.dirname(common)), os.path.dirname(common))
    inside = os.path.relpath(root, top)
    roots = {name: os.path.realpath(os.path.join(each, inside)) for name, each in tops.items() if each != top}
    return {name: each for name, each in roots.items() if _holds(tops[name], each) and os.path.isdir(each)}


def checkout_at(root: str, folder: str) -> str:
    """`root` as it is in the checkout that holds `folder`; or `root` itself, if no other does."""
    real = os.path.realpath(folder)
    holding = [each for each in (root, *checkouts(root).values()) if _holds(each, real)]
    return max(holding, key=len, default=root)


def _holds(folder: str, path: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _git_folder(top: str) -> str:
    entry = os.path.join(top, ".git")
    target = "" if os.path.isdir(entry) else _line(entry).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(top, target) if target else entry)


def _line(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.readline(4096)).strip().replace("\0", "")
    except OSError:
        return ""
