"""Fixtures that every suite shares: private user state, and real repositories described by a dict."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
# For --hypothesis-profile=long: twenty times the examples, and other ones at each run.
settings.register_profile("long", max_examples=2000, deadline=None, database=None, print_blob=True)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("WAYPOST_HOME", str(home))
    monkeypatch.delenv("WAYPOST_ROOT", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def repo(tmp_path):
    """`repo({"a.py": "..."})` is a committed git repository with those files."""
    made = []

    def make(files, *, git=True, name=None):
        made.append(Project(tmp_path / (name or f"repo{len(made) or ''}"), files, git=git))
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture(scope="session")
def corpus():
    """`corpus("django-5.2.20")` is the path of that real repository. Tests must not change it."""

    def find(name):
        path = Path(os.environ.get("WAYPOST_CORPORA", "corpora"), name)
        if not path.is_dir():
            pytest.fail(f"{path} is missing: set WAYPOST_CORPORA to the folder that holds the corpora")
        return path.resolve()

    return find
