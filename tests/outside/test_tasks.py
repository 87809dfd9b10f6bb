"""A task follows the ticket that it started from, through a real MCP client."""

import json
from contextlib import asynccontextmanager

import pytest

from support.services import JiraIssue, adf
from support.standin import Answer, page, trust
from support.wire import JSON, connect, text_of


class Task:
    def __init__(self, client):
        self._client, self._id = client, {}

    async def call(self, tool, **arguments):
        result = await self._client.call_tool(tool, arguments | self._id, meta=JSON)
        assert not result.is_error, text_of(result)
        self.text = text_of(result)
        return result.structured_content

    async def start(self, goal, **arguments):
        started = await self.call("start_task", goal=goal, **arguments)
        self._id = {"task": started["task"]}
        return started

    async def cite(self, locator, **note):
        piece = (await self.call("read_locator", locators=[locator]))["evidence"][0]
        fact = {"kind": "fact", "text": "That is what is asked for.", "evidence": [piece["locator"]], **note}
        return (await self.call("record_note", notes=[fact]))["ids"][0]

    async def verdict(self, **arguments):
        return (await self.call("check_stop", **arguments))["verdict"]


@asynccontextmanager
async def working(project):
    async with connect(project.root) as client:
        yield Task(client)


def tiers(pack):
    return {each["locator"].rpartition("@")[0] or each["locator"]: each["tier"] for each in pack}


def test_the_ticket_in_the_branch_name_is_p0_and_its_discussion_p2(standin, shop):
    project = shop(git=True, jira={"url": standin(JiraIssue().routes()).url})
    project.git("switch", "-q", "-c", "feature/pay-12-refunds")
    started = project.workspace.start_task("Change the refund window")
    assert "Refund within 30 days" in started.text
    pack = tiers(started.fields()["pack"])
    assert (pack["jira:PAY-12#body"], pack["jira:PAY-12#discussion"]) == ("P0", "P2")


@pytest.mark.process
async def test_changed_criteria_make_the_next_gate_stale_and_a_plus_one_does_not(standin, shop):
    issue = JiraIssue(str)
    project = shop(git=True, jira={"url": standin(issue.routes()).url})
    async with working(project) as task:
        started = await task.start("How long is the refund window in PAY-12?", kind="question")
        fact = await task.cite("jira:PAY-12")
        issue.comment("+1")
        assert await task.verdict() == "stop"

        issue.edit(customfield_1="Refund within 14 days")
        gate = await task.call("check_stop", finish=True)
        assert gate["verdict"] == "stale" and "-Refund within 30 days\n+Refund within 14 days" in task.text
        assert (await task.call("start_task"))["fingerprint"] != started["fingerprint"]
        stale = [each["id"] for each in gate["missing"]]
        assert fact in stale
        await task.cite("jira:PAY-12#body", settles=stale)
        assert await task.verdict(finish=True) == "done"


@pytest.mark.parametrize("earlier_comments", [0, 1])
@pytest.mark.process
async def test_in_strict_mode_even_a_plus_one_blocks(standin, repo, earlier_comments):
    issue = JiraIssue()
    del issue.comments[earlier_comments:]
    config = {"freshness": "strict", "sources": {"jira": {"url": standin(issue.routes()).url}}}
    project = repo({"waypost.yaml": json.dumps(config)})
    trust(project)
    async with working(project) as task:
        await task.start("What does PAY-12 ask for?", kind="question")
        await task.cite("jira:PAY-12#acceptance-criteria")
        issue.comment("+1")
        assert await task.verdict(finish=True) == "stale"


@pytest.mark.process
async def test_a_dead_page_leaves_the_working_set(standin, shop):
    server = standin({"/prd": page("<h1>Refund PRD</h1><p>Thirty days.</p>")})
    project, url = shop(git=True, web={"allow": [server.url]}), f"{server.url}/prd"
    async with working(project) as task:
        assert tiers((await task.start(f"Change pay.py as {url} says."))["pack"])[url] == "P0"
        server.override = Answer(status=410)
        assert await task.verdict() == "stale" and "gone" in task.text
        assert url not in tiers((await task.call("start_task"))["pack"])
        assert "Thirty days" not in task.text


@pytest.mark.process
async def test_a_service_that_is_down_is_no_dead_end(jira):
    project, server, issue = jira
    async with working(project) as task:
        await task.start("What does PAY-12 ask for?", kind="question")
        await task.cite("jira:PAY-12#acceptance-criteria")
        issue.edit(customfield_1=adf("Unseen"))
        server.override = Answer(status=503)
        assert await task.verdict() == "stop" and "jira:PAY-12" in task.text
