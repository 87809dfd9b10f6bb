"""Approvals and extensions are granted only by a clear yes."""

import pytest
from mcp import types

from support.agent import agent_in
from support.quick import cli
from support.shop import MAY_REFUND, POLICY_FILE, SHOP
from support.wire import ERAS
from waypost.tasks.consent import consent

APPROVAL = {"waypost.yaml": "risks: {money: {paths: ['shop/pay/**'], approve: true}}"}
UNCLEAR = ["I don't approve", "Absolutely not", "Wait, ask Dana first", "Nein", "Yes, but only for members"]


@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        ("yes", ["y", "Yes.", "YES, go ahead!", "The user said: yes", "I approve", "No problem", "OK, thanks"]),
        ("no", ["n", "No", "no, not this week", "Don’t", "The user says no", "Not yet", "Rejected"]),
        ("unclear", [*UNCLEAR, "", "Yes?", "ok 👎", "Yes and no", "Not sure", "No idea", "please", "yesterday"]),
    ],
)
def test_answers_are_told_apart(expected, answers):
    assert {each: consent(each) for each in answers} == dict.fromkeys(answers, expected)


def test_an_unclear_answer_leaves_an_approval_open_and_says_what_is_needed(lead):
    agent = lead(APPROVAL)
    agent.decide()
    for words in UNCLEAR:
        assert '"yes" or "no" is needed' in agent.note("answer", words).text
        assert agent.finish() == "ask_user"
    assert '"yes" or "no" is needed' in cli(agent.project, "task", "answer", agent.task, "Maybe").stderr
    agent.note("answer", "Yes")
    assert agent.finish() == "advanced"


def test_an_unclear_answer_extends_nothing(lead):
    agent = lead({"waypost.yaml": "stop: {extensions: 0}"})
    agent.decide()
    agent.check()
    agent.note("unknown", "Is mail affected?")
    for words in UNCLEAR:
        assert '"yes" or "no" is needed' in agent.note("answer", words).text
        assert agent.refusal("shop/mail.py").code == "stopped"
        assert agent.check().verdict == "ask_user"
    agent.note("answer", "Yes")
    assert not agent.refusal("shop/mail.py")


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("ticked", [True, False])
async def test_an_approval_is_elicited_as_a_yes_or_no_field(repo, era, ticked):
    async def user(_, params):
        assert params.requested_schema["properties"]["answer"]["type"] == "boolean"
        return types.ElicitResult(action="accept", content={"answer": ticked})

    async with agent_in(repo(SHOP | APPROVAL), era=era, elicitation_callback=user) as agent:
        await agent.start("Start from shop/orders.py")
        await agent.read(MAY_REFUND, "shop/pay/refunds.py", "shop/web.py")
        await agent.note("decision", "Members get 60 days", evidence=[MAY_REFUND], touches=[POLICY_FILE])
        assert (await agent.finish()).verdict == ("advanced" if ticked else "continue")
