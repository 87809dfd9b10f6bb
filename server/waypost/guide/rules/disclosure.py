"""Lets a confined caller read the rules for its paths, even where their files lie outside its scope."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from waypost.guide.rules.selection import Selection
from waypost.guide.rules.survey import survey
from waypost.guide.rules.text import rule_text
from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import Lines, Locator
from waypost.model.scope import Scope
from waypost.model.text import split_lines
from waypost.sources.files import Files
from waypost.sources.repo import Repos


def disclosed_rule(files: Files, repos: Repos, locator: Locator, scope: Scope) -> Passage | None:
    """The rule under `locator`, if it lies outside a confined scope and governs a path inside it.

    Without this, the rest of a rule that was cut would be a dead end. Such a file can be read, and no more: searches,
    maps and history still do not show it.
    """
    if not scope.confined or scope.allows(locator.path):
        return None
    with suppress(WaypostError):
        selection = Selection(repos, scope)
        surveyed = (each for repo in repos.all() for each in survey(selection, selection.cache(repo.name)))
        if found := [each for each in surveyed if each.locator.whole() == locator.whole()]:
            passage = files.passage(locator, replace(scope, layers=()))
            if not all(each.section for each in found):
                return passage
            sections = (rule_text(each.cache, each.path, each.section, False, False) for each in found)
            return _only([section.ranges[0] for section in sections if section], passage)
    return None


def _only(sections: Sequence[Lines], passage: Passage) -> Passage | None:
    """The passage with all but these sections blanked, so that line numbers still hold."""
    shown = {line for span in sections for line in range(span.start, span.end + 1)}
    lines = split_lines(passage.whole or passage.text)[: max(shown, default=0)]
    whole = "".join(f"{line if number in shown else ''}\n" for number, line in enumerate(lines, 1))
    if not passage.locator.name:
        return replace(passage, text=whole, version="", ranges=(), views=tuple) if shown else None
    inside = all(span.start in shown and span.end in shown for span in passage.ranges)
    return replace(passage, whole=whole, views=tuple) if inside else None
