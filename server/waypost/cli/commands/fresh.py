"""Say whether versioned locators still hold. Exits with 1 if any does not."""

import argparse

from waypost.cli.reading import run_reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "locators", nargs="+", metavar="LOCATOR", help="with its @version, as read or search printed it"
    )


def run(args: argparse.Namespace) -> int:
    return run_reading(args, "fresh", locators=args.locators)
