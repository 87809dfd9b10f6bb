"""Fifty clients with mixed scopes call one team server on loopback while its files change, and check every reply.

It makes its own repository and state folder, and ends after a fixed number of calls or seconds.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from speed import commit
from speed_report import table, write_sections

import waypost
from waypost.workers.scopes import frozen
from waypost.workers.tokens import issue

PAGE = Path(__file__).resolve().parent.parent / "docs" / "benchmarks" / "load.md"
CLIENTS, TEAMS, FILES_A_TEAM, FUNCTIONS_A_FILE = 50, 5, 100, 8
# The first files of each team are the ones that change.
HOT_FILES = 4
EDITS_A_SECOND = 5
WORDS = ["refund", "ledger", "charge", "invoice", "window", "member", "policy", "settle", "parcel", "label", "route"]
# How often each job is drawn.
JOBS = {"read": 8, "text search": 3, "ranked search": 3, "freshness": 2, "map": 1, "read outside": 2, "note": 1}
PROTOCOL = "2026-07-28"


class Tree:
    """Each file states its own revision. `revisions` is raised only once the new text is on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.revisions: dict[tuple[int, int], int] = {}
        self.edits = 0
        for team in range(TEAMS):
            (root / f"team{team}").mkdir(parents=True)
            for file in range(FILES_A_TEAM):
                self.write(team, file, 0)
        scopes = "".join(f"  team{team}: {{paths: [team{team}/]}}\n" for team in range(TEAMS))
        (root / "waypost.yaml").write_text(f"stop: {{tokens: 10000000, barren_reads: 1000}}\nscopes:\n{scopes}")
        commit(root)

    def write(self, team: int, file: int, revision: int) -> None:
        words = random.Random(team * FILES_A_TEAM + file)
        text = f"def stamp_{file}_end():\n    return 'team{team} stamp_{file}_end revision {revision}'\n"
        for _ in range(FUNCTIONS_A_FILE):
            verb, noun, other = words.sample(WORDS, 3)
            text += f'\n\ndef {verb}_{noun}(order):\n    """The {other} of team{team}."""\n    return order.{other}\n'
        draft = self.root.parent / "draft"
        draft.write_text(text)
        draft.replace(self.root / f"team{team}" / f"file{file}.py")
        self.revisions[team, file] = revision

    def keep_editing(self, stop: threading.Event) -> None:
        draw = random.Random(0)
        while not stop.wait(1 / EDITS_A_SECOND):
            place = draw.randrange(TEAMS), draw.randrange(HOT_FILES)
            self.write(*place, self.revisions[place] + 1)
            self.edits += 1


