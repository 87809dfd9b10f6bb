"""The commits behind a span of a file: all that changed it, and those that last wrote its lines."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from waypost.access.loading import document_from
from waypost.model.diffing import alignment
from waypost.model.errors import Invalid, WaypostError
from waypost.model.locator import Lines
from waypost.model.scope import Scope
from waypost.model.text import Document, clip
from waypost.sources.clones import Clone
from waypost.sources.commits import Commit, described, stored_file

# Following lines takes a diff for each commit of their file.
FOLLOW_SECONDS = 20.0

_IGNORED_REVISIONS = ".git-blame-ignore-revs"
# Keeps a command line under the limit on Windows.
_MAX_OPTIONS = 200
# Enough of a message for its reason. `git:REV` has all of it.
_BODY_LENGTH = 400
# The merges since a commit are looked through for its pull request, up to this many commits.
_MAX_WALKED = 50_000
_COMMIT_ID = re.compile(r"^[0-9a-f]{40,64}\b", re.MULTILINE)
_GROUP = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_SQUASHED = re.compile(r"\([#!]\d+\)")
_MERGED = re.compile(r"\AMerge pull request (#\d+)|^See merge request \S*(!\d+)|\A.*\((#\d+)\)$", re.MULTILINE)
_NO_REASON = re.compile(r"^(?:[\w-]+-(?:by|id): .*|[-=* ]+)$", re.MULTILINE | re.IGNORECASE)


class Origin(NamedTuple):
    """A commit, and the lines of today's file that it wrote last."""

    lines: list[int]
    commit: Commit | None
    """None for the lines that are not committed."""
    request: str = ""
    """The number of the pull request that merged it, where its own subject has none."""

    @property
    def heading(self) -> str:
        if not self.commit:
            return f"{_spans(self.lines)} not committed"
        merged = f" (merged in {self.request})" if self.request else ""
        return f"{_spans(self.lines)} {self.commit.line}: {clip(self.commit.subject, 200)}{merged}"

    @property
    def reason(self) -> str:
        return reason_of(self.commit) if self.commit else ""


def reason_of(commit: Commit) -> str:
    """The start of the message's body, on one line and without trailers."""
    return clip(" ".join(_NO_REASON.sub("", commit.message.partition("\n\n")[2]).split()), _BODY_LENGTH)


def committed_document(clone: Clone, path: str) -> Document | None:
    """The file in HEAD, if it is there. Its lines are those that git counts."""
    head = clone.git.head().commit
    data = stored_file(clone, head, path) if head else None
    if data is None:
        return None
    document = document_from(path, data)
    if path.lower().endswith(".ipynb") or data.count(b"\n") != document.text.count("\n"):
        raise Invalid("Git counts this file's lines otherwise than they are shown. Read git:log/PATH for all of it.")
    return document


def committed_ranges(committed: Document, today: Document, ranges: Sequence[Lines]) -> list[Lines]:
    """The lines of HEAD's file that today's ranges keep or replace."""
    steps, found = alignment(committed.lines, today.lines), []
    for span in ranges:
        ends = []
        for kind, a, b, c, d in steps:
            low, high = max(span.start - 1, c), min(span.end, d)
            if low < high and a < b:
                ends += [a + low - c, a + high - c] if kind == "equal" else [a, b]
        found += [Lines(min(ends) + 1, max(ends))] if ends else []
    return found


def commits_over(clone: Clone, scope: Scope, path: str, ranges: Sequence[Lines], most: int) -> list[Commit]:
    """The latest commits that changed these lines of HEAD's file. Git's patches are unmasked, so none is read."""
    spans = [f"-L{each.start},{each.end}:{clone.inside(path)}" for each in ranges[:_MAX_OPTIONS]]
    # A rename may lead out of a scope.
    renames = "--no-renames" if scope.confined else "--find-renames"
    options = ("--no-patch", "--no-textconv", "--no-merges", renames, f"-n{most}", "--format=%H")
    output = clone.git.run("log", *options, *spans, "HEAD", timeout=FOLLOW_SECONDS) if spans else b""
    return [each for each in described(clone, scope, _COMMIT_ID.findall(output.decode(errors="replace"))) if each.paths]


