"""Answers a client's hook. Most events are only recorded, and load nothing that a reply would need."""

import os
import re
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from waypost.access.worktrees import checkout_at
from waypost.watch.actions import Action, action_of
from waypost.watch.events import GEMINI, MAX_ANSWER, Event
from waypost.watch.records import Conversation, Records
from waypost.watch.tracking import Tracker, is_within

if TYPE_CHECKING:
    from waypost.calls.watch_notices import Notices, Opened

Opener = Callable[[Conversation], "Opened"]
"""Opens the conversation's checkout. It is called only when there may be something to say."""

_MAX_REQUEST = 8000
# What the model must be told again after a compaction.
_KNOWN = ("ruled", "rule", "loaded")


def enter(records: Records, event: Event, home: str) -> Conversation:
    """The event's conversation, in the checkout of the repository at `home` that it works in now."""
    known = records.conversation(event.conversation) or Conversation(event.conversation, event.session, event.client)
    return records.enter(known._replace(root=checkout_at(home, event.cwd) if event.cwd else home))


def watch(records: Records, conversation: Conversation, event: Event, opener: Opener) -> str:
    """Record the event, and return what the model should be told now."""

    def notices() -> "Notices":
        from waypost.calls.watch_notices import Notices

        return Notices(records, conversation, event, opener(conversation))

    key, tracker = conversation.key, Tracker(records, conversation)
    if event.kind == "stop":
        from waypost.watch.claims import claims_completion

        tracker.forget_calls(every=True)
        return notices().objection() if not event.held and claims_completion(event.text) else ""
    if event.kind == "loaded":
        records.mark(key, "loaded", os.path.realpath(event.text or ""))
        return ""
    if event.kind in ("compacting", "compacted"):
        _forget_context(records, conversation)

    call, action = _call_of(records, conversation, event)
    if event.kind in ("request", "before"):
        tracker.forget_calls(every=event.kind == "request")
    edits, drift = tracker.sweep(call, action if event.kind == "after" else None)
    said = [notices().drift(drift) if drift else ""]
    if edits := [each for each in edits if not all(is_within(step, each.before.followed) for step in each.steps)]:
        said.append(notices().callers(tracker, edits))
    _record(records, conversation, event, call, action)
    written = tracker.paths(action.writes) if event.is_heard else []
    if paths := [path for path in written if records.mark(key, "ruled", f"{conversation.root}/{path}")]:
        said.append(notices().rules(paths))
    task = event.arguments.get("task") if event.kind == "before" and "waypost" in event.tool else None
    if isinstance(task, str) and task and (task != conversation.task or records.unserved(conversation, task)):
        notices().serve_in(task)
    if event.is_heard and records.unmark(key, "compacted"):
        said.insert(0, notices().recap())
    return _due(records, event, said)


def _call_of(records: Records, conversation: Conversation, event: Event) -> tuple[str, Action]:
    """The id of the event's call, which not every client gives, and what the call does."""
    call = event.call or str(zlib.crc32(ascii(sorted(event.arguments.items())).encode()))
    folder = event.cwd or conversation.root
    # After a command, Claude Code names the folder in which it ended.
    if re.search(r"\b(?:cd|pushd)\b", str(event.arguments.get("command"))):
        records.mark(conversation.key, "folder", call, folder)
        folder = records.marks(conversation.key, "folder")[call][1]
        if event.kind == "after":
            records.unmark(conversation.key, "folder", call)
    return call, action_of(event.tool, event.arguments, folder)


def _record(records: Records, conversation: Conversation, event: Event, call: str, action: Action) -> None:
    if event.kind == "request" and event.text:
        _record_request(records, conversation.key, event.text)
    elif event.kind == "before":
        Tracker(records, conversation).begin(call, action)
    elif event.kind == "after":
        _record_result(records, conversation, event, action)


def _forget_context(records: Records, conversation: Conversation) -> None:
    records.count_compaction(conversation.key)
    records.mark(conversation.key, "compacted", "")
    for kind in _KNOWN:
        for name, (at, _) in records.marks(conversation.key, kind).items():
            # The client loads its rules again as it compacts, and may have said so just before this event.
            if kind != "loaded" or at < conversation.active - 2:
                records.unmark(conversation.key, kind, name)


def _record_request(records: Records, key: str, text: str) -> None:
    from waypost.access.masking import mask

    # A client reports the end of a background job as if the user had typed it.
    if not text.startswith(("<task-notification>", "/compact", "/compress")):
        records.add(key, "request", text=mask(text[: 2 * _MAX_REQUEST])[:_MAX_REQUEST])


def _record_result(records: Records, conversation: Conversation, event: Event, action: Action) -> None:
    if action.is_shell or not event.failed:
        output = event.output if action.is_shell or action.searches else None
        Tracker(records, conversation).note_reads(action, output)
    if action.checks:
        from waypost.watch.checks import record_check

        record_check(records, event, action)
    if event.tool.endswith("start_task") and (started := re.search(r"\bTask (\w+)", event.output)):
        records.set_task(conversation.key, started[1])
    # Gemini CLI has no event for the rules that it loads, but adds them to what was read.
    for file in re.findall(r"(?m)^--- Context from: (.+) ---$", event.output) if event.client == GEMINI else ():
        records.mark(conversation.key, "loaded", os.path.realpath(file))


def _due(records: Records, event: Event, said: list[str]) -> str:
    """The whole notices that can be given at this event. The rest waits for the next one that the model hears of."""
    key, due, room = event.conversation, list[str](), MAX_ANSWER
    for text in filter(None, said):
        records.mark(key, "unsaid", text)
    for text in records.marks(key, "unsaid") if event.is_heard else ():
        if (len(text) < room or not due) and records.unmark(key, "unsaid", text):
            due.append(text)
            room -= len(text) + 1
    return "\n".join(due)
