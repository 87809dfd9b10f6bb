"""Create, list or revoke the tokens of a team server's users, and of workers."""

import argparse
import sys
from datetime import datetime
from typing import TYPE_CHECKING

import waypost
from waypost.cli.options import add_actions
from waypost.cli.output import emit

if TYPE_CHECKING:
    from waypost.workspace import Workspace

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
    with waypost.Workspace(args.root) as workspace:
        {"create": _create, "list": _list, "revoke": _revoke}[args.action](args, workspace)
    return 0


def _create(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.workers.tokens import issue

    pinned = None
    if args.scope is not None:
        from waypost.workers.scopes import frozen

        scope = workspace.domains.named_scope(args.scope)
        if not any(repo.index.snapshot().select(scope) for repo in workspace.repos.all()):
            print("That scope matches no file today. Check it with: waypost doctor", file=sys.stderr)
        pinned = frozen(scope)
    secret = issue(workspace.store, args.name, args.scope or "", pinned, args.allow, args.days)
    emit(args, secret, {"name": args.name, "scope": args.scope, "token": secret})


def _list(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.workers.tokens import tokens_in_use

    users, workers = tokens_in_use(workspace.store)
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


def _revoke(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.workers.tokens import revoke

    names = revoke(workspace.store, args.name.strip())
    emit(args, f"Revoked: {', '.join(names)}", {"revoked": names})


def _date(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="minutes")
