"""The block in an instruction file, and the skill."""

import json
import os
import random
import re
from pathlib import Path

import pytest
import yaml

from waypost.cli.install.block import BLOCK
from waypost.cli.install.guidance import SKILL
from waypost.render.tokens import count_tokens

TEXT = "# Café\n\nUse tabs.\n"
posix_only = pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")


def with_block(root):
    files = (each for each in root.rglob("*") if each.is_file() and not each.is_symlink())
    return sorted(each.relative_to(root).as_posix() for each in files if BLOCK.encode() in each.read_bytes())


def test_the_block_is_small_and_the_skill_names_only_what_the_tools_have():
    assert count_tokens(BLOCK) <= 80
    assert yaml.safe_load(SKILL.split("---\n")[1])["name"] == "waypost"
    tools = "".join(each.read_text() for each in (Path(__file__).parents[2] / "tools").glob("*.json"))
    names = re.findall(r"`([a-z]+_[a-z]+)`|`([a-z]+)=", BLOCK + SKILL)
    assert {name for pair in names for name in pair if name and f'"{name}"' not in tools} <= {"ask_user"}


@pytest.mark.parametrize(
    ("client", "files", "expected"),
    [
        ("claude-code", {"CLAUDE.md": TEXT, "AGENTS.md": TEXT}, "CLAUDE.md"),
        ("claude-code", {".claude/CLAUDE.md": TEXT}, ".claude/CLAUDE.md"),
        ("claude-code", {"AGENTS.md": TEXT}, "AGENTS.md"),
        ("claude-code", {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": TEXT}, "AGENTS.md"),
        ("claude-code", {"CLAUDE.md": "AGENTS.md", "AGENTS.md": TEXT}, "AGENTS.md"),
        ("codex", {"AGENTS.md": TEXT, "AGENTS.override.md": ""}, "AGENTS.override.md"),
        ("gemini", {"AGENTS.md": TEXT}, "GEMINI.md"),
        ("gemini", {".gemini/settings.json": json.dumps({"context": {"fileName": ["AGENTS.md"]}})}, "AGENTS.md"),
        ("opencode", {"CLAUDE.md": TEXT}, "CLAUDE.md"),
        ("zed", {".rules": TEXT, "AGENTS.md": TEXT}, ".rules"),
        ("zed", {".clinerules/a.md": TEXT}, "AGENTS.md"),
    ],
)
def test_the_block_goes_into_the_file_that_the_client_reads(client, files, expected, install, root):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    install(client)
    assert with_block(root) == [expected]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_remove_gives_back_the_users_bytes(encoding, install, root):
    file, chance = root / "AGENTS.md", random.Random(encoding)
    for size in range(8):
        content = "".join(chance.choices(["é", "\n", "\r\n", " ", "```\n"], k=size)).encode(encoding)
        file.write_bytes(content)
        install("vscode")
        assert file.read_bytes().startswith(content)
        assert "search_domain" in file.read_text(encoding=encoding)
        install("vscode", "--remove")
        assert file.read_bytes() == content


def test_an_old_block_is_renewed_in_place_and_text_after_it_stays(install, root):
    file = root / "AGENTS.md"
    file.write_text("One.\n\n<!-- waypost -->\nOld.\n<!-- /waypost -->\n\nTwo.\n")
    install("vscode")
    assert file.read_text() == f"One.\n\n{BLOCK}\n\nTwo.\n"
    install("vscode", "--remove")
    assert file.read_text() == "One.\n\nTwo.\n"


def test_a_mark_with_no_partner_changes_nothing(install, root):
    (root / "AGENTS.md").write_text("<!-- waypost -->\nMine.\n")
    assert "without its partner" in install.refused("vscode")
    assert sorted(each.name for each in root.iterdir()) == [".git", "AGENTS.md"]
    assert [Path(each["path"]).name for each in install("vscode", "--no-instructions")["files"]] == ["mcp.json"]


def test_what_two_clients_share_goes_with_the_last_of_them(install, root):
    install("codex")
    install("cursor")
    install("codex", "--remove")
    assert with_block(root) == ["AGENTS.md"]
    assert (root / ".agents/skills/waypost/SKILL.md").read_text() == SKILL
    install("cursor", "--remove")
    assert not (root / "AGENTS.md").exists()
    assert not (root / ".agents").exists()


def test_remove_finds_the_block_after_the_client_has_got_another_file(install, root):
    install("claude-code")
    (root / "CLAUDE.md").write_text("Mine.\n")
    install("claude-code", "--remove")
    assert not with_block(root)


@posix_only
def test_a_link_is_kept_and_one_out_of_the_repository_is_refused(install, root, home):
    (root / "AGENTS.md").write_text("Ours.\n")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    install("claude-code")
    assert with_block(root) == ["AGENTS.md"]
    install("claude-code", "--remove")
    assert (root / "CLAUDE.md").is_symlink()
    assert (root / "CLAUDE.md").read_text() == "Ours.\n"
    (root / "GEMINI.md").symlink_to(home / "notes")
    assert "out of the repository" in install.refused("gemini")


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"Use tabs.\n\n{BLOCK}\n", "GEMINI.md": f"{BLOCK}\n"},
        {"CLAUDE.md": f"@notes.md\n\n{BLOCK}\n", "notes.md": "Use tabs.\n"},
        {"notes.md": f"# Style\n\nUse tabs.\n\n{BLOCK}\n", "waypost.yaml": "constitution: notes.md#style\n"},
    ],
)
def test_the_block_is_not_sent_back_as_a_rule(files, repo):
    said = repo({"pay.py": "def refund():\n    pass\n", **files}).cli("read", "pay.py").stdout
    assert "Use tabs." in said
    assert said.count("<rule") == 1
    assert "search_domain" not in said
