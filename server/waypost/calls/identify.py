"""Works out which task or worker a call belongs to, and sets up its reader."""

from dataclasses import replace

from waypost.model.caller import Caller
from waypost.model.errors import Ambiguous, Denied, Invalid, NotFound
from waypost.model.text import clip
from waypost.render.fence import fence
from waypost.replies.reader import Pinned, Reader
from waypost.sources.repo import Repos
from waypost.tasks.changes.state import Worktrees
from waypost.tasks.checkouts import follow, refusal
from waypost.tasks.model import Task
from waypost.tasks.runs.handover import take_runs
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import find_task, no_such_task, visible_tasks
from waypost.tasks.store.tokens import WORKER_PREFIX
from waypost.tasks.view import TaskView
from waypost.tasks.working_note import short_goal
from waypost.workers.limits import handed_on
from waypost.workers.scopes import thawed
from waypost.workers.tokens import live_worker, unknown_worker

_MAX_CANDIDATES = 10


def identify(store: Store, reader: Reader, given: str, *, judging: bool = True) -> tuple[Reader, TaskView]:
    """The task that a `task` argument stands for, and a reader under its config.

    Another user's task answers as one that does not exist. A checkout that is behind the task refuses a call that
    would be `judging` it.
    """
    given, caller = given.strip().removeprefix("waypost://task/"), reader.caller
    if found := worker_of(store, caller, given):
        caller, record = found
    elif (own := _last(store, caller) if given.lower() == "last" else find_task(store, given)) and own.is_visible_to(
        caller
    ):
        record = own
    else:
        raise no_such_task()
    take_runs(store, reader.repos.main.root)
    lag = follow(store, reader.repos, record) if record.status == "open" else ""
    if lag and judging:
        raise refusal(lag)
    task = TaskView(store, record, caller.worker, lag)
    return in_task(reader.for_caller(caller), task), task


def identify_lead(store: Store, reader: Reader, given: str) -> tuple[Reader, TaskView]:
    """The same, for a call that no worker may make."""
    reader, task = identify(store, reader, given)
    if task.worker:
        raise not_for_workers()
    return reader, task


def worker_of(store: Store, caller: Caller, given: str = "") -> tuple[Caller, Task] | None:
    """The worker that a `task` argument, or else the connection, stands for, and its task. None for a lead."""
    token = given.strip().strip("`'\"") or caller.worker_token
    if caller.worker_token is None and not (token and token.startswith(WORKER_PREFIX)):
        return None
    if not token:
        raise Denied("This server answers only workers. Pass the token from your brief as task.")
    worker, task = live_worker(store, token)
    bound = live_worker(store, caller.worker_token)[0] if caller.worker_token not in (None, "", token) else None
    if task.owner != caller.user or (bound and not worker.answers_to(bound.id)):
        raise unknown_worker()
    allowance = worker.allowance
    if worker.delegate:
        view = TaskView(store, task)
        allowance -= handed_on(view, view.workers(), worker.id)
    scope = thawed(worker.scope).within(caller.scope)
    return replace(caller, scope=scope, task=task.id, worker=worker.id, allowance=allowance), task


def in_task(reader: Reader, task: TaskView) -> Reader:
    """A reader for the same caller that goes by the task's pinned config, and in a review by the base's rules."""
    record, pinned = task.record, Pinned(task.config)
    if record.kind == "review" and record.base:
        worktrees = Worktrees({"": reader.repos.main.root})
        reviewed = {*worktrees.between("", record.base, worktrees.now.trees[""].head), *worktrees.now.dirty}
        pinned = Pinned(task.config, record.base, frozenset(reviewed))
    return reader.for_caller(replace(reader.caller, task=task.id), pinned)


def require_no_task_needed(repos: Repos) -> None:
    """Refuse a call without a task, if the config requires one."""
    if repos.main.configs.at().stop.require_task:
        raise Invalid("This repository requires a task. Call start_task, and pass its id as task on each call.")


def not_for_workers() -> Denied:
    return Denied("A worker can read and search. It hands in what it found with submit_report.")


def _last(store: Store, caller: Caller) -> Task:
    tasks = visible_tasks(store, caller, only_open=True)
    if not tasks:
        raise NotFound("No task is open. Call start_task with a goal.")
    if len(tasks) > 1:
        rows = (f"{task.id} ({task.stage_name}): {clip(short_goal(task), 80)}" for task in tasks[:_MAX_CANDIDATES])
        listed = fence("\n".join(rows))
        raise Ambiguous(f"{len(tasks)} tasks are open, the latest first. Call start_task with task=ID.\n{listed}")
    return tasks[0]
