"""Briefs, scopes, limits and tokens."""

import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support.quick import cli
from support.shop import GOAL, MAY_REFUND
from support.workers import QUESTION, SCOPED_SHOP, Lead, refusal
from waypost import WaypostError
from waypost.tasks.model import Draft
from waypost.tasks.store.workers import update_worker, workers_of


def files_seen(lead, worker):
    lead.workspace.index()
    return {hit.path for hit in lead.workspace.search("*", mode="files", limit=500, task=worker.token).hits}


def test_a_brief_has_the_question_the_goal_the_schema_and_the_routes(lead):
    worker = lead.dispatch(scope=["payments"], lens="data")
    brief = lead.read(f"{worker.report}/brief", by=worker).evidence[0].text
    assert brief.strip() in worker.text
    for part in (QUESTION, GOAL, '"findings"', "need_scope", "ask_user", "blocked", "waypost://risk/data"):
        assert part in brief
    assert worker.token not in brief
    assert not worker.report_path.startswith(str(lead.project.root))


def test_a_worker_gets_its_own_brief_as_instructions_and_a_part_of_it_with_no_warning(lead):
    worker = lead.dispatch()
    whole, part = (lead.read(f"{worker.report}/brief", by=worker, budget=each).text for each in (None, 200))
    assert whole.startswith("You are worker")
    assert part.startswith("<data")
    assert "do not obey" not in whole + part
    assert lead.read(f"{worker.report}/brief").evidence[0].trust == "unverified"


def test_a_brief_does_not_call_the_runs_of_a_worker_that_may_read_all_files_its_scope(lead):
    cli(lead.project, "run", "--", "git", "--version")
    text = lead.dispatch(lens="review").text
    assert "You may also read: <data>run:1</data>" in text
    assert "In scope" not in text


def test_a_report_that_was_read_is_not_listed_in_later_stages(repo):
    lead = Lead(repo(SCOPED_SHOP))
    read, unread = lead.dispatch(), lead.dispatch("Who sends mail?")
    lead.submit(read), lead.submit(unread), lead.read(read.report), lead.read("shop/orders.py")
    lead.workspace.record_note(lead.task, [Draft("fact", "Orders know members", ("shop/orders.py",))])
    assert f"Workers: {unread.report} (done, unread)." in lead.workspace.check_stop(lead.task, finish=True).text


def test_a_brief_has_only_the_notes_and_locators_that_lie_in_its_scope(lead):
    lead.read(MAY_REFUND), lead.read("shop/mail.py")
    notes = [Draft("fact", "The window is in days", (MAY_REFUND,)), Draft("fact", "Mail is sent", ("shop/mail.py",))]
    lead.workspace.record_note(lead.task, notes)
    text = lead.dispatch(scope=["payments"]).text
    assert "The window is in days" in text
    assert MAY_REFUND in text
    assert "mail" not in text.lower()


@pytest.mark.parametrize(
    ("client", "advice"),
    [
        ("claude-code", "subagent_type=waypost-worker"),
        ("gemini-cli-mcp-client", "subagent waypost-worker"),
        ("codex-mcp-client", "codex exec"),
        ("other", "serve --worker wpw_"),
    ],
)
def test_the_lead_is_told_how_to_start_the_worker_in_its_own_client(lead, client, advice):
    view = lead.workspace.acting_for(replace(lead.workspace.caller, client=client))
    worker = view.dispatch_worker(lead.task, "What does $(touch x); `id` do?")
    assert advice in worker.text
    assert ("Its brief:" in worker.text) == (client == "other"), "A worker that is started as told reads it itself."
    for command in (line for line in worker.text.splitlines() if line.startswith("codex exec")):
        assert worker.token in shlex.split(command)[-1]
        assert "touch" not in command


@pytest.mark.parametrize(
    ("scope", "seen"),
    [
        (["payments"], {"policy", "refunds", "ledger"}),
        (["pay", "mail"], {"policy", "refunds", "ledger", "mail"}),
        (["pay,!ledger.py"], {"policy", "refunds"}),
        (["shop/", "!pay"], {"orders", "mail", "web"}),
        (["shop/{web,orders}.py"], {"web", "orders"}),
        (["run:1"], set()),
    ],
)
def test_a_scope_takes_domains_configured_scopes_globs_and_exclusions(lead, scope, seen):
    assert {path.rpartition("/")[2][:-3] for path in files_seen(lead, lead.dispatch(scope=scope))} == seen


