"""Find code by words, a name, a pasted issue, exact text, a pattern, or who calls what."""

import argparse
import sys

from waypost.cli.options import add_budget
from waypost.cli.reading import run_reading
from waypost.model.encoding import decode
from waypost.model.modes import MAX_QUERY_LENGTH, MODES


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
    options = {name: getattr(args, name) for name in ("also", "domain", "mode", "limit", "budget")}
    return run_reading(args, "search", explain=args.explain, query=query, **options)
