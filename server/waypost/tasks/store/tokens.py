"""The bearer tokens of a team server's users. Only their hashes are kept."""

import hashlib
import json
import secrets
import time
from dataclasses import asdict, dataclass
from typing import Any

from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import with_tuples

USER_PREFIX = "wpt_"
WORKER_PREFIX = "wpw_"
# 128 bits cannot be guessed, and a model has to repeat a worker's token in every call.
_RANDOM_BYTES = 16


@dataclass(frozen=True)
class UserToken:
    name: str
    """The user. Their tasks and memory outlive the token, and pass to the next one of that name."""
    scope: str
    """The name of a configured scope, or empty for the whole repository."""
    pinned: dict[str, Any] | None
    """That scope as it stood when the token was made."""
    allow: tuple[str, ...]
    """The outside locators that it may read."""
    created_at: float
    expires_at: float

    @property
    def expired(self) -> bool:
        return time.time() >= self.expires_at


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_hex(_RANDOM_BYTES)


def hash_of(secret: str) -> str:
    """The hash under which a secret is kept. A secret is random, so a fast hash without salt is enough."""
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def put_token(store: Store, token: UserToken, secret: str) -> None:
    with store.writing() as db:
        row = (token.name, hash_of(secret), json.dumps(asdict(token)))
        remove_token(store, token.name)
        db.execute("INSERT INTO tokens (name, hash, body) VALUES (?, ?, ?)", row)


def token_with(store: Store, secret: str) -> UserToken | None:
    return next(map(_token, store.rows("SELECT body FROM tokens WHERE hash = ?", hash_of(secret))), None)


def all_tokens(store: Store) -> list[UserToken]:
    return list(map(_token, store.rows("SELECT body FROM tokens ORDER BY name")))


def tokens_by_hash(store: Store) -> dict[str, UserToken]:
    return {row[1]: _token(row) for row in store.rows("SELECT body, hash FROM tokens")}


def remove_token(store: Store, name: str) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM tokens WHERE name = ?", (name,))


def _token(row: Any) -> UserToken:
    return UserToken(**with_tuples(json.loads(row[0])))