class User:
    """One in five has the whole repository, one in five is a worker, and the others have a scoped token."""

    def __init__(self, number: int, workspace: waypost.Workspace, tree: Tree) -> None:
        self.name, self.tree, self.draw = f"user{number}x", tree, random.Random(number)
        self.kind, self.team = ("open", "worker", "scoped", "scoped", "scoped")[number % 5], number // 5 % TEAMS
        scope = f"team{self.team}" if self.kind == "scoped" else ""
        pinned = frozen(workspace.domains.named_scope(scope)) if scope else None
        self.token = issue(workspace.store, self.name, scope, pinned, (), days=1)
        self.ids = itertools.count(number * 1_000_000)
        self.last_read: tuple[str, int, int] | None = None
        self.times: list[tuple[str, float]] = []
        self.faults: list[tuple[str, str]] = []

    def connect(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.task = self.call("start_task", goal=f"The goal of {self.name}", kind="question")[1]["task"]
        if self.kind == "worker":
            order = {"task": self.task, "question": "Anything?", "scope": [f"team{self.team}"]}
            self.token = self.call("dispatch_worker", **order)[1]["token"]

    def call(self, tool: str, **arguments) -> tuple[str, dict]:
        meta = {
            "io.modelcontextprotocol/protocolVersion": PROTOCOL,
            "io.modelcontextprotocol/clientCapabilities": {},
            "waypost/json": True,
        }
        number, params = next(self.ids), {"name": tool, "arguments": arguments, "_meta": meta}
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "Mcp-Protocol-Version": PROTOCOL,
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        self.connection.request("POST", "/mcp", json.dumps(request), headers)
        whole = self.connection.getresponse().read().decode()
        reply = json.loads(whole)
        # A refusal repeats the locator that was asked for.
        unasked = whole.replace(arguments["locators"][0], "") if "not_found" in whole else whole
        teams = set(re.findall(r"team(\d)", unasked)) - {str(self.team)} if self.kind != "open" else ()
        users = set(re.findall(r"user\d+x", whole)) - {self.name}
        if reply["id"] != number or users or teams:
            self.faults.append(("crossed", whole))
        return reply["result"]["content"][0]["text"], reply["result"]["structuredContent"]

    def run(self, calls: int, deadline: float) -> None:
        jobs = [job for job in JOBS if (self.kind, job) not in (("worker", "note"), ("open", "read outside"))]
        for job in self.draw.choices(jobs, [JOBS[job] for job in jobs], k=calls):
            if time.monotonic() > deadline:
                break
            started = time.perf_counter()
            try:
                fault = self.do(job)
            except (OSError, http.client.HTTPException, LookupError, ValueError) as error:
                fault = ("error", f"{job}: {error!r}")
            self.times.append((job, time.perf_counter() - started))
            self.faults += [fault] if fault else []

    def do(self, job: str) -> tuple[str, str] | None:
        """A reply is stale if it shows an older revision than was on disk when its request was sent."""
        file = self.draw.randrange(HOT_FILES)
        path, on_disk = f"team{self.team}/file{file}.py", self.tree.revisions[self.team, file]
        if job == "read outside":
            text, fields = self.call("read_locator", locators=[f"team{(self.team + 1) % TEAMS}/file{file}.py"])
            return None if fields.get("error", {}).get("code") == "not_found" else ("crossed", text)
        if job == "freshness" and self.last_read:
            locator, file, seen = self.last_read
            changed = self.tree.revisions[self.team, file] > seen
            text, fields = self.call("check_freshness", locators=[locator])
            return ("stale", text) if fields["fresh"] and changed else None
        if job == "map":
            text, fields = self.call("read_locator", locators=["."])
        elif job == "note":
            text, fields = self.call("record_note", task=self.task, notes=[{"kind": "inference", "text": self.name}])
        elif job == "ranked search":
            text, fields = self.call("search_domain", query=" ".join(self.draw.sample(WORDS, 3)))
        elif job == "text search":
            text, fields = self.call("search_domain", query=f" stamp_{file}_end revision", mode="text")
        else:
            text, fields = self.call("read_locator", locators=[f"{path}#stamp_{file}_end"])
        if "error" in fields:
            return "error", text
        if job in ("map", "note", "ranked search"):
            return None
        shown = re.search(rf"team{self.team} stamp_{file}_end revision (\d+)", text)
        if shown and job != "text search":
            self.last_read = fields["evidence"][0]["locator"], file, int(shown[1])
        return None if shown and int(shown[1]) >= on_disk else ("stale", text)


def family(server: psutil.Process) -> list[psutil.Process]:
    return [server, *server.children(recursive=True)]


def cpu_seconds(server: psutil.Process) -> float:
    """Of the server and all that it has started, such as parsers and git, whether they still run or not."""
    total = 0.0
    for process in family(server):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure(
    scratch: Path, calls: int, seconds: float, python: str, options: list[str]
) -> tuple[str, list[tuple[str, str]]]:
    os.environ["WAYPOST_HOME"] = str(scratch / "state")
    tree, stop = Tree(scratch / "repo"), threading.Event()
    with waypost.Workspace(tree.root) as workspace:
        workspace.index()
        users = [User(number, workspace, tree) for number in range(CLIENTS)]
    command = [python, "-m", "waypost", "--root", str(tree.root), "serve", "--http", "127.0.0.1:0", *options]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(CLIENTS + 1) as pool,
    ):
        try:
            port, process = urlsplit(server.stdout.readline().split()[-1]).port, psutil.Process(server.pid)
            list(pool.map(lambda user: user.connect(port), users))
            editing = pool.submit(tree.keep_editing, stop)
            started, cpu = time.monotonic(), cpu_seconds(process)
            list(pool.map(lambda user: user.run(calls, started + seconds), users))
            wall, cpu = time.monotonic() - started, cpu_seconds(process) - cpu
            resident = sum(each.memory_info().rss for each in family(process)) / 1e6
        finally:
            stop.set()
            server.terminate()
        editing.result()
    return report(users, tree.edits, wall, cpu, resident), [fault for user in users for fault in user.faults]


def report(users: list[User], edits: int, wall: float, cpu: float, resident: float) -> str:
    times = defaultdict(list)
    for job, seconds in (each for user in users for each in user.times):
        times[job].append(seconds * 1000)
    times["all"] = [each for job in JOBS for each in times[job]]
    rows = [
        [job, f"{len(ms):,}", f"{statistics.median(ms):,.0f} ms", f"{sorted(ms)[len(ms) * 99 // 100]:,.0f} ms"]
        for job in (*JOBS, "all")
        if (ms := times[job])
    ]
    count, kinds = len(times["all"]), [kind for user in users for kind, _ in user.faults]
    return (
        f"{count:,} calls in {wall:.1f} s, with {edits} edits: **{count / wall:.0f} calls a second**. "
        f"Errors: {kinds.count('error')}. Stale replies: {kinds.count('stale')}. "
        f"Crossed replies: {kinds.count('crossed')}. The server used {1000 * cpu / count:.1f} ms of CPU a call, and "
        f"{resident:.0f} MB. The machine has {os.cpu_count()} cores, and its load average at the end was "
        f"{psutil.getloadavg()[0]:.1f}.\n\n{table(['Job', 'Calls', 'Median', 'p99'], rows)}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=60, help="for each client (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=40, help="stop after this long (default: %(default)s)")
    parser.add_argument("--write", action="store_true", help=f"put the figures into {PAGE.name}")
    parser.add_argument("--python", default=sys.executable, help="one with another release, to measure its server")
    parser.add_argument("--store", default="local", metavar="URL", help="an empty PostgreSQL database, to fill")
    parser.add_argument("options", nargs="*", help="for the server, after --, such as --processes 1")
    args = parser.parse_args()
    os.environ["WAYPOST_STORE"] = args.store
    with tempfile.TemporaryDirectory() as scratch:
        text, faults = measure(Path(scratch).resolve(), args.calls, args.seconds, args.python, args.options)
    print(text, *(f"{kind}: {detail[:600]}" for kind, detail in faults[:5]), sep="\n")
    if args.write:
        write_sections(PAGE, {"load": text})
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
