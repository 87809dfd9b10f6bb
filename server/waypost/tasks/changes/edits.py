"""Sets today's worktree beside a task: which files have changed since it began, and which of them it edited."""

from collections.abc import Iterator
from functools import cached_property

from waypost.model.diffing import alignment
from waypost.model.evidence import Passage
from waypost.model.locator import Lines, file_of, old_file, qualified
from waypost.model.text import SHORT_VERSION, split_lines, version_of
from waypost.replies.reader import Reader
from waypost.sources.changes import DENIED, is_named_secret, tells_of_withheld
from waypost.sources.clones import clone_folders
from waypost.tasks.changes.state import State, Worktrees
from waypost.tasks.journal import within
from waypost.tasks.store.runs import Run
from waypost.tasks.view import TaskView

# Each file costs two calls to git. A larger change is mechanical, and its other files are judged by their paths.
_MAX_COMPARED_FILES = 30


class Edits:
    """Made for one call. It runs git when it is first asked, and sees only the files in the reader's scope."""

    def __init__(self, reader: Reader, task: TaskView, worktrees: Worktrees | None = None) -> None:
        self.task = task
        self._reader = reader
        # The root may have been moved, and another repository may have lost its trust.
        self.worktrees = worktrees or Worktrees(
            {each.name: each.root for each in reader.repos.all() if each.name in task.record.roots}
        )

    def of(self, task: TaskView) -> "Edits":
        """The same look at the worktree, beside a later view of the task."""
        return Edits(self._reader, task, self.worktrees)

    @property
    def now(self) -> State:
        return self.worktrees.now

    def state(self, state_id: str) -> State:
        """A state that the task has seen, or today's."""
        return self.task.states.get(state_id) or {self.now.id: self.now}[state_id]

    @property
    def start(self) -> State:
        return self.state(self.task.record.start)

    def changed_since(self, state: State) -> set[str]:
        """The files that differ from that state, without those that commands leave behind."""
        return set(filter(self._reader.scope.allows, self.worktrees.differences(state, self.now))) - self._byproducts

    @cached_property
    def changed(self) -> set[str]:
        """The files that have changed since the task began, whoever changed them."""
        return self.changed_since(self.start)

    @cached_property
    def edited(self) -> set[str]:
        """The files that were changed in this worktree, and did not merely arrive through HEAD."""
        made: dict[bool, set[str]] = {True: set(), False: set()}
        for repo, move in self.worktrees.moves_since(self.start):
            made[move.local] |= {qualified(repo, path) for path in self.worktrees.between(repo, move.old, move.new)}
        arrived = made[False] - made[True] - self.now.dirty.keys()
        return (self.changed - arrived) | (self.task.journal.adopted & self.start.dirty.keys())

    def unplanned(self) -> list[str]:
        """Uncommitted edits outside `touches`. Once flagged, one stays so until it is undone or adopted."""
        journal, flagged = self.task.journal, self.task.record.flagged
        return sorted(
            path
            for path in self.edited - journal.adopted
            if (path in flagged or (path in self.now.dirty and not journal.plans(path))) and self._is_named(path)
            if self._has_own_git(file_of(path).repo) or not self._was_accepted(path)
        )

    def unplanned_denied(self) -> list[str]:
        """The denied files that were edited outside `touches`. They are only ever counted."""
        paths = self.edited - self.task.journal.adopted if tells_of_withheld(self._reader.scope) else ()
        hidden = (path for path in paths if not self.task.journal.plans(path) and not self._is_named(path))
        return [path for path in hidden if not self._was_accepted(path)]

    def _is_named(self, path: str) -> bool:
        file, scope = file_of(path), self._reader.scope
        repo = self._reader.repos.get(file.repo)
        return repo.gate.shows(file.target, scope) or (tells_of_withheld(scope) and is_named_secret(repo, file.target))

    def _was_accepted(self, path: str) -> bool:
        """Whether a decision has adopted, since its last edit, a file that no diff need name.

        A denied file is adopted by citing a diff that counts it, and one outside git by touching it. A secret or
        denied file outside git can be neither cited nor touched, so any decision adopts it.
        """
        counted = qualified(file_of(path).repo, DENIED)
        needs_nothing = not (self._has_own_git(file_of(path).repo) or self._reader.shown([path]))
        for note in self.task.journal.of("decision"):
            diffs = (each for each in note.evidence if each.locator.startswith("git:diff") and not self._is_named(path))
            cites = any(counted in self.task.paths_in(each.locator, each.text_id) for each in diffs)
            adopts = cites or needs_nothing or within(path, note.touches)
            if adopts and path not in self.changed_since(self.state(note.state)):
                return True
        return False

    def _has_own_git(self, repo: str) -> bool:
        return repo in self.worktrees.gits and self.worktrees.gits[repo].available

    def hunks(self) -> Iterator[Passage]:
        """The lines that the task's own edits have added or changed."""
        planned = [file_of(path) for path in sorted(self.edited) if self.task.journal.plans(path)]
        for position, file in enumerate(planned):
            yield unread_file(file.path)
            head = self.start.trees[file.repo].head
            if not head or position >= _MAX_COMPARED_FILES or not (today := self._reader.open(file)):
                continue
            before, lines = self._reader.open(old_file(file, head)), split_lines(today.text)
            for step, _, _, start, end in alignment(split_lines(before.text if before else ""), lines):
                if step != "equal" and end > start:
                    span = Lines(start + 1, end)
                    yield Passage(file.over(span), "\n".join(lines[start:end]), "code", "source", ranges=(span,))

    def is_current(self, run: Run) -> bool:
        """Whether it ran on the worktree as it is now, with no planned file changing under it."""
        during = self.worktrees.differences(run.before, run.after)
        comparable = run.after.trees.keys() >= self.now.trees.keys()
        return comparable and not self.changed_since(run.after) and not any(map(self.task.journal.plans, during))

    def precedes_edits(self, run: Run) -> bool:
        """Whether it ran on the files that the task began with, or that have only arrived through HEAD since."""
        return self.worktrees.differences(self.start, run.before) <= self._byproducts | (self.changed - self.edited)

    def diff_locator(self, repo: str = "") -> str:
        """The locator of all that has changed in a repository since the task's base. Without git, nothing."""
        start, now = self.start.trees.get(repo), self.now.trees.get(repo)
        if not (start and now and (self._has_own_git(repo) or clone_folders(self.worktrees.gits[repo].root))):
            return ""
        base = start.head if repo else self.task.record.base
        return "git:diff" + (f"/{base[:12]}" if base and base != now.head else "") + (f"?repo={repo}" if repo else "")

    def fingerprint(self) -> str:
        """One value for all that a result rests on. It differs whenever any part does; `Drift` says if that matters."""
        record, journal = self.task.record, self.task.journal
        parts = (
            self.now.id,
            record.base,
            record.goal,
            journal.acceptance,
            [each["key"] for each in record.pinned],
            [each.locator for each in record.anchors],
            [each.locator for note in journal.live.values() for each in note.evidence],
            self.task.seals()[-1:],
            sorted({piece.evidence.locator for piece in self.task.served()}),
        )
        return version_of(ascii(parts))[: 2 * SHORT_VERSION]

    @cached_property
    def _byproducts(self) -> set[str]:
        """Untracked files that a recorded command wrote, and that no decision means to."""
        written = {path for run in self.task.runs for path in run.after.untracked - run.before.untracked}
        return {path for path in written if not self.task.journal.plans(path)}


def unread_file(path: str) -> Passage:
    """A file as far as its path tells of it, which is enough to hit a rule or a risk."""
    return Passage(file_of(path), "", "code", "source")
