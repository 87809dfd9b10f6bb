"""What stands before the endpoint, and how the server starts and stops."""

import json
import os
from urllib.parse import urlsplit

import httpx2
import pytest

from support.quick import cli
from support.team import PATIENCE, serving, token_for
from support.workers import SCOPED_SHOP
from waypost import WaypostError
from waypost.serve.guard import BURST_SECONDS, MAX_BODY_BYTES, Rates
from waypost.serve.http import parse_address


@pytest.mark.process
def test_only_a_live_token_from_an_allowed_host_and_origin_gets_in(repo):
    project = repo(SCOPED_SHOP)
    token, expired = token_for(project, "ana"), token_for(project, "old", "--days", "1e-9")
    with serving(project.root, "--allow-host", "Code.Example.com") as server:
        assert server.post(token).status_code == 200
        for wrong in ("", token[:-1], token.upper(), "wpw_" + token[4:], expired):
            refused = server.post(wrong)
            assert (refused.status_code, refused.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
        assert server.post("", headers={"Authorization": f"Basic {token}"}).status_code == 401
        assert server.post("", params={"access_token": token}).status_code == 401
        cases = {
            ("Host", "localhost:1"): 200,
            ("Host", "code.example.com"): 200,
            ("Host", "other.example.com"): 421,
            ("Host", "localhost.example.com"): 421,
            ("Host", "other.example.com@localhost"): 421,
            ("Origin", "http://localhost:3000"): 200,
            ("Origin", "https://code.example.com"): 200,
            ("Origin", "https://other.example.com"): 403,
            ("Origin", "http://192.0.2.1"): 403,
            ("Origin", "null"): 403,
        }
        assert {case: server.post(token, headers=dict([case])).status_code for case in cases} == cases

        large = b" " * (MAX_BODY_BYTES + 1)
        assert server.post(token, content=large).status_code == 413
        assert server.post(token, content=iter([large])).status_code == 413
        assert server.post(token, content="{").status_code == 400

        health = server.url.replace("/mcp", "/health")
        assert httpx2.get(health, trust_env=False).json() == {"status": "ok"}
        assert httpx2.get(health, headers={"Host": "other.example.com"}, trust_env=False).status_code == 421
        assert httpx2.get(f"{health}x", trust_env=False).status_code == 404

        assert cli(project, "token", "revoke", "ana").returncode == 0
        assert server.post(token).status_code == 401
        taken = project.cli("serve", "--http", urlsplit(server.url).netloc)
        assert os.name == "nt" or (taken.returncode, "Cannot listen" in taken.stderr) == (2, True)


@pytest.mark.process
def test_one_tokens_rate_does_not_limit_another(repo):
    project = repo(SCOPED_SHOP)
    busy, quiet = token_for(project, "busy"), token_for(project, "quiet")
    with serving(project.root, "--rate-limit", "0.001") as server:
        first, second = server.post(busy), server.post(busy)
        assert (first.status_code, second.status_code) == (200, 429)
        assert int(second.headers["Retry-After"]) > 0
        assert server.post(quiet).status_code == 200


def test_a_bucket_allows_a_burst_and_then_its_rate():
    rates = Rates(2)
    assert [rates.wait("ana", 0) for _ in range(2 * BURST_SECONDS + 2)] == [0] * 2 * BURST_SECONDS + [0.5, 0.5]
    assert [rates.wait("ana", 1) for _ in range(3)] == [0, 0, 0.5]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
@pytest.mark.process
async def test_the_server_ends_its_subscriptions_and_exits_cleanly(repo):
    project = repo(SCOPED_SHOP)
    token = token_for(project, "ana")
    with serving(project.root) as server:
        async with server.client(token) as client, client.listen(resource_subscriptions=["waypost://map"]) as events:
            server.process.terminate()
            assert [each async for each in events] == []
        assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("written", "address"),
    [
        ("", ("127.0.0.1", 8765)),
        ("9000", ("127.0.0.1", 9000)),
        (":0", ("127.0.0.1", 0)),
        ("localhost", ("localhost", 8765)),
        ("[::1]:9000", ("::1", 9000)),
        ("http://localhost:9000/mcp", ("localhost", 9000)),
    ],
)
def test_an_address_is_on_loopback_unless_it_says_otherwise(written, address):
    assert parse_address(written) == address


@pytest.mark.parametrize("written", ["localhost:port", "localhost:70000", "::1:9000", "https://localhost:1", "a@b:1"])
def test_a_bad_address_is_refused(written):
    with pytest.raises(WaypostError, match="HOST:PORT"):
        parse_address(written)


def test_a_token_is_printed_once_listed_by_name_and_stored_as_a_hash(repo, state_home):
    project = repo(SCOPED_SHOP)
    token = token_for(project, "ana", "--scope", "pay", "--allow", "run:")
    listing = cli(project, "token", "list", "--json").stdout
    (listed,) = json.loads(listing)["tokens"]
    assert (listed["name"], listed["scope"], listed["allow"]) == ("ana", "pay", ["run:"])
    assert token not in listing
    assert not [file for file in state_home.rglob("*") if file.is_file() and token.encode() in file.read_bytes()]
    for bad in (["ana"], ["a b"], ["bo", "--scope", "none"], ["bo", "--scope", ""], ["bo", "--days", "nan"]):
        assert cli(project, "token", "create", *bad).returncode == 2
    assert [cli(project, "token", "revoke", token).returncode for _ in range(2)] == [0, 2]
