"""Print today's text under each locator."""

import argparse

import waypost
from waypost.cli.options import add_budget
from waypost.cli.output import emit, showing_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locators", nargs="+", metavar="LOCATOR", help="such as src/app.py#name, or git:diff")
    add_budget(parser)


def run(args: argparse.Namespace) -> int:
    with waypost.Workspace(args.root) as workspace, showing_progress():
        result = workspace.read(args.locators, budget=args.budget)
    emit(args, result.text, result.fields())
    return 1 if result.errors else 0
