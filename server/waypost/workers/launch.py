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


def has_recipe(caller: Caller) -> bool:
    """Whether Waypost knows how this client starts a worker, which then fetches its own brief."""
    return not caller.scope.remote and client_of(caller.client) in ("claude", "gemini", "codex")


def how_to_start(caller: Caller, root: Path, token: str, brief: str) -> str:
    """Say how to start the worker. Its prompt only points to `brief`, so the lead cannot reword that."""
    prompt = f"With task={token}, call read_locator on {brief}, answer its question, and call submit_report."
    client = client_of(caller.client)
    if caller.scope.remote:
        return (
            f"Start an agent that has no shell and reaches this server with the bearer token {token} "
            f"(if your config takes it from {TOKEN_VARIABLE}, set that). Its prompt:\n{prompt}"
        )
    if client == "claude":
        return f"Start it with the Agent tool, subagent_type={SUBAGENT}, and exactly this prompt:\n{prompt}"
    if client == "gemini":
        return f"Start it as the subagent {SUBAGENT}, with exactly this prompt:\n{prompt}"
    if client == "codex":
        command = _command_line(_codex(root, token, prompt))
        return (
            "A subagent would share your server. Run this in a shell instead. Ask to run it outside the sandbox, "
            f"since a nested Codex cannot start inside one:\n{command}"
        )
    return f"Start an agent whose only tools are those of `waypost serve --worker {token}`. Its prompt:\n{prompt}"


def _codex(root: Path, token: str, prompt: str) -> list[str]:
    """The arguments that start Codex. They set the server's whole command, since its settings may hold any."""
    arguments = ["-P", "-m", "waypost", "--root", str(root), "serve", "--worker", token]
    settings = {"command": sys.executable, "args": arguments}
    values = (f"mcp_servers.waypost.{key}={json.dumps(each, ensure_ascii=False)}" for key, each in settings.items())
    return [*_CODEX, *(word for value in values for word in ("-c", value)), prompt]


def _command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
