"""Finds drift: changes under a task's evidence that are not the task's own doing."""

from dataclasses import replace
from functools import cached_property

from waypost.model.locator import FILE, file_of, old_file, qualified
from waypost.model.text import split_lines
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits
from waypost.tasks.changes.head_moves import Move
from waypost.tasks.changes.state import State
from waypost.tasks.judge.conditions import stale_gaps
from waypost.tasks.judge.facts import Facts, OtherChanges
from waypost.tasks.model import STRICT, Citation

_LOCAL = (FILE, "git", "query", "run", "stage", "waypost", "report", "memory")


class Drift:
    """Made for one call."""

    def __init__(self, reader: Reader, edits: Edits) -> None:
        self._reader = reader
        self._edits = edits
        self._task = edits.task
        self._arrived: dict[str, dict[str, list[Move]]] = {}

    def facts(self) -> Facts:
        """The task's facts, with how each span that it rests on stands."""
        task = self._task
        cited = [
            *(each for note in task.journal.of("decision", "fact") for each in note.evidence),
            *task.record.anchors,
        ]
        with self._reader.batch([each.locator for each in cited if each.place.scheme not in _LOCAL]):
            return replace(
                task.facts,
                freshness={each.locator: self._reader.check(each.locator) for each in cited},
                drifted=frozenset(filter(self.has_drifted, cited)),
                other_changes=self._other_changes() if task.config.freshness == "strict" else None,
            )

    def stale_ids(self) -> list[str]:
        """The ids of all that must be confirmed before a result may proceed."""
        return [gap.id for gap in stale_gaps(self.facts())]

    def has_drifted(self, citation: Citation) -> bool:
        """Whether someone else has changed the span. One that is out of reach has not: that would be a dead end."""
        freshness = self._reader.check(citation.locator)
        if freshness.grown and self._task.config.freshness == "precise":
            return False
        return freshness.status in ("changed", "gone") and not self._is_own(citation)

    def _other_changes(self) -> OtherChanges | None:
        """All that others have changed since the stage began, or since a note last settled that."""
        record, journal, edits = self._task.record, self._task.journal, self._edits
        notes = [note for note in journal.notes.values() if STRICT in note.settles]
        since = edits.state(notes[-1].state if notes and notes[-1].stage == record.stage else record.vouched)
        others = {path for path in edits.changed_since(since) if not journal.plans(path)}
        files = self._reader.shown({*others, *self.arrivals(since)})
        moved = not self._reader.scope.confined and any(
            not move.local for _, move in edits.worktrees.moves_since(since)
        )
        return OtherChanges(tuple(files), since.trees[""].head) if files or moved else None

    def _is_own(self, citation: Citation) -> bool:
        record, journal, place = self._task.record, self._task.journal, citation.place
        since = self._edits.state(citation.state if citation.stage == record.stage else record.vouched)
        if place.scheme == FILE:
            arrivals = self.arrivals(since).get(place.path, ())
            return journal.plans(place.path) and not any(self._alters(move, citation) for move in arrivals)
        if place.scheme == "query":
            return self._only_own_hits_differ(citation, since)
        # The diff and the log of a task that edits move with every edit and commit.
        return place.scheme == "git" and journal.plans_edits

    def _only_own_hits_differ(self, citation: Citation, since: State) -> bool:
        if not (today := self._reader.open(citation.place)):
            return False
        arrived = self.arrivals(since)
        own = tuple(
            str(file_of(path))
            for path in self._edits.changed_since(self._edits.state(citation.state))
            if self._task.journal.plans(path) and path not in arrived
        )

        def others(digest: str) -> list[str]:
            # Each row of a digest opens with its file.
            rows = split_lines(digest)
            return sorted(row for row in rows if not any(_opens_with(row, path) for path in own))

        return bool(own) and others(self._task.text(citation.text_id)) == others(today.text)

    def arrivals(self, since: State) -> dict[str, list[Move]]:
        """The files whose content came in through HEAD. Before the edits begin, even a local commit is another's."""
        if since.id not in self._arrived:
            worktrees, found = self._edits.worktrees, dict[str, list[Move]]()
            for repo, move in worktrees.moves_since(since):
                if move.local and self._task.record.stage:
                    continue
                for path in worktrees.between(repo, move.old, move.new):
                    seen = self._seen.get(qualified(repo, path))
                    if not seen or worktrees.committed(repo, move.new, [path])[path] not in seen:
                        found.setdefault(qualified(repo, path), []).append(move)
            self._arrived[since.id] = found
        return self._arrived[since.id]

    @cached_property
    def _seen(self) -> dict[str, set[str]]:
        """Each content that a file has had in the worktree, uncommitted."""
        seen: dict[str, set[str]] = {}
        for state in (*self._task.states.values(), self._edits.now, *(run.after for run in self._task.runs)):
            for path, content in state.dirty.items():
                seen.setdefault(path, set()).add(content)
        return seen

    def _alters(self, move: Move, citation: Citation) -> bool:
        """Whether this move changed the cited span itself, and not only its file."""
        place = citation.place
        old, new = (self._reader.open(old_file(place, commit)) for commit in (move.old, move.new))
        if place.lines and old and new:
            text = self._task.text(citation.text_id)
            return not (text in old.text and new.text.count(text) >= old.text.count(text))
        return (old and old.text) != (new and new.text) or not (old or place.name)


def _opens_with(row: str, path: str) -> bool:
    return row.startswith(path) and row[len(path) : len(path) + 1] in ("", ":", "#", " ", "@")
