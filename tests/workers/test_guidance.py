"""What a lead and its reviewer are told, so that neither learns of a requirement or a limit too late."""

import shlex
from dataclasses import replace

import pytest

from support.agent import agent_in, run
from support.shop import CHECK, GOAL, MAY_REFUND, MENDED, POLICY_FILE, SHOP
from support.workers import refusal
from waypost.render.tokens import count_tokens

REVIEWED = SHOP | {"waypost.yaml": SHOP["waypost.yaml"] + "goals: {change: {review: true, checks: [tests]}}\n"}
REVIEW = "dispatch_worker lens=review"
ACCEPT = {"status": "done", "summary": "It is right", "findings": [], "verdict": "accept"}


async def test_a_required_review_is_named_at_the_start_and_the_steps_that_are_named_end_the_task(repo):
    project = repo(REVIEWED)
    async with agent_in(project) as agent:
        step = (await agent.start(GOAL)).text.splitlines()[-1]
        assert step.index("waypost run") < step.index(REVIEW) < step.index("check_stop done=true")
        project.write(POLICY_FILE, MENDED)
        run(project, CHECK)
        reviewer = await agent.call("dispatch_worker", question="Is it right?", lens="review")
        assert "later run" not in reviewer.text
        assert not (await agent.call("submit_report", task=reviewer.token, report=ACCEPT)).code
        closing = {"kind": "decision", "text": "Members get 60 days"}
        assert (await agent.check(done=True, notes=[closing])).verdict == "done"


@pytest.mark.parametrize("files", [REVIEWED, SHOP])
async def test_a_resume_and_the_stage_that_edits_name_a_review_only_if_one_is_required(repo, files):
    async with agent_in(repo(files)) as agent:
        await agent.start(GOAL)
        resumed = (await agent.call("start_task")).text
        assert "waypost run -- " in resumed
        await agent.read(MAY_REFUND, "shop/pay/refunds.py", "shop/web.py")
        await agent.note("decision", "Members get 60 days", evidence=[MAY_REFUND], touches=[POLICY_FILE])
        advanced = await agent.finish()
        assert advanced.verdict == "advanced"
        assert (REVIEW in resumed) == (REVIEW in advanced.text) == (files is REVIEWED)


def test_a_goal_of_one_stage_names_its_review_and_one_of_many_checks_counts_them(repo):
    checks = ", ".join(f"c{number}: make c{number}" for number in range(5))
    goals = "{audit: {stages: [look], review: true}, change: {review: true, checks: [c0, c1, c2, c3, c4]}}"
    workspace = repo({"a.py": "A = 1\n", "waypost.yaml": f"checks: {{{checks}}}\ngoals: {goals}\n"}).workspace
    assert REVIEW in workspace.start_task("Look at a.py", kind="audit").text
    started = workspace.start_task("Change a.py", budget=200)
    assert "2 more" in started.text
    assert max(map(count_tokens, (started.text, workspace.start_task(task=started.task, budget=200).text))) <= 200


async def test_a_reviewer_is_told_why_a_later_run_is_missing_and_not_whether_it_exists(repo):
    project = repo(REVIEWED)
    async with agent_in(project) as agent:
        await agent.start(GOAL)
        run(project, "git --version")
        project.write(POLICY_FILE, MENDED)
        reviewer = await agent.call("dispatch_worker", question="Is it right?", lens="review")
        assert "check:tests has not passed" in reviewer.text
        before = await agent.read("run:2", task=reviewer.token)
        run(project, CHECK)
        after = await agent.read("run:2", task=reviewer.token)
        assert (after.code, after.text) == ("not_found", before.text)
        assert "after it was dispatched" in after.text
        assert "run:1" in after.text
        assert "git version" in (await agent.read("run:last", task=reviewer.token)).text


@pytest.mark.parametrize("locator", ["run:1", "run:last", "stage:discover", "report:w1", "memory:m1"])
def test_a_worker_is_not_sent_to_look_for_a_file_when_it_asks_for_something_else(lead, locator):
    error = refusal(lead.read, locator, by=lead.dispatch())
    assert error.code == "not_found"
    assert error.message.startswith(f"No such {locator.partition(':')[0]} in your scope.")


@pytest.mark.parametrize("client", ["claude-code", "gemini-cli", "codex", "cursor", ""])
@pytest.mark.parametrize("remote", [False, True])
def test_every_client_is_given_a_way_to_start_a_worker_that_needs_no_setup(lead, client, remote):
    caller = lead.workspace.caller
    view = lead.workspace.acting_for(replace(caller, client=client, scope=replace(caller.scope, remote=remote)))
    text = view.dispatch_worker(lead.task, "Where?").text
    assert "any subagent or new conversation that has Waypost's tools" in text
    assert not remote or str(lead.project.root) not in text


def test_the_server_that_is_named_for_a_worker_starts_from_any_folder(lead):
    worker = lead.dispatch()
    command = shlex.split(worker.text.split("`")[1])
    assert command == ["waypost", "--root", str(lead.project.root), "serve", "--worker", worker.token]