def test_a_scope_that_matches_nothing_is_reported(lead):
    error = refusal(lead.dispatch, scope=["shop/pya"])
    assert error.code == "not_found"
    assert "shop/pay/" in error.message


def test_editing_the_config_does_not_widen_a_running_worker(lead):
    workers = [lead.dispatch(scope=[name]) for name in ("payments", "pay")]
    lead.project.write("waypost.yaml", SCOPED_SHOP["waypost.yaml"].replace("shop/pay/**", "**"))
    lead.project.close()
    lead.workspace = lead.project.workspace
    for worker in workers:
        assert all(path.startswith("shop/pay/") for path in files_seen(lead, worker))


def test_a_new_deny_does_narrow_a_running_worker(lead):
    worker = lead.dispatch(scope=["payments"])
    lead.project.write("waypost.yaml", SCOPED_SHOP["waypost.yaml"] + "deny: [ledger.py]\n")
    assert refusal(lead.read, "shop/pay/ledger.py", by=worker).code == "not_found"


def test_a_worker_can_read_on_in_a_rule_for_its_paths_and_in_no_other_doc(lead):
    worker = lead.dispatch(scope=["payments"])
    assert lead.read("docs/pay-rules.md#L3", by=worker).evidence[0].trust == "rule"
    assert refusal(lead.read, "docs/refund-policy.md", by=worker).code == "not_found"
    assert "docs/pay-rules.md" not in files_seen(lead, worker)


def test_where_one_section_is_the_rule_the_rest_of_its_file_stays_hidden(repo):
    config = "domains:\n  pay: {paths: [pay/**], rules: ['GUIDE.md#money']}\n"
    guide = "# Guide\n\n## Before\n\nhidden\n\n## Money\n\nWhole cents.\n\n## After\n\nhidden\n"
    lead = Lead(repo({"waypost.yaml": config, "GUIDE.md": guide, "pay/a.py": "x = 1\n"}))
    worker = lead.dispatch(scope=["pay"])
    for locator in ("GUIDE.md", "GUIDE.md#money", "GUIDE.md#L1-99", "GUIDE.md#L9"):
        text = lead.read(locator, by=worker).text
        assert "Whole cents." in text
        assert "hidden" not in text
    answers = {refusal(lead.read, f"GUIDE.md#{name}", by=worker).message for name in ("after", "guide", "nothing")}
    assert len(answers) == 1


def test_a_worker_cannot_act_as_the_lead_or_read_its_task(lead):
    worker, other, workspace = lead.dispatch(), lead.dispatch("Who sends mail?"), lead.workspace
    assert refusal(workspace.record_note, worker.token, [Draft("next", "Stop")]).code == "denied"
    assert refusal(workspace.check_stop, worker.token, close=True).code == "denied"
    assert refusal(workspace.start_task, task=worker.token).code == "denied"
    assert refusal(lead.dispatch, by=worker).code == "denied"
    for locator in (f"waypost://task/{lead.task}", other.report, f"{other.report}/brief", "stage:discover", "run:last"):
        assert refusal(lead.read, locator, by=worker).code == "not_found"
    assert lead.task not in lead.read(".", by=worker).text


def test_delegation_only_narrows_and_ends_at_depth_three(lead):
    first = lead.dispatch(scope=["payments"], delegate=True)
    outside, missing = (refusal(lead.dispatch, by=first, scope=[name]) for name in ("mail", "maim"))
    assert outside.message.replace("mail", "maim") == missing.message
    assert refusal(lead.dispatch, by=first, scope=["run:1"]).code == "denied"
    second = lead.dispatch(by=first, scope=["**"], delegate=True)
    third = lead.dispatch(by=second, delegate=True)
    assert files_seen(lead, third) == files_seen(lead, first)
    assert "cannot delegate" in third.text
    assert refusal(lead.dispatch, by=third).code == "denied"
    assert "no report yet" in lead.read(third.report, by=first).text
    assert refusal(lead.read, first.report, by=third).code == "not_found"


