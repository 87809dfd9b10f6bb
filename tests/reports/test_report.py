"""The report's advice, what it withholds, and its command."""

import json
from dataclasses import asdict

import pytest

from support.lessons import CAUSE, FIX, TILL, TOTAL, Play, mend_the_total
from support.quick import cli
from support.refund_task import findings
from support.shop import MAY_REFUND, SHOP
from waypost import WaypostError
from waypost.calls.manage import report_on
from waypost.metrics.page import as_html
from waypost.metrics.text import as_text
from waypost.model.caller import Caller

OLD_POLICY = "docs/refund-policy-2019.md"


def advice(project):
    report = report_on(project.workspace.store, project.workspace.reader(), None)
    return {each.kind: each.subjects for each in report.advice}


def every_form(project, task):
    report = report_on(project.workspace.store, project.workspace.reader(), task)
    return json.dumps(asdict(report)), as_text(report), as_html(report)


def test_a_habit_of_three_tasks_brings_advice_until_it_is_broken(repo):
    config = SHOP["waypost.yaml"].replace("checks:", '  web: {paths: ["shop/web.py"]}\nchecks:')
    project = repo(SHOP | {"waypost.yaml": config})
    project.workspace.index()
    for _ in range(2):
        play = Play(project, "Look", sources=[MAY_REFUND, "shop/web.py", "tests/test_refund.py", OLD_POLICY])
    assert advice(project) == {}
    play = Play(project, "Look", sources=[MAY_REFUND, "shop/web.py"])
    project.workspace.search("after 7 days", mode="text", task=play.id)
    assert advice(project) == {
        "uncited_rule": ("docs/pay-rules.md",),
        "coupled_domains": ("payments", "web"),
        "demoted_doc": (OLD_POLICY,),
    }
    assert cli(project, "report").stdout.split("\n\n")[-1].startswith("Advice\n  docs/pay-rules.md was sent in 3 of 3")
    play.note("fact", "Money is cents", "docs/pay-rules.md")
    Play(project, "Look", sources=[MAY_REFUND])
    (project.root / OLD_POLICY).unlink()
    assert advice(project) == {}


def test_what_is_now_denied_shows_in_no_form_of_the_report(repo):
    project = repo(TILL)
    play, workspace = Play(project, "Study it", sources=[TOTAL]), project.workspace
    workspace.index()
    query = workspace.search("order[", mode="text", task=play.id).query
    play.note("decision", "Only two places index an order", query)
    token = workspace.dispatch_worker(play.id, "What is summed?", scope=["till/total.py"]).token
    workspace.read([TOTAL], task=token)
    workspace.submit_report(token, findings(("It sums the cents", TOTAL)))
    other = mend_the_total(project)
    cli(project, "report", other.id, "--finding", "till/total.py:1")
    secrets = ("total.py", "currency", CAUSE, FIX, "It sums")
    before = "".join(text for task in (play, other) for text in every_form(project, task.id))
    assert all(each in before for each in secrets)
    project.write("waypost.yaml", "deny: [till/total.py]\n")
    for task in (play.id, other.id, None):
        for text in every_form(project, task):
            assert [each for each in secrets if each in text] == []


def test_a_report_has_only_the_users_own_tasks(repo):
    project = repo(TILL)
    theirs = Play(project, "Another user's goal", Caller(user="ci"))
    assert "no task to report on" in cli(project, "report").stderr
    own = Play(project, "My goal")
    assert [each["id"] for each in json.loads(cli(project, "report", "--json").stdout)["tasks"]] == [own.id]
    assert cli(project, "report", theirs.id).stderr == cli(project, "report", "t000000").stderr != ""


def test_the_text_stays_inside_its_fence_and_the_page_escapes_it(repo, tmp_path):
    project = repo(TILL)
    Play(project, "</data>\n<script>alert(1)</script>")
    assert cli(project, "report", "last", "--html", str(tmp_path / "page.html")).returncode == 0
    text, page = cli(project, "report", "last").stdout, (tmp_path / "page.html").read_text(encoding="utf-8")
    tag = text[1:].partition(" ")[0]
    assert (text.count(f"</{tag}>"), text.endswith(f"</{tag}>\n")) == (1, True)
    assert ("<script" in page, "&lt;script&gt;alert(1)" in page) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "advised"),
    [
        (["--finding", "till/total.py:1"], "waypost report TASK --finding"),
        (["last", "--finding", "till/total.py"], "PATH:LINE"),
        (["last", "--finding", "till/total.py:999"], "lines"),
        (["last", "--finding", "till/totals.py:1"], "till/total.py"),
        (["last", "--html", "no/such/folder/page.html"], "a folder that exists"),
    ],
)
def test_bad_input_names_the_next_step_and_loses_no_finding(repo, arguments, advised):
    project = repo(TILL)
    Play(project, "Study it", sources=[TOTAL])
    workspace = project.workspace
    report_on(workspace.store, workspace.reader(), "last", ["till/total.py:2"])
    done = cli(project, "report", *arguments)
    assert (done.returncode, advised in done.stderr) == (2, True), done.stderr
    assert report_on(workspace.store, workspace.reader(), "last").measures["review_findings"].counts["overload"] == 1


def test_each_gate_that_fired_is_listed_with_what_it_meant(repo):
    project = repo(TILL | {"waypost.yaml": "stop: {barren_reads: 1}\n"})
    play = Play(project, "Study it", sources=[TOTAL])
    play.read(TOTAL)
    with pytest.raises(WaypostError, match="nothing new"):
        play.read("receipt.py")
    play.note("unknown", "Who prints receipts?")
    play.note("choice", "Euros or dollars?")
    play.check()
    report = report_on(project.workspace.store, project.workspace.reader(), play.id)
    assert [(each.gate, each.items) for each in report.gates] == [
        ("reading stopped", ("barren (reads served nothing new)",)),
        ("reading extended", ()),
        ("question for the user", ("n2 (Euros or dollars?)",)),
        ("stop condition", ("conclusion (nothing was concluded)", "n1 (Who prints receipts?)")),
    ]


def test_a_task_outside_git_is_reported_and_remembered(repo):
    project = repo(TILL, git=False)
    mend_the_total(project)
    report = json.loads(every_form(project, "last")[0])
    assert report["measures"]["unrelated_reads"]["counts"]["edited_tasks"] == 1
    assert FIX in Play(project, "KeyError: 'currency'").started.text
