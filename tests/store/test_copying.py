"""A store is copied whole, and an address never shows its password."""

import json
from pathlib import Path

import pytest

from support.quick import cli
from support.stored import contents, restore
from waypost import Draft
from waypost.tasks.store import retention
from waypost.tasks.store.copying import tables
from waypost.tasks.store.database import Store

RELEASE = Path(__file__).parent.parent / "compat" / "format-1"


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.setattr(retention, "MAX_AGE", float("inf"))
    project = repo(json.loads((RELEASE / "files.json").read_text("utf-8")))
    restore(RELEASE, project)
    return project


def rows_at(project, address):
    store = Store(project.root, address)
    try:
        return [store.rows(f"SELECT {', '.join(each.columns)} FROM {each.name} ORDER BY rowid") for each in tables()]
    finally:
        store.close()


def test_a_released_store_goes_there_and_back_whole_and_its_task_goes_on(project, address, tmp_path, monkeypatch):
    before, back = contents(project), str(tmp_path / "back.db")
    assert "3 tasks" in cli(project, "store", "copy", "local", address).stdout
    assert json.loads(cli(project, "store", "copy", address, back, "--json").stdout)["rows"]["tokens"] == 1
    assert rows_at(project, "local") == rows_at(project, address) == rows_at(project, f"sqlite://{back}")

    monkeypatch.setenv("WAYPOST_STORE", address)
    assert contents(project) == before
    last_run = project.workspace.store.rows("SELECT max(id) FROM runs")[0][0]
    assert f"run:{last_run + 1} passed" in cli(project, "run", "--", "git", "status").stderr
    task = project.workspace.start_task(task="last").task
    assert project.workspace.record_note(task, [Draft("next", "A NUL: \0")]).ids == ("n4",)
    assert project.workspace.check_stop(task, close=True).verdict == "closed"


def test_nothing_is_copied_from_an_empty_store_or_into_one_in_use(project, address):
    assert "holds nothing" in cli(project, "store", "copy", address, "local").stderr
    assert cli(project, "store", "copy", "local", address).returncode == 0
    before = rows_at(project, address)
    for source in ("local", address):
        assert "in use" in cli(project, "store", "copy", source, address).stderr
    assert rows_at(project, address) == before


@pytest.mark.parametrize(
    "address",
    [
        "mysql://ana:hunter2@localhost/db",
        "postgresql:/ana:hunter2@localhost/db",
        "host=localhost password=hunter2",
        "ana:hunter2@localhost/db",
        "postgresql://ana:a@hunter2@localhost/db",
        "postgresql://ana:1/hunter2@localhost/db",
        "postgresql://ana:%zzhunter2@localhost/db",
        "postgresql://ana:hunter2@[::1/db",
        "postgresql://ana:hunter2@/db?nonsense=1",
        "postgresql://ana:hunter2@/db?host={folder}",
        "postgresql:///db?host={folder}&password=hunter2",
    ],
)
def test_a_bad_address_is_an_error_without_its_password(project, address, tmp_path, monkeypatch):
    address = address.format(folder=tmp_path)
    copied = cli(project, "store", "copy", "local", address)
    monkeypatch.setenv("WAYPOST_STORE", address)
    for done in (copied, cli(project, "token", "list", "--json")):
        assert done.returncode == 2
        assert "hunter2" not in done.stdout + done.stderr
    assert "not recorded" in cli(project, "run", "--", "git", "status").stderr


@pytest.mark.parametrize("command", [("store",), ("token", "list", "--store"), ("serve", "--http", ":0")])
def test_a_misplaced_url_is_not_quoted_with_its_password(repo, command):
    done = repo({}, git=False).cli(*command, "postgresql://ana:hunter2@/db?password=hunter2")
    assert done.returncode == 2 and "hunter2" not in done.stderr
