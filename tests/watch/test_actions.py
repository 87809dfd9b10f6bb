"""What a command line reads, writes and checks."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.watch.actions import END, action_of
from waypost.watch.events import event_of

TOP = os.path.abspath("/r")


def action(command):
    return action_of("Bash", {"command": command}, TOP)


def below(path):
    return os.path.relpath(path, TOP).replace(os.sep, "/")


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("cd src && cat 'a b.py' 2>/dev/null", [("src/a b.py", 1, END)]),
        ("sed -n '1,5p;9,+2p' a; head -n 3 b; tail -4 c", [("a", 1, 5), ("a", 9, 11), ("b", 1, 3), ("c", -4, END)]),
        ("bash -lc 'cat -n a | sed -n 2,3p'", [("a", 2, 3)]),
        ("cat a | wc -l; cat b > c; sed s/x/y/ d", []),
        ("cat > a <<'EOF'\ncat b\nEOF\ncat c", [("c", 1, END)]),
    ],
)
def test_the_lines_that_a_command_prints(command, reads):
    assert [(below(path), start, end) for path, start, end in action(command).reads] == reads


@pytest.mark.parametrize(
    "command",
    [
        *("CI=1 timeout 60 uv run --with x pytest -q", "python3 -m unittest", "npx vitest run", "npm run test:unit"),
        *("go test ./...", "cargo clippy", "./gradlew :app:test", "waypost run -- make check", "./run_tests.sh"),
        *("node --test", "python manage.py test", "ruff check .", "command pytest"),
    ],
)
def test_these_are_checks(command):
    assert action(command).checks == [command]


@pytest.mark.parametrize("command", ["echo pytest", "npm install test", "pytest --version", "cat test.py", "go fmt"])
def test_these_are_no_checks(command):
    assert not action(command).checks


def test_asking_where_a_checker_is_does_not_run_it():
    assert not any(action(each).checks for each in ("command -v pytest", "command -V mypy && echo yes"))


def test_a_line_that_is_given_to_waypost_run_as_one_word_is_opened():
    assert action("waypost run -- 'CI=1 npm test && make lint'").checks == ["CI=1 npm test", "make lint"]
    assert action("waypost run -- 'black . && pytest'").writes_anywhere


def test_a_path_below_the_home_folder_is_placed_there():
    assert action("cd ~/r && echo > a; echo > ~/b").writes == [str(Path.home() / "r" / "a"), str(Path.home() / "b")]


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ("git -C sub stash", True),
        ("git commit -m merge", True),
        ("black . && git log --grep rebase", True),
        ("git checkout HEAD a.py", True),
        ("git checkout main", False),
        ("git stash && git -c a.b=c --no-pager -C . pull && git stash pop", False),
    ],
)
def test_git_is_judged_by_its_verb_wherever_that_stands(tmp_path, command, own):
    (tmp_path / "a.py").touch()
    assert action_of("Bash", {"command": command}, str(tmp_path)).writes_anywhere == own


def test_only_a_program_that_may_write_makes_a_change_its_own():
    assert all(action(each).writes_anywhere for each in ("ruff format", "eslint --fix .", "git stash", "./gen"))
    assert not any(action(each).writes_anywhere for each in ("grep '>' a | sort", "go test", "git log", "echo > a"))
    assert list(map(below, action("grep '>' a; echo x >> b; tee c").writes)) == ["b", "c"]


def test_a_status_counts_only_if_it_is_the_checks_own():
    assert all(action(each).has_status for each in ("cd a && pytest 2>&1", "pytest && echo ok", "(cd a && pytest)"))
    assert not any(action(each).has_status for each in ("pytest | tail", "pytest; ls", "pytest || true", "pytest &"))


@given(st.lists(st.sampled_from([*"'\"\\|&;<>()\n #$\0", "<<", "cat ", "sed -n ", "bash -c ", "1p", "cd ", "git "])))
def test_any_line_can_be_judged(parts):
    assert all(os.path.isabs(each.path) for each in action("".join(parts)).reads)


@pytest.mark.parametrize(
    ("payload", "status"),
    [
        ({"hook_event_name": "PostToolUse", "interrupted": "false"}, 0),
        ({"hook_event_name": "PostToolUse", "backgroundTaskId": "b1"}, None),
        ({"hook_event_name": "PostToolUseFailure", "error": "Exit code 3\nno"}, 3),
        ({"hook_event_name": "PostToolUse", "turn_id": "t", "tool_response": "no"}, None),
        ({"hook_event_name": "AfterTool", "tool_response": {"llmContent": "Exit Code: 2\nProcess Group PGID: 7"}}, 2),
        ({"hook_event_name": "AfterTool", "tool_response": {"llmContent": "Output: ok\nProcess Group PGID: 7"}}, 0),
    ],
)
def test_an_exit_status_is_known_only_where_the_client_tells(payload, status):
    assert event_of(payload).status == status
