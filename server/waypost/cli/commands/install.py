"""Register Waypost with a client, in the repository's settings or in your own."""

import argparse
import shutil
import sys
from pathlib import Path

from waypost.cli.install.clients import client_names, setup_for
from waypost.cli.output import emit
from waypost.model.errors import Invalid

DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}
STOPPABLE = ("claude-code", "codex", "gemini")
PATH_REMEDY = "Install it with pipx or `uv tool`, or run this again with --user, which needs no PATH."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=client_names(), metavar="CLIENT", help="one of: %(choices)s")
    parser.add_argument("--user", action="store_true", help="change your own settings, for every repository")
    hooks = parser.add_mutually_exclusive_group()
    stop_help = "for claude-code, codex and gemini: hold back a claim of completion that no check bears out"
    hooks.add_argument("--stop-hook", action="store_true", help=stop_help)
    hooks.add_argument("--no-hooks", action="store_true", help="leave out the hooks that watch a conversation")
    parser.add_argument("--remove", action="store_true", help="take Waypost out of the settings")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


def run(args: argparse.Namespace) -> int:
    from waypost.cli.install.edits import plan
    from waypost.cli.install.files import quirks_of
    from waypost.cli.install.setup import Target

    if args.stop_hook and args.client not in STOPPABLE:
        raise Invalid(f"--stop-hook is only for {', '.join(STOPPABLE)}. Run this again without it.")
    setup = setup_for(args.client, Target(args.user, args.root, args.stop_hook, hooks=not args.no_hooks))
    plans = plan(setup.edits, remove=args.remove)
    # A file of hooks that was not wanted, and is not there, is no news.
    plans = [each for each in plans if args.remove or each.action != "keep" or each.file.content is not None]
    lines = []
    for each in plans:
        if not args.dry_run:
            each.carry_out(private=setup.user)
        lines.append(_headline(each.action, each.file.path, args))
        lines += [f"  {change}" for change in each.changes]

    steps = []
    if not args.remove:
        for each in plans:
            remedies = [quirk.value for quirk in setup.cannot_read if quirk in quirks_of(each.file, each.text)]
            steps += [f"The client cannot read {each.file.path} as it is: {remedy}." for remedy in remedies]
        steps += setup.steps if setup.user else [*setup.steps, *_path_steps()]
    lines += ["", "Next:", *(f"- {step}" for step in steps)] if steps else []
    files = [{"path": str(each.file.path), "action": each.action, "changes": each.changes} for each in plans]
    emit(args, "\n".join(lines), {"dry_run": args.dry_run, "files": files, "steps": steps})
    return 0


def _headline(action: str, path: Path, args: argparse.Namespace) -> str:
    shown = f"{path} (a link to {path.resolve()})" if path.is_symlink() else str(path)
    if action == "keep":
        return f"Waypost is not in {shown}" if args.remove else f"Already set up in {shown}"
    return f"Would {action} {shown}" if args.dry_run else f"{DONE[action]} {shown}"


def _path_steps() -> list[str]:
    """A project's file names the bare command, so the client must find that on its PATH."""
    steps = ["Commit the change, so that everyone who has `waypost` on PATH gets the server."]
    found = shutil.which("waypost")
    if found is None:
        steps.append(f"`waypost` is not on your PATH, so the client cannot start it yet. {PATH_REMEDY}")
    elif sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix):
        steps.append(f"The client finds `waypost` only while this virtual environment is active. {PATH_REMEDY}")
    return steps
