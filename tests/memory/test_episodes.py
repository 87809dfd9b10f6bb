"""Episodes come back by their cause, and never by their words."""

import re

from support.agent import agent_in
from support.lessons import CAUSE, FAULTY, FIX, LABEL, MENDED, TILL, TOTAL, TRIED, Play, mend_the_total
from support.quick import cli


async def test_the_same_failure_in_other_words_brings_the_cause_and_the_fix(repo):
    project = repo(TILL)
    mend_the_total(project)
    project.close()
    project.write("till/total.py", FAULTY)
    async with agent_in(project) as agent:
        started = await agent.start("The batch job dies each night")
        cli(project, "run", "--", *Play.command("nightly.py"))
        reply = await agent.note("attempt", "Ran the batch by hand; it blew up")
        locator = next(word for word in reply.text.split() if word.startswith("memory:"))
        again = await agent.read(locator)
    assert CAUSE not in started.text
    fenced = reply.text.partition(f"<data unverified {locator} (the same error")[2].partition("</data>")[0]
    assert f"tried: {TRIED}\ncause: {CAUSE}\nfix: {FIX}\n" in fenced
    assert f"code: {TOTAL}@" in fenced
    assert "(changed since)" in fenced
    assert [(each["trust"], each["tier"]) for each in again.evidence] == [("unverified", "P2")]


def test_the_same_words_with_another_cause_bring_nothing(repo):
    project = repo(TILL)
    mend_the_total(project)
    play = Play(project, "Checkout crashes on old orders")
    failed = play.run("receipt.py")
    replies = [play.started, play.check(), play.note("attempt", TRIED, failed)]
    play.read(TOTAL)
    replies.append(play.note("attempt", TRIED, failed, TOTAL))
    for reply in replies:
        assert not any(text in reply.text for text in ("episode of", CAUSE, FIX))


def test_a_verdict_brings_the_episode_of_a_failed_run_once(repo):
    project = repo(TILL)
    mend_the_total(project)
    project.write("till/total.py", FAULTY)
    play = Play(project, "The batch job dies each night")
    play.run("nightly.py")
    assert [FIX in play.check().text for _ in range(2)] == [True, False]
    play.workspace.start_task(task=play.id)
    assert FIX in play.check().text


def test_a_goal_or_a_source_that_shows_the_error_brings_the_episode_at_the_start(repo):
    project = repo(TILL)
    first = mend_the_total(project)
    assert FIX in Play(project, "The batch job logs KeyError: 'currency' each night").started.text
    assert FIX not in Play(project, "The batch job logs KeyError: 'number' each night").started.text
    project.write("till/total.py", FAULTY)
    assert FIX in Play(project, "Mend this", sources=[first.run("nightly.py")]).started.text


def test_a_failure_that_no_note_tells_of_is_remembered_with_the_decision_that_ended_it(repo):
    project = repo(TILL)
    play = Play(project, "Mend the till")
    play.run("old_order.py")
    play.read(TOTAL, LABEL)
    play.note("decision", "Reword the label", LABEL, touches=("till/label.py",))
    play.note("decision", FIX, TOTAL, touches=("till/total.py",))
    project.write("till/total.py", FAULTY.replace('order["currency"]', '"EUR"'))
    play.run("old_order.py")
    project.write("till/label.py", "def label(order):\n    return 'Order'\n")
    play.check(close=True)
    text = Play(project, "KeyError: 'currency' is back").started.text
    assert f"fix: {FIX}" in text
    assert "Reword" not in text


def test_without_a_run_an_attempt_is_known_by_its_symbol_and_a_dead_end_says_so(repo):
    project = repo(TILL)
    first = Play(project, "Speed up the till")
    first.read(TOTAL)
    first.note("attempt", "Caching gave stale sums, since orders are mutable", TOTAL)
    first.check(close=True)
    second = Play(project, "Too slow")
    second.read(TOTAL, LABEL)
    assert "memory:" not in second.note("attempt", "Caching gave stale sums", LABEL).text
    text = second.note("attempt", "A lookup table was no help", TOTAL).text
    assert "orders are mutable\noutcome: not solved in that task" in text


def test_two_failures_in_one_task_are_two_episodes(repo):
    project = repo(TILL)
    play = Play(project, "Mend the till")
    one, other = play.run("old_order.py"), play.run("receipt.py")
    play.note("attempt", "First guess", one)
    play.note("attempt", "Second guess", other)
    play.check(close=True)
    text = Play(project, "KeyError: 'number'").started.text
    assert ("First guess" in text, "Second guess" in text) == (False, True)


def test_a_failure_that_hid_another_keeps_its_own_cause_and_fix(repo):
    project = repo(TILL | {"both.py": "import old_order\nimport receipt\n"})
    play = Play(project, "Mend the till", sources=[TOTAL, LABEL])
    for name, locator, source in (("total", TOTAL, MENDED), ("label", LABEL, "def label(order):\n    return ''\n")):
        play.run("both.py")
        play.note("inference", f"Fault in {name}", locator)
        play.note("decision", f"Mend {name}", locator, touches=(f"till/{name}.py",))
        project.write(f"till/{name}.py", source)
    play.run("both.py")
    play.check(close=True)
    for key, name in (("currency", "total"), ("number", "label")):
        text = Play(project, f"KeyError: '{key}'").started.text
        assert f"KeyError: '{key}'\nlikely cause: Fault in {name}\nfix: Mend {name}\noutcome: " in text


def test_a_task_that_was_done_by_another_check_still_names_its_fix(repo):
    project = repo(TILL)
    play = Play(project, "Mend the till", sources=[TOTAL, "old_order.py", "nightly.py"])
    play.run("old_order.py")
    play.note("decision", FIX, TOTAL, touches=("till/total.py",))
    play.advance()
    project.write("till/total.py", MENDED)
    play.run("nightly.py")
    play.finish()
    text = Play(project, "KeyError: 'currency'").started.text
    assert f"fix: {FIX}\noutcome: the task was done, though no run of that command passed" in text


def test_a_failure_that_another_command_got_past_names_that_command_and_is_pointed_to_in_the_shell(repo):
    project = repo(TILL | {"ok.py": ""})
    play = Play(project, "What does the till do?", kind="question", sources=[TOTAL])
    play.note("attempt", TRIED, play.run("old_order.py"))
    play.run("ok.py")
    play.note("fact", CAUSE, TOTAL)
    play.finish()
    same, other = (cli(project, "run", "--", *Play.command(each)).stderr for each in ("nightly.py", "receipt.py"))
    text = project.read(re.search(r"An earlier task met the same error: read (memory:\w+)", same)[1]).text
    assert re.search(r"outcome: the task was done.*\nthen passed: .* ok.py \(run:2\)", text)
    assert "memory:" not in other
