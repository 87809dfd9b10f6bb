"""A goal may keep a stage to a configured scope."""

from support.agent import pull
from support.quick import cli
from support.shop import GOAL, MAY_REFUND, POLICY_FILE, PULLED

CONFIG = """\
scopes:
  pay: {paths: [shop/pay/, "!shop/pay/ledger.py"]}
  tests: {paths: [tests/]}
goals:
  change: {scopes: {discover: pay, implement: tests}}
"""


def test_each_stage_reads_within_its_scope_and_what_went_stale(lead):
    lead = lead({"waypost.yaml": CONFIG}, goal=GOAL)
    assert {each.locator.split("/")[1] for each in lead.started.pack if each.source_type == "code"} == {"pay"}
    assert {each.path for each in lead.search("refund", mode="text").hits} == {POLICY_FILE, "shop/pay/refunds.py"}
    for outside in ("shop/web.py", "shop/pay/ledger.py", "query:text/refund?in=docs"):
        assert "scope of this stage" in lead.refusal(outside).message
    lead.read(MAY_REFUND)
    lead.note("decision", "Members get 60 days", MAY_REFUND, touches=[POLICY_FILE])
    lead.note("inference", "The callers do not matter", settles=lead.missing())
    assert lead.finish() == "advanced"

    assert (lead.refusal("tests/test_refund.py"), lead.refusal(MAY_REFUND).code) == (None, "stopped")
    pull(lead.project, {POLICY_FILE: PULLED})
    assert lead.check().verdict == "stale"
    assert "shipped_on" in lead.read(MAY_REFUND).text


def test_doctor_names_a_scope_or_stage_that_does_not_exist(repo):
    printed = cli(repo({"waypost.yaml": "goals:\n  change: {scopes: {plan: nowhere}}\n"}), "doctor").stdout
    assert ("no scope is called `nowhere`" in printed, "no stage `plan`" in printed) == (True, True)
