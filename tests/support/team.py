"""A real `waypost serve --http` process on loopback, and clients for it."""

import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.quick import cli

PATIENCE = 120


class TeamServer:
    def __init__(self, process, http):
        self.process, self._http = process, http
        self.url = process.stdout.readline().split()[-1]

    @asynccontextmanager
    async def client(self, token, era="auto", **options):
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
            Client(streamable_http_client(self.url, http_client=http), mode=era, **options) as client,
        ):
            yield client

    def post(self, token, *, headers=None, **options):
        """One bare request: a ping, unless `content` is given."""
        sent = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        sent |= {"Authorization": f"Bearer {token}"} if token else {}
        options.setdefault("content", '{"jsonrpc": "2.0", "id": 1, "method": "ping"}')
        return self._http.post(self.url, headers=sent | (headers or {}), **options)

    def call(self, token, tool, **arguments):
        """A tool's result fields, with its `text`. A request that is refused has its status as its error's code."""
        params = {"name": tool, "arguments": arguments, "_meta": {"waypost/json": True}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        response = self.post(token, content=json.dumps(request))
        if response.status_code != 200:
            return {"error": {"code": response.status_code}, "text": response.text}
        result = response.json()["result"]
        return result["structuredContent"] | {"text": result["content"][0]["text"]}

    def get(self, path):
        return self._http.get(self.url.replace("/mcp", path))

    def metrics(self):
        rows = (line.rpartition(" ") for line in self.get("/metrics").text.splitlines() if not line.startswith("#"))
        return {name: float(value) for name, _, value in rows}


def eventually(condition):
    """Waits for something that another process will do."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def serving(root, *options, home=None):
    """With `home`, it shares no state folder with this process, as on another machine."""
    command = [sys.executable, "-m", "waypost", "--root", str(root), "serve", "--http", "127.0.0.1:0", *options]
    environment = os.environ | ({"WAYPOST_HOME": str(home)} if home else {})
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process,
        httpx2.Client(timeout=PATIENCE, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0)) as http,
    ):
        try:
            yield TeamServer(process, http)
        finally:
            process.terminate()


def token_for(project, name, *options):
    made = cli(project, "token", "create", name, *options)
    assert made.returncode == 0, made.stderr
    return made.stdout.strip()
