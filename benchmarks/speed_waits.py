"""Measures where people wait for Waypost, beside a release: cold starts, growing costs and commands. Linux only."""

import argparse
import base64
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from speed import PAGE, draw_cases
from speed_processes import Cost, Server, cpu_seconds, peak_mb, run
from speed_report import table, write_sections
from speed_tools import Case

from waypost.model.stamps import RACY_NS

QUESTIONS = 10
SWEEPS = 100
CALLS = 3000
LOG_BYTES = 25_000_000
CSV_BYTES = 30_000_000


class Build(NamedTuple):
    """One installation of Waypost, with a home folder of its own."""

    program: Path
    home: Path

    def once(self, tree: Path, *arguments: str) -> Cost:
        return run([self.program, "--root", tree, *arguments], self.home, tree)

    def serve(self, tree: Path, **env: str) -> Server:
        return Server([self.program, "--root", tree, "serve"], self.home, tree, env)


class Trees(NamedTuple):
    django: Path
    """A copy, which may be written to."""
    fixtures: Path
    cases: list[Case]


Figures = Iterator[tuple[str, float | str]]


@contextmanager
def spent(server: Server) -> Iterator[Cost]:
    cost, began, before = Cost(), time.perf_counter(), cpu_seconds(server.process)
    yield cost
    cost.wall, cost.cpu = time.perf_counter() - began, cpu_seconds(server.process) - before


def both(name: str, cost: Cost, count: int = 1) -> Figures:
    yield f"{name}, CPU s", cost.cpu / count
    yield f"{name}, wall s", cost.wall / count


def typical(costs: list[Cost]) -> Cost:
    return Cost(median(each.wall for each in costs), median(each.cpu for each in costs))


def cold(build: Build, trees: Trees) -> Figures:
    yield "Cold index of Django, CPU s", build.once(trees.django, "index").cpu
    yield "Cold index of the tree with fixtures, CPU s", build.once(trees.fixtures, "index").cpu


def first(build: Build, trees: Trees) -> Figures:
    """Each question goes to a new server with no index. The time includes the server's start."""

    def first_file(server: Server, case: Case) -> str:
        found = re.search(r"[\w./-]+\.\w+(?=[#@])", server.call("search_domain", query=case.words).partition("\n")[2])
        return found[0] if found else ""

    cases, seconds, agreed = trees.cases[:QUESTIONS], [], 0
    build.once(trees.django, "index")
    with build.serve(trees.django) as server:
        warm = [first_file(server, case) for case in cases]
    for case, wanted in zip(cases, warm, strict=True):
        began = time.perf_counter()
        with build._replace(home=build.home / "cold").serve(trees.django) as server:
            agreed += first_file(server, case) == wanted != ""
            seconds.append(time.perf_counter() - began)
        shutil.rmtree(build.home / "cold")
    yield "Slowest first answer on a cold Django, wall s", max(seconds)
    yield "Its first file is the warm one's", f"{agreed} of {len(cases)}"


def handshake(build: Build, trees: Trees) -> Figures:
    """As after an install by uv: only the standard library has byte code."""
    prefix = build.home / "byte-code"
    with build.serve(trees.django, PYTHONPYCACHEPREFIX=str(prefix)):
        pass
    for name in ("site-packages", "waypost"):
        for folder in list(prefix.rglob(name)):
            shutil.rmtree(folder, ignore_errors=True)
    began = time.perf_counter()
    with build.serve(trees.django, PYTHONPYCACHEPREFIX=str(prefix)) as server:
        cost = Cost(time.perf_counter() - began, cpu_seconds(server.process))
    yield from both("Handshake with no byte code", cost)


