"""A home folder of the test's own, so that no real package cache is read."""

import pytest

_VARIABLES = "CARGO_HOME GOMODCACHE GOPATH GOENV VIRTUAL_ENV UV_PROJECT_ENVIRONMENT WORKON_HOME PNPM_HOME"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = (tmp_path / "home").resolve()
    folder.mkdir()
    for variable in _VARIABLES.split():
        monkeypatch.delenv(variable, raising=False)
    for variable in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "POETRY_VIRTUALENVS_PATH"):
        monkeypatch.setenv(variable, str(folder))
    return folder