def origins(clone: Clone, scope: Scope, today: Document, ranges: Sequence[Lines]) -> list[Origin]:
    """Who last wrote each of these lines, grouped by commit, the newest first."""
    wanted = {line for span in ranges for line in range(span.start, min(span.end, len(today.lines)) + 1)}
    committed, by_commit = committed_document(clone, today.path), dict[str, list[int]]()
    steps = alignment(committed.lines, today.lines) if committed else []
    kept = {a + at + 1: c + at + 1 for kind, a, b, c, _ in steps if kind == "equal" for at in range(b - a)}
    if kept := {old: new for old, new in kept.items() if new in wanted}:
        options = ["--incremental", "--no-textconv", "--no-ignore-revs-file", *_ignored(clone, scope)]
        options += ["--no-follow"] if scope.confined else []
        span, path = f"-L{min(kept)},{max(kept)}", clone.inside(today.path)
        output = clone.git.run("blame", *options, span, "HEAD", "--", path, timeout=FOLLOW_SECONDS)
        for commit, first, count in _GROUP.findall(output.decode(errors="replace")):
            if lines := [kept[line] for line in range(int(first), int(first) + int(count)) if line in kept]:
                by_commit.setdefault(commit, []).extend(lines)
    commits = sorted(described(clone, scope, list(by_commit)), key=lambda commit: -commit.time)
    # A merge speaks of all that it brought in, which may lie outside a scope.
    requests = {} if scope.confined else _requests(clone, [c for c in commits if not _SQUASHED.search(c.subject)])
    found = [Origin(sorted(by_commit[each.id]), each, requests.get(each.id, "")) for each in commits]
    uncommitted = sorted(wanted.difference(kept.values()))
    return [Origin(uncommitted, None), *found] if uncommitted else found


def _ignored(clone: Clone, scope: Scope) -> list[str]:
    """The options that pass over the commits which the project lists as mere reformatting."""
    with suppress(WaypostError):
        listed = _COMMIT_ID.findall(clone.repo.gate.read(clone.folder + _IGNORED_REVISIONS, scope).text)
        known = clone.git.run("cat-file", "--batch-check", input="\n".join(listed[-_MAX_OPTIONS:]).encode())
        return [f"--ignore-rev={row.split()[0]}" for row in known.decode().splitlines() if " commit " in row]
    return []


def _requests(clone: Clone, commits: Sequence[Commit]) -> dict[str, str]:
    """For each commit since the oldest of these, the innermost pull request whose merge first brought it in."""
    if not commits:
        return {}
    since = f"--max-age={max(0, min(commit.time for commit in commits) - 1)}"
    output = clone.git.run("log", "-z", f"-n{_MAX_WALKED}", since, "--format=%H %P%n%B", "HEAD", timeout=FOLLOW_SECONDS)
    graph = {}
    for record in filter(None, output.decode(errors="replace").split("\0")):
        ids, _, message = record.partition("\n")
        commit, *parents = ids.split()
        graph[commit] = parents, message
    found: dict[str, str] = {}
    branches = [(clone.git.head().commit, "")]
    while branches:
        # A branch's own line is claimed first, and then what it merged, the oldest merge first.
        commit, request = branches.pop()
        while commit in graph and commit not in found:
            parents, message = graph[commit]
            merged = _MERGED.search(message) if len(parents) > 1 else None
            found[commit] = request
            branches += [(each, merged[merged.lastindex or 0] if merged else request) for each in parents[1:]]
            commit = parents[0] if parents else ""
    return found


def _spans(lines: Iterable[int]) -> str:
    """Sorted lines as `L3-5,9`."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return clip("L" + ",".join(str(a) if a == b else f"{a}-{b}" for a, b in runs), 120)
