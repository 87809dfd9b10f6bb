"""What each user of a team server sees."""

import json
import sys

import pytest

from support.quick import cli
from support.shop import GOAL, MAY_REFUND, MENDED
from support.team import serving, token_for
from support.wire import ERAS, JSON, text_of
from support.workers import QUESTION, SCOPED_SHOP

pytestmark = pytest.mark.process

WORKER_TOOLS = ["read_locator", "search_domain", "check_freshness", "submit_report"]


async def call(client, tool, **arguments):
    return await client.call_tool(tool, arguments, meta=JSON)


async def read(client, locator, **arguments):
    return text_of(await call(client, "read_locator", locators=[locator], **arguments))


@pytest.mark.parametrize("era", ERAS)
async def test_replies_name_the_revision_keep_to_the_scope_and_name_no_path_of_the_server(repo, era, state_home):
    project = repo(SCOPED_SHOP)
    head, tokens = (
        project.git("rev-parse", "HEAD")[:8],
        (token_for(project, "ana"), token_for(project, "bo", "--scope", "pay")),
    )
    with serving(project.root) as server:
        async with server.client(tokens[0], era) as ana, server.client(tokens[1], era) as bo:
            task = await call(ana, "start_task", goal=GOAL)
            results = [
                task,
                await call(ana, "read_locator", locators=["."]),
                await call(ana, "read_locator", locators=["nothing"]),
                await call(ana, "dispatch_worker", task=task.structured_content["task"], question=QUESTION),
                await call(bo, "search_domain", query="may_refund", mode="text"),
            ]
            for result in results:
                assert text_of(result).endswith(head)
                whole = text_of(result) + json.dumps(result.structured_content)
                assert project.root.parent.name not in whole
                assert state_home.name not in whole
            assert {hit["path"][:8] for hit in results[-1].structured_content["hits"]} == {"shop/pay"}
            assert await read(bo, "shop/web.py") == await read(bo, "shop/wab.py")
            assert (await bo.read_resource("waypost://map")).contents[0].text.endswith(head)


async def test_tasks_ledgers_queries_and_runs_are_not_shared_between_users(repo):
    project = repo(SCOPED_SHOP)
    cli(project, "run", "--", sys.executable, "-c", "print('the operator ran this')")
    local = project.workspace.start_task("The operator's own goal").task
    tokens = token_for(project, "ana", "--allow", "run:"), token_for(project, "bo")
    with serving(project.root) as server:
        async with server.client(tokens[0]) as ana, server.client(tokens[1]) as bo:
            task = (await call(ana, "start_task", goal=GOAL)).structured_content["task"]
            worker = (await call(ana, "dispatch_worker", task=task, question=QUESTION)).structured_content
            query = (await call(ana, "search_domain", query="the refund window " * 9)).structured_content["query"]
            for locator in (f"waypost://task/{task}", worker["report"], query, "run:last"):
                assert not (await read(ana, locator)).startswith("Failed")
                assert (await read(bo, locator)).startswith("Failed")
            for foreign in (task, local, "last", worker["token"]):
                assert (await read(bo, ".", task=foreign)).startswith("Failed")
            assert "--allow" in await read(bo, "jira:PAY-1")
            seen = await read(bo, ".") + str(await bo.list_resources())
            assert task not in seen
            assert local not in seen
            assert task in str(await ana.list_resources())

            await read(ana, MAY_REFUND)
            project.write("shop/pay/policy.py", MENDED)
            assert "Changed since served" not in await read(bo, "shop/mail.py")
            assert "Changed since served" in await read(ana, "shop/mail.py")


async def test_a_task_and_its_worker_pass_between_processes_and_end_with_the_users_token(repo):
    project = repo(SCOPED_SHOP)
    token = token_for(project, "ana")
    with serving(project.root) as one, serving(project.root) as two:
        async with one.client(token) as lead:
            task = (await call(lead, "start_task", goal=GOAL)).structured_content["task"]
            worker = (await call(lead, "dispatch_worker", task=task, question=QUESTION, scope="pay")).structured_content
            async with two.client(worker["token"]) as client:
                assert [tool.name for tool in (await client.list_tools()).tools] == WORKER_TOOLS
                assert "REFUND_DAYS" in await read(client, MAY_REFUND)
                assert "not_found" in await read(client, "shop/web.py")
                assert "denied" in await read(client, ".", task=task)
                report = {"status": "done", "summary": "Here", "findings": [{"claim": "It", "evidence": [MAY_REFUND]}]}
                assert not (await call(client, "submit_report", task=worker["token"], report=report)).is_error
            assert "summary: Here" in await read(lead, worker["report"], task=task)
        cli(project, "token", "revoke", "ana")
        assert [server.post(each).status_code for server in (one, two) for each in (token, worker["token"])] == [
            401
        ] * 4


async def test_the_config_can_narrow_a_token_but_not_widen_it(repo):
    project, config = repo(SCOPED_SHOP), SCOPED_SHOP["waypost.yaml"]
    token = token_for(project, "bo", "--scope", "pay")
    with serving(project.root) as server:
        async with server.client(token) as bo:
            project.write("waypost.yaml", config.replace("{domains: [payments]}", "{paths: ['**', '!ledger.py']}"))
            assert "REFUND_DAYS" in await read(bo, MAY_REFUND)
            assert "not_found" in await read(bo, "shop/web.py")
            assert "not_found" in await read(bo, "shop/pay/ledger.py")
            project.write("waypost.yaml", "version: 1\n")
            assert "denied" in await read(bo, MAY_REFUND)


async def test_a_subscriber_hears_of_its_own_scope_until_its_token_is_revoked(repo):
    project = repo(SCOPED_SHOP)
    token = token_for(project, "bo", "--scope", "pay")
    with serving(project.root) as server:
        async with server.client(token) as bo, bo.listen(resource_subscriptions=["waypost://map"]) as events:
            project.write("shop/pay/fees.py", "FEE = 1\n")
            assert (await anext(aiter(events))).uri == "waypost://map"
            project.write("shop/other.py", "OTHER = 1\n")
            cli(project, "token", "revoke", "bo")
            assert [each async for each in events] == []
