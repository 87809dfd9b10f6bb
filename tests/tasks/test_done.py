"""`check_stop` with `done` takes finished work through every gate in one call."""

import re
from functools import partial

import pytest

from support.agent import agent_in, pull, run
from support.shop import CHECK, GOAL, MAY_REFUND, MENDED, POLICY_FILE, PULLED, SHOP
from waypost import Draft, WaypostError
from waypost.render.tokens import count_tokens

CLOSING = Draft("decision", "Members get 60 days")
MAIL = SHOP["shop/mail.py"]


def finish(lead, *notes):
    result = lead.check(done=True, notes=notes)
    return result.verdict, [each.id.partition(":")[0] for each in result.missing]


def mend(lead):
    lead.project.write(POLICY_FILE, MENDED)
    run(lead.project, CHECK)


async def test_an_agent_that_edits_first_needs_two_calls(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        started = await agent.start(GOAL, accept=["A member is refunded on day 45"])
        assert "done=true" in started.text.splitlines()[-1]
        project.write(POLICY_FILE, MENDED)
        project.write("shop/notes.py", "x = 1\n" * 50)
        run(project, CHECK)
        result = await agent.check(done=True, notes=[{"kind": "decision", "text": "60 days", "settles": "a1"}])
        assert (result.verdict, agent.bookkeeping) == ("done", 2), result.text
        assert "shop/notes.py" in result.text
        assert "1 passed" in result.text
        assert not (await agent.read("stage:discover", "stage:implement", "stage:verify")).errors


def test_it_seals_what_passes_and_names_all_that_is_still_ahead(lead):
    lead = lead(accept=["It works"])
    lead.decide()
    assert finish(lead) == ("unverified", ["diff", "check", "a1"])
    assert lead.check().stage == "implement"
    mend(lead)
    assert finish(lead, Draft("fact", "The test passes", settles=("a1",))) == ("done", [])


def test_the_stop_conditions_hold_it(lead):
    lead = lead()
    mend(lead)
    assert finish(lead) == ("continue", ["conclusion"])
    cited = Draft("decision", "may_refund gives members 60 days", (MAY_REFUND,), touches=(POLICY_FILE,))
    assert finish(lead, cited, Draft("unknown", "Who is a member?")) == ("continue", ["n2", "chain"])


def test_a_note_may_cite_the_agents_own_edit_once_it_has_run_it(lead):
    lead = lead()
    version = lead.read(MAY_REFUND).evidence[0].locator
    lead.project.write(POLICY_FILE, MENDED)
    with pytest.raises(WaypostError, match="today's version"):
        lead.note("decision", "60 days", version, touches=[POLICY_FILE])
    run(lead.project, CHECK)
    assert lead.note("decision", "60 days", version, touches=[POLICY_FILE]).ids == ("n1",)


@pytest.mark.parametrize(
    ("path", "text", "verdict"),
    [
        ("shop/mail.py", f"{MAIL}x = 1\n", "done"),
        ("shop/mail.py", MAIL + "x = 1\n" * 21, "unverified"),
        ("waypost.yaml", "checks: {}\n", "unverified"),
        (".env", "KEY=1\n", "unverified"),
    ],
)
def test_only_a_small_edit_outside_touches_is_adopted_with_the_closing_note(lead, path, text, verdict):
    lead = lead()
    lead.decide()
    lead.finish()
    lead.project.write(path, text)
    mend(lead)
    assert finish(lead)[1] == ["edits"]
    assert finish(lead, Draft("fact", "It passes", ("run:last",)))[0] == verdict


def test_an_adopted_edit_meets_the_risks(lead):
    lead = lead({"waypost.yaml": "risks: {mail: {paths: [shop/mail.py], approve: true}}\n"})
    lead.decide()
    lead.project.write("shop/mail.py", f"{MAIL}x = 1\n")
    mend(lead)
    assert finish(lead, CLOSING) == ("ask_user", ["risk"])
    assert finish(lead, CLOSING) == ("ask_user", ["risk"])
    assert "n4" not in lead.resume().text


@pytest.mark.parametrize("tool", ["record_note", "check_stop"])
def test_a_batch_that_is_mended_and_sent_again_is_recorded_once(lead, tool):
    lead = lead()
    send = partial(getattr(lead.project.workspace, tool), lead.task)
    drafts = [Draft("next", "Write the test"), Draft("fact", "It is 30 days", (MAY_REFUND,)), Draft("unknown", "Why?")]
    with pytest.raises(WaypostError, match=r"^Nothing was recorded\. .* all 3 notes again\.\nNote 2: .*not served"):
        send(notes=drafts)
    assert "n1" not in lead.resume().text
    lead.read(MAY_REFUND)
    send(notes=drafts)
    assert "n2 fact: It is 30 days" in lead.resume().text
    assert lead.note("next").ids == ("n4",)


def test_a_refusal_names_every_refused_note_and_gives_each_cause_once(lead):
    lead = lead()
    drafts = [Draft("fact", "So"), Draft("next", "Go on"), Draft("fact", "And so"), Draft("next", " ")]
    drafts += [Draft("next", "Go on", settles=(f"n{900 + number}",)) for number in range(196)]
    with pytest.raises(WaypostError) as raised:
        lead.project.workspace.record_note(lead.task, drafts)
    text = raised.value.message
    assert "\nNotes 1, 3: A fact needs" in text
    assert "\nNote 24: There is no n919" in text
    named = ", ".join(re.findall(r"(?m)^Notes? ([\d, ]+):", text))
    assert sorted(map(int, named.split(","))) == [1, *range(3, 201)]
    assert count_tokens(text) <= 2000


def test_a_hit_that_was_shown_can_be_cited_and_no_other_line(lead):
    calls = {f"use{number}.py": f"def use():\n    first = 1\n    needle({number})\n" for number in range(30)}
    lead = lead(calls)
    result = lead.search("needle", mode="text", limit=30)
    served = {each.locator.partition("#")[0] for each in result.evidence}
    path = next(each.path for each in result.hits if each.path not in served and each.path in result.text)
    assert lead.note("fact", "It calls needle", f"{path}#L3", f"{path}#use").ids
    for unseen in (f"{path}#L2-3", path):
        with pytest.raises(WaypostError, match="not served"):
            lead.note("fact", "So", unseen)
    lead.project.write(path, "def use():\n    first = 1\n    other()\n")
    with pytest.raises(WaypostError):
        lead.note("fact", "So", f"{path}#L3")


def test_a_pulled_change_to_what_was_only_read_is_told_once(lead):
    lead = lead()
    lead.read("shop/mail.py#refund_notice", "shop/pay/ledger.py#book")
    lead.decide()
    ledger = f"import os\n{SHOP['shop/pay/ledger.py']}"
    pull(lead.project, {"shop/mail.py": MAIL.replace("on its way", "sent"), "shop/pay/ledger.py": ledger})
    first = lead.check()
    assert (first.verdict, "is sent" in first.text, "ledger" in first.text) == ("stop", True, False)
    assert "mail" not in lead.check().text


def test_a_pulled_change_holds_done_once_and_is_not_the_agents_own(lead):
    lead = lead()
    lead.read(MAY_REFUND)
    pull(lead.project, {POLICY_FILE: PULLED})
    mend(lead)
    with pytest.raises(WaypostError, match="changed since it was served"):
        finish(lead, Draft("decision", "60 days", (MAY_REFUND,)))
    closing = Draft("decision", "60 days", ("run:last",), touches=(POLICY_FILE,))
    assert finish(lead, closing) == ("stale", ["pulled"])
    assert finish(lead) == ("done", [])


def test_a_resume_gives_a_long_goal_whole_if_it_fits(lead):
    lead = lead(goal="Start from shop/orders.py\n" + "And mind the members. " * 40 + "The end.")
    assert "The end." in lead.resume().text
    assert "#goal" in lead.resume(budget=300).text


def test_a_review_is_not_done_while_changed_files_are_unread_and_unexcused(repo):
    project = repo({"README.md": "The whole shop\n"})
    for number in range(12):
        project.write(f"{'src' if number % 2 else 'made'}/f{number}.py", "".join(f"v{n} = {n}\n" for n in range(150)))
    workspace = project.workspace
    task = workspace.start_task("Review it", kind="review").task

    def verdict(note):
        return workspace.check_stop(task, done=True, notes=[note])

    assert verdict(Draft("fact", "LGTM", ("README.md",), "The whole shop")).missing[0].id == "unread"
    assert verdict(Draft("inference", "All of it, * and **, is fine.", settles=("unread",))).verdict == "unverified"
    excused = verdict(Draft("inference", "made/ is generated.", settles=("unread",)))
    assert "made/" not in excused.missing[0].text
    project.read("git:diff?in=src#L1-5", task=task)
    project.read("git:diff?in=src", task=task, budget=1500)
    assert workspace.check_stop(task, done=True).verdict == "unverified"
    project.read("git:diff?in=src", task=task, budget=10000)
    assert workspace.check_stop(task, done=True).verdict == "done"
