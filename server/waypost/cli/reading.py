"""Runs a reading command in a server that is already running for the root, or else in this process."""

import argparse
from collections.abc import Mapping
from typing import Any

from waypost.access.paths import find_root
from waypost.cli.output import emit, indexing, report_failure, showing_progress, status_line
from waypost.serve.channel import Message, ask


def run_reading(args: argparse.Namespace, command: str, *, explain: bool = False, **options: object) -> int:
    """Prints the answer, and returns the exit status. `options` are those of the workspace's method."""
    request = {"command": command, "options": options, "json": args.json, "explain": explain}
    with status_line() as show:
        reply = ask(find_root(args.root), request, lambda done, total: show(indexing(done, total)))
    reply = reply or _answer_here(args, request)
    if "failure" in reply:
        return report_failure(args, reply["failure"], reply["fields"])
    emit(args, reply["text"], reply["fields"])
    return int(reply["status"])


def _answer_here(args: argparse.Namespace, request: Mapping[str, Any]) -> Message:
    from waypost.index.files.inotify import unwatched
    from waypost.serve.commands import answer
    from waypost.workspace import Workspace

    # It looks at the disk once, so a watch on each folder would be set for nothing.
    with unwatched(), Workspace(args.root) as workspace, showing_progress():
        return answer(workspace, request)
