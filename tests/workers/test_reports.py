"""What a report is held to, and what the lead may make of it."""

import json
import sys
from pathlib import Path

import pytest

from support.quick import cli
from support.shop import CHECK, MAY_REFUND, MENDED
from support.workers import SCOPED_SHOP, Lead, refusal
from waypost.tasks.model import Draft

COUNT = {
    "type": "object",
    "properties": {"count": {"type": "integer"}, "evidence": {"type": "string"}, "where": {"type": "string"}},
    "required": ["count"],
    "additionalProperties": False,
}


@pytest.fixture
def worker(lead):
    return lead.dispatch(scope=["payments"])


def test_an_accepted_report_is_a_locator_a_file_and_a_trace(lead, worker):
    cited = lead.read(MAY_REFUND, by=worker, why="it decides").evidence[0].locator
    refusal(lead.read, "shop/mail.py", by=worker)
    assert lead.submit(worker, MAY_REFUND).report == worker.report
    report = lead.read(worker.report).evidence[0]
    assert report.trust == "unverified"
    assert f"The window is checked here [{cited}]" in report.text
    assert json.loads(Path(worker.report_path).read_text())["summary"] == "Found it"
    trace = lead.read(f"{worker.report}/trace").text
    for part in (cited, "it decides", "shop/mail.py", "not_found", "submit_report"):
        assert part in trace


def test_a_report_that_breaks_its_schema_is_refused_with_what_to_mend_and_kept(lead, worker):
    error = refusal(lead.submit, worker, status="finished", summary="Hours of work", findings=[{"claim": "x"}])
    assert error.code == "invalid"
    assert "$.status" in error.message
    assert "'evidence' is a required property" in error.message
    lead.project.close()
    lead.workspace = lead.project.workspace
    assert "Hours of work" in lead.read(worker.report).text
    assert "Hours of work" in lead.read(f"{worker.report}/refused", by=worker).text
    assert "Hours of work" in Path(worker.report_path).with_suffix(".refused.json").read_text()
    lead.submit(worker)
    assert "Hours of work" not in lead.read(worker.report).text


@pytest.mark.parametrize("text", ["I found it, in prose", '{"status": "done", "summ', "[" * 50_000, "x" * 70_000])
def test_text_that_is_no_report_is_kept_too_and_does_not_replace_an_accepted_one(lead, worker, text):
    lead.submit(worker)
    assert refusal(lead.workspace.submit_report, worker.token, text).code in ("invalid", "too_large")
    assert Path(worker.report_path).with_suffix(".refused.json").read_text().strip() == text
    assert "Found it" in lead.read(worker.report).text


def test_json_in_a_string_or_a_code_fence_is_a_report(lead, worker):
    assert lead.workspace.submit_report(worker.token, '```json\n{"status": "done", "summary": "Yes"}\n```').report


def test_a_report_may_cite_only_what_this_worker_read(lead, worker):
    sibling = lead.dispatch("Who books refunds?", scope=["payments"])
    version = lead.read("shop/pay/ledger.py#book").evidence[0].locator
    lead.read("shop/pay/ledger.py#book", by=sibling)
    for locator in ("shop/pay/ledger.py#book", version):
        error = refusal(lead.submit, worker, locator)
        assert "Finding 1" in error.message
        assert "not served" in error.message
        assert "quote" not in error.message
    ranked = lead.workspace.search("refund window", task=worker.token).query
    assert "ranked search" in refusal(lead.submit, worker, ranked).message
    outside, missing = (refusal(lead.submit, worker, f"shop/{name}.py").message for name in ("web", "wab"))
    assert outside.replace("web", "wab") == missing


def test_a_leads_own_schema_is_enforced_and_its_citations_are_found(lead):
    worker, submit = lead.dispatch(schema=COUNT), lead.workspace.submit_report
    assert "$.count" in refusal(submit, worker.token, {"count": "two"}).message
    assert "not served" in refusal(submit, worker.token, {"count": 2, "evidence": MAY_REFUND}).message
    version = lead.read(MAY_REFUND).evidence[0].locator
    assert "not served" in refusal(submit, worker.token, {"count": 2, "where": version}).message
    assert submit(worker.token, {"count": 2, "evidence": "I counted them."})
    assert submit(worker.token, {"status": "need_scope", "summary": "I need the mail code"})
    assert "wider scope" in lead.read(worker.report).text


