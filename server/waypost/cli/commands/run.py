"""Run a command, pass its output and exit status through, and record it as evidence for open tasks."""

import argparse
import sys

from waypost.model.errors import Invalid


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "waypost run [-h] [--root DIR] -- COMMAND [ARGUMENT ...]"
    parser.add_argument(
        "command", nargs=argparse.REMAINDER, help="it may open with VAR=VALUE; quote it as one word if it needs a shell"
    )


def run(args: argparse.Namespace) -> int:
    from waypost.access.paths import find_root
    from waypost.calls.run import run_and_record

    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command or not command[0].strip():
        raise Invalid("No command was given. Write it after --, as in: waypost run -- pytest -q")
    status, recorded = run_and_record(find_root(args.root), command)
    print(f"waypost: {recorded}", file=sys.stderr)
    return status
