"""Tells a lead how to start a worker in its own client."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from waypost.guide.rules.formats import client_of
from waypost.model.caller import Caller

SUBAGENT = "waypost-worker"
TOKEN_VARIABLE = "WAYPOST_TOKEN"
# With either tool, a worker could read around its scope.
_CODEX = ("codex", "exec", "--sandbox", "read-only", "--disable", "shell_tool", "--disable", "view_image")
_OTHERWISE = (
    "If you cannot, any subagent or new conversation that has Waypost's tools will do, though its other tools are not "
    "held to the scope. If you can start neither, ask the user to. Do not play the worker yourself."
)


def has_recipe(caller: Caller) -> bool:
    """Whether Waypost knows how this client starts a worker, which then fetches its own brief."""
    return not caller.scope.remote and client_of(caller.client) in ("claude", "gemini", "codex")


def how_to_start(caller: Caller, root: Path, token: str, brief: str) -> str:
    """Say how to start the worker. Its prompt only points to `brief`, so the lead cannot reword that."""
    prompt = f"With task={token}, call read_locator on {brief}, answer its question, and call submit_report."
    client = client_of(caller.client)
    if caller.scope.remote:
        way = (
            f"Start an agent that has no shell and reaches this server with the bearer token {token} "
            f"(if your config takes it from {TOKEN_VARIABLE}, set that)."
        )
    elif client == "claude":
        way = f"Start it with the Agent tool, subagent_type={SUBAGENT}."
    elif client == "gemini":
        way = f"Start it as the subagent {SUBAGENT}."
    elif client == "codex":
        way = (
            "A subagent would share your server. Run this in a shell instead. Ask to run it outside the sandbox, "
            f"since a nested Codex cannot start inside one:\n{_command_line(_codex(root, token, prompt))}"
        )
    else:
        command = _command_line(["waypost", "--root", str(root), "serve", "--worker", token])
        way = f"Start an agent whose only tools are those of the MCP server `{command}`."
    return f"{way}\n{_OTHERWISE}\nGive it exactly this prompt:\n{prompt}"


def _codex(root: Path, token: str, prompt: str) -> list[str]:
    """The arguments that start Codex. They set the server's whole command, since its settings may hold any."""
    arguments = ["-P", "-m", "waypost", "--root", str(root), "serve", "--worker", token]
    settings = {"command": sys.executable, "args": arguments}
    values = (f"mcp_servers.waypost.{key}={json.dumps(each, ensure_ascii=False)}" for key, each in settings.items())
    return [*_CODEX, *(word for value in values for word in ("-c", value)), prompt]


def _command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
