"""Set Waypost up in the clients on this machine, or in one, for the repository or for yourself."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from waypost.cli.install.clients import client_names, setup_for
from waypost.cli.output import emit, status_line
from waypost.model.errors import Invalid, Unavailable

if TYPE_CHECKING:
    from waypost.cli.install.edits import FilePlan
    from waypost.cli.install.setup import Setup, Target

DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}
STOPPABLE = ("claude-code", "codex", "gemini")


def configure(parser: argparse.ArgumentParser) -> None:
    client_help = "one of: %(choices)s (default: those found on this machine)"
    parser.add_argument("client", nargs="?", choices=client_names(), metavar="CLIENT", help=client_help)
    parser.add_argument("--user", action="store_true", help="change your own settings, for every repository")
    hooks = parser.add_mutually_exclusive_group()
    stop_help = "for claude-code, codex and gemini: hold back a claim of completion that no check bears out"
    hooks.add_argument("--stop-hook", action="store_true", help=stop_help)
    hooks.add_argument("--no-hooks", action="store_true", help="leave out the hooks that watch a conversation")
    parser.add_argument("--no-instructions", action="store_true", help="leave instruction files and skills alone")
    parser.add_argument("--remove", action="store_true", help="take Waypost out of the settings")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.add_argument("--yes", action="store_true", help="with no CLIENT, do not ask before writing")


def run(args: argparse.Namespace) -> int:
    from waypost.cli.install.choice import to_remove, to_write
    from waypost.cli.install.edits import plan
    from waypost.cli.install.setup import Target

    if args.stop_hook and args.client and args.client not in STOPPABLE:
        raise Invalid(f"--stop-hook is only for {', '.join(STOPPABLE)}. Run this again without it.")
    target = Target(args.user, args.root, args.stop_hook, hooks=not args.no_hooks)
    chosen, by_name = ({args.client: setup_for(args.client, target)}, []) if args.client else _find(target, args.remove)
    if args.remove:
        plans = plan(to_remove(chosen, target, instructions=not args.no_instructions), remove=True)
    else:
        plans = plan(to_write(chosen, instructions=not args.no_instructions), remove=False)
        # A file of hooks that was not wanted, and is not there, is no news.
        plans = [each for each in plans if each.action != "keep" or each.file.content is not None]
    if args.remove and not args.client:
        plans = [each for each in plans if each.action != "keep"]
    if not args.client and not _agreed(args, list(chosen), plans):
        print("Nothing was changed.")
        return 1
    if not args.dry_run:
        is_users = all(setup.user for setup in chosen.values())
        for each in plans:
            each.carry_out(Path.home() if is_users else target.root, private=is_users)

    lines = [line for each in plans for line in (_headline(each, args), *(f"  {change}" for change in each.changes))]
    if not args.client and not (args.dry_run and plans):
        lines = [f"Files changed: {sum(each.action != 'keep' for each in plans)}."]
    steps = [] if args.remove else _steps(chosen, plans, target)
    again = " --remove" if args.remove else ""
    steps += [f"{name} has only settings of your own: run `waypost install {name}{again}`." for name in by_name]
    lines += ["", "Next:", *(f"- {step}" for step in steps)] if steps else []
    files = [{"path": str(each.file.path), "action": each.action, "changes": each.changes} for each in plans]
    fields = {"dry_run": args.dry_run, "clients": list(chosen), "files": files, "steps": steps}
    if args.client or args.remove or args.dry_run:
        emit(args, "\n".join(lines), fields)
        return 0
    passed, outcome = _check(target)
    lines += ["", f"Round trip {'passed' if passed else 'failed'}: {outcome}"]
    emit(args, "\n".join(lines), fields | {"round_trip": {"passed": passed, "outcome": outcome}})
    return 0 if passed else 1


def _find(target: "Target", remove: bool) -> tuple[dict[str, "Setup"], list[str]]:
    """The clients to change, and the others on this machine, whose files are changed only when they are named."""
    from waypost.cli.install.choice import all_setups, is_on_machine, is_registered

    setups = all_setups(target)
    found = {name: setup for name, setup in setups.items() if (is_registered if remove else is_on_machine)(setup)}
    if remove:
        # A client's hooks may outlast its entry.
        chosen = {name: setup for name, setup in setups.items() if setup.user == target.user}
    else:
        chosen = {name: each for name, each in found.items() if each.user == target.user and not each.names_repository}
    if not chosen:
        cause = f"Found only {', '.join(found)}, which must be named" if found else "Found no client on this machine"
        raise Invalid(f"{cause}. Run `waypost install CLIENT` with one of: {', '.join(found or setups)}.")
    return chosen, [name for name in found if name not in chosen]


def _agreed(args: argparse.Namespace, clients: list[str], plans: list["FilePlan"]) -> bool:
    """Says what will be written and, on a terminal, asks."""
    if args.json:
        return True
    changing = [each for each in plans if each.action != "keep"]
    if not args.remove:
        print(f"Found {', '.join(clients)}.")
    if args.dry_run or not changing:
        return True
    emit(args, "\n".join(f"Will {each.action} {_shown(each)}" for each in changing), {})
    if args.yes or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return True
    try:
        return input("Go on? [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        return False


def _steps(chosen: dict[str, "Setup"], plans: list["FilePlan"], target: "Target") -> list[str]:
    from waypost.cli.install.files import quirks_of
    from waypost.cli.install.sharing import sharing_steps

    steps = []
    for setup in chosen.values():
        own = {edit.path for edit in (*setup.edits, *(setup.guidance.possible() if setup.guidance else ()))}
        for each in (each for each in plans if each.file.path in own):
            remedies = [quirk.value for quirk in setup.cannot_read if quirk in quirks_of(each.file, each.text)]
            steps += [f"The client cannot read {each.file.path} as it is: {remedy}." for remedy in remedies]
        steps += setup.steps
    if not all(setup.user for setup in chosen.values()):
        steps += sharing_steps(target.root, [each.file.path for each in plans if each.action != "delete"])
    return list(dict.fromkeys(steps))


def _check(target: "Target") -> tuple[bool, str]:
    from waypost.cli.install.round_trip import round_trip

    with status_line() as show:
        show("Starting the server…")
        try:
            return True, round_trip(target)
        except Unavailable as error:
            return False, error.message


def _headline(plan: "FilePlan", args: argparse.Namespace) -> str:
    shown = _shown(plan)
    if plan.action == "keep":
        return f"Waypost is not in {shown}" if args.remove else f"Already set up in {shown}"
    return f"Would {plan.action} {shown}" if args.dry_run else f"{DONE[plan.action]} {shown}"


def _shown(plan: "FilePlan") -> str:
    path = plan.file.path
    return f"{path} (a link to {path.resolve()})" if path.is_symlink() else str(path)
