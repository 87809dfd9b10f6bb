"""`waypost run` and the hooks."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.agent import run
from support.quick import cli
from support.shop import CHECK, MENDED, POLICY_FILE, SHOP
from waypost.render.tokens import count_tokens
from waypost.tasks.runs.commands import invocation, is_command, without_secrets
from waypost.tasks.runs.failures import extract, signature

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def python(project, code, *arguments):
    return cli(project, "run", "--", sys.executable, "-c", code, *arguments)


def test_bytes_input_and_exit_status_pass_through(repo):
    code = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.stderr.write('oops\\n'); sys.exit(3)"
    command = [sys.executable, "-m", "waypost", "run", "--", sys.executable, "-c", code, "--json"]
    data = b"\xff\x00\x1b[31mred\r\n" * 50_000
    done = subprocess.run(command, cwd=repo(SHOP).root, input=data, capture_output=True, check=False)
    assert (done.returncode, done.stdout == data) == (3, True)
    assert done.stderr.splitlines() == [b"oops", b"waypost: run:1 failed (exit 3)."]


def test_a_missing_program_fails_as_in_a_shell(repo):
    assert cli(repo(SHOP), "run", "--", "no-such-program-here").returncode == 127


@pytest.mark.process
def test_a_process_left_behind_is_not_waited_for(repo):
    code = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import sys; sys.stdin.read()'])"
    command = [sys.executable, "-m", "waypost", "run", "--", sys.executable, "-c", code]
    with subprocess.Popen(command, cwd=repo(SHOP).root, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.wait(60) == 0


def test_a_credential_is_shown_to_the_user_and_never_stored(repo):
    project = repo(SHOP)
    assert TOKEN in python(project, "import sys; sys.exit(print(sys.argv[1]) or 1)", TOKEN).stdout
    assert TOKEN not in project.read("run:1").text
    assert TOKEN not in str([tuple(row) for row in project.workspace.store.rows("SELECT * FROM runs")])


def test_a_long_log_is_read_as_its_failures_and_tail_with_ranges_into_the_rest(repo):
    project = repo(SHOP)
    python(project, "for n in range(1, 9001): print('KeyError: 7' if n == 4000 else f'test_{n} ok')")
    text = project.read("run:1").text
    assert count_tokens(text) < 600
    assert "KeyError: 7" in text
    assert "test_9000 ok" in text
    assert "#L3996-4021" in text
    assert project.read_one("run:1#L4000-4001").text == "test_3999 ok\nKeyError: 7\n"


@pytest.mark.parametrize("command", [["run", "--", sys.executable, "-c", "pass"], ["hook", "compact"]])
def test_nothing_heavy_is_imported(repo, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "waypost", *command],
        cwd=repo(SHOP).root, input="{}", capture_output=True, text=True, check=True,
    )  # fmt: skip
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "waypost.tasks.store" in imported
    assert not imported & {"mcp", "pydantic", "numpy", "tiktoken", "yaml"}


def test_a_failure_keeps_its_signature_across_times_and_lines_but_not_across_values():
    log = "a.py:{}: in test\nE   assert {} == 60\nFAILED a.py::test - at 0x7f{}\n1 failed in 0.{}s\n".format
    assert signature(log(4, 30, "aa", 12)) == signature(log(9, 30, "bb", 57)) != signature(log(4, 45, "aa", 12))


@pytest.mark.parametrize(
    "failure",
    [
        "INTERNALERROR> pytest.PytestDeprecationWarning: an option is unset",
        "django.core.exceptions.ImproperlyConfigured: no settings",
        "./context.go:124:5: cp.fullPth undefined",
        "✖ a query is appended",
    ],
)
def test_a_failure_that_never_says_error_is_still_the_signature(failure):
    assert signature(f"starting\n{failure}\nSome advice follows.\n").split()[-1] == failure.split()[-1]


def test_a_short_extract_keeps_what_follows_the_failure_and_names_the_command_once(repo):
    project = repo(SHOP)
    project.write("t.py", "print('not ok 1', *range(8), 'actual: 30', *(f'ok {n}' for n in range(300)), sep='\\n')")
    cli(project, "run", "--", sys.executable, "t.py")
    text = project.read("run:1", budget=200).text
    assert "actual: 30" in text
    assert text.count("t.py") == 1


@given(st.lists(st.sampled_from(["ok", "FAILED x", "", "error: y"]), max_size=40), st.integers(0, 9))
def test_each_range_of_an_extract_reads_back_its_lines(lines, context):
    for part in extract(lines, 3, context, 2).split("#L")[1:]:
        span, *shown = part.split("\n")
        start, end = map(int, span.split("-"))
        assert shown[: end - start + 1] == lines[start - 1 : end]


@pytest.mark.parametrize("command", ["pytest -q", "pytest -k 'a or b'", "make a && make b", "CI=1 npm test", "a *.py"])
def test_the_invocation_that_is_advised_counts_as_the_check(command):
    argv = shlex.split(invocation(command))[3:]
    assert is_command(argv, command)
    assert is_command(["sh", "-c", command], command)
    assert not is_command([*argv, "--collect-only"], command)


@pytest.mark.parametrize("opening", [["DAYS=4 5"], ["env", "DAYS=4 5"]])
def test_a_variable_before_the_command_is_set_and_shown_unless_it_is_a_secret(repo, opening):
    project = repo(SHOP)
    code = "import os; print(os.environ['DAYS'], len(os.environ['PGPASSWORD']))"
    done = cli(project, "run", "--", *opening, "PGPASSWORD=hunter2", sys.executable, "-c", code)
    assert (done.returncode, done.stdout.strip()) == (0, "4 5 7")
    assert "DAYS='4 5' PGPASSWORD='[masked]' " in project.read("run:1").text.replace('"', "'")
    assert "hunter2" not in str([tuple(row) for row in project.workspace.store.rows("SELECT * FROM runs")])


@pytest.mark.parametrize(
    "argv",
    [
        ["A=1 DB_PASS='two words' make"],
        ["sh", "-c", "env API_KEY=two make"],
        ["export TOKEN=two; make"],
        ["env", "-i", "MY_SECRET_2=two words", "make"],
        ["make", "test", "npm_token=two"],
    ],
)
def test_a_variable_with_the_name_of_a_secret_is_masked_in_every_form(argv):
    masked = without_secrets(argv)
    assert not {"two", "words"} & set(re.findall(r"\w+", " ".join(masked)))
    assert is_command(masked, argv[-1] if "make" not in argv else shlex.join(argv))


@pytest.mark.parametrize(
    ("typed", "check", "counts"),
    [
        ("PYTHONPATH=src pytest -q", "pytest -q", True),
        ("env A=1 B= pytest -q", "pytest -q", True),
        ("'PYTHONPATH=src:$PYTHONPATH pytest -q'", "pytest -q", True),
        ("A=1 'make a && make b'", "make a && make b", True),
        ("env B=2 CI=1 npm test", "CI=1 npm test", True),
        ("'CI=a b' npm test", 'env CI="a b" npm test', True),
        ("npm test", "CI=1 npm test", False),
        ("CI=0 npm test", "CI=1 npm test", False),
        ("A=1 pytest -q -k x", "pytest -q", False),
        ("'A=1;exit; pytest -q'", "pytest -q", False),
        ("'A=1||B=2 pytest -q'", "pytest -q", False),
        ("env A=1 -C other pytest -q", "pytest -q", False),
    ],
)
def test_a_run_with_variables_is_the_check_if_it_has_the_checks_own(typed, check, counts):
    assert is_command(shlex.split(typed), check) == counts


def test_a_check_that_is_run_with_a_variable_ends_the_task_and_the_verdict_shows_it(lead):
    agent = lead()
    agent.decide()
    agent.project.write(POLICY_FILE, MENDED)
    run(agent.project, f"TZ=UTC {CHECK}")
    result = agent.check(done=True)
    assert result.verdict == "done"
    assert "run:1 passed: TZ=UTC " in result.text


def hook(project, name, **event):
    done = cli(project, "hook", name, given=json.dumps(event))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def test_after_compaction_the_note_of_this_conversations_task_comes_back(lead, tmp_path):
    agent = lead()
    agent.note("next", "Edit may_refund")
    other = agent.project.workspace.start_task("Tidy shop/mail.py").task
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps([agent.started.text, f"open tasks: {other}"]))
    answer = hook(agent.project, "compact", transcript_path=str(transcript))
    assert "Edit may_refund" in answer["hookSpecificOutput"]["additionalContext"]
    transcript.write_text('"A conversation about something else"')
    assert hook(agent.project, "compact", transcript_path=str(transcript)) is None


def test_only_an_unverified_claim_of_completion_is_held_back_and_only_once(lead):
    agent = lead()
    agent.decide()
    agent.finish()
    claim = {"last_assistant_message": "I fixed the window. Anything else?"}
    assert "nothing has changed" in hook(agent.project, "stop", **claim)["reason"]
    assert hook(agent.project, "stop", **claim, stop_hook_active=True) is None
    assert hook(agent.project, "stop", last_assistant_message="It is not fixed. Shall I go on?") is None
    agent.check(close=True)
    assert hook(agent.project, "stop", **claim) is None
