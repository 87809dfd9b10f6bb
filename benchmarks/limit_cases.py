"""The inputs that `limits.py` measures: each can be made at any size, and takes the place of one stated limit."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, cycle, islice

KIB, MIB = 2**10, 2**20
READ = "read_locator"
WORDS = ["refund", "ledger", "charge", "invoice", "window", "member", "policy", "settle", "parcel", "label", "route"]


@dataclass(frozen=True)
class Case:
    label: str
    usual: int
    limit: int | None
    """None for what has no limit of its own."""
    prepare: Callable[..., tuple[str, dict]]
    """Given the bench and a size, sets the scene and returns the call to measure."""
    most: int = 0
    """Without a limit, the largest size to try."""


CASES: list[Case] = []


def case(label, usual, limit=None, most=0):
    def register(prepare):
        CASES.append(Case(label, usual, limit, prepare, most))
        return prepare

    return register


def function(number):
    word = WORDS[number % len(WORDS)]
    return (
        f"def {word}_{number}(order):\n    total = order.{word} * {number}\n    return settle_{number + 1}(total)\n\n\n"
    )


def code(size):
    """Python of exactly so many bytes. Past a few megabytes it repeats, which is quicker to make."""
    block = "".join(map(function, range(min(size, 8 * MIB) // 70 + 1)))
    return (block * (size // len(block) + 1))[:size]


def prose(size):
    return " ".join(f"{word}{number % 997 or ''}" for number, word in zip(range(size // 6), cycle(WORDS)))[:size]


def read(*locators, **more):
    return READ, {"locators": list(locators), **more}


def search(query, mode="ranked", **more):
    return "search_domain", {"query": query, "mode": mode, **more}


@case("File, read by lines (bytes)", 100 * KIB, 32 * MIB)
def _(bench, size):
    return read(bench.write("big.py", code(size)) + "#L100-140")


@case("File, indexed and searched (bytes)", 100 * KIB, 32 * MIB)
def _(bench, size):
    bench.write("big.py", code(size))
    return search("def ledger_1(", "text")


@case("File, outlined (characters)", 100_000, 4_000_000)
def _(bench, size):
    return read(bench.write("big.py", code(size)))


@case("Line of code, read (bytes)", 100 * KIB, most=30 * MIB)
def _(bench, size):
    return read(bench.write("line.js", "a(1);" * (size // 5)))


@case("Line of code, searched (bytes)", 100 * KIB, most=30 * MIB)
def _(bench, size):
    bench.write("line.js", "a(1);" * (size // 5) + "needle")
    return search(r"\bneedle\b", "regex")


@case("Line of spaces, read (bytes)", 100 * KIB, most=30 * MIB)
def _(bench, size):
    return read(bench.write("line.md", " " * size + "x"))


@case("Nesting in source (levels)", 10, most=100_000)
def _(bench, size):
    return read(bench.write("deep.js", f"function f() {{ return {'g([' * size}{'])' * size} }}\n") + "#f")


@case("Keys in a data file", 500, 5000)
def _(bench, size):
    return read(bench.write("keys.json", json.dumps({f"key{n}": n for n in range(size)}, indent=1)) + "#key7")


@case("Changed lines in one file's diff", 300, most=100_000)
def _(bench, size):
    """Every second line differs, which is the worst case for aligning."""
    bench.write("edited.txt", "".join(f"line {n}\n" for n in range(2 * size)))
    bench.commit()
    bench.write("edited.txt", "".join(f"line {n}{'!' * (n % 2)}\n" for n in range(2 * size)))
    return read("git:diff?in=edited.txt")


@case("Files in one diff", 50, 5000)
def _(bench, size):
    shutil.rmtree(bench.root / "new", ignore_errors=True)
    for number in range(size):
        bench.write(f"new/{number % 100}/{number}.txt", function(number))
    return read("git:diff?in=new")


@case("Locator, relative (characters)", 60, 4096)
def _(_bench, size):
    return read(("ab:[" * size)[:size])


@case("Locator, absolute (characters)", 200, 4096)
def _(bench, size):
    return read((str(bench.root) + "/a" * size)[:size])


@case("Locators in one read", 5, 100)
def _(bench, size):
    return read(*bench.symbols(size), budget=10_000)


@case("Locators in one read, all missing", 5, 100)
def _(_bench, size):
    return read(*(f"shop/refunds/modul{number}.py" for number in range(size)))


@case("Locators in one freshness check", 50, 2000)
def _(bench, size):
    return "check_freshness", {"locators": [f"{each}@0123abcd" for each in bench.symbols(size)]}


@case("Locators in one freshness check, all gone", 50, 2000)
def _(_bench, size):
    return "check_freshness", {"locators": [f"old/{number}.py@0123abcd" for number in range(size)]}


@case("`budget` (tokens)", 500, 10_000)
def _(bench, size):
    return read(bench.write("big.py", code(100 * KIB)) + "#L1-5000", budget=size)


@case("Ranked query (characters)", 1000, 200_000)
def _(_bench, size):
    return search(prose(size))


@case("Text query (characters)", 50, 10_000)
def _(_bench, size):
    return search(prose(size), "text")


@case("Regex (characters)", 50, 10_000)
def _(_bench, size):
    return search(prose(size).replace(" ", "|"), "regex")


@case("Nesting in a regex (levels)", 3, 50)
def _(_bench, size):
    return search("(" * (size - 1) + "ledger" + ")" * (size - 1), "regex")


@case("Nested repeats in a regex (levels)", 3, most=49)
def _(_bench, size):
    return search("(" * size + "ledger" + ")+" * size, "regex")


@case("Counted repeats in a regex", 40, 20_000)
def _(_bench, size):
    return search(f"[a-z]{{{size}}}", "regex")


@case("Name in a call-graph query (characters)", 20, 1000)
def _(_bench, size):
    return search(prose(size).replace(" ", "_"), "callers")


@case("`limit` (hits)", 10, 500)
def _(_bench, size):
    return search("order total", limit=size, budget=10_000)


@case("Items in `domain`", 3, 100)
def _(_bench, size):
    return search("order total", domain=",".join(f"*e{number % 100}.py" for number in range(size)))


@case("Patterns that a glob's braces give", 10, 1000)
def _(_bench, size):
    return search("module" + "{0,1,2,3,4,5,6,7,8,9}" * (len(str(size)) - 1) + "*", "files")


@case("A task's goal (characters)", 1000, 200_000)
def _(_bench, size):
    return "start_task", {"goal": prose(size)}


@case("Items in `sources`", 3, 50)
def _(bench, size):
    return "start_task", {"goal": "Mend the refund", "sources": bench.symbols(size)}


@case("Notes in one call", 5, 200)
def _(bench, size):
    fact = {"kind": "fact", "text": prose(200), "quote": "total = order"}
    notes = [fact | {"evidence": [each]} for each in bench.symbols(size)]
    return "record_note", {"task": bench.task(), "notes": notes}


@case("A note's text (characters)", 200, 4000)
def _(bench, size):
    return "record_note", {"task": bench.task(), "notes": [{"kind": "inference", "text": prose(size)}]}


@case("A report (characters)", 2000, 60_000)
def _(bench, size):
    return "submit_report", {"task": bench.worker(), "report": {"status": "done", "summary": prose(size - 30)}}


@case("Locators that a report cites", 10, 200)
def _(bench, size):
    token, cited = bench.worker(), bench.symbols(size)
    for start in range(0, min(size, 200), 50):
        bench.fields(*read(*cited[start : start + 50], task=token, budget=10_000, why="To cite them"))
    findings = [{"claim": "So", "evidence": cited[start : start + 10]} for start in range(0, size, 10)]
    return "submit_report", {"task": token, "report": {"status": "done", "summary": "So", "findings": findings}}


@case("Nesting in a report (levels)", 10, most=10_000)
def _(bench, size):
    report = f'{{"status": "done", "summary": "So", "more": {"[" * size}{"]" * size}}}'
    return "submit_report", {"task": bench.worker(), "report": report}


@case("Config file (bytes)", 2 * KIB, 512 * KIB)
def _(bench, size):
    rows = (f"  d{n}:\n    summary: {prose(150)}\n    paths: [shop/{n}/**, tests/{n}/**]\n" for n in count())
    text = f"# {size} bytes\ndomains:\n" + "".join(islice(rows, size // 200 + 1))
    bench.write("waypost.yaml", text[:size].rpartition("\n  d")[0])
    return read(*bench.symbols(1))


@case("Nesting in a config (levels)", 5, 16)
def _(bench, size):
    bench.write("waypost.yaml", "sources: {plug: {x: " + "[" * (size - 4) + "a" + "]" * (size - 4) + "}}")
    return read(*bench.symbols(1))


@case("Aliases in a config, each nine times the last (levels)", 3, most=30)
def _(bench, size):
    levels = "".join(f"    a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, size))
    bench.write("waypost.yaml", f"sources:\n  plug:\n    a0: &a0 x\n{levels}")
    return read(*bench.symbols(1))


@case("Rule file (bytes)", 4 * KIB, most=4 * MIB)
def _(bench, size):
    bench.write("AGENTS.md", "".join(f"- Keep `refund_{n:07}` as it is.\n" for n in range(size // 34)))
    return read(*bench.symbols(1))


@case("Rule files in one folder", 20, most=2000)
def _(bench, size):
    for number in range(size):
        bench.write(f".cursor/rules/{number}.mdc", f"---\nglobs: shop/**/module{number}.py\n---\nRule {number}.\n")
    return read(*bench.symbols(1))


@case("HTML page (bytes)", 50 * KIB, 4 * MIB)
def _(bench, size):
    section = f"<h2>Title</h2><p>{prose(400)} <a href='/more'>more</a></p><ul><li>One</li><li>Two</li></ul>"
    return read(bench.publish("text/html", (section * (size // len(section) + 1))[:size]))


@case("An outside item's text (bytes)", 50 * KIB, 8 * MIB)
def _(bench, size):
    return read(bench.publish("text/plain", code(size)))
