"""Hooks that call the running server: they tell it who calls, and from which checkout."""

import itertools
import json
import re
from contextlib import asynccontextmanager

import pytest
from mcp import Client

from support.watched import FILES, context_in
from support.wire import text_of
from waypost.serve.host import Host
from waypost.serve.server import build_server

RULE = "Amounts are in cents."
PROJECT = FILES | {"pkg/AGENTS.md": f"{RULE}\n", "pkg/a.py": "def cents():\n    return 1\n"}
_calls = itertools.count()


@asynccontextmanager
async def serving(project, **options):
    host = Host(project.root, **options)
    try:
        async with Client(build_server(host)) as client:
            yield client
    finally:
        host.close()


class Agent:
    """Calls as Claude Code does, with a hook before each call."""

    def __init__(self, client, cwd, session="s1", agent=""):
        self.client, self.cwd, self._own = client, cwd, {"session_id": session, "agent_id": agent}

    async def hook(self, name, **fields):
        event = {"hook_event_name": name, "cwd": str(self.cwd), **self._own, **fields}
        return context_in(json.loads(text_of(await self.client.call_tool("hook", event))))

    async def call(self, tool, **arguments):
        call = f"toolu_{next(_calls)}"
        await self.hook(
            "PreToolUse", tool_name=f"mcp__waypost__{tool}", tool_input=json.dumps(arguments), tool_use_id=call
        )
        return text_of(await self.client.call_tool(tool, arguments, meta={"claudecode/toolUseId": call}))

    async def read(self, locator, **options):
        return await self.call("read_locator", locators=[locator], **options)


async def test_two_conversations_and_a_subagent_share_no_notes_and_miss_no_rule(repo):
    project = repo(PROJECT)
    async with serving(project) as client:
        assert "hook" not in [tool.name for tool in (await client.list_tools()).tools]
        agents = lead, subagent, other = [Agent(client, project.root, *each) for each in (["s1"], ["s1", "a1"], ["s2"])]
        for agent in agents:
            assert RULE in await agent.read("pkg/a.py")
            assert RULE not in await agent.read("pkg/a.py")
            assert "amount = order.total" in await agent.call(
                "search_domain", query=f"refund {'amount ' * agents.index(agent)}"
            )
        assert not await lead.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "pkg/a.py"})

        await subagent.read("api.py#other")
        project.write("api.py", FILES["api.py"].replace("return 1", "return 2"))
        assert "+    return 2" in await subagent.hook("PostToolUse")
        assert "Changed since" in await subagent.read("pay.py")

        task = re.search(r"Task (\w+)", await lead.call("start_task", goal="Look around"))[1]
        await lead.call("record_note", task=task, notes=[{"kind": "next", "text": "Ask about euros"}])
        assert RULE in await subagent.read("pkg/a.py", task=task)
        assert RULE in await lead.read("pkg/a.py", task=task)
        assert "euros" in await lead.hook("SessionStart", source="compact")
        assert "euros" not in await other.hook("SessionStart", source="compact")
        assert RULE in await other.read("pkg/a.py")

        for thread in ("t1", "t2"):
            assert RULE in text_of(
                await client.call_tool("read_locator", {"locators": ["pkg/a.py"]}, meta={"threadId": thread})
            )


async def test_a_codex_subagent_is_known_by_its_thread(repo):
    project = repo(PROJECT)
    async with serving(project) as client:

        async def after(thread, command):
            event = {"hook_event_name": "PostToolUse", "session_id": "lead", "tool_name": "Bash"}
            event |= {"cwd": str(project.root), "tool_input": {"command": command}}
            return text_of(await client.call_tool("hook", event, meta={"threadId": thread}))

        await after("child", "cat pay.py")
        project.write("pay.py", "RATE = 3\n")
        assert await after("lead", "ls") == "{}"
        assert "+RATE = 3" in await after("child", "ls")


async def test_an_agent_in_a_worktree_is_served_from_it_and_one_without_hooks_is_pointed_there(repo, tmp_path):
    project, tree = repo(PROJECT), tmp_path.resolve() / "fix"
    project.git("worktree", "add", "-q", str(tree))
    async with serving(project) as client:

        async def unhooked(tool, **arguments):
            return text_of(await client.call_tool(tool, arguments))

        assert "worktree" not in await unhooked("read_locator", locators=["git:diff"])
        agent = Agent(client, project.root)
        task = re.search(r"Task (\w+)", await agent.call("start_task", goal="Look around"))[1]
        (tree / "new.py").write_text("def brand_new():\n    pass\n")
        agent.cwd = tree / "pkg"
        assert "def brand_new" in await agent.read("git:diff")
        assert "checkout that you have left" in await agent.read("pay.py", task=task)
        assert "Failed" in await Agent(client, repo({"new.py": ""}).root, "s2").read("new.py")

        assert "repo:fix/" in await unhooked("read_locator", locators=["git:diff"])
        assert "repo:fix/" in await unhooked("read_locator", locators=["new.py"])
        assert "repo:fix/" in await unhooked("search_domain", query="brand_new", mode="text")
        assert "def brand_new" in await unhooked("read_locator", locators=["repo:fix/new.py"])
        assert "def brand_new" in await unhooked("search_domain", query="brand_new", mode="text", domain="repo:fix/")
        assert "repo:fix/pay.py" not in await unhooked("search_domain", query="refund", mode="text")


@pytest.mark.parametrize("options", [{"scope": "pkg"}, {"worker_token": ""}])
async def test_a_confined_server_hears_no_hook_and_knows_of_no_worktree(repo, tmp_path, options):
    project = repo(PROJECT | {"waypost.yaml": "scopes: {pkg: {include: ['**']}}\n"})
    project.git("worktree", "add", "-q", str(tmp_path / "fix"))
    (tmp_path / "fix" / "new.py").write_text("SECRET = 1\n")
    async with serving(project, **options) as client:
        agent = Agent(client, tmp_path / "fix")
        assert not await agent.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "pkg/a.py"})
        for locator in ("new.py", "repo:fix/new.py"):
            assert not re.search("SECRET|worktree", await agent.read(locator))


def test_a_folder_that_git_only_claims_as_a_worktree_is_not_one(repo):
    project, other = repo(FILES), repo(FILES)
    project.write(".git/worktrees/x/gitdir", f"{other.root}/.git\n")
    assert not project.workspace.repos.worktrees()
