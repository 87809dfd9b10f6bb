"""Makes, finds and ends the tokens of users and of workers."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from waypost.model.errors import Denied, Invalid, NotFound
from waypost.tasks.model import Task
from waypost.tasks.store.database import Store
from waypost.tasks.store.retention import DAY
from waypost.tasks.store.tasks import find_task, tasks_of
from waypost.tasks.store.tokens import (
    USER_PREFIX,
    UserToken,
    all_tokens,
    new_secret,
    put_token,
    remove_token,
    token_with,
)
from waypost.tasks.store.workers import Worker, find_worker, update_worker, worker_with, workers_of

MAX_DAYS = 3650
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,63}\Z")
_GRANT = re.compile(r"[a-z][a-z0-9+-]+:\S*\Z")


def issue(store: Store, name: str, scope: str, pinned: dict[str, Any] | None, allow: Sequence[str], days: float) -> str:
    """Make a user's token, and return its secret, which is not kept."""
    if not _NAME.match(name):
        raise Invalid("A token's name is 1 to 64 letters, digits and _ . @ + -. Use its user's login name.")
    if not 0 < days <= MAX_DAYS:
        raise Invalid(f"--days is more than 0 and at most {MAX_DAYS}. Pass a number in that range, or omit it.")
    if not all(map(_GRANT.match, allow)):
        raise Invalid("--allow takes a kind of locator or a locator, such as jira: or github:OWNER/REPO.")
    secret, now = new_secret(USER_PREFIX), time.time()
    with store.writing():
        if any(each.name == name and not each.expired for each in all_tokens(store)):
            raise Invalid(f"{name} has a token. To replace it, first run: waypost token revoke {name}")
        put_token(store, UserToken(name, scope, pinned, tuple(allow), now, now + days * DAY), secret)
    return secret


def revoke(store: Store, which: str) -> list[str]:
    """End a user's or a worker's token, by name, id or secret, and those dispatched under it. Returns their names."""
    with store.writing():
        user = token_with(store, which) or next((each for each in all_tokens(store) if each.name == which), None)
        if user:
            remove_token(store, user.name)
            tasks = tasks_of(store, user.name, only_open=True)
            return [user.name, *revoke_workers(store, (each for task in tasks for each in workers_of(store, task.id)))]
        if worker := worker_with(store, which) or find_worker(store, which.removeprefix("report:")):
            below = [each for each in workers_of(store, worker.task) if worker.id in each.ancestors]
            return [worker.id, *revoke_workers(store, [worker, *below])[not worker.ended :]]
    raise NotFound("No token has that name. Run: waypost token list")


def revoke_workers(store: Store, workers: Iterable[Worker]) -> list[str]:
    live = [each.id for each in workers if not each.ended]
    return [update_worker(store, each, lambda worker: replace(worker, revoked=True)).id for each in live]


def tokens_in_use(store: Store) -> tuple[list[UserToken], list[Worker]]:
    """The users' tokens, and the workers whose tokens still work."""
    workers = (each for task in tasks_of(store, None, only_open=True) for each in workers_of(store, task.id))
    return all_tokens(store), [each for each in workers if not each.ended]


def live_token(token: UserToken | None) -> UserToken:
    """Returns the token that a look-up found, or refuses its bearer."""
    if not token or token.expired:
        state = "has expired" if token else "is unknown, or was revoked"
        raise Denied(f"The bearer token {state}. Ask the server's admin to run: waypost token create NAME")
    return token


def live_worker(store: Store, secret: str) -> tuple[Worker, Task]:
    worker = worker_with(store, secret)
    task = find_task(store, worker.task) if worker else None
    if not (worker and task):
        raise unknown_worker()
    if task.status != "open":
        raise Denied("This worker's task has ended, and its token with it. Stop, and tell the lead.")
    if worker.ended:
        raise Denied(f"This worker's token is {worker.ended}. Stop, and tell the lead.")
    return worker, task


def unknown_worker() -> Denied:
    return Denied("That is no worker's token. Pass the one from your brief as task, exactly as it stands there.")
