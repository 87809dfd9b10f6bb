"""What a failure is known by, and whether two failures are the same. Wording plays no part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from waypost.tasks.runs.failures import signature

_USUAL_TYPE = r"(?:[A-Z]\w*)?(?:Error|Exception)|[A-Z]\w*(?:NotFound|DoesNotExist|Timeout|Denied|Refused)"
# A type of a project's own is known only by its humps, and by where a traceback puts it.
_OWN_TYPE = r"^(?:E +|INTERNALERROR> )?(?:\w+\.)*+(?P<own>[A-Z][a-z]++[A-Z]\w*+)(?=: )"
_LEAD = r"(?:\b(?:fatal )?error(?:\[(?P<code>\w+)\]| (?P<number>[A-Z]+\d+))?|\bpanic):(?P<said>.*)"
_PRINTED = re.compile(
    rf"(?:^(?:E +|Caused by: |Uncaught |\S+: |\s*+)(?:\w+\.)*+(?P<type>{_USUAL_TYPE})(?: \[\w+\])?|{_OWN_TYPE})"
    rf"(?::(?P<message>.*)|$)|{_LEAD}"
)
_WRITTEN = re.compile(rf"(?:\b(?P<type>{_USUAL_TYPE})\b|{_OWN_TYPE})(?:(?::|\(|(?= ['\"`]))(?P<message>.*))?|{_LEAD}")
_UNTYPED = ("Error", "Exception", "error", "?")
# Where a sentence goes on after the message that it quotes.
_QUOTED = re.compile(r"\s*(['\"`])([^'\"`]+)\1(?! object)")
_PROSE = re.compile(r"[;,.)](?:\s|$)| (?:when|after|because|again|while|since|so|but|and|in|on|from|at|as) ")
_TESTS = re.compile(
    r"^(?:FAILED|ERROR) \S+?\.py::(\S+)"  # pytest
    r"|^(?:FAIL|ERROR): \w+ \(([\w.]+)\)"  # unittest
    r"|^\s*--- FAIL: (\S+)"  # go
    r"|^test (\S+) \.\.\. FAILED"  # cargo
    r"|^\s*(?:[●✕✖✗×]|not ok \d+(?: -)?) (.+?)(?: \(?\d+ ?ms\)?)?$"  # jest, vitest, TAP
    r"|^(\S+ > .+) FAILED$|^\[ERROR\] +(\w+\.\w+):\d+"  # gradle, maven
)
_NAMED_TEST = re.compile(r"\b(?:test_\w+|Test[A-Z]\w+)\b(?![.:/]\w|::)")
_FRAME = re.compile(r"^\s*File \".+\", line \d+, in (\w+)$|^\S+\.py:\d+: in (\w+)$")
_TOP_FRAME = re.compile(r"^\s+at (?:async |new )?(?:[\w$<>]+\.)*+([\w$]+) ?\(")
_INCIDENTAL = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{8,}(?:-[0-9a-f]+)*\b|(?:[A-Za-z]:)?[/\\][^\s'\"]*[/\\]|\b\d[\w.]*")
_COMPARISON = re.compile(r"\bassert |[!=]=| is not | not (?:found|raised|less|greater) | differ:|[Ee]xpected")
# A build tool's last word is the same whatever went wrong.
_SUMMARY = re.compile(r"error (?:could not compile|aborting|test failed|(?:build|command|process|recipe|script) )")
# An error made of these words alone turns up anywhere, so it takes the same check or symbol as well.
_STOCK = frozenset(
    "a an actual address and argument assert assertion be bounds by call callable code command concatenate "  # noqa: SIM905
    "convert deep dereference did division divide dict equal error errors exception exceeded exit expected fail failed "
    "failure failures false float for found function got in index int integer invalid is iterable length list "
    "maximum memory modulo ms nil no none nonetype not null object of ok operand or out passed pointer raise range "
    "received recursion runtime s size skipped slice stack status str strictly string subscriptable test tests the "
    "timed to total true tuple type undefined unsupported values warning warnings was with zero".split()
)
# With these, compilers and runtimes tell of any name that is missing.
_ABOUT_NAMES = frozenset(
    "attribute cannot defined directory file find from has import key module name named properties property read "  # noqa: SIM905
    "reading scope such symbol this value variable".split()
)
# Only so much of a log or a note is looked at, and only so many marks are kept.
_LINE_LENGTH, _PARAGRAPH_LENGTH, _MAX_MARKS = 400, 4000, 20
_OPEN = " …"


@dataclass(frozen=True)
class Cause:
    errors: tuple[str, ...] = ()
    """`TYPE WORD WORD`, without numbers and folders. One that prose gave ends in an ellipsis: it may be cut short."""
    checks: tuple[str, ...] = ()
    """The tests that failed; or, where the output names none, the command."""
    symbols: tuple[str, ...] = ()
    """Where it was raised, as `#name`, and what was cited for it, as `path#name`."""

    def __bool__(self) -> bool:
        return bool(self.errors or self.checks or self.symbols)

    def __or__(self, other: "Cause") -> "Cause":
        pairs = ((self.errors, other.errors), (self.checks, other.checks), (self.symbols, other.symbols))
        return Cause(*(_distinct((*ours, *theirs)) for ours, theirs in pairs))


def of_output(command: str, output: str) -> Cause:
    """The cause of a run that failed."""
    lines = [line[:_LINE_LENGTH] for line in output.split("\n")]
    printed = filter(None, map(_PRINTED.search, lines))
    errors = _fullest(_error(found, found["message"] or found["said"] or "") for found in printed)
    tests, places = _tests(lines), _places(lines)
    if not errors and (asserted := [line for line in lines if re.match(r"E +assert ", line)]):
        # A test may catch the real error, and show it only in what it asserts.
        errors = tuple(filter(_is_telling, of_prose("\n".join(asserted)).errors)) or ("AssertionError",)
    if not (errors or tests):
        errors = _fullest([_words("?", signature(output))])
    return Cause(errors, _distinct(tests or [" ".join(("$", command, *places[-1:]))]), _distinct(places))


def of_prose(text: str) -> Cause:
    """The cause that a note or a goal gives: the errors that it quotes and the tests that it names."""
    lines, errors = [line[:_PARAGRAPH_LENGTH] for line in text.split("\n")], []
    for line in lines:
        position = 0
        while found := _WRITTEN.search(line, position):
            said = found["message"] or found["said"] or ""
            quoted = _QUOTED.match(said[:_LINE_LENGTH])
            errors.append(_error(found, quoted[2] if quoted else _PROSE.split(said[:_LINE_LENGTH])[0]))
            position = found.end() - len(said)
    pasted = [line[:_LINE_LENGTH] for line in lines]
    tests = _tests(pasted) or _NAMED_TEST.findall("\n".join(lines))
    return Cause(tuple(each + _OPEN for each in _fullest(errors)), _distinct(tests), _distinct(_places(pasted)))


def likeness(one: Cause, other: Cause) -> str:
    """What two causes share: one of `LIKENESSES`, or nothing. Different errors rule out all else."""
    shared = [min(a, b, key=lambda each: len(_parts(each))) for a in one.errors for b in other.errors if _agree(a, b)]
    if any(map(_is_telling, shared)):
        return LIKENESSES[0]
    if one.errors and other.errors and not shared:
        return ""
    if any(_is_same_name(a, b) for a in one.checks for b in other.checks):
        return LIKENESSES[1]
    if one.checks and other.checks and not shared:
        return ""
    return LIKENESSES[2] if any(_is_same_symbol(a, b) for a in one.symbols for b in other.symbols) else ""


def resemblance(one: Cause, other: Cause) -> str:
    """Their likeness; or else whether they are one mistake, made with another key or name.

    Then two errors differ in one word, and either the rest is telling, or they come from one check or function.
    """
    if how := likeness(one, other):
        return how
    rests = [rest for a in one.errors for b in other.errors if (rest := _but_for_a_name(a, b)) is not None]
    raised = {each for each in one.symbols if each.startswith("#")}.intersection(other.symbols)
    placed = raised or any(_is_same_name(a, b) for a in one.checks for b in other.checks)
    return LIKENESSES[3] if any(placed or set(rest) - _STOCK - _ABOUT_NAMES for rest in rests) else ""


LIKENESSES = ("the same error", "the same failing check", "the same symbol", "the same mistake with another name")
"""The surest first."""


def _but_for_a_name(one: str, other: str) -> list[str] | None:
    """The words that two errors of one type share, if just one differs."""
    ours, theirs = _parts(one), _parts(other)
    if ours[0] != theirs[0] or ours[0] in ("?", "AssertionError") or len(ours) != len(theirs):
        return None
    shared = [a for a, b in zip(ours[1:], theirs[1:], strict=True) if a == b]
    return shared if len(shared) == len(ours) - 2 else None


def _error(found: re.Match[str], message: str) -> str:
    kind = found["type"] or found["own"] or found["code"] or found["number"] or "error"
    # The values in a failed assertion change with each attempt, and say little of why it fails.
    return kind if kind == "AssertionError" and _COMPARISON.search(message) else _words(kind, message)


def _words(kind: str, message: str) -> str:
    return " ".join((kind, *re.findall(r"\w+", _INCIDENTAL.sub(" ", message).lower())))


def _fullest(errors: Iterable[str]) -> tuple[str, ...]:
    """The errors, without a type that also came with a message, and without a tool's word on a typed error."""
    found = [each for each in dict.fromkeys(errors) if each not in _UNTYPED and not _SUMMARY.match(each)]
    explained = {each.partition(" ")[0] for each in found if " " in each}
    found = [each for each in found if each not in explained]
    return _distinct([each for each in found if not each.startswith("error ")] or found)


