"""Runs a program cut off from the network and the user's settings, talks MCP to it, and meters its process tree."""

import json
import os
import re
import resource
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# Often enough to see a peak, and seldom enough to take little from the program's cores.
SAMPLE_SECONDS = 0.5
MEGABYTE = 1e6


class CallFailed(SystemExit):
    """A tool answered with an error. It ends the run unless the caller expects it."""


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    peak_mb: float = 0


def start(command, home: Path, cwd: Path, env=None, **options) -> subprocess.Popen:
    """In a network namespace of its own, which has only loopback, with a fresh home and an empty environment."""
    home.mkdir(parents=True, exist_ok=True)
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    tools = {str(Path(found).parent) for found in map(shutil.which, ("git", "rg", "node")) if found}
    environment = {"HOME": str(home), "PATH": os.pathsep.join([*sorted(tools), os.defpath]), **(env or {})}
    with open(home / "stderr.log", "ab") as log:
        return subprocess.Popen([*unshare, *map(str, command)], cwd=cwd, env=environment, stderr=log, **options)


def resident_mb(process: subprocess.Popen) -> tuple[float, float]:
    """The resident set of the process itself, and the sum over all below it. Shared pages count in each."""
    sizes = [0.0]
    for each in _tree(process):
        with suppress(psutil.Error):
            sizes.append(each.memory_info().rss / MEGABYTE)
    return sum(sizes[:2]), sum(sizes[2:])


def peak_mb(process: subprocess.Popen) -> float:
    """The most that the process itself has ever had resident."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / MEGABYTE


def cpu_seconds(process: subprocess.Popen) -> float:
    """The CPU time that the process and all below it have used so far."""
    seconds = 0.0
    for each in _tree(process):
        with suppress(psutil.Error):
            seconds += sum(each.cpu_times()[:4])
    return seconds


def await_idle(process: subprocess.Popen) -> None:
    """Return once the process and all below it have used under a tenth of a core for one sample."""
    while True:
        before = cpu_seconds(process)
        time.sleep(SAMPLE_SECONDS)
        if cpu_seconds(process) - before < SAMPLE_SECONDS / 10:
            return


@contextmanager
def metered(process: subprocess.Popen):
    """The cost of a program from its start to the end of the block, which must wait for it to exit."""
    cost, seconds, over = Cost(), {}, threading.Event()

    def sample():
        while not over.wait(SAMPLE_SECONDS):
            resident = 0
            for each in _tree(process):
                with suppress(psutil.Error):
                    seconds[each.pid] = sum(each.cpu_times()[:2])
                    resident += each.memory_info().rss
            cost.peak_mb = max(cost.peak_mb, resident / MEGABYTE)

    sampler = threading.Thread(target=sample, daemon=True)
    began, before = time.perf_counter(), _childrens_cpu()
    sampler.start()
    try:
        yield cost
    finally:
        cost.wall = time.perf_counter() - began
        over.set()
        sampler.join()
        # The kernel's total is exact, but lacks a child that its parent never waited for. The samples have that one.
        cost.cpu = max(_childrens_cpu() - before, sum(seconds.values()))


def run(command, home: Path, cwd: Path, env=None) -> Cost:
    with start(command, home, cwd, env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:  # noqa: SIM117
        with metered(process) as cost:
            if process.wait():
                raise SystemExit(f"{command} failed:\n{(home / 'stderr.log').read_text()[-2000:]}")
    return cost


class Server:
    """A bare JSON-RPC client over stdio, so that no client library's time is counted."""

    def __init__(self, command, home: Path, cwd: Path, env=None):
        self.process = start(command, home, cwd, env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._number = 0

    def __enter__(self):
        client = {"name": "speed", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_):
        below = _tree(self.process)[1:]
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(20)
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        for each in below:
            with suppress(psutil.Error):
                each.kill()

    def call(self, tool: str, **arguments) -> str:
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise CallFailed(f"{tool} {arguments} failed: {text}")
        return text

    def _ask(self, method, params):
        self._number += 1
        self._send({"id": self._number, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line) if line.startswith(b"{") else {}
            if message.get("id") == self._number and "method" not in message:
                if "error" in message:
                    raise SystemExit(f"{method} failed: {message['error']}")
                return message["result"]
        raise SystemExit(f"{self.process.args} ended during {method}")

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def _tree(process):
    try:
        top = psutil.Process(process.pid)
        return [top, *top.children(recursive=True)]
    except psutil.Error:
        return []


def _childrens_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
