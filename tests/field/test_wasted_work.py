"""No call walks an ignored folder or reads the tree again. Python's audit hook shows what a server touches."""

import os
import statistics
from collections import Counter

import pytest

from support.indexing import modules
from support.raw import serving

SPY = """
import os, sys
log = os.open("../touched", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
def spy(event, arguments):
    if event in ("open", "os.scandir", "os.listdir"):
        os.write(log, f"{event} {arguments[0]}\\n".replace(os.sep, "/").encode(errors="replace"))
sys.addaudithook(spy)
"""
LEFT_OUT = {
    ".gitignore": "by_git/\n",
    "waypost.yaml": "ignore: [by_config]\ndeny: [by_denial]\n",
    "pkg0/waypost.yaml": "ignore: [by_package]\n",
}


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.process
def test_no_part_of_the_server_opens_an_ignored_folder(repo, tmp_path, git):
    project = repo(modules(3) | LEFT_OUT | {"AGENTS.md": "Use cents.\n"}, git=git)
    for folder in ("by_git", "pkg1/by_git", "by_config", "by_denial", "pkg0/by_package"):
        for name in ("a.py", "AGENTS.md", "package.json", ".cursor/rules/a.mdc"):
            project.write(f"{folder}/inner/{name}", "work1\n")
    with serving(project.root, before=SPY) as client:
        client.greet().answer(client.ask("resources/list"))
        asked = [".", "pkg0", "pkg0/mod0.py", "waypost://constitution"]
        assert client.call("read_locator", locators=asked)["errors"] == []
        for mode in ("ranked", "text", "references"):
            assert client.call("search_domain", query="work1", mode=mode)["total"] == 1
        assert client.call("start_task", goal="Mend work1")["task"]
    touched = (tmp_path / "touched").read_text().splitlines()
    assert any(line.endswith("pkg0/mod0.py") for line in touched)
    assert [line for line in touched if "/by_" in line and not line.startswith("open")] == []


@pytest.mark.process
def test_a_second_question_reads_only_the_files_that_it_shows(repo, tmp_path):
    project = repo(modules(120) | {"pkg0/mod_fee.py": "restocking_fee = 1\n"})
    project.workspace.index()
    with serving(project.root, before=SPY) as client:
        client.greet().call("search_domain", query="work7")
        before = len((tmp_path / "touched").read_text().splitlines())
        assert client.call("search_domain", query="restocking_fee", mode="text")["total"] == 1
    opened = (tmp_path / "touched").read_text().splitlines()[before:]
    assert 0 < len({line for line in opened if "/pkg" in line and "/mod" in line}) < 10


def test_a_check_of_many_vanished_ranges_sweeps_the_tree_once(repo, monkeypatch):
    project, asked, lstat = repo(modules(120)), [], os.lstat
    project.workspace.index()
    monkeypatch.setattr(os, "lstat", lambda path, **options: asked.append(path) or lstat(path, **options))
    result = project.workspace.check_freshness([f"old/{number}.py#L1-2@0123abcd" for number in range(10)])
    assert {item.status for item in result.items} == {"gone"}
    times = Counter(name for name in map(os.path.basename, asked) if name.startswith("mod"))
    assert statistics.median(times.values()) < 5
