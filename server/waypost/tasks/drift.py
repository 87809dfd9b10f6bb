"""The fingerprint and its gate: what has changed under a task that is not the task's own doing."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from waypost.model.call import checkpoint
from waypost.model.errors import Stale
from waypost.model.evidence import Freshness
from waypost.model.locator import FILE, qualified
from waypost.model.text import SHORT_VERSION, plural, split_lines, version_of
from waypost.render.fence import inline
from waypost.tasks.arrivals import Move
from waypost.tasks.case import Case
from waypost.tasks.places import file_of, old_file
from waypost.tasks.records import Citation, Gap, Note
from waypost.tasks.tables.tasks import seals_of
from waypost.tasks.worktree import State

STRICT = "drift"
_LOCAL = (FILE, "git", "query", "run", "stage", "waypost", "report", "memory")
# Enough to tell what kind of change it was; the diff has the rest.
_NAMED_FILES = 6


class Drift:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._checked: dict[str, Freshness] = {}
        self._arrived: dict[str, dict[str, list[Move]]] = {}

    def gaps(self) -> list[Gap]:
        """Empty if a result may proceed."""
        case = self._case
        cited = (each for note in case.journal.of("decision", "fact") for each in note.evidence)
        remote = [each.locator for each in (*case.task.anchors, *cited) if each.place.scheme not in _LOCAL]
        with case.desk.catalog.batch(remote, case.scope):
            return [*self._note_gaps(), *self._anchor_gaps(), *self._strict_gaps()]

    def freshness(self, citation: Citation) -> Freshness:
        if citation.locator not in self._checked:
            checkpoint()
            self._checked[citation.locator] = self._case.desk.catalog.check(citation.locator, self._case.scope)
        return self._checked[citation.locator]

    def has_drifted(self, citation: Citation) -> bool:
        """A source that is out of reach has not: that would be a dead end. The verdict says so instead."""
        freshness = self.freshness(citation)
        if freshness.grown and self._case.config.freshness == "precise":
            return False
        return freshness.status in ("changed", "gone") and not self._is_own(citation)

    def drifted(self, citations: Sequence[Citation]) -> list[Freshness]:
        return [self.freshness(each) for each in citations if self.has_drifted(each)]

    def unreachable(self) -> list[str]:
        """What the gaps could not vouch for."""
        return [each.locator for each in self._checked.values() if each.status == "unknown"]

    def grown(self) -> list[str]:
        """Outside sources that have only gained comments."""
        precise = self._case.config.freshness == "precise"
        return [each.now or each.locator for each in self._checked.values() if each.grown and precise]

    def _note_gaps(self) -> Iterator[Gap]:
        journal = self._case.journal
        for note in journal.of("decision", "fact"):
            if drifted := self.drifted(note.evidence):
                yield _stale(note.id, f"this {note.kind} rests on", drifted, _advice(note))
            elif note.id in journal.reopened:
                text = f"requirement {journal.reopened[note.id]} came after this {note.kind}. {_advice(note)}"
                yield Gap(note.id, text, sort="stale")

    def _anchor_gaps(self) -> Iterator[Gap]:
        for anchor in self._case.task.anchors:
            if drifted := self.drifted([anchor]):
                advice = "Settle it with a note on what that means for the task."
                yield _stale(anchor_id(anchor), "the task rests on a rule or requirement,", drifted, advice)

    def _strict_gaps(self) -> Iterator[Gap]:
        case = self._case
        if case.config.freshness != "strict":
            return
        notes = [note for note in case.journal.notes.values() if STRICT in note.settles]
        since = case.states[notes[-1].state if notes and notes[-1].stage == case.task.stage else case.task.vouched]
        others = {path for path in case.changed_since(since) if not case.journal.plans(path)}
        paths = case.shown({*others, *self._arrivals(since)})
        moved = not case.scope.confined and any(not move.local for _, move in case.moves_since(since))
        if paths or moved:
            what = f"{plural(len(paths), 'file')} changed, {inline(paths[:_NAMED_FILES])}" if paths else "HEAD moved"
            head = since.trees[""].head
            diff = (f"git:diff/{head[:12]}",) if head and paths else ()
            text = f"freshness is strict, and {what}. Settle it with a note on what that means for the task."
            yield Gap(STRICT, text, diff, "stale")

    def _is_own(self, citation: Citation) -> bool:
        case, place = self._case, citation.place
        since = case.states[citation.state if citation.stage == case.task.stage else case.task.vouched]
        if place.scheme == FILE:
            arrivals = self._arrivals(since).get(place.path, ())
            return case.journal.plans(place.path) and not any(self._alters(move, citation) for move in arrivals)
        if place.scheme == "query":
            return self._only_own_hits_differ(citation, since)
        # The diff and the log of a task that edits move with every edit and commit.
        return place.scheme == "git" and case.journal.plans_edits

    def _only_own_hits_differ(self, citation: Citation, since: State) -> bool:
        case = self._case
        if not (today := case.open(citation.place)):
            return False
        arrived = self._arrivals(since)
        own = tuple(
            str(file_of(path))
            for path in case.changed_since(case.states[citation.state])
            if case.journal.plans(path) and path not in arrived
        )

        def others(digest: str) -> list[str]:
            # Each row of a digest opens with its file.
            rows = split_lines(digest)
            return sorted(row for row in rows if not any(_opens_with(row, path) for path in own))

        return bool(own) and others(case.text(citation.text_id)) == others(today.text)

    def _arrivals(self, since: State) -> dict[str, list[Move]]:
        """The files whose content came in through HEAD. Before the edits begin, even a local commit is another's."""
        if since.id not in self._arrived:
            case, found = self._case, dict[str, list[Move]]()
            for repo, move in case.moves_since(since):
                if move.local and case.task.stage:
                    continue
                for path in case.worktrees.between(repo, move.old, move.new):
                    seen = self._seen.get(qualified(repo, path))
                    if not seen or case.worktrees.committed(repo, move.new, [path])[path] not in seen:
                        found.setdefault(qualified(repo, path), []).append(move)
            self._arrived[since.id] = found
        return self._arrived[since.id]

    @cached_property
    def _seen(self) -> dict[str, set[str]]:
        """Each content that a file has had in the worktree, uncommitted."""
        seen: dict[str, set[str]] = {}
        for state in (*self._case.states.values(), *(run.after for run in self._case.runs)):
            for path, content in state.dirty.items():
                seen.setdefault(path, set()).add(content)
        return seen

    def _alters(self, move: Move, citation: Citation) -> bool:
        """Whether this move changed the cited span itself, and not only its file."""
        place = citation.place
        old, new = (self._case.open(old_file(place, commit)) for commit in (move.old, move.new))
        if place.lines and old and new:
            text = self._case.text(citation.text_id)
            return not (text in old.text and new.text.count(text) >= old.text.count(text))
        return (old and old.text) != (new and new.text) or not (old or place.name)


