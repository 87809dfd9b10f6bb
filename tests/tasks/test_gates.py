"""Drift, risks, chains, requirements and the verifier, one case at a time."""

import sys
from collections import Counter

import pytest

from support.agent import Lead, pull, run
from support.quick import cli
from support.shop import CHECK, MAY_REFUND, MENDED, POLICY, POLICY_FILE, PULLED, SHOP
from waypost import WaypostError
from waypost.sources.resolvers import Resolvers

STRICT = {"waypost.yaml": "freshness: strict"}


def implementing(agent):
    agent.decide()
    assert agent.finish() == "advanced"
    agent.project.write(POLICY_FILE, MENDED)
    return agent


def test_before_the_edits_begin_even_a_local_commit_is_drift(lead):
    agent = lead()
    agent.decide()
    agent.project.write(POLICY_FILE, PULLED)
    agent.project.commit()
    assert agent.finish() == "stale"


def test_a_commit_of_content_that_was_seen_in_the_worktree_is_the_tasks_own(lead):
    agent = lead()
    agent.decide()
    agent.project.write(POLICY_FILE, MENDED)
    assert agent.check().verdict == "stop"
    agent.project.commit()
    assert agent.finish() == "advanced"


def test_a_rebase_onto_unrelated_work_does_not_block(lead):
    agent = lead()
    project = agent.project
    project.git("checkout", "-q", "-b", "theirs")
    project.write("shop/mail.py", "FOOTER = 1\n")
    project.commit()
    project.git("checkout", "-q", "main")
    implementing(agent).project.commit()
    project.git("rebase", "-q", "theirs")
    assert agent.finish() == "advanced"


def test_other_evidence_does_not_confirm_a_change_that_was_never_read(lead):
    agent = lead()
    decision = agent.decide()
    pull(agent.project, {POLICY_FILE: PULLED})
    with pytest.raises(WaypostError, match="was not read since"):
        agent.note("fact", "Fine", POLICY_FILE, quote="order.total // 10", settles=[decision])
    agent.note("fact", "Fine", POLICY_FILE, quote="today - order.shipped_on", settles=[decision])
    assert agent.finish() == "advanced"


def test_evidence_that_is_gone_is_replaced_or_withdrawn(lead):
    agent = lead(kind="question")
    first, second = (agent.note("fact", "So", "shop/orders.py").ids[0] for _ in range(2))
    (agent.project.root / "shop/orders.py").unlink()
    assert agent.missing() == [first, second]
    agent.note("inference", "It was so", settles=[first])
    agent.note("fact", "Now so", "shop/mail.py", quote="def refund_notice", settles=[second])
    assert agent.finish() == "done"


def test_a_quote_from_a_file_goes_stale_only_with_the_function_around_it(lead):
    agent = lead(kind="question")
    agent.note("fact", "So", POLICY_FILE, quote="6:     return (today -  order.paid_on).days ... REFUND_DAYS")
    agent.project.write(POLICY_FILE, POLICY.replace("// 10", "// 20"))
    assert agent.check().verdict == "stop"
    agent.project.write(POLICY_FILE, PULLED)
    assert agent.check().verdict == "stale"


def test_a_search_that_only_the_tasks_own_edit_has_changed_stands(lead):
    agent = lead()
    agent.note("fact", "Defined and used once", agent.search("REFUND_DAYS", mode="text").query)
    assert implementing(agent).missing() == []
    agent.project.write("shop/mail.py", "from shop.pay.policy import REFUND_DAYS\n")
    assert agent.check().verdict == "stale"


def test_a_rule_that_changes_must_be_read_and_acknowledged(lead):
    agent = lead()
    agent.decide()
    pull(agent.project, {"docs/pay-rules.md": "# Payments\n\nRefunds need two approvals.\n"})
    (item,) = agent.check().missing
    assert "two approvals" in agent.read(*item.locators).text
    agent.note("inference", "The window is not affected", settles=[item.id])
    assert agent.finish() == "advanced"


