"""What an earlier release wrote is opened whole. The stored files never change once that release is out."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.stored import contents, printed, restore
from waypost import Draft
from waypost.config.loading import Configs
from waypost.tasks.store import retention
from waypost.tasks.store.migrations import FORMAT

HERE = Path(__file__).parent


@pytest.fixture(params=range(1, FORMAT + 1))
def release(request):
    return HERE / f"format-{request.param}"


@pytest.fixture
def project(repo, release, monkeypatch):
    # The stored tasks grow older with every run of this test.
    monkeypatch.setattr(retention, "MAX_AGE", float("inf"))
    project = repo(json.loads((release / "files.json").read_text("utf-8")))
    restore(release, project)
    return project


def lacking(expected, found, place=""):
    """The places where `found` differs from `expected`, apart from having more keys."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return [each for key in expected for each in lacking(expected[key], found.get(key, ...), f"{place}/{key}")]
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [each for n, item in enumerate(expected) for each in lacking(item, found[n], f"{place}/{n}")]
    return [] if expected == found else [place]


def test_every_task_note_run_call_and_memory_is_exported_as_it_was(project, release):
    expected = json.loads((release / "expected.json").read_text("utf-8"))
    assert len(expected["tasks"]) == 3 and expected["memories"]
    assert lacking(expected, contents(project)) == []


def test_runs_reports_findings_and_tokens_are_read(project):
    tasks = {each["goal"].split()[0]: each["task"] for each in printed(project, "task", "list", "--all")["tasks"]}
    assert "KeyError" in project.read("run:1").text
    assert "till/label.py" in json.dumps(printed(project, "report", tasks["Checkout"]))
    assert [each["scope"] for each in printed(project, "token", "list")["tokens"]] == ["till"]
    with closing(sqlite3.connect(project.workspace.store.file)) as db:
        (worker,) = db.execute("SELECT id FROM workers").fetchone()
    assert "Only cents" in project.read(f"report:{worker}", task=tasks["Print"]).text


def test_the_open_task_is_resumed_and_goes_on(project):
    resumed = project.workspace.start_task(task="last")
    assert "Print a receipt for old orders" in resumed.text and "The label fails without a number" in resumed.text
    assert project.workspace.record_note(resumed.task, [Draft("next", "Ask about the numbers")]).ids == ("n4",)
    assert "n3" in [each.id for each in project.workspace.check_stop(resumed.task).missing]


def test_a_config_of_format_1_means_what_it_meant(repo):
    saved = {"waypost.yaml": "root.yaml", "billing/waypost.yaml": "package.yaml"}
    project = repo({path: (HERE / "format-1" / name).read_bytes() for path, name in saved.items()}, git=False)
    config = Configs(project.root).at("billing/a.py")
    assert not config.problems
    assert all(map(config.denies, ("customer-data/a.csv", "a/b.dump", "billing/seed/production/a.sql")))
    assert all(map(config.ignores, ("fixtures/a.json", "billing/test/recordings/a.json")))
    assert not config.denies("seed/production/a.sql") and not config.ignores("test/recordings/a.json")
    payments, goal, stop = config.domains["payments"], config.goals["bugfix"], config.stop
    assert (payments.summary, payments.rules) == ("Charges, refunds and the ledger", ("docs/pay/contract.md",))
    assert (len(payments.paths), len(payments.exclude), payments.entry) == (2, 1, ("src/pay/api.py#refund",))
    assert config.domains["billing"].rules == ("billing/CONTRACT.md",)
    assert {risk.name: risk.approve for risk in config.risks} == {"data": True, "rounding": False, "provider": False}
    assert (goal.stages, goal.checks, goal.review) == (("discover", "implement", "verify"), ("tests",), True)
    assert (goal.procedure, config.constitution) == ("docs/fix-a-bug.md", "constitution.md")
    assert (stop.tokens, stop.barren_reads, stop.extensions, stop.require_task) == (50_000, 3, 1, True)
    assert (dict(config.checks), config.freshness) == ({"tests": "pytest -q"}, "strict")
    assert (config.scopes["payments-review"].domains, dict(config.repos)) == (("payments",), {"billing": "../billing"})
    assert (config.sources["jira"].url, config.sources["jira"].token_env) == ("https://jira.example.com", "JIRA_TOKEN")
    assert config.sources["web"].allow == ("https://docs.example.com/",)
