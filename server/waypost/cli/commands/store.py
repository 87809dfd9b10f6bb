"""Copy the store of tasks, notes, tokens, workers and memory to another database."""

import argparse

from waypost.cli.options import add_common_options
from waypost.cli.output import emit
from waypost.model.text import plural

_COUNTED = ("tasks", "notes", "workers", "tokens", "runs")


def configure(parser: argparse.ArgumentParser) -> None:
    summary = "copy a store whole into an empty one, and leave it as it is"
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    copy = actions.add_parser("copy", help=summary, description=summary)
    source_help = "a postgresql:// URL, the path of a SQLite file, or local for the root's own store"
    copy.add_argument("source", metavar="FROM", help=source_help)
    copy.add_argument("target", metavar="TO", help="the same")
    add_common_options(copy)


def run(args: argparse.Namespace) -> int:
    from waypost.access.paths import find_root
    from waypost.calls.copy_store import copy_between

    counts = copy_between(find_root(args.root), args.source, args.target)
    named = ", ".join(plural(counts[name], name.removesuffix("s")) for name in _COUNTED)
    emit(args, f"Copied {plural(sum(counts.values()), 'row')}: {named}, with all memory and traces.", {"rows": counts})
    return 0
