"""`--remove` takes out the folders that `install` made, and no folder or file of the user's, however empty."""

import os
import random
import shutil

import pytest

CLIENTS = ("claude-code", "codex", "gemini", "copilot", "zed")
FOLDERS = (".claude", ".claude/agents", ".claude/skills", ".agents", ".codex", ".github", ".config", ".config/zed")
BLANKS = {
    ".mcp.json": '{"mcpServers": {}}\n',
    ".claude/settings.json": '{"permissions": {"allow": []}}',
    ".codex/config.toml": "",
    ".codex/hooks.json": "{\r\n}\r\n",
    "AGENTS.md": "",
}


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("seed", range(8))
def test_installs_and_removals_in_any_order_give_back_the_same_tree(seed, install, root, home):
    draw = random.Random(seed)
    top, place = (home, ["--user"]) if seed % 2 else (root, [])
    for name in draw.sample(FOLDERS, 3):
        (top / name).mkdir(parents=True, exist_ok=True)
    for name in draw.sample(list(BLANKS), 2):
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_bytes(BLANKS[name].encode())
    before, clients = tree(top), draw.sample(CLIENTS, 3)
    for client in clients:
        install(client, *place)
    for client in draw.sample(clients, 3):
        install(client, *place, "--remove")
    assert tree(top) == before


def test_what_the_user_has_put_in_a_new_folder_keeps_it(install, root):
    install("claude-code")
    (root / ".claude/agents/mine.md").write_text("Mine.\n")
    install("claude-code", "--remove")
    assert list(tree(root / ".claude")) == [root / ".claude/agents", root / ".claude/agents/mine.md"]


def test_a_folder_that_was_the_users_and_then_was_deleted_is_no_longer_theirs(install, root):
    (root / ".codex").mkdir()
    install("codex")
    shutil.rmtree(root / ".codex")
    install("codex")
    install("codex", "--remove")
    assert not (root / ".codex").exists()


def test_a_folder_with_no_git_outlives_its_last_file(install, tmp_path):
    (tmp_path / "notes").mkdir()
    install("cursor", "--root", str(tmp_path / "notes"))
    install("cursor", "--root", str(tmp_path / "notes"), "--remove")
    assert list((tmp_path / "notes").iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_linked_folder_and_its_target_stay(install, home, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    (home / ".claude").symlink_to(tmp_path / "dotfiles")
    install("claude-code", "--user")
    install("claude-code", "--user", "--remove")
    assert list((home / ".claude").iterdir()) == []
