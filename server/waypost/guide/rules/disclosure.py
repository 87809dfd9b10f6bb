"""Lets a confined caller read the rules for its paths, even where their files lie outside its scope."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from waypost.guide.rules.selection import Selection
from waypost.guide.rules.survey import survey
from waypost.guide.rules.text import rule_text
from waypost.model.errors import NotFound, WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import Lines, Locator
from waypost.model.scope import Scope
from waypost.model.text import split_lines
from waypost.sources.files import Files
from waypost.sources.repo import Repos


class WithRules:
    """The resolver for files. Without this, the rest of a rule that was cut would be a dead end.

    Such a file can be read, and no more: searches, maps and history still do not show it.
    """

    def __init__(self, files: Files, repos: Repos) -> None:
        self._files = files
        self._repos = repos

    def resolve(self, locator: Locator, scope: Scope) -> Passage:
        try:
            return self._files.resolve(locator, scope)
        except NotFound:
            if scope.confined and not scope.allows(locator.path):
                with suppress(WaypostError):
                    if passage := self._rule(locator, scope):
                        return passage
            raise

    def successors(self, locator: Locator, scope: Scope, old_text: str | None, seen_at: float) -> Iterator[Locator]:
        return self._files.successors(locator, scope, old_text, seen_at)

    def _rule(self, locator: Locator, scope: Scope) -> Passage | None:
        selection = Selection(self._repos, scope)
        surveyed = (each for repo in self._repos.all() for each in survey(selection, selection.cache(repo.name)))
        found = [each for each in surveyed if each.locator.whole() == locator.whole()]
        if not found:
            return None
        passage = self._files.resolve(locator, replace(scope, layers=()))
        if not all(each.section for each in found):
            return passage
        sections = (rule_text(each.cache, each.path, each.section, False, False) for each in found)
        return _only([section.ranges[0] for section in sections if section], passage)


def _only(sections: Sequence[Lines], passage: Passage) -> Passage | None:
    """Where only sections are rules, the rest of their file is blank, so that line numbers still hold."""
    shown = {line for span in sections for line in range(span.start, span.end + 1)}
    lines = split_lines(passage.whole or passage.text)[: max(shown, default=0)]
    whole = "".join(f"{line if number in shown else ''}\n" for number, line in enumerate(lines, 1))
    if not passage.locator.name:
        return replace(passage, text=whole, version="", ranges=(), views=tuple) if shown else None
    inside = all(span.start in shown and span.end in shown for span in passage.ranges)
    return replace(passage, whole=whole, views=tuple) if inside else None
