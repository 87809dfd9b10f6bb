"""Reads each client's hook JSON as one kind of event, and writes the answer in that client's form."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal["request", "before", "after", "loaded", "compacting", "compacted", "stop", "other"]

CLAUDE, CODEX, CURSOR, GEMINI, VSCODE = "claude-code", "codex", "cursor", "gemini-cli", "Visual Studio Code"
HOOK_TOOL = "hook"
"""The unlisted tool by which a hook reaches the running server."""
MAX_ANSWER = 9500
"""In characters. Claude Code puts more than 10,000 in a file."""

_GEMINI_KINDS: dict[str, Kind] = {
    "BeforeAgent": "request",
    "BeforeTool": "before",
    "AfterTool": "after",
    "PreCompress": "compacting",
    "AfterAgent": "stop",
}
_KINDS: dict[str, Kind] = {
    "UserPromptSubmit": "request",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "InstructionsLoaded": "loaded",
    "Stop": "stop",
    **_GEMINI_KINDS,
    "beforeSubmitPrompt": "request",
    "preToolUse": "before",
    "postToolUse": "after",
    "postToolUseFailure": "after",
    "preCompact": "compacting",
}
# After the others, the client passes no text on to its model.
_HEARD = {"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart"}
_HEARD |= {"BeforeAgent", "AfterTool", "postToolUse"}
_OUTPUT_KEYS = ("stdout", "stderr", "output", "llmContent", "text")
_LONGEST_ID = 200


class Event(NamedTuple):
    kind: Kind
    name: str
    """As the client calls it."""
    client: str
    session: str
    agent: str
    """Empty for the main conversation."""
    agent_type: str
    cwd: str
    call: str
    """What a tool's `before` and `after` have in common."""
    tool: str
    arguments: Mapping[str, Any]
    output: str
    failed: bool
    status: int | None
    """A shell command's exit status, where the client lets it be known."""
    text: str | None
    """The user's request, the agent's last message, or the path of the rule file that was loaded."""
    held: bool
    """The stop follows one that a hook held back."""
    transcript: str

    @property
    def conversation(self) -> str:
        return f"{self.session}/{self.agent}" if self.agent else self.session

    @property
    def is_heard(self) -> bool:
        return self.name in _HEARD


def event_of(payload: Mapping[str, Any], client: str = "") -> Event:
    """The event, however little of it the payload has. `client` is the name that a connected one gave."""

    def text(*keys: str) -> str:
        found = next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")
        return found.encode("utf-8", "replace").decode()

    name, tool, arguments = text("hook_event_name", "hookEventName"), text("tool_name"), payload.get("tool_input")
    kind = "compacted" if (name, text("source")) == ("SessionStart", "compact") else _KINDS.get(name, "other")
    # Gemini CLI sends this before each turn, whether or not it goes on to compress.
    kind = "other" if name == "PreCompress" and text("trigger") != "manual" else kind
    client, arguments = client or _client(payload, name), _decoded(arguments)
    arguments = arguments if isinstance(arguments, dict) else {}
    response = _decoded(payload.get("tool_response", payload.get("tool_output")))
    file = response.get("file") if isinstance(response, dict) else payload
    if tool == "Read" and isinstance(file, dict) and file.get("numLines"):
        # It may have been given fewer lines than it asked for.
        arguments = arguments | {"limit": file["numLines"]}
    output = "\n".join(filter(None, (_output(response), text("stdout"), text("stderr"), text("error"))))
    failed = name.endswith("Failure") or (isinstance(response, dict) and bool(response.get("error")))
    said = (payload.get(key) for key in ("last_assistant_message", "prompt_response"))
    roots = payload.get("workspace_roots")
    return Event(
        kind,
        name,
        client,
        text("session_id", "conversation_id")[:_LONGEST_ID],
        text("agent_id")[:_LONGEST_ID],
        text("agent_type"),
        text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else ""),
        text("tool_use_id")[:_LONGEST_ID],
        tool,
        arguments,
        output,
        failed,
        _status(client, arguments, response if isinstance(response, dict) else payload, output, failed=failed),
        text("prompt", "file_path")
        if kind in ("request", "loaded")
        else next((each for each in said if isinstance(each, str)), None),
        payload.get("stop_hook_active") in (True, "true"),
        text("transcript_path"),
    )


def answer_to(event: Event, text: str) -> dict[str, Any]:
    """The JSON that hands `text` to the model; at a stop, as the reason to go on. Empty for silence."""
    if event.name == "beforeSubmitPrompt":
        return {"continue": True}
    if not text:
        return {}
    if event.kind == "stop":
        decision = {"decision": "deny" if event.client == GEMINI else "block", "reason": text}
        return {"hookSpecificOutput": {"hookEventName": "Stop", **decision}} if event.client == VSCODE else decision
    if event.client == CURSOR:
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _client(payload: Mapping[str, Any], name: str) -> str:
    if name in _GEMINI_KINDS:
        return GEMINI
    marks = {"conversation_id": CURSOR, "turn_id": CODEX, "timestamp": VSCODE}
    return next((client for key, client in marks.items() if key in payload), CLAUDE)


def _decoded(value: object) -> object:
    """Claude Code passes an object to a server's tool as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _output(response: object, depth: int = 3) -> str:
    if isinstance(response, dict | list) and depth:
        parts = map(response.get, _OUTPUT_KEYS) if isinstance(response, dict) else response
        return "\n".join(filter(None, (_output(each, depth - 1) for each in parts)))
    return response if isinstance(response, str) else ""


def _status(
    client: str, arguments: Mapping[str, Any], fields: Mapping[str, Any], output: str, *, failed: bool
) -> int | None:
    if isinstance(status := fields.get("exitCode", fields.get("exit_code")), int):
        return status
    unfinished = ("run_in_background", "is_background", "interrupted", "backgroundTaskId")
    if any((arguments.get(key) or fields.get(key)) not in (None, False, "", "false") for key in unfinished):
        return None
    if client == CLAUDE:
        # It has an event of its own for a command that fails.
        return (int(found[1]) if (found := re.match(r"Exit code (\d{1,9})", output)) else None) if failed else 0
    if client == GEMINI:
        if found := re.search(r"^Exit Code: (\d{1,9})$", output[-300:], re.MULTILINE):
            return int(found[1])
        # It names only a status other than 0. A command that has ended by itself has its process group last.
        return 0 if not failed and "Process Group PGID" in output[-200:] and "\nSignal:" not in output[-300:] else None
    return None
