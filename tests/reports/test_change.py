"""A report opens with the change, as it was when the task ended."""

import json

from support.agent import Lead, pull, run
from support.quick import cli
from support.shop import CHECK, GOAL, MENDED, POLICY_FILE, SHOP
from waypost import Draft


def test_each_form_has_the_diff_the_runs_the_waiver_and_what_went_stale(repo, tmp_path):
    project = repo(SHOP)
    lead = Lead(project, GOAL, sources=["shop/mail.py"])
    pull(project, {"shop/mail.py": "SENT = 1\n"})
    run(project, CHECK)
    project.write(POLICY_FILE, MENDED.replace("60", "40"))
    run(project, CHECK)
    assert lead.check(done=True, notes=[Draft("decision", "Ask @dana `now`")]).verdict == "stale"
    [question] = lead.check(done=True).missing
    assert lead.check(done=True, notes=[Draft("answer", "yes", settles=(question.id,))]).verdict == "done"
    project.write(POLICY_FILE, "LATER = 1\n")
    project.commit()

    text, markdown = cli(project, "report", "last").stdout, cli(project, "report", "--markdown").stdout
    cli(project, "report", "last", "--html", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for form, measures in ((text, "\nMeasures"), (page, 'id="measures"')):
        opening = form.partition(measures)[0]
        assert all(each in opening for each in ("40 if order", "1 failed", "waived by the user", "shop/mail.py"))
        assert ("LATER" in opening, "Nothing to count: " in form) == (False, True)
    assert all(each in markdown for each in ("changed +1 -1", "test_day_45", "waived", "`` Ask @dana `now` ``"))

    [waiver] = json.loads(cli(project, "task", "waivers", "--json").stdout)["waivers"]
    assert cli(project, "task", "waivers", "--forget", "test_other").returncode == 2
    assert "No test is waived" in cli(project, "task", "waivers", "--forget", waiver["test"]).stdout


def test_a_watched_conversation_is_reported_with_no_task(repo):
    project = repo(SHOP)
    assert "No such conversation" in cli(project, "report", "--conversation").stderr
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "abc123", "cwd": str(project.root), "prompt": GOAL}
    cli(project, "hook", "watch", given=json.dumps(event))
    for arguments in ([], ["abc"], ["--conversation"], ["--markdown"], ["--conversation", "abc123", "--json"]):
        assert GOAL in cli(project, "report", *arguments).stdout
    assert cli(project, "report", "xyz").returncode == 2
