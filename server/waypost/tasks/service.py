"""The task calls: who is calling, which task they mean, and the trace of what each call did."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from waypost.access.masking import mask
from waypost.guide.domains import Domains
from waypost.light.caller import Caller
from waypost.light.ledger import MAX_REMEMBERED, Ledgers
from waypost.light.queries import Queries
from waypost.light.reply import Desk, Reply
from waypost.light.results import Result, SearchResult
from waypost.model.errors import Ambiguous, Denied, Invalid, NotFound, WaypostError
from waypost.model.evidence import Evidence
from waypost.model.locator import parse_locator
from waypost.model.text import clip
from waypost.render.budget import MIN_BUDGET, Budget
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens
from waypost.sources.outside.resolver import Outside
from waypost.tasks.acting import Acting, acting
from waypost.tasks.admission import Admission
from waypost.tasks.bootstrap import START_BUDGET, bootstrap
from waypost.tasks.case import Case
from waypost.tasks.direct import direct_sources
from waypost.tasks.drift import fingerprint
from waypost.tasks.noting import record_notes
from waypost.tasks.opening import Request, open_task
from waypost.tasks.records import Draft, Task, Via
from waypost.tasks.reminders import counted, is_reminder_due
from waypost.tasks.resolvers import Runs, Stages, TaskPages, visible_tasks
from waypost.tasks.results import NoteResult, StartResult, StopResult
from waypost.tasks.resuming import RESUME_BUDGET, candidates_text, resume
from waypost.tasks.seams import Actor, Seams
from waypost.tasks.stopping import check_stop, end
from waypost.tasks.store import Store
from waypost.tasks.tables.tasks import find_task, no_such_task, remove_task, states_of, update_task
from waypost.tasks.tables.trace import Call, add_call, tokens_served
from waypost.tasks.working_note import goal_line
from waypost.tasks.working_set import working_set

_R = TypeVar("_R", bound=Result)
# A ledger only saves repeating rules and notices, so an old task's may be dropped.
_MAX_LEDGERS = 64
_TRACED_TEXT = 500


@dataclass
class Calling:
    """A call under way. What is put here goes into the trace."""

    case: Case
    arguments: dict[str, Any]
    text: str = ""
    outcome: str = "ok"
    delivered: list[Evidence] = field(default_factory=list)
    events: list[str] = field(default_factory=list)


class Tasks:
    def __init__(self, desk: Desk, queries: Queries, domains: Domains, outside: Outside) -> None:
        self.desk = desk
        self.queries = queries
        self.domains = domains
        self.outside = outside
        self.store = Store(desk.repos.main.root)
        self.seams = Seams()
        self.pages = TaskPages(self.store, lambda task, scope: self.case(Actor(task, Caller(scope, user=task.owner))))
        self._ledgers = Ledgers(_MAX_LEDGERS)
        desk.catalog.register("run", Runs(self.store))
        desk.catalog.register("stage", Stages(self.store))

    def identify(self, text: str, caller: Caller) -> Actor:
        """What a `task` argument stands for. Another user's task answers as one that does not exist."""
        text = text.strip().removeprefix("waypost://task/")
        if actor := self._plugged(text, caller):
            return actor
        task = self._last(caller) if text.lower() == "last" else find_task(self.store, text)
        if not task or task.owner != caller.user or (caller.scope.confined and task.audience != caller.scope.label):
            raise no_such_task()
        return Actor(task, replace(caller, ledger=self._ledgers.of(task.id)))

    def actor_for(self, text: str, caller: Caller) -> Actor | None:
        """For a light tool: None if the call belongs to no task."""
        return self.identify(text, caller) if text.strip() else self._plugged("", caller)

    def admit_without_task(self, caller: Caller) -> None:
        if self.desk.repos.main.configs.at().stop.require_task and not self._plugged("", caller):
            raise Invalid("This repository requires a task. Call start_task, and pass its id as task on each call.")

    def case(self, actor: Actor) -> Case:
        return Case(actor, self.store, self.desk, self.seams)

    @contextmanager
    def calling(self, actor: Actor, tool: str, arguments: Mapping[str, Any]) -> Iterator[Calling]:
        call, started = Calling(self.case(actor), dict(arguments)), time.time()
        with acting(Acting(actor.task.owner, actor.task.id, actor.worker)):
            try:
                yield call
            except WaypostError as error:
                call.text, call.outcome, call.delivered = failure_text(error), error.code, []
                self._trace(call, tool, started)
                raise
            self._trace(call, tool, started)

    def start(self, caller: Caller, request: Request, budget: int | None) -> StartResult:
        room = Budget.asked(budget, START_BUDGET)
        if self._plugged("", caller):
            raise _not_for_workers()
        if not request.goal.strip():
            raise Invalid("Pass goal to begin a task, or task=last to resume one.")
        task = open_task(self.store, self.desk.repos, caller, request)
        try:
            return self._bootstrap(Actor(task, replace(caller, ledger=self._ledgers.of(task.id))), request, room)
        except BaseException:
            remove_task(self.store, task.id)  # The caller never learned its id.
            raise

    def resume(self, caller: Caller, task: str, budget: int | None) -> StartResult:
        room, actor = Budget.asked(budget, RESUME_BUDGET), self._lead(task, caller)
        actor = replace(actor, caller=replace(caller, ledger=self._ledgers.of(actor.task.id, fresh=True)))
        with self.calling(actor, "start_task", {}) as call:
            call.events.append("resume")
            call.text, delivered, assessment = resume(call.case, room)
            call.delivered += delivered
            call.events += [f"stale:{each}" for each in sorted(assessment.stale)]
            sent = {each.locator for each in delivered}
            pack = (
                *delivered,
                *(each for each in working_set(call.case, assessment.drift) if each.locator not in sent),
            )
        return StartResult(call.text, actor.task.id, actor.task.stage_name, fingerprint(call.case), pack)

    def record(self, caller: Caller, task: str, drafts: Sequence[Draft], via: Via = "agent") -> NoteResult:
        with self.calling(self._lead(task, caller), "record_note", {"via": via}) as call:
            result, delivered, call.events = record_notes(call.case, drafts, via)
            call.text, call.delivered = result.text, list(delivered)
            call.arguments |= {"ids": result.ids, "state": call.case.now.id}
        return result

    def check_stop(self, caller: Caller, task: str, *, finish: bool, close: bool) -> StopResult:
        with self.calling(self._lead(task, caller), "check_stop", {"finish": finish, "close": close}) as call:
            result, delivered, call.events = check_stop(call.case, finish=finish, close=close)
            call.text, call.outcome, call.delivered = result.text, result.verdict, list(delivered)
            call.arguments |= {"state": call.case.now.id} if call.case.task.status == "open" else {}
        return result

    def remove(self, actor: Actor) -> None:
        if actor.task.status == "open":
            end(self.case(actor))
        remove_task(self.store, actor.task.id)

    def serve(
        self, actor: Actor, tool: str, arguments: Mapping[str, Any], budget: Budget, compose: Callable[[Reply], _R]
    ) -> _R:
        """A light tool's call within a task: admitted, prefaced, metered and entered in the manifest."""
        with self.calling(actor, tool, {**arguments, "why": actor.caller.why}) as call:
            case, admission = call.case, Admission(call.case)
            if actor.worker:
                left = actor.allowance - tokens_served(self.store, actor.task.id, actor.worker)
                budget = budget.within(max(MIN_BUDGET, left))
            reply = Reply(case.desk, replace(actor.caller, escort=admission), budget)
            reminder = goal_line(case) if not actor.worker and is_reminder_due(actor.task) else ""
            reminder = reminder if budget.part(4).fits(reminder) else ""
            reply.remark("" if actor.worker else f"Task {actor.task.id}. {reminder}".strip())
            try:
                result = compose(reply)
            except WaypostError as error:
                if not admission.refused:
                    raise
                call.events.append(f"stopped:{admission.refused}")
                refusal = admission.refusal()
                refusal.fields = error.fields
                raise refusal from None
            call.text, call.delivered = result.text, list(admission.evidence)
            call.events += [f"stopped:{admission.refused}"] * bool(admission.refused)
            hits = [hit.locator for hit in result.hits] if isinstance(result, SearchResult) else []
            if not actor.worker and tool != "check_freshness":
                news, tokens = admission.is_news(hits), count_tokens(result.text)

                def change(task: Task) -> Task:
                    task = replace(task, meter=admission.metered(task.meter, tokens, news=news))
                    return counted(task, reminded=bool(reminder))

                update_task(self.store, actor.task.id, change)
            call.arguments |= {"hits": hits} if hits else {}
        return result

    def manifest(self, actor: Actor) -> list[str]:
        """The latest version of each locator that this actor was served. The task's own pages move with each note."""
        locators = (each.evidence.locator for each in self.case(actor).served())
        latest = {parse_locator(each).bare(): each for each in locators if not each.startswith("waypost://task/")}
        return list(latest.values())[-MAX_REMEMBERED:]

    def _bootstrap(self, actor: Actor, request: Request, room: Budget) -> StartResult:
        with self.calling(actor, "start_task", {"sources": list(request.sources), "state": actor.task.start}) as call:
            call.case.now = states_of(self.store, actor.task.id)[actor.task.start]
            direct = direct_sources(call.case, self.outside, request.sources)
            started = bootstrap(call.case, direct, self.queries, self.domains, room)
            task = update_task(self.store, actor.task.id, lambda task: replace(task, anchors=started.anchors))
            call.text, call.delivered = started.text, list(started.delivered)
        pack = (*started.delivered, *started.listed)
        return StartResult(started.text, task.id, task.stage_name, fingerprint(call.case.renewed(task)), pack)

    def _plugged(self, text: str, caller: Caller) -> Actor | None:
        return next((actor for step in self.seams.identify if (actor := step(text, caller))), None)

    def _lead(self, text: str, caller: Caller) -> Actor:
        actor = self.identify(text, caller)
        if actor.worker:
            raise _not_for_workers()
        return actor

    def _last(self, caller: Caller) -> Task:
        with acting(Acting(caller.user)):
            tasks = visible_tasks(self.store, caller.scope, only_open=True)
        if len(tasks) > 1:
            raise Ambiguous(candidates_text(tasks))
        if not tasks:
            raise NotFound("No task is open. Call start_task with a goal.")
        return tasks[0]

    def _trace(self, call: Calling, tool: str, started: float) -> None:
        actor, tokens = call.case.actor, count_tokens(call.text)
        pieces = [(each, count_tokens(each.text)) for each in call.delivered]
        arguments = {
            name: mask(clip(value, _TRACED_TEXT)) if isinstance(value, str) else value
            for name, value in call.arguments.items()
        }
        overhead = max(0, tokens - sum(count for _, count in pieces))
        traced = Call(tool, actor.worker, actor.task.stage, started, time.time() - started, tokens, overhead)
        with self.store.writing():
            if find_task(self.store, actor.task.id):
                traced = replace(traced, outcome=call.outcome, arguments=arguments, events=tuple(call.events))
                add_call(self.store, actor.task.id, traced, pieces)


def _not_for_workers() -> Denied:
    return Denied("A worker can read and search. It hands in what it found with submit_report.")
