"""What the exact modes share: the limits on a query, the order of files, and the count of what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from waypost.index.files.entry import TOO_LARGE, UNREADABLE
from waypost.index.files.listing import HIDDEN, IGNORED
from waypost.index.snapshot import Snapshot
from waypost.model.errors import Invalid, TooLarge
from waypost.model.file_class import NO_OVERRULES, Overrules, Role, classify
from waypost.model.locator import escape, qualified
from waypost.model.scope import Scope
from waypost.model.text import plural
from waypost.search.findings import Request
from waypost.sources.repo import Repo

TIMED_OUT = "timed out"
UNREACHED = "not reached in time"
# Text that was meant to be searched and was not: the hits may then be incomplete.
GAPS = (TOO_LARGE, UNREADABLE, TIMED_OUT, UNREACHED)
# A few names are enough to go on; `waypost index` lists them all.
NAMED = 5

_LATER = (Role.DATA, Role.EXAMPLE, Role.TEST, Role.DOC, Role.OUTDATED)

# Longer than any line or block that one would look for exactly.
MAX_QUERY_LENGTH = 10_000
# Up to here all hits are listed. Past it, a sample and the counts by place say more than a longer list would.
WHOLE_LIST = 100


def precedence(path: str, generated: bool, overrules: Overrules = NO_OVERRULES) -> int:
    """A file's sort key: source, then configuration, examples, tests and docs, and last what a tool wrote."""
    return len(_LATER) + 1 if generated else _rank(classify(path, overrules).role)


@lru_cache
def _rank(role: Role) -> int:
    return max((place for place, later in enumerate(_LATER, 1) if later in role), default=0)


class Coverage:
    def __init__(self, scope: Scope) -> None:
        self.searched = 0
        self._scope = scope
        self.met_masks = False
        """Whether a file that was read, and that the index has yet to see, holds masked text."""
        self._outside = 0
        self._by_content: list[Snapshot] = []
        self._counts: Counter[str] = Counter()
        self._names: dict[str, list[str]] = defaultdict(list)

    @property
    def complete(self) -> bool:
        return not any(self._counts[reason] for reason in GAPS)

    def add(self, repo: Repo, snapshot: Snapshot, *, by_content: bool) -> None:
        selected = snapshot.select(self._scope)
        self.searched += len(selected)
        if by_content:
            self._by_content.append(snapshot)
        self._outside += len(snapshot.paths) - len(selected)
        for reason, paths in self._in_scope(repo, snapshot.skipped if by_content else {}):
            self.searched -= len(paths)
            self._note(repo, reason, paths)
        for reason, paths in self._in_scope(repo, snapshot.left_out):
            # A confined caller cannot tell what is denied from what is missing.
            if reason != HIDDEN or not self._scope.confined:
                self._note(repo, reason, paths)

    def skip(self, repo: Repo, path: str, reason: str) -> None:
        self.searched -= 1
        self._note(repo, reason, [path])

    def left_out(self, *, in_full: bool) -> str:
        """A sentence that counts what was skipped, or nothing. `in_full` is for an empty answer, and says more."""
        parts = [f"{count} {reason}" for reason, count in sorted(self._counts.items()) if count]
        if in_full and self._outside and not self._scope.confined:
            parts.append(f"{plural(self._outside, 'file')} outside the domain")
        advice = (
            " Narrow the domain or simplify the query." if self._counts[TIMED_OUT] + self._counts[UNREACHED] else ""
        )
        skipped = f" Skipped: {', '.join(parts)}.{advice}" if parts else ""
        return f"{skipped} Masked credentials are not searched." if in_full and self._holds_masks() else skipped

    def names(self, *, in_full: bool) -> list[str]:
        """Lines for the fence, which name some of what was left out."""
        reasons = (TOO_LARGE, UNREADABLE, TIMED_OUT, *([IGNORED] if in_full else []))
        return [
            f"{reason}: {' '.join(self._names[reason][:NAMED])}{' …' if self._counts[reason] > NAMED else ''}"
            for reason in reasons
            if self._counts[reason]
        ]

    def _holds_masks(self) -> bool:
        """Whether any file in scope holds masked text. The query must have no part in it, or it could test a value."""
        return self.met_masks or any(
            snapshot.entries[path].masked for snapshot in self._by_content for path in snapshot.select(self._scope)
        )

    def _in_scope(self, repo: Repo, groups: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, Sequence[str]]]:
        allows = self._scope.allows
        for reason, paths in groups.items():
            yield (
                reason,
                [path for path in paths if allows(qualified(repo.name, path))] if self._scope.layers else paths,
            )

    def _note(self, repo: Repo, reason: str, paths: Sequence[str]) -> None:
        self._counts[reason] += len(paths)
        self._names[reason] += [
            qualified(repo.name, escape(path)) for path in paths[: NAMED - len(self._names[reason])]
        ]


def query_of(request: Request) -> str:
    if not request.text:
        raise Invalid("The query is empty. Pass the text to look for.")
    if len(request.text) > MAX_QUERY_LENGTH:
        raise TooLarge(f"An exact query is at most {MAX_QUERY_LENGTH:,} characters. Search for a part of it.")
    return request.text
