"""List, show, forget or export what ended tasks have taught, or draft a procedure from one."""

import argparse
import json
from typing import TYPE_CHECKING, Any

import waypost
from waypost.cli.options import add_actions
from waypost.cli.output import emit
from waypost.model.errors import Invalid, NotFound
from waypost.model.text import clip, plural
from waypost.render.fence import fence

if TYPE_CHECKING:
    from waypost.tasks.memory.standing import Standing
    from waypost.workspace import Workspace

_ACTIONS = {
    "list": "memories, the latest first",
    "show": "one memory, with its code as it was",
    "forget": "delete memories for good",
    "export": "every memory, with its code as it was, as JSON",
    "draft": "a done task's steps, as a Markdown procedure to edit and commit",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(all=False)
    actions = add_actions(parser, _ACTIONS)
    actions["list"].add_argument("--all", action="store_true", help="retired ones too")
    actions["show"].add_argument("memory", metavar="ID", help="its id or locator")
    actions["forget"].add_argument("memories", nargs="*", metavar="ID", help="their ids or locators")
    actions["forget"].add_argument("--all", action="store_true", help="all of yours in this repository")
    task_help = "its id (default: the latest that is done)"
    actions["draft"].add_argument("task", nargs="?", default="last", metavar="TASK", help=task_help)


def run(args: argparse.Namespace) -> int:
    with waypost.Workspace(args.root) as workspace:
        workspace.memories.catch_up(workspace.caller)
        acts = {"list": _list, "show": _show, "forget": _forget, "export": _export, "draft": _draft}
        acts[args.action](args, workspace)
    return 0


def _list(args: argparse.Namespace, workspace: "Workspace") -> None:
    everything = workspace.memories.of(workspace.caller, None)
    found = [each for each in everything if args.all or not each.retired]
    rows = [
        f"{each.memory.locator}  {each.memory.kind:9}  {each.day}  {'(retired) ' * each.retired}{_gist(each)}"
        for each in found
    ]
    lines = [fence("\n".join(rows), "unverified") if rows else "Nothing is remembered. A task teaches when it ends."]
    lines += [f"{len(everything) - len(found)} retired. --all lists them."] * (len(found) < len(everything))
    emit(args, "\n".join(lines), {"memories": [_fields(each) for each in found]})


def _show(args: argparse.Namespace, workspace: "Workspace") -> None:
    if not (found := workspace.memories.of(workspace.caller, None, _id(args.memory))):
        raise _no_such_memory()
    standing, texts = found[0], workspace.memories.texts(workspace.caller, found[0])
    retired = " (retired: its code has changed)" * standing.retired
    parts = [fence(standing.text(), f"unverified {standing.memory.locator}{retired}")]
    parts += [fence(text, f"unverified {locator} (as it was)") for locator, text in texts.items()]
    emit(args, "\n".join(parts), _fields(standing) | {"texts": texts})


def _forget(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.tasks.tables.memories import forget, memories_of

    if args.all == bool(args.memories):
        raise Invalid("Pass either the ids of the memories to forget, or --all.")
    store, user = workspace.tasks.store, workspace.caller.user
    known = [each.id for each in memories_of(store, user, None)]
    ids = known if args.all else list(dict.fromkeys(map(_id, args.memories)))
    if not set(ids) <= set(known):
        raise _no_such_memory()
    forget(store, user, None if args.all else ids)
    emit(args, f"Forgot {plural(len(ids), 'memory')}.", {"forgotten": ids})


def _export(_: argparse.Namespace, workspace: "Workspace") -> None:
    memories, caller = workspace.memories, workspace.caller
    rows = [_fields(each) | {"texts": memories.texts(caller, each)} for each in memories.of(caller, None)]
    print(json.dumps({"memories": rows}, indent=2))


def _draft(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.tasks.memory.drafts import draft_procedure
    from waypost.tasks.tables.tasks import tasks_of

    tasks, wanted = workspace.tasks, args.task
    if wanted == "last":
        done = [each.id for each in tasks_of(tasks.store, workspace.caller.user) if each.status == "done"]
        if not done:
            raise NotFound("No task is done yet. waypost task list --all shows how each stands.")
        wanted = done[0]
    case = tasks.case(tasks.identify(wanted, workspace.caller))
    text = draft_procedure(case)
    emit(args, text, {"task": case.task.id, "text": text})


def _id(text: str) -> str:
    return text.strip().removeprefix("memory:").partition("@")[0]


def _gist(standing: "Standing") -> str:
    memory = standing.memory
    return clip(" ".join((memory.goal if memory.kind == "procedure" else memory.lines[0][1]).split()), 120)


def _fields(standing: "Standing") -> dict[str, Any]:
    memory = standing.memory
    return {
        "id": memory.id,
        "locator": memory.locator,
        "kind": memory.kind,
        "trust": "unverified",
        "retired": standing.retired,
        "task": memory.task,
        "goal": memory.goal,
        "scope": memory.audience or "all",
        "at": memory.at,
        "lines": [{"label": label, "text": text} for label, text in memory.lines],
        "evidence": [{"locator": each.locator, "status": each.status, "now": each.now} for each in standing.anchors],
    }


def _no_such_memory() -> NotFound:
    return NotFound("No such memory, and nothing was changed. waypost memory list --all shows their ids.")
