"""A reading command is answered by a server that is running for its root, and only by one that would answer alike."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.raw import command, serving
from waypost.serve import channel
from waypost.serve.host import Host

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such sockets")

FILES = {
    "pay.py": "def refund(amount):\n    return amount\n",
    ".env": "KEY=1\n",
    "waypost.yaml": "scopes:\n  pay:\n    paths: [pay.py]\n",
}
# With this, a command that does its own work fails.
NO_WORKSPACE = "import sys; sys.modules['waypost.workspace'] = None"


@pytest.fixture
def hosting():
    hosts = []

    def start(root, *others, **options):
        hosts.append(Host(root, others, **options))
        hosts[-1].warm_up()
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()


def relayed(project, *arguments, given=None):
    program = command(*arguments, before=NO_WORKSPACE)
    done = subprocess.run(program, cwd=project.root, input=given, capture_output=True, encoding="utf-8", check=False)
    return done.returncode, done.stdout, done.stderr


def read(project, locator="pay.py"):
    request = {"command": "read", "options": {"locators": [locator]}, "json": False, "explain": False}
    return channel.ask(project.root, request, lambda done, total: None)


@pytest.mark.parametrize("arguments", [("search", "refund", "--explain"), ("--json", "read", ".env")])
def test_a_command_prints_the_same_through_a_server_and_each_time(repo, hosting, arguments):
    project = repo(FILES)
    alone = project.cli(*arguments)
    hosting(project.root)
    assert (
        relayed(project, *arguments) == relayed(project, *arguments) == (alone.returncode, alone.stdout, alone.stderr)
    )


def test_a_command_sees_an_edit_and_leaves_the_conversation_alone(repo, hosting):
    project = repo(FILES)
    host = hosting(project.root)
    locator = json.loads(relayed(project, "read", "pay.py#refund", "--json")[1])["evidence"][0]["locator"]
    project.write("pay.py", "def refund():\n    pass\n")
    status, text, _ = relayed(project, "fresh", locator)
    assert status == 1 and "changed" in text
    assert host.workspace().reader().ledger.served() == []


def test_a_hook_gets_its_notice_through_a_server(repo, hosting):
    project = repo(FILES)
    hosting(project.root)

    def hook(name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(project.root), **fields}
        return relayed(project, "hook", "watch", given=json.dumps(event))

    hook("AfterTool", tool_name="read_file", tool_input={"file_path": "pay.py"}, tool_response={"llmContent": ""})
    project.write("pay.py", "def refund(amount):\n    return amount - 1\n")
    _, said, complaint = hook("BeforeAgent", prompt="Go on")
    assert "+    return amount - 1" in said and not complaint


@pytest.mark.parametrize("options", [{"scope": "pay"}, {"worker_token": ""}, {"worker_token": "wk_x"}])
def test_a_confined_server_does_not_listen(repo, hosting, options):
    project = repo(FILES)
    hosting(project.root, **options)
    assert not os.path.exists(channel.folder())


def test_a_server_with_other_folders_settings_or_version_is_not_asked(repo, hosting, monkeypatch):
    project = repo(FILES)
    hosting(project.root, repo(FILES, name="other").root)
    assert read(project) is None
    hosting(project.root)
    assert "refund" in read(project)["text"]
    with monkeypatch.context() as changed:
        changed.setenv("VIRTUAL_ENV", "/elsewhere")
        assert read(project) is None
    monkeypatch.setattr("waypost.__version__", "9")
    assert read(project) is None


def test_an_outside_source_is_left_to_the_command(repo, hosting):
    project = repo(FILES)
    hosting(project.root)
    assert read(project, "jira:PAY-1") is None


def test_a_folder_that_others_can_enter_is_not_used(repo, hosting):
    project = repo(FILES)
    hosting(project.root)
    os.chmod(channel.folder(), 0o755)
    assert read(project) is None
    hosting(project.root)
    assert len(os.listdir(channel.folder())) == 1


def test_a_silent_server_is_given_up_and_a_dead_ones_socket_removed(repo, monkeypatch):
    project = repo(FILES)
    monkeypatch.setattr(channel, "GREETING_SECONDS", 0.01)
    os.makedirs(channel.folder(), mode=0o700)
    path = Path(channel.folder(), channel.prefix_of(channel.identity(project.root)) + "0")
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(path))
        silent.listen()
        assert read(project) is None and path.exists()
    assert read(project) is None and not path.exists()


@pytest.mark.process
def test_a_real_server_answers_commands_and_takes_its_socket_with_it(repo):
    project = repo(FILES)
    with serving(project.root) as client:
        client.greet().call("search_domain", query="refund")
        assert "def refund" in relayed(project, "search", "refund")[1]
        client.process.stdin.close()
        client.process.wait(30)
    assert os.listdir(channel.folder()) == []
