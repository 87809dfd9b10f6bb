"""The gates that hold in every stage: nothing that was relied on is stale, and the five stop conditions are met."""

from collections.abc import Iterator, Sequence

from waypost.model.evidence import Freshness
from waypost.model.locator import escape
from waypost.model.text import clip, plural, version_of
from waypost.render.fence import inline
from waypost.tasks.consent import consent
from waypost.tasks.judge.facts import Facts
from waypost.tasks.meter import is_held
from waypost.tasks.model import EXTEND, STRICT, Gap, Note

# Enough to recognise a note by.
_GIST = 160
_PLACES = 3
# Enough to tell what kind of change it was; the diff has the rest.
_NAMED_FILES = 6


def stale_gaps(facts: Facts) -> Iterator[Gap]:
    """What has changed under the task, and must be read and confirmed before a result may proceed."""
    journal = facts.journal
    for note in journal.of("decision", "fact"):
        if note.kind == "decision":
            advice = "Settle it with a fact if it still holds, or with a new decision."
        else:
            advice = "Settle it with a new fact, or with an inference to withdraw it."
        if drifted := [facts.freshness[each.locator] for each in note.evidence if each in facts.drifted]:
            yield _stale(note.id, f"this {note.kind} rests on", drifted, advice)
        elif note.id in journal.reopened:
            text = f"requirement {journal.reopened[note.id]} came after this {note.kind}. {advice}"
            yield Gap(note.id, text, kind="stale")
    advice = "Settle it with a note on what that means for the task."
    for anchor in (each for each in facts.task.anchors if each in facts.drifted):
        drifted = [facts.freshness[anchor.locator]]
        yield _stale(anchor.anchor_id, "the task rests on a rule or requirement,", drifted, advice)
    if others := facts.other_changes:
        files = others.files
        what = f"{plural(len(files), 'file')} changed, {inline(files[:_NAMED_FILES])}" if files else "HEAD moved"
        diff = (f"git:diff/{others.since[:12]}",) if others.since and files else ()
        yield Gap(STRICT, f"freshness is strict, and {what}. {advice}", diff, "stale")


def open_conditions(facts: Facts) -> list[Gap]:
    """The stop conditions that are not met."""
    return [*_conclusions(facts), *_unknowns(facts), *_risks(facts), *_choices(facts), *_chains(facts)]


def questions(facts: Facts) -> list[Gap]:
    """What only the user can settle."""
    return [gap for gap in (*_risks(facts), *_choices(facts)) if gap.kind == "question"]


def _stale(item: str, subject: str, drifted: Sequence[Freshness], advice: str) -> Gap:
    changed = tuple(each.now for each in drifted if each.now)
    gone = [each.locator for each in drifted if not each.now]
    groups = (("changed text", changed), ("what is gone", gone))
    what = " and ".join(f"{label}, {inline(locators)}" for label, locators in groups if locators)
    text = f"{subject} {what}. {'Read it. ' if changed else ''}{advice}"
    return Gap(item, text, changed, "stale", detail="\n".join(each.diff for each in drifted if each.now and each.diff))


def _conclusions(facts: Facts) -> Iterator[Gap]:
    if not facts.journal.of("decision", "fact"):
        what = (
            "a decision, with its evidence and touches" if len(facts.task.stages) > 1 else "a fact, with its evidence"
        )
        yield Gap("conclusion", f"nothing is concluded yet. Record {what}.", closed_by="conclusion")
    for note in facts.journal.of("decision"):
        if not note.evidence:
            yield Gap(note.id, "this decision has no direct evidence. Settle it with a fact that cites some.")


def _unknowns(facts: Facts) -> Iterator[Gap]:
    for note in facts.journal.of("unknown"):
        yield Gap(note.id, f"still unknown: {_gist(note)}. Settle it with a fact, or an inference if reading cannot.")


def _chains(facts: Facts) -> Iterator[Gap]:
    settled = {item for note in facts.journal.notes.values() for item in note.settles}
    for chain in facts.chains:
        if (item := f"chain:{version_of(chain.function)[:4]}") in settled:
            continue
        if chain.unread:
            text = f"the calls through {inline([chain.function])} are unread (a reason can settle this)."
            yield Gap(item, text, chain.unread, closed_by="reading")
        elif chain.dynamic:
            yield Gap(
                item, f"the call at {inline([chain.dynamic])} is dynamic. Settle it with a note on where it leads."
            )


def _risks(facts: Facts) -> Iterator[Gap]:
    for risk in facts.risks:
        item, places = f"risk:{escape(risk.name)}", risk.places[:_PLACES]
        reading = (f"waypost://risk/{escape(risk.name)}", *risk.rules)
        # What settled a risk stays said, even once a later note has replaced that one.
        notes = [note for note in facts.journal.notes.values() if item in note.settles]
        answers = [note for note in notes if note.kind == "answer"]
        if not risk.approve:
            if all(note.kind in ("next", "unknown", "choice") for note in notes):
                text = (
                    f"the change hits it at {inline(places)}. Settle it: how is it covered, or why does it not apply?"
                )
                yield Gap(item, text, reading)
        elif not answers or consent(answers[-1].text) == "unclear":
            question = f"The change hits the risk “{risk.name}” at {', '.join(places)}. Do you approve?"
            text = f"ask the user to approve the change at {inline(places)}.{_needed(answers)}"
            yield Gap(item, text, reading, "question", question, yes_or_no=True)
        elif consent(answers[-1].text) == "no":
            text = f"the user did not approve the change at {inline(places)}. Replace the decision, or close the task."
            yield Gap(item, text, reading)


def _choices(facts: Facts) -> Iterator[Gap]:
    for note in facts.journal.of("choice"):
        checks = [each for each in note.settles if each.partition(":")[0] == "check"]
        question = f"{note.text} (A yes waives {', '.join(checks)} for this task.)" if checks else note.text
        yield Gap(note.id, f"ask the user: {_gist(note)}", kind="question", question=question, yes_or_no=bool(checks))
    meter, unknowns = facts.task.meter, facts.journal.of("unknown")
    if not (unknowns and is_held(meter, facts.stop) and meter.extensions >= facts.stop.extensions):
        return
    answers = [each for each in facts.journal.settling(EXTEND) if each.number > unknowns[-1].number]
    if not (answers and consent(answers[-1].text) == "no"):
        question = (
            f"The agent has used up its reading for this stage, and still asks: {unknowns[-1].text} May it read on?"
        )
        text = f"the extensions are used up: ask the user whether to read on.{_needed(answers)}"
        yield Gap(EXTEND, text, (), "question", question, yes_or_no=True)


def _needed(answers: Sequence[Note]) -> str:
    """Which answer is needed, if the last one was unclear."""
    unclear = answers and consent(answers[-1].text) == "unclear"
    return f' {answers[-1].id} is no clear answer: a plain "yes" or "no" is needed.' if unclear else ""


def _gist(note: Note) -> str:
    return inline([clip(note.text, _GIST)])
