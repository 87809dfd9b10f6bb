"""Answers `check_stop`: judges the stage, and seals it, finishes the task or closes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from waypost.calls.gather import gather
from waypost.calls.identify import identify_lead
from waypost.calls.results import Missing, StopResult
from waypost.memory.extraction import learn
from waypost.memory.recall import Recall
from waypost.model.errors import Stale
from waypost.model.evidence import Verdict
from waypost.model.text import version_of
from waypost.render.budget import DEFAULT_BUDGET, Budget
from waypost.render.fence import fence
from waypost.replies.call_trace import CallTrace
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.tasks.changes.edits import Edits
from waypost.tasks.changes.pulled import pulled_reads
from waypost.tasks.changes.record import keep_diffs
from waypost.tasks.judge.checks import waived_rows
from waypost.tasks.judge.facts import Facts
from waypost.tasks.judge.verdict import Judgement, gaps_ahead, judge
from waypost.tasks.meter import REMINDER_INTERVAL, counted, is_reminder_due
from waypost.tasks.model import WAIVE, Draft, Gap, Meter, Status, Task
from waypost.tasks.notes import record as record_drafts
from waypost.tasks.refused import keeping_text
from waypost.tasks.runs.waivers import remember_waivers
from waypost.tasks.store.database import Store
from waypost.tasks.store.runs import last_passed
from waypost.tasks.store.tasks import add_seal, count_notes, keep_state, update_task
from waypost.tasks.store.trace import Call, last_call
from waypost.tasks.touched import touched_spans
from waypost.tasks.tracing import traced
from waypost.tasks.view import TaskView
from waypost.tasks.wording import editing_step, missing_text, next_call, progress, pulled_gap, pulled_text, relayed
from waypost.tasks.working_note import entry, goal_line, heading, id_ranges, whole_note, working_note
from waypost.workers.reports import workers_line

_OPENINGS: dict[Verdict, str] = {
    "continue": "continue.",
    "stop": "stop. This stage lacks nothing.",
    "ask_user": "ask_user. Only the user can settle this.",
    "stale": "stale. What you relied on has changed.",
    "unverified": "unverified. The evidence does not show that the work is done: do not say that it is.",
    "advanced": "advanced.",
    "done": "done.",
    "closed": "closed, as it stood and unverified.",
}
# A new stage repeats only the most pressing of the conclusions that have gone out of view.
_CARRIED_TOKENS = 500
_PULLED_TOKENS = 500
_REMARKS = 10
# Between a call and its repetition come the user's answers, as one call.
_SAME_CALL = 2


@dataclass
class _Walk:
    """Where a call stands after the gates that it has run."""

    edits: Edits
    facts: Facts
    judgement: Judgement
    verdict: Verdict
    first_stage: int
    """The stage that the call began in."""
    remarks: Sequence[str] = ()


def check_stop(
    store: Store,
    reader: Reader,
    task_id: str,
    *,
    finish: bool,
    close: bool,
    done: bool = False,
    notes: Sequence[Draft] = (),
) -> StopResult:
    """Record the notes, and judge the stage. With `done`, go on through the stages as far as they pass."""
    reader, task = identify_lead(store, reader, task_id)
    done = done and not close
    with traced(store, task, "check_stop", finish=finish, close=close, **({"done": True} if done else {})) as trace:
        record = task.record
        if record.status != "open":
            trace.outcome = record.status
            trace.text = (
                f"Verdict: {_OPENINGS[record.status]} Task {task.id} has already ended. Call start_task for new work."
            )
            return StopResult(trace.text, record.status, record.stage_name, ())

        edits = Edits(reader, task)
        trace.arguments["state"] = edits.now.id
        edits, remarks = _record(store, reader, edits, notes, trace, closing=done) if notes else (edits, [])
        pulled = [] if close else pulled_reads(reader, edits)
        # With `done` there is no later reply to learn it from.
        held = [pulled_gap(pulled)] if done and pulled else []
        walk = _walk(store, reader, edits, trace, held, finish=finish or close or done, close=close, done=done)
        walk.remarks = (*remarks, pulled_text(pulled, Budget(_PULLED_TOKENS)) if not held else "")
        facts, verdict = walk.facts, walk.verdict
        reminds = verdict == "advanced" or is_reminder_due(record)
        remember_waivers(store, facts)
        if facts.task.status == "open":
            _hold(store, walk.edits, walk.judgement, verdict, reminded=reminds)
        else:
            if len(record.stages) > 1 or task.journal.plans_edits:
                waived = list(waived_rows(facts)) if facts.journal.plans_edits else []
                trace.arguments |= {"change": keep_diffs(store, reader, walk.edits), "waived": waived}
            learn(store, reader, walk.edits)

        trace.outcome = verdict
        trace.arguments |= {"told": [each.locator for each in pulled]} if pulled else {}
        text, _ = trace.finish(_reply(store, reader, walk, reminds=reminds, done=done))
        gaps = walk.judgement.gaps
        missing = tuple(Missing(gap.id, gap.text, gap.locators, gap.question, gap.yes_or_no) for gap in gaps)
        return StopResult(text, verdict, facts.task.stage_name, missing)


def _record(
    store: Store, reader: Reader, edits: Edits, drafts: Sequence[Draft], trace: CallTrace, *, closing: bool
) -> tuple[Edits, list[str]]:
    """Record the notes that came with the call, and return what to say of them.

    A call is made again once the user has answered its form, and its notes are then not recorded twice.
    """
    batch = version_of(ascii((list(drafts), closing, edits.now.id, len(edits.task.runs))))
    if not any(call.arguments.get("batch") == batch for call in edits.task.latest_calls(_SAME_CALL)):
        with keeping_text(trace, drafts):
            task, notes, remarks = record_drafts(store, reader, edits, drafts, "agent", closing=closing)
        ids = [note.id for note in notes]
        trace.arguments |= {"ids": ids, "via": "agent"}
        trace.events += ["extension"] if task.record.meter.extensions > edits.task.record.meter.extensions else []
        trace.arguments["batch"] = batch
        return edits.of(task), [f"Recorded {id_ranges(ids)}.", *remarks[:_REMARKS]]
    trace.arguments["batch"] = batch
    return edits, []


def _walk(
    store: Store,
    reader: Reader,
    edits: Edits,
    trace: CallTrace,
    held: Sequence[Gap],
    *,
    finish: bool,
    close: bool,
    done: bool,
) -> _Walk:
    """Judge the stage and seal it if it passes; with `done`, each one after it too. `held` keeps the first open."""
    first_stage, facts = edits.task.record.stage, gather(reader, edits)
    while True:
        judgement = judge(facts, finish=finish)
        if held:
            judgement = replace(judgement, verdict="stale", gaps=(*held, *judgement.gaps))
        verdict = "closed" if close else judgement.verdict
        trace.events += [f"{gap.kind}:{gap.id}" for gap in judgement.gaps]
        if verdict in ("advanced", "done", "closed"):
            edits = edits.of(_seal(store, edits, judgement, "open" if verdict == "advanced" else verdict))
            facts = gather(reader, edits) if verdict == "advanced" else replace(facts, task=edits.task.record)
        elif done:
            judgement = replace(judgement, gaps=gaps_ahead(facts, judgement.gaps))
        if not (verdict == "advanced" and done):
            return _Walk(edits, facts, judge(facts) if verdict == "advanced" else judgement, verdict, first_stage)


def objection(store: Store, reader: Reader, task_id: str) -> str:
    """Why the agent may not yet tell the user that the work is done, or nothing. It changes nothing in the task."""
    reader, task = identify_lead(store, reader, task_id)
    facts = gather(reader, Edits(reader, task))
    gaps = judge(facts, finish=True).gaps
    if any(gap.kind == "question" for gap in gaps) or (task.record.in_last_stage and not gaps):
        return ""
    lines = (
        f"Waypost has not verified this. {heading(task.record)}",
        missing_text(gaps, Budget(DEFAULT_BUDGET // 2)),
        f"{next_call(facts, gaps, done=True)} Or tell the user plainly what is unverified.",
    )
    return "\n".join(filter(None, lines))


def _hold(store: Store, edits: Edits, judgement: Judgement, verdict: Verdict, *, reminded: bool) -> None:
    """Store a verdict that leaves the task open. `stop` in discovery, and `ask_user`, close reading."""
    task = edits.task
    # A test that failed before may be the very thing to mend, which takes reading.
    waits = any(gap.kind == "question" and not gap.id.startswith(WAIVE) for gap in judgement.gaps)
    closes = verdict if (verdict == "ask_user" and waits) or (verdict == "stop" and not task.record.stage) else ""

    def change(record: Task) -> Task:
        record = judgement.applied(record)
        # An open unknown closes nothing; but if it bought no extension, it reopens nothing either.
        held = record.meter.verdict if task.journal.of("unknown") else closes
        return counted(replace(record, meter=replace(record.meter, verdict=held)), reminded=reminded)

    with store.writing():
        keep_state(store, task.id, edits.now)
        update_task(store, task.id, change)


def _seal(store: Store, edits: Edits, judgement: Judgement, status: Status) -> TaskView:
    """Store the stage's result, and open the next stage or end the task. Returns the task as it is then."""
    task, fingerprint = edits.task, edits.fingerprint()
    rows = (f"fingerprint: {fingerprint}", *(each.text for each in whole_note(task, judgement.stale)))

    def change(record: Task) -> Task:
        moved = (record.stage, record.status) != (task.record.stage, "open")
        if moved or (status != "closed" and count_notes(store, task.id) != len(task.journal.notes)):
            raise Stale("Another call changed the task while this one judged it. Call check_stop again.")
        if status != "open":
            return replace(record, status=status)
        meter = Meter(since=last_call(store, task.id))
        return replace(record, stage=record.stage + 1, vouched=edits.now.id, meter=meter)

    with store.writing():
        keep_state(store, task.id, edits.now)
        sealed = update_task(store, task.id, change)
        add_seal(store, task.record, fingerprint, "".join(f"{row}\n" for row in rows))
    return task.reloaded(sealed)


