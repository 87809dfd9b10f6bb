"""Reading is stopped when it is waste, and never when it is progress."""

import pytest

from support.agent import agent_in, run
from support.quick import cli
from support.shop import CHECK, MAY_REFUND, MENDED, POLICY_FILE, SHOP
from waypost import WaypostError

MANY = {f"lib/m{number}.py": f"def f{number}():\n    return '{'word ' * 40}'\n" for number in range(30)}


def read_until_refused(agent, files):
    return next((count, refusal) for count, path in enumerate(files) if (refusal := agent.refusal(path, why="to see")))


def test_after_stop_only_an_unknown_reopens_reading_and_then_only_the_user(lead):
    agent = lead({"waypost.yaml": "stop: {extensions: 1}"})
    agent.decide()
    assert agent.check().verdict == "stop"
    assert agent.refusal("shop/mail.py").code == "stopped"
    with pytest.raises(WaypostError, match="stop conditions are met"):
        agent.search("ledger")
    assert not agent.project.read("shop/mail.py").errors, "A call without the task belongs to somebody else."

    first = agent.note("unknown", "Is mail affected?")
    assert "extension 1 of 1" in first.text
    assert not agent.refusal("shop/mail.py")
    agent.note("fact", "No", "shop/mail.py", settles=first.ids)
    assert agent.check().verdict == "stop"

    agent.note("unknown", "Is the ledger affected?")
    assert agent.missing()[0] == "extend"
    assert agent.check().verdict == "ask_user"
    assert agent.refusal("shop/pay/ledger.py").code == "stopped"
    agent.note("answer", "Yes, read on")
    assert not agent.refusal("shop/pay/ledger.py")


def test_a_refused_extension_leaves_reading_closed_and_the_task_finishable(lead):
    agent = lead({"waypost.yaml": "stop: {extensions: 0}"})
    agent.decide()
    agent.check()
    unknown = agent.note("unknown", "Is mail affected?")
    agent.note("answer", "No, decide now", settles=["extend"])
    assert agent.missing() == list(unknown.ids)
    assert agent.refusal("shop/mail.py").code == "stopped"
    agent.note("inference", "Probably not", settles=unknown.ids)
    assert agent.finish() == "advanced"
    assert not agent.refusal("shop/mail.py")


def test_asking_the_same_unknown_again_buys_nothing(lead):
    agent = lead()
    agent.decide()
    agent.note("inference", "No", settles=agent.note("unknown", "Is mail affected?").ids)
    agent.check()
    agent.note("unknown", "is mail  affected?")
    agent.check()
    assert agent.refusal("shop/mail.py").code == "stopped"


def test_tokens_need_a_why_past_half_run_out_and_are_not_reset_by_a_resume_or_the_config(lead):
    agent = lead(MANY | {"waypost.yaml": "stop: {tokens: 1000}"})
    files = iter(MANY)
    refusal = next(refusal for path in files if (refusal := agent.refusal(path)))
    assert "Call again with why" in refusal.message
    _, refusal = read_until_refused(agent, files)
    assert "1,000 tokens" in refusal.message

    agent.project.write("waypost.yaml", "stop: {tokens: 900000}")
    agent.project.close()
    agent.resume()
    assert agent.refusal("shop/mail.py", why="to see").code == "stopped"
    agent.note("unknown", "What do the others hold?")
    count, _ = read_until_refused(agent, files)
    assert 2 <= count <= 5, "An extension is about a quarter of the stage's tokens."
    assert cli(agent.project, "task", "extend").returncode == 0
    assert not agent.refusal("shop/mail.py", why="to see")


def test_calls_that_serve_nothing_new_stop_reading_however_they_are_spelled(lead):
    agent = lead()
    for locator in (POLICY_FILE, MAY_REFUND, f"{POLICY_FILE}:1-3", "REFUND_DAYS", f"{POLICY_FILE}#L4"):
        assert not agent.refusal(locator)
    assert "4 calls in a row" in agent.refusal("shop/mail.py").message
    agent.resume()
    assert not agent.refusal("shop/mail.py")


def test_a_new_search_with_no_hits_is_news_and_one_with_old_hits_is_not(lead):
    agent = lead()
    for number in range(6):
        assert not agent.search(f"absent_{number}", mode="text").hits
    for words in ("restocking_fee", "restocking_fe", "restocking_f", "restocking_", "restocking"):
        agent.search(words, mode="text")
    assert agent.refusal("shop/mail.py").code == "stopped"


def test_a_repeated_span_fails_alone_in_a_batch_and_is_served_once_it_changes(lead):
    agent = lead(MANY)
    for path in list(MANY)[:4]:
        agent.read(MAY_REFUND, path)
    mixed = agent.read(MAY_REFUND, "shop/mail.py")
    assert [(each.locator, each.code) for each in mixed.errors] == [(MAY_REFUND, "stopped")]
    assert "refund_notice" in mixed.text
    agent.project.write(POLICY_FILE, MENDED)
    assert "60 if order.member" in agent.read(MAY_REFUND).text


def test_runs_diffs_rules_and_changed_files_stay_readable(lead):
    agent = lead()
    agent.decide()
    agent.check()
    run(agent.project, CHECK)
    agent.project.write("shop/mail.py", "FOOTER = 1\n")
    assert agent.refusal("shop/pay/ledger.py").code == "stopped"
    for locator in ("run:last", "git:diff", "docs/pay-rules.md", "shop/mail.py", f"waypost://task/{agent.task}"):
        assert not agent.refusal(locator), locator


def test_the_goal_and_non_goals_come_back_at_intervals(lead):
    agent = lead(MANY, non_goals=["No renaming"])
    replies = [agent.read(path).text for path in list(MANY)[:16]]
    assert all(reply.startswith(f"Task {agent.task}.") for reply in replies)
    assert [number for number, reply in enumerate(replies, 1) if "No renaming" in reply] == [8, 16]


def test_freshness_defaults_to_what_the_task_was_served_even_after_a_restart(lead):
    agent = lead()
    agent.read(MAY_REFUND)
    agent.project.close()
    agent.project.write(POLICY_FILE, MENDED)
    result = agent.project.workspace.check_freshness(task=agent.task)
    assert [each.locator.partition("@")[0] for each in result.items if not each.holds] == [MAY_REFUND]


async def test_require_task_refuses_calls_without_one(repo):
    async with agent_in(repo(SHOP | {"waypost.yaml": "stop: {require_task: true}"})) as agent:
        assert "Call start_task" in (await agent.read(MAY_REFUND)).text
        await agent.start("Look at shop/mail.py")
        assert not (await agent.read(MAY_REFUND)).code
