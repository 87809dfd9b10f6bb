"""What GitHub and GitLab have in common: numbered items of a repository, diffs and checks."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from waypost.model.text import plural, version_of
from waypost.sources.outside.item import Item, Part
from waypost.sources.outside.site import path_below
from waypost.sources.outside.source import Mentions, Source

# Further down a pasted text, a bare `#3` is more often a stack frame or a list item.
_CUED_NUMBER = re.compile(r"\b(?:issue|pr|request|fix(?:es)?|close[sd]?|resolve[sd]?|see|in|for) #([1-9]\d*)\b", re.I)
_BARE_NUMBER = re.compile(r"(?<![\w/&#-])#([1-9]\d{0,8})(?![\w-])")
_FULL_NUMBER = re.compile(r"(?<![\w/:.-])([\w-]++(?:/[\w.-]++)+)#([1-9]\d*)\b")
# `42-fix-refunds`, `fix/42-refunds` or `issue-42`; not `release/2024-05` or `2-3-stable`.
_BRANCH_NUMBER = re.compile(r"(?:^|/)([1-9]\d{0,8})[-_][a-z]|(?<![a-z])(?:issues?|gh)[-_/]?([1-9]\d{0,8})(?!\d)", re.I)
FULL_PAGES = {"per_page": 100}
_HARMLESS = ("success", "neutral", "skipped", "manual")


class CheckRun(NamedTuple):
    name: str
    outcome: str
    details: str = ""


class Forge(Source):
    @abstractmethod
    def web_roots(self) -> Sequence[str]:
        """The URLs under which browsers show this service's repositories."""

    def own_repository(self, mentions: Mentions) -> str:
        return (path_below(mentions.remote, *self.web_roots()) or "").strip("/")

    def mentioned(self, mentions: Mentions) -> Iterator[str]:
        yield from (f"{repository}#{number}" for repository, number in _FULL_NUMBER.findall(mentions.goal))
        if repository := self.own_repository(mentions):
            numbers = _BARE_NUMBER.findall(mentions.goal.partition("\n")[0]) + _CUED_NUMBER.findall(mentions.goal)
            numbers += [leading or named for leading, named in _BRANCH_NUMBER.findall(mentions.branch)]
            yield from (f"{repository}#{number}" for number in numbers)


def file_part(path: str, old_path: str, status: str, patch: str | None) -> Part:
    title = f"({status} from {old_path})" if old_path != path else f"({status})"
    absent = "" if old_path != path else "(binary, empty, or too large for the service to show)"
    return Part(path, title, patch or absent, (path, old_path))


def checks_item(
    item_id: object, commit: str, checks: Sequence[CheckRun], parts: tuple[Part, ...] = (), remarks: Sequence[str] = ()
) -> Item:
    """Lists checks as an item, failures first. It has no times or run numbers, so it changes only with an outcome."""
    ordered = sorted(checks, key=lambda check: (check.outcome in _HARMLESS, check))
    counts = Counter(check.outcome for check in ordered)
    rows = [
        f"- {check.outcome}: {check.name}"
        + "".join(f"\n  {line}" for line in check.details.splitlines() if line and check.outcome not in _HARMLESS)
        for check in ordered
    ]
    body = "\n".join(rows)
    title = f"{plural(len(checks), 'check')} on {commit[:12]}"
    facts = (*remarks, *(f"{count} {outcome}" for outcome, count in counts.items()))
    return Item(
        str(item_id), f"{commit}.{version_of(body + ''.join(remarks))}", title, body, facts, parts, kind="checks"
    )
