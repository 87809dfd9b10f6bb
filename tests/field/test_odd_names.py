"""A file with any name is listed, searched, narrowed to, read and diffed by what Waypost prints for it."""

import os
import sys
import unicodedata

import pytest

from waypost import WaypostError, Workspace

PORTABLE = [
    *(
        "(site)",
        "[id]",
        "[...slug]",
        "[[...all]]",
        "{{cookiecutter.name}}",
        "{a,b}",
        "a,b",
        "@scope",
        "$param",
        "+page",
    ),
    *("with space", "C#", "100%", "a%20b", "!important", "-rf", "~tmp", "it's", "a&b;c", "v1@abcdef12", "日本語", "🙂"),
    unicodedata.normalize("NFD", "Bücher"),
    unicodedata.normalize("NFD", "한글"),
]
LINUX_ONLY = ["a:b", "git:log", "what?", "a*b", 'say "x"', "back\\slash", "tab\t", "new\nline", " edge ", "caf\udce9"]
NAMES = PORTABLE + LINUX_ONLY * (sys.platform == "linux")


def tree(names):
    return {f"{name}/{name}.py": f"def work{number}():\n    return 'needle'\n" for number, name in enumerate(names)}


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.parametrize("mode", ["text", "ranked", "files"])
def test_each_hit_reads_back_and_is_fresh(repo, git, mode):
    project = repo(tree(NAMES), git=git)
    hits = project.search(".py" if mode == "files" else "needle", mode=mode, limit=100).hits
    assert len(hits) == len(NAMES)
    assert [hit.locator for hit in hits if "needle" not in project.read_one(hit.locator).text] == []
    assert project.workspace.check_freshness([hit.locator for hit in hits]).fresh


def test_each_is_read_by_its_plain_name_in_either_unicode_form(repo):
    project = repo(tree(NAMES))
    for path, text in tree(NAMES).items():
        for spelling in (path, unicodedata.normalize("NFC", path), str(project.root / path)):
            assert project.read_one(spelling).text == text, spelling


def test_each_folder_is_a_domain_argument_and_has_a_map(repo):
    # No client can send a name that is not UTF-8.
    names = [name for name in NAMES if name != "caf\udce9"]
    project = repo({f"src/{name}/a.py": "needle = 1\n" for name in names})
    for name in names:
        found = project.search("needle", mode="text", domain=f"src/{unicodedata.normalize('NFC', name)}/")
        assert [hit.path for hit in found.hits] == [f"src/{name}/a.py"]
        assert "a.py" in project.read(f"src/{name}/").text


def test_a_diff_that_is_narrowed_wrongly_says_so(repo):
    project = repo({"src/a.py": "x = 1\n"})
    for locator in ("git:diff/src/a.py", "git:diff?path=src"):
        with pytest.raises(WaypostError, match=r"\?in=PATH"):
            project.read(locator)
    assert project.read_one("git:diff?in=src").flags == ("no changes",)
    assert project.read_one("git:diff?in=scr").flags == ("no such path",)


def test_each_has_a_history_and_a_diff(repo):
    project = repo(tree(NAMES))
    printed = [hit.locator.rpartition("@")[0] for hit in project.search(".py", mode="files", limit=100).hits]
    for path in tree(NAMES):
        project.write(path, "edited = 1\n")
    for path in printed:
        assert "Start" in project.read_one(f"git:log/{path}").text, path
        assert project.read_one(f"git:diff?in={path}").text.count("+edited = 1") == 1, path


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
@pytest.mark.parametrize("asked", ["NFC", "NFD"])
def test_a_query_finds_a_name_and_a_text_in_the_other_unicode_form(repo, stored, asked):
    path, text = (unicodedata.normalize(stored, each) for each in ("Bücher/a.py", "def größe_für():\n    pass\n"))
    project = repo({path: text})
    for mode, query in [("files", "Bücher"), ("files", "Bücher/*.py"), ("ranked", "größe_für"), ("text", "größe_für")]:
        assert project.search(unicodedata.normalize(asked, query), mode=mode).total == 1, mode
    assert project.read_one(unicodedata.normalize(asked, "Bücher/a.py#größe_für")).text == text
    assert "Start" in project.read_one(unicodedata.normalize(asked, "git:log/Bücher/a.py")).text


@pytest.mark.parametrize("name", ["my (old) [repo] #1 100%", "Bücher?" if os.name != "nt" else "Bücher", "build"])
def test_the_root_and_the_state_folder_may_have_such_names_too(repo, tmp_path, monkeypatch, name):
    monkeypatch.setenv("WAYPOST_HOME", str(tmp_path / f"state {name}"))
    project = repo({"a.py": "def refund():\n    pass\n"}, name=f"node_modules/{name}")
    with Workspace(project.root.as_uri()) as workspace:
        assert workspace.index().store
        assert workspace.search("refund").hits[0].path == "a.py"
        assert workspace.start_task("Mend refund").task
