"""Stand-ins for the services, and a guard that keeps every test from reaching anything else."""

import json
import os
import re
import socket
import threading

import pytest

from support.services import JiraIssue
from support.standin import StandIn, trust
from waypost.sources.outside.lookup import THREAD_NAME

_SETTINGS = re.compile(r"(?i).*_proxy|(?:GH|GITHUB|GITLAB|CI_API|JIRA|CONFLUENCE|ATLASSIAN|FIGMA)_.*")


@pytest.fixture
def join_lookups():
    """A function that waits until no look-up is running."""

    def join():
        for thread in threading.enumerate():
            if thread.name == THREAD_NAME:
                thread.join(30)
                assert not thread.is_alive()

    return join


@pytest.fixture(autouse=True)
def ports(monkeypatch, join_lookups):
    """The ports of this test's stand-ins. Any other address is refused before it is looked up, and fails the test."""
    allowed, refused, resolve = set(), [], socket.getaddrinfo

    def guarded(host, port, *arguments, **options):
        if host != "127.0.0.1" or port not in allowed:
            refused.append((host, port))
            raise socket.gaierror("not a stand-in")
        return resolve(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in filter(_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    yield allowed
    # A look-up outlives the call that began it, and must not meet the next test's guard or home.
    join_lookups()
    assert refused == []


@pytest.fixture
def standin(ports):
    started = []

    def start(routes=None, **options):
        started.append(StandIn(routes, **options))
        ports.add(started[-1].server_address[1])
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def shop(repo):
    """`shop(jira={"url": ...})` is a small repository whose config names these sources, and is trusted."""

    def make(*, trusted=True, git=False, **sources):
        config = json.dumps({"deny": ["private/**"], "sources": sources})
        project = repo({"waypost.yaml": config, "pay.py": "DAYS = 30\n"}, git=git)
        if trusted:
            trust(project)
        return project

    return make


@pytest.fixture
def jira(standin, shop):
    """A project, the Jira that it trusts, and the issue PAY-12 there."""
    issue = JiraIssue()
    server = standin(issue.routes())
    return shop(jira={"url": f"{server.url}/rest/api/3", "token_env": "JIRA_TOKEN"}), server, issue