def _reply(store: Store, reader: Reader, walk: _Walk, *, reminds: bool, done: bool) -> Reply:
    edits, facts, gaps, verdict = walk.edits, walk.facts, walk.judgement.gaps, walk.verdict
    task, record, advanced = edits.task, facts.task, verdict == "advanced"
    if advanced and record.stage_name == "implement" and any(gap.closed_by == "edit" for gap in gaps):
        run = last_passed(store)
        step = editing_step(facts, run if run and reader.scope.allows_outside(run.locator) else None)
    else:
        step = next_call(facts, gaps, done=done)
    sealed = f" Sealed as stage:{record.stages[record.stage - 1]}." if advanced else ""
    where = heading(record) if record.status == "open" else f"Task {task.id}."
    reply = Reply(reader, Budget.asked(None), f"Verdict: {_OPENINGS[verdict]}{sealed} {where}", step)

    # The answers that the user gave past the agent, while it has recorded nothing since.
    answered = list(takewhile(lambda note: note.via != "agent", reversed(task.journal.notes.values())))[::-1]
    reply.notice(goal_line(record) if reminds else "")
    if answered:
        reply.notice(fence("\n".join(entry(task, note).text for note in answered), "the user's answer"))
    if not walk.first_stage and (record.stage or done):
        spans = [each for each in touched_spans(reader, task.journal) if not each.locator.target.endswith("/")]
        # After the edits, a rule matters only if the agent has not had it.
        sent = {each.evidence.locator for each in task.served()} if done else ()
        reply.add_rules([each for each in reader.rules_for(spans) if str(each.passage.versioned) not in sent])
    reply.say(*walk.remarks)
    if advanced and record.stage == 1:
        reply.say(*_carried(task, reply.room.within(_CARRIED_TOKENS), {note.id for note in answered}))
    else:
        reply.say(*progress(reader, edits, facts, expectations=not (done or _are_edits_in_view(edits))))
    reply.say(missing_text([gap for gap in gaps if not advanced or gap.closed_by != "edit"], reply.room))
    if verdict == "done" and len(record.stages) > 1 and not task.journal.plans_edits:
        reply.say("No decision had touches: this vouches for the cited facts, and for no change.")
    if verdict in ("done", "unverified", "closed"):
        reply.say(relayed(task.journal))
    reply.say(workers_line(reader, task))
    if facts.edited:
        reply.offer(Recall(store, reader, task).for_touched(facts.edited), reply.room.part(3))
    if task.runs and task.runs[-1].status and record.status == "open":
        reply.offer(Recall(store, reader, task).for_failed_run(), reply.room.part(3))
    return reply


