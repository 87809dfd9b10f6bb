"""Print today's text under each locator."""

import argparse

import waypost
from waypost.cli.options import add_budget
from waypost.cli.output import emit, showing_progress
from waypost.model.modes import EXACT_MODES, MODES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locators", nargs="+", metavar="LOCATOR", help="such as src/app.py#name, or MODE:TEXT")
    add_budget(parser)


def run(args: argparse.Namespace) -> int:
    with waypost.Workspace(args.root) as workspace, showing_progress():
        # A command has no later call that a background build could serve.
        if any(each.partition(":")[0] in set(MODES) - set(EXACT_MODES) for each in args.locators):
            workspace.index()
        result = workspace.read(args.locators, budget=args.budget)
    emit(args, result.text, result.fields())
    return 1 if result.errors else 0
