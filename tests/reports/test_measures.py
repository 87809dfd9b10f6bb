"""Each measure against a value that is worked out from the script and the replies, and not from the trace."""

import json
import os
import re
import time
from itertools import count
from types import SimpleNamespace

import pytest

from support.lessons import LABEL, MENDED, TILL, TOTAL, Play
from support.project import Project
from support.quick import cli
from support.refund_task import findings, play_refund_task
from support.shop import SHOP
from waypost import WaypostError
from waypost.calls.manage import report_on
from waypost.render.tokens import count_tokens
from waypost.tasks import tracing

FENCED = re.compile(
    r"^<(rule|data)(?: reference)? (hits|\S+@[0-9a-f]{8})[^\n]*>\n(.*?)^</(?:rule|data)>$", re.DOTALL | re.MULTILINE
)


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAYPOST_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        project = Project(tmp_path_factory.mktemp("scripted") / "shop", SHOP)
        project.workspace.index()
        task, replies = play_refund_task(project)
        project.close()
        places = ("shop/mail.py:2", "shop/pay/policy.py:6", "shop/pay/policy.py:1", "shop/pay/policy.py:10")
        report = json.loads(cli(project, "report", task, "--json", "--finding", *places).stdout)
    return SimpleNamespace(report=report, replies=replies, **report["measures"])


def tokens(scripted, *calls):
    return sum(count_tokens(scripted.replies[each]) for each in calls)


def measure(project, key, task="last", places=None):
    workspace = project.workspace
    return report_on(workspace.store, workspace.reader(), task, places).measures[key]


def test_unrelated_files_are_those_read_before_the_edit_and_neither_cited_nor_changed(scripted):
    # Also read before it: policy.py (changed), and the policy doc, web.py and ledger.py (cited). After it: the test.
    assert scripted.unrelated_reads["details"] == ["shop/mail.py", "shop/pay/refunds.py", "shop/orders.py"]
    assert scripted.unrelated_reads["counts"] == {"edited_tasks": 1, "read": 7, "unrelated": 3}


def test_two_of_the_three_decisions_that_stand_trace_to_source(scripted):
    # n2's code was changed by the task itself, n3 cites only a doc, and n5 replaced n4.
    assert scripted.traced_decisions["counts"] == {"decisions": 3, "traced": 2}
    assert (scripted.traced_decisions["figure"], scripted.traced_decisions["details"]) == (
        "67%",
        ["n3: it cites no source"],
    )


def test_rework_is_the_read_and_the_note_after_the_stale_verdict(scripted):
    spent = tokens(scripted, "read again", "n5")
    assert scripted.stale_rework["counts"] == {"stale_items": 1, "decisions_replaced": 1, "calls": 2, "tokens": spent}


def test_a_resume_costs_its_reply_and_what_is_read_again(scripted):
    counts = scripted.resumes["counts"]
    assert (counts["resumes"], counts["tokens"]) == (1, tokens(scripted, "resume", "read after resume"))


def test_shares_equal_what_stands_inside_and_outside_the_fences_of_the_replies(scripted):
    expected = {"rules": 0, "source": 0, "tool_output": 0}
    for tag, locator, body in FENCED.findall("\n".join(scripted.replies.values())):
        if locator.startswith(("hits", "query:")):
            expected["tool_output"] += count_tokens(body.removesuffix("\n"))
        else:
            expected["rules" if tag == "rule" else "source"] += count_tokens(body)
    total = tokens(scripted, *scripted.replies)
    assert all(expected.values())
    assert scripted.token_shares["counts"] == expected | {"overhead": total - sum(expected.values())}
    assert sum(scripted.report["tokens_by_kind"].values()) == scripted.report["tasks"][0]["tokens"] == total
    assert scripted.report["tokens_by_tier"] == {
        "P0": expected["source"],
        "P1": expected["rules"],
        "P2": expected["tool_output"],
        "P3": 0,
    }


def test_workers_duplicated_eleven_of_sixteen_lines_and_one_finding_was_adopted(scripted):
    # The upper read refunds.py (8 lines, after the lead) and ledger.py (3). The lower read those 3 again, and 2 more.
    expected = {"workers": 2, "lines": 8 + 3 + 3 + 2, "duplicated_lines": 8 + 3, "findings": 3, "adopted": 1}
    assert scripted.workers["counts"] == expected
    (upper,) = scripted.report["workers"]
    assert [each["adopted_by"] for each in upper["findings"]] == [["n1"], []]
    assert [each["tokens"] for each in upper["workers"]] == [tokens(scripted, "lower reads", "lower reports")]


def test_a_finding_is_overload_only_if_the_lead_was_served_its_line(scripted):
    later = tokens(scripted, "something new", "advance", "after the edit", "verify", "done")
    assert scripted.review_findings["counts"] == {"missing": 2, "overload": 2}
    assert scripted.review_findings["details"][1:] == [
        f"shop/pay/policy.py#L6: served, and passed over with {later:,} tokens after it",
        "shop/pay/policy.py#L1: never served, though other parts or an outline of its file were",
        "shop/pay/policy.py#L10: served only to a worker",
    ]


