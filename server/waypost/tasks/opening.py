"""Checks what a task is asked to be, and records where it starts from."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from waypost.access.masking import mask
from waypost.guide.rules.goals import goal_named
from waypost.light.caller import Caller
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.locator import unescape
from waypost.model.modes import MAX_QUERY_LENGTH
from waypost.sources.changes import commit_of, fork_point
from waypost.sources.repo import Repo, Repos
from waypost.tasks.pinning import files_at, files_today, pin, unpin
from waypost.tasks.records import Task
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import add_task, find_task, keep_state
from waypost.tasks.worktree import Worktrees

MAX_ITEMS = 50
MAX_ITEM_LENGTH = 2000
_USUAL_BASES = ("origin/HEAD", "main", "master")


@dataclass(frozen=True)
class Request:
    goal: str
    kind: str = "change"
    sources: Sequence[str] = ()
    accept: Sequence[str] = ()
    non_goals: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.goal) > MAX_QUERY_LENGTH:
            raise TooLarge(f"A goal is at most {MAX_QUERY_LENGTH:,} characters. Put the rest in sources, by locator.")
        for items in (self.sources, self.accept, self.non_goals):
            if isinstance(items, str):
                raise Invalid("sources, accept and non_goals are lists. Put the one item in a list.")
            if len(items) > MAX_ITEMS or any(len(each) > MAX_ITEM_LENGTH for each in items):
                raise TooLarge(
                    f"sources, accept and non_goals take at most {MAX_ITEMS} items of {MAX_ITEM_LENGTH:,} characters "
                    "each. Split the task."
                )


def open_task(store: Store, repos: Repos, caller: Caller, request: Request) -> Task:
    roots = {repo.name: str(repo.root) for repo in repos.all()}
    worktrees = Worktrees(roots)
    state, head = worktrees.capture(), repos.main.git.head()
    base, files = head.commit, files_today(repos.main)
    if request.kind == "review" and head.commit:
        base = _review_base(repos.main, request.sources, clean=not state.trees[""].dirty) or base
        files = files_at(repos.main, base, {*worktrees.between("", base, head.commit), *state.trees[""].dirty})
    pinned, now = pin(files), time.time()
    stages = goal_named(request.kind, unpin(pinned)).stages
    with store.writing():
        task = Task(
            id=next(each for each in iter(lambda: f"t{secrets.token_hex(3)}", None) if not find_task(store, each)),
            owner=caller.user,
            audience=audience_of(caller),
            goal=mask(request.goal.strip()),
            kind=request.kind,
            stages=stages,
            accept=_items(request.accept),
            non_goals=_items(request.non_goals),
            pinned=pinned,
            roots=roots,
            branch=head.branch,
            base=base,
            start=state.id,
            vouched=state.id,
            started_at=now,
            updated_at=now,
        )
        add_task(store, task)
        keep_state(store, task.id, state)
    return task


def audience_of(caller: Caller) -> str:
    return caller.scope.label if caller.scope.confined else ""


def _items(items: Sequence[str]) -> tuple[str, ...]:
    return tuple(mask(each.strip()) for each in items if each.strip())


def _review_base(repo: Repo, sources: Sequence[str], *, clean: bool) -> str:
    """The ref of a `git:diff/REF` among the sources; else, with nothing uncommitted, the main branch."""
    named = [each.removeprefix("git:diff/") for each in sources if each.startswith("git:diff/")]
    refs = [unescape(each.partition("?")[0].partition("..")[0]) for each in named]
    for ref in refs or (_USUAL_BASES if clean else ()):
        try:
            return fork_point(repo, commit_of(repo, ref))
        except WaypostError:
            continue
    return ""
