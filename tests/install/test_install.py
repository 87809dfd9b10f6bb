"""`waypost install` registers the server with each client, and takes it out again."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from waypost.cli.install.clients import client_names
from waypost.cli.main import main

SNIPPETS = Path(__file__).parents[2] / "config" / "clients"
PROJECT_FILES = {
    "claude-code": ".mcp.json",
    "codex": ".codex/config.toml",
    "copilot": ".github/mcp.json",
    "cursor": ".cursor/mcp.json",
    "gemini": ".gemini/settings.json",
    "opencode": "opencode.json",
    "vscode": ".vscode/mcp.json",
    "zed": ".zed/settings.json",
}
every_client = pytest.mark.parametrize("client", client_names())
both_places = pytest.mark.parametrize("place", [(), ("--user",)], ids=["project", "user"])


def files_below(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def entry_in(path):
    path = Path(path)
    values = (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text(encoding="utf-8"))
    entry = next(each for each in values.values() if isinstance(each, dict))["waypost"]
    if isinstance(entry["command"], list):
        return entry | {"command": entry["command"][0], "args": entry["command"][1:]}
    return entry


@pytest.mark.parametrize("client", PROJECT_FILES)
def test_a_project_gets_the_published_snippet_and_no_path_of_this_machine(client, install, root, home):
    install(client, "--no-instructions")
    (snippet,) = SNIPPETS.glob(f"{client}.*")
    assert (root / PROJECT_FILES[client]).read_text() == snippet.read_text()
    assert entry_in(snippet)["command"] == "waypost"
    assert not any(b"/" in content or b"\\" in content for content in files_below(root).values())
    assert not files_below(home)


def test_the_desktop_snippet_differs_from_an_install_only_in_its_paths(install, root, monkeypatch):
    monkeypatch.delenv("WAYPOST_HOME")
    snippet = entry_in(SNIPPETS / "claude-desktop.json")
    written = entry_in(install("claude-desktop")["files"][0]["path"])
    assert written == snippet | {"command": sys.executable, "args": [*snippet["args"][:-1], str(root)]}


@every_client
@both_places
def test_a_second_install_changes_nothing(client, place, install, root, home):
    install(client, *place)
    before = files_below(root, home)
    assert {file["action"] for file in install(client, *place)["files"]} == {"keep"}
    assert files_below(root, home) == before


@every_client
@both_places
def test_remove_leaves_no_file_or_folder_that_install_made(client, place, install, root, home):
    install(client, *place)
    assert {file["action"] for file in install(client, *place, "--remove")["files"]} == {"delete"}
    assert [*root.rglob("*"), *home.rglob("*")] == [root / ".git"]
    assert {file["action"] for file in install(client, *place, "--remove")["files"]} == {"keep"}


@every_client
def test_a_dry_run_tells_what_the_real_run_does_and_writes_nothing(client, install, root, home):
    told = install(client, "--dry-run")
    assert not files_below(root, home)
    assert install(client)["files"] == told["files"]
    before = files_below(root, home)
    install(client, "--remove", "--dry-run")
    assert files_below(root, home) == before


@every_client
def test_the_users_own_entry_starts_waypost_and_not_a_namesake_in_the_repository(client, install, root):
    entry = entry_in(install(client, "--user")["files"][0]["path"])
    assert not files_below(root)
    (root / "waypost.py").write_text("raise SystemExit('the wrong one')")
    launcher = [entry["command"], *entry["args"][: entry["args"].index("serve")]]
    assert Path(launcher[0]).is_absolute()
    assert "install" in subprocess.run([*launcher, "--help"], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("client", "system", "expected"),
    [
        ("claude-code", "linux", [".claude.json", ".claude/settings.json", ".claude/agents/waypost-worker.md"]),
        ("codex", "linux", [".codex/config.toml", ".codex/hooks.json"]),
        ("cursor", "linux", [".cursor/mcp.json", ".cursor/hooks.json"]),
        ("gemini", "linux", [".gemini/settings.json", ".gemini/agents/waypost-worker.md"]),
        ("cline", "linux", [".cline/data/settings/cline_mcp_settings.json"]),
        ("copilot", "linux", [".copilot/mcp-config.json"]),
        ("opencode", "darwin", [".config/opencode/opencode.json"]),
        ("windsurf", "win32", [".codeium/windsurf/mcp_config.json"]),
        ("zed", "darwin", [".config/zed/settings.json"]),
        ("zed", "win32", ["AppData/Roaming/Zed/settings.json"]),
        ("vscode", "linux", [".config/Code/User/mcp.json"]),
        ("vscode", "darwin", ["Library/Application Support/Code/User/mcp.json"]),
        ("vscode", "win32", ["AppData/Roaming/Code/User/mcp.json"]),
        ("claude-desktop", "darwin", ["Library/Application Support/Claude/claude_desktop_config.json"]),
        ("claude-desktop", "win32", ["AppData/Roaming/Claude/claude_desktop_config.json"]),
    ],
)
def test_the_users_files_are_where_the_client_looks(client, system, expected, install, home, monkeypatch):
    install(client, "--user", "--dry-run")  # Imports what it needs for the real system.
    monkeypatch.setattr(sys, "platform", system)
    files = install(client, "--user", "--dry-run", "--no-instructions")["files"]
    assert [Path(file["path"]) for file in files] == [home / path for path in expected]


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("CLINE_DIR", "moved/data/settings/cline_mcp_settings.json"),
        ("CLINE_DATA_DIR", "moved/settings/cline_mcp_settings.json"),
        ("CLINE_MCP_SETTINGS_PATH", "moved"),
    ],
)
def test_clines_file_follows_each_variable_that_moves_it(variable, expected, install, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "moved"))
    assert Path(install("cline")["files"][0]["path"]) == home / expected


def test_windsurf_gets_the_block_where_its_present_agent_reads_and_loses_both_at_remove(install, home):
    devin = home / ("AppData/Roaming/devin" if sys.platform == "win32" else ".config/devin")
    assert install("windsurf")["files"][1]["path"] == str(home / ".codeium/windsurf/memories/global_rules.md")
    devin.mkdir(parents=True)
    assert install("windsurf")["files"][1]["path"] == str(devin / "AGENTS.md")
    install("windsurf", "--remove")
    assert not files_below(home)


def test_a_packaged_claude_desktop_gets_the_file_in_its_package(install, home, monkeypatch):
    packaged = home / "AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    install("claude-desktop", "--dry-run")
    monkeypatch.setattr(sys, "platform", "win32")
    assert Path(install("claude-desktop", "--dry-run")["files"][0]["path"]).parent == packaged


def test_claude_desktop_gains_each_repository_that_it_is_installed_from(install, root, tmp_path, state_home):
    other = tmp_path.resolve() / "Bücher & co"
    other.mkdir()
    install("claude-desktop")
    install("claude-desktop", "--root", str(other))
    entry = entry_in(install("claude-desktop")["files"][0]["path"])
    assert entry["args"][-3:] == ["serve", str(root), str(other)]
    assert entry["env"] == {"WAYPOST_HOME": str(state_home)}


def test_only_what_names_a_repository_needs_one(install, home, monkeypatch):
    install("claude-desktop")
    monkeypatch.chdir(home)
    assert "--root" in install.refused("claude-code")
    assert "--root" in install.refused("claude-desktop")
    assert install("claude-desktop", "--remove")["files"][0]["action"] == "delete"
    assert install("codex", "--user")["files"][0]["action"] == "create"


def test_from_a_folder_below_the_root_the_file_goes_to_the_root(install, root, monkeypatch):
    (root / "src").mkdir()
    monkeypatch.chdir(root / "src")
    install("cursor", "--no-instructions")
    assert sorted(files_below(root)) == [root / ".cursor/hooks.json", root / ".cursor/mcp.json"]


@pytest.mark.parametrize(
    "launcher",
    [
        ["/old/venv/bin/waypost"],
        ["C:\\old\\Scripts\\waypost.exe"],
        ["/old/python", "-P", "-m", "waypost"],
        ["uvx", "--from", "waypost", "waypost"],
    ],
)
def test_an_earlier_entry_gets_a_new_launcher_and_keeps_the_users_choices(launcher, install, root):
    chosen = {"env": {"TOKEN": "x"}, "alwaysLoad": False}
    old = {"command": launcher[0], "args": [*launcher[1:], "serve", "--light"], **chosen}
    (root / ".mcp.json").write_text(json.dumps({"mcpServers": {"waypost": old}}))
    install("claude-code")
    assert (
        entry_in(root / ".mcp.json") == {"command": "waypost", "args": ["serve", "--light"], "type": "stdio"} | chosen
    )


def test_an_entry_for_a_team_server_is_not_overwritten(install, root):
    (root / ".mcp.json").write_text('{"mcpServers": {"waypost": {"type": "http", "url": "https://example.com/mcp"}}}')
    before = files_below(root)
    assert "--remove" in install.refused("claude-code")
    assert files_below(root) == before


def test_it_says_what_is_left_to_do(root, capsys, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    assert main(["install", "codex"]) == 0
    said = capsys.readouterr().out
    assert said.startswith(f"Created {root / '.codex' / 'config.toml'}\n")
    assert "trust the project" in said
    assert "`waypost` is not on your PATH" in said


def test_a_command_that_pipx_left_off_the_path_is_not_to_be_installed_again(install, root, home, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    monkeypatch.setattr(sys, "argv", [str(home / ".local/bin/waypost")])
    assert f"Add {home / '.local/bin'} to PATH" in install("codex")["steps"][-1]


def test_another_servers_credentials_are_never_printed(install, root):
    (root / ".mcp.json").write_text('{"mcpServers": {"db": {"env": {"KEY": "hunter2"}}}}')
    assert "hunter2" not in json.dumps(install("claude-code", "--dry-run"))
    (root / ".mcp.json").write_text('{"mcpServers": {"db": {"env": {"KEY": hunter2}}}}')
    assert "hunter2" not in install.refused("claude-code")
