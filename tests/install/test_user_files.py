"""Whatever the user wrote in a settings file, and however it was saved, stays as it was."""

import codecs
import json
import os
import stat
import tomllib

import pytest

from waypost.cli.install.files import UserFile
from waypost.model import jsonc
from waypost.model.errors import Stale

JSONC = """\
// The team's servers
{
\t"servers": {
\t\t/* café */
\t\t"docs": {"url": "https://example.com/mcp"} // read-only
\t},
\t"inputs": [],
}
"""
TOML = """\
# The team's settings
model = "large"  # café

[mcp_servers.docs]
url = "https://example.com/mcp"

# About the sandbox
[sandbox]
network = false
"""
FILES = {"vscode": (".vscode/mcp.json", JSONC), "codex": (".codex/config.toml", TOML)}
SAVED = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "code page": lambda text: text.encode("cp1252"),
}
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and links need a privilege")


def place(root, path, content):
    file = root / path
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def test_an_entry_follows_the_last_one_and_its_comment_in_the_files_own_indent(install, root):
    file = place(root, *FILES["vscode"])
    install("vscode")
    assert file.read_text(encoding="utf-8") == JSONC.replace(
        "} // read-only\n",
        '}, // read-only\n\t\t"waypost": {\n\t\t\t"command": "waypost",\n'
        '\t\t\t"args": ["serve", "${workspaceFolder}"],\n\t\t\t"type": "stdio"\n\t\t}\n',
    )


@pytest.mark.parametrize("client", FILES)
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_is_saved_again_as_it_was_saved_and_remove_restores_each_byte(client, save, install, root):
    path, text = FILES[client]
    file = place(root, path, text)
    install(client)
    expected = save(file.read_text(encoding="utf-8"))
    file.write_bytes(save(text))
    install(client)
    assert file.read_bytes() == expected != save(text)
    install(client, "--remove")
    assert file.read_bytes() == save(text)


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { url = "u" } }  # inline\n',
        'mcp_servers.docs.url = "u"  # dotted\n',
        '[mcp_servers]\ndocs = { url = "u" }  # in a table\n',
        '[mcp_servers.docs]\nurl = "u"  # and no last line end',
        '[mcp_servers.docs]\nurl = "u"  # mixed\r\n[other]\n[mcp_servers.db]\nurl = "v"\n',
        '[mcp_servers.docs]\nurl = "u"\n[mcp_servers.waypost]\ncommand = "old"\n\n# next\n[other]\n',
        '[mcp_servers.waypost]\ncommand = "old"\n[mcp_servers.waypost.env]\nA = "b"\n# next\n[mcp_servers.docs]\n',
        '[mcp_servers.waypost]\n# next\n[mcp_servers.docs]\nurl = "u"\n[mcp_servers.waypost.env]\nA = "b"\n# last\n',
        '[mcp_servers.waypost.tools.read_locator]\nenabled = true\n# next\n[mcp_servers.docs]\nurl = "u"\n',
        '[mcp_servers]\nwaypost = { command = "old" }\n# next\ndocs = { url = "u" }\n',
        '[mcp_servers]\nwaypost.command = "old"\n# next\ndocs.url = "u"\n',
        '[mcp_servers."waypost"]  # ours\ncommand = "old"\n[mcp_servers.docs]\nx = """\n[mcp_servers.waypost]\n"""\n',
    ],
)
def test_every_spelling_of_a_toml_table_keeps_its_neighbours_and_comments(text, install, root):
    file = place(root, ".codex/config.toml", text)
    others = tomllib.loads(text)
    others["mcp_servers"].pop("waypost", None)
    comments = [line[line.index("#") :] for line in text.splitlines() if "#" in line and "# ours" not in line]
    install("codex")
    entry = tomllib.loads(file.read_text())["mcp_servers"]["waypost"]
    assert (entry["command"], entry["args"], entry["default_tools_approval_mode"]) == ("waypost", ["serve"], "approve")
    install("codex", "--remove")
    assert tomllib.loads(file.read_text()) == others
    assert all(comment in file.read_text() for comment in comments)


@pytest.mark.parametrize("text", ["", "\n", "// later", "{}", "{ /* later */ }", '{"mcpServers": {\n// later\n}}'])
def test_a_file_with_no_settings_yet_is_filled_and_its_comment_outlives_the_entry(text, install, root):
    file = place(root, ".cursor/mcp.json", text)
    install("cursor")
    assert jsonc.loads(file.read_text())["mcpServers"]["waypost"]["command"] == "waypost"
    install("cursor", "--remove")
    assert "later" in file.read_text() if "later" in text else file.read_text() == text


