"""No tool, argument, resource, command, flag, JSON field, config key or Python name is ever taken away."""

import inspect
import typing

from support.public_names import PROMISED, public_names
from support.stored import play_tasks
from waypost import Workspace


def test_every_promised_name_is_still_there(tmp_path):
    promised, project = set(PROMISED.read_text("utf-8").splitlines()), play_tasks(tmp_path / "till")
    try:
        assert sorted(promised - public_names(project)) == []
    finally:
        project.close()
    kinds = {name.split()[0] for name in promised}
    assert kinds >= {"tool", "resource", "prompt", "command", "json", "config", "python"}


def test_the_types_of_the_workspaces_methods_can_be_looked_up():
    methods = [each for name, each in inspect.getmembers(Workspace, inspect.isfunction) if not name.startswith("_")]
    assert all("return" in typing.get_type_hints(each) for each in methods) and Workspace.record_note in methods
