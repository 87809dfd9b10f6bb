"""Turns a task's journal into memories. Texts are selected and never rewritten."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from waypost.memory.causes import Cause, likeness, of_prose
from waypost.memory.episodes import Episode, episodes_of, symbols_among
from waypost.memory.table import Memory, MemoryKind, keep_memories, unlearned
from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, file_of, parse_locator
from waypost.model.text import SHORT_VERSION, clip, version_of
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.checkouts import lag_of
from waypost.tasks.journal import within
from waypost.tasks.model import Note
from waypost.tasks.runs.commands import command_line
from waypost.tasks.store.database import Store
from waypost.tasks.store.retention import ABANDONED_AFTER, prune
from waypost.tasks.store.runs import Run, last_of_each
from waypost.tasks.store.tasks import find_task
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import short_goal

Lesson = tuple[Memory, dict[str, str]]
"""A memory, and the text of each of its anchors."""

# One long task must not push out all that the others taught.
MAX_OF_KIND = 50
# A memory is paid for each time that it is brought, so it keeps the latest few of each part.
_PARTS, _ANCHORS = 3, 6
_KEPT_TEXT = 20_000


def learn(store: Store, reader: Reader, edits: Edits) -> None:
    """Keep what a task taught, and prune the store. A failure is let go, since `catch_up` tries again."""
    record = edits.task.record
    with suppress(WaypostError):
        # Under a wider scope than the task's own, it would learn of files that the task could not see.
        if record.audience == reader.caller.audience and not lag_of(store, reader.repos, record):
            keep_memories(store, record, Extraction(reader, edits).lessons())
        prune(store)


def catch_up(store: Store, reader: Reader, most: int | None = None) -> None:
    """Learn from the caller's tasks that were abandoned, or whose process died as they ended."""
    caller = reader.caller
    records = (find_task(store, each) for each in unlearned(store, caller.user, time.time() - ABANDONED_AFTER))
    for record in islice((each for each in records if each and each.audience == caller.audience), most):
        own = reader.for_caller(replace(caller, task=record.id))
        learn(store, own, Edits(own, TaskView(store, record)))