def test_the_permission_joins_the_users_own(install, root):
    text = json.dumps({"permissions": {"allow": ["Bash(ls)"], "deny": []}}, indent=4)
    file = place(root, ".claude/settings.json", text)
    install("claude-code")
    allowed = ["Bash(ls)", "mcp__waypost", "mcp__waypost-worker"]
    assert json.loads(file.read_text())["permissions"] == {"allow": allowed, "deny": []}
    install("claude-code", "--remove")
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("vscode", '{\n  "servers": {\n    "a": {}\n    "b": {}', "expected `,` or `}` (at line 4, column 5)"),
        ("vscode", '{"servers": {', "line 1, column 14"),
        ("vscode", '{"path": "C:\\Users"}', "each backslash doubled"),
        ("vscode", "{'servers': {}}", "a key in double quotes"),
        ("vscode", "{} {}", "the end of the file"),
        ("vscode", "{} /* open", "the end of the file"),
        ("vscode", "[]", "its top level is not a table"),
        ("vscode", '{"servers": []}', "`servers` is not a table"),
        ("vscode", '{"servers": {"waypost": {"args": "serve"}}}', "`servers.waypost.args` is not a list"),
        pytest.param("vscode", "[" * 100_000, "nested too deeply", id="deep"),
        ("vscode", codecs.BOM_UTF16_LE + b"{", "UTF-8"),
        ("codex", "model = 1\nmodel = 2\n", "line 2"),
        ("codex", "[[mcp_servers]]\n", "`mcp_servers` is not a table"),
    ],
)
def test_a_file_that_cannot_be_understood_is_named_and_left_alone(client, content, cause, install, root):
    file = place(root, FILES[client][0], content)
    before = file.read_bytes()
    said = install.refused(client)
    assert cause in said
    assert str(file) in said
    assert file.read_bytes() == before


def test_one_bad_file_keeps_the_others_from_being_written(install, root):
    place(root, ".claude/settings.json", "{oops")
    assert "settings.json" in install.refused("claude-code")
    assert not (root / ".mcp.json").exists()


def test_a_folder_in_the_files_place_and_a_file_in_the_folders_are_reported(install, root):
    (root / ".mcp.json").mkdir()
    assert "not a regular file" in install.refused("claude-code")
    (root / ".codex").touch()
    assert ".codex" in install.refused("codex")


def test_a_read_only_file_is_not_replaced(install, root):
    file = place(root, *FILES["codex"])
    file.chmod(0o444)
    assert "read-only" in install.refused("codex")
    assert file.read_text(encoding="utf-8") == TOML


def test_a_write_that_fails_half_way_leaves_the_old_file_and_no_draft(install, root, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    file = place(root, *FILES["codex"])
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in install.refused("codex")
    assert list(file.parent.iterdir()) == [file]
    assert file.read_text(encoding="utf-8") == TOML


def test_what_the_client_wrote_meanwhile_is_not_lost(root):
    file = UserFile.read(place(root, "state.json", "{}"))
    file.path.write_text('{"new": 1}')
    with pytest.raises(Stale):
        file.replace("{ }", private=False)
    assert file.path.read_text() == '{"new": 1}'


@posix_only
def test_a_link_stays_a_link_and_its_target_keeps_its_mode(install, root, home):
    target = place(home, "dotfiles/mcp.json", "{}\n")
    target.chmod(0o640)
    (root / ".mcp.json").symlink_to(target)
    install("claude-code")
    assert "waypost" in target.read_text()
    install("claude-code", "--remove")
    assert (root / ".mcp.json").is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("{}\n", 0o640)


@posix_only
def test_a_new_file_of_the_users_is_private(install, home):
    install("claude-code", "--user")
    assert stat.S_IMODE((home / ".claude.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("client", "path", "content", "remedies"),
    [
        ("claude-code", ".mcp.json", "// note\n{}", ["take out its comments and trailing commas."]),
        ("claude-code", ".mcp.json", "{}".encode("utf-8-sig"), []),
        ("gemini", ".gemini/settings.json", "// note\n{}", []),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-8-sig"), ["save it as UTF-8 with no byte order mark."]),
        ("codex", ".codex/config.toml", "".encode("utf-16"), ["save it as UTF-8."]),
    ],
)
def test_the_user_is_told_when_the_client_itself_cannot_read_the_file(client, path, content, remedies, install, root):
    place(root, path, content)
    steps = install(client)["steps"]
    assert [step.partition("as it is: ")[2] for step in steps if "cannot read" in step] == remedies
