"""What a team commits works for the team."""

import json
import os
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True, check=True).stdout


def test_files_that_git_ignores_are_named_with_a_command_that_adds_them(install, root):
    git(root, "init")
    (root / ".gitignore").write_text(".mcp.json\n.claude/skills/\nCLAUDE.local.md\n")
    (root / "CLAUDE.local.md").write_text("Mine alone.\n")
    steps = "\n".join(install("claude-code")["steps"])
    assert "Commit the change" not in steps
    assert "Git ignores .mcp.json, .claude/skills/waypost/SKILL.md," in steps
    git(root, *shlex.split(steps.partition("`git ")[2].partition("`")[0]))
    assert "Commit the change" in "\n".join(install("claude-code")["steps"])


def test_codex_requires_the_server_only_in_the_users_own_file(install, root, home):
    shared = root / ".codex/config.toml"
    shared.parent.mkdir()
    shared.write_text('[mcp_servers.waypost]\ncommand = "waypost"\nargs = ["serve"]\nrequired = true\n')
    install("codex")
    assert "required" not in shared.read_text()
    assert tomllib.loads(shared.read_text())["mcp_optional_startup_grace_ms"] > 0
    install("codex", "--user")
    own = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["waypost"]
    assert (own["required"], own["startup_timeout_sec"]) == (True, 60)


def test_no_published_snippet_requires_the_server():
    snippets = list((Path(__file__).parents[2] / "config").rglob("*.toml"))
    assert snippets
    assert not any("required" in tomllib.loads(each.read_text())["mcp_servers"]["waypost"] for each in snippets)


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
@pytest.mark.parametrize(("client", "file"), [("gemini", ".gemini"), ("claude-code", ".claude")])
def test_a_hook_succeeds_for_a_teammate_with_no_waypost(client, file, install, root):
    install(client, "--stop-hook")
    events = json.loads((root / file / "settings.json").read_text())["hooks"]
    commands = {each.get("command") for groups in events.values() for group in groups for each in group["hooks"]}
    runs = [subprocess.run(["/bin/sh", "-c", each], env={"PATH": str(root)}, check=False) for each in commands - {None}]
    assert {run.returncode for run in runs} == {0}


def test_gemini_is_asked_for_the_tokens_beside_the_users_own_variables(install, root):
    file = root / ".gemini/settings.json"
    file.parent.mkdir()
    file.write_text(json.dumps({"mcpServers": {"waypost": {"env": {"GH_TOKEN": "$WORK_TOKEN"}}}}))
    install("gemini")
    given = json.loads(file.read_text())["mcpServers"]["waypost"]["env"]
    assert (given["GH_TOKEN"], given["JIRA_API_TOKEN"]) == ("$WORK_TOKEN", "$JIRA_API_TOKEN")
    front = yaml.safe_load((root / ".gemini/agents/waypost-worker.md").read_text().split("---\n")[1])
    assert front["mcp_servers"]["waypost-worker"]["env"]["GH_TOKEN"] == "$GH_TOKEN"


def test_the_limit_of_the_users_entry_in_vscode_is_told(install):
    assert "no folder or with several" in install("vscode", "--user")["steps"][-1]
