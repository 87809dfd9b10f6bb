"""Create, list or revoke the tokens of a team server's users, and of workers."""

import argparse
import sys
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING

import waypost
from waypost.access.paths import find_root
from waypost.cli.options import add_actions
from waypost.cli.output import emit

if TYPE_CHECKING:
    from waypost.tasks.store import Store

_ACTIONS = {
    "create": "print a new bearer token; it is shown this once",
    "list": "the users' tokens, and those of workers that are live",
    "revoke": "end a token at once, with those of the workers under it",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = add_actions(parser, _ACTIONS)
    create = actions["create"]
    create.add_argument("name", metavar="NAME", help="the user, whose tasks and memory are their own")
    create.add_argument("--scope", metavar="NAME", help="confine it to this scope from waypost.yaml")
    allow_help = "let it read these with the server's credentials, as in jira:, github:OWNER/REPO or run:; repeatable"
    create.add_argument("--allow", action="append", default=[], metavar="LOCATOR", help=allow_help)
    create.add_argument("--days", type=float, default=90, metavar="N", help="until it expires (default: %(default)s)")
    actions["revoke"].add_argument("name", metavar="NAME", help="a user's name, a worker's id, or the token itself")


def run(args: argparse.Namespace) -> int:
    from waypost.tasks.store import Store

    with closing(Store(find_root(args.root))) as store:
        {"create": _create, "list": _list, "revoke": _revoke}[args.action](args, store)
    return 0


def _create(args: argparse.Namespace, store: "Store") -> None:
    from waypost.tasks.workers.tokens import issue

    pinned = None
    if args.scope is not None:
        from waypost.tasks.workers.scopes import frozen

        with waypost.Workspace(args.root) as workspace:
            scope = workspace.domains.named_scope(args.scope)
            if not any(repo.index.snapshot().select(scope) for repo in workspace.repos.all()):
                print("That scope matches no file today. Check it with: waypost doctor", file=sys.stderr)
        pinned = frozen(scope)
    secret = issue(store, args.name, args.scope or "", pinned, args.allow, args.days)
    emit(args, secret, {"name": args.name, "scope": args.scope, "token": secret})


def _list(args: argparse.Namespace, store: "Store") -> None:
    from waypost.tasks.tables.tasks import tasks_of
    from waypost.tasks.tables.tokens import all_tokens
    from waypost.tasks.tables.workers import workers_of

    users = all_tokens(store)
    workers = [each for task in tasks_of(store, None, only_open=True) for each in workers_of(store, task.id)]
    workers = [each for each in workers if not each.ended]
    rows = [
        f"{each.name}  {f'scope {each.scope}' if each.scope else 'all paths'}{''.join(f', {a}' for a in each.allow)}  "
        f"{'expired' if each.expired else 'expires'} {_date(each.expires_at)}"
        for each in users
    ]
    rows += [f"{each.id}  worker in task {each.task}  expires {_date(each.expires_at)}" for each in workers]
    fields = {
        "tokens": [
            {"name": each.name, "scope": each.scope or None, "allow": each.allow, "expires": _date(each.expires_at)}
            for each in users
        ],
        "workers": [{"id": each.id, "task": each.task, "expires": _date(each.expires_at)} for each in workers],
    }
    emit(args, "\n".join(rows) or "There are no tokens. Make one with: waypost token create NAME", fields)


def _revoke(args: argparse.Namespace, store: "Store") -> None:
    from waypost.tasks.workers.tokens import revoke

    names = revoke(store, args.name.strip())
    emit(args, f"Revoked: {', '.join(names)}", {"revoked": names})


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="minutes")
