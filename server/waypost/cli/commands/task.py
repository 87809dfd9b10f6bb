"""List, show, export or remove tasks, answer their questions, or let one read on."""

import argparse
import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

import waypost
from waypost.cli.options import add_actions
from waypost.cli.output import emit
from waypost.model.errors import Invalid

if TYPE_CHECKING:
    from waypost.tasks.case import Case
    from waypost.workspace import Workspace

_ACTIONS = {
    "list": "open tasks, the latest first",
    "show": "a task's working note, and what it lacks",
    "answer": "settle a question that waits for you",
    "extend": "let a task that was stopped read on",
    "export": "a task's journal, sealed stages, runs and trace, as JSON",
    "remove": "delete a task with its journal and trace",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(all=False)
    actions = add_actions(parser, _ACTIONS)
    actions["list"].add_argument("--all", action="store_true", help="ended tasks too")
    for name in ("show", "extend", "export"):
        actions[name].add_argument("task", nargs="?", default="last", metavar="TASK", help="its id (default: last)")
    for name in ("answer", "remove"):
        actions[name].add_argument("task", metavar="TASK", help="its id, or last")
    words = "your answer; where several questions are open, the question's id comes first"
    actions["answer"].add_argument("words", nargs="+", metavar="[ID] TEXT", help=words)


def run(args: argparse.Namespace) -> int:
    with waypost.Workspace(args.root) as workspace:
        if args.action == "list":
            _list(args, workspace)
        else:
            case = workspace.tasks.case(workspace.tasks.identify(args.task, workspace.caller))
            acts = {"show": _show, "answer": _answer, "extend": _extend, "export": _export, "remove": _remove}
            acts[args.action](args, workspace, case)
    return 0


def _list(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.tasks.export import summary
    from waypost.tasks.tables.tasks import tasks_of
    from waypost.tasks.working_note import short_goal

    tasks = tasks_of(workspace.tasks.store, workspace.caller.user, only_open=not args.all)
    rows = [
        f"{task.id}  {task.stage_name if task.status == 'open' else task.status:9}  "
        f"{datetime.fromtimestamp(task.updated_at):%Y-%m-%d %H:%M}  {short_goal(task)}"
        for task in tasks
    ]
    nothing = "There are no tasks." if args.all else "No task is open. --all lists those that have ended."
    emit(args, "\n".join(rows) or nothing, {"tasks": [summary(task) for task in tasks]})


def _show(args: argparse.Namespace, _: "Workspace", case: "Case") -> None:
    from waypost.tasks.assessment import assess
    from waypost.tasks.export import summary
    from waypost.tasks.verdicts import gap_line
    from waypost.tasks.working_note import brief, entries, heading

    gaps = assess(case).gaps if case.task.status == "open" else ()
    stale = {gap.id for gap in gaps if gap.sort == "stale"}
    rows = [
        heading(case.task),
        *(each.text for each in (*brief(case.task, case.journal.acceptance), *entries(case, stale))),
    ]
    rows += ["Missing:"] * bool(gaps)
    rows += [f"- {gap.id} waits for you: {gap.question}" if gap.question else gap_line(gap) for gap in gaps]
    missing = [{"id": gap.id, "text": gap.text, "locators": gap.locators} for gap in gaps]
    notes = [asdict(note) for note in case.journal.live.values()]
    emit(args, "\n".join(rows), summary(case.task) | {"notes": notes, "missing": missing})


def _answer(args: argparse.Namespace, workspace: "Workspace", case: "Case") -> None:
    from waypost.tasks.conditions import questions

    first, *rest = args.words
    asked = [gap.id for gap in questions(case)]
    named = bool(rest) and (first in asked or first in case.journal.notes or first.startswith("risk:"))
    if not named and len(asked) != 1:
        advice = f"Put one of these before your answer: {', '.join(asked)}." if asked else "Nothing waits for you."
        raise Invalid(f"Task {case.task.id} has {len(asked)} open questions. {advice}")
    _record(args, workspace, case, first if named else asked[0], " ".join(rest if named else args.words))


def _extend(args: argparse.Namespace, workspace: "Workspace", case: "Case") -> None:
    from waypost.tasks.admission import EXTEND

    _record(args, workspace, case, EXTEND, "Read on.")


def _record(args: argparse.Namespace, workspace: "Workspace", case: "Case", item: str, text: str) -> None:
    from waypost.tasks.records import Draft

    result = workspace.tasks.record(
        workspace.caller, case.task.id, [Draft("answer", text, settles=(item,))], "command line"
    )
    emit(args, f"Recorded as {result.ids[0]}. Tell the agent to go on with task {case.task.id}.", result.fields())


def _export(_: argparse.Namespace, __: "Workspace", case: "Case") -> None:
    from waypost.tasks.export import export

    print(json.dumps(export(case), indent=2))


def _remove(args: argparse.Namespace, workspace: "Workspace", case: "Case") -> None:
    workspace.tasks.remove(case.actor)
    emit(args, f"Removed task {case.task.id}.", {"task": case.task.id})