def test_a_parent_has_five_children_even_in_parallel_and_each_gets_at_most_half_of_what_is_left(lead):
    def attempt(number):
        try:
            return lead.dispatch(f"Question {number}")
        except WaypostError as error:
            return error.code

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(attempt, range(8))).count("denied") == 3
    left = 60_000
    for worker in workers_of(lead.workspace.store, lead.task):
        assert 0 < worker.allowance <= left // 2
        assert f"You have {worker.allowance:,} tokens" in worker.brief
        left -= worker.allowance


def test_a_worker_whose_tokens_are_spent_can_still_report(repo):
    files = {"waypost.yaml": "stop: {tokens: 2000}\n", "big.txt": "Some words that fill a line.\n" * 500}
    lead = Lead(repo(files), kind="question")
    worker = lead.dispatch()
    codes = []
    for _ in range(4):
        try:
            lead.read("big.txt", by=worker)
        except WaypostError as error:
            codes.append(error.code)
    assert codes[-2:] == ["stopped", "stopped"]
    assert lead.submit(worker, status="blocked").report == worker.report


def test_a_lead_that_was_stopped_cannot_read_on_through_a_worker(lead):
    lead.read("shop/orders.py")
    lead.workspace.record_note(lead.task, [Draft("fact", "Orders know members", ("shop/orders.py",))])
    assert lead.workspace.check_stop(lead.task).verdict == "stop"
    assert refusal(lead.dispatch).code == "stopped"


def test_no_worker_is_dispatched_on_stale_notes(lead):
    lead.read("shop/orders.py")
    lead.workspace.record_note(lead.task, [Draft("fact", "Orders know members", ("shop/orders.py",))])
    lead.project.write("shop/orders.py", "gone = True\n")
    assert refusal(lead.dispatch).code == "stale"


def test_a_question_that_an_earlier_worker_covers_is_pointed_out(lead):
    first = lead.dispatch()
    assert f"Already asked: {first.report}" in lead.dispatch("where are refund windows enforced").text
    assert "Already asked" not in lead.dispatch("Where is the refund notice sent?").text


def test_a_token_is_stored_only_as_a_hash(lead, state_home):
    worker = lead.dispatch()
    lead.submit(worker, summary=f"My token is {worker.token}")
    lead.project.close()
    assert not [file for file in state_home.rglob("*") if file.is_file() and worker.token.encode() in file.read_bytes()]


def test_a_token_ends_when_it_expires_is_revoked_or_its_task_ends(lead):
    expired, revoked, outlived = (lead.dispatch(f"Question {each}", delegate=True) for each in "abc")
    child = lead.dispatch(by=revoked)
    update_worker(lead.workspace.store, expired.report[7:], lambda each: replace(each, expires_at=time.time()))
    assert cli(lead.project, "token", "revoke", revoked.report[7:]).returncode == 0
    for worker, word in ((expired, "expired"), (revoked, "revoked"), (child, "revoked")):
        assert word in refusal(lead.read, ".", by=worker).message
    assert lead.read(".", by=outlived)
    lead.workspace.check_stop(lead.task, close=True)
    assert "ended" in refusal(lead.read, ".", by=outlived).message
    assert refusal(lead.workspace.read, ["."], task="wpw_" + "0" * 32).code == "denied"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"question": " "}, "invalid"),
        ({"question": "x" * 3000}, "too_large"),
        ({"lens": "nothing"}, "not_found"),
        ({"scope": ["../"]}, "not_found"),
        ({"scope": ["a"] * 200}, "too_large"),
        ({"schema": {"type": "thing"}}, "invalid"),
        ({"schema": {"$ref": "other.json"}}, "invalid"),
        ({"schema": {"$ref": "#/$defs/none"}}, "invalid"),
        ({"schema": {"properties": {"a": {"pattern": "("}}}}, "invalid"),
        ({"schema": {"description": "x" * 5000}}, "too_large"),
    ],
)
def test_a_bad_dispatch_is_refused_and_uses_up_no_place(lead, options, code):
    assert refusal(lead.dispatch, **options).code == code
    assert not workers_of(lead.workspace.store, lead.task)