def log(build: Build, trees: Trees) -> Figures:
    file, chance, cases = trees.django / "server.out", random.Random(1), trees.cases[:6]
    lines = (f"12:00:{n % 60:02} INFO GET /orders/{chance.getrandbits(32)} 200\n" for n in range(LOG_BYTES // 41))
    file.write_text("".join(lines))
    build.once(trees.django, "index")
    with build.serve(trees.django) as server:

        def search(case: Case, mode: str) -> None:
            with open(file, "a") as stream:
                stream.write("12:01:00 INFO GET /orders 200\n")
            server.call("search_domain", query=case.name, mode=mode)

        for mode in ("ranked", "text"):
            search(trees.cases[-1], mode)
            with spent(server) as cost:
                for case in cases:
                    search(case, mode)
            yield from both(f"A {mode} search beside a growing 25 MB log", cost, len(cases))
    file.unlink()


def csv(build: Build, trees: Trees) -> Figures:
    file, chance = trees.django / "export.csv", random.Random(1)
    rows = (f"{n},{base64.b32encode(chance.randbytes(10)).decode()},{n % 97}\n" for n in range(CSV_BYTES // 27))
    file.write_text("".join(rows))
    with build.serve(trees.django) as server:
        failed = ""
        server.call("read_locator", locators=["."])
        with spent(server) as cost:
            try:
                server.call("read_locator", locators=["git:diff"])
            except SystemExit:
                failed = "no"
        yield "`git:diff` with an untracked 30 MB CSV, wall s", cost.wall
        yield "The server's peak then, MB", peak_mb(server.process)
        yield "It answers", failed or "yes"
    file.unlink()


def freshness(build: Build, trees: Trees) -> Figures:
    """Half of the calls read a function, a quarter search for its words, and a quarter for its name. Then one edit."""
    build.once(trees.django, "index")
    chance = random.Random(1)
    methods = [
        Case(file.relative_to(trees.django).as_posix(), name, "")
        for file in sorted(trees.django.glob("django/**/*.py"))
        for name in sorted(set(re.findall(r"^ *def (\w{3,}_\w{4,})\(", file.read_text("utf-8"), re.MULTILINE)))
    ]
    with build.serve(trees.django) as server:
        for number, case in enumerate(chance.choices(methods, k=CALLS)):
            if number % 2:
                # Some names are in a docstring, or in several classes.
                with suppress(SystemExit):
                    server.call("read_locator", locators=[f"{case.path}#{case.name}"])
            else:
                server.call("search_domain", query=case.name, mode="text" if number % 4 else "ranked")
        with open(trees.django / methods[0].path, "a") as stream:
            stream.write("# edited\n")
        with spent(server) as cost:
            server.call("check_freshness")
    yield f"A bare `check_freshness` after {CALLS:,} calls, CPU s", cost.cpu


def doctor(build: Build, trees: Trees) -> Figures:
    build.once(trees.fixtures, "index")
    # It exits with 1 if it finds a problem.
    command = ["sh", "-c", '"$0" --root "$1" doctor; [ $? -le 1 ]', build.program, trees.fixtures]
    yield from both("`doctor` on the tree with fixtures", run(command, build.home, trees.fixtures))


def commands(build: Build, trees: Trees) -> Figures:
    build.once(trees.django, "index")
    cases = trees.cases[:15]
    alone = [build.once(trees.django, "search", case.words) for case in cases]
    yield from both("`waypost search` with no server", typical(alone))
    with build.serve(trees.django) as server:
        server.call("search_domain", query="warm up")
        served, grep = [], []
        for case in cases:
            served.append(build.once(trees.django, "search", case.words))
            grep.append(run(["rg", "--no-config", "-n", "-S", "-F", case.name, "."], build.home, trees.django))
    yield from both("`waypost search` with a server", typical(served))
    yield from both("`rg` for the same names", typical(grep))


def sweep(build: Build, trees: Trees) -> Figures:
    """The sweep's own cost is what the same searches take beyond their time with inotify."""
    build.once(trees.django, "index")
    costs = []
    for watch in ("0", "1"):
        with build.serve(trees.django, WAYPOST_WATCH=watch) as server:
            server.call("search_domain", query=trees.cases[-1].name, mode="text")
            with spent(server) as cost:
                for case in trees.cases[:SWEEPS]:
                    server.call("search_domain", query=case.name, mode="text")
        costs.append(cost)
    swept, watched = costs
    yield from both("An exact search with the sweep", swept, SWEEPS)
    yield from both("The sweep alone", Cost(swept.wall - watched.wall, swept.cpu - watched.cpu), SWEEPS)


PARTS = {part.__name__: part for part in (cold, first, handshake, commands, sweep, doctor, freshness, log, csv)}


def row(name: str, now: float | str, then: float | str) -> list[str]:
    if isinstance(now, str) or isinstance(then, str):
        return [name, str(now), str(then), ""]
    return [
        name,
        f"{now:.3g}" if now < 100 else f"{now:,.0f}",
        f"{then:.3g}" if then < 100 else f"{then:,.0f}",
        f"{now / then:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("django", type=Path, help="a git checkout of Django")
    parser.add_argument("fixtures", type=Path, help="a git checkout with many recorded fixtures, such as pydantic-ai")
    parser.add_argument("release", type=Path, help="the `waypost` program of the release to compare with")
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; by default all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the copy and the indexes here for another run")
    parser.add_argument("--write", action="store_true", help="put the table into the manual")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        if not (django := folder / "django").exists():
            shutil.copytree(args.django, django, symlinks=True)
            subprocess.run(["git", "status"], cwd=django, stdout=subprocess.DEVNULL, check=True)
            time.sleep(RACY_NS / 1e9)
        trees = Trees(django, args.fixtures.resolve(), draw_cases(django, [("", ())]))
        builds = (
            Build(Path(sys.executable).with_name("waypost"), folder / "now"),
            Build(args.release.absolute(), folder / "release"),
        )
        rows = []
        for part in args.part or PARTS:
            now, then = (dict(PARTS[part](build, trees)) for build in builds)
            for name in now:
                rows.append(row(name, now[name], then[name]))
                print(*rows[-1], sep=" | ", file=sys.stderr)
    print(text := table(["Figure", "Now", "Release", "Ratio"], rows))
    if args.write:
        write_sections(PAGE, {"waits": text})


if __name__ == "__main__":
    main()
