"""Replays 200 ordinary hook events with no drift, and measures what they add in tokens and cost in time.

    python benchmarks/hooks.py corpora/aiohttp-3.13.5 --baseline /path/to/an/older/waypost

It works on a clone of the repository, which must have Python files. It needs Linux.
"""

import argparse
import ast
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil
from speed_processes import Server, start

from waypost.render.tokens import count_tokens

EVENTS = 200
WAYPOST = Path(sys.executable).with_name("waypost")
BASELINE_RUNS = 9
FILES = 16
# Gemini CLI is the client that starts a process for each event.
IN_GEMINI = {"UserPromptSubmit": "BeforeAgent", "PreToolUse": "BeforeTool", "PostToolUse": "AfterTool"}


def functions_in(root):
    """The path, name and first statement of the longest function in each of the largest source files."""
    files = sorted((each for each in root.rglob("*.py") if "test" not in str(each.relative_to(root))), key=size)
    for file in reversed(files[-FILES:]):
        found = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.FunctionDef))
        if function := max(found, key=lambda node: node.end_lineno - node.lineno, default=None):
            yield file, function.name, function.body[-1]


def size(file):
    return file.stat().st_size, file.name


def conversation(root):
    """Each event with its kind, as Claude Code would send them. The edits are made as it goes."""

    def call(kind, tool, arguments, work=lambda: ""):
        fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(time.monotonic_ns())}
        if tool != "Read":
            yield (
                "before an edit" if tool == "Edit" else "before a command",
                {"hook_event_name": "PreToolUse", **fields},
            )
        yield kind, {"hook_event_name": "PostToolUse", **fields, "tool_response": {"stdout": work()}}

    def shell(kind, command):
        def run():
            return subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True, check=False).stdout

        return call(kind, "Bash", {"command": command}, run)

    def edit(kind, file, statement):
        def insert():
            lines = file.read_text().split("\n")
            lines.insert(statement.lineno - 1, " " * statement.col_offset + "pass")
            file.write_text("\n".join(lines))
            return ""

        return call(kind, "Edit", {"file_path": str(file)}, insert)

    for file, name, statement in list(functions_in(root)):
        path = file.relative_to(root)
        yield "a request", {"hook_event_name": "UserPromptSubmit", "prompt": f"Make {name} safe to call twice."}
        yield from shell("after a search", f"grep -rnw --include=*.py {name} . | head -40")
        yield from call("after a read", "Read", {"file_path": str(file)})
        yield from shell("after a read", f"sed -n '1,80p' {path}")
        yield from edit("after a function's first edit", file, statement)
        yield from edit("after another edit", file, statement)
        yield from call("after a check", "Bash", {"command": "pytest -q"}, lambda: "12 passed in 0.5s")
        yield from shell("after another command", "git status --short")


def replay(root, send):
    """The tokens added, and by kind each event's CPU and wall ms. `send` returns an answer and both times."""
    tokens, costs = 0, defaultdict(list)
    for _, (kind, event) in zip(range(EVENTS), conversation(root), strict=False):
        answer, cpu, wall = send({"session_id": "replay", "cwd": str(root), **event})
        costs[kind].append((1000 * cpu, 1000 * wall))
        tokens += count_tokens(json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))
    every = [each for found in costs.values() for each in found]
    assert len(every) == EVENTS, "The repository has too few Python files."
    return tokens, {**costs, "all": every}


def cpu_of(process):
    """Of a running process and those below it. Linux has a CPU clock for each, with this number."""
    top = psutil.Process(process.pid)
    return sum(time.clock_gettime(~each.pid << 3 | 2) for each in (top, *top.children(recursive=True)))


def run(command, home, root, event):
    before, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    process = start(command, home, root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    output = process.communicate(json.dumps(event).encode())[0]
    return output.decode(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, time.perf_counter() - began


def through_server(root, home):
    with Server([WAYPOST, "serve"], home, root) as server:
        server.call("search_domain", query="warm up")

        def send(event):
            before, began = cpu_of(server.process), time.perf_counter()
            answer, wall = server.call("hook", **event), time.perf_counter() - began
            return answer, cpu_of(server.process) - before, wall

        return replay(root, send)


def as_processes(root, home):
    def send(event):
        own = {"session_id": "alone", "hook_event_name": IN_GEMINI[event["hook_event_name"]]}
        return run([WAYPOST, "hook", "watch"], home, root, event | own)

    return replay(root, send)


def baseline(program, root, home):
    """The median CPU milliseconds of `hook compact`, with no task and with one."""

    def median():
        return 1000 * statistics.median(
            run([program, "hook", "compact"], home, root, {})[1] for _ in range(BASELINE_RUNS)
        )

    idle = median()
    with Server([program, "serve"], home, root) as server:
        server.call("start_task", goal="Make a function safe to call twice")
    return idle, median()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--baseline", type=Path, help="an older `waypost`, whose `hook compact` is timed too")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, home = Path(folder, "repository").resolve(), Path(folder, "home")
        subprocess.run(["git", "clone", "--quiet", "--shared", args.repository, root], check=True)
        run([WAYPOST, "index"], home, root, {})
        served = through_server(root, home)
        subprocess.run(["git", "checkout", "--quiet", "."], cwd=root, check=True)
        alone = as_processes(root, home)
        print("| Event | Count | Server, CPU ms | Server, wall ms | Process, CPU ms |\n|---|---|---|---|---|")
        for kind, costs in served[1].items():
            columns = (*zip(*costs, strict=True), [cpu for cpu, _ in alone[1][kind]])
            cells = (f"{statistics.median(each):.1f} ({max(each):.0f})" for each in columns)
            print(f"| {kind} | {len(costs)} | {' | '.join(cells)} |")
        means = (statistics.mean(cpu for cpu, _ in each[1]["all"]) for each in (served, alone))
        print("Mean CPU ms: {:.1f} through the server, {:.0f} as a process".format(*means))
        print(f"Tokens added: {served[0]} through the server, {alone[0]} as a process")
        bare = statistics.median(
            run([sys.executable, "-c", "import re"], home, root, {})[1] for _ in range(BASELINE_RUNS)
        )
        print(f"Python alone: {1000 * bare:.0f} CPU ms")
        if args.baseline:
            costs = baseline(args.baseline, root, Path(folder, "old"))
            print("Baseline: {:.0f} CPU ms with no task, {:.0f} with one".format(*costs))


if __name__ == "__main__":
    main()