@pytest.mark.parametrize("schema", [{"$ref": "#"}, {"properties": {"a": {"pattern": "^(a|a)+$"}}}])
def test_a_schema_that_would_run_for_ever_is_cut_short(lead, schema, monkeypatch):
    monkeypatch.setattr("waypost.workers.schemas._SECONDS", 0.05)
    worker = lead.dispatch(schema=schema)
    assert "too long" in refusal(lead.workspace.submit_report, worker.token, {"a": "a" * 60 + "!"}).message


def test_a_finding_on_code_that_changed_before_the_report_is_refused_as_stale(lead, worker):
    lead.read(MAY_REFUND, by=worker)
    lead.project.write("shop/pay/policy.py", MENDED)
    assert refusal(lead.submit, worker, MAY_REFUND).code == "stale"
    lead.read(MAY_REFUND, by=worker)
    assert lead.submit(worker, MAY_REFUND)


def test_a_finding_on_code_that_changes_later_is_stale_and_cannot_be_adopted(lead, worker):
    cited = lead.read(MAY_REFUND, by=worker).evidence[0].locator
    lead.submit(worker, cited)
    before = lead.read(worker.report).evidence[0]
    lead.project.write("shop/pay/policy.py", MENDED)
    assert "STALE" not in before.text
    assert "STALE" in lead.read(worker.report).text
    assert lead.project.status(before.locator) == "changed"
    assert f"{worker.report} (done, stale)" in lead.workspace.check_stop(lead.task).text
    assert refusal(lead.workspace.record_note, lead.task, [Draft("fact", "It is checked", (cited,))]).code == "stale"


def test_a_workers_search_is_judged_in_its_own_scope(lead, worker):
    lead.workspace.index()
    lead.submit(worker, lead.workspace.search("may_refund", mode="text", task=worker.token).query)
    lead.project.write("shop/new.py", "may_refund = 1\n")
    assert "STALE" not in lead.read(worker.report).text
    lead.project.write("shop/pay/new.py", "may_refund = 1\n")
    assert "STALE" in lead.read(worker.report).text


def test_an_accepted_claim_is_no_fact_until_the_lead_has_seen_its_evidence(lead, worker):
    cited = lead.read("shop/pay/ledger.py#book", by=worker).evidence[0].locator
    lead.submit(worker, cited)
    lead.read(worker.report)
    for evidence in (worker.report, cited):
        assert refusal(lead.workspace.record_note, lead.task, [Draft("fact", "Booked", (evidence,))]).code == "invalid"
    assert lead.workspace.check_stop(lead.task).verdict == "continue"
    lead.read(cited)
    assert lead.workspace.record_note(lead.task, [Draft("fact", "Booked", (cited,))]).ids


def test_the_leads_drift_marks_a_report_and_is_not_told_to_the_worker(lead):
    lead.read("shop/orders.py")
    lead.workspace.record_note(lead.task, [Draft("fact", "Orders know members", ("shop/orders.py",))])
    worker = lead.dispatch(scope=["payments"])
    lead.project.write("shop/orders.py", "gone = True\n")
    assert "stale" not in lead.submit(worker).text + lead.read(worker.report, by=worker).text
    assert "while n1 was stale" in lead.read(worker.report).text


def test_a_report_on_a_file_that_is_denied_later_is_withheld(lead, worker):
    lead.read(MAY_REFUND, by=worker)
    lead.submit(worker, MAY_REFUND)
    lead.project.write("waypost.yaml", SCOPED_SHOP["waypost.yaml"] + "deny: [policy.py]\n")
    text = lead.read(worker.report).evidence[0].text
    assert "withheld" in text
    assert "policy.py" not in text


