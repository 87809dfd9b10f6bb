"""The hooks that `waypost install` adds, leaves and takes out."""

import json

import pytest

FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


def hooks_in(file):
    events = json.loads(file.read_text()).get("hooks", {}) if file.exists() else {}
    hooks = (each for groups in events.values() for group in groups for each in group.get("hooks", [group]))
    return {each.get("command", "").removesuffix("; exit 0") or each["tool"] for each in hooks}


@pytest.mark.parametrize("client", FILES)
def test_no_hooks_leaves_them_out_and_takes_them_out(client, install, root):
    assert "keep" not in {each["action"] for each in install(client, "--no-hooks")["files"]}
    assert not hooks_in(root / FILES[client])
    install(client)
    assert hooks_in(root / FILES[client]) & {"hook", "waypost hook watch"}
    install(client, "--no-hooks")
    assert not hooks_in(root / FILES[client])


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_the_stop_hook_comes_only_on_request_and_remove_spares_the_users_own(client, install, root):
    file = root / FILES[client]
    file.parent.mkdir()
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}))
    install(client)
    assert "waypost hook stop" not in hooks_in(file)
    install(client, "--stop-hook")
    install(client)
    assert {"say done", "waypost hook stop"} < hooks_in(file)
    install(client, "--remove")
    assert hooks_in(file) == {"say done"}


def test_a_client_with_no_stop_event_refuses_the_option(install):
    assert "only for claude-code, codex, gemini" in install.refused("vscode", "--stop-hook")
