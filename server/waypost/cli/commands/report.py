"""Show what an agent was shown and why, with seven measures and advice for the config."""

import argparse
from dataclasses import asdict
from pathlib import Path

import waypost
from waypost.cli.output import emit
from waypost.model.errors import Invalid


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="its id, or last (default: across your latest tasks)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write one self-contained page")
    parser.add_argument(
        "--finding",
        action="extend",
        nargs="*",
        metavar="PATH:LINE",
        help="the places that a review of TASK found fault with; they are kept, in place of any given before",
    )


def run(args: argparse.Namespace) -> int:
    from waypost.calls.manage import report_on
    from waypost.metrics.text import as_text

    if args.finding is not None and args.task is None:
        raise Invalid("A finding belongs to one task. Write: waypost report TASK --finding PATH:LINE")
    with waypost.Workspace(args.root) as workspace:
        report = report_on(workspace.store, workspace.reader(), args.task, args.finding)
    if args.html:
        from waypost.metrics.page import as_html

        _write(args.html, as_html(report))
    emit(args, f"Wrote {args.html}." if args.html else as_text(report), asdict(report))
    return 0


def _write(file: Path, page: str) -> None:
    try:
        file.write_bytes(page.encode("utf-8", "replace"))
    except OSError as error:
        raise Invalid(f"The page cannot be written ({error.strerror}). Pass a file in a folder that exists.") from None