def test_removing_a_task_removes_its_report_files(lead, worker):
    lead.submit(worker)
    assert cli(lead.project, "task", "remove", lead.task).returncode == 0
    assert not Path(worker.report_path).exists()


@pytest.fixture
def reviewed(repo):
    """A change that lacks only the review which its goal requires."""
    config = SCOPED_SHOP["waypost.yaml"] + "goals:\n  fix: {review: true, checks: [tests]}\n"
    lead = Lead(repo(SCOPED_SHOP | {"waypost.yaml": config}), kind="fix")
    lead.read(MAY_REFUND)
    decision = Draft("decision", "My cunning plan", (MAY_REFUND,), touches=("shop/pay/policy.py",))
    lead.workspace.record_note(lead.task, [decision])
    lead.finish = lambda: lead.workspace.check_stop(lead.task, finish=True)
    if gaps := tuple(each.id for each in lead.workspace.check_stop(lead.task).missing):
        lead.workspace.record_note(lead.task, [Draft("fact", "My cunning reason", (MAY_REFUND,), settles=gaps)])
    assert lead.finish().verdict == "advanced"
    lead.project.write("shop/pay/policy.py", MENDED)
    lead.test = lambda: cli(lead.project, "run", "--", sys.executable, *CHECK.split()[-5:])
    assert lead.test().returncode == 0
    assert lead.finish().verdict == "advanced"
    return lead


def test_a_reviewer_gets_goal_diff_and_runs_and_none_of_the_reasoning(reviewed):
    result = reviewed.finish()
    assert (result.verdict, [each.id for each in result.missing]) == ("unverified", ["review"])
    reviewer = reviewed.dispatch("Is this right?", lens="review", delegate=True)
    assert "60 if order.member" in reviewer.text
    assert "run:1 passed" in reviewer.text
    assert "cunning" not in reviewer.text + reviewed.dispatch(by=reviewer).text
    assert "OK" in reviewed.read("run:1", by=reviewer).text
    assert "verdict" in refusal(reviewed.submit, reviewer).message
    assert reviewed.finish().verdict == "unverified"
    reviewed.submit(reviewer, "git:diff", verdict="accept")
    assert reviewed.finish().verdict == "done"


def test_a_verdict_counts_only_for_the_whole_change_as_it_is_now(reviewed):
    reviewed.submit(reviewed.dispatch(lens="review", scope=["mail"]), verdict="accept")
    assert reviewed.finish().verdict == "unverified"
    reviewed.submit(reviewed.dispatch(lens="review"), verdict="accept")
    reviewed.project.write("shop/pay/policy.py", MENDED + "# More.\n" * 900)
    reviewed.test()
    assert [each.id for each in reviewed.finish().missing] == ["review"]


def test_a_rejection_stands_until_the_code_changes_and_a_required_review_is_never_refused(reviewed):
    first = reviewed.dispatch(lens="review")
    reviewed.submit(first, verdict="reject")
    assert "final" in refusal(reviewed.submit, first, verdict="accept").message
    for _ in range(4):
        reviewed.submit(reviewed.dispatch(lens="review"), verdict="accept")
    assert f"{first.report} rejects" in reviewed.finish().text
    assert refusal(reviewed.dispatch, lens="review").code == "denied"
    reviewed.project.write("shop/pay/policy.py", MENDED + "# Mended.\n")
    reviewed.test()
    reviewed.submit(reviewed.dispatch(lens="review"), verdict="accept")
    assert reviewed.finish().verdict == "done"


def test_a_reviewer_cannot_accept_what_it_was_never_shown(reviewed):
    reviewed.project.write("shop/pay/policy.py", MENDED + "".join(f"RATE_{n} = {n}\n" for n in range(400)))
    reviewed.project.write("shop/pay/zones.py", "ZONES = []\n")
    reviewer = reviewed.dispatch(lens="review")
    assert "shop/pay/zones.py" in refusal(reviewed.submit, reviewer, verdict="accept").message
    reviewed.read("git:diff", by=reviewer, budget=10_000)
    assert reviewed.submit(reviewer, verdict="accept")
