"""Answer a client's hook: watch the conversation, restore it after compaction, or hold back an unverified "done"."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("event", choices=("watch", "compact", "stop"), help="the hook's JSON comes on standard input")


def run(args: argparse.Namespace) -> int:
    from waypost.cli.hooks import run_hook

    return run_hook(args.event, args.root)
