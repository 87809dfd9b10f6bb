"""The `history` mode: the commits that added or removed a text."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from waypost.access.git import GitTimedOut
from waypost.access.loading import MAX_FILE_BYTES, document_from
from waypost.model.call import checkpoint
from waypost.model.errors import Invalid, WaypostError
from waypost.model.globs import is_anchored
from waypost.model.locator import Lines, Locator, old_file, printed, qualified
from waypost.model.scope import Scope
from waypost.model.text import MASK, Document, clip, plural, version_of
from waypost.search.exact.coverage import query_of
from waypost.search.exact.layouts import snippet_around
from waypost.search.exact.matching import Literal
from waypost.search.exact.scan import scan
from waypost.search.findings import Findings, Hit, Request
from waypost.sources.blame import reason_of
from waypost.sources.clones import Clone, all_clones, clones_for, no_history
from waypost.sources.commits import Commit, blob_sizes, blobs, described, is_shallow, without_fetching
from waypost.sources.repo import Repo

# Git reads both sides of each changed file, which takes a minute in a long history.
HISTORY_SECONDS = 10.0
# A text that so many changes hold needs a domain more than a longer list.
MAX_HISTORY_HITS = 200

# The files that hold the text today are the likeliest, so their whole past is searched first, if they are this few.
_MAX_HOLDERS = 40
# Few enough commits for one run of git to end well within the time.
_BATCH = 300
_PAGE = 20
# So few commits come with the start of their messages.
_WITH_REASONS = 4
_PLAIN_START = re.compile(r"(?:/(?!\.\.?(?:/|\Z))[\w .@+-]+(?=/|\Z))+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class PastHit(Hit):
    """A span of a file as it was in a commit."""

    file_path: str

    @property
    def path(self) -> str:
        return self.file_path


class _Touch(NamedTuple):
    """A file in which a commit changed how often the raw text occurs."""

    commit: str
    path: str
    old: str
    new: str


class _Found(NamedTuple):
    commit: Commit
    hit: PastHit


@dataclass
class _Search:
    text: str
    scope: Scope
    deadline: float
    found: dict[tuple[str, str], _Found] = field(default_factory=dict)

    @property
    def ignores_case(self) -> bool:
        return self.text.isascii() and self.text == self.text.lower()

    def through(self, clone: Clone, paths: Sequence[str]) -> bool:
        """Searches the commits that touch these paths, the newest first. Returns whether it reached the oldest."""
        limits = ("--", *dict.fromkeys(map(clone.inside, paths)))
        try:
            with without_fetching(clone.git):
                ids = self._git(clone, "rev-list", "--no-merges", "--full-history", "HEAD", *limits).split()
                for start in range(0, len(ids), _BATCH):
                    if len(self.found) >= MAX_HISTORY_HITS:
                        return False
                    self._add(clone, list(self._touches(clone, ids[start : start + _BATCH], limits)))
        except GitTimedOut:
            return False
        return True

    def _git(self, clone: Clone, *arguments: str, asked: bytes = b"") -> bytes:
        checkpoint()
        return clone.git.run(*arguments, input=asked, timeout=max(0.01, self.deadline - time.monotonic()))

    def _touches(self, clone: Clone, ids: Sequence[bytes], limits: Sequence[str]) -> Iterator[_Touch]:
        # A text's lines may end otherwise in the file, so git looks for its longest.
        options = [f"-S{max(self.text.splitlines(), key=len)}", *(["-i"] if self.ignores_case else [])]
        options += ["--stdin", "-r", "-z", "--root", "--raw", "--relative", "--no-renames", "--no-textconv"]
        output = self._git(clone, "diff-tree", *options, *limits, asked=b"\n".join([*ids, b""]))
        fields, commit = iter(os.fsdecode(output).split("\0")), ""
        for row in fields:
            if not row.startswith(":"):
                commit = row
                continue
            old_mode, new_mode, old, new, _ = row[1:].split(" ")
            path = clone.folder + next(fields)
            if clone.repo.gate.shows(path, self.scope):
                yield _Touch(commit, path, old if old_mode[:3] == "100" else "", new if new_mode[:3] == "100" else "")

    def _add(self, clone: Clone, touches: Sequence[_Touch]) -> None:
        """Keeps those changes that the masked texts show too. Nothing else of git's match may reach the answer."""
        touches = [each for each in touches if (each.commit, qualified(clone.repo.name, each.path)) not in self.found]
        touches = self._without_renames(clone, touches)
        sizes = blob_sizes(clone.git, {blob for each in touches for blob in (each.old, each.new) if blob})
        small = {blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES}
        commits = {each.id: each for each in described(clone, self.scope, list({each.commit for each in touches}))}
        for touch in (each for each in touches if small.issuperset(filter(None, (each.old, each.new)))):
            if len(self.found) >= MAX_HISTORY_HITS or time.monotonic() > self.deadline:
                raise GitTimedOut("The search for a text is over.")
            contents = blobs(clone.git, filter(None, (touch.old, touch.new)))
            try:
                old, new = (document_from(touch.path, contents.get(blob, b"")) for blob in (touch.old, touch.new))
            except WaypostError:
                continue
            if hit := self._hit(clone, commits[touch.commit], old, new):
                self.found[touch.commit, hit.path] = _Found(commits[touch.commit], hit)

    def _without_renames(self, clone: Clone, touches: Sequence[_Touch]) -> list[_Touch]:
        """Drops the files that only moved. The other name may lie outside the paths that were searched."""
        ids = {each.commit.encode() for each in touches if not (each.old and each.new)}
        around = list(self._touches(clone, sorted(ids), ())) if ids else []
        moved = {(each.commit, each.old) for each in around} & {(each.commit, each.new) for each in around}
        return [each for each in touches if (each.old and each.new) or (each.commit, each.old or each.new) not in moved]

    def _hit(self, clone: Clone, commit: Commit, old: Document, new: Document) -> PastHit | None:
        """The first line with the text that only one side has."""
        pattern = re.compile(re.escape(self.text), re.IGNORECASE if self.ignores_case else 0)
        before, after = (list(pattern.finditer(side.text)) for side in (old, new))
        if len(before) == len(after):
            return None
        added = len(after) > len(before)
        document, other, matches = (new, old, after) if added else (old, new, before)
        known, line, offset = Counter(map(str.strip, other.lines)), 1, 0
        for match in matches:
            line, offset = line + document.text.count("\n", offset, match.start()), match.start()
            known[document.lines[line - 1].strip()] -= 1
            if known[document.lines[line - 1].strip()] < 0:
                break
        file = old_file(Locator(document.path, repo=clone.repo.name), commit.short + ("" if added else "^"))
        column = offset - document.text.rfind("\n", 0, offset) - 1
        return PastHit(
            file.over(Lines(line, line)).at(version_of(document.span(line, line))),
            line,
            line,
            snippet=((line, snippet_around(document.lines[line - 1], column)),),
            group="added" if added else "removed",
            note=f"{commit.line} {clip(commit.subject, 160)}",
            file_path=qualified(clone.repo.name, document.path),
        )