def _carried(task: TaskView, room: Budget, said: set[str]) -> tuple[str, str]:
    """The conclusions that the next stage keeps. Those that the lead has just recorded or been sent are only named."""
    calls = _calls_in_view(task)
    resumed = max((call.at for call in calls if "resume" in call.events), default=0)
    in_view = said | {note.id for note in task.journal.notes.values() if note.at < resumed}
    in_view |= {
        each for call in calls if call.arguments.get("via") == "agent" for each in call.arguments.get("ids", ())
    }
    notes = task.journal.of("requirement", "answer", "fact", "decision")
    named = [note.id for note in notes if note.id in in_view]
    older = working_note(task, room, (), [note for note in notes if note.id not in in_view])
    return older, f"{'Also kept' if older else 'Kept'}: {id_ranges(named)}." if named else ""


def _are_edits_in_view(edits: Edits) -> bool:
    """Whether a verdict has just set these decisions beside this very worktree."""
    decided = max((note.at for note in edits.task.journal.of("decision")), default=0)
    verdicts = (call for call in _calls_in_view(edits.task) if call.tool == "check_stop" and call.stage)
    return any(call.at > decided and call.arguments.get("state") == edits.now.id for call in verdicts)


def _calls_in_view(task: TaskView) -> list[Call]:
    """The lead's last few calls, the latest first. What came before a resume has left the model's context."""
    calls = task.latest_calls(REMINDER_INTERVAL)
    resumes = [position for position, call in enumerate(calls) if "resume" in call.events]
    return calls[: resumes[0] + 1] if resumes else calls
