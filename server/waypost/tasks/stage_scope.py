"""Keeps a stage's reads and searches to the scope that its goal gives it. The gates still see the whole task."""

from contextlib import suppress
from dataclasses import replace

from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import FILE
from waypost.replies.queries import HitList, SearchQuery
from waypost.replies.reader import Reader
from waypost.tasks.view import TaskView

# Of a search that names its own domain, this many hits are looked at.
_CHECKED_HITS = 200


def stage_domain(task: TaskView) -> str:
    """The scope of the lead's present stage, as a search's `domain`; or nothing."""
    if task.worker or task.record.status != "open":
        return ""
    spec = task.config.scopes.get(task.goal.scopes.get(task.record.stage_name, ""))
    return ",".join((*spec.domains, *spec.paths, *(f"!{each}" for each in spec.exclude))) if spec else ""


def within_stage(task: TaskView, query: SearchQuery) -> SearchQuery:
    """The query, with the stage's scope where it names no domain. One that `missing` asks for stays as it is."""
    asked_for = any(each.startswith(f"query:{query.mode}/") for each in task.record.meter.named)
    return query if query.domain or asked_for else replace(query, domain=stage_domain(task))


def is_outside_stage(reader: Reader, task: TaskView, passage: Passage) -> bool:
    """Whether it is a file, or a search with a hit, outside the stage's scope."""
    if not (domain := stage_domain(task)):
        return False
    if isinstance(passage, HitList):
        paths = [hit.path for hit in passage.findings.page(0, min(_CHECKED_HITS, passage.findings.total))]
    else:
        paths = [passage.locator.path] if passage.locator.scheme == FILE and passage.source_type != "map" else []
    # A scope that matches nothing would close all reading, and `waypost doctor` reports it.
    with suppress(WaypostError):
        scope = reader.domains.narrowing(reader.scope, domain).scope
        return not all(map(scope.allows, paths))
    return False
