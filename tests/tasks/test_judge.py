"""The stop conditions and the verifier, as tables of plain values: no repository, store or process."""

from dataclasses import replace

import pytest

from waypost.config.settings import Stop
from waypost.guide.rules.goals import Goal
from waypost.model.evidence import Freshness
from waypost.tasks.journal import Journal
from waypost.tasks.judge.facts import CallChain, Facts, OtherChanges, Review, RiskHit, RunOutcome
from waypost.tasks.judge.verdict import judge
from waypost.tasks.model import Citation, Meter, Note, Task

STAGES = ("discover", "implement", "verify")
TASK = Task("t1", "", "", "A goal", "change", STAGES, (), (), (), {}, "main", "", "s", "s", 0, 0)
GOAL = Goal("change", "", STAGES, (), None, (), review=False)
SPAN = Citation("pay.py#refund@11111111", 0, "s", "x")
DECISION = {"kind": "decision", "evidence": (SPAN,), "touches": ("pay.py",)}
FACT = {"kind": "fact", "evidence": (SPAN,)}
CHANGED = {
    "freshness": {SPAN.locator: Freshness(SPAN.locator, "changed", "pay.py#refund@22222222")},
    "drifted": frozenset({SPAN}),
}
RISK, APPROVAL = RiskHit("data", ("pay.py#L3",)), RiskHit("data", ("pay.py#L3",), approve=True)
CHAIN = CallChain("pay.py#refund", ("api.py#handle",))
HELD = replace(TASK, meter=Meter(verdict="stop", extensions=2))
PASSED = RunOutcome("run:1", ("pytest", "-q"), passed=True)


def facts(notes, *, task=TASK, goal=GOAL, accept=(), **more):
    base = {"text": "So", "stage": 0, "at": 0, "state": "s"}
    journal = Journal((Note(f"n{n}", **base | note) for n, note in enumerate(notes, 1)), accept)
    return Facts(task, journal, goal, Stop(), **{"freshness": {SPAN.locator: Freshness(SPAN.locator, "fresh")}} | more)


def settle(kind, item, text="So"):
    return {"kind": kind, "settles": (item,), "text": text}


def outcome(judgement):
    return judgement.verdict, " ".join("chain" if gap.id.startswith("chain:") else gap.id for gap in judgement.gaps)


@pytest.mark.parametrize(
    ("notes", "more", "verdict", "missing"),
    [
        ([], {}, "continue", "conclusion"),
        ([{"kind": "inference"}], {}, "continue", "conclusion"),
        ([FACT], {}, "stop", ""),
        ([DECISION], {}, "stop", ""),
        ([{"kind": "decision"}], {}, "continue", "n1"),
        ([DECISION, {"kind": "unknown"}], {}, "continue", "n2"),
        ([DECISION, {"kind": "unknown"}, settle("inference", "n2")], {}, "stop", ""),
        ([DECISION, {"kind": "unknown"}, settle("next", "n2")], {}, "continue", "n2"),
        ([DECISION], {"chains": (CHAIN,)}, "continue", "chain"),
        ([DECISION], {"chains": (replace(CHAIN, unread=()),)}, "stop", ""),
        ([DECISION], {"chains": (replace(CHAIN, unread=(), dynamic="pay.py#L4"),)}, "continue", "chain"),
        ([DECISION], {"risks": (RISK,)}, "continue", "risk:data"),
        ([DECISION, settle("inference", "risk:data")], {"risks": (RISK,)}, "stop", ""),
        ([DECISION, settle("next", "risk:data")], {"risks": (RISK,)}, "continue", "risk:data"),
        ([DECISION, settle("inference", "risk:data")], {"risks": (APPROVAL,)}, "ask_user", "risk:data"),
        ([DECISION, settle("answer", "risk:data", "Yes")], {"risks": (APPROVAL,)}, "stop", ""),
        ([DECISION, settle("answer", "risk:data", "No")], {"risks": (APPROVAL,)}, "continue", "risk:data"),
        ([DECISION, settle("answer", "risk:data", "Nein")], {"risks": (APPROVAL,)}, "ask_user", "risk:data"),
        ([DECISION, {"kind": "choice"}], {}, "ask_user", "n2"),
        ([DECISION, {"kind": "choice"}, settle("fact", "n2") | FACT], {}, "ask_user", "n2"),
        ([DECISION, {"kind": "choice"}, settle("answer", "n2")], {}, "stop", ""),
        ([DECISION, {"kind": "unknown"}], {"task": HELD}, "ask_user", "extend n2"),
        ([DECISION, {"kind": "unknown"}, settle("answer", "extend", "No")], {"task": HELD}, "continue", "n2"),
        ([DECISION], CHANGED, "stale", "n1"),
        ([DECISION, {"kind": "choice"}, {"kind": "unknown"}], CHANGED, "stale", "n1 n2 n3"),
        ([DECISION, {"kind": "requirement"}], {}, "stale", "n1"),
        ([DECISION], {"other_changes": OtherChanges(("mail.py",))}, "stale", "drift"),
    ],
)
def test_the_stop_conditions(notes, more, verdict, missing):
    assert outcome(judge(facts(notes, **more))) == (verdict, missing)


CHECKED, REVIEWED = replace(GOAL, checks=(("tests", "pytest -q"),)), replace(GOAL, review=True)
PROOF = {"kind": "fact", "settles": ("a1",), "evidence": (Citation("run:1@33333333", 2, "s", "y"),)}


@pytest.mark.parametrize(
    ("notes", "more", "verdict", "missing"),
    [
        ([], {}, "done", ""),
        ([], {"task": replace(TASK, stage=1), "runs": ()}, "advanced", ""),
        ([], {"edited": frozenset()}, "unverified", "diff:n1"),
        ([], {"unplanned": ("mail.py",)}, "unverified", "edits"),
        ([], {"runs": ()}, "unverified", "check"),
        ([], {"runs": (replace(PASSED, passed=False),)}, "unverified", "check"),
        ([], {"runs": (replace(PASSED, current=False),)}, "unverified", "check"),
        ([], {"goal": CHECKED}, "done", ""),
        ([], {"goal": CHECKED, "runs": (replace(PASSED, argv=("true",)),)}, "unverified", "check:tests"),
        ([], {"goal": CHECKED, "runs": (replace(PASSED, folder="web"),)}, "unverified", "check:tests"),
        ([], {"accept": ("It works",)}, "unverified", "a1"),
        ([PROOF], {"accept": ("It works",)}, "done", ""),
        ([PROOF], {"accept": ("It works",), "before_last_edit": frozenset({"n2"})}, "unverified", "a1"),
        ([], {"goal": REVIEWED}, "unverified", "review"),
        ([], {"goal": REVIEWED, "reviews": (Review("report:a", "accept"),)}, "done", ""),
        ([], {"goal": REVIEWED, "reviews": (Review("a", "reject"), Review("b", "accept"))}, "unverified", "review"),
        ([], CHANGED, "stale", "n1"),
    ],
)
def test_the_verifier(notes, more, verdict, missing):
    finished = {"task": replace(TASK, stage=2), "edited": frozenset({"pay.py"}), "runs": (PASSED,)}
    assert outcome(judge(facts([DECISION, *notes], **finished | more), finish=True)) == (verdict, missing)
