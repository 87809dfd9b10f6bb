"""Answers a client's hook from standard input. This runs around each of an agent's tools, so it imports little."""

import json
import os
import sys
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

from waypost.calls.watch import enter, watch
from waypost.serve.channel import ask
from waypost.watch.events import Event, answer_to, event_of
from waypost.watch.records import Conversation, Records

if TYPE_CHECKING:
    from waypost.calls.watch_notices import Opened

# A task's id is in every reply, so the end of a transcript has it.
_TRANSCRIPT_BYTES = 8 * 1024 * 1024
_NAMES = {"compact": {"hook_event_name": "SessionStart", "source": "compact"}, "stop": {"hook_event_name": "Stop"}}


def run_hook(name: str, root: str | os.PathLike[str] | None = None) -> int:
    """Print the hook's answer, if there is any. The status is never 2, which a client takes for an order to block."""
    payload = _payload()
    # Some clients run these hooks whatever their matchers say, so an event that names itself is believed.
    is_named = "hook_event_name" in payload or "hookEventName" in payload
    event = event_of(payload if is_named else _NAMES.get(name, {}) | payload)
    text, status = "", 0
    if event.kind != "other" and (event.session or name != "watch"):
        try:
            with ExitStack() as stack:
                text = _text(stack, event, root)
        except Exception as error:
            print(f"waypost: {getattr(error, 'message', repr(error))}", file=sys.stderr)
            # A client may show a failed hook to its user, which after each tool would be worse than the fault.
            status = 0 if name == "watch" else 1
    if answer := answer_to(event, text):
        print(json.dumps(answer))
    return status


def _text(stack: ExitStack, event: Event, given: str | os.PathLike[str] | None) -> str:
    records, workspaces = Records(), list["Opened"]()
    stack.callback(records.close)

    def home() -> str:
        known = records.conversation(event.conversation) or records.conversation(event.session)
        if known and os.path.isdir(known.root) and not given:
            return known.root
        from waypost.access.paths import find_root

        with suppress(OSError, ValueError):
            os.chdir("." if given else event.cwd)
        return str(find_root(given))

    def opened(conversation: Conversation) -> "Opened":
        from waypost.calls.watch_notices import Opened
        from waypost.index.files.inotify import unwatched
        from waypost.workspace import Workspace

        if not workspaces:
            stack.enter_context(unwatched())
            workspace = stack.enter_context(Workspace(conversation.root))
            workspaces.append(Opened(workspace.store, workspace.reader()))
        return workspaces[0]

    known = records.conversation(event.conversation) if event.session else None
    if event.kind not in ("compacted", "stop") or (known and records.entries(known, "request")):
        conversation = enter(records, event, home())
        # A running server has the index and the rules at hand, which some events need.
        reply = ask(conversation.root, {"command": "hook", "conversation": conversation, "event": event})
        return str(reply["text"]) if reply else watch(records, conversation, event, opened)
    # No hook has told of its requests, so the watch may be off. Its task is then found from its transcript.
    root = home()
    task = (known.task if known else "") or _task_in_transcript(root, event)
    if not (known or task):
        return ""
    event = event._replace(session=event.session or f"task-{task}")
    conversation = enter(records, event, root)._replace(task=task)
    if not known:
        stack.callback(records.remove, conversation.key)
    return watch(records, conversation, event, opened)


def _payload() -> dict[str, Any]:
    with suppress(ValueError, RecursionError, OSError):
        if sys.stdin and not sys.stdin.isatty() and isinstance(payload := json.loads(sys.stdin.buffer.read()), dict):
            return payload
    return {}


def _task_in_transcript(root: str, event: Event) -> str:
    """The open task that the conversation named last. Only for a hook that names no conversation is it the latest."""
    from pathlib import Path

    from waypost.calls.run import open_task_ids

    ids = open_task_ids(Path(root))
    transcript = _end_of(event.transcript) if ids else b""
    if not transcript:
        return ids[0] if ids and not event.session else ""
    # A map lists other conversations' tasks too, but only a reply within one opens like this.
    position, task = max((transcript.rfind(f"Task {each}".encode()), each) for each in ids)
    return task if position >= 0 else ""


def _end_of(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TRANSCRIPT_BYTES))
        return file.read()
    return b""
