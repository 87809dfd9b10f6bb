"""Checks a batch of notes, and appends it to the journal: all of it, or none."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from waypost.access.masking import mask
from waypost.model.errors import Invalid, Stale, TooLarge, WaypostError
from waypost.model.evidence import Freshness
from waypost.model.globs import Globs
from waypost.model.locator import parse_locator
from waypost.render.failure import explanation, numbered, subject
from waypost.render.fence import inline
from waypost.sources.spellings import spellings
from waypost.tasks.admission import EXTEND, after_notes
from waypost.tasks.case import Case
from waypost.tasks.citing import cite, was_served
from waypost.tasks.conditions import questions, touched_spans
from waypost.tasks.drift import Drift, anchor_id
from waypost.tasks.journal import Journal, closes, is_glob, within
from waypost.tasks.places import diff_heading, file_of
from waypost.tasks.records import KINDS, Citation, Draft, Kind, Note, Task, Via
from waypost.tasks.tables.notes import add_notes, count_notes
from waypost.tasks.tables.tasks import keep_state, update_task

MAX_NOTES = 200
# A note is a sentence or a few. Anything longer belongs in a file that the note cites.
MAX_TEXT = 4000
MAX_LISTED = 100
# Other calls can only get in first so many times before one has to ask what is going on.
_ATTEMPTS = 20
_NOTE_ID = re.compile(r"[na]\d+\Z")
_SYNONYMS = {"question": "unknown", "guess": "inference", "hypothesis": "inference", "finding": "fact", "todo": "next"}


def record(case: Case, drafts: Sequence[Draft], via: Via) -> tuple[Case, list[Note], list[str]]:
    """The case as it is afterwards, the new notes, and remarks on them."""
    if not drafts:
        raise Invalid("No note was given. Pass notes=[{kind, text}].")
    if len(drafts) > MAX_NOTES:
        raise TooLarge(f"One call takes at most {MAX_NOTES} notes. Split them over several calls.")
    for _ in range(_ATTEMPTS):
        batch = _Batch(case, via)
        batch.add(drafts)
        with case.store.writing():
            # Ids, and what a note settles, follow from the notes before it.
            if count_notes(case.store, case.task.id) == batch.earlier:
                keep_state(case.store, case.task.id, case.now)
                add_notes(case.store, case.task.id, batch.notes)
                return case.renewed(update_task(case.store, case.task.id, batch.applied)), batch.notes, batch.remarks
        case = case.renewed(case.task)
    raise Stale("Other calls keep adding to this task's journal. Nothing was recorded: send the notes again.")


class _Batch:
    def __init__(self, case: Case, via: Via) -> None:
        self.case = case.renewed(case.task)
        self.case.now = case.now
        self.earlier = len(self.case.journal.notes)
        self.notes: list[Note] = []
        self.remarks: list[str] = []
        self._via = via
        self._before = self.case.journal
        self._drift = Drift(self.case)
        self._renewed: dict[str, Citation | None] = {}
        self._rules: list[Citation] = []

    def add(self, drafts: Sequence[Draft]) -> None:
        faults: list[tuple[int, WaypostError]] = []
        for position, draft in enumerate(drafts, 1):
            try:
                self.notes.append(self._note(draft))
            except WaypostError as error:
                faults.append((position, error))
                # It keeps its id, so that later notes in the batch are judged as they were meant.
                self.notes.append(self._blank("inference", draft.text))
            self.case.journal = Journal([*self._before.notes.values(), *self.notes], self.case.task.accept)
        if faults:
            opening = "Nothing was recorded. Mend this, and call record_note again."
            raise type(faults[0][1])(f"{opening}\n{numbered('note', faults)}")
        if any(note.kind == "decision" for note in self.notes):
            rules = self.case.desk.rules.applying(touched_spans(self.case), self.case.scope)
            self._rules = [self.case.citation(rule.passage) for rule in rules if rule.passage.trust == "rule"]

    def applied(self, task: Task) -> Task:
        if task.status != "open":
            raise Invalid("The task has just ended. Nothing was recorded.")
        anchors = {anchor_id(each): each for each in task.anchors}
        anchors |= {anchor_id(each): each for each in self._rules if anchor_id(each) not in anchors}
        kept = (self._renewed.get(key, each) for key, each in anchors.items())
        meter = after_notes(task.meter, self.case.config.stop, self._before, self.notes)
        return replace(task, anchors=tuple(each for each in kept if each), meter=meter)

    def _blank(self, kind: Kind, text: str) -> Note:
        number, case = self.earlier + len(self.notes) + 1, self.case
        return Note(f"n{number}", kind, mask(text.strip()), case.task.stage, time.time(), case.now.id, self._via)

    def _note(self, draft: Draft) -> Note:
        note = self._blank(_kind(draft), _checked_text(draft))
        note = replace(note, settles=self._settles(note.kind, draft.settles))
        evidence, passed_over = self._evidence(note.kind, draft)
        carried = self._carried(note, evidence)
        own = evidence or tuple(dict.fromkeys(each for citations in carried.values() for each in citations))
        if note.kind == "fact" and not own:
            reason = " ".join(passed_over) or "Cite a locator that you read, or a path with a quote."
            raise Invalid(f"A fact needs direct evidence. {reason} Or record it as an inference.")
        self.remarks += [f"{note.id}: {each}" for each in passed_over]
        live = self.case.journal.live
        confirms = {key: each for key, each in carried.items() if key in live and not closes(note.kind, live[key].kind)}
        note = replace(note, evidence=own, confirms=confirms)
        if note.kind == "decision":
            return self._decision(note, draft)
        self.remarks += [f"{note.id}: touches counts only on a decision."] * bool(draft.touches)
        return note

    def _evidence(self, kind: Kind, draft: Draft) -> tuple[tuple[Citation, ...], tuple[str, ...]]:
        """A fact's id stands for its evidence. Only facts and decisions are refused over what they cite."""
        live = self.case.journal.live
        ids = [each for each in draft.evidence if each in self.case.journal.notes]
        facts = [live[each] for each in ids if each in live and live[each].kind == "fact" and kind != "fact"]
        second_hand = [f"{each} is a note: cite its spans." for each in ids if live.get(each) not in facts]
        try:
            if stale := [fact.id for fact in facts if self._drift.drifted(fact.evidence)]:
                raise Stale(f"The evidence of {stale[0]} has changed. Read it again, and cite that.")
            cited = cite(self.case, [each for each in draft.evidence if each not in ids], draft.quote)
        except WaypostError as error:
            if kind in ("fact", "decision"):
                raise
            return (), (f"kept without its evidence. {explanation(error)}",)
        inherited = (each for fact in facts for each in fact.evidence)
        return tuple(dict.fromkeys((*cited.citations, *inherited))), (*cited.passed_over, *second_hand)

    def _settles(self, kind: Kind, given: Iterable[str]) -> tuple[str, ...]:
        journal = self.case.journal
        items = tuple(dict.fromkeys(f"n{each}" if each.isdigit() else each for each in map(str.strip, given) if each))
        if kind == "answer" and not items:
            if len(asked := [gap.id for gap in questions(self.case)]) != 1:
                listed = f"Open: {', '.join(asked)}." if asked else "None is open: record a requirement instead."
                raise Invalid(f"An answer names its question in settles. {listed}")
            return (asked[0],)
        for item in items:
            if _NOTE_ID.match(item) and item not in journal.notes and item not in journal.acceptance:
                raise Invalid(f"There is no {item} to settle. Call check_stop for the open ids.")
            if kind != "answer" and (item == EXTEND or (item in journal.live and journal.live[item].kind == "choice")):
                raise Invalid(f"Only the user can settle {item}. Ask them, and record their words as an answer.")
        return items

    def _carried(self, note: Note, evidence: tuple[Citation, ...]) -> dict[str, tuple[Citation, ...]]:
        """Today's evidence for each conclusion or anchor that the note settles. A changed span must have been read."""
        case, carried = self.case, {}
        anchors = {anchor_id(each): each for each in case.task.anchors}
        for item in note.settles if note.kind not in ("requirement", "next") else ():
            target = case.journal.live.get(item)
            if item in anchors:
                carried[item] = self._today(item, [anchors[item]], evidence)
                self._renewed[item] = next(iter(carried[item]), None)
            elif target and target.kind in ("fact", "decision"):
                withdrawn = target.kind == "fact" and note.kind in ("inference", "unknown")
                today = () if withdrawn else self._today(item, target.evidence, evidence)
                lost = len(today) < len(target.evidence) or not today
                carried[item] = tuple(dict.fromkeys((*today, *evidence))) if lost else today
                if not carried[item] and not closes(note.kind, target.kind):
                    raise Invalid(f"{item} has no evidence left. Cite some in the note that confirms it.")
        return carried

    def _today(self, item: str, citations: Sequence[Citation], evidence: Sequence[Citation]) -> tuple[Citation, ...]:
        today = (
            self._reread(item, self._drift.freshness(each), evidence) if self._drift.has_drifted(each) else each
            for each in citations
        )
        return tuple(each for each in today if each)

    def _reread(self, item: str, freshness: Freshness, evidence: Sequence[Citation]) -> Citation | None:
        passage = self.case.open(parse_locator(freshness.now)) if freshness.now else None
        if passage is None:
            return None
        if was_served(self.case, passage):
            return self.case.citation(passage)
        # The span may be too large to serve whole, or have been read with other tools: a part of today's will do.
        for each in evidence:
            text = self.case.text(each.text_id)
            if each.place.base == passage.locator.base and (text in passage.text or passage.text in text):
                return each
        raise Stale(
            f"{item} rests on text that has changed and was not read since. Read {inline([str(passage.locator)])} "
            "first, or cite the part of it that matters."
        )

    def _decision(self, note: Note, draft: Draft) -> Note:
        case = self.case
        replaced = [each for each in case.journal.of("decision") if each.id in note.settles]
        touches = [self._touch(each) for each in draft.touches if each.strip()]
        planned = tuple(dict.fromkeys(touches or (path for each in replaced for path in each.touches)))
        diffs = "".join(case.text(each.text_id) for each in note.evidence if each.locator.startswith("git:diff"))
        unplanned = {path for path in case.edited if path in case.task.flagged or not case.journal.plans(path)}
        candidates = unplanned | {path for path in case.now.dirty if within(path, planned)}
        adopts = [
            path
            for path in sorted(candidates)
            if diff_heading(path) in diffs
            or (within(path, planned) and path in case.task.flagged and not case.diff_locator_of(file_of(path).repo))
        ]
        return replace(note, touches=planned, adopts=tuple(adopts))

    def _touch(self, written: str) -> str:
        """A path that may not exist yet, a folder, a glob, or the locator of a span in a file."""
        written = written.strip()
        if is_glob(written):
            return Globs.of([written.replace("\\", "/")]).patterns[0]
        repos, scope = self.case.desk.repos, self.case.scope
        try:
            files = [each for each in spellings(written, {}, repos, scope) if each.path]
            file = next((each for each in files if (repos.get(each.repo).root / each.target).exists()), None)
            file = file or parse_locator(written.replace("\\", "/")).whole()
            target = repos.get(file.repo, scope).gate.admit_name(file.target, replace(scope, layers=()))
        except WaypostError as error:
            raise Invalid(f"touches {subject(written)}: {explanation(error)}") from None
        if not file.path:
            raise Invalid(f"touches {subject(written)}: it takes paths, folders and globs.")
        return replace(file, target=target).path


def _kind(draft: Draft) -> Kind:
    kind = draft.kind.strip().lower()
    if (kind := _SYNONYMS.get(kind, kind)) not in KINDS:
        raise Invalid(f"No such kind. Use one of: {', '.join(KINDS)}.")
    return kind


def _checked_text(draft: Draft) -> str:
    if not draft.text.strip():
        raise Invalid("Its text is empty. Say it in a sentence.")
    if max(len(draft.text), len(draft.quote)) > MAX_TEXT:
        raise TooLarge(f"Text and quote are at most {MAX_TEXT:,} characters each. Cite the rest by locator.")
    if max(len(draft.evidence), len(draft.settles), len(draft.touches)) > MAX_LISTED:
        raise TooLarge(f"evidence, settles and touches take at most {MAX_LISTED} each. Use a folder, or more notes.")
    return draft.text
