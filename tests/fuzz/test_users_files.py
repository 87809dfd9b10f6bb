"""No content of a file that Waypost interprets fails a call."""

import json
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from support.fuzzing import documents, in_one_repository, jumbles
from waypost import WaypostError
from waypost.config.merging import merge
from waypost.config.place import Place
from waypost.config.reading import read_config
from waypost.config.schema import RootFile
from waypost.model.encoding import decode
from waypost.model.notebook import cells_of, readable
from waypost.model.text import split_lines

GLOBS = ("src", "a.py", "/", "*", "**", "!", "{", "}", ",", "[", "]", "\\", "..", "./", "#", " ", "\n")
FRONT = ("---\n", "\n---\n", "\nglobs: ", "\npaths:\n  - ", "@", "b.md", "<!--", "-->", "```", *GLOBS)
STANDING = ("\nstatus: ", "superseded by ", "\nsupersedes: ", "\ncovers: ", "\nexpires: ", "2020-13-01", "`a.py#f`")
TOML = ("[project]\n", "[project.scripts]\n", "[[bin]]\n", "name", "path", " = ", '"a:f"', '"../a"', "1", "[]", "\n")
PACKAGE = documents(["name", "description", "bin", "main", "exports", "."], ["a", "../a.js", "/", "a:f", "\udcff"])
DOMAIN = "domains: {{a: {{paths: {0}, rules: {0}, entry: {0}}}}}"
CONTENTS = st.one_of(
    st.tuples(st.just(".github/CODEOWNERS") | st.just("CODEOWNERS"), jumbles(*GLOBS, " @team", "[Section]", "^")),
    st.tuples(st.sampled_from(["CLAUDE.md", "src/.cursor/rules/a.mdc", "README.md"]), jumbles(*FRONT)),
    st.tuples(st.just("adr/0001-a.md"), jumbles(*STANDING, *GLOBS, "b.md", "7").map("---{}\n---\n".format)),
    st.tuples(st.just("src/.cursor/rules/a.mdc"), jumbles(*GLOBS).map("---\nglobs: {}\n---\nRule.\n".format)),
    st.tuples(st.just("pyproject.toml"), jumbles(*TOML)),
    st.tuples(st.just("package.json"), PACKAGE.map(json.dumps)),
    st.tuples(
        st.just("waypost.yaml"),
        jumbles(*GLOBS).map(json.dumps).map(DOMAIN.format),
    ),
)


@pytest.fixture
def shared(repo):
    return repo({"src/a.py": "def f():\n    pass\n", "b.md": "Text.\n", "adr/0007-b.md": "Text.\n"})


@in_one_repository
@given(written=CONTENTS)
def test_no_rule_file_manifest_or_doc_fails_the_map_a_read_or_doctor(shared, written):
    path, text = written
    shared.write(path, text.encode("utf-8", "replace"))
    try:
        result = shared.read(".", "src/a.py", "src/", path, budget=5000)
        assert [each.locator for each in result.errors] in ([], [path]) or path == "waypost.yaml"
        assert all(isinstance(problem, str) for problem in shared.workspace.rules.problems())
    finally:
        (shared.root / path).unlink()


KEYS = [*RootFile.model_fields, "a", "web", "paths", "rules", "entry", "patterns", "approve", "url", "allow", "tokens"]
SETTINGS = documents(KEYS, ["a", "../a", "!a", "{a,b}", "a,b", "(", "a{9}", "http://[", "http://a.test", "repo:a/b"])


@given(
    st.dictionaries(st.sampled_from(KEYS), SETTINGS, max_size=4),
    st.sampled_from([Place(), Place(below="pkg"), Place(above="pkg")]),
)
def test_what_is_kept_of_any_config_is_valid_and_all_else_is_reported(tmp_path_factory, values, place):
    source = tmp_path_factory.getbasetemp() / "waypost.yaml"
    file = read_config(source, place, yaml.dump(values).encode())
    RootFile.model_validate(file.data)
    assert file.problems or file.data.keys() == {key for key, value in values.items() if value is not None}
    assert merge([file]).problems == file.problems or place.below


NAMES = ("a", "b", "c.log", "*", "*.log", "**", "?", "[ab]")
RULES = st.tuples(
    st.sampled_from(["", "", "!", "/", "**/"]),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " ", "\r"]),
).map(lambda parts: "".join(parts).encode())
TREE = [f"{folder}{name}" for folder in ("", "a/", "b/", "a/a/", "a/b/", "b/a/b/") for name in ("c.log", "d")]


@pytest.fixture
def plain_tree(repo):
    """A folder that is no repository, and the command by which git looks at it all the same."""
    git = ["git", f"--git-dir={repo({}).root / '.git'}", "--work-tree=."]
    return repo(dict.fromkeys(TREE, ""), git=False), git


@in_one_repository
@given(files=st.tuples(*[st.lists(RULES | st.just(b"# caf\xe9"), max_size=4)] * 2))
def test_without_git_ignore_files_mean_what_they_do_to_git(plain_tree, files):
    project, git = plain_tree
    for path, rules in zip((".gitignore", "a/.gitignore"), files, strict=True):
        project.write(path, b"\n".join(rules))
    expected = subprocess.check_output([*git, "ls-files", "-o", "--exclude-standard"], cwd=project.root, text=True)
    assert list(project.workspace.repos.main.index.snapshot().paths) == sorted(expected.split())


MARKS = [b"\xff\xfe", b"\xef\xbb\xbf", b"a\0", b"\r\n", b"\r", b"# coding: ", b"cp932", b"utf-7 +2AA-"]


@given(st.lists(st.sampled_from(MARKS) | st.binary(max_size=4)))
def test_any_bytes_are_binary_or_give_text_that_can_be_sent(pieces):
    try:
        text, _ = decode(b"".join(pieces))
    except WaypostError as error:
        assert "binary" in error.message
    else:
        assert not text.encode().startswith(b"\xef\xbb\xbf")


CELL = st.fixed_dictionaries(
    {"cell_type": st.sampled_from(["code", "markdown", 1])},
    optional=dict.fromkeys(["source", "outputs"], documents(["data", "name", "ename"], ["a\n", "\r", "\udcff"])),
)


@given(st.lists(CELL, max_size=3))
def test_any_json_is_no_notebook_or_has_all_its_cells(cells):
    text = readable(json.dumps({"cells": cells}))
    assert text is None or len(cells_of(split_lines(text.encode().decode()))) == len(cells)
