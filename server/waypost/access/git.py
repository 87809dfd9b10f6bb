"""Runs git for reading, in a way that no setting in a repository can turn into running something else."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from waypost.model.call import looked_at
from waypost.model.errors import Unavailable
from waypost.model.text import clip

# Long enough to list or compare a very large tree on a slow disk.
DEFAULT_TIMEOUT = 30.0
# The oldest that Waypost has been run with. Before 2.26, git cannot say whose a filter is.
OLDEST_VERSION = (2, 27)

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "diff.autoRefreshIndex=false",
    "diff.relative=false",
    "log.showSignature=false",
    "log.follow=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    "protocol.allow=never",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    # A partial clone would otherwise fetch what it lacks.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
# Set when Waypost is started from a git hook; they would point git at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_EXTERNAL_DIFF")
_ABSOLUTE_PATH = re.compile(r"(?<=')(?:[A-Za-z]:)?/[^']*|(?<!\S)(?:[A-Za-z]:)?/\S*")
# What git says, and what to do about it. Its own advice is not passed on, since it holds the checkout's path.
_ADVICE = {
    "dubious ownership|unsafe repository": (
        "Git refused, since another user owns the repository. "
        "If the user trusts it, they can run there: git config --global --add safe.directory PATH"
    ),
    r"filter '[^\n]*' failed|filter-process|external filter": (
        "Git refused, since a filter such as git-lfs failed. Ask the user to put its program on the server's PATH."
    ),
    "unknown option|unrecognized argument": (
        "Git refused an option, so it may be too old. Waypost needs {}.{} or later.".format(*OLDEST_VERSION)
    ),
}
_COMMIT = re.compile(r"[0-9a-f]{40,64}\Z")


class Head(NamedTuple):
    branch: str = ""
    """Empty when HEAD is detached."""
    commit: str = ""
    """Empty without git, or before the first commit."""


class GitRefused(Unavailable):
    """Git ran, and ended with an error."""


class GitTimedOut(Unavailable):
    """Git did not end in time, and was stopped."""


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def available(self) -> bool:
        return self._program is not None and self.directory() is not None

    def directory(self) -> Path | None:
        """This worktree's git folder. It is looked for each time, since `git init` can come at any moment."""
        return Path(found) if (found := self._directory()) else None

    def _directory(self) -> str | None:
        folder = str(self.root)
        while not os.path.exists(dot_git := os.path.join(folder, ".git")):
            if folder == (folder := os.path.dirname(folder)):
                return None
        if os.path.isdir(dot_git):
            return dot_git
        return os.path.join(folder, _first_line(dot_git).removeprefix("gitdir:").strip())

    def run(
        self, *arguments: str, timeout: float = DEFAULT_TIMEOUT, input: bytes | None = None, ok: tuple[int, ...] = (0,)
    ) -> bytes:
        """Git's output. An exit status that is not among `ok` is `GitRefused`."""
        if self._program is None:
            raise Unavailable("Git is not installed, or not on the server's PATH. Install it to read history.")
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        environment = {key: value for key, value in os.environ.items() if key not in _INHERITED} | _ENVIRONMENT
        if arguments[0] == "check-ignore":
            del environment["GIT_LITERAL_PATHSPECS"]  # It takes plain paths, and refuses this setting.
        if arguments[0] in ("diff", "diff-files", "diff-index", "status"):
            settings += self._without_filters()
        try:
            done = subprocess.run(
                [self._program, "--no-pager", *settings, *arguments],
                cwd=self.root,
                env=environment,
                input=input or b"",
                capture_output=True,
                timeout=timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitTimedOut(f"Git took more than {timeout:.0f} s. Ask for less, or try again.") from None
        except (OSError, ValueError) as error:
            raise Unavailable(
                f"Git could not be started ({type(error).__name__}). Check that the root still exists."
            ) from None
        if done.returncode not in ok:
            said = done.stderr.decode(errors="replace").strip()
            known = (advice for pattern, advice in _ADVICE.items() if re.search(pattern, said))
            message = next(known, "Git refused. Check the repository with git status.")
            # Where the checkout lies on a team's server is no business of its callers.
            raise GitRefused(message, (clip(_ABSOLUTE_PATH.sub("…", said.partition("\n")[0]), 200),))
        return done.stdout

    def filter_settings(self) -> dict[str, bool]:
        """Each key under `filter.`, and whether the repository itself sets it, so that it is not followed."""
        output = self.run("config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
        listed = os.fsdecode(output).split("\0")
        keys = list(zip(listed[::2], listed[1::2], strict=False))
        return {key: False for _, key in keys} | {key: True for origin, key in keys if origin in ("local", "worktree")}

    def head(self) -> Head:
        """Returns HEAD's branch and commit from git's files: a process on every call would cost more than the call."""
        return looked_at(self, self._read_head)

    def _read_head(self) -> Head:
        # Paths are strings here: every span that is served asks, and `Path` would be most of the time.
        directory = self._directory()
        line = _first_line(f"{directory}/HEAD") if directory else ""
        if directory is None or not line.startswith("ref: "):
            return Head(commit=line if _COMMIT.match(line) else "")
        ref = line.removeprefix("ref: ")
        common = os.path.join(directory, _first_line(f"{directory}/commondir"))
        if os.path.isdir(f"{common}/reftable"):
            return Head(self._ask("branch", "--show-current"), self._ask("rev-parse", "--verify", "-q", "HEAD"))
        commit = _first_line(f"{common}/{ref}") or _packed(Path(common, "packed-refs"), ref)
        return Head(ref.removeprefix("refs/heads/"), commit if _COMMIT.match(commit) else "")

    @cached_property
    def _program(self) -> str | None:
        # Windows looks in the working folder first, which may be the repository.
        found = shutil.which("git")
        return found if found and os.path.isabs(found) else None

    def _ask(self, *arguments: str) -> str:
        try:
            return self.run(*arguments).decode(errors="replace").strip()
        except Unavailable:
            return ""

    def _without_filters(self) -> list[str]:
        """Returns the options that empty the repository's own clean filters, which a diff would run."""
        keys = [key for key, is_own in self.filter_settings().items() if is_own]
        # Git would end the key there. GIT_CONFIG_KEY_n has no such fault, but before 2.31 it is silently ignored.
        if any("=" in key for key in keys):
            raise GitRefused("A filter in the repository's git config has = in its name. Ask the user to rename it.")
        return [part for key in keys for part in ("-c", f"{key}=")]


def _first_line(file: str | Path) -> str:
    try:
        with open(file, "rb", buffering=0) as stream:
            return stream.read(4096).partition(b"\n")[0].decode(errors="replace").strip()
    except (OSError, ValueError):
        return ""


def _packed(file: Path, ref: str) -> str:
    try:
        before, found, _ = file.read_bytes().partition(f" {ref}\n".encode())
    except OSError:
        return ""
    return before.rpartition(b"\n")[2].decode(errors="replace") if found else ""
