"""Prints a command's result, its failure, or its progress."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from waypost.model.errors import WaypostError
from waypost.model.lazy_patterns import lazy_pattern

_ERROR = 2
_CONTROL = lazy_pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def emit(args: argparse.Namespace, text: str, fields: Mapping[str, object]) -> None:
    if args.json:
        print(json.dumps(fields, indent=2))
    elif sys.stdout.isatty():
        # A terminal would obey the escape sequences in a repository's text.
        print(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], text))
    else:
        print(text)


def fail(args: argparse.Namespace, error: WaypostError) -> int:
    # Here and below: a command that a server answers would spend longer on these imports than on its work.
    from waypost.render.failure import failure_fields, failure_text

    return report_failure(args, failure_text(error), failure_fields(error))


def report_failure(args: argparse.Namespace, text: str, fields: Mapping[str, object]) -> int:
    if args.json:
        emit(args, "", fields)
    print(text, file=sys.stderr)
    return _ERROR


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Gives a function that, on a terminal, rewrites one line on stderr. The line is wiped at the end."""
    width = 0

    def show(line: str) -> None:
        nonlocal width
        if sys.stderr.isatty():
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def indexing(done: int, total: int) -> str:
    return f"Indexing: {done:,} of {total:,} files"


@contextmanager
def showing_progress() -> Iterator[Callable[[str], None]]:
    """A status line that counts the files as they are indexed."""
    from waypost.model.call import Control, controlled

    with status_line() as show, controlled(Control(progress=lambda done, total: show(indexing(done, total)))):
        yield show
