"""Agents that work on one task: through a real MCP client, or through the library."""

import shlex
from collections import Counter
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

from mcp import Client

from support.quick import cli
from support.shop import MAY_REFUND, POLICY_FILE
from support.wire import JSON, connect, text_of
from waypost import Draft, WaypostError
from waypost.serve.host import Host
from waypost.serve.server import build_server


class Agent:
    def __init__(self, client):
        self.client = client
        self.task = None
        self.calls = Counter()
        self.replies = []

    async def call(self, tool, **arguments):
        """The result fields as attributes, with `text`, and `code` for a failure."""
        self.calls[tool] += 1
        result = await self.client.call_tool(tool, {"task": self.task} | arguments, meta=JSON)
        fields = result.structured_content
        self.replies.append(text_of(result))
        return SimpleNamespace(
            **fields, text=text_of(result), code=fields["error"]["code"] if result.is_error else None
        )

    async def start(self, goal, **arguments):
        started = await self.call("start_task", goal=goal, task=None, **arguments)
        assert not started.code, started.text
        self.task = started.task
        return started

    async def read(self, *locators, **arguments):
        return await self.call("read_locator", locators=list(locators), **arguments)

    async def search(self, query, **arguments):
        return await self.call("search_domain", query=query, **arguments)

    async def note(self, kind, text, **fields):
        return await self.call("record_note", notes=[{"kind": kind, "text": text, **fields}])

    async def check(self, **arguments):
        result = await self.call("check_stop", **arguments)
        assert not result.code, result.text
        result.ids = [item["id"] for item in result.missing]
        result.locators = [locator for item in result.missing for locator in item["locators"]]
        return result

    async def finish(self):
        return await self.check(finish=True)

    @property
    def bookkeeping(self):
        return self.calls.total() - self.calls["read_locator"] - self.calls["search_domain"]


@asynccontextmanager
async def agent_in(project, *, process=False, era="auto", **options):
    """The server is in this process, unless it is to have one of its own."""
    with closing(Host(project.root)) as host:
        in_memory = Client(build_server(host), mode=era, **options)
        async with connect(project.root, era=era, **options) if process else in_memory as client:
            yield Agent(client)


class Lead:
    """Its goal names a file, so the pack serves that and nothing else."""

    def __init__(self, project, goal="Start from shop/orders.py", **options):
        self.project = project
        self.started = project.workspace.start_task(goal, **options)
        self.task = self.started.task

    def read(self, *locators, **options):
        return self.project.read(*locators, task=self.task, **options)

    def search(self, query, **options):
        return self.project.search(query, task=self.task, **options)

    def refusal(self, *locators, **options):
        """The error that a read fails with, or None."""
        try:
            self.read(*locators, **options)
        except WaypostError as error:
            return error
        return None

    def note(self, kind, text="So it is", *evidence, quote="", settles=(), touches=()):
        draft = Draft(kind, text, evidence, quote, tuple(settles), tuple(touches))
        return self.project.workspace.record_note(self.task, [draft])

    def check(self, **options):
        return self.project.workspace.check_stop(self.task, **options)

    def finish(self):
        return self.check(finish=True).verdict

    def missing(self):
        return [each.id for each in self.check().missing]

    def resume(self, **options):
        return self.project.workspace.start_task(task=self.task, **options)

    def decide(self):
        """A decision about `may_refund` that leaves nothing missing."""
        self.read(MAY_REFUND, "shop/pay/refunds.py", "shop/web.py")
        return self.note("decision", "Members get 60 days", MAY_REFUND, touches=[POLICY_FILE]).ids[0]


def run(project, command):
    return cli(project, "run", "--", *shlex.split(command))


def pull(project, files):
    """A colleague commits these files elsewhere, and the user pulls."""
    clone = project.root.with_name(f"clone{len(list(project.root.parent.iterdir()))}")
    project.git("clone", "-q", ".", str(clone))
    for path, text in files.items():
        (clone / path).write_bytes(text.encode())
    project.git("-C", str(clone), "add", "-A")
    project.git("-C", str(clone), "commit", "-q", "-m", "A colleague's change")
    project.git("pull", "-q", "--ff-only", "--autostash", str(clone), "main")
