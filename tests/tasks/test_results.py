"""A test runner's output is read for its counts, its failing tests, and whether it is a pass."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.tasks.runs.results import read_result, runs_no_tests

FAILING = {
    "pytest": (
        "FAILED t.py::T::test_bad - AssertionError: 1 != 2\nFAILED t.py::test_p[a - b] - assert 0\n"
        "\x1b[31m===== 2 failed, 3 passed, 1 skipped, 2 warnings in 61.34s (0:01:01) =====\x1b[0m\r\n",
        ("t.py::T::test_bad", "t.py::test_p[a - b]"),
    ),
    "unittest": (
        "FAIL: test_bad (t.T.test_bad)\nERROR: test_old (t.T)\nRan 6 tests in 0.018s\n\n"
        "FAILED (failures=1, errors=1, skipped=1)\n",
        ("t.T.test_bad", "t.T.test_old"),
    ),
    "jest": (
        "FAIL ./a.test.js (5.1 s)\n  ● cart › adds\n  ● Console\n  ● cart › sums\n"
        "Tests:       2 failed, 1 todo, 3 passed, 6 total\n",
        ("a.test.js › cart › adds", "a.test.js › cart › sums"),
    ),
    "vitest": (
        " FAIL  a.test.js > cart > adds\n FAIL  a.test.js > sums\n Test Files  1 failed (1)\n"
        "      Tests  2 failed | 3 passed | 1 skipped (6)\n",
        ("a.test.js > cart > adds", "a.test.js > sums"),
    ),
    "go": (
        "--- PASS: TestA (0.00s)\n--- PASS: TestB (0.00s)\n--- SKIP: TestC (0.00s)\nok  \tx/a\t0.1s\n"
        "--- FAIL: TestD (0.00s)\n    --- FAIL: TestD/e (0.00s)\n    --- PASS: TestD/f (0.00s)\nFAIL\n"
        "FAIL\tx/b\t0.2s\n?   \tx/c\t[no test files]\n",
        ("x/b.TestD", "x/b.TestD/e"),
    ),
    "cargo": (
        "running 6 tests\nfailures:\n\n---- t::bad stdout ----\n    noise\n\nfailures:\n    t::bad\n    t::worse\n\n"
        "test result: FAILED. 3 passed; 2 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.70s\n",
        ("t::bad", "t::worse"),
    ),
    "maven": (
        "[ERROR] Tests run: 6, Failures: 1, Errors: 1, Skipped: 1, Time elapsed: 0.1 s <<< FAILURE! -- in a.ATest\n"
        "[ERROR] a.ATest.bad -- Time elapsed: 0.01 s <<< FAILURE!\nold(a.ATest)  Time elapsed: 0.01 sec  <<< ERROR!\n"
        "[ERROR] Tests run: 6, Failures: 1, Errors: 1, Skipped: 1\n[INFO] BUILD FAILURE\n",
        ("a.ATest.bad", "a.ATest.old"),
    ),
    "gradle": (
        "> Task :app:test FAILED\nATest > bad() FAILED\nATest > is worse FAILED\n"
        "6 tests completed, 2 failed, 1 skipped\nBUILD FAILED in 2s\n",
        ("ATest > bad()", "ATest > is worse"),
    ),
    "junit": (
        '<?xml version="1.0"?><testsuites><testsuite><testcase name="a"/><testcase name="b"/><testcase name="c"/>'
        '<testcase name="d"><skipped/></testcase><testcase classname="T" name="e"><failure/></testcase>'
        '<testcase name="f"><error/></testcase></testsuite></testsuites>',
        ("T.e", "f"),
    ),
}
PASSING = [
    "3 passed, 1 deselected in 0.10s",
    "1 failed in 0.10s\n1 passed in 0.10s",
    "Ran 1 test in 0.000s\n\nOK",
    "Tests:       3 passed, 3 total",
    "      Tests  3 passed (3)",
    "ok  \tx/a\t(cached)\nok  \tx/b\t0.1s [no tests to run]",
    "test result: ok. 3 passed; 0 failed; 0 ignored;\ntest result: ok. 0 passed; 0 failed; 0 ignored;",
    "[INFO] No tests to run.\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
    "> Task :a:test NO-SOURCE\n> Task :b:test UP-TO-DATE\nBUILD SUCCESSFUL in 1s",
    '<testsuite><testcase name="a"/></testsuite>',
]
EMPTY = [
    "5 tests collected in 0.07s",
    "2/5 tests collected (3 deselected) in 0.07s",
    "=== no tests ran in 0.01s ===",
    "4 skipped in 0.01s",
    "5 deselected in 0.01s",
    "Ran 0 tests in 0.000s\n\nOK",
    "Ran 1 test in 0.000s\n\nOK (skipped=1)",
    "Tests:       4 skipped, 4 total",
    "No tests found, exiting with code 0",
    "No test files found, exiting with code 0",
    "ok  \tx/b\t0.1s [no tests to run]\n?   \tx/c\t[no test files]",
    "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out",
    "  Executable unittests src/lib.rs (target/debug/deps/a-de22)",
    "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
    "> Task :compileTestJava\n> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s",
    '<testsuite tests="0"/>',
]
CUT_SHORT = [
    "FAILED t.py::test_a - x\n!!!! stopping after 1 failures !!!!\n1 failed in 0.1s",
    "ERROR t.py\n!!!! Interrupted: 1 error during collection !!!!\n1 error in 0.1s",
    "FAIL ./b.test.js\n  ● Test suite failed to run\nTests:       3 passed, 3 total",
    " FAIL  b.test.js [ b.test.js ]\n      Tests  3 passed (3)",
    "FAIL\tx/a [build failed]\nok  \tx/b\t0.1s",
    "failures:\n    a\n\ntest result: FAILED. 0 passed; 1 failed;\nerror: test failed, to rerun pass `--lib`",
]


@pytest.mark.parametrize("runner", FAILING)
@pytest.mark.parametrize("status", [1, 0, None])
def test_failures_are_counted_and_named_whatever_the_status(runner, status):
    output, names = FAILING[runner]
    result = read_result(output, status)
    assert (result.outcome, result.runner, result.failing) == ("failed", runner, names)
    assert (result.counts, result.names_all, result.cut_short) == ("2 failed, 3 passed, 1 skipped", True, False)


@pytest.mark.parametrize("output", PASSING)
def test_a_summary_is_a_pass_unless_the_status_says_otherwise(output):
    assert [read_result(output, status).outcome for status in (0, None, 2)] == ["passed", "passed", "failed"]


@pytest.mark.parametrize("output", EMPTY)
def test_a_run_of_no_test_is_no_pass(output):
    result = read_result(output, 0)
    assert (result.outcome, result.ran_none) == ("unknown", True)


@pytest.mark.parametrize("output", CUT_SHORT)
def test_a_run_that_left_tests_out_says_so(output):
    result = read_result(output, None)
    assert (result.outcome, result.cut_short, result.names_all) == ("failed", True, True)


def test_any_other_command_goes_by_its_status_and_is_unknown_without_one():
    assert [read_result("All good", status).outcome for status in (0, 1, None)] == ["passed", "failed", "unknown"]


def test_a_command_that_only_lists_tests_is_known_by_its_flags():
    assert all(map(runs_no_tests, ["pytest --co -q", "npx jest --listTests", "go test ./... -list ."]))
    assert not any(map(runs_no_tests, ["pytest --color=no", "pytest -x tests", "mvn -DskipTests=false test"]))


LINES = [line for text in (*(each for each, _ in FAILING.values()), *EMPTY, *CUT_SHORT) for line in text.split("\n")]


@given(
    st.lists(st.sampled_from(LINES) | st.text("1 ()<>FAIL", max_size=20), max_size=12), st.sampled_from([0, 1, None])
)
def test_no_mix_of_lines_passes_with_a_bad_status_or_with_no_test(lines, status):
    result = read_result("\n".join(lines), status)
    assert result.outcome != "passed" or not (status or result.ran_none)
