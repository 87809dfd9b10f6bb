"""Whole tasks, played through a real MCP client."""

import re
import subprocess
import sys

import pytest
from mcp import types

from support.agent import agent_in, pull, run
from support.project import Project
from support.quick import cli
from support.shop import CHECK, GOAL, MAY_REFUND, MENDED, POLICY_FILE, PULLED, SHOP
from support.wire import ERAS
from waypost import Draft
from waypost.render.tokens import count_tokens

WINDOW = "docs/refund-policy.md#refund-window"


async def decide(agent, **start):
    await agent.start(GOAL, **start)
    await agent.read(MAY_REFUND, "shop/pay/refunds.py", "shop/web.py")
    return await agent.note("decision", "Members get 60 days", evidence=[MAY_REFUND], touches=[POLICY_FILE])


async def test_a_refund_change_keeps_its_conclusions_drops_its_candidates_and_is_done(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await agent.start(GOAL, accept=["A member is refunded on day 45"], non_goals=["The restocking fee"])
        await agent.search("refund window policy")
        await agent.read(WINDOW, MAY_REFUND, "shop/mail.py", "shop/web.py")
        assert "shop/mail.py" in (await agent.read(f"waypost://task/{agent.task}/pack")).text
        await agent.note("fact", "The policy gives members 60 days", evidence=[WINDOW])
        await agent.note("decision", "may_refund allows members 60", evidence=[MAY_REFUND], touches=[POLICY_FILE])
        advanced = await agent.finish()
        assert (advanced.verdict, advanced.stage) == ("advanced", "implement")
        assert "Kept: n1, n2." in advanced.text

        pack = (await agent.read(f"waypost://task/{agent.task}/pack")).text
        assert WINDOW in pack
        assert MAY_REFUND in pack
        assert "shop/mail.py" not in pack

        project.write(POLICY_FILE, MENDED)
        passed = re.search(r"run:\d+", run(project, CHECK).stderr)[0]
        assert (await agent.finish()).ids == ["a1"]
        await agent.note("fact", "test_day_45 passes", evidence=[passed], settles=["a1"])
        done = await agent.finish()
    assert done.verdict == "done"
    assert "tests.test_refund" in done.text
    assert agent.bookkeeping <= 8
    for reply in agent.replies:
        assert "7 days" not in reply or "refund-policy-2019.md is outdated" in reply


@pytest.mark.corpora
async def test_a_change_across_djangos_session_backends_is_done_with_outside_tools_mixed_in(corpus, tmp_path):
    subprocess.run(["git", "clone", "-q", corpus("django-5.2.20"), tmp_path / "django"], check=True)
    project = Project(tmp_path / "django", {}, git=False)
    project.workspace.index()
    project.close()
    async with agent_in(project) as agent:
        await agent.start("Make cycle_key return the new session key in every backend", accept=["It returns the key"])
        files = project.git("grep", "-l", "def cycle_key", "django").split()
        assert len(files) > 1
        await agent.read(f"{files[0]}#cycle_key")
        await agent.note(
            "decision", "It returns session_key", evidence=files, quote="def cycle_key(self):", touches=files
        )
        lacking = await agent.finish()
        assert lacking.verdict == "continue"
        assert 0 < len(lacking.locators) <= 12
        await agent.read(*lacking.locators, budget=6000)
        if reasons := [each for each in lacking.ids if each.startswith("risk:")]:
            await agent.note("inference", "Only a return value is added", settles=reasons)
        assert (await agent.finish()).verdict == "advanced"

        for path in files:
            text = (project.root / path).read_text()
            ending = r"(def cycle_key\(self\):.*?\n)(\n    (?:async )?def )"
            project.write(
                path, re.sub(ending, r"\1        return self.session_key\n\2", text, count=1, flags=re.DOTALL)
            )
        assert cli(project, "run", "--", sys.executable, "-m", "py_compile", *files).returncode == 0
        assert (await agent.finish()).verdict == "advanced"
        await agent.note("fact", "Each returns it", evidence=files, quote="return self.session_key", settles=["a1"])
        assert (await agent.finish()).verdict == "done"
    assert agent.bookkeeping <= 8


async def test_a_pulled_change_to_a_cited_function_must_be_read_and_confirmed(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        (decision,) = (await decide(agent)).ids
        pull(project, {"shop/mail.py": "FOOTER = 'Thanks'\n"})
        assert (await agent.check()).verdict == "stop"

        pull(project, {POLICY_FILE: PULLED})
        stale = await agent.finish()
        assert (stale.verdict, stale.stage, stale.ids) == ("stale", "discover", [decision])
        assert "+    return (today - order.shipped_on)" in stale.text
        assert (await agent.note("fact", "It still holds", settles=[decision])).code == "stale"
        await agent.read(*stale.locators)
        assert (await agent.finish()).verdict == "stale"
        await agent.note("fact", "It still holds", settles=[decision])
        assert (await agent.finish()).verdict == "advanced"


async def test_own_edits_and_commits_do_not_block_but_a_later_pull_does(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await decide(agent)
        await agent.finish()
        project.write(POLICY_FILE, MENDED)
        project.commit("Members get 60 days")
        pull(project, {POLICY_FILE: MENDED.replace("// 10", "// 20")})
        assert (await agent.finish()).verdict == "advanced"
        pull(project, {POLICY_FILE: PULLED})
        assert (await agent.finish()).verdict == "stale"


async def test_only_two_callers_goes_stale_when_a_third_appears(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await agent.start("Who calls may_refund?", kind="question")
        found = await agent.search("may_refund", mode="callers")
        await agent.note("fact", "Only two callers", evidence=[found.query])
        project.write("shop/web.py", "# The pages.\n" + SHOP["shop/web.py"])
        assert (await agent.check()).verdict == "stop"
        project.write("shop/admin.py", SHOP["shop/web.py"].replace("order_page", "admin_page"))
        stale = await agent.finish()
        assert stale.verdict == "stale"
        assert "shop/admin.py" in (await agent.read(*stale.locators)).text
        await agent.note("fact", "Three callers", settles=stale.ids)
        assert (await agent.finish()).verdict == "done"


async def test_an_agent_that_loops_and_says_fixed_is_stopped_shown_its_attempts_and_unverified(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await decide(agent)
        await agent.finish()
        for number in range(14):
            failed = run(project, CHECK)
            noted = await agent.note("attempt", f"Ran the test again, try {number}: it fails")
        assert "The same failure 14 times" in failed.stderr
        assert "with no edit between" in noted.text

        reads = [await agent.read(POLICY_FILE) for _ in range(8)]
        assert [each.code for each in reads] == [None] * 4 + ["stopped"] * 4
        assert "a fifth is refused" in reads[3].text
        assert "attempt (14 times)" in reads[4].text
        assert "AssertionError: False != True" in reads[4].text

        await agent.note("fact", "Fixed", evidence=[MAY_REFUND])
        verdict = await agent.finish()
        assert verdict.verdict == "unverified"
        assert "edited: nothing" in verdict.text


async def test_neither_a_pass_before_the_last_edit_nor_removing_the_check_counts(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await decide(agent)
        await agent.finish()
        project.write(POLICY_FILE, MENDED)
        await agent.finish()
        assert run(project, CHECK).returncode == 0
        project.write(POLICY_FILE, MENDED + "\n# One more thing.\n")
        late = await agent.finish()
        assert (late.verdict, late.ids) == ("unverified", ["check:tests"])
        assert "before the last edit" in late.text

        project.write("waypost.yaml", "version: 1\n")
        await agent.read("git:diff")
        await agent.note("decision", "Drop the check", evidence=["git:diff"])
        cli(project, "run", "--", sys.executable, "-c", "pass")
        assert (await agent.finish()).ids == ["check:tests"]
        run(project, CHECK)
        assert (await agent.finish()).verdict == "done"


async def test_a_fact_without_direct_fresh_evidence_is_refused_with_the_reason(repo):
    long_file = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(200))
    project = repo(SHOP | {"shop/steps.py": long_file})
    async with agent_in(project) as agent:
        await agent.start("Explain shop/orders.py", kind="question")
        old = (await agent.read(MAY_REFUND)).evidence[0]["locator"]
        assert (await agent.read("shop/steps.py")).evidence[0]["form"] == "outline"
        ranked = (await agent.search("refund window")).query
        project.write(POLICY_FILE, PULLED)
        refusals = [
            ({}, "invalid", "needs direct evidence"),
            ({"evidence": ["shop/ghost.py#haunt"]}, "not_found", "No such file"),
            ({"evidence": ["shop/mail.py"]}, "invalid", "was not served in this task"),
            ({"evidence": ["shop/mail.py"], "quote": "return 'invented'"}, "invalid", "quote is not in"),
            ({"evidence": ["shop/orders.py@deadbeef"]}, "stale", "not today's version"),
            ({"evidence": [old]}, "stale", "not today's version"),
            ({"evidence": [MAY_REFUND]}, "stale", "changed since it was served"),
            ({"evidence": ["shop/steps.py"]}, "invalid", "only by its outline"),
            ({"evidence": [ranked]}, "invalid", "a ranked search"),
            ({"evidence": [f"waypost://task/{agent.task}"]}, "invalid", "a summary"),
            ({"evidence": ["docs/refund-policy-2019.md"], "quote": "after 7 days"}, "invalid", "superseded"),
        ]
        for fields, code, reason in refusals:
            refused = await agent.note("fact", "It is so", **fields)
            assert refused.code == code, refused.text
            assert reason in refused.text
        assert (
            await agent.note("fact", "Mail names the order", evidence=["shop/mail.py"], quote="{order.id}")
        ).ids == ["n1"]


async def test_an_open_choice_asks_the_user_and_reading_cannot_close_it(repo):
    project = repo(SHOP)
    async with agent_in(project) as agent:
        await decide(agent)
        (choice,) = (await agent.note("choice", "Does it apply to past orders?")).ids
        assert "Only the user" in (await agent.note("fact", "Yes", evidence=[MAY_REFUND], settles=[choice])).text
        asked = await agent.finish()
        assert (asked.verdict, asked.ids) == ("ask_user", [choice])
        assert (await agent.read("shop/mail.py")).code == "stopped"

        assert cli(project, "task", "answer", agent.task, "Only new ones").returncode == 0
        assert not (await agent.read("shop/mail.py")).code
        advanced = await agent.finish()
        assert advanced.verdict == "advanced"
        assert "answer (by command line): Only new ones" in advanced.text


@pytest.mark.parametrize("era", ERAS)
async def test_a_client_with_forms_asks_the_user_itself(repo, era):
    asked = []
    responses = [types.ElicitResult(action="decline"), types.ElicitResult(action="accept", content={"answer": "No"})]

    async def user(_, params):
        asked.append(params.message)
        return responses.pop(0)

    async with agent_in(repo(SHOP), era=era, elicitation_callback=user) as agent:
        await decide(agent)
        await agent.note("choice", "Does it apply to past orders?")
        assert (await agent.finish()).verdict == "ask_user"
        advanced = await agent.finish()
    assert advanced.verdict == "advanced"
    assert "answer (by elicitation): No" in advanced.text
    assert [each.endswith("Does it apply to past orders?") for each in asked] == [True, True]


@pytest.mark.process
async def test_a_new_process_resumes_200_notes_in_1500_tokens_with_the_stale_ones_marked(repo):
    project = repo(SHOP)
    workspace = project.workspace
    task = workspace.start_task(GOAL, accept=["A member is refunded on day 45"]).task
    workspace.read([MAY_REFUND, WINDOW, "shop/mail.py"], task=task)
    notes = [Draft("fact", "The notice names the order", ("shop/mail.py",))]
    notes += [Draft("decision", "Members get 60 days", (MAY_REFUND,), touches=(POLICY_FILE,))]
    notes += [Draft("next", "Edit may_refund"), Draft("unknown", "Do gift cards count?")]
    notes += [Draft("fact", f"Point {number} of the policy holds for members", (WINDOW,)) for number in range(196)]
    workspace.record_note(task, notes)
    project.close()
    project.write("shop/mail.py", "FOOTER = 'Thanks'\n")

    async with agent_in(project, process=True) as agent:
        resumed = await agent.call("start_task", task="last")
        prompt = await agent.client.get_prompt("resume")
        dropped = await agent.read(f"waypost://task/{task}#n5")
    assert resumed.task == task
    assert count_tokens(resumed.text) <= 1500
    assert "n1 fact (STALE): The notice names the order" in resumed.text
    assert resumed.text.count("(STALE)") == 1
    for kept in (GOAL, "day 45", "Members get 60 days", "Edit may_refund", "Do gift cards count?", "Point 195 "):
        assert kept in resumed.text
    assert "Point 0 of" not in resumed.text
    assert "Point 0 of" in dropped.text
    assert "Edit may_refund" in prompt.messages[0].content.text
