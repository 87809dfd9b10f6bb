"""Reads a test runner's output: how many tests ran, which failed, and whether that is a pass.

Hooks import it, so it needs only the standard library.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

Outcome = Literal["passed", "failed", "unknown"]

_TERMINAL = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Only the start of a line is looked at, so that one huge line cannot stall the patterns.
_LINE_LENGTH = 500
_COUNT = re.compile(r"(\d{1,9}) ([a-z]+)")
_LISTS_ONLY = re.compile(
    r"(?<!\S)(?:--collect-only|--co|--collectonly|--listTests|--no-run|-DskipTests(?:=true)?|-Dmaven\.test\.skip"
    r"(?:=true)?|-x test|vitest list|(?:go|cargo) test\b[^;&|]{0,200} --?list)(?![\w=-])"
)


@dataclass(frozen=True)
class RunResult:
    outcome: Outcome = "unknown"
    runner: str = ""
    """The runners that were recognised, joined by `+`. Empty for any other command."""
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    failing: tuple[str, ...] = ()
    """The names of the tests, suites or packages that failed, as far as the output gives them."""
    ran_none: bool = False
    """A runner was recognised, and it ran no test. That is never `passed`."""
    cut_short: bool = False
    """The runner stopped at a failure or could not load some tests, so others may not have run."""

    @property
    def names_all(self) -> bool:
        """Whether `failing` accounts for every failure."""
        return 0 < self.failed <= len(self.failing)

    @property
    def lists_every_failure(self) -> bool:
        """Whether a test that ran and is not in `failing` has passed, and the run went to its end."""
        return self.outcome == "passed" or (self.names_all and not self.cut_short)

    @property
    def counts(self) -> str:
        """As in `1 failed, 12 passed, 2 skipped`. Gradle and `go test` give no counts when all is well."""
        counted = ((self.failed, "failed"), (self.passed, "passed"), (self.skipped, "skipped"))
        parts = [f"{count} {label}" for count, label in counted if count]
        return ", ".join(["no test ran", *parts] if self.ran_none else parts)


def read_result(output: str, status: int | None) -> RunResult:
    """What a command's output and exit status say. With neither a status nor a known summary, it is unknown.

    A summary that shows failures outweighs a status of 0, which a pipe into `tail` gives.
    """
    lines = [line[:_LINE_LENGTH].rstrip() for line in plain(output).split("\n")]
    readers = (_pytest, _unittest, _jest, _vitest, _go, _cargo, _maven, _gradle)
    found = [each for read in readers if (each := read(lines))] or list(filter(None, [_junit(output)]))
    if not found:
        return RunResult("unknown" if status is None else "failed" if status else "passed")
    ran_none = all(each.ran_none for each in found)
    failed = status or any(each.outcome == "failed" for each in found)
    sure = not ran_none and (status == 0 or all(each.outcome == "passed" for each in found if not each.ran_none))
    return RunResult(
        "failed" if failed else "passed" if sure else "unknown",
        "+".join(each.runner for each in found),
        sum(each.passed for each in found),
        sum(each.failed for each in found),
        sum(each.skipped for each in found),
        tuple(name for each in found for name in each.failing),
        ran_none,
        any(each.cut_short for each in found),
    )


def runs_no_tests(command: str) -> bool:
    """Whether a command line tells its runner only to list or build the tests."""
    return bool(_LISTS_ONLY.search(command))


def plain(output: str) -> str:
    """The output as a terminal would leave it: no colours, and of a progress bar only its last state."""
    lines = _TERMINAL.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _found(pattern: str, lines: Iterable[str]) -> list[re.Match[str]]:
    return list(filter(None, map(re.compile(pattern).match, lines)))


def _counted(summary: str) -> Counter[str]:
    counts = Counter[str]()
    for number, word in _COUNT.findall(summary):
        counts[word.removesuffix("s")] += int(number)
    return counts


def _summed(runner: str, summaries: Sequence[tuple[int, int, int]], failing: Iterable[str]) -> RunResult | None:
    """The result of these (passed, failed, skipped). The last decides: an earlier one may be retried, or quoted."""
    if not summaries:
        return None
    passed, failed, skipped = map(sum, zip(*summaries, strict=True))
    names = tuple(dict.fromkeys(failing)) if failed else ()
    outcome: Outcome = "failed" if summaries[-1][1] else "passed"
    return RunResult(outcome, runner, passed, failed, skipped, names, not (passed or failed))


def _pytest(lines: Sequence[str]) -> RunResult | None:
    word = r"\d+ (?:subtests? )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
    opening = rf"(?:{word}|no tests (?:ran|collected)|[\d/]+ tests? collected)(?: \(\d+ deselected\))?"
    found = _found(rf"(?:=+ )?({opening}(?:, \d+ [a-z ]+?)*) in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?(?: =+)?$", lines)
    counts = [_counted(each[1]) for each in found]
    summaries = [(c["passed"] + c["xpassed"] + c["xfailed"], c["failed"] + c["error"], c["skipped"]) for c in counts]
    failing = _found(
        r"(?:FAILED|ERROR|SUBFAILED(\(.*?\)|\[.*?\])) ([^\s\[]+\.\w+(?:::[^\s\[]+)*(?:\[.*?\])?)(?: - |$)", lines
    )
    result = _summed("pytest", summaries, (each[2] + (each[1] or "") for each in failing))
    stopped = _found(r"!+ (?:stopping after|Interrupted|KeyboardInterrupt|xdist\.)|_+ ERROR collecting ", lines)
    if result and stopped:
        return replace(result, cut_short=True, outcome="failed" if result.failed else "unknown")
    return result


def _unittest(lines: Sequence[str]) -> RunResult | None:
    summaries, total = [], None
    for found in _found(r"Ran (\d{1,9}) tests? in [\d.]+s$|(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$", lines):
        if found[1]:
            total = int(found[1])
        elif total is not None:
            counts = Counter({name: int(each) for name, each in re.findall(r"(\w[a-z ]*)=(\d{1,9})", found[2] or "")})
            failed = counts["failures"] + counts["errors"] + counts["unexpected successes"]
            summaries.append((max(0, total - failed - counts["skipped"]), failed, counts["skipped"]))
            total = None
    failing = _found(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)(.*)", lines)
    # Before Python 3.11, the brackets hold only the class.
    names = [f"{each[2].removesuffix(f'.{each[1]}')}.{each[1]}{each[3]}" for each in failing]
    result = _summed("unittest", summaries, names)
    return result and replace(result, cut_short=any("_FailedTest" in name or ".setUp" in name for name in names))


def _jest(lines: Sequence[str]) -> RunResult | None:
    counts = [_counted(each[1]) for each in _found(r"Tests: +((?:\d+ \w+, )*\d+ total)$", lines)]
    counts += [Counter() for _ in _found(r"No tests found, exiting with code ", lines)]
    names, unloaded, file = [], {}, ""
    for found in _found(r" ?FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$|  ● (?!Console$)(.+)", lines):
        if found[1]:
            file = found[1].removeprefix("./")
        elif found[2] == "Test suite failed to run":
            unloaded[file] = file
        elif file:
            names.append(f"{file} › {found[2]}")
    summaries = [(c["passed"], c["failed"], c["skipped"] + c["todo"]) for c in counts]
    return _with_unloaded("jest", summaries, names, list(unloaded))


def _vitest(lines: Sequence[str]) -> RunResult | None:
    found = _found(r" +Tests  ((?:\d+ [a-z ]+\| )*\d+ [a-z ]+\(\d+\)|no tests)$|(No test files found)", lines)
    counts = [_counted(each[1] or "") for each in found]
    summaries = [(c["passed"] + c["expected"], c["failed"], c["skipped"] + c["todo"]) for c in counts]
    failing = [each[1] for each in _found(r" FAIL  (.+)", lines)]
    unloaded = [name.partition(" [ ")[0] for name in failing if name.endswith(" ]") and " > " not in name]
    unloaded += ["unhandled errors" for _ in _found(r" +Errors  \d+ errors?$", lines)]
    return _with_unloaded("vitest", summaries, [name for name in failing if " > " in name], unloaded)


def _with_unloaded(
    runner: str, summaries: Sequence[tuple[int, int, int]], failing: Sequence[str], unloaded: Sequence[str]
) -> RunResult | None:
    """A suite that cannot be loaded is in no count of tests, and is a failure all the same."""
    if not (summaries and unloaded):
        return _summed(runner, summaries, failing)
    result = _summed(runner, [*summaries, (0, len(unloaded), 0)], [*failing, *unloaded])
    return result and replace(result, cut_short=True)


def _go(lines: Sequence[str]) -> RunResult | None:
    package = r"(ok|FAIL|\?) *\t(\S+)[\t ]+(\[[a-z ]+\]|\(cached\)|[\d.]+s)(.*)"
    verdicts, failing, pending = Counter[str](), list[str](), list[str]()
    packages, ran, cut_short = 0, False, False
    for found in _found(rf"{package}| *--- (PASS|FAIL|SKIP): (\S+) \(|(panic): ", lines):
        if found[7]:
            cut_short = True
        elif found[5]:
            verdicts[found[5]] += 1
            pending += [found[6]] if found[5] == "FAIL" else []
        else:
            packages += 1
            ran |= found[1] == "FAIL" or (found[1] == "ok" and "no tests to run" not in found[4])
            if found[1] == "FAIL":
                failing += [f"{found[2]}.{name}" for name in pending] or [found[2]]
                cut_short |= not pending
            pending = []
    if not packages:
        return None
    only_skips = bool(verdicts["SKIP"]) and not (verdicts["PASS"] or failing)
    counts = verdicts["PASS"], len(failing), verdicts["SKIP"]
    outcome: Outcome = "failed" if failing else "passed"
    return RunResult(outcome, "go", *counts, tuple(failing), only_skips or not ran, cut_short and bool(failing))


def _cargo(lines: Sequence[str]) -> RunResult | None:
    counts = sum((_counted(each[1]) for each in _found(r"test result: (?:ok|FAILED)\. (.+)", lines)), Counter[str]())
    if not _found(r"test result: (?:ok|FAILED)\. | +Executable .+ \(.+\)$", lines):
        return None
    failing, listing = [], False
    for line in lines:
        if listing and line.startswith("    "):
            failing.append(line.strip())
        else:
            listing = line == "failures:"
    # A test binary that crashes prints no summary.
    crashed = len(_found(r"running \d+ tests?$", lines)) > len(_found(r"test result: ", lines))
    stopped = bool(_found(r"error: (?:doc)?test failed", lines))
    failed = counts["failed"] + (1 if crashed and stopped else 0)
    result = _summed("cargo", [(counts["passed"], failed, counts["ignored"])], failing)
    return result and replace(result, cut_short=stopped and not _found(r"error: \d+ targets? failed", lines))


def _maven(lines: Sequence[str]) -> RunResult | None:
    level, number = r"(?:\[(?:INFO|WARNING|ERROR)\] )?", r"(\d{1,9})"
    # Each class has a line like this too, which goes on with its time.
    total = rf"{level}Tests run: {number}, Failures: {number}, Errors: {number}, Skipped: {number}(?:, Flakes: \d+)?$"
    rows = [[int(each) for each in found.groups()] for found in _found(total, lines)]
    if not (rows or _found(r"\[INFO\] (?:No tests to run|Tests are skipped)\.$", lines)):
        return None
    ran, failures, errors, skipped = map(sum, zip(*rows, [0, 0, 0, 0], strict=True))
    marked = _found(rf"{level}([^\s(]+)(?:\(([\w$]+\.[\w.$]+)\)|(\(.*?\)\S*))? +(?:-- )?Time elapsed: .*<<< ", lines)
    names = (f"{each[2]}.{each[1]}" if each[2] else each[1] + (each[3] or "") for each in marked)
    result = _summed("maven", [(max(0, ran - failures - errors - skipped), failures + errors, skipped)], names)
    if result and not result.failed and _found(r"\[INFO\] BUILD FAILURE$", lines):
        return replace(result, outcome="failed")
    return result and replace(result, cut_short=bool(_found(r"\[INFO\] .+ SKIPPED$", lines)))


def _gradle(lines: Sequence[str]) -> RunResult | None:
    tasks = _found(r"> Task (?:\S*:)(?:test|test[A-Z]\w*Test|(?!compile|process)\w+Test)(?: ([A-Z-]+))?$", lines)
    counts = sum((_counted(each[0]) for each in _found(r"\d+ tests? completed(?:, \d+ \w+)*$", lines)), Counter[str]())
    if not (tasks or counts):
        return None
    failing = tuple(dict.fromkeys(each[1] for each in _found(r"([^\s>].* > .+) FAILED$", lines)))
    ends = [each[1] for each in _found(r"BUILD (SUCCESSFUL|FAILED)", lines)]
    failed, skipped = counts["failed"], counts["skipped"]
    outcome: Outcome = "failed" if failed or "FAILED" in ends else "passed" if ends else "unknown"
    ran_none = not counts and all(each[1] in ("NO-SOURCE", "SKIPPED") for each in tasks)
    return RunResult(outcome, "gradle", max(0, counts["test"] - failed - skipped), failed, skipped, failing, ran_none)


def _junit(output: str) -> RunResult | None:
    if not (opening := re.search(r"<(testsuites?)[\s>/]", output)):
        return None
    from xml.etree import ElementTree

    # From the root element on there is no DOCTYPE, and so no entity to expand.
    end = output.rfind(f"</{opening[1]}>")
    stop = end + len(opening[1]) + 3 if end >= 0 else output.find(">", opening.start()) + 1
    try:
        cases = list(ElementTree.fromstring(f"<all>{output[opening.start() : stop]}</all>").iter("testcase"))
    except (ElementTree.ParseError, ValueError):
        return None
    failed = [case for case in cases if any(child.tag in ("failure", "error") for child in case)]
    skipped = sum(case.find("skipped") is not None for case in set(cases) - set(failed))
    names = (".".join(filter(None, (case.get("classname"), case.get("name")))) for case in failed)
    return _summed("junit", [(len(cases) - len(failed) - skipped, len(failed), skipped)], names)
