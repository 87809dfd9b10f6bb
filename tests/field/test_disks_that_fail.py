"""With a full disk or a state folder that cannot be written, reading goes on and no note is falsely acknowledged."""

import json
import subprocess
import sys

import pytest

from support.indexing import linux_only, modules
from support.quick import cli
from support.raw import command, serving

pytestmark = [pytest.mark.process, linux_only]

# No file may grow, as on a full disk. Pipes are not files.
FULL = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))"
# Root writes anywhere, until it gives up CAP_DAC_OVERRIDE.
OBEYS_PERMISSIONS = """
import ctypes
header, sets, libc = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)(), ctypes.CDLL(None)
assert libc.capset(header, sets) == 0
"""
NOTE = [{"kind": "inference", "text": "So it seems"}]


@pytest.fixture(params=["full", "read-only"])
def spoil(request, state_home):
    """Spoils the state folder, and returns the Python that a process must run to meet the fault."""

    def set_modes(folder, file):
        for path in (state_home, *state_home.rglob("*")):
            path.chmod(folder if path.is_dir() else file)

    def spoiled():
        if request.param == "full":
            return FULL
        set_modes(0o500, 0o400)
        return OBEYS_PERMISSIONS

    yield spoiled
    set_modes(0o700, 0o600)


@pytest.mark.parametrize("used_before", [False, True])
def test_the_light_path_works_and_a_task_is_refused_with_the_cure(repo, spoil, used_before):
    project = repo(modules(3) | {"waypost.yaml": "deny: [private]\n"})
    if used_before:
        project.search("work1")
        project.workspace.start_task("Look at pkg1/mod1.py")
        project.close()
    with serving(project.root, before=spoil()) as client:
        assert "pkg1" in client.greet().call("read_locator", locators=["."])["evidence"][0]["text"]
        hit = client.call("search_domain", query="work1")["hits"][0]["locator"]
        assert client.call("search_domain", query="work1 " * 500)["hits"]
        assert client.call("read_locator", locators=[hit, "git:log"])["errors"] == []
        project.write("pkg1/mod1.py", "def work1():\n    return 0\n")
        assert client.call("check_freshness", locators=[hit])["items"][0]["status"] == "changed"
        error = client.call("start_task", goal="Mend work1")["error"]
        assert error["code"] == "unavailable" and "WAYPOST_HOME" in error["message"]


def test_each_command_that_writes_says_why_it_cannot(repo, spoil):
    other = repo({}, git=False)
    project, before = repo(modules(1) | {"waypost.yaml": f"repos: {{other: '{other.root}'}}\n"}), spoil()

    def run(*arguments):
        done = subprocess.run(command(*arguments, before=before), cwd=project.root, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    assert "in memory" in run("index").stdout
    assert run("run", "--", sys.executable, "-c", "print('ran'); exit(3)").returncode == 3
    for arguments in (("trust", "--yes"), ("token", "create", "someone")):
        done = run(*arguments)
        assert done.returncode == 2 and "WAYPOST_HOME" in done.stderr, done.stderr


def test_a_disk_that_fills_during_a_task_loses_no_acknowledged_note_and_the_server_recovers(repo):
    import resource

    project = repo(modules(3))
    with serving(project.root) as client:

        def allow(size):
            resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        task = client.greet().call("start_task", goal="Look at pkg1/mod1.py")["task"]
        assert client.call("record_note", task=task, notes=NOTE)["ids"] == ["n1"]
        allow(0)
        assert client.call("record_note", task=task, notes=NOTE)["error"]["code"] == "unavailable"
        project.write("pkg1/mod1.py", "def edited():\n    pass\n")
        assert client.call("search_domain", query="edited")["hits"]
        allow(resource.RLIM_INFINITY)
        assert client.call("record_note", task=task, notes=NOTE)["ids"] == ["n2"]
    assert [note["id"] for note in json.loads(cli(project, "task", "export", task).stdout)["notes"]] == ["n1", "n2"]


def test_output_to_a_full_disk_is_an_error_in_words(repo):
    with open("/dev/full", "w") as full:
        done = subprocess.run(command("map"), cwd=repo(modules(1)).root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "No space left" in done.stderr
