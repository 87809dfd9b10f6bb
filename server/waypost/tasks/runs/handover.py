"""Gets a run's record out of a client's sandbox, which lets a command write to the project and not to the store.

The record waits in a folder of the project that git ignores, until the next call that can write takes it.
"""

import errno
import json
import os
import stat
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from waypost.access.masking import mask
from waypost.config.folders import is_users_alone
from waypost.model.errors import Unavailable, WaypostError
from waypost.tasks.changes.state import State
from waypost.tasks.runs.waivers import lapse_waivers
from waypost.tasks.store.database import Store
from waypost.tasks.store.retention import prune_runs
from waypost.tasks.store.runs import Run, add_run

FOLDER = ".waypost-runs"
# With no server to take them, only the latest wait.
MAX_WAITING = 50
_MAX_BYTES = 64 * 1024 * 1024


def is_sandboxed(store: Store) -> bool:
    """Whether this process is forbidden to write where the store is kept."""
    folder = store.file.parent if store.file else store.folder
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return False


def keep_run(store: Store, run: Run, output: str) -> Run:
    """Store a run, and return it with its id."""
    run = replace(run, id=add_run(store, run, output))
    prune_runs(store)
    lapse_waivers(store, run, output)
    return run


def leave_run(root: Path, run: Run, output: str) -> None:
    """Write the record where `take_runs` finds it."""
    folder = root / FOLDER
    fields = {**vars(run), "before": run.before.json, "after": run.after.json, "output": output}
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        if not _is_private(folder, stat.S_IFDIR):
            raise Unavailable(f"{FOLDER} is not a folder that only you can open. Remove it, and run this again.")
        (folder / ".gitignore").write_text("*\n")
        handle, draft = tempfile.mkstemp(dir=folder)
        with open(handle, "w", encoding="utf-8") as stream:
            json.dump(fields | {"inode": os.fstat(handle).st_ino}, stream)
        os.replace(draft, folder / f"{run.at:020.6f}-{os.getpid()}.json")
        for old in sorted(folder.glob("*.json"))[:-MAX_WAITING]:
            old.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(
            f"A sandbox or permissions keep this command from the task store, and from {FOLDER} in the project "
            f"({error.strerror}). Ask to run it outside the sandbox."
        ) from None


def take_runs(store: Store, root: Path) -> None:
    """Move the waiting records into the store. If that cannot be written, they wait on."""
    folder = root / FOLDER
    if not _is_private(folder, stat.S_IFDIR):
        return
    with suppress(OSError, WaypostError):
        for file in sorted(folder.glob("*.json")):
            # The store's lock keeps two processes from taking the same file.
            with store.writing():
                if found := _read(file):
                    keep_run(store, *found)
                    file.unlink()
        if os.listdir(folder) == [".gitignore"]:
            (folder / ".gitignore").unlink()
            folder.rmdir()


def _read(file: Path) -> tuple[Run, str] | None:
    """The run in a file that this user wrote in that very place. A checkout, archive or copy cannot know its inode."""
    if not _is_private(file, stat.S_IFREG) or (status := file.lstat()).st_size > _MAX_BYTES:
        return None
    try:
        fields = json.loads(file.read_bytes())
        if fields["inode"] != status.st_ino:
            return None
        times, argv = (float(fields["at"]), float(fields["seconds"])), tuple(map(str, fields["argv"]))
        states = State.load(fields["before"]), State.load(fields["after"])
        run = Run(*times, argv, str(fields["folder"]), int(fields["status"]), str(fields["signature"]), *states)
        return (run, mask(fields["output"])) if argv and all("" in each.trees for each in states) else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _is_private(path: Path, kind: int) -> bool:
    """Whether it is of that kind, no link, and this user's alone. On Windows the project's own permissions decide."""
    try:
        status = path.lstat()
    except OSError:
        return False
    is_own = sys.platform == "win32" or is_users_alone(status)
    return is_own and stat.S_IFMT(status.st_mode) == kind
