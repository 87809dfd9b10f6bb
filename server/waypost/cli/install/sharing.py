"""Says what it takes for the files written into a repository to work, for the user and for the team."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from waypost.access.git import Git
from waypost.model.errors import Unavailable

_NO_PATH = "run this again with --user, which needs no PATH."
_REINSTALL = f"Install it with pipx or `uv tool`, or {_NO_PATH}"


def sharing_steps(root: Path, paths: Sequence[Path]) -> list[str]:
    return [*_commit_steps(root, paths), *_path_steps()]


def _commit_steps(root: Path, paths: Sequence[Path]) -> list[str]:
    # CLAUDE.local.md is personal, and ignored on purpose.
    shared = (path for path in paths if not path.name.endswith(".local.md"))
    inside = (real for path in shared if (real := path.resolve()).is_relative_to(root))
    names = b"\0".join(os.fsencode(path.relative_to(root).as_posix()) for path in inside)
    try:
        ignored = os.fsdecode(Git(root).run("check-ignore", "-z", "--stdin", input=names, ok=(0, 1))).split("\0")[:-1]
    except Unavailable:
        return []
    if not ignored:
        return ["Commit the change, so that everyone who has `waypost` on PATH gets the server."]
    return [
        f"Git ignores {', '.join(ignored)}, so a commit would not give teammates the whole set-up. To share it, run "
        f"`git add -f {shlex.join(ignored)}`, after checking for credentials there. "
        "Or have each teammate run `waypost install`."
    ]


def _path_steps() -> list[str]:
    """A project's file names the bare command, so the client must find that on its PATH."""
    found = shutil.which("waypost")
    if found is None:
        return [f"`waypost` is not on your PATH, so the client cannot start it yet. {_path_remedy()}"]
    if sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix):
        return [f"The client finds `waypost` only while this virtual environment is active. {_REINSTALL}"]
    return []


def _path_remedy() -> str:
    """What to do about a missing command. pipx and uv put it outside its environment, and leave PATH alone."""
    program = Path(sys.argv[0]).absolute()
    if program.stem != "waypost" or program.is_relative_to(sys.prefix):
        return _REINSTALL
    return (
        f"Add {program.parent} to PATH (`pipx ensurepath` or `uv tool update-shell` does) and open a new terminal, "
        f"or {_NO_PATH}"
    )
