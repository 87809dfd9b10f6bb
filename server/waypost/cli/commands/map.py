"""Print the repository's map, or a folder's."""

import argparse

from waypost.cli.reading import run_reading


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="FOLDER", help="relative to the root")


def run(args: argparse.Namespace) -> int:
    return run_reading(args, "read", locators=[args.folder])
