"""One task as it stands at one call. Each part is worked out when it is first asked for, and once."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from waypost.config.settings import Config
from waypost.guide.rules.goals import Goal, goal_named
from waypost.guide.rules.rules import Rule
from waypost.light.reply import Desk
from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import Locator, qualified
from waypost.tasks.arrivals import Move, moves
from waypost.tasks.journal import Journal
from waypost.tasks.pinning import PinnedRules, unpin
from waypost.tasks.places import file_of, old_file
from waypost.tasks.records import Citation, Task
from waypost.tasks.seams import Actor, Seams
from waypost.tasks.store import Store
from waypost.tasks.tables.notes import notes_of
from waypost.tasks.tables.runs import Run, runs_since
from waypost.tasks.tables.tasks import keep_state, states_of
from waypost.tasks.tables.texts import keep_text, text_of
from waypost.tasks.tables.trace import Served, served
from waypost.tasks.worktree import State, Worktrees


class Case:
    def __init__(self, actor: Actor, store: Store, desk: Desk, seams: Seams) -> None:
        self.actor = actor
        self.task = actor.task
        self.caller = actor.caller
        self.scope = actor.caller.scope
        self.store = store
        self.seams = seams
        self.config: Config = unpin(self.task.pinned)
        self.desk = replace(desk, rules=PinnedRules(desk.repos, self.config, self.as_pinned))
        # The root may have been moved, and another repository may have lost its trust.
        self.worktrees = Worktrees({each.name: each.root for each in desk.repos.all() if each.name in self.task.roots})
        self._moves: dict[tuple[str, str], list[Move]] = {}

    def renewed(self, task: Task) -> "Case":
        """After this call has written to the store. The worktree is not looked at again."""
        case = Case(replace(self.actor, task=task), self.store, self.desk, self.seams)
        case.worktrees, case._moves = self.worktrees, self._moves
        if "now" in vars(self):
            case.now = self.now
        return case

    @cached_property
    def goal(self) -> Goal:
        return goal_named(self.task.kind, self.config)

    @cached_property
    def journal(self) -> Journal:
        return Journal(notes_of(self.store, self.task.id), self.task.accept)

    @cached_property
    def runs(self) -> list[Run]:
        return runs_since(self.store, self.task.started_at)

    @property
    def shown_runs(self) -> list[Run]:
        """Those that this caller may read."""
        return [run for run in self.runs if self.scope.allows_outside(run.locator)]

    @cached_property
    def now(self) -> State:
        return self.worktrees.capture()

    @cached_property
    def states(self) -> dict[str, State]:
        return states_of(self.store, self.task.id) | {self.now.id: self.now}

    def served(self, source: str | None = None) -> list[Served]:
        """This actor's manifest."""
        return served(self.store, self.task.id, self.actor.worker, source)

    def text(self, text_id: str) -> str:
        return text_of(self.store, self.task.id, text_id)

    def citation(self, passage: Passage) -> Citation:
        state = self.now
        # It may be a part of what was served, or known only by a quote. If it changes, the gate shows how.
        self.desk.catalog.remember(passage, self.scope)
        with self.store.writing():
            keep_state(self.store, self.task.id, state)
            text_id = keep_text(self.store, self.task.id, passage.text)
        return Citation(str(passage.versioned), self.task.stage, state.id, text_id)

    def open(self, locator: Locator) -> Passage | None:
        """Today's text, if there is any."""
        try:
            return self.desk.catalog.open(locator.bare(), self.scope)
        except WaypostError:
            return None

    def as_pinned(self, rule: Rule) -> Rule | None:
        """A change under review is judged by the rules as they were before it, and by none that it brings."""
        task, passage = self.task, rule.passage
        if task.kind != "review" or not task.base or passage.locator.repo:
            return rule
        reviewed = {*self.worktrees.between("", task.base, self.now.trees[""].head), *self.now.dirty}
        if passage.locator.path not in reviewed:
            return rule
        old = self.open(old_file(passage.locator, task.base[:12]))
        if not old:
            return None
        return replace(rule, passage=replace(old, source_type="rule", trust=passage.trust, tier=passage.tier))

    def changed_since(self, state: State) -> set[str]:
        """The files in scope that differ from that state, without those that commands leave behind."""
        return set(filter(self.scope.allows, self.worktrees.differences(state, self.now))) - self.byproducts

    @cached_property
    def byproducts(self) -> set[str]:
        """Untracked files that a recorded command wrote, and that no decision means to."""
        written = {path for run in self.runs for path in run.after.untracked - run.before.untracked}
        return {path for path in written if not self.journal.plans(path)}

    @cached_property
    def changed(self) -> set[str]:
        """Since the task began, whoever changed them."""
        return self.changed_since(self.states[self.task.start])

    @cached_property
    def edited(self) -> set[str]:
        """The files that were changed in this worktree, and did not merely arrive through HEAD."""
        start = self.states[self.task.start]
        made: dict[bool, set[str]] = {True: set(), False: set()}
        for repo, move in self.moves_since(start):
            made[move.local] |= {qualified(repo, path) for path in self.worktrees.between(repo, move.old, move.new)}
        arrived = made[False] - made[True] - self.now.dirty.keys()
        return (self.changed - arrived) | (self.journal.adopted & start.dirty.keys())

    def moves_since(self, state: State) -> list[tuple[str, Move]]:
        """How HEAD has moved in each repository."""
        found = []
        for repo in sorted(state.trees.keys() & self.now.trees.keys()):
            key = repo, state.trees[repo].head
            if key not in self._moves:
                self._moves[key] = moves(self.worktrees.gits[repo], key[1], self.now.trees[repo].head)
            found += [(repo, move) for move in self._moves[key]]
        return found

    def diff_locator_of(self, repo: str) -> str:
        """What has changed in this repository since the task's base, committed or not. Without git, nothing."""
        start, now = self.states[self.task.start].trees.get(repo), self.now.trees.get(repo)
        if not (start and now and self.worktrees.gits[repo].available):
            return ""
        base = start.head if repo else self.task.base
        return "git:diff" + (f"/{base[:12]}" if base and base != now.head else "") + (f"?repo={repo}" if repo else "")

    @property
    def diff_locator(self) -> str:
        return self.diff_locator_of("")

    def shown(self, paths: Iterable[str]) -> list[str]:
        """Those that this caller may know of, as locators."""
        files = sorted((file_of(path) for path in paths), key=str)
        return [str(each) for each in files if self.desk.repos.get(each.repo).gate.shows(each.target, self.scope)]
