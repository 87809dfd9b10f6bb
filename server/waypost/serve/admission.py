"""Checks bearer tokens against the store, and while its database is away against a copy of the users' tokens."""

import time
from typing import NamedTuple

import anyio
import anyio.to_thread

from waypost.tasks.store.backend import StoreAway
from waypost.tasks.store.database import Store
from waypost.tasks.store.tokens import WORKER_PREFIX, UserToken, hash_of, token_with, tokens_by_hash
from waypost.workers.tokens import live_token, live_worker

# A replica that is cut off does not hear of a revocation, so it goes by its copy no longer than this.
COPY_SECONDS = 15 * 60
# A database that takes longer to find a token counts as away.
PATIENCE_SECONDS = 3.0


class Pass(NamedTuple):
    """A bearer token that was accepted."""

    secret: str
    user: str
    token: UserToken | None
    """None for a worker's."""


class Admission:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._copy: dict[str, UserToken] = {}
        self._copied_at = float("-inf")

    def copy_tokens(self) -> None:
        self._copy, self._copied_at = tokens_by_hash(self.store), time.monotonic()

    async def admit(self, secret: str) -> Pass:
        """Raises `Denied` for a token that is not live, and `Unavailable` if that cannot be told."""
        if self.store.file:
            # A reader of SQLite waits for no writer, and is done sooner than a thread is woken.
            return self._look_up(secret)
        known = self._copy.get(hash_of(secret)) if time.monotonic() - self._copied_at < COPY_SECONDS else None
        try:
            with anyio.move_on_after(PATIENCE_SECONDS if known else None):
                return await anyio.to_thread.run_sync(self._look_up, secret, abandon_on_cancel=True)
        except StoreAway:
            if not known:
                raise
        return _passed(secret, known)

    def _look_up(self, secret: str) -> Pass:
        if secret.startswith(WORKER_PREFIX):
            return Pass(secret, live_worker(self.store, secret)[1].owner, None)
        if token := token_with(self.store, secret):
            self._copy[hash_of(secret)] = token
        else:
            self._copy.pop(hash_of(secret), None)
        return _passed(secret, token)


def _passed(secret: str, token: UserToken | None) -> Pass:
    return Pass(secret, live_token(token).name, token)
