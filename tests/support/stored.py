"""A task store with rows in every table: how one is made, stored free of this machine, and put back."""

import io
import json
import re
import sqlite3
import sys
import zlib
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

from support.lessons import LABEL, PYTHON, TILL, TOTAL, Play, learn_a_fact, mend_the_total
from support.project import Project
from waypost.cli.main import main
from waypost.tasks.store.database import Store
from waypost.tasks.store.migrations import FORMAT

# What stands for the repository's folder in a stored file.
ROOT = "/work-tree"


def printed(project, *arguments):
    """What a command prints with --json."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
        main(["--root", str(project.root), "--json", *arguments])
    return json.loads(output.getvalue())


def play_tasks(root):
    """Two tasks that are done, and the latest, which is open and has a worker."""
    project = Project(root, TILL | {"waypost.yaml": "scopes: {till: {paths: [till]}}\n"})
    mended = mend_the_total(project)
    printed(project, "report", mended.id, "--finding", "till/label.py:2")
    learn_a_fact(project, "A label needs the order’s number", LABEL)
    play = Play(project, "Print a receipt for old orders", accept=["It has a label"], non_goals=["New layouts"])
    play.read(LABEL, "receipt.py")
    play.note("fact", "The label fails without a number", LABEL)
    play.note("attempt", "The receipt fails as it is", play.run("receipt.py"))
    play.note("choice", "Should old orders get a number?")
    worker = project.workspace.dispatch_worker(play.id, "What does the total need?", scope=["till"])
    project.workspace.read([TOTAL], task=worker.token)
    findings = [{"claim": "Only cents", "evidence": [TOTAL]}]
    project.workspace.submit_report(worker.token, {"status": "done", "summary": "Cents", "findings": findings})
    printed(project, "token", "create", "someone", "--scope", "till", "--days", "3650")
    return project


def contents(project):
    """All that the commands export."""
    tasks = [each["task"] for each in printed(project, "task", "list", "--all")["tasks"]]
    return {
        "tasks": {task: printed(project, "task", "export", task) for task in tasks},
        "memories": {each["id"]: each for each in printed(project, "memory", "export")["memories"]},
    }


def store_release(project, folder):
    """The store as SQL, the files that it speaks of, and what this release reads from it."""
    expected = contents(project)
    with closing(sqlite3.connect(":memory:")) as db, closing(sqlite3.connect(Store(project.root).file)) as live:
        live.backup(db)
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            shared_only = table in ("sightings", "queries")
            assert shared_only or db.execute(f"SELECT * FROM {table}").fetchone(), (
                f"Make play_tasks fill the table {table}."
            )
        sql = "\n".join((*db.iterdump(), f"PRAGMA user_version = {FORMAT};\n"))
    # Compressed output holds tracebacks, and so paths.
    sql = re.sub(r"\bX'(78[0-9A-F]+)'", lambda blob: f"X'{_portable_blob(blob[1], project)}'", sql)
    texts = {
        "tasks.sql": sql,
        "files.json": json.dumps({path: (project.root / path).read_text() for path in _files(project)}, indent=1),
        "expected.json": json.dumps(expected, indent=1),
    }
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(_portable(text, project).rstrip("\n") + "\n", "utf-8", newline="\n")


def restore(folder, project):
    """Give the project that stored release's task store."""
    file = Store(project.root).file
    file.parent.mkdir(parents=True)
    sql = (folder / "tasks.sql").read_text("utf-8")
    with closing(sqlite3.connect(file)) as db:
        db.executescript(sql.replace(ROOT, project.root.as_posix().replace("'", "''")))


def _files(project):
    return project.git("ls-files").splitlines()


def _portable(text, project):
    text = text.replace(str(project.root), ROOT).replace(PYTHON, "python")
    for place in (str(project.root.parent), sys.prefix, str(Path(__file__).parents[2])):
        assert place not in text, f"{place} would be stored."
    return text


def _portable_blob(digits, project):
    text = zlib.decompress(bytes.fromhex(digits)).decode()
    return zlib.compress(_portable(text, project).encode()).hex().upper()
