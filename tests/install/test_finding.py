"""`waypost install` with no client."""

import json
import os
import sys
import sysconfig

import pytest

from waypost.cli.install import choice
from waypost.cli.main import main


@pytest.fixture(autouse=True)
def bare_path(tmp_path, monkeypatch):
    """No client of whoever runs the tests is found."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def test_clients_are_found_by_their_folders_and_programs(install, home, monkeypatch):
    for folder in (".codex", ".codeium/windsurf"):
        (home / folder).mkdir(parents=True)
    monkeypatch.setattr(choice.shutil, "which", lambda name: name if name == "gemini" else None)
    told = install("--dry-run")
    assert told["clients"] == ["codex", "gemini"]
    assert "`waypost install windsurf`" in told["steps"][-1]


def test_with_none_found_it_names_the_choices(install, root):
    assert "Found no client on this machine. Run `waypost install CLIENT` with one of: claude" in install.refused()


def test_on_a_terminal_it_says_what_it_will_write_and_takes_no_for_an_answer(root, home, capsys, monkeypatch):
    (home / ".codex").mkdir()
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "n")
    assert main(["install"]) == 1
    assert f"Will create {root / 'AGENTS.md'}" in capsys.readouterr().out
    assert [each.name for each in root.iterdir()] == [".git"]


def test_a_server_that_cannot_start_fails_the_round_trip_and_remove_takes_out_every_client(root, home, capsys):
    for folder in (".claude", ".codex", ".gemini"):
        (home / folder).mkdir()
    assert main(["install"]) == 1
    assert capsys.readouterr().out.endswith("Round trip failed: `waypost` is not on your PATH.\n")
    assert main(["install", "--remove"]) == 0
    assert [each.name for each in root.iterdir()] == [".git"]
    assert sorted(each.name for each in home.iterdir()) == [".claude", ".codex", ".gemini"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_a_server_that_dies_is_quoted(root, home, tmp_path, capsys):
    (home / ".codex").mkdir()
    (tmp_path / "bin/waypost").write_text("#!/bin/sh\necho No module named mcp >&2\n")
    (tmp_path / "bin/waypost").chmod(0o755)
    assert main(["install", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["round_trip"]["outcome"].endswith("No module named mcp")


@pytest.mark.process
@pytest.mark.parametrize("place", [(), ("--user",)], ids=["project", "user"])
def test_it_ends_with_an_answer_from_the_server(place, install, root, home, monkeypatch):
    (home / ".codex").mkdir()
    (root / "pay.py").write_text("def refund():\n    pass\n")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert "offered 8 tools and returned the map" in install(*place)["round_trip"]["outcome"]
