"""The options that several commands take."""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message quotes what was misplaced, which may be a store's URL with its password."""
        super().error(re.sub(r"(?<=://).*@|(?<=password=)[^&\s]*", "…", message))


def add_common_options(parser: argparse.ArgumentParser) -> None:
    """They may stand before the command or after it, so no level has a default that would undo another's value."""
    root_help = "the folder to serve (default: $WAYPOST_ROOT, else the repository around the working folder)"
    parser.add_argument("--root", type=Path, metavar="DIR", default=argparse.SUPPRESS, help=root_help)
    parser.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help="print the result fields as JSON"
    )


def add_budget(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--budget", type=int, metavar="TOKENS", help="for the whole reply: 200 to 10000 (default 2000)")


def add_actions(parser: argparse.ArgumentParser, summaries: Mapping[str, str]) -> dict[str, argparse.ArgumentParser]:
    """A parser for each of a command's actions. The name of the chosen one is `action`, by default `list`."""
    parser.set_defaults(action="list")
    subparsers = parser.add_subparsers(title="actions", metavar="ACTION")
    actions = {name: subparsers.add_parser(name, help=text, description=text) for name, text in summaries.items()}
    for name, action in actions.items():
        action.set_defaults(action=name)
        add_common_options(action)
    return actions