def test_strict_counts_any_change_but_the_tasks_own(lead):
    agent = implementing(lead(STRICT))
    agent.project.commit()
    assert agent.missing() == []
    pull(agent.project, {"shop/mail.py": "FOOTER = 1\n"})
    assert agent.missing() == ["drift"]
    agent.note("inference", "Mail does not matter", settles=["drift"])
    assert agent.finish() == "advanced"


def test_drift_and_edits_are_seen_in_another_repository(repo):
    billing = repo({"api.py": "def charge():\n    return 1\n"}, name="billing")
    project = repo(SHOP | {"waypost.yaml": "repos: {billing: ../billing}"})
    assert cli(project, "trust", "--yes").returncode == 0
    agent = Lead(project)
    agent.read("repo:billing/api.py#charge")
    (decision,) = agent.note("decision", "Charge 3", "repo:billing/api.py#charge", touches=["repo:billing/api.py"]).ids
    pull(billing, {"api.py": "def charge():\n    return 2\n"})
    assert agent.finish() == "stale"
    agent.note("fact", "Still", "repo:billing/api.py", quote="return 2", settles=[decision])
    assert agent.finish() == "advanced"
    run(project, f"{sys.executable} -c pass")
    billing.write("api.py", "def charge():\n    return 3\n")
    assert (agent.finish(), agent.finish()) == ("advanced", "unverified")
    run(project, f"{sys.executable} -c pass")
    assert agent.finish() == "done"


def test_an_edit_outside_touches_is_flagged_until_a_decision_cites_the_diff(lead):
    agent = implementing(lead())
    agent.project.write("shop/mail.py", "FOOTER = 1\n")
    assert agent.finish() == "unverified"
    agent.project.commit()
    agent.note("decision", "Mail too", "shop/mail.py", quote="FOOTER = 1", touches=["shop/mail.py"])
    (item,) = agent.check().missing
    assert "shop/mail.py" in item.text
    agent.read(*item.locators)
    agent.note("decision", "Mail too", *item.locators)
    assert agent.finish() == "advanced"


def test_what_a_run_leaves_behind_is_no_edit_and_a_commit_keeps_the_run_good(lead):
    agent = implementing(lead())
    run(agent.project, CHECK)
    cli(agent.project, "run", "--", sys.executable, "-c", "open('report.xml', 'w')")
    assert agent.finish() == "advanced"
    agent.project.commit()
    assert agent.finish() == "done"


def test_a_check_counts_only_by_its_exact_command(lead):
    agent = implementing(lead())
    agent.finish()
    assert run(agent.project, f"{CHECK} -k day_45").returncode == 0
    assert agent.missing() == ["check:tests"]
    cli(agent.project, "run", "--", CHECK)
    assert agent.finish() == "done"


def test_acceptance_needs_evidence_from_after_the_edit_that_did_not_fail(lead):
    agent = lead(accept=["Members get 60 days"])
    agent.decide()
    agent.note("fact", "It will", MAY_REFUND, settles=["a1"])
    agent.finish()
    agent.project.write(POLICY_FILE, MENDED)
    agent.finish()
    run(agent.project, f"{sys.executable} -c 1/0")
    agent.note("fact", "It does", "run:last", settles=["a1"])
    agent.note("inference", "Surely", settles=["a1"])
    run(agent.project, CHECK)
    assert agent.missing() == ["a1"]
    agent.note("fact", "It does", "run:last", settles=["a1"])
    assert agent.finish() == "done"


def test_a_change_with_no_touches_is_not_done_while_its_last_run_fails(lead):
    agent = lead()
    agent.note("fact", "Fixed", "shop/orders.py")
    run(agent.project, CHECK)
    assert [agent.finish() for _ in range(3)] == ["advanced", "advanced", "unverified"]
    assert agent.check(close=True).verdict == "closed"


def test_a_task_is_finished_without_git(lead):
    agent = implementing(lead(git=False))
    agent.project.write("shop/mail.py", "FOOTER = 1\n")
    assert agent.missing() == ["edits"]
    agent.note("decision", "Mail too", "shop/mail.py", quote="FOOTER = 1", touches=["shop/mail.py"])
    assert (agent.finish(), agent.finish()) == ("advanced", "unverified")
    run(agent.project, CHECK)
    assert agent.finish() == "done"


