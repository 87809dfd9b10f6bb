"""A run that cannot write to the store leaves its record in the project, where only its user can plant one."""

import os
import shutil
import sys

import pytest

from support.shop import MENDED, POLICY_FILE
from waypost import Draft, WaypostError
from waypost.calls.run import run_and_record
from waypost.tasks.runs import commands
from waypost.tasks.runs.handover import FOLDER

posix = pytest.mark.skipif(os.name == "nt", reason="It goes by POSIX permissions")


@pytest.fixture
def waiting(lead, monkeypatch):
    """A task whose edit was tested inside a sandbox."""
    agent = lead({"waypost.yaml": "{}\n"})
    agent.project.write(POLICY_FILE, MENDED)
    monkeypatch.setattr("waypost.calls.run.is_sandboxed", lambda store: True)
    assert run_and_record(agent.project.root, ["git", "--version"])[1].startswith("run:last passed.")
    return agent


def verdict(agent):
    return agent.check(done=True, notes=[Draft("decision", "Members get 60 days")]).verdict


def test_the_next_call_takes_the_record_and_git_never_sees_it(waiting):
    assert FOLDER not in waiting.project.git("status", "--porcelain", "-uall")
    assert "git version" in waiting.project.read("run:last").text
    assert not (waiting.project.root / FOLDER).exists()
    assert verdict(waiting) == "done"


@posix
@pytest.mark.parametrize("fault", ["open folder", "open file", "copy", "link", "junk"])
def test_a_record_that_another_could_have_written_is_not_taken(waiting, fault, tmp_path):
    folder = waiting.project.root / FOLDER
    [file] = folder.glob("*.json")
    if fault.startswith("open"):
        (folder if fault == "open folder" else file).chmod(0o777)
    elif fault == "copy":
        os.replace(shutil.copy2(file, folder / "copy"), file)
    elif fault == "link":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    else:
        file.write_text("[1]")
    with pytest.raises(WaypostError, match="No such run"):
        waiting.project.read("run:last")


def test_the_junit_report_that_a_command_names_is_read(lead, monkeypatch):
    project = lead().project
    monkeypatch.chdir(project.root)
    command = [sys.executable, "-S", "-c", "open('out.xml', 'w').write('<testsuite/>')", "--report=out.xml"]
    assert "ran no test" in run_and_record(project.root, command)[1]
    os.utime("out.xml", (0, 0))
    assert "passed" in run_and_record(project.root, [sys.executable, "-S", "-c", "", "out.xml"])[1]


@pytest.mark.parametrize(
    ("check", "argv", "printed"),
    [
        (r"pytest tests\unit", ["pytest", r"tests\unit"], r'pytest "tests\unit"'),
        (r".\gradlew.bat test", [r".\gradlew.bat", "test"], r'".\gradlew.bat" test'),
        (r'"C:\My Tools\t.exe" -q', [r"C:\My Tools\t.exe", "-q"], r'"C:\My Tools\t.exe" -q'),
        ("CI=1 npm test", ["CI=1 npm test"], '"CI=1 npm test"'),
        ("a && b", [r"C:\Windows\cmd.exe", "/C", "a && b"], '"a && b"'),
    ],
)
def test_on_windows_a_check_is_matched_as_it_is_printed(check, argv, printed, monkeypatch):
    monkeypatch.setattr(commands, "WINDOWS", True)
    assert commands.is_command(argv, check)
    assert commands.invocation(check) == f"waypost run -- {printed}"


def test_the_variables_that_open_a_line_are_taken_off_for_cmd():
    assert commands.without_assignments('CI=1 A="b c" npm test X=1') == ({"CI": "1", "A": "b c"}, "npm test X=1")
