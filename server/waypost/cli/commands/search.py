"""Find code by words, a name, a pasted issue, exact text, a pattern, or who calls what."""

import argparse
import sys

import waypost
from waypost.cli.options import add_budget
from waypost.cli.output import emit, showing_progress
from waypost.model.encoding import decode
from waypost.model.modes import EXACT_MODES, MAX_QUERY_LENGTH, MODES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="- reads it from standard input")
    parser.add_argument(
        "--also", action="append", default=[], metavar="ITEM", help="more words, MODE:TEXT or a locator; repeatable"
    )
    parser.add_argument("--mode", choices=MODES, default="ranked", metavar="MODE", help="%(choices)s (default ranked)")
    parser.add_argument("--domain", help="domains, folders or globs, with commas between them and ! to exclude")
    parser.add_argument("--limit", type=int, metavar="N", help="the most hits: 1 to 500")
    add_budget(parser)
    parser.add_argument("--explain", action="store_true", help="show the parts of each hit's score")


def run(args: argparse.Namespace) -> int:
    query = decode(sys.stdin.buffer.read(4 * MAX_QUERY_LENGTH + 8))[0] if args.query == ["-"] else " ".join(args.query)
    with waypost.Workspace(args.root) as workspace, showing_progress():
        # A command has no later call that a background build could serve, so it waits for the whole index.
        if args.mode not in EXACT_MODES or args.also:
            workspace.index()
        result = workspace.search(
            query, also=args.also, domain=args.domain, mode=args.mode, limit=args.limit, budget=args.budget
        )
    explained = [
        f"{hit.score:7.2f} {hit.locator}: {', '.join(f'{name} {value:+.2f}' for name, value in hit.parts.items())}"
        for hit in result.hits
        if args.explain and hit.score is not None
    ]
    emit(args, "\n".join((result.text, *explained)), result.fields())
    return 1 if result.errors else 0
