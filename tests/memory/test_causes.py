"""Which failures are the same, from the output of common test runners and from prose."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.memory.causes import Cause, likeness, of_output, of_prose

ERROR, CHECK, SYMBOL, NO = "the same error", "the same failing check", "the same symbol", ""


def pytest_log(test, error):
    return f"____ {test} ____\n>       go()\nE       {error}\n\nFAILED tests/test_a.py::{test} - x\n1 failed in 0.31s\n"


def traceback(function, error, line=3):
    frames = f'  File "/srv/a/main.py", line 1, in <module>\n  File "/srv/a/pay.py", line {line}, in {function}\n'
    return f"Traceback (most recent call last):\n{frames}    code()\n{error}\n"


def go_log(test, took):
    return f"--- FAIL: {test} ({took}s)\n    pay_test.go:12: got 3, want 4\nFAIL\nFAIL\tshop/pay\t{took}s\n"


def jest_log(title, function, error):
    return f"FAIL a.js\n  ● {title}\n\n    {error}\n\n      at {function} (a.js:3:9)\n      at run (b.js:1:1)\n"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (pytest_log("test_a", "KeyError: 'currency'"), traceback("total", "KeyError: 'currency'"), ERROR),
        (pytest_log("test_a", "KeyError: 'currency'"), pytest_log("test_a", "KeyError: 'number'"), NO),
        (pytest_log("test_a", "KeyError: 'currency'"), pytest_log("test_a", "assert 3 == 4"), NO),
        (pytest_log("test_a[1]", "assert 3 == 4"), pytest_log("test_a[2]", "assert 5 == 4"), CHECK),
        (pytest_log("test_a", "assert 3 == 4"), pytest_log("test_b", "assert 3 == 4"), NO),
        (
            pytest_log("test_a", "AssertionError: assert 'eur' == 'usd'"),
            pytest_log("test_a", "AssertionError: assert 'gbp' == 'usd'"),
            CHECK,
        ),
        (
            traceback("a", "sqlite3.OperationalError: cannot open /tmp/x1/db at 0x7f01 after 12ms"),
            traceback("b", "sqlite3.OperationalError: cannot open /var/y2/db at 0x7fa9 after 340ms", 90),
            ERROR,
        ),
        (
            traceback("a", "ValueError: amount must be positive"),
            traceback("a", "ValueError: amount must be whole cents"),
            NO,
        ),
        (
            traceback("mean", "ZeroDivisionError: division by zero"),
            traceback("mean", "ZeroDivisionError: division by zero", 40),
            CHECK,
        ),
        (
            traceback("mean", "ZeroDivisionError: division by zero"),
            traceback("rate", "ZeroDivisionError: division by zero"),
            NO,
        ),
        (go_log("TestRefund", "0.00"), go_log("TestRefund", "1.25"), CHECK),
        (go_log("TestRefund", "0.00"), go_log("TestCharge", "0.00"), NO),
        (
            jest_log("cart › adds", "add", "TypeError: price.toFixed is not a function"),
            jest_log("bill › sums", "sum", "TypeError: price.toFixed is not a function"),
            ERROR,
        ),
        (
            "error[E0425]: cannot find value `rate` in this scope\nerror: could not compile `shop`",
            "error[E0425]: cannot find value `fee` in this scope\nerror: could not compile `shop`",
            NO,
        ),
        (
            "a.ts(3,1): error TS2304: Cannot find name 'rate'.",
            "b.ts(9,4): error TS2304: Cannot find name 'rate'.",
            ERROR,
        ),
        ("the ledger is off by 12 cents", "the ledger is off by 7 cents", ERROR),
        ("the ledger is off by 12 cents", "the ledger is locked", NO),
        (
            traceback("a", "pay.WindowClosed: paid too long ago"),
            pytest_log("t", "WindowClosed: paid too long ago"),
            ERROR,
        ),
        (traceback("a", "Exception: no ledger"), traceback("a", "Exception: no rates"), NO),
        (jest_log("a", "add", "Error: cart is empty"), jest_log("b", "sum", "Error: cart is empty"), ERROR),
        (pytest_log("test_a", "assert not KeyError('currency')"), traceback("total", "KeyError: 'currency'"), ERROR),
        ("", "", CHECK),
    ],
)
def test_two_runs_of_one_command_fail_alike_only_if_their_cause_is(one, other, expected):
    assert likeness(of_output("make test", one), of_output("make test", other)) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("It raised KeyError: 'currency' when I paid", ERROR),
        ("Got KeyError('currency') again", ERROR),
        ("A KeyError 'currency', as before", ERROR),
        ("It raised KeyError: 'number' when I paid", NO),
        ("test_total still fails", CHECK),
        ("test_total fails with TypeError: bad operand", NO),
        ("Much was tried. " * 40 + "Then: KeyError: 'currency'", ERROR),
        ("Error handling in test_total is off", CHECK),
        ("Some KeyError or other", NO),
        ("The currency key is missing, and the total fails", NO),
    ],
)
def test_a_note_matches_a_run_by_what_it_quotes(note, expected):
    assert likeness(of_prose(note), of_output("pytest", pytest_log("test_total", "KeyError: 'currency'"))) == expected


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("FAILED tests/test_a.py::Window::test_day[45] - assert False", "Window.test_day"),
        ("FAIL: test_day (tests.test_a.Window.test_day)", "tests.test_a.Window.test_day"),
        ("test pay::tests::day ... FAILED", "pay.tests.day"),
        ("not ok 3 - refunds on day 45", "refunds on day 45"),
        ("    ✕ refunds on day 45 (12 ms)", "refunds on day 45"),
        ("WindowTest > day() FAILED", "WindowTest > day()"),
        ("[ERROR]   WindowTest.day:12 expected: <true> but was: <false>", "WindowTest.day"),
    ],
)
def test_a_failing_test_is_named_without_its_times_and_parameters(line, name):
    assert of_output("make", line).checks == (name,)


def test_a_pasted_traceback_is_known_by_where_it_was_raised():
    pasted = of_prose("Seen in production:\n" + traceback("mean", "ZeroDivisionError: division by zero"))
    assert likeness(pasted, of_output("make", traceback("mean", "ZeroDivisionError: division by zero"))) == SYMBOL
    assert likeness(pasted, of_output("make", traceback("rate", "ZeroDivisionError: division by zero"))) == NO


def test_real_pytest_output_tells_two_causes_in_one_test_apart(tmp_path):
    def failure(test, key):
        source = f"def {test}():\n    try:\n        {{}}[{key!r}]\n    except OSError as error:\n        pass\n"
        (tmp_path / "test_a.py").write_text(source)
        command = [sys.executable, "-B", "-m", "pytest", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
        return of_output("pytest", subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)

    first = failure("test_a", "currency")
    assert first == Cause(("KeyError currency",), ("test_a",))
    assert likeness(first, failure("test_a", "number")) == NO


PARTS = ["KeyError", ": ", "'a'", "error:", "E   ", "\n", "FAILED a.py::b", " test_x ", "(", "panic: ", "7", "é", "/"]
LOGS = st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=12).map("".join)


@given(LOGS, LOGS)
def test_likeness_is_symmetric_and_a_run_is_like_itself(one, other):
    run, note = of_output("make", one), of_prose(other)
    assert likeness(run, note) == likeness(note, run)
    assert likeness(run, run)