def _parts(error: str) -> list[str]:
    return error.removesuffix(_OPEN).split()


def _agree(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=lambda each: len(_parts(each)))
    return _parts(short) == _parts(long)[: len(_parts(short)) if short.endswith(_OPEN) else None]


def _is_telling(error: str) -> bool:
    return not _STOCK.issuperset(_parts(error)[1:])


def _tests(lines: list[str]) -> list[str]:
    names = (next(filter(None, found.groups())) for line in lines if (found := _TESTS.search(line)))
    return [name.partition("[")[0].replace("::", ".") for name in names]


def _places(lines: list[str]) -> list[str]:
    """The innermost frame of each traceback: Python prints it last, and most others first."""
    places, innermost = [], ""
    for before, line in zip(["", *lines], lines, strict=False):
        if found := _FRAME.match(line):
            innermost = found[1] or found[2]
        elif (found := _TOP_FRAME.match(line)) and not before.lstrip().startswith("at "):
            places.append(found[1])
        elif innermost and _PRINTED.search(line) and not line.startswith(" "):
            places.append(innermost)
            innermost = ""
    return [f"#{name}" for name in places]


def _is_same_name(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or long.endswith(f".{short}")


def _is_same_symbol(one: str, other: str) -> bool:
    (path, _, name), (other_path, _, other_name) = one.partition("#"), other.partition("#")
    return (path == other_path or not (path and other_path)) and _is_same_name(name, other_name)


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))[:_MAX_MARKS]
