"""Show what a task or conversation changed and ran, what the agent was shown, and advice for the config."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import waypost
from waypost.cli.output import emit
from waypost.model.errors import Invalid, NotFound

if TYPE_CHECKING:
    from waypost.watch.summary import Record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="its id, or last (default: across your latest tasks)")
    parser.add_argument(
        "--conversation", nargs="?", const="", metavar="ID", help="a watched conversation instead (default: the latest)"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--html", type=Path, metavar="FILE", help="write one self-contained page")
    form.add_argument("--markdown", action="store_true", help="a summary for a pull request (default TASK: last)")
    parser.add_argument(
        "--finding",
        action="extend",
        nargs="*",
        metavar="PATH:LINE",
        help="the places that a review of TASK found fault with; they are kept, in place of any given before",
    )


def run(args: argparse.Namespace) -> int:
    from waypost.calls.manage import conversation_record, report_on
    from waypost.metrics.markdown import as_markdown
    from waypost.metrics.report import TaskReport
    from waypost.metrics.text import as_text

    if args.finding is not None and args.task is None:
        raise Invalid("A finding belongs to one task. Write: waypost report TASK --finding PATH:LINE")
    if args.conversation is not None and (args.task or args.html):
        raise Invalid("--conversation takes neither a task nor --html. Give it alone, or with --markdown or --json.")
    wanted = args.task or ("last" if args.markdown else None)
    with waypost.Workspace(args.root) as workspace:
        if args.conversation is not None:
            return _conversation(args, conversation_record(workspace.reader(), args.conversation))
        try:
            report = report_on(workspace.store, workspace.reader(), wanted, args.finding)
        except NotFound as error:
            # What is no task may be a conversation, and where no task was started the latest one is meant.
            if args.html or args.finding is not None:
                raise
            try:
                record = conversation_record(workspace.reader(), "" if wanted in (None, "last") else args.task)
            except NotFound:
                raise error from None
            return _conversation(args, record)
    if args.html:
        from waypost.metrics.page import as_html

        _write(args.html, as_html(report))
        text = f"Wrote {args.html}."
    else:
        text = as_markdown(report) if args.markdown and isinstance(report, TaskReport) else as_text(report)
    emit(args, text, asdict(report))
    return 0


def _conversation(args: argparse.Namespace, record: "Record") -> int:
    from waypost.render.fence import fence
    from waypost.watch.summary import summary

    text = summary(record, markdown=args.markdown)
    emit(args, text if args.markdown else fence(text, "unverified report"), asdict(record))
    return 0


def _write(file: Path, page: str) -> None:
    try:
        file.write_bytes(page.encode("utf-8", "replace"))
    except OSError as error:
        raise Invalid(f"The page cannot be written ({error.strerror}). Pass a file in a folder that exists.") from None
