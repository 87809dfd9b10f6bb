"""List, show, export or remove tasks, answer their questions, or let one read on."""

import argparse
import json
from datetime import datetime
from typing import TYPE_CHECKING

import waypost
from waypost.cli.options import add_actions
from waypost.cli.output import emit

if TYPE_CHECKING:
    from waypost.workspace import Workspace

_ACTIONS = {
    "list": "open tasks, the latest first",
    "show": "a task's working note, and what it lacks",
    "answer": "settle a question that waits for you",
    "extend": "let a task that was stopped read on",
    "waivers": "the failing tests that you have accepted for this repository",
    "export": "a task's journal, sealed stages, runs and trace, as JSON",
    "remove": "delete a task with its journal and trace",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(all=False)
    actions = add_actions(parser, _ACTIONS)
    actions["list"].add_argument("--all", action="store_true", help="ended tasks too")
    actions["waivers"].add_argument("--forget", nargs="+", default=(), metavar="TEST", help="take your yes back")
    for name in ("show", "extend", "export"):
        actions[name].add_argument("task", nargs="?", default="last", metavar="TASK", help="its id (default: last)")
    for name in ("answer", "remove"):
        actions[name].add_argument("task", metavar="TASK", help="its id, or last")
    words = "your answer; where several questions are open, the question's id comes first"
    actions["answer"].add_argument("words", nargs="+", metavar="[ID] TEXT", help=words)


def run(args: argparse.Namespace) -> int:
    with waypost.Workspace(args.root) as workspace:
        {"list": _list, "waivers": _waivers}.get(args.action, _act)(args, workspace)
    return 0


def _list(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.manage import list_tasks, summary
    from waypost.tasks.working_note import short_goal

    tasks = list_tasks(workspace.store, workspace.caller, only_open=not args.all)
    rows = [
        f"{task.id}  {task.stage_name if task.status == 'open' else task.status:9}  "
        f"{datetime.fromtimestamp(task.updated_at):%Y-%m-%d %H:%M}  {short_goal(task)}"
        for task in tasks
    ]
    nothing = "There are no tasks." if args.all else "No task is open. --all lists those that have ended."
    emit(args, "\n".join(rows) or nothing, {"tasks": [summary(task) for task in tasks]})


def _waivers(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.manage import waivers_for

    found = waivers_for(workspace.store, workspace.caller, args.forget)
    rows = [f"{datetime.fromtimestamp(each.at):%Y-%m-%d}  {each.task}  by {each.via}  {each.test}" for each in found]
    emit(args, "\n".join(rows) or "No test is waived.", {"waivers": [vars(each) for each in found]})


def _act(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.identify import identify
    from waypost.calls.manage import answer_task, delete_task, export_task, extend_task, show_task

    store = workspace.store
    reader, task = identify(store, workspace.reader(), args.task, judging=args.action not in ("export", "remove"))
    if args.action == "show":
        emit(args, *show_task(reader, task))
    elif args.action == "export":
        print(json.dumps(export_task(task), indent=2))
    elif args.action == "remove":
        delete_task(store, reader, task)
        emit(args, f"Removed task {task.id}.", {"task": task.id})
    else:
        result = (
            answer_task(store, reader, task, args.words)
            if args.action == "answer"
            else extend_task(store, reader, task)
        )
        emit(args, f"Recorded as {result.ids[0]}. Tell the agent to go on with task {task.id}.", result.fields())
