"""A task's replies say what the model needs next, and not what it has just said or been told."""

import pytest

from support.agent import Lead, run
from support.shop import CHECK, GOAL, MAY_REFUND, MENDED, POLICY_FILE, PULLED, SHOP

ACCEPT = ["A member is refunded on day 45", "Others are not"]
UNCONFIGURED = {"waypost.yaml": "version: 1\n"}


def step(result):
    return result.text.rpartition("\n")[2]


def implementing(agent):
    agent.decide()
    return agent.check(finish=True)


def bodies(project, goal):
    project.workspace.index()
    pack = project.workspace.start_task(goal).pack
    return [each.locator.partition("@")[0] for each in pack if each.text and each.source_type == "code"]


def test_the_start_gives_the_ids_of_the_acceptance_items_and_not_their_text(lead):
    text = lead(accept=ACCEPT).started.text
    assert "a1, a2" in text
    assert ACCEPT[0] not in text


def test_a_goal_of_one_long_line_keeps_as_much_as_one_that_just_fits(lead):
    assert "x" * 190 in lead(goal="x" * 190 + " and so on" * 10).started.text


def test_a_short_goals_runner_up_comes_with_its_text_only_if_that_is_short(repo):
    long = "def log_refund(order):\n" + "".join(f"    order.step_{n}(refund=True)\n" for n in range(60))
    project = repo({"a.py": "def refund_window():\n    return 30\n", "b.py": long})
    assert bodies(project, "Widen the refund window") == ["a.py#refund_window"]


def test_no_text_comes_twice_in_a_pack(repo):
    method = "class Window:\n    '''The refund window.'''\n\n    def refund_window(self):\n        return 30\n"
    project = repo({"a.py": method, "b.py": method.replace("    ", "\t")})
    project.workspace.index()
    assert project.workspace.start_task("Widen the refund window").text.count("return 30") == 1


@pytest.mark.parametrize(("calls", "resume", "repeated"), [(0, False, False), (8, False, True), (8, True, False)])
def test_a_new_stage_repeats_a_conclusion_only_once_it_has_gone_out_of_view(lead, calls, resume, repeated):
    agent = lead()
    agent.decide()
    for _ in range(calls):
        agent.note("next")
    if resume:
        agent.resume()
    text = agent.check(finish=True).text
    assert ("Members get 60 days" in text, "Kept: n1." in text) == (repeated, not repeated)


def test_a_stale_verdict_shows_how_a_span_changed_that_was_cited_by_a_quote(lead):
    agent = lead(kind="question")
    agent.note("fact", "It counts from payment", POLICY_FILE, quote="order.paid_on")
    agent.project.write(POLICY_FILE, PULLED)
    assert "+    return (today - order.shipped_on)" in agent.check().text


def test_following_the_step_before_the_edit_leaves_the_verifier_nothing_to_ask(lead):
    agent = lead(accept=ACCEPT)
    advice = step(implementing(agent))
    assert f"waypost run -- {CHECK}" in advice
    assert "settles=[a1, a2]" in advice
    agent.project.write(POLICY_FILE, MENDED)
    run(agent.project, CHECK)
    agent.note("fact", "It passes", "run:1", settles=["a1", "a2"])
    verify, done = agent.check(finish=True), agent.check(finish=True)
    assert (verify.missing, done.verdict) == ((), "done")
    assert "expects: Members get 60 days" in verify.text
    assert "expects" not in done.text
    assert "Goal:" not in done.text
    assert f"n1 edited: {POLICY_FILE}\nrun:1 passed: " in done.text


def test_the_expected_outcome_comes_again_once_the_worktree_has_changed(lead):
    agent = lead()
    implementing(agent)
    assert ["expects" in agent.check().text for _ in range(2)] == [True, False]
    agent.project.write(POLICY_FILE, MENDED)
    assert "expects" in agent.check().text


def test_verdicts_alone_still_bring_the_goal_back_at_intervals(lead):
    agent = lead(goal=GOAL)
    assert [GOAL in agent.check().text for _ in range(9)] == [False] * 7 + [True, False]


def test_with_no_check_configured_the_command_that_last_passed_is_named(repo):
    project = repo(SHOP | UNCONFIGURED)
    assert "last passed" not in step(implementing(Lead(project)))
    run(project, "git --version")
    run(project, "git no-such-command")
    assert "(last passed: <data>git --version</data>)" in step(implementing(Lead(project)))


def test_an_unread_chain_asks_for_a_read_and_not_for_a_note(lead):
    agent = lead()
    agent.read(MAY_REFUND)
    noted = agent.note("decision", "Members get 60 days", MAY_REFUND, touches=[POLICY_FILE])
    assert "chain:" in noted.text
    assert "record_note" not in step(noted)


def test_a_run_that_fails_on_todays_code_is_the_next_step(lead):
    agent = lead()
    implementing(agent)
    agent.project.write(POLICY_FILE, SHOP[POLICY_FILE] + "# Not yet.\n")
    run(agent.project, CHECK)
    assert step(agent.check()).startswith("Next: mend what fails in run:1")


def test_the_agents_own_edit_is_no_news_but_any_other_is(lead):
    agent = lead()
    implementing(agent)
    agent.project.write(POLICY_FILE, MENDED)
    agent.project.write("shop/web.py", "PAGES = []\n")
    assert "read again: <data>shop/web.py</data>" in agent.read("shop/mail.py").text