def require_fresh(case: Case) -> None:
    if gaps := Drift(case).gaps():
        raise Stale(
            f"What the task rests on has changed ({', '.join(gap.id for gap in gaps[:_NAMED_FILES])}). "
            "Call check_stop to see what to read and confirm.",
            tuple(locator for gap in gaps for locator in gap.locators),
        )


def fingerprint(case: Case) -> str:
    """One value for all that a result rests on. It differs whenever any part does; `Drift` says if that matters."""
    task, journal = case.task, case.journal
    parts = (
        case.now.id,
        task.base,
        task.goal,
        journal.acceptance,
        [each["key"] for each in task.pinned],
        [each.locator for each in task.anchors],
        [each.locator for note in journal.live.values() for each in note.evidence],
        seals_of(case.store, task.id)[-1:],
        sorted({piece.evidence.locator for piece in case.served()}),
    )
    return version_of(ascii(parts))[: 2 * SHORT_VERSION]


def anchor_id(anchor: Citation) -> str:
    return f"changed:{version_of(str(anchor.place.bare()))[:4]}"


def _stale(item: str, subject: str, drifted: Sequence[Freshness], advice: str) -> Gap:
    changed = [each for each in drifted if each.now]
    what = [f"changed text, {inline(each.now or '' for each in changed)}"] * bool(changed)
    gone = [each.locator for each in drifted if not each.now]
    what += [f"what is gone, {inline(gone)}"] * bool(gone)
    text = f"{subject} {' and '.join(what)}. {'Read it. ' * bool(changed)}{advice}"
    detail = "\n".join(each.diff for each in changed if each.diff)
    return Gap(item, text, tuple(each.now or "" for each in changed), "stale", detail=detail)


def _advice(note: Note) -> str:
    if note.kind == "decision":
        return "Settle it with a fact if it still holds, or with a new decision."
    return "Settle it with a new fact, or with an inference to withdraw it."


def _opens_with(row: str, path: str) -> bool:
    return row.startswith(path) and row[len(path) : len(path) + 1] in ("", ":", "#", " ", "@")
