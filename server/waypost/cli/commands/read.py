"""Print today's text under each locator."""

import argparse

from waypost.cli.options import add_budget
from waypost.cli.reading import run_reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("locators", nargs="+", metavar="LOCATOR", help="such as src/app.py#name, or MODE:TEXT")
    add_budget(parser)


def run(args: argparse.Namespace) -> int:
    return run_reading(args, "read", locators=args.locators, budget=args.budget)
