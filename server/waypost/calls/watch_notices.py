"""The part of a hook's work that needs the index, the rules or the task store."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from waypost.calls.check_stop import objection as task_objection
from waypost.calls.identify import identify_lead
from waypost.calls.start_task import RESUME_BUDGET, resume_task
from waypost.model.call import Control, controlled
from waypost.model.errors import WaypostError
from waypost.model.evidence import Evidence
from waypost.model.locator import FILE, Lines, Locator, parse_locator
from waypost.model.text import split_lines
from waypost.render.budget import MIN_BUDGET
from waypost.render.fit import piece_of
from waypost.replies.reader import Reader
from waypost.tasks.citations import was_served
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import find_task
from waypost.tasks.tracing import traced
from waypost.watch.actions import Action, Read
from waypost.watch.callers import follow
from waypost.watch.claims import claims_edit
from waypost.watch.drift import drift_in, drift_text
from waypost.watch.events import MAX_ANSWER, Event
from waypost.watch.records import Conversation, Records
from waypost.watch.rules import rules_before_edit
from waypost.watch.summary import objection, recap, record_of
from waypost.watch.tracking import Changed, Tracker

# Claude Code gives these subagents no CLAUDE.md.
WITHOUT_RULES = ("Explore", "Plan")

_NOTE_OPENING = "Waypost's working note, from before the compaction:"
# More than prose has, to be safe.
_CHARACTERS_PER_TOKEN = 5
# The clients are told to wait twice as long.
_SECONDS = 5.0
_MAX_DRIFT_ENTRIES, _MAX_SERVED_SPANS = 20, 20


class Opened(NamedTuple):
    store: Store
    reader: Reader


class Notices:
    def __init__(self, records: Records, conversation: Conversation, event: Event, opened: Opened) -> None:
        self._records, self._conversation, self._event = records, conversation, event
        self._store, reader = opened
        client = "" if event.agent_type in WITHOUT_RULES else conversation.client
        self._reader = reader.for_caller(replace(reader.caller, client=client))
        self._key, self._repo = conversation.key, reader.repos.main

    def drift(self, changes: Sequence[Changed]) -> str:
        found = drift_in(self._repo, changes)
        for locator, lines, diff, _ in found[:_MAX_DRIFT_ENTRIES]:
            self._records.add(self._key, "drift", path=locator.target, locator=str(locator), diff=diff)
            self._records.mark(self._key, "stale", str(locator), [locator.target, lines.start, lines.end])
        return drift_text(found)

    def callers(self, tracker: Tracker, edits: Sequence[Changed]) -> str:
        """Watch the callers of what was edited, and name those that the edit left behind."""
        with suppress(WaypostError), _in_time():
            followed = follow(self._repo, edits)
            for path, bodies in followed.bodies.items():
                if file := self._records.watched(self._key, self._conversation.root, path):
                    self._records.keep(self._key, file._replace(followed=sorted({*file.followed, *bodies})))
            for caller in followed.callers:
                tracker.watch_caller(*caller)
            return followed.left_behind
        return ""

    def rules(self, paths: Sequence[str]) -> str:
        return rules_before_edit(self._records, self._conversation, self._reader, paths)

    def recap(self) -> str:
        text = recap(record_of(self._records, self._conversation, self._repo))
        with suppress(WaypostError):
            if task := self._open_task():
                budget = max(MIN_BUDGET, min(RESUME_BUDGET, (MAX_ANSWER - len(text)) // _CHARACTERS_PER_TOKEN))
                note = f"{_NOTE_OPENING}\n{resume_task(self._store, self._reader, task, budget).text}"
                return "\n".join(filter(None, (text, note)))
        return text

    def objection(self) -> str:
        """Why the agent should not stop yet. The same state of things is objected to only once."""
        if task := self._open_task():
            return task_objection(self._store, self._reader, task)
        record = record_of(self._records, self._conversation, self._repo)
        reason = objection(record, claims_edit=claims_edit(self._event.text))
        state = max((each.at for each in record.edits), default=-len(record.requests))
        return reason if reason and self._records.mark(self._key, "held", str(state)) else ""

    def serve_in(self, given: str) -> None:
        """Enter what the conversation has read with its own tools in the task's trace, so that a note can cite it."""
        try:
            reader, task = identify_lead(self._store, self._reader, given)
        except WaypostError:
            return
        self._records.set_task(self._key, task.id)
        delivered: list[Evidence] = []
        paths = self._records.unserved(self._conversation, task.id) if task.record.status == "open" else []
        for file in filter(None, (self._records.watched(self._key, self._conversation.root, each) for each in paths)):
            whole, lines = Locator(file.path), split_lines(file.text)
            for start, end in sorted(file.seen, key=lambda each: each[0] - each[1])[:_MAX_SERVED_SPANS]:
                passage = reader.open(whole if (start, end) == (1, len(lines)) else whole.over(Lines(start, end)))
                if passage and split_lines(passage.text) == lines[start - 1 : end] and not was_served(task, passage):
                    reader.catalog.remember(passage)
                    delivered += piece_of(passage).evidence(reader.scope, "read with the client's own tools")
            self._records.keep(self._key, file._replace(served_in=task.id))
        if delivered:
            with traced(self._store, task, "hook") as trace:
                trace.delivered = delivered

    def _open_task(self) -> str:
        task = find_task(self._store, self._conversation.task) if self._conversation.task else None
        return task.id if task and task.status == "open" else ""


def note_served(records: Records, conversation: Conversation, evidence: Sequence[Evidence]) -> None:
    """Watch what Waypost's own tools served, as if the client's had read it."""
    action = Action()
    for each in evidence:
        locator = parse_locator(each.locator)
        if locator.scheme == FILE and not locator.repo and each.form == "text" and each.trust != "rule":
            action.reads.append(Read(os.path.join(conversation.root, locator.target), each.start_line, each.end_line))
    Tracker(records, conversation).note_reads(action, None)


@contextmanager
def _in_time() -> Iterator[None]:
    control = Control()
    timer = threading.Timer(_SECONDS, control.cancelled.set)
    timer.start()
    try:
        with controlled(control):
            yield
    finally:
        timer.cancel()