def test_the_timeline_has_each_call_and_why_and_the_gate_that_fired(scripted):
    steps = scripted.report["timeline"]
    assert [each["tokens"] for each in steps if each["tool"] != "run:1"] == list(
        map(count_tokens, scripted.replies.values())
    )
    assert {each["why"] for each in steps[1]["pieces"]} == {"who uses it?"}
    (gate,) = scripted.report["gates"]
    assert (gate["gate"], gate["items"]) == ("stale evidence", ["n4 (The order page needs no change)"])
    ground = scripted.report["decisions"][0]["evidence"][0]
    assert (ground["status"], ground["step"]) == ("changed", steps[0]["id"])
    assert ("order.member" in ground["text_then"], "order.member" in ground["text_now"]) == (False, True)


def test_a_resume_lasts_until_the_first_call_that_does_something_new(repo, monkeypatch):
    project = repo(TILL)
    play = Play(project, "Study the till", sources=[TOTAL])
    # Each call looks at the clock as it starts and as it ends, so it takes 5 s, and they start 10 s apart.
    monkeypatch.setattr(tracing, "time", SimpleNamespace(time=count(int(time.time()), 5).__next__))
    project.workspace.start_task(task=play.id)
    play.read(TOTAL)
    play.read(LABEL)
    project.workspace.start_task(task=play.id)
    resumes = measure(project, "resumes")
    assert [each.partition(", ")[2] for each in resumes.details] == ["20 s", "5 s"]
    assert resumes.counts["seconds"] == 25


def test_an_open_decision_on_changed_code_does_not_trace_and_an_ended_one_is_judged_at_its_end(repo):
    project = repo(TILL)
    play = Play(project, "Study the till", sources=[TOTAL, LABEL])
    play.note("decision", "Keep the total", TOTAL)
    play.note("decision", "Keep the label", LABEL)
    project.write("till/total.py", MENDED)
    assert measure(project, "traced_decisions").details == ("n1: its evidence has changed",)
    play.check(close=True)
    project.write("till/label.py", "")
    assert measure(project, "traced_decisions").counts == {"decisions": 2, "traced": 1}


def test_a_new_requirement_is_no_rework_and_a_note_refused_as_stale_is(repo):
    project = repo(TILL)
    play = Play(project, "Study the till", sources=[TOTAL, LABEL])
    play.note("decision", "Keep the label", LABEL)
    play.note("requirement", "Labels are French now")
    assert play.check().verdict == "stale"
    play.read("receipt.py")
    project.write("till/total.py", MENDED)
    with pytest.raises(WaypostError, match="has changed"):
        play.note("fact", "It needs a currency", TOTAL)
    counts = measure(project, "stale_rework").counts
    assert (counts["stale_items"], counts["calls"]) == (0, 1)


def test_an_edit_that_was_undone_is_not_the_first_useful_one(repo):
    project = repo(TILL)
    play = Play(project, "Mend the till", sources=[TOTAL, LABEL])
    play.note("decision", "Mend one of them", TOTAL, touches=("till/",))
    project.write("till/label.py", "")
    play.note("next", "Undo that")
    project.git("checkout", "till/label.py")
    assert measure(project, "unrelated_reads").figure == "–"
    play.read("receipt.py")
    project.write("till/total.py", MENDED)
    assert measure(project, "unrelated_reads").details == ("till/label.py", "receipt.py")


def test_a_finding_follows_code_that_has_moved_and_counts_a_served_diff(repo):
    project = repo(TILL)
    play = Play(project, "Study the till", sources=[TOTAL])
    project.write("till/label.py", TILL["till/label.py"].replace("Order", "Bill"))
    play.read("git:diff")
    project.write("till/total.py", "import os\nimport sys\n\n" + TILL["till/total.py"])
    places = ["till/total.py:2", "till/total.py:5", "till/label.py:2", "receipt.py:3"]
    told = measure(project, "review_findings", places=places).details
    assert ["passed over" in each for each in told] == [False, True, True, False]
    assert measure(project, "review_findings").counts == {"missing": 2, "overload": 2}
    assert measure(project, "review_findings", places=[]).figure == "–"


def test_the_findings_of_a_review_worker_that_rejects_are_judged_too(repo):
    project = repo(TILL)
    play, workspace = Play(project, "Mend the till", sources=[TOTAL]), project.workspace
    play.note("decision", "Default it", TOTAL, touches=("till/total.py",))
    project.write("till/total.py", MENDED)
    token = workspace.dispatch_worker(play.id, "Is it right?", lens="review").token
    workspace.read([TOTAL, LABEL], task=token)
    workspace.submit_report(token, findings(("EUR is a guess", TOTAL), ("Same fault", LABEL)) | {"verdict": "reject"})
    play.read(LABEL)
    assert measure(project, "review_findings").counts == {"missing": 1, "overload": 1}
    workspace.dispatch_worker(play.id, "And now?", lens="review")
    workspace.check_stop(play.id, close=True)
    first, second = cli(project, "report", "--markdown").stdout.partition("### Reviews\n")[2].splitlines()[:2]
    assert first.endswith(": reject, `EUR is a guess`, `Same fault`") and second.endswith(": no report")


def test_across_tasks_the_counts_are_summed(repo):
    project = repo(TILL)
    for cited in ((TOTAL, TOTAL, TOTAL), (None,)):
        play = Play(project, "Study the till", sources=[TOTAL])
        for each in cited:
            play.note("decision", "Keep it", *filter(None, [each]))
    traced = measure(project, "traced_decisions", None)
    assert (traced.counts, traced.figure) == ({"decisions": 4, "traced": 3}, "75%")
