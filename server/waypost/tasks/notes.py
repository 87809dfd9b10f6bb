"""Checks a batch of notes, and appends it to the journal: all of it, or none."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from waypost.access.masking import mask
from waypost.model.errors import Invalid, Stale, TooLarge, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.model.locator import file_of
from waypost.model.text import clip
from waypost.render.failure import explanation
from waypost.render.fence import inline
from waypost.replies.reader import Reader
from waypost.tasks.changes.drift import Drift
from waypost.tasks.changes.edits import Edits
from waypost.tasks.citations import cite, keep_citation, was_served
from waypost.tasks.closing import are_small, own_edits, proof_of_work
from waypost.tasks.drafts import MAX_TEXT, checked_text, kind_of, refusal, spelled_touch
from waypost.tasks.journal import closes, within
from waypost.tasks.meter import after_notes
from waypost.tasks.model import EXTEND, WAIVE, Citation, Draft, Kind, Note, Task, Via
from waypost.tasks.runs.outcomes import questions_for_user
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import add_notes, count_notes, keep_state, update_task
from waypost.tasks.touched import touched_spans
from waypost.tasks.view import TaskView

MAX_NOTES = 200
# Other calls can only get in first so many times before one has to ask what is going on.
_ATTEMPTS = 20
_NOTE_ID = re.compile(r"[na]\d+\Z")


class Recorded(NamedTuple):
    task: TaskView
    """As it is afterwards."""
    notes: list[Note]
    remarks: list[str]


def record(
    store: Store, reader: Reader, edits: Edits, drafts: Sequence[Draft], via: Via, *, closing: bool = False
) -> Recorded:
    """Append the drafts to the journal as notes. If any is refused it raises, and appends none."""
    if not drafts:
        raise Invalid("No note was given. Pass notes=[{kind, text}].")
    if len(drafts) > MAX_NOTES:
        raise TooLarge(f"One call takes at most {MAX_NOTES} notes. Split them over several calls.")
    task = edits.task
    for _ in range(_ATTEMPTS):
        batch = _Batch(store, reader, edits.of(task), via, closing=closing)
        batch.add(drafts)
        with store.writing():
            # Ids, and what a note settles, follow from the notes before it.
            if count_notes(store, task.id) == len(task.journal.notes):
                keep_state(store, task.id, edits.now)
                add_notes(store, task.id, batch.notes)
                task = task.reloaded(update_task(store, task.id, batch.applied))
                return Recorded(task, batch.notes, batch.remarks)
        task = task.reloaded(task.record)
    raise Stale("Other calls keep adding to this task's journal. Nothing was recorded: send the notes again.")


class _Batch:
    """Turns drafts into notes, each judged against the journal as the ones before it leave it."""

    def __init__(self, store: Store, reader: Reader, edits: Edits, via: Via, *, closing: bool) -> None:
        self.notes: list[Note] = []
        self.remarks: list[str] = []
        self._closing = closing and len(edits.task.record.stages) > 1
        self._own = own_edits(reader, edits, closing=closing)
        self._store = store
        self._reader = reader
        self._via = via
        self._before = edits.task
        self._renewed: dict[str, Citation | None] = {}
        self._rules: list[Citation] = []
        self._advance(edits)

    def _advance(self, edits: Edits) -> None:
        self._task = self._before.with_notes(self.notes)
        self._edits = edits.of(self._task)
        self._drift = Drift(self._reader, self._edits)

    def _keep(self, passage: Passage) -> Citation:
        return keep_citation(self._store, self._reader, self._edits, passage)

    def add(self, drafts: Sequence[Draft]) -> None:
        faults: list[tuple[int, WaypostError]] = []
        for position, draft in enumerate(drafts, 1):
            try:
                self.notes.append(self._note(draft))
            except WaypostError as error:
                faults.append((position, error))
                # It keeps its id, so that later notes in the batch are judged as they were meant.
                self.notes.append(self._blank("inference", clip(draft.text, MAX_TEXT)))
            self._advance(self._edits)
        if faults:
            raise refusal(faults, len(drafts))
        if self._closing:
            self._adopt_small_edits()
        if any(note.kind == "decision" for note in self.notes):
            rules = self._reader.rules_for(touched_spans(self._reader, self._task.journal))
            self._rules = [self._keep(rule.passage) for rule in rules if rule.passage.trust == "rule"]

    def _adopt_small_edits(self) -> None:
        """Add a decision, in the closing note's words, that makes a small edit outside `touches` the task's own."""
        edits, last = self._edits, self.notes[-1]
        paths = edits.unplanned()
        if last.kind not in ("fact", "decision") or not (paths and self._own.issuperset(paths)):
            return
        if are_small(self._reader, edits, paths):
            note = self._blank("decision", f"Small edit, adopted with {last.id}: {last.text}")
            self.notes.append(replace(note, evidence=last.evidence, touches=tuple(paths), adopts=tuple(paths)))
            self._advance(edits)

    def applied(self, task: Task) -> Task:
        if task.status != "open":
            raise Invalid("The task has just ended. Nothing was recorded.")
        anchors = {each.anchor_id: each for each in task.anchors}
        anchors |= {each.anchor_id: each for each in self._rules if each.anchor_id not in anchors}
        kept = (self._renewed.get(key, each) for key, each in anchors.items())
        meter = after_notes(task.meter, self._task.config.stop, self._before.journal, self.notes)
        return replace(task, anchors=tuple(each for each in kept if each), meter=meter)

    def _blank(self, kind: Kind, text: str) -> Note:
        number, stage = len(self._task.journal.notes) + 1, self._task.record.stage
        return Note(f"n{number}", kind, mask(text.strip()), stage, time.time(), self._edits.now.id, self._via)

    def _note(self, draft: Draft) -> Note:
        note = self._blank(kind_of(draft), checked_text(draft))
        note = replace(note, settles=self._settles(note.kind, (*draft.settles, *self._repeated(note))))
        evidence, passed_over = self._evidence(note.kind, draft)
        carried = self._carried(note, evidence)
        own = evidence or tuple(dict.fromkeys(each for citations in carried.values() for each in citations))
        if note.kind == "fact" and not own and self._closing and not (draft.evidence or draft.quote):
            own = self._proof(()) if set(note.settles) & self._task.journal.acceptance.keys() else ()
        if note.kind == "fact" and not own:
            reason = " ".join(passed_over) or "Cite a locator that you read, or a path with a quote."
            raise Invalid(f"A fact needs direct evidence. {reason} Or record it as an inference.")
        self.remarks += [f"{note.id}: {each}" for each in passed_over]
        live = self._task.journal.live
        confirms = {key: each for key, each in carried.items() if key in live and not closes(note.kind, live[key].kind)}
        note = replace(note, evidence=own, confirms=confirms)
        if note.kind == "decision":
            note = self._decision(note, draft)
            return replace(note, evidence=evidence or self._proof(note.touches) or own) if self._closing else note
        if draft.touches:
            self.remarks.append(f"{note.id}: touches counts only on a decision.")
        return note

    def _repeated(self, note: Note) -> list[str]:
        """The note that a closing note says again, and so replaces."""
        earlier = self._before.journal.live.values() if self._closing and note.kind in ("fact", "decision") else ()
        return [each.id for each in earlier if (each.kind, each.text) == (note.kind, note.text)]

    def _proof(self, touches: tuple[str, ...]) -> tuple[Citation, ...]:
        paths = [path for path in self._own if within(path, touches) and path not in self._task.record.flagged]
        return tuple(map(self._keep, proof_of_work(self._reader, self._edits, paths))) if self._own else ()

    def _evidence(self, kind: Kind, draft: Draft) -> tuple[tuple[Citation, ...], tuple[str, ...]]:
        """A draft's citations, and remarks on them. A fact's id stands for that fact's evidence."""
        live = self._task.journal.live
        ids = [each for each in draft.evidence if each in self._task.journal.notes]
        facts = [live[each] for each in ids if each in live and live[each].kind == "fact" and kind != "fact"]
        second_hand = [f"{each} is a note: cite its spans." for each in ids if live.get(each) not in facts]
        try:
            if stale := [fact.id for fact in facts if any(map(self._has_drifted, fact.evidence))]:
                raise Stale(f"The evidence of {stale[0]} has changed. Read it again, and cite that.")
            locators = [each for each in draft.evidence if each not in ids]
            cited = cite(self._reader, self._task, locators, draft.quote, own=self._own, lenient=self._closing)
        except WaypostError as error:
            # Only these two are refused over what they cite.
            if kind in ("fact", "decision"):
                raise
            return (), (f"kept without its evidence. {explanation(error)}",)
        inherited = (each for fact in facts for each in fact.evidence)
        return tuple(dict.fromkeys((*map(self._keep, cited.passages), *inherited))), (*cited.passed_over, *second_hand)

    def _has_drifted(self, citation: Citation) -> bool:
        return self._drift.has_drifted(citation) and citation.place.path not in self._own

    def _settles(self, kind: Kind, given: Iterable[str]) -> tuple[str, ...]:
        journal = self._task.journal
        items = tuple(dict.fromkeys(f"n{each}" if each.isdigit() else each for each in map(str.strip, given) if each))
        if kind == "answer" and not items:
            if len(asked := questions_for_user(self._reader, self._edits)) != 1:
                listed = f"Open: {', '.join(asked)}." if asked else "None is open: record a requirement instead."
                raise Invalid(f"An answer names its question in settles. {listed}")
            return (asked[0],)
        for item in items:
            if _NOTE_ID.match(item) and item not in journal.notes and item not in journal.acceptance:
                raise Invalid(f"There is no {item} to settle. Call check_stop for the open ids.")
            if kind != "answer" and (
                item == EXTEND
                or item.startswith(WAIVE)
                or (item in journal.live and journal.live[item].kind == "choice")
            ):
                raise Invalid(f"Only the user can settle {item}. Ask them, and record their words as an answer.")
        return items

    def _carried(self, note: Note, evidence: tuple[Citation, ...]) -> dict[str, tuple[Citation, ...]]:
        """Today's evidence for each conclusion or anchor that the note settles. A changed span must have been read."""
        task, carried = self._task, {}
        anchors = {each.anchor_id: each for each in task.record.anchors}
        for item in note.settles if note.kind not in ("requirement", "next") else ():
            target = task.journal.live.get(item)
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
            self._reread(item, self._reader.check(each.locator), evidence) if self._drift.has_drifted(each) else each
            for each in citations
        )
        return tuple(each for each in today if each)

    def _reread(self, item: str, freshness: Freshness, evidence: Sequence[Citation]) -> Citation | None:
        passage = self._reader.open(freshness.now)
        if passage is None:
            return None
        if was_served(self._task, passage):
            return self._keep(passage)
        # The span may be too large to serve whole, or have been read with other tools: a part of today's will do.
        for each in evidence:
            text = self._task.text(each.text_id)
            if each.place.base == passage.locator.base and (text in passage.text or passage.text in text):
                return each
        raise Stale(
            f"{item} rests on text that has changed and was not read since. Read {inline([str(passage.locator)])} "
            "first, or cite the part of it that matters."
        )

    def _decision(self, note: Note, draft: Draft) -> Note:
        """The decision with its `touches`, and the edits that it adopts by citing a diff that shows them."""
        task, edits, flagged = self._task, self._edits, self._task.record.flagged
        replaced = [each for each in task.journal.of("decision") if each.id in note.settles]
        touches = [spelled_touch(self._reader, each) for each in draft.touches if each.strip()]
        if (
            self._closing
            and not touches
            and all(each in replaced for each in task.journal.of("decision") if each.touches)
        ):
            # With no other plan to depart from, the closing decision is about all that the agent has edited.
            touches = sorted(self._own) if not any(each.text != note.text for each in replaced) else []
        planned = tuple(dict.fromkeys(touches or (path for each in replaced for path in each.touches)))
        diffs = (each for each in note.evidence if each.locator.startswith("git:diff"))
        shown = {path for each in diffs for path in task.paths_in(each.locator, each.text_id)}
        unplanned = {path for path in edits.edited if path in flagged or not task.journal.plans(path)}
        candidates = unplanned | {path for path in edits.now.dirty if within(path, planned)}
        adopts = [
            path
            for path in sorted(candidates)
            if path in shown
            or (within(path, planned) and path in flagged and not edits.diff_locator(file_of(path).repo))
        ]
        return replace(note, touches=planned, adopts=tuple(adopts))
