"""`serve --worker`, `--worker-only` and `--scope`: the connection is the boundary."""

import pytest
from mcp import MCPError

from support.shop import GOAL, MAY_REFUND
from support.wire import JSON, connect, text_of
from support.workers import SCOPED_SHOP

pytestmark = pytest.mark.process

READ_TOOLS = ["read_locator", "search_domain", "check_freshness"]


async def read(client, locator, **arguments):
    return text_of(await client.call_tool("read_locator", {"locators": [locator], **arguments}))


async def tools_of(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def test_a_bound_connection_is_that_worker_whatever_it_passes_as_task(lead):
    worker, wider = lead.dispatch(scope=["payments"], delegate=True), lead.dispatch("Who sends mail?")
    async with connect(lead.project.root, "--worker", worker.token) as client:
        assert await tools_of(client) == [*READ_TOOLS, "dispatch_worker", "submit_report"]
        assert "REFUND_DAYS" in await read(client, MAY_REFUND)
        assert "not_found" in await read(client, "shop/mail.py")
        for task in (lead.task, "last", wider.token):
            assert "denied" in await read(client, "shop/mail.py", task=task)
        for tool in ("start_task", "check_stop"):
            assert "denied" in text_of(
                await client.call_tool(tool, {"goal": GOAL, "task": "" if tool[0] == "s" else "last"})
            )
        assert lead.task not in str(await client.list_resources())
        assert not (await client.list_prompts()).prompts
        assert MAY_REFUND in lead.read(f"{worker.report}/trace").text
        lead.workspace.check_stop(lead.task, close=True)
        assert "ended" in await read(client, MAY_REFUND)


async def test_a_server_for_workers_answers_nothing_without_a_token(lead):
    worker = lead.dispatch(scope=["payments"])
    async with connect(lead.project.root, "--worker-only") as client:
        assert await tools_of(client) == [*READ_TOOLS, "submit_report"]
        assert "REFUND_DAYS" in await read(client, MAY_REFUND, task=worker.token)
        for task in ("", lead.task, "last"):
            assert "denied" in await read(client, MAY_REFUND, task=task)
        for tool, arguments in (("check_freshness", {}), ("start_task", {"goal": GOAL})):
            assert "denied" in text_of(await client.call_tool(tool, arguments))
        assert not (await client.list_resources()).resources
        with pytest.raises(MCPError, match="only workers"):
            await client.read_resource("waypost://map")


async def test_a_scoped_server_runs_tasks_of_its_own_and_no_edit_widens_it(lead):
    wider = lead.dispatch()
    async with connect(lead.project.root, "--scope", "pay") as client:
        task = (await client.call_tool("start_task", {"goal": GOAL}, meta=JSON)).structured_content["task"]
        lead.project.write("waypost.yaml", SCOPED_SHOP["waypost.yaml"].replace("shop/pay/**", "**"))
        assert "REFUND_DAYS" in await read(client, MAY_REFUND, task=task)
        for passed in ("", task, wider.token):
            assert "not_found" in await read(client, "shop/mail.py", task=passed)
        assert "No such task" in await read(client, MAY_REFUND, task=lead.task)


async def test_an_unknown_or_empty_scope_serves_nothing(repo):
    project = repo(SCOPED_SHOP)
    async with connect(project.root, "--scope", "typo") as client:
        assert "waypost doctor" in await read(client, MAY_REFUND)
    for option in ("--scope", "--worker"):
        assert project.cli("serve", option, "", input="").returncode == 2
