"""Answer a Claude Code hook: put the working note back after compaction, or hold back an unverified "done"."""

import argparse
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import waypost
from waypost.model.errors import WaypostError

# A task's id is in every reply, so the end of a transcript has it.
_TRANSCRIPT_BYTES = 8 * 1024 * 1024
_CLAIM = re.compile(
    r"\b(?:done|fixed|finished|completed?|implemented|resolved|solved|works|working"
    r"|pass(?:es|ing|ed)?|ready|all set)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\b(?:not|never|cannot|unable|unverified|until|once|when|if)\b|n['’]t\b|\?", re.IGNORECASE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event", choices=("compact", "stop"), help="the hook's JSON comes on standard input")


def run(args: argparse.Namespace) -> int:
    """Answer the hook. The status is never 2, which Claude Code takes for an order to block."""
    event = _event()
    if args.event == "stop" and (event.get("stop_hook_active") or not _claims_completion(event)):
        return 0
    try:
        answer = _answer(args, event)
    except WaypostError as error:
        print(f"waypost: {error.message}", file=sys.stderr)
        return 1
    if answer:
        print(json.dumps(answer))
    return 0


def _answer(args: argparse.Namespace, event: dict[str, Any]) -> dict[str, Any] | None:
    from waypost.access.paths import find_root

    with suppress(OSError, TypeError, ValueError, KeyError):
        os.chdir(event["cwd"] if not args.root else ".")
    root = find_root(args.root)
    if not (task := _task_of_session(root, event)):
        return None
    with waypost.Workspace(root) as workspace:
        if args.event == "compact":
            note = f"Waypost's working note, from before the compaction:\n{workspace.start_task(task=task).text}"
            return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": note}}
        from waypost.calls.check_stop import objection

        reason = objection(workspace.store, workspace.reader(), task)
        return {"decision": "block", "reason": reason} if reason else None


def _event() -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if not sys.stdin.isatty() and isinstance(event := json.loads(sys.stdin.buffer.read()), dict):
            return event
    return {}


def _claims_completion(event: dict[str, Any]) -> bool:
    """Whether the last message says that the work is done. With no message to go by, it is taken to."""
    message = event.get("last_assistant_message")
    if not isinstance(message, str):
        return True
    return any(_CLAIM.search(each) and not _DENIAL.search(each) for each in re.split(r"(?<=[.!?])\s+|\n", message))


def _task_of_session(root: Path, event: dict[str, Any]) -> str:
    """The open task that this conversation named last. Only with no transcript is it the latest of anybody's."""
    from waypost.calls.run import open_task_ids

    ids = open_task_ids(root)
    transcript = _end_of(event.get("transcript_path")) if ids else b""
    if not transcript:
        return ids[0] if ids else ""
    # A map lists other conversations' tasks too, but only a reply within one opens like this.
    position, task = max((transcript.rfind(f"Task {each}".encode()), each) for each in ids)
    return task if position >= 0 else ""


def _end_of(path: object) -> bytes:
    if not isinstance(path, str) or not os.path.isfile(path):
        return b""
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TRANSCRIPT_BYTES))
        return file.read()
    return b""
