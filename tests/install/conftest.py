import json

import pytest

from waypost.cli.main import main

CLIENT_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    "CLINE_DIR",
    "CLINE_DATA_DIR",
    "CLINE_MCP_SETTINGS_PATH",
    "APPDATA",
    "LOCALAPPDATA",
)
XDG_VARIABLES = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may reach the settings of whoever runs it."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in (*CLIENT_VARIABLES, *XDG_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "shop"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def install(root, capsys):
    """`install("codex", "--user")` gives the command's result fields, and `install.refused(...)` its complaint."""

    def succeed(*arguments):
        assert main(["install", *arguments, "--json"]) == 0, capsys.readouterr()
        return json.loads(capsys.readouterr().out)

    def refused(*arguments):
        assert main(["install", *arguments]) == 2
        return capsys.readouterr().err

    succeed.refused = refused
    return succeed
