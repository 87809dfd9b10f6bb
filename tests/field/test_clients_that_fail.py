"""A client may give up, die, send nonsense or come eight at a time."""

import os
import signal
import sys
from contextlib import ExitStack

import pytest

from support.indexing import PATIENCE, alive, eventually, linux_only, modules, parser_processes, python
from support.raw import HELLO, serving

pytestmark = pytest.mark.process

# A search that runs until it is cancelled, and leaves a file at each end.
ENDLESS = """
import pathlib, time
from waypost.model.call import checkpoint
from waypost.search.exact import lines
def scan(*_):
    pathlib.Path("../began").touch()
    try:
        while True:
            checkpoint()
            time.sleep(0.01)
    finally:
        pathlib.Path("../ended").touch()
lines.scan = scan
"""
NOISY = """
import os
from waypost.search.exact import lines
def scan(*arguments, real=lines.scan):
    print("from Python", flush=True)
    os.write(1, b"from a library in C\\n")
    os.system("echo from a child")
    return real(*arguments)
lines.scan = scan
"""
# The server inherits this client's pipes, so the test holds them open after the client has died.
PARENT = """
import subprocess, sys
server = subprocess.Popen([sys.executable, "-m", "waypost", "serve"])
print(server.pid, flush=True)
server.wait()
"""
LONG_BUILD = {path: text * 200 for path, text in modules(400).items()}


def test_a_long_call_holds_up_no_other_and_its_work_ends_when_it_is_cancelled(repo, tmp_path):
    with serving(repo(modules(1)).root, before=ENDLESS) as client:
        long = client.greet().begin("search_domain", query="work", mode="text")
        eventually((tmp_path / "began").exists)
        assert client.call("read_locator", locators=["pkg0/mod0.py#work0"])["evidence"]
        assert not (tmp_path / "ended").exists()
        client.notify("notifications/cancelled", requestId=long)
        eventually((tmp_path / "ended").exists)
        assert client.call("search_domain", query="work0")["hits"]
        assert "result" not in client.answers.get(long, {})


def test_a_server_ends_with_its_input_in_the_middle_of_a_call(repo, tmp_path):
    with serving(repo(modules(1)).root, before=ENDLESS) as client:
        client.greet().begin("search_domain", query="work", mode="text")
        eventually((tmp_path / "began").exists)
        client.process.stdin.close()
        assert client.process.wait(PATIENCE) == 0


@linux_only
@pytest.mark.parametrize("end", ["input", "output", "SIGTERM", "SIGINT", "SIGHUP", "SIGKILL"])
def test_however_a_server_ends_during_a_build_it_leaves_no_process(repo, end):
    with serving(repo(LONG_BUILD, git=False).root) as client:
        server = client.greet().process
        left = eventually(lambda: parser_processes(server.pid))
        if end == "input":
            server.stdin.close()
        elif end == "output":
            server.stdout.close()
            client.ask("ping")
        else:
            server.send_signal(getattr(signal, end))
        server.wait(PATIENCE)
        eventually(lambda: not any(map(alive, left)))


@linux_only
def test_a_server_follows_a_client_that_was_killed_while_its_pipes_stay_open(repo):
    with python(PARENT, cwd=repo(LONG_BUILD, git=False).root) as client:
        server = int(client.stdout.readline())
        left = {server, *eventually(lambda: parser_processes(server))}
        client.kill()
        eventually(lambda: not any(map(alive, left)))


def test_the_handshake_and_the_tool_list_do_not_wait_for_the_repository(repo):
    stuck = "import threading, waypost.workspace as w\nw.Workspace.__init__ = lambda *_, **__: threading.Event().wait()"
    with serving(repo({}, git=False).root, before=stuck) as client:
        assert client.answer(client.ask("initialize", **HELLO))["serverInfo"]["name"] == "waypost"
        assert len(client.answer(client.ask("tools/list"))["tools"]) == 8


def test_noise_from_the_server_and_nonsense_from_the_client_do_not_break_the_wire(repo):
    with serving(repo(modules(1)).root, before=NOISY) as client:
        client.greet()
        for line in (b"", b"not json", b"\xff\xfe", b"[]", b'{"id": 0}', b"[" * 100_000):
            client.write(line)
        assert client.call("search_domain", query="work0", mode="text")["total"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such locale")
def test_a_server_in_an_ascii_locale_serves_other_scripts(repo):
    project = repo({"Bücher/größe.py": "def größe():\n    return '返金'\n"})
    with serving(project.root, LC_ALL="C", PYTHONCOERCECLOCALE="0") as client:
        (hit,) = client.greet().call("search_domain", query="返金", mode="text")["hits"]
        assert hit["path"] == "Bücher/größe.py"
        assert "返金" in client.call("read_locator", locators=["Bücher/größe.py#größe"])["evidence"][0]["text"]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_git_is_not_taken_from_the_repository(repo):
    project = repo({"git": "#!/bin/sh\n: > ran\n"} | modules(1))
    (project.root / "git").chmod(0o755)
    with serving(project.root, PATH=f".{os.pathsep}{os.environ['PATH']}") as client:
        assert client.greet().call("search_domain", query="work0", mode="text")["total"] == 1
    assert not (project.root / "ran").exists()


def test_git_does_not_wait_for_the_servers_own_input(repo):
    script = "import waypost\nprint(waypost.Workspace().repos.main.git.run('hash-object', '--stdin'))"
    with python(script, cwd=repo({}).root) as child:
        assert "e69de29b" in child.stdout.readline(), "the hash of nothing, though the parent's input is open"


def test_eight_servers_share_one_repository_and_one_task(repo):
    project = repo(modules(150))
    task = project.workspace.start_task("Look at pkg0/mod0.py").task
    project.write("pkg0/mod0.py", "def edited():\n    pass\n")
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(project.root)) for _ in range(8)]
        clients = [client.greet() for client in clients]

        def from_all(tool, **arguments):
            requests = [(client, client.begin(tool, **arguments)) for client in clients]
            return [client.answer(request)["structuredContent"] for client, request in requests]

        assert [each["total"] for each in from_all("search_domain", query="def work", mode="text")] == [149] * 8
        clients.pop(0).process.kill()
        project.write("pkg1/mod1.py", "def edited():\n    pass\n")
        assert [each["total"] for each in from_all("search_domain", query="def edited", mode="text")] == [2] * 7
        noted = from_all("record_note", task=task, notes=[{"kind": "inference", "text": "So it seems"}])
        assert sorted(each["ids"][0] for each in noted) == [f"n{number}" for number in range(1, 8)]
