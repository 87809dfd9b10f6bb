"""What an ended task left open comes back once; and a cause is only what is tied to its failure."""

import pytest

from support.lessons import FAULTY, FIX, LABEL, MENDED, TILL, TOTAL, Play, mend_the_total
from waypost import Draft
from waypost.memory.causes import of_output, resemblance

OPEN = "Do refunds have a currency?"


def test_an_open_question_comes_back_once_when_its_code_is_touched(repo):
    project = repo(TILL)
    first = Play(project, "Study it", sources=[TOTAL, LABEL])
    first.note("unknown", OPEN, TOTAL)
    first.note("next", "Pad the number in till/label.py")
    first.note("unknown", "Is it in cents?", TOTAL)
    first.note("inference", "It is", settles=("n3",))
    first.check(close=True)

    other = Play(project, "Look", sources=["nightly.py"])
    assert "leftover" not in other.started.text
    again = [Play(project, "Look", sources=[TOTAL]).started.text for _ in range(2)]
    assert [(OPEN in each, "in cents" in each, "Pad" in each) for each in again] == [
        (True, False, False),
        (False, False, False),
    ]
    project.write("till/label.py", "")
    assert "next: Pad the number" in other.check(done=True, notes=[Draft("decision", "Drop the label")]).text


def test_a_note_about_other_code_is_no_cause(repo):
    project = repo(TILL)
    play = Play(project, "Mend the till", sources=[TOTAL, LABEL, "till/total.py#zero"])
    play.run("old_order.py")
    play.note("fact", "Labels open with a word", LABEL)
    play.note("fact", "Zero is zero", "till/total.py#zero")
    play.note("inference", "The docs are thin")
    play.note("decision", FIX, TOTAL, touches=("till/total.py",))
    project.write("till/total.py", MENDED)
    play.run("old_order.py")
    play.check(close=True)
    text = Play(project, "KeyError: 'currency'").started.text
    assert (FIX in text, "cause:" in text) == (True, False)


def test_the_same_mistake_with_another_key_brings_the_episode(repo):
    project = repo(TILL)
    mend_the_total(project)
    project.write("till/total.py", FAULTY.replace("currency", "region"))
    play = Play(project, "The batch job dies")
    play.run("nightly.py")
    text = play.check().text
    assert ("the same mistake with another name" in text, FIX in text) == (True, True)


@pytest.mark.parametrize(
    ("error", "alike"),
    [
        ("sqlite3.OperationalError: no such column: {}", True),
        ("AttributeError: 'Order' object has no attribute '{}'", True),
        ("KeyError: '{}'", False),
        ("NameError: name '{}' is not defined", False),
        ("error[E0425]: cannot find value `{}` in this scope", False),
    ],
)
def test_in_another_place_only_a_telling_error_is_the_same_mistake(error, alike):
    assert bool(resemblance(of_output("a", error.format("fee")), of_output("b", error.format("rate")))) == alike
