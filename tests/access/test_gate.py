import os
import stat
from pathlib import PureWindowsPath

import pytest

from waypost import WaypostError, Workspace
from waypost.access.paths import below, path_of_uri
from waypost.access.secrets import is_secret
from waypost.model.modes import MODES

MARKER = "zebra_marker"
posix = pytest.mark.skipif(os.name == "nt", reason="needs symlinks and executable bits")


def reply(call, *arguments, **options):
    try:
        result = call(*arguments, **options)
    except WaypostError as error:
        return f"{error.code} {error.message} {error.candidates}"
    return f"{result.text} {result.fields()}"


@pytest.mark.parametrize(
    "path",
    [".env", "app/.env.production", ".ENV", "prod.env", ".env~", ".envrc", "id_rsa", "keys/id_ed25519_work", "tls.key",
     "certs/example.com.key", "a.pem", ".aws/credentials", ".npmrc", "config/secrets.yml", "terraform.tfstate.backup"],
)  # fmt: skip
def test_a_secrets_file_is_known_by_its_name(path):
    assert is_secret(path)


@pytest.mark.parametrize(
    "path", [".env.example", ".env.local.sample", "example.env", "id_rsa.pub", "secrets.py", "env.py", "src/key.rs"]
)
def test_samples_and_source_are_not_secrets(path):
    assert not is_secret(path)


@pytest.mark.parametrize("hidden", [".env", "vault/data.py"])
def test_no_route_serves_a_secret_or_a_denied_file(repo, hidden):
    project = repo({hidden: f"{MARKER}_old = 1\n", "a.py": "x = 1\n", "waypost.yaml": "deny: [vault/**]\n"})
    project.write(hidden, f"{MARKER}_new = 2\n")
    project.write("a.py", "x = 2\n")
    blob, tree = project.git("rev-parse", f"HEAD:{hidden}"), project.git("rev-parse", "HEAD^{tree}")
    locators = [
        hidden, f"{hidden}#L1", f"./x/../{hidden}", str(project.root / hidden), (project.root / hidden).as_uri(),
        hidden.upper(), f"git:HEAD:{hidden}", f"git:HEAD:./{hidden}", f"git:{blob}", f"git:{tree}:{hidden}", "git:HEAD",
        "git:diff", f"git:diff?in={hidden}", f"git:log/{hidden}", f"git::{hidden}", ".", "vault/", f"{MARKER}_new",
        f".git/objects/{blob[:2]}/{blob[2:]}",
    ]  # fmt: skip
    replies = [reply(project.read, locator) for locator in locators]
    replies += [reply(project.search, "zebra", mode=mode) for mode in MODES]
    assert [each for each in replies if MARKER in each] == []
    assert "x = 2" in project.read("git:diff").text


def test_a_secret_is_denied_alike_whether_or_not_it_exists(repo):
    project = repo({".env": "A=1\n"})
    assert reply(project.read, ".env") == reply(project.read, "other/.env")
    assert reply(project.read, ".env").startswith("denied")


def test_a_snapshot_does_not_outlive_a_new_deny(repo):
    project = repo({"vault/a.py": f"{MARKER} = 1\n"})
    served = [project.read_one("vault/a.py").locator, project.search("zebra", mode="text").query]
    project.write("waypost.yaml", "deny: [vault]\n")
    assert MARKER not in reply(project.workspace.check_freshness, served)


@posix
def test_links_lead_nowhere_that_a_path_could_not(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.txt").write_text(MARKER)
    project = repo({".env": MARKER, "real.py": "x = 1\n"})
    links = {"out.txt": tmp_path / "outside/a.txt", "dir": tmp_path / "outside", "env.txt": ".env", "ok.py": "real.py"}
    for name, target in links.items():
        (project.root / name).symlink_to(target)
    for locator in ("out.txt", "dir/a.txt", "dir/", "env.txt", "../outside/a.txt", str(tmp_path / "outside/a.txt")):
        assert reply(project.read, locator).startswith("denied"), locator
    assert MARKER not in reply(project.read, "git:diff") + reply(project.search, "zebra", mode="text")
    assert project.read_one("ok.py").locator.startswith("real.py@")


@posix
def test_reading_many_files_in_one_call_still_checks_each_for_links(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/b.txt").write_text("private")
    project = repo({"src/a.txt": "open"})
    (project.root / "src/b.txt").symlink_to(tmp_path / "outside/b.txt")
    (project.root / "src/out").symlink_to(tmp_path / "outside")
    gate, plain = project.workspace.repos.main.gate, set()

    assert gate.read("src/a.txt", plain=plain).text == "open"
    for path in ["src/b.txt", "src/out/b.txt"] * 2:
        with pytest.raises(WaypostError, match="link"):
            gate.read(path, plain=plain)


@posix
def test_a_named_pipe_and_a_link_loop_are_missing_files(repo):
    project = repo({"a.py": ""})
    os.mkfifo(project.root / "pipe")
    (project.root / "loop").symlink_to("loop")
    assert [reply(project.read, name).split()[0] for name in ("pipe", "loop")] == ["not_found", "not_found"]


@posix
def test_no_command_in_a_repositorys_settings_is_run(repo, tmp_path):
    project = repo({"a.txt": "one\n", ".gitattributes": "* filter=x diff=x\n"})
    script = tmp_path / "hook.sh"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    script.chmod(stat.S_IRWXU)
    for key in ("filter.x.clean", "diff.x.textconv", "diff.x.command", "diff.external", "core.fsmonitor", "core.pager"):
        project.git("config", key, str(script))
    project.write("a.txt", "two\n")
    assert "+two" in project.read("git:diff", "git:log", "git:HEAD").text
    assert project.search("two", mode="text").hits
    assert not (tmp_path / "ran").exists()


def test_nothing_is_written_into_the_repository(repo):
    project = repo({"a.py": "def f():\n    return 1\n"})
    os.utime(project.root / "a.py")

    def state():
        return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    before = state()
    project.read(".", "a.py#f", "git:diff", "git:log")
    project.search("f")
    assert state() == before


def test_a_folder_stored_decomposed_is_found_by_its_composed_name(repo):
    assert repo({"Bu\u0308cher/a.txt": "text\n"}).read_one("Bücher/a.txt").text == "text\n"


def test_windows_paths_compare_by_windows_rules():
    assert below(PureWindowsPath(r"G:\repo"), PureWindowsPath(r"g:\Repo\a.py")) == "a.py"
    assert below(PureWindowsPath(r"G:\repo"), PureWindowsPath(r"G:\repo2\a.py")) is None
    assert path_of_uri("file:///c%3A/temp/a%20b") == "c:/temp/a b"
    assert path_of_uri("file://server/share/a") == "//server/share/a"


def test_the_root_is_the_repository_around_the_working_folder(repo, monkeypatch):
    project = repo({"src/a.py": ""})
    monkeypatch.chdir(project.root / "src")
    with Workspace() as workspace:
        assert workspace.root == project.root


@pytest.mark.parametrize("root", ["/", "~", "no/such/folder", __file__])
def test_a_wrong_root_is_refused_with_the_flag_that_mends_it(root):
    with pytest.raises(WaypostError, match="--root"):
        Workspace(root)
