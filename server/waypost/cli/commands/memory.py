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
    from waypost.memory.standing import MemoryStatus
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
    from waypost.memory.extraction import catch_up

    with waypost.Workspace(args.root) as workspace:
        catch_up(workspace.store, workspace.reader())
        acts = {"list": _list, "show": _show, "forget": _forget, "export": _export, "draft": _draft}
        acts[args.action](args, workspace)
    return 0


def _list(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.memory.standing import remembered

    everything = remembered(workspace.store, workspace.reader(), None)
    found = [each for each in everything if args.all or not each.retired]
    rows = [
        f"{each.memory.locator}  {each.memory.kind:9}  {each.day}  {'(retired) ' if each.retired else ''}{_gist(each)}"
        for each in found
    ]
    lines = [fence("\n".join(rows), "unverified") if rows else "Nothing is remembered. A task teaches when it ends."]
    if len(found) < len(everything):
        lines.append(f"{len(everything) - len(found)} retired. --all lists them.")
    emit(args, "\n".join(lines), {"memories": [_fields(each) for each in found]})


def _show(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.manage import no_such_memory
    from waypost.memory.standing import anchor_texts, remembered

    store, reader = workspace.store, workspace.reader()
    if not (found := remembered(store, reader, None, _id(args.memory))):
        raise no_such_memory()
    standing, texts = found[0], anchor_texts(store, reader, found[0])
    retired = " (retired: its code has changed)" if standing.retired else ""
    parts = [fence(standing.text(), f"unverified {standing.memory.locator}{retired}")]
    parts += [fence(text, f"unverified {locator} (as it was)") for locator, text in texts.items()]
    emit(args, "\n".join(parts), _fields(standing) | {"texts": texts})


def _forget(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.manage import forget_memories

    if args.all == bool(args.memories):
        raise Invalid("Pass either the ids of the memories to forget, or --all.")
    asked = None if args.all else list(dict.fromkeys(map(_id, args.memories)))
    ids = forget_memories(workspace.store, workspace.caller, asked)
    emit(args, f"Forgot {plural(len(ids), 'memory')}.", {"forgotten": ids})


def _export(_: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.memory.standing import anchor_texts, remembered

    store, reader = workspace.store, workspace.reader()
    rows = [_fields(each) | {"texts": anchor_texts(store, reader, each)} for each in remembered(store, reader, None)]
    print(json.dumps({"memories": rows}, indent=2))


def _draft(args: argparse.Namespace, workspace: "Workspace") -> None:
    from waypost.calls.identify import identify
    from waypost.calls.manage import list_tasks
    from waypost.memory.drafts import draft_procedure

    wanted = args.task
    if wanted == "last":
        done = [
            each.id for each in list_tasks(workspace.store, workspace.caller, only_open=False) if each.status == "done"
        ]
        if not done:
            raise NotFound("No task is done yet. waypost task list --all shows how each stands.")
        wanted = done[0]
    reader, task = identify(workspace.store, workspace.reader(), wanted)
    text = draft_procedure(reader, task)
    emit(args, text, {"task": task.id, "text": text})


def _id(text: str) -> str:
    return text.strip().removeprefix("memory:").partition("@")[0]


def _gist(standing: "MemoryStatus") -> str:
    memory = standing.memory
    return clip(" ".join((memory.goal if memory.kind == "procedure" else memory.lines[0][1]).split()), 120)


def _fields(standing: "MemoryStatus") -> dict[str, Any]:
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
