"""Groups a task's failed runs and attempts by cause, and finds what got past each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf

from waypost.memory.causes import Cause, likeness, of_output, of_prose
from waypost.model.locator import FILE, Locator
from waypost.tasks.model import Note
from waypost.tasks.runs.commands import command_line
from waypost.tasks.store.runs import Run
from waypost.tasks.view import TaskView


@dataclass
class Episode:
    key: str
    """The id of its first attempt or run."""
    began: float
    cause: Cause
    failures: list[Run] = field(default_factory=list)
    attempts: list[Note] = field(default_factory=list)
    later: list[Run] = field(default_factory=list)
    """The runs of the command that last failed this way, since then. They pass, or fail in another way."""

    @property
    def passed(self) -> Run | None:
        """The first that passed, if the last did."""
        return next(run for run in self.later if not run.status) if self.later and not self.later[-1].status else None

    @property
    def ended(self) -> float:
        return self.later[0].at if self.later else inf


def episodes_of(task: TaskView, runs: Sequence[Run]) -> list[Episode]:
    found: list[Episode] = []

    def episode(key: str, at: float, cause: Cause) -> Episode:
        same = next((each for each in reversed(found) if _is_same(each.cause, cause)), None)
        found.extend([] if same else [Episode(key, at, cause)])
        return same or found[-1]

    by_run, causes = {}, dict[tuple[tuple[str, ...], str], Cause]()
    for run in (run for run in runs if run.status):
        if (run.argv, run.signature) not in causes:
            causes[run.argv, run.signature] = cause_of_run(task, run)
        by_run[run.id] = episode(run.locator, run.at, causes[run.argv, run.signature])
        by_run[run.id].failures.append(run)
    for note in task.journal.of("attempt"):
        failure = run_behind(task, note, runs)
        if failure and failure.id in by_run:
            chosen = by_run[failure.id]
            chosen.cause |= Cause(symbols=_cited_symbols(note))
        elif cause := cause_of_attempt(task, note, runs):
            chosen = episode(note.id, note.at, cause)
        else:
            # It says nothing to be found by, so it goes with the failure before it, or with the code that was changed.
            earlier = [each for each in found if each.began <= note.at]
            chosen = max(earlier, key=lambda each: each.began) if earlier else episode(note.id, note.at, cause)
        chosen.attempts.append(note)
    for each in (each for each in found if each.failures):
        each.later = [run for run in runs if run.argv == each.failures[-1].argv and run.id > each.failures[-1].id]
    return found


def cause_of_run(task: TaskView, run: Run) -> Cause:
    output = task.output_of(run)
    return of_output(command_line(run.argv), run.signature if output is None else output)


def cause_of_attempt(task: TaskView, note: Note, runs: Sequence[Run]) -> Cause:
    """The cause of a failed attempt: by its run's own output, else by what the note says."""
    run = run_behind(task, note, runs)
    return (cause_of_run(task, run) if run else of_prose(note.text)) | Cause(symbols=_cited_symbols(note))


def run_behind(task: TaskView, note: Note, runs: Sequence[Run]) -> Run | None:
    """The failed run that an attempt cites; else the last since the attempt before, if their errors agree."""
    cited = {each.place.base for each in note.evidence}
    failed = [run for run in runs if run.status and run.at <= note.at]
    if named := [run for run in failed if run.locator in cited]:
        return named[-1]
    # Attempts that are recorded in one call are about the same runs.
    earlier = (each.at for each in task.journal.of("attempt") if each.at < note.at and each.state != note.state)
    if not failed or failed[-1].at < max(earlier, default=0):
        return None
    said = Cause(of_prose(note.text).errors)
    printed = cause_of_run(task, failed[-1])
    return failed[-1] if not said or likeness(said | Cause(checks=printed.checks), printed) else None


def symbols_among(places: Iterable[Locator]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{each.base}#{each.name}" for each in places if each.scheme == FILE and each.name))


def _cited_symbols(note: Note) -> tuple[str, ...]:
    return symbols_among(each.place for each in note.evidence)


def _is_same(one: Cause, other: Cause) -> bool:
    return one == other or bool(likeness(one, other))
