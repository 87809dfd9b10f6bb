"""Does the work of a reading command, alike in its own process and in a server that it has reached."""

from collections.abc import Mapping
from typing import Any

from waypost.model.call import one_look
from waypost.model.modes import EXACT_MODES, MODES
from waypost.serve.channel import Message
from waypost.workspace import Workspace


@one_look()
def answer(workspace: Workspace, request: Mapping[str, Any]) -> Message:
    """Returns the command's `text` and exit `status`, and its result `fields` if the request asks for `json`."""
    command, options = request["command"], request["options"]
    # A command has no later call that a background build could serve, so it waits for the whole index.
    if _needs_index(command, options) and any(repo.index.snapshot().pending for repo in workspace.repos.all()):
        workspace.index()
    if command == "fresh":
        checked = workspace.check_freshness(**options)
        return {"text": checked.text, "status": int(not checked.fresh), "fields": request["json"] and checked.fields()}
    result = workspace.search(**options) if command == "search" else workspace.read(**options)
    explained = [
        f"{hit.score:7.2f} {hit.locator}: {', '.join(f'{name} {value:+.2f}' for name, value in hit.parts.items())}"
        for hit in getattr(result, "hits", ())
        if request["explain"] and hit.score is not None
    ]
    text = "\n".join((result.text, *explained))
    return {"text": text, "status": int(bool(result.errors)), "fields": request["json"] and result.fields()}


def names_outside_source(workspace: Workspace, options: Mapping[str, Any]) -> bool:
    """Whether the request reads from an outside source, which goes by the credentials in the command's environment."""
    items = (*options.get("locators", ()), *options.get("also", ()))
    return any(workspace.outside.locate(item.strip()) for item in items)


def _needs_index(command: str, options: Mapping[str, Any]) -> bool:
    if command == "search":
        return options["mode"] not in EXACT_MODES or bool(options["also"])
    if command == "fresh":
        return any(each.startswith("query:ranked/") for each in options["locators"])
    return any(each.partition(":")[0] in set(MODES) - set(EXACT_MODES) for each in options["locators"])