def find_history(repos: Sequence[Repo], request: Request) -> Findings:
    text = query_of(request).replace("\r\n", "\n")
    if MASK in text or "\0" in text:
        raise Invalid("A masked value or a NUL cannot be searched for. Search for the text beside it.")
    clones = [clone for repo in repos for clone in all_clones(repo, request.scope)]
    if not clones:
        raise no_history()
    search = _Search(text, request.scope, time.monotonic() + HISTORY_SECONDS)
    holders = scan(repos, request.scope, Literal(text, search.ignores_case)).files
    by_clone: dict[tuple[Repo, str], tuple[Clone, list[str]]] = {}
    for file in holders if len(holders) <= _MAX_HOLDERS else ():
        for clone in clones_for(file.repo, request.scope, file.path):
            by_clone.setdefault((file.repo, clone.folder), (clone, []))[1].append(file.path)
    near = [search.through(clone, paths) for clone, paths in by_clone.values() if clone.git.head().commit]
    far = [
        search.through(clone, paths)
        for clone in clones
        if clone.git.head().commit
        and (paths := [each for each in _folders(clone.repo, request.scope) if clone.overlaps(each)])
    ]
    found = sorted(search.found.values(), key=lambda each: -each.commit.time)
    hits = [each.hit for each in found]
    commits = len({each.commit.id for each in found})
    summary = (
        f"{plural(commits, 'commit')} added or removed it, newest first." if found else "No commit added or removed it."
    )
    if not all(far):
        whole = (
            f"the whole past of the {plural(len(holders), 'file')} holding it today, but " if near and all(near) else ""
        )
        why = f"at {MAX_HISTORY_HITS} changes" if len(found) >= MAX_HISTORY_HITS else f"after {HISTORY_SECONDS:.0f} s"
        summary += f" Incomplete: stopped {why}, having searched {whole}not all older commits. Pass a domain."
    shallow = any(is_shallow(clone.git) for clone in clones)
    reasons = {each.hit.note: reason_of(each.commit) for each in found if commits <= _WITH_REASONS}
    return Findings(
        summary=summary + (" The clone is shallow: older commits are missing." if shallow else ""),
        total=len(hits),
        page=lambda start, stop: hits[start:stop],
        digest="\n".join(f"{printed(hit.path)}: {hit.group} {hit.snippet[0][1]}" for hit in hits),
        layouts=(partial(_by_commit, reasons, with_text=True), partial(_by_commit, {}, with_text=False)),
        limit=_PAGE,
        exhaustive=all(far) and not shallow,
    )


def _folders(repo: Repo, scope: Scope) -> list[str]:
    """Paths that hold all of a scope's files in this repository, so that git need not look at the rest."""
    for layer in reversed(scope.layers) if not repo.name else ():
        patterns = layer.include.patterns if layer.include else ()
        starts = [_PLAIN_START.match(f"/{each.removeprefix('/')}") for each in patterns if is_anchored(each)]
        if patterns and len(starts) == len(patterns) and all(starts):
            return [start[0][1:] for start in starts if start]
    return ["."]


def _by_commit(reasons: Mapping[str, str], hits: Sequence[Hit], *, with_text: bool) -> str:
    rows = []
    for heading, run in groupby(hits, key=lambda hit: hit.note):
        rows += [heading, f" {reasons[heading]}"] if reasons.get(heading) else [heading]
        for hit in run:
            place = f" {'+' if hit.group == 'added' else '-'} {printed(hit.path)}:{hit.start_line}"
            rows.append(f"{place}: {hit.snippet[0][1]}" if with_text else place)
    return "\n".join(rows)
