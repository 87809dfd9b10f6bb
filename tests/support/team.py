"""A real `waypost serve --http` process on loopback, and clients for it."""

import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.quick import cli

PATIENCE = 120


class TeamServer:
    def __init__(self, process):
        self.process = process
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
        return httpx2.post(self.url, headers=sent | (headers or {}), timeout=PATIENCE, trust_env=False, **options)


@contextmanager
def serving(root, *options):
    command = [sys.executable, "-m", "waypost", "--root", str(root), "serve", "--http", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield TeamServer(process)
        finally:
            process.terminate()


def token_for(project, name, *options):
    made = cli(project, "token", "create", name, *options)
    assert made.returncode == 0, made.stderr
    return made.stdout.strip()
