"""Real Codex, and the protocol's own conformance suite, against `waypost serve --http`."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from clients.harness.programs import Codex, program
from support.shop import GOAL, MAY_REFUND
from support.workers import SCOPED_SHOP

pytestmark = pytest.mark.clients

# The others call the suite's own fixture tools, prompts and resources, or need sessions or logging.
SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
)


@pytest.fixture
def served(repo, sandbox):
    """The repository, the server's URL, and a token for the scope `pay`."""
    project = repo(SCOPED_SHOP)
    token = sandbox.run("waypost", "token", "create", "ana", "--scope", "pay", cwd=project.root).strip()
    server = sandbox.start("waypost", "serve", "--http", ":0", cwd=project.root, stdout=subprocess.PIPE)
    return project, server.stdout.readline().split()[-1], token


def checkout(repo, client, url):
    """A teammate's trusted checkout, with the published snippet committed in it."""
    snippet = (Path(__file__).parents[2] / "config" / "team" / "codex.toml").read_text()
    root = repo({".codex/config.toml": snippet.replace("https://waypost.example.com/mcp", url)}).root
    client.trust(root)
    return root


def test_codex_connects_over_http_with_a_scoped_token(served, repo, sandbox, converse):
    (project, url, token), client = served, Codex(sandbox)
    model = converse(client, checkout(repo, client, url), env={"WAYPOST_TOKEN": token})
    inside = model.call("read_locator", locators=[MAY_REFUND])
    assert "REFUND_DAYS" in inside
    assert project.git("rev-parse", "HEAD")[:8] in inside
    assert "not_found" in model.call("read_locator", locators=["shop/web.py"])
    assert "shop/web.py" not in model.call("search_domain", query="may_refund", mode="text")
    assert "stage discover" in model.call("start_task", goal=GOAL), "It must run with no approval mode set."
    assert token not in model.sent.text
    model.finish()


@pytest.mark.parametrize("env", [{}, {"WAYPOST_TOKEN": "dummy"}], ids=["no token", "token"])
def test_codex_works_on_when_the_team_server_is_down(env, repo, sandbox, converse):
    client = Codex(sandbox)
    # Nothing listens there on the sandbox's own loopback.
    model = converse(client, checkout(repo, client, "http://127.0.0.1:8765/mcp"), env=env)
    assert not model.offered("read_locator")
    model.finish()


def test_the_conformance_scenarios_for_any_server_pass(served, sandbox):
    _, url, token = served
    script = Path(__file__).parent / "harness" / "relay.py"
    relay = sandbox.start(sys.executable, script, urlsplit(url).port, token, stdout=subprocess.PIPE)
    relayed = f"http://127.0.0.1:{relay.stdout.readline().strip()}/mcp"
    for scenario in SCENARIOS:
        output = sandbox.run(program(".bin/conformance"), "server", "--url", relayed, "--scenario", scenario)
        assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings", output), output
