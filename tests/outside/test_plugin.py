"""The documented plug-in works through its entry point, with the same guards as a built-in source."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.standin import trust
from waypost import WaypostError
from waypost.sources.outside.source import source_class

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "example-source"
INCIDENT = {"changed": "4", "title": "Refunds fail", "report": "## Cause\nA full disk", "updates": []}


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """The example's entry points, as an installer records them, and two that are broken."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    entries |= {"broken": "no_such_module:Source", "wrong": "json:loads"}
    record = tmp_path / "site" / "waypost_incidents-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {project['name']}\n")
    (record / "entry_points.txt").write_text("\n".join([f"[{group}]", *(f"{k} = {v}" for k, v in entries.items())]))
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.syspath_prepend(EXAMPLE)
    yield
    source_class.cache_clear()


def test_the_example_is_trusted_cached_versioned_and_found_in_a_goal(standin, shop, monkeypatch):
    monkeypatch.setenv("INCIDENT_TOKEN", "a-long-token")
    server = standin({"/incidents/17": dict(INCIDENT)}, etags=True)
    project = shop(trusted=False, incident={"url": server.url, "token_env": "INCIDENT_TOKEN"})
    with pytest.raises(WaypostError, match="waypost trust"):
        project.read("incident:17")
    trust(project)
    piece = project.read_one("incident:17#cause")
    assert (piece.text, piece.trust, piece.observed_revision) == ("## Cause\nA full disk\n", "unverified", "17@4")
    assert project.status(piece.locator) == "fresh"
    assert [(each.status, each.headers["authorization"]) for each in server.take()] == [
        (200, "Bearer a-long-token"),
        (304, "Bearer a-long-token"),
    ]
    server.routes["/incidents/17"] |= {
        "report": "## Cause\nA bad deploy",
        "updates": [{"id": 1, "by": "Bo", "text": "Hm"}],
    }
    assert "+A bad deploy" in project.check(piece.locator).diff
    assert project.workspace.outside.references("Prevent INC-17.") == ["incident:17"]
    assert project.workspace.outside.split("incident:17").discussion == "incident:17#discussion"


@pytest.mark.parametrize(
    ("name", "cause"), [("broken", "failed to load"), ("wrong", "no subclass"), ("absent", "No plug-in")]
)
def test_a_bad_plug_in_fails_only_its_own_locators(standin, shop, name, cause):
    server = standin({"/incidents/17": INCIDENT})
    project = shop(**{name: {"url": server.url}}, incident={"url": server.url})
    result = project.read(f"{name}:1", "incident:17")
    assert (cause in result.errors[0].message, len(result.evidence)) == (True, 1)
    assert project.workspace.outside.references(f"INC-17 and {server.url}/x") == ["incident:17"]


def test_the_manual_shows_the_example_as_it_is():
    manual = (DOCS / "internals" / "extending.md").read_text(encoding="utf-8")
    assert (EXAMPLE / "waypost_incidents.py").read_text() in manual


def test_a_local_read_imports_no_source_and_no_http_or_html_library(shop):
    script = "import sys, waypost; w = waypost.Workspace(); w.read(['pay.py']); w.close(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=shop(github={}).root, text=True).split()
    assert "waypost.sources.outside" in loaded
    assert not {"httpx2", "bs4", "markdownify", "waypost.sources.outside.services"} & set(loaded)
