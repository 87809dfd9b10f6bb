"""Turns a task's journal into memories. Texts are selected and never rewritten."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from waypost.model.evidence import Passage
from waypost.model.locator import FILE, parse_locator
from waypost.model.text import SHORT_VERSION, clip, version_of
from waypost.tasks.case import Case
from waypost.tasks.commands import command_line
from waypost.tasks.history import ended_at, own_runs
from waypost.tasks.journal import within
from waypost.tasks.memory.causes import Cause
from waypost.tasks.memory.episodes import Episode, episodes_of, symbols_among
from waypost.tasks.memory.records import Memory, MemoryKind
from waypost.tasks.places import file_of
from waypost.tasks.records import Note
from waypost.tasks.tables.runs import Run, last_of_each
from waypost.tasks.working_note import short_goal

Lesson = tuple[Memory, dict[str, str]]
"""A memory, and the text of each of its anchors."""

# One long task must not push out all that the others taught.
MAX_OF_KIND = 50
# A memory is paid for each time that it is brought, so it keeps the latest few of each part.
_PARTS, _ANCHORS = 3, 6
_KEPT_TEXT = 20_000


class Extraction:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._runs = own_runs(case)
        self._at = ended_at(case)

    def lessons(self) -> list[Lesson]:
        facts = (self._fact(note) for note in self._case.journal.of("fact")[-MAX_OF_KIND:])
        episodes = map(self._episode, episodes_of(self._case, self._runs)[-MAX_OF_KIND:])
        return [each for each in (*episodes, *facts, self._procedure()) if each]

    def _fact(self, note: Note) -> Lesson | None:
        """What a run or a diff showed was true of one moment, and could never be retired."""
        case = self._case
        lasting = [each for each in note.evidence if each.place.scheme not in ("run", "git")]
        if not any(each.place.scheme == FILE for each in lasting) or note.id in case.journal.reopened:
            return None
        if any(case.desk.catalog.check(each.locator, case.scope).status in ("changed", "gone") for each in lasting):
            return None
        texts = {each.locator: case.text(each.text_id) for each in lasting}
        return self._lesson("fact", note.id, [("fact", note.text)], texts, [note])

    def _episode(self, episode: Episode) -> Lesson | None:
        case = self._case
        done = case.task.status == "done"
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
            outcome = "the task was done" + ", though no run of that command passed" * bool(last)
        else:
            outcome = "not solved in that task"
        lines.append(("outcome", outcome))
        lines += [("then passed", _told(passed))] if passed and not episode.passed else []
        notes = [*episode.attempts, *reasons, *fixes]
        texts = self._final_code(fixes) or self._as_cited(notes)
        memory, texts = self._lesson("episode", episode.key, lines, texts, notes)
        # With nothing else to be found by, it is found by the code that it was about.
        cause = episode.cause | Cause(symbols=symbols_among(map(parse_locator, texts)) * (not episode.cause.symbols))
        runs = {*memory.runs, *(run.id for run in (last, passed) if run)}
        return (replace(memory, cause=cause, worked=worked, runs=tuple(sorted(runs))), texts) if cause else None

    def _fixes(self, episode: Episode) -> list[Note]:
        """The decisions whose files changed before the failure went away; of those, the ones that it prompted."""
        case, changed = self._case, self._case.edited
        if episode.failures:
            then = episode.later[0].before if episode.later else case.now
            changed = case.worktrees.differences(episode.failures[-1].after, then)
        made = [note for note in case.journal.of("decision") if any(within(path, note.touches) for path in changed)]
        return ([note for note in made if episode.began <= note.at <= episode.ended] or made)[-_PARTS:]

    def _reasons(self, episode: Episode, fixes: Sequence[Note]) -> list[Note]:
        """What settles an attempt; else what was found out while it failed; else what the fix rested on."""
        journal = self._case.journal
        found = [note for note in journal.notes.values() if note.kind in ("fact", "inference")]
        # A fact about the faulty code is often replaced once that is mended, and is still the cause.
        withdrawn = {key for note in found if note.at <= episode.ended for key in note.settles}
        found = [note for note in found if note.id not in withdrawn]
        attempts = {note.id for note in episode.attempts}
        basis = {each.locator for note in fixes for each in note.evidence}
        choices = (
            [note for note in found if attempts.intersection(note.settles)],
            [note for note in found if episode.began <= note.at <= episode.ended and not _accepts(note)],
            [note for note in found if any(each.locator in basis for each in note.evidence)],
        )
        return next(filter(None, choices), [])[-_PARTS:]

    def _procedure(self) -> Lesson | None:
        case = self._case
        decisions = [note for note in case.journal.of("decision") if note.touches]
        if case.task.status != "done" or not decisions:
            return None
        read = dict.fromkeys(
            str(each.place.bare()) for note in decisions for each in note.evidence if each.place.scheme == FILE
        )
        lines = [("read", ", ".join(list(read)[:_ANCHORS]))] * bool(read)
        lines.append(("change", ", ".join(case.shown(self._changed)[: 2 * _ANCHORS])))
        lines += [("run", command_line(run.argv)) for run in passing_commands(self._runs)[-_PARTS:]]
        return self._lesson("procedure", "steps", lines, self._final_code(decisions), decisions)

    @cached_property
    def _changed(self) -> list[str]:
        return sorted(filter(self._case.journal.plans, self._case.edited))

    def _final_code(self, decisions: Sequence[Note]) -> dict[str, str]:
        """What the decisions cite in the files that they changed, as it is now; and the other such files, whole."""
        case, passages = self._case, list[Passage | None]()
        for note in decisions:
            for path in (path for path in self._changed if within(path, note.touches)):
                cited = (each for each in note.evidence if each.place.path == path)
                places = [now for each in cited if (now := case.desk.catalog.check(each.locator, case.scope).now)]
                passages += map(case.open, [*map(parse_locator, places)] or [file_of(path)])
                if len(passages) >= _ANCHORS:
                    break
        return {str(each.versioned): each.text for each in passages[:_ANCHORS] if each}

    def _as_cited(self, notes: Iterable[Note]) -> dict[str, str]:
        cited = [each for note in notes for each in note.evidence if each.place.scheme == FILE]
        return {each.locator: self._case.text(each.text_id) for each in cited[-_ANCHORS:]}

    def _lesson(
        self, kind: MemoryKind, key: str, lines: Sequence[tuple[str, str]], texts: dict[str, str], notes: Sequence[Note]
    ) -> Lesson:
        task = self._case.task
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
