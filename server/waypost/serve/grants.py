"""What a connection may do, and the caller that follows from it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from waypost.config.state import cache_dir, data_dir
from waypost.model.caller import Caller
from waypost.model.errors import WaypostError
from waypost.model.scope import Scope
from waypost.model.text import SHORT_VERSION
from waypost.replies.ledger import Ledger, Ledgers
from waypost.tasks.store.database import Store
from waypost.tasks.store.tokens import WORKER_PREFIX, UserToken, hash_of, token_with
from waypost.workers.scopes import held_to, thawed
from waypost.workers.tokens import live_token, live_worker
from waypost.workspace import Workspace

# More tokens than this in use at once only means that a rule's text is sent again sooner.
_MAX_LEDGERS = 512
# These belong to the caller's own tasks. Runs and outside sources are the machine's, and must be granted.
_OWN = ("stage:", "report:")


@dataclass(frozen=True)
class Grant:
    ledger: Ledger = field(default_factory=Ledger)
    user: str = ""
    """Empty on standard input and output."""
    scopes: tuple[tuple[str, Scope], ...] = ()
    """The configured scopes that confine it, each as it was pinned."""
    allow: tuple[str, ...] = ()
    worker_token: str | None = None
    """As `Caller.worker_token`."""
    remote: bool = False


class Bearers:
    """Turns bearer tokens into grants. Nothing is cached, so a token that is revoked ends in every process at once."""

    def __init__(self, root: Path) -> None:
        self.store = Store(root)
        self._ledgers = Ledgers(_MAX_LEDGERS)

    def grant(self, secret: str) -> Grant:
        if secret.startswith(WORKER_PREFIX):
            worker, task = live_worker(self.store, secret)
            return Grant(user=task.owner, allow=tuple(worker.scope["outside"]), worker_token=secret, remote=True)
        return self._of_user(secret, live_token(token_with(self.store, secret)))

    def _of_user(self, secret: str, token: UserToken) -> Grant:
        scopes = ((token.scope, thawed(token.pinned)),) if token.pinned else ()
        return Grant(self._ledgers.of(hash_of(secret)), token.name, scopes, token.allow, remote=True)


def caller_for(grant: Grant, workspace: Workspace, client: str) -> Caller:
    scope = Scope(remote=grant.remote)
    for name, pinned in grant.scopes:
        scope = held_to(workspace.domains, name, pinned).within(scope)
    if scope.confined or scope.remote:
        scope = replace(scope, outside=(*_OWN, *grant.allow))
    footer = _revision(workspace) if grant.remote else ""
    return Caller(scope, grant.user, client, worker_token=grant.worker_token, footer=footer)


def without_paths(error: WaypostError, root: Path) -> WaypostError:
    """A failure as a remote caller may see it. Only a fault of the machine names one of its paths."""
    if error.code == "unavailable":
        folders = sorted(map(str, (root, data_dir(), cache_dir(), Path.home())), key=len, reverse=True)
        paths = re.compile("|".join(re.escape(each) for each in folders if len(each) > 1))
        error.message = paths.sub("…", error.message)
        error.candidates = tuple(paths.sub("…", each) for each in error.candidates)
        error.fields = {}
    return error


def _revision(workspace: Workspace) -> str:
    commit = workspace.repos.main.git.head().commit
    return f"Server's checkout: {commit[:SHORT_VERSION] or 'no commit'}"
