"""Measures what input of the usual size, of ten times that, at a limit and far past it costs a real server. Linux only.

It makes its own repository, and exits with 1 if a server passes its cap on memory or time.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import psutil
from limit_cases import CASES, READ, WORDS, Case, function
from speed_processes import Server, peak_mb
from speed_report import table, write_sections

PAGE = Path(__file__).resolve().parent.parent / "docs" / "benchmarks" / "limits.md"
FILES, FUNCTIONS_A_FILE = 500, 10
CAP_BYTES, CAP_SECONDS = 2 * 2**30, 60
CONFIG = "sources: {{web: {{allow: ['{url}']}}}}\n"


class Site(ThreadingHTTPServer):
    """A web site on loopback, whose pages the cases write."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Pages)
        self.pages: list[tuple[str, bytes]] = []
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        media, content = self.server.pages[int(self.path[1:])]
        self.send_response(200)
        self.send_header("Content-Type", media)
        self.end_headers()
        with suppress(ConnectionError):  # A reply past the limit is not read to its end.
            self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


class Bench(Server):
    """A server under the caps, on a repository that a case may change."""

    def __init__(self, root: Path, home: Path, site: Site) -> None:
        self.root, self._site, self._number = root, site, 0
        self._place = {"cwd": root, "env": {"HOME": str(home), "PATH": os.defpath}}
        self._waypost = [sys.executable, "-m", "waypost"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*self._waypost, "serve"], **pipes, **self._place)
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    def write(self, path: str, text: str) -> str:
        write(self.root / path, text)
        return path

    def commit(self) -> None:
        commit(self.root)

    def publish(self, media: str, text: str) -> str:
        self.write("waypost.yaml", CONFIG.format(url=self._site.url))
        subprocess.run([*self._waypost, "trust", "--yes"], check=True, capture_output=True, **self._place)
        self._site.pages.append((media, text.encode()))
        return f"{self._site.url}{len(self._site.pages) - 1}"

    def symbols(self, how_many: int) -> list[str]:
        return [f"{path_of(n % FILES)}#{name_of(n % FILES * FUNCTIONS_A_FILE + n // FILES)}" for n in range(how_many)]

    def task(self) -> str:
        return self.fields("start_task", {"goal": "Mend the refund"})["task"]

    def worker(self) -> str:
        return self.fields("dispatch_worker", {"task": self.task(), "question": "Where is it settled?"})["token"]

    def fields(self, tool: str, arguments: dict) -> dict:
        request = {"name": tool, "arguments": arguments, "_meta": {"waypost/json": True}}
        return self._ask("tools/call", request)["structuredContent"]

    def cpu(self) -> float:
        """Seconds: the server's own by its exact clock, and those of its workers and of git in the kernel's ticks."""
        server = psutil.Process(self.process.pid)
        seconds = time.clock_gettime(~self.process.pid << 3 | 2) + sum(server.cpu_times()[2:4])
        for child in server.children():
            with suppress(psutil.Error):
                seconds += sum(child.cpu_times()[:4])
        return seconds

    def settled_cpu(self) -> float:
        """Waits for the work that a call leaves running, such as indexing, so that it counts for that call."""
        before = 0.0
        while (now := self.cpu()) - before > 0.001 or self._is_runnable():
            before = now
            time.sleep(0.1)
        return now

    def _is_runnable(self) -> bool:
        """On a busy machine, work may be waiting for a core."""
        server = psutil.Process(self.process.pid)
        with suppress(psutil.Error):
            threads = [psutil.Process(each.id) for each in server.threads()]
            return any(each.status() == psutil.STATUS_RUNNING for each in (*threads, *server.children()))
        return True


def path_of(file: int) -> str:
    return f"shop/{WORDS[file % len(WORDS)]}/module{file}.py"


def name_of(number: int) -> str:
    return f"{WORDS[number % len(WORDS)]}_{number}"


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def commit(root: Path) -> None:
    git = ["git", "-C", root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *step], check=True)


@contextmanager
def bench_for(template: Path, site: Site):
    """Each case has a server and a copy of the repository to itself, so that its peak of memory is its own."""
    root, home = shutil.copytree(template, template.with_name("repo")), template.with_name("home")
    try:
        with Bench(root, home, site) as bench:
            bench.fields("search_domain", {"query": "refund"})
            bench.fields(READ, {"locators": bench.symbols(1)})
            yield bench
    finally:
        shutil.rmtree(root)


def cell(bench: Bench, case: Case, size: int) -> str:
    call = case.prepare(bench, size)
    before = bench.settled_cpu()
    # The cap is on CPU time, so that it holds on a busy machine too.
    resource.prlimit(bench.process.pid, resource.RLIMIT_CPU, (int(before) + CAP_SECONDS, resource.RLIM_INFINITY))
    error = bench.fields(*call).get("error")
    seconds = bench.settled_cpu() - before
    if error and "fault of its own" in error["message"]:
        raise SystemExit(error["message"])
    outcome = f", `{error['code']}`" if error else ""
    return f"{size:,}: **{seconds * 1000:,.0f} ms**, {peak_mb(bench.process):.0f} MB{outcome}"


def row(case: Case, template: Path, site: Site) -> list[str]:
    """The refusal comes before the limit itself, so that the limit's peak of memory does not hide the refusal's."""
    largest = case.limit or case.most
    with bench_for(template, site) as bench:
        # The first call of a kind also imports what it needs.
        bench.fields(*case.prepare(bench, case.usual - 1))
        usual = cell(bench, case, case.usual)
        tenfold = cell(bench, case, 10 * case.usual) if 10 * case.usual < largest else ""
        past = cell(bench, case, 10 * case.limit) if case.limit else ""
        return [case.label, usual, tenfold, cell(bench, case, largest), past]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", metavar="REGEX", help="the cases whose labels match")
    parser.add_argument("--write", action="store_true", help=f"put the figures into {PAGE.name}")
    args = parser.parse_args()
    rows, failures = [], 0
    with tempfile.TemporaryDirectory() as scratch, Site() as site:
        template, numbers = Path(scratch, "template"), count()
        for file in range(FILES):
            write(template / path_of(file), "".join(function(next(numbers)) for _ in range(FUNCTIONS_A_FILE)))
        commit(template)
        for case in (each for each in CASES if re.search(args.only, each.label)):
            try:
                rows.append(row(case, template, site))
            except SystemExit as failure:
                rows.append([case.label, "", "", f"Failed: {failure}", ""])
                failures += 1
            print(" | ".join(rows[-1]), flush=True)
    if args.write:
        header = ["Input", "At the limit, or huge", "Ten times the limit"]
        write_sections(PAGE, {"limits": table(header, [[label, *cells[-2:]] for label, *cells in rows])})
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
