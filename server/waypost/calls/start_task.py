"""Answers `start_task`: begins a task, or brings one back for a model that remembers nothing of it."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.access.masking import mask
from waypost.calls.bootstrap import bootstrap
from waypost.calls.gather import gather
from waypost.calls.identify import identify_lead, in_task, not_for_workers, worker_of
from waypost.calls.results import StartResult
from waypost.guide.rules.goals import goal_named
from waypost.memory.extraction import catch_up
from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.locator import unescape
from waypost.model.modes import MAX_QUERY_LENGTH
from waypost.render.budget import Budget
from waypost.render.fence import fence
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.sources.changes import commit_of, fork_point
from waypost.sources.repo import Repo
from waypost.tasks.changes.edits import Edits
from waypost.tasks.changes.pulled import pulled_reads
from waypost.tasks.changes.state import Worktrees
from waypost.tasks.checkouts import follow
from waypost.tasks.citations import keep_citation
from waypost.tasks.judge.facts import Facts
from waypost.tasks.judge.verdict import Judgement, judge
from waypost.tasks.model import Task
from waypost.tasks.pinned_config import files_at, files_today, pin, unpin
from waypost.tasks.refused import refused_text
from waypost.tasks.runs.handover import take_runs
from waypost.tasks.store.database import Store
from waypost.tasks.store.tasks import add_task, find_task, keep_state, remove_task, update_task
from waypost.tasks.store.trace import last_call
from waypost.tasks.touched import touched_spans
from waypost.tasks.tracing import traced
from waypost.tasks.view import TaskView
from waypost.tasks.wording import missing_text, next_call, progress, pulled_text, required_steps
from waypost.tasks.working_note import (
    GOAL_LENGTH,
    PASS_IT,
    goal_line,
    heading,
    id_ranges,
    whole_goal,
    working_note,
    working_set,
)

START_BUDGET, RESUME_BUDGET = 2500, 1500
MAX_ITEMS = 50
MAX_ITEM_LENGTH = 2000
_USUAL_BASES = ("origin/HEAD", "main", "master")
# A new task waits for no more abandoned ones to be learned from than this. The next takes the rest.
_CAUGHT_UP_AT_START = 3


@dataclass(frozen=True)
class TaskRequest:
    goal: str
    kind: str = "change"
    sources: Sequence[str] = ()
    accept: Sequence[str] = ()
    non_goals: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.goal) > MAX_QUERY_LENGTH:
            raise TooLarge(f"A goal is at most {MAX_QUERY_LENGTH:,} characters. Put the rest in sources, by locator.")
        for items in (self.sources, self.accept, self.non_goals):
            if isinstance(items, str):
                raise Invalid("sources, accept and non_goals are lists. Put the one item in a list.")
            if len(items) > MAX_ITEMS or any(len(each) > MAX_ITEM_LENGTH for each in items):
                raise TooLarge(
                    f"sources, accept and non_goals take at most {MAX_ITEMS} items of {MAX_ITEM_LENGTH:,} characters "
                    "each. Split the task."
                )


def start_task(store: Store, reader: Reader, request: TaskRequest, budget: int | None) -> StartResult:
    """Record where the task starts from, and reply with its first pack."""
    room = Budget.asked(budget, START_BUDGET)
    if worker_of(store, reader.caller):
        raise not_for_workers()
    if not request.goal.strip():
        raise Invalid("Pass goal to begin a task, or task=last to resume one.")
    take_runs(store, reader.repos.main.root)
    worktrees = Worktrees({repo.name: repo.root for repo in reader.repos.all()})
    task = TaskView(store, _open_task(store, reader, worktrees, request))
    try:
        follow(store, reader.repos, task.record)
        reader = in_task(reader, task)
        edits = Edits(reader, task, worktrees)
        with traced(store, task, "start_task", sources=list(request.sources), state=task.record.start) as trace:
            catch_up(store, reader, _CAUGHT_UP_AT_START)
            pack = bootstrap(store, reader, edits, request.sources, room)
            text, delivered = trace.finish(pack.reply)
            anchors = tuple(dict.fromkeys(keep_citation(store, reader, edits, each) for each in pack.relied_on))
            task = task.reloaded(update_task(store, task.id, lambda record: replace(record, anchors=anchors)))
        return StartResult(
            text, task.id, task.record.stage_name, edits.of(task).fingerprint(), (*delivered, *pack.listed)
        )
    except BaseException:
        remove_task(store, task.id)  # The caller never learned its id.
        raise


def resume_task(store: Store, reader: Reader, task_id: str, budget: int | None) -> StartResult:
    """Reply with the goal, the rules, the working note and what is missing.

    Repeat counts start again, since the text may have left the model's context. Tokens and extensions do not.
    """
    room = Budget.asked(budget, RESUME_BUDGET)
    reader, task = identify_lead(store, reader, task_id)
    reader.forget_served()
    with traced(store, task, "start_task") as trace:
        trace.events.append("resume")
        edits, is_open = Edits(reader, task), task.record.status == "open"
        facts = gather(reader, edits) if is_open else replace(task.facts, edited=frozenset(edits.edited))
        judgement = judge(facts) if is_open else Judgement("closed")
        trace.events += [f"stale:{each}" for each in sorted(judgement.stale)]

        def change(record: Task) -> Task:
            meter = replace(record.meter, repeats={}, barren=0, since=last_call(store, record.id), unreminded=0)
            return judgement.applied(replace(record, meter=meter))

        if is_open:
            with store.writing():
                keep_state(store, task.id, edits.now)
                update_task(store, task.id, change)
        text, delivered = trace.finish(_resumed(reader, edits, facts, judgement, room))
        sent = {each.locator for each in delivered}
        pack = (*delivered, *(each for each in working_set(reader, edits) if each.locator not in sent))
    return StartResult(text, task.id, task.record.stage_name, edits.fingerprint(), pack)


def _resumed(reader: Reader, edits: Edits, facts: Facts, judgement: Judgement, budget: Budget) -> Reply:
    task, record, gaps, stale = edits.task, facts.task, judgement.gaps, judgement.stale
    reply = Reply(reader, budget, f"{heading(record)} {PASS_IT}", next_call(facts, gaps))
    if len(record.goal) <= GOAL_LENGTH:
        reply.notice(goal_line(record))
    elif reply.room.part(2).fits(whole := whole_goal(record)):
        reply.notice(whole)
    else:
        reply.notice(goal_line(record), f"The whole goal: {record.uri}#goal")
    reply.notice(_acceptance(task, reply.room.part(5)))
    if record.status == "open":
        reply.add_rules(reader.rules_for(touched_spans(reader, task.journal), reader.briefing(record.kind).rules))
    marked = f"STALE: {id_ranges(stale)}. check_stop says what changed." if stale else ""
    reply.say(marked if reply.room.part(3).fits(marked) else f"{len(stale)} items are STALE. check_stop lists them.")
    # The working note has the open questions and the decisions in full.
    others = [replace(gap, detail="") for gap in gaps if gap.kind == "stale" or gap.id not in task.journal.notes]
    missing = missing_text(others, reply.room.part(4))
    done = "\n".join(filter(None, progress(reader, edits, facts, expectations=False)))
    done = done if reply.room.part(4).fits(done) else ""
    pulled = pulled_text(pulled_reads(reader, edits), reply.room.part(4)) if record.status == "open" else ""
    required = required_steps(facts) if record.status == "open" else ""
    refused = refused_text(task, reply.room.part(4)) if record.status == "open" else ""
    closing = (refused, done, pulled, required if reply.room.part(4).fits(required) else "", missing)
    reply.say(working_note(task, reply.room.after(*closing), stale), *closing)
    return reply


def _open_task(store: Store, reader: Reader, worktrees: Worktrees, request: TaskRequest) -> Task:
    repos, caller = reader.repos, reader.caller
    state, head = worktrees.now, repos.main.git.head()
    base, files = head.commit, files_today(repos.main)
    if request.kind == "review" and head.commit:
        base = _review_base(repos.main, request.sources, clean=not state.trees[""].dirty) or base
        files = files_at(repos.main, base, {*worktrees.between("", base, head.commit), *state.trees[""].dirty})
    pinned, now = pin(files), time.time()
    stages = goal_named(request.kind, unpin(pinned)).stages
    with store.writing():
        task = Task(
            id=next(each for each in iter(lambda: f"t{secrets.token_hex(3)}", None) if not find_task(store, each)),
            owner=caller.user,
            audience=caller.audience,
            goal=mask(request.goal.strip()),
            kind=request.kind,
            stages=stages,
            accept=_items(request.accept),
            non_goals=_items(request.non_goals),
            pinned=pinned,
            roots={name: str(git.root) for name, git in worktrees.gits.items()},
            branch=head.branch,
            base=base,
            start=state.id,
            vouched=state.id,
            started_at=now,
            updated_at=now,
        )
        add_task(store, task)
        keep_state(store, task.id, state)
    return task


def _items(items: Sequence[str]) -> tuple[str, ...]:
    return tuple(mask(each.strip()) for each in items if each.strip())


def _review_base(repo: Repo, sources: Sequence[str], *, clean: bool) -> str:
    """The commit that a review starts from: by a `git:diff/REF` source; else, in a clean tree, by the main branch."""
    named = [each.removeprefix("git:diff/") for each in sources if each.startswith("git:diff/")]
    refs = [unescape(each.partition("?")[0].partition("..")[0]) for each in named]
    for ref in refs or (_USUAL_BASES if clean else ()):
        try:
            return fork_point(repo, commit_of(repo, ref))
        except WaypostError:
            continue
    return ""


def _acceptance(task: TaskView, room: Budget) -> str:
    rows = [f"{key}: {text}" for key, text in task.journal.acceptance.items() if key.startswith("a")]

    def text(count: int) -> str:
        cut = f" (cut: the rest is in {task.record.uri})" if count < len(rows) else ""
        return fence("\n".join(rows[:count]), f"accept{cut}")

    return text(room.most(len(rows), text)) if rows else ""
