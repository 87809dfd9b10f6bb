"""Fixtures that every suite shares: private user state, and real repositories described by a dict."""

import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

from support.project import PARSERS, Project

# Choose with --hypothesis-profile. CI runs `full`; `long` draws other examples at each run.
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.register_profile("full", max_examples=100, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=2000, derandomize=False, deadline=None, database=None, print_blob=True)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def state_home(tmp_path, tmp_path_factory, monkeypatch):
    """Asks for `tmp_path` before `monkeypatch`, so that it is removed only once `os` is no longer patched."""
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("WAYPOST_HOME", str(home))
    monkeypatch.delenv("WAYPOST_ROOT", raising=False)
    monkeypatch.delenv("WAYPOST_STORE", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


def pytest_generate_tests(metafunc):
    """With `-m postgres`, each test of tasks, workers and memory that has a repository runs on PostgreSQL too."""
    test, asked = metafunc.definition, re.search(r"(?<!not )\bpostgres\b", metafunc.config.option.markexpr)
    stores = test.path.parent.name in ("tasks", "workers", "memory") and "repo" in metafunc.fixturenames
    if asked and stores and not any(map(test.get_closest_marker, ("sqlite", "postgres", "corpora"))):
        metafunc.parametrize(
            "database", ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)], indirect=True
        )


@pytest.fixture(autouse=True)
def database(request, state_home, monkeypatch):
    if getattr(request, "param", "") == "postgres":
        monkeypatch.setenv("WAYPOST_STORE", request.getfixturevalue("cluster").new_store())


@pytest.fixture(scope="session")
def cluster():
    """A PostgreSQL cluster for the tests that are marked `postgres`."""
    from support.cluster import running_cluster

    with running_cluster() as running:
        yield running


def pytest_sessionfinish():
    PARSERS.close()


@pytest.fixture
def parsers():
    """The pool that `repo` and `opened` use. A module whose subject is those processes overrides it with None."""
    return PARSERS


@pytest.fixture
def repo(tmp_path, parsers):
    """`repo({"a.py": "..."})` is a committed git repository with those files."""
    made = []

    def make(files, *, git=True, name=None):
        made.append(Project(tmp_path / (name or f"repo{len(made) or ''}"), files, git=git, parsers=parsers))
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
