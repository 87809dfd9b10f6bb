"""Tells the conversations and subagents that share one connection apart, and answers their hooks."""

import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cachetools import FIFOCache

from waypost.calls.results import Result, StartResult
from waypost.calls.watch import enter, watch
from waypost.model.errors import WaypostError
from waypost.watch.events import answer_to, event_of
from waypost.watch.records import Conversation, Records
from waypost.workspace import Workspace

_log = logging.getLogger(__name__)

# A call follows its hook at once, so few are ever waiting.
_MAX_CALLS = 256
_CALL_KEYS = ("claudecode/toolUseId", "callId")


class Speaker(NamedTuple):
    """Who makes a call. All is empty for one that nothing tells from the connection's other calls."""

    key: str = ""
    conversation: Conversation | None = None
    """Known only through hooks."""
    loads_rules: bool = True


class Conversations:
    def __init__(self) -> None:
        self._records = Records()
        self._calls: FIFOCache[str, Speaker] = FIFOCache(_MAX_CALLS)
        self._lock = threading.Lock()

    def speaker(self, meta: Mapping[str, Any]) -> Speaker:
        """The maker of a call, by the hook that came before it, or else by Codex's thread."""
        with self._lock:
            found = next((self._calls[call] for key in _CALL_KEYS if (call := str(meta.get(key))) in self._calls), None)
        return found or Speaker(str(meta.get("threadId", ""))[:200])

    def answer(
        self,
        payload: Mapping[str, Any],
        meta: Mapping[str, Any],
        client: str,
        home: Callable[[], str],
        workspace_of: Callable[[Speaker], Workspace],
    ) -> str:
        """The hook's answer, as JSON. No fault is passed on, since the client would show it to its user each time."""
        # Here and below: it brings in the call graph, which a handshake should not wait for.
        from waypost.calls.watch_notices import WITHOUT_RULES, Opened

        thread = meta.get("threadId")
        # Codex fails a hook whose input names a field that is missing, as `agent_id` is outside a subagent.
        agent = {"agent_id": thread} if thread and thread != payload.get("session_id") else {}
        try:
            event = event_of({**agent, **payload}, client)
            if not event.session or event.kind == "other":
                return "{}"
            conversation = enter(self._records, event, home())
            speaker = Speaker(conversation.key, conversation, event.agent_type not in WITHOUT_RULES)
            if event.kind == "before" and event.call:
                with self._lock:
                    self._calls[event.call] = speaker

            def opened(_: Conversation) -> Opened:
                workspace = workspace_of(speaker)
                return Opened(workspace.store, workspace.reader())

            return json.dumps(answer_to(event, watch(self._records, conversation, event, opened)))
        except WaypostError:
            # Such as a wrong root, which the first call of a tool reports.
            return "{}"
        except Exception:
            _log.exception("A hook failed")
            return "{}"

    def note(self, speaker: Speaker, result: Result, root: str) -> None:
        """Tell the watch what a tool has served, and which task it began."""
        if not speaker.conversation or speaker.conversation.root != root:
            return
        from waypost.calls.watch_notices import note_served

        with suppress(OSError, sqlite3.Error):
            if isinstance(result, StartResult):
                self._records.set_task(speaker.key, result.task)
            note_served(self._records, speaker.conversation, getattr(result, "evidence", ()))

    def close(self) -> None:
        self._records.close()
