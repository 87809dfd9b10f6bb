"""The five stop conditions, computed from the journal and the manifest."""

from collections.abc import Iterator

from waypost.guide.rules.rules import Risk
from waypost.model.evidence import Passage
from waypost.model.locator import FILE, escape, parse_locator
from waypost.model.text import clip
from waypost.render.fence import inline
from waypost.tasks.admission import extension_question
from waypost.tasks.case import Case
from waypost.tasks.edits import hunks
from waypost.tasks.journal import is_glob, refuses
from waypost.tasks.places import unread_file
from waypost.tasks.records import Gap, Note

# Enough to recognise a note by.
_GIST = 160
_PLACES = 3
# Of the files under a touched folder or glob, this many are tried against the risks' paths.
_FILES_UNDER = 200


def open_conditions(case: Case) -> list[Gap]:
    """Conditions 1, 2, 4 and 5. The call chains, which are the third, have a module of their own."""
    return [*_conclusions(case), *_unknowns(case), *_risks(case), *_choices(case)]


def questions(case: Case) -> list[Gap]:
    return [gap for gap in (*_risks(case), *_choices(case)) if gap.sort == "question"]


def touched_spans(case: Case) -> list[Passage]:
    """What the decisions cite in the files that they touch; and, with no text, the other files that they touch."""
    journal, spans = case.journal, {}
    for citation in (each for note in journal.of("decision") for each in note.evidence):
        if citation.place.scheme == FILE and journal.plans(citation.place.path):
            now = case.desk.catalog.check(citation.locator, case.scope).now
            if now and (passage := case.open(parse_locator(now))):
                spans[passage.locator] = passage
    cited = {locator.path for locator in spans}
    others = [path for path in (*journal.touches, *journal.adopted) if path not in cited and not is_glob(path)]
    return [*spans.values(), *map(unread_file, others)]


def gist(note: Note) -> str:
    return inline([clip(note.text, _GIST)])


def _conclusions(case: Case) -> Iterator[Gap]:
    if not case.journal.of("decision", "fact"):
        what = "a decision, with its evidence and touches" if len(case.task.stages) > 1 else "a fact, with its evidence"
        yield Gap("conclusion", f"nothing is concluded yet. Record {what}.")
    for note in case.journal.of("decision"):
        if not note.evidence:
            yield Gap(note.id, "this decision has no direct evidence. Settle it with a fact that cites some.")


def _unknowns(case: Case) -> Iterator[Gap]:
    for note in case.journal.of("unknown"):
        yield Gap(note.id, f"still unknown: {gist(note)}. Settle it with a fact, or an inference if reading cannot.")


def _choices(case: Case) -> Iterator[Gap]:
    for note in case.journal.of("choice"):
        yield Gap(note.id, f"ask the user: {gist(note)}", sort="question", question=note.text)
    yield from extension_question(case)


def _risks(case: Case) -> Iterator[Gap]:
    journal = case.journal
    if not journal.plans_edits:
        return
    # A file's path is enough to hit a risk, so what lies under a touched folder or glob is tried too.
    wide = [each for each in journal.touches if is_glob(each) or _is_folder(case, each)]
    under = case.desk.repos.main.index.snapshot().select(case.scope.narrow(wide)) if wide else ()
    spans = [*touched_spans(case), *hunks(case), *map(unread_file, under[:_FILES_UNDER])]
    for risk in case.desk.rules.risks(spans, case.scope, case.config):
        item = f"risk:{escape(risk.name)}"
        # What settled a risk stays said, even once a later note has replaced that one.
        notes = [note for note in journal.notes.values() if item in note.settles]
        if risk.approve:
            yield from _approval(item, risk, [note for note in notes if note.kind == "answer"])
        elif not any(note.kind not in ("next", "unknown", "choice") for note in notes):
            text = f"the change hits it at {_places(risk)}. Settle it: how is it covered, or why does it not apply?"
            yield Gap(item, text, _reading(risk))


def _approval(item: str, risk: Risk, answers: list[Note]) -> Iterator[Gap]:
    if not answers:
        places = ", ".join(map(str, risk.places[:_PLACES]))
        question = f"The change hits the risk “{risk.name}” at {places}. Do you approve?"
        yield Gap(item, f"ask the user to approve the change at {_places(risk)}.", _reading(risk), "question", question)
    elif refuses(answers[-1]):
        text = f"the user did not approve the change at {_places(risk)}. Replace the decision, or close the task."
        yield Gap(item, text, _reading(risk))


def _places(risk: Risk) -> str:
    return inline(list(dict.fromkeys(map(str, risk.places)))[:_PLACES])


def _reading(risk: Risk) -> tuple[str, ...]:
    rules = (str(rule.passage.locator) for rule in risk.rules if not rule.name_only)
    return (f"waypost://risk/{escape(risk.name)}", *rules)


def _is_folder(case: Case, path: str) -> bool:
    return not path.startswith("repo:") and (case.desk.repos.main.root / path).is_dir()