class Extraction:
    def __init__(self, reader: Reader, edits: Edits) -> None:
        self._reader = reader
        self._edits = edits
        self._task = edits.task
        self._runs = edits.task.own_runs(reader.scope)
        self._at = edits.task.ended_at

    def lessons(self) -> list[Lesson]:
        facts = (self._fact(note) for note in self._task.journal.of("fact")[-MAX_OF_KIND:])
        episodes = map(self._episode, episodes_of(self._task, self._runs)[-MAX_OF_KIND:])
        leftovers = map(self._leftover, self._task.journal.of("next", "unknown")[-MAX_OF_KIND:])
        return [each for each in (*episodes, *facts, *leftovers, self._procedure()) if each]

    def _fact(self, note: Note) -> Lesson | None:
        """A fact that rests on files. What only a run or a diff showed could never be retired, so it is not kept."""
        lasting = [each for each in note.evidence if each.place.scheme not in ("run", "git")]
        if not any(each.place.scheme == FILE for each in lasting) or note.id in self._task.journal.reopened:
            return None
        if any(self._reader.check(each.locator).status in ("changed", "gone") for each in lasting):
            return None
        texts = {each.locator: self._task.text(each.text_id) for each in lasting}
        return self._lesson("fact", note.id, [("fact", note.text)], texts, [note])

    def _episode(self, episode: Episode) -> Lesson | None:
        done = self._task.record.status == "done"
        fixes = self._fixes(episode) if episode.passed or done else []
        worked = bool(episode.passed or done)
        reasons = self._reasons(episode, fixes)
        if not (episode.attempts or fixes):
            return None
        last = episode.failures[-1] if episode.failures else None
        lines = [("failed", f"{_told(last)}: {last.signature}")] if last else []
        lines += [("tried", note.text) for note in episode.attempts[-_PARTS:]]
        lines += [("cause" if note.kind == "fact" else "likely cause", note.text) for note in reasons]
        lines += [("fix", note.text) for note in fixes]
        # The way past a failure is often another command: with a flag, or in another environment.
        since = (run for run in self._runs if last and run.id > last.id)
        passed = episode.passed or next((run for run in since if not run.status), None)
        if episode.passed:
            outcome = f"{_told(episode.passed)} passed"
        elif done:
            outcome = "the task was done" + (", though no run of that command passed" if last else "")
        else:
            outcome = "not solved in that task"
        lines.append(("outcome", outcome))
        lines += [("then passed", _told(passed))] if passed and not episode.passed else []
        notes = [*episode.attempts, *reasons, *fixes]
        texts = self._final_code(fixes) or self._as_cited(notes)
        memory, texts = self._lesson("episode", episode.key, lines, texts, notes)
        # With nothing else to be found by, it is found by the code that it was about.
        cause = episode.cause | Cause(symbols=() if episode.cause.symbols else symbols_among(map(parse_locator, texts)))
        runs = {*memory.runs, *(run.id for run in (last, passed) if run)}
        return (replace(memory, cause=cause, worked=worked, runs=tuple(sorted(runs))), texts) if cause else None

    def _fixes(self, episode: Episode) -> list[Note]:
        """The decisions whose files changed before the failure went away; of those, the ones that it prompted."""
        changed = self._changed_by_fix(episode)
        made = [
            note for note in self._task.journal.of("decision") if any(within(path, note.touches) for path in changed)
        ]
        return ([note for note in made if episode.began <= note.at <= episode.ended] or made)[-_PARTS:]

    def _changed_by_fix(self, episode: Episode) -> set[str]:
        """The files that changed between the last failure and the next run of its command."""
        if not episode.failures:
            return self._edits.edited
        then = episode.later[0].before if episode.later else self._edits.now
        return self._edits.worktrees.differences(episode.failures[-1].after, then)

    def _reasons(self, episode: Episode, fixes: Sequence[Note]) -> list[Note]:
        """An episode's causes: the notes that speak of its failure; else those about the code that its fix changed."""
        journal = self._task.journal
        found = [note for note in journal.notes.values() if note.kind in ("fact", "inference")]
        # A fact about the faulty code is often replaced once that is mended, and is still the cause.
        withdrawn = {key for note in found if note.at <= episode.ended for key in note.settles}
        found = [note for note in found if note.id not in withdrawn]
        attempts, failures = {note.id for note in episode.attempts}, {run.locator for run in episode.failures}
        meanwhile = [note for note in found if episode.began <= note.at <= episode.ended and not _accepts(note)]
        # A decision from before the failure rested on its facts for other reasons.
        prompted = (each for note in fixes if note.at >= episode.began for each in note.evidence)
        basis = {each.locator for each in prompted if each.place.scheme == FILE}
        mended = self._changed_by_fix(episode) if fixes else set()

        def tells_of_it(note: Note) -> bool:
            said = of_prose(note.text)
            return bool(likeness(said, episode.cause)) or any(each.place.base in failures for each in note.evidence)

        def cites_mended_code(note: Note) -> bool:
            cited = (each for each in note.evidence if each.place.scheme == FILE and each.place.path in mended)
            return any(not self._reader.check(each.locator).holds for each in cited)

        choices = (
            [note for note in found if attempts.intersection(note.settles)],
            list(filter(tells_of_it, meanwhile)),
            list(filter(cites_mended_code, meanwhile)),
            [
                note
                for note in found
                if note.at <= episode.ended and any(each.locator in basis for each in note.evidence)
            ],
        )
        return next(filter(None, choices), [])[-_PARTS:]

    def _leftover(self, note: Note) -> Lesson | None:
        """An open `next` or `unknown`, with the code that it cites or names; else with the code of the whole task."""
        journal, edits = self._task.journal, self._edits
        # In a task that was done, the edits that followed a next step have most likely taken it.
        if note.kind == "next" and self._task.record.status == "done" and edits.changed_since(edits.state(note.state)):
            return None
        named = (self._reader.open(each) for each in re.findall(r"[\w./-]+\.\w+", note.text)[:_ANCHORS])
        files = (each for each in named if each and each.locator.scheme == FILE)
        texts = (
            self._as_cited([note])
            or {str(each.versioned): each.text for each in files}
            or self._final_code(journal.of("decision"))
            or self._as_cited(journal.of("fact", "decision"))
        )
        return self._lesson("leftover", note.id, [(note.kind, note.text)], texts, [note]) if texts else None

    def _procedure(self) -> Lesson | None:
        decisions = [note for note in self._task.journal.of("decision") if note.touches]
        if self._task.record.status != "done" or not decisions:
            return None
        read = dict.fromkeys(
            str(each.place.bare()) for note in decisions for each in note.evidence if each.place.scheme == FILE
        )
        lines = [("read", ", ".join(list(read)[:_ANCHORS]))] if read else []
        lines.append(("change", ", ".join(self._reader.shown(self._changed)[: 2 * _ANCHORS])))
        lines += [("run", command_line(run.argv)) for run in passing_commands(self._runs)[-_PARTS:]]
        return self._lesson("procedure", "steps", lines, self._final_code(decisions), decisions)

    @cached_property
    def _changed(self) -> list[str]:
        return sorted(filter(self._task.journal.plans, self._edits.edited))

    def _final_code(self, decisions: Sequence[Note]) -> dict[str, str]:
        """What the decisions cite in the files that they changed, as it is now; and the other such files, whole."""
        passages = list[Passage | None]()
        for note in decisions:
            for path in (path for path in self._changed if within(path, note.touches)):
                cited = (each for each in note.evidence if each.place.path == path)
                places = [now for each in cited if (now := self._reader.check(each.locator).now)]
                passages += map(self._reader.open, [*map(parse_locator, places)] or [file_of(path)])
                if len(passages) >= _ANCHORS:
                    break
        return {str(each.versioned): each.text for each in passages[:_ANCHORS] if each}

    def _as_cited(self, notes: Iterable[Note]) -> dict[str, str]:
        cited = [each for note in notes for each in note.evidence if each.place.scheme == FILE]
        return {each.locator: self._task.text(each.text_id) for each in cited[-_ANCHORS:]}

    def _lesson(
        self, kind: MemoryKind, key: str, lines: Sequence[tuple[str, str]], texts: dict[str, str], notes: Sequence[Note]
    ) -> Lesson:
        task = self._task.record
        places = [*map(parse_locator, texts), *(each.place for note in notes for each in note.evidence)]
        memory = Memory(
            # Digits alone would read as a line number.
            id="m" + version_of(f"{task.id} {kind} {key}")[:SHORT_VERSION],
            kind=kind,
            owner=task.owner,
            audience=task.audience,
            task=task.id,
            goal=short_goal(task),
            at=self._at,
            lines=tuple(lines),
            anchors=tuple(texts),
            paths=tuple(dict.fromkeys(each.path for each in places if each.path)),
            runs=tuple(sorted({int(each.target) for each in places if each.scheme == "run"})),
        )
        return memory, {locator: clip(text, _KEPT_TEXT) for locator, text in texts.items()}


def passing_commands(runs: Sequence[Run]) -> list[Run]:
    """The last run of each command, where it passed."""
    return [run for run in last_of_each(runs) if not run.status]


def _told(run: Run) -> str:
    return f"{clip(command_line(run.argv), 100)} ({run.locator})"


def _accepts(note: Note) -> bool:
    return any(key.startswith(("a", "risk:", "chain")) for key in note.settles)
