"""Puts the gates together: what is missing, and the verdict that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from waypost.model.evidence import Verdict
from waypost.tasks.judge.conditions import open_conditions, stale_gaps
from waypost.tasks.judge.facts import Facts
from waypost.tasks.judge.verifier import unverified
from waypost.tasks.model import Gap, Task

# The most pressing first.
_KINDS = ("stale", "question", "open", "unverified")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    gaps: tuple[Gap, ...] = ()
    """The most pressing first."""
    flagged: tuple[str, ...] = ()
    """The edits outside `touches`, which stay flagged even once they are committed."""

    @property
    def stale(self) -> list[str]:
        return [gap.id for gap in self.gaps if gap.kind == "stale"]

    def applied(self, task: Task) -> Task:
        """The task with all that the gaps name kept readable, and no longer waiting for a question that has gone."""
        named = tuple(dict.fromkeys(locator for gap in self.gaps for locator in gap.locators))
        answered = task.meter.verdict == "ask_user" and not any(gap.kind == "question" for gap in self.gaps)
        meter = replace(task.meter, named=named, verdict="" if answered else task.meter.verdict)
        return replace(task, flagged=self.flagged, meter=meter)


def judge(facts: Facts, *, finish: bool = False) -> Judgement:
    """The verdict on a stage. In discovery, what the verifier asks for counts only once the agent wants to finish."""
    task = facts.task
    found = [*stale_gaps(facts), *open_conditions(facts), *(unverified(facts) if task.stage or finish else ())]
    first = {gap.id: gap for gap in reversed(found)}
    gaps = sorted((gap for gap in found if first[gap.id] is gap), key=lambda gap: _KINDS.index(gap.kind))
    return Judgement(_verdict(task, gaps, finish=finish), tuple(gaps), facts.unplanned if task.stage else ())


def gaps_ahead(facts: Facts, gaps: Sequence[Gap]) -> tuple[Gap, ...]:
    """These gaps, and what the last stage will ask for besides."""
    last = replace(facts, task=replace(facts.task, stage=len(facts.task.stages) - 1))
    known = {gap.id for gap in gaps}
    later = unverified(last) if facts.journal.of("decision", "fact") else ()
    return (*gaps, *(gap for gap in later if gap.id not in known))


def _verdict(task: Task, gaps: Sequence[Gap], *, finish: bool) -> Verdict:
    kinds = {gap.kind for gap in gaps}
    if "stale" in kinds:
        return "stale"
    if "question" in kinds:
        return "ask_user"
    if finish and "unverified" in kinds and all(gap.closed_by != "conclusion" for gap in gaps):
        return "unverified"
    if kinds:
        return "continue"
    return "stop" if not finish else "done" if task.in_last_stage else "advanced"
