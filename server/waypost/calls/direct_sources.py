"""Finds a task's direct sources: those that it was given, and those that its goal or branch names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from waypost.model.errors import NotFound, WaypostError
from waypost.model.evidence import Passage, View
from waypost.model.locator import FILE
from waypost.render.failure import explanation, subject
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.tasks.changes.edits import Edits

# A longer goal is a report, and the paths in it are a traceback's: the search weighs those better.
_SHORT_GOAL = 400
_MAX_NAMED = 5
_PATH = re.compile(r"[\w.@+/\\-]*\w\.[A-Za-z]\w{0,9}(?:(?:#|::?)[\w.:-]*\w)?")
_WORD = re.compile(r"[A-Za-z_]\w{2,}")


@dataclass
class DirectSources:
    given: list[Passage] = field(default_factory=list)
    """From `sources`, and the requirements that the goal or the branch refers to."""
    named: list[Passage] = field(default_factory=list)
    """The files that the goal names; of each, only the symbols that it names too, if it does."""
    discussions: list[str] = field(default_factory=list)
    watched: list[Passage] = field(default_factory=list)
    """Under strict freshness, the outside sources whole: there a new comment counts too."""
    failures: list[str] = field(default_factory=list)


def direct_sources(reader: Reader, edits: Edits, sources: Sequence[str]) -> DirectSources:
    task, scope, outside, found = edits.task.record, reader.scope, reader.resolvers.outside, DirectSources()
    asked = list(dict.fromkeys(each for each in sources if each.strip()))
    if task.kind == "review" and edits.diff_locator() and not any(each.startswith("git:") for each in asked):
        asked.insert(0, edits.diff_locator())
    guessed = outside.references(task.goal, task.branch, scope)
    remote = [each for each in asked if _is_outside(reader, each)] + guessed
    with reader.batch(remote):
        for locator in dict.fromkeys((*asked, *guessed)):
            try:
                split = outside.split(locator, scope) if locator in remote else None
                passage = reader.read(split.requirement if split else locator)[0]
            except WaypostError as error:
                if locator in asked or not isinstance(error, NotFound):
                    found.failures.append(f"Not read ({error.code}) {subject(locator)}: {explanation(error)}")
                continue
            if all(passage.locator != each.locator for each in found.given):
                found.given.append(passage)
                found.discussions += [split.discussion] if split and split.discussion else []
            if split and edits.task.config.freshness == "strict":
                found.watched += _wholes(reader, [str(passage.locator.whole()), *filter(None, [split.discussion])])
    if task.kind == "review":
        found.given[:0] = _impact(reader, found)
    given = {each.locator.base for each in found.given}
    found.named = [each for each in _named_by_goal(reader, task.goal) if each.locator.base not in given]
    return found


def _impact(reader: Reader, found: DirectSources) -> list[Passage]:
    """The first page of the impact of the diffs under review, as a passage; nothing if they are empty."""
    diffs = [each.locator.base for each in found.given if each.source_type == "diff" and each.text]
    try:
        listing = reader.search(SearchQuery(" ".join(diffs), "impact")) if diffs else None
        hits = listing.findings.page(0, listing.findings.limit) if listing else ()
    except WaypostError as error:
        found.failures.append(f"The diff's impact was not found: {explanation(error)}")
        return []
    if not listing or not hits:
        return []
    findings = listing.findings
    full, *_, lean = (f"{layout(hits)}\n{findings.aside}".strip() for layout in findings.layouts)
    views = [View(lean, "list", rest=lambda _: listing.locator)]
    return [replace(listing, text=full, whole=listing.text, flags=(findings.summary,), views=lambda: views)]


def _wholes(reader: Reader, locators: Sequence[str]) -> list[Passage]:
    passages = []
    for locator in locators:
        with suppress(WaypostError):
            passages.append(reader.read(locator)[0])
            reader.catalog.remember(passages[-1])
    return passages


def _is_outside(reader: Reader, locator: str) -> bool:
    try:
        return reader.resolvers.outside.locate(locator, reader.scope) is not None
    except WaypostError:
        return False  # Reading it reports why.


def _named_by_goal(reader: Reader, goal: str) -> Iterator[Passage]:
    written = list(dict.fromkeys(_PATH.findall(goal)))[:_MAX_NAMED] if len(goal) <= _SHORT_GOAL else []
    words = set(_WORD.findall(_PATH.sub(" ", goal))) if written else set()
    for text in written:
        passage = _file(reader, text)
        if passage and passage.locator.fragment:
            yield passage
        elif passage:
            file = passage.locator
            repo = reader.repos.get(file.repo)
            symbols = repo.index.parse(repo.gate.read(file.target, reader.scope)).symbols
            names = dict.fromkeys(each.name for each in symbols if each.leaf in words and each.kind != "section")
            inner = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
            yield from [span for name in inner[:_MAX_NAMED] if (span := reader.open(file.named(name)))] or [passage]


def _file(reader: Reader, text: str) -> Passage | None:
    """The file that a goal names by its path, or by a name that only one file has."""
    path = re.split(r"[#:]", text)[0]
    paths = reader.repos.main.index.snapshot().select(reader.scope)
    same = [each for each in paths if each == path or each.endswith(f"/{path}")]
    if len(same) == 1:
        text = same[0] + text[len(path) :]
    elif path not in same and "/" not in text.replace("\\", "/"):
        return None
    try:
        passage = reader.read(text)[0]
    except WaypostError:
        return None
    return passage if passage.locator.scheme == FILE else None
