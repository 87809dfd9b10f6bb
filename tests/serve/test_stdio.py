import json
import subprocess
import sys

import anyio
import pytest
from mcp import MCPError, types

from support.raw import serving
from support.wire import ERAS, JSON, connect, text_of
from waypost.serve.subscriptions import MAX_WATCHED

FILES = {"pay/refund.py": "def refund(amount):\n    return amount\n", "docs/policy.md": "# Policy\n"}


@pytest.mark.parametrize("era", ERAS)
async def test_a_client_maps_searches_reads_and_hears_of_an_edit(repo, era):
    project = repo(FILES)
    async with connect(project.root, era=era) as client:
        assert (client.protocol_version == "2026-07-28") == (era == "auto")
        assert "pay/" in (await client.read_resource("waypost://map")).contents[0].text
        found = await client.call_tool("search_domain", {"query": "refund"}, meta=JSON)
        hit = found.structured_content["hits"][0]
        assert (hit["path"], hit["symbol"], hit["start_line"], hit["end_line"]) == ("pay/refund.py", "refund", 1, 2)

        read = await client.call_tool("read_locator", {"locators": [hit["locator"]]})
        assert read.structured_content is None
        assert text_of(read).endswith(f"<data {hit['locator']} L1-2>\n{FILES['pay/refund.py']}</data>")

        project.write("pay/refund.py", "def refund(amount):\n    return 0\n")
        check = await client.call_tool("check_freshness", {"locators": [hit["locator"]]}, meta=JSON)
        assert (check.structured_content["fresh"], check.structured_content["items"][0]["status"]) == (False, "changed")
        assert "+    return 0" in text_of(check)


@pytest.mark.process
async def test_arguments_are_forgiven_and_bad_ones_fail_in_words(repo):
    project = repo(FILES | {"a.png": b"\0\1"})
    async with connect(project.root, "--light") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "read_locator",
            "search_domain",
            "check_freshness",
        ]
        bad = [
            ("read_locator", {}, "invalid"),
            ("read_locator", {"locators": []}, "invalid"),
            ("read_locator", {"locators": ["a.png"]}, "invalid"),
            ("read_locator", {"locators": ["nope.py", ".env"]}, "not_found"),
            ("read_locator", {"locators": ["a\0b"]}, "not_found"),
            ("read_locator", {"locators": ["."], "budget": "lots"}, "invalid"),
            ("read_locator", {"locators": [str(n) for n in range(101)]}, "too_large"),
            ("search_domain", {"query": "(", "mode": "regex"}, "invalid"),
            ("search_domain", {"query": "a", "mode": "fuzzy"}, "invalid"),
            ("search_domain", {"query": "a", "domain": "nowhere"}, "not_found"),
            ("search_domain", {"query": "a" * 300_000}, "too_large"),
        ]
        for name, arguments, code in bad:
            result = await client.call_tool(name, arguments, meta=JSON)
            assert (result.is_error, result.structured_content["error"]["code"]) == (True, code), arguments
            assert text_of(result).startswith(f"Failed ({code}): ")
        with pytest.raises(MCPError, match="No such tool"):
            await client.call_tool("start_task", {"goal": "x"})
        for locators in ("pay/refund.py", '["pay/refund.py"]'):
            loose = {"locators": locators, "budget": "300", "task": None, "wait_for_previous": True}
            assert "def refund" in text_of(await client.call_tool("read_locator", loose))


@pytest.mark.process
async def test_a_wrong_root_is_reported_by_the_tools_and_can_be_mended(tmp_path):
    async with connect(tmp_path / "later") as client:
        assert (await client.list_resources()).resources == []
        result = await client.call_tool("read_locator", {"locators": ["."]})
        assert result.is_error and "--root" in text_of(result)
        (tmp_path / "later").mkdir()
        assert not (await client.call_tool("read_locator", {"locators": ["."]})).is_error


@pytest.mark.process
async def test_resources_are_listed_completed_and_readable_as_locators(repo):
    project, other = repo(FILES), repo({"api.py": "def charge():\n    pass\n"}, name="billing")
    async with connect(project.root, str(other.root)) as client:
        uris = [str(each.uri) for each in (await client.list_resources()).resources]
        assert {"waypost://map", "waypost://domain/pay"} <= set(uris)
        for uri in uris:
            assert not (await client.call_tool("read_locator", {"locators": [uri]})).is_error, uri
        template = types.ResourceTemplateReference(uri="waypost://domain/{name}")
        assert (await client.complete(template, {"name": "name", "value": "pa"})).completion.values == ["pay"]
        with pytest.raises(MCPError, match="not_found"):
            await client.read_resource("waypost://domain/nope")
        assert "repo:billing/api.py" in text_of(await client.call_tool("search_domain", {"query": "charge"}))


@pytest.mark.process
async def test_a_listener_hears_when_the_map_changes(repo):
    project = repo(FILES)
    async with connect(project.root) as client, client.listen(resource_subscriptions=["waypost://map"]) as events:
        project.write("shipping/label.py", "x = 1\n")
        with anyio.fail_after(60):
            assert (await anext(aiter(events))).uri == "waypost://map"


@pytest.mark.process
def test_subscriptions_of_the_older_kind_are_limited_too(repo):
    with serving(repo(FILES).root) as client:
        client.greet()
        for number in range(MAX_WATCHED):
            client.answer(client.ask("resources/subscribe", uri=f"waypost://risk/{number}"))
        request = client.ask("resources/subscribe", uri="waypost://map")
        with pytest.raises(KeyError, match="result"):
            client.answer(request)
        assert "Too many" in client.answers[request]["error"]["message"]


@pytest.mark.process
def test_only_json_rpc_is_written_with_progress_and_updates_and_the_server_ends_with_its_input(repo):
    project = repo({f"m{n}.py": f"def f{n}():\n    return {n}\n" * 100 for n in range(600)})
    command = [sys.executable, "-m", "waypost", "serve"]
    with subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(method, params, **identity):
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **identity}).encode() + b"\n"
            )
            server.stdin.flush()

        def until(key, value):
            heard = [json.loads(server.stdout.readline())]
            while heard[-1].get(key) != value:
                heard.append(json.loads(server.stdout.readline()))
            return heard

        send(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
            id=1,
        )
        until("id", 1)
        send("notifications/initialized", {})
        send(
            "tools/call", {"name": "search_domain", "arguments": {"query": "f1"}, "_meta": {"progressToken": "p"}}, id=2
        )
        assert 600 in [
            each["params"]["total"] for each in until("id", 2) if each.get("method") == "notifications/progress"
        ]
        send("resources/subscribe", {"uri": "waypost://map"}, id=3)
        until("id", 3)
        project.write("shipping/label.py", "x = 1\n")
        assert until("method", "notifications/resources/updated")[-1]["params"]["uri"] == "waypost://map"
        server.stdin.close()
        assert server.wait(timeout=60) == 0
