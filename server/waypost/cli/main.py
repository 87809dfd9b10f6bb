"""Parses the command line, runs one command, and turns its failure into an exit status."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import waypost

# `hook watch` runs around each of an agent's tools. What the other commands need would cost it more than its work.
if TYPE_CHECKING:
    import argparse

_INTERRUPTED = 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(argv: Sequence[str] | None = None) -> int:
    # Nothing here multiplies large matrices, and idle BLAS threads cost time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At exit Python would look for garbage among all that was imported, which takes a fifth of a short command's time.
    atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments == ["hook", "watch"]:
        from waypost.cli.hooks import run_hook

        return run_hook("watch")
    if argv is not None or not _reading_command(arguments):
        return _run_command(arguments)
    # The process is this one call's. To look for garbage, or to free each object at the end, would only delay it.
    gc.disable()
    status = _run_command(arguments)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


def _run_command(argv: Sequence[str]) -> int:
    from waypost.cli.output import fail
    from waypost.index.builder.allocator import collect_seldom
    from waypost.model.errors import Unavailable, WaypostError

    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    args = build_parser(_reading_command(argv)).parse_args(argv)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except WaypostError as error:
        return fail(args, error)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has all that it wanted.
        _drop_output()
        return 0
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        _drop_output()
        return fail(args, Unavailable(f"Writing failed ({error.strerror}). Free some space, and try again."))
    return status


def _drop_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _reading_command(argv: Sequence[str]) -> str:
    """The command, if it is one that a server may answer. Its parser alone is then worth building."""
    while argv and argv[0] in ("--json", "--root"):
        argv = argv[2:] if argv[0] == "--root" else argv[1:]
    return argv[0] if argv and argv[0] in ("search", "read", "map", "fresh") else ""


def build_parser(only: str = "") -> "argparse.ArgumentParser":
    from waypost.cli import commands
    from waypost.cli.options import Parser, add_common_options

    parser = Parser(
        prog="waypost",
        description="Progressive context for coding agents: a small map, then version-bound evidence just in time.",
        epilog="Exit status: 0 fine, 1 a negative answer, 2 an error.",
    )
    parser.add_argument("--version", action="version", version=f"waypost {waypost.__version__}")
    add_common_options(parser)
    parser.set_defaults(root=None, json=False)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [only] if only else _command_names():
        module = import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        add_common_options(command)
        command.set_defaults(run=module.run)
    return parser


def _command_names() -> list[str]:
    import pkgutil

    from waypost.cli import commands

    return [found.name for found in pkgutil.iter_modules(commands.__path__)]