def test_risks_come_from_what_is_touched_and_written_not_from_what_was_read(lead):
    agent = lead({"waypost.yaml": "risks: {money: {patterns: ['total', 'member']}}"})
    agent.read(f"{POLICY_FILE}#restocking_fee")
    assert implementing(agent).missing() == ["risk:money"]
    agent.note("inference", "No amount changes", settles=["risk:money"])
    assert agent.finish() == "advanced"


def test_a_risk_that_needs_approval_is_the_users_to_settle_and_no_means_no(lead):
    agent = lead({"waypost.yaml": "risks: {money: {paths: ['shop/pay/**'], approve: true}}"})
    agent.decide()
    agent.note("fact", "Harmless", MAY_REFUND, settles=["risk:money"])
    assert agent.finish() == "ask_user"
    agent.note("answer", "No, not this week")
    assert agent.finish() == "continue"
    agent.note("answer", "Go ahead after all", settles=["risk:money"])
    assert agent.finish() == "advanced"
    assert "Answers relayed by the agent (2)" in agent.check(close=True).text


def test_a_chain_is_read_from_its_entry_to_its_side_effect(lead):
    agent = lead({"shop/api.py": "from shop.pay.refunds import refund\n\n\ndef post(order):\n    refund(order, 0)\n"})
    agent.read("shop/pay/refunds.py#refund")
    agent.note("decision", "Round it", "shop/pay/refunds.py#refund", touches=["shop/pay/refunds.py"])
    (chain,) = agent.check().missing
    assert chain.locators == ("shop/api.py#post", "shop/pay/ledger.py#book")
    agent.read("shop/api.py")
    agent.note("fact", "It appends", "shop/pay/ledger.py", quote="file.write(")
    assert agent.finish() == "advanced"


def test_a_dynamic_call_is_settled_with_a_reason(lead):
    agent = lead({"hub.py": "def send(target, name):\n    return getattr(target, name)()\n"})
    agent.note("decision", "Log it", "hub.py", quote="def send", touches=["hub.py"])
    (chain,) = agent.check().missing
    assert "dynamic" in chain.text
    agent.note("inference", "Targets are plain handlers", settles=[chain.id])
    assert agent.finish() == "advanced"


def test_a_requirement_reopens_decisions_and_replaces_acceptance(lead):
    agent = lead(accept=["60 days"])
    decision = agent.decide()
    assert agent.check().verdict == "stop"
    (requirement,) = agent.note("requirement", "Make it 90 days", settles=["a1"]).ids
    assert not agent.refusal("shop/mail.py")
    assert agent.finish() == "stale"
    agent.note("decision", "Members get 90 days", settles=[decision])
    assert agent.finish() == "advanced"
    agent.project.write(POLICY_FILE, MENDED)
    agent.finish()
    assert agent.missing() == ["check:tests", requirement]


def test_an_observation_expires_with_its_stage(lead):
    agent = lead()
    agent.note("observation", "Production has 12 members")
    assert "observation (unverified): Production has 12" in agent.resume().text
    implementing(agent)
    assert "Production has 12" not in agent.resume().text
    assert "Production has 12" in agent.read("stage:discover").text


def test_a_verdict_reads_each_cited_span_once(lead, monkeypatch):
    agent = lead()
    agent.read("shop/mail.py")
    agent.decide()
    for _ in range(3):
        agent.note("fact", "It holds", MAY_REFUND, "shop/mail.py")
    opened, resolve = Counter(), Resolvers.resolve

    def counting(resolvers, locator, caller):
        opened[str(locator.bare())] += 1
        return resolve(resolvers, locator, caller)

    monkeypatch.setattr(Resolvers, "resolve", counting)
    assert agent.finish() == "advanced"
    assert (opened[MAY_REFUND], opened["shop/mail.py"]) == (1, 1)
