"""A note is kept or refused, whatever happens to the state folder, and `doctor` tells a damaged store."""

import shutil

import pytest

from support.quick import cli
from waypost import Draft
from waypost.access.paths import find_root
from waypost.model.errors import Invalid, WaypostError


@pytest.mark.parametrize("level", [0, 2])
def test_a_note_for_a_task_whose_store_was_deleted_is_refused_and_new_tasks_are_kept(repo, level):
    project = repo({"a.py": "a = 1\n"}, git=False)
    task = project.workspace.start_task("Why?", kind="question").task
    shutil.rmtree(project.workspace.store.file.parents[level])
    with pytest.raises(WaypostError):
        project.workspace.record_note(task, [Draft("next", "Read a.py")])
    task = project.workspace.start_task("Why again?", kind="question").task
    project.workspace.record_note(task, [Draft("next", "Read a.py")])
    project.close()
    assert "Read a.py" in project.workspace.start_task(task=task).text


def test_a_note_goes_into_a_store_that_was_restored_under_a_live_server(repo, tmp_path):
    project = repo({"a.py": "a = 1\n"}, git=False)
    task, folder = project.workspace.start_task("Why?", kind="question").task, project.workspace.store.file.parent
    shutil.copytree(folder, tmp_path / "backup")
    shutil.rmtree(folder)
    shutil.copytree(tmp_path / "backup", folder)
    project.workspace.record_note(task, [Draft("next", "Read a.py")])
    project.close()
    assert "Read a.py" in project.workspace.start_task(task=task).text


def test_a_write_during_which_the_store_goes_is_refused(repo):
    store = repo({}, git=False).workspace.store
    with pytest.raises(WaypostError, match="removed"), store.writing():
        shutil.rmtree(store.file.parent)


def damaged(repo, start):
    project = repo({"a.py": "a = 1\n"}, git=False)
    project.workspace.start_task("Why?", kind="question")
    file = project.workspace.store.file
    assert project.workspace.store.problem() == ""
    project.close()
    data = file.read_bytes()
    file.write_bytes(data[:start] + b"\xff" * 4096 + data[start + 4096 :])
    return project


@pytest.mark.parametrize("start", [0, 8192, -8192])
def test_damage_anywhere_in_the_store_is_a_problem_with_a_next_step(repo, start):
    assert "move it aside" in damaged(repo, start).workspace.store.problem()


@pytest.mark.process
def test_doctor_reports_a_damaged_store(repo):
    done = cli(damaged(repo, 0), "doctor")
    assert done.returncode == 1 and "problem: The task store is damaged" in done.stdout


def test_a_variable_that_the_client_did_not_expand_means_the_working_folder(repo, monkeypatch):
    project = repo({"api/a.py": "a = 1\n"}, git=False)
    monkeypatch.chdir(project.root)
    for variable in ("${workspaceFolder}", "${workspaceRoot}/", "${CLAUDE_PROJECT_DIR:-.}", "$PWD", "%CD%"):
        assert find_root(variable) == project.root
    assert find_root("${workspaceFolder}/api") == project.root / "api"
    with pytest.raises(Invalid, match="does not exist"):
        find_root("${BILLING}")
