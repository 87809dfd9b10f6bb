"""Records what this release promises, for tests/compat to hold every later one to.

It adds today's public names to tests/compat/promised.txt, and never removes one. It stores a task store of today's
format if there is none. Until a format has been released, --replace-store makes that store again.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path.insert(0, str(TESTS))

from support.public_names import PROMISED, public_names  # noqa: E402
from support.stored import play_tasks, store_release  # noqa: E402
from waypost.tasks.store.migrations import FORMAT  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace-store", action="store_true", help="only for a format that no release has written")
    replace = parser.parse_args().replace_store
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("WAYPOST_ROOT", None)
        os.environ.update(WAYPOST_HOME=f"{scratch}/state", GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        project = play_tasks(Path(scratch, "till"))
        try:
            folder = PROMISED.with_name(f"format-{FORMAT}")
            if replace or not (folder / "tasks.sql").exists():
                store_release(project, folder)
                print(f"Stored the tasks in {folder}")
            today = public_names(project)
        finally:
            project.close()
    before = set(PROMISED.read_text("utf-8").splitlines()) if PROMISED.exists() else set()
    PROMISED.write_text("".join(f"{name}\n" for name in sorted(before | today)), "utf-8", newline="\n")
    print(f"Added {len(today - before)} names to {PROMISED}")
    if broken := before - today:
        sys.exit("These are promised, and missing:\n" + "\n".join(sorted(broken)))


if __name__ == "__main__":
    main()
