"""Resolves `git:` locators: diffs, logs, blame, commits and old files."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from waypost.access.loading import document_from, missing
from waypost.model.caller import Caller
from waypost.model.errors import Ambiguous, Invalid, NoSuchPath, NotFound
from waypost.model.evidence import Passage, View
from waypost.model.locator import Lines, Locator, escape, parse_locator, printed, unescape
from waypost.model.scope import Scope
from waypost.model.slicing import sliced
from waypost.model.text import Document, clip, count_lines, plural
from waypost.sources.blame import commits_over, committed_document, committed_ranges, origins
from waypost.sources.changes import FILE_MARK, Diff, diff_between, diff_since
from waypost.sources.clones import Clone, clones_for, no_history
from waypost.sources.commits import (
    SHALLOW,
    Commit,
    commit_of,
    described,
    is_shallow,
    logged,
    stored_file,
    without_fetching,
)
from waypost.sources.repo import Repo, Repos
from waypost.sources.spans import MAX_CANDIDATES, passage_in

# Older commits are reached through the files that they touched.
MAX_LOG_ENTRIES = 100
# How many commits are looked through to find those that a confined caller may see.
_MAX_LOG_SCAN = 2000
_OF_A_FILE = re.compile(r"blame/[^?]*[^?/](?:\?(?!.*\b(?:lines|from)=).*)?", re.DOTALL)


@dataclass(frozen=True)
class GitQuery:
    """A `git:` locator, taken apart."""

    locator: Locator
    repo: Repo
    scope: Scope
    word: str
    """`diff`, `log` or `blame`. Anything else begins a revision."""
    rest: str
    under: str
    lines: Lines | None
    """Of the file whose log or blame is asked for."""
    start: int
    """How many entries of a log or blame to pass over."""

    @staticmethod
    def of(locator: Locator, repos: Repos, scope: Scope) -> "GitQuery":
        target, _, query = locator.target.partition("?")
        # An `&` that begins no option is part of a name.
        parts = (each.partition("=") for each in re.split(r"&(?=[a-z]+=)", query) if each)
        options = {key: unescape(value) for key, _, value in parts}
        word, _, rest = target.partition("/")
        if not options.keys() <= {"in", "repo", *(("lines", "from") if word in ("log", "blame") else ())}:
            raise Invalid(
                "A git: locator takes ?in=PATH and ?repo=NAME; a log or blame also ?lines=. Join them with &."
            )
        lines = parse_locator(f".#L{options['lines']}").lines if "lines" in options else None
        if ("lines" in options and not lines) or not re.fullmatch("[0-9]{1,9}", options.get("from", "0")):
            raise Invalid("Write lines as ?lines=10-40, and the first entry as ?from=20.")
        repo = repos.get(options.get("repo", ""), scope)
        under = _under(repo, options.get("in", "."), scope)
        return GitQuery(locator, repo, scope, word, unescape(rest), under, lines, int(options.get("from", 0)))

    def diff(self) -> Diff:
        """The changes that the locator names: those of a diff, or of one commit."""
        if self.word == "diff":
            return diff_since(self.repo, self.scope, self.rest, self.under)
        revision, _, path = self.locator.target.partition("?")[0].partition(":")
        if path or self.word in ("", "log", "blame"):
            raise Invalid("That names no change. Pass git:diff, git:diff/REF or git:REV.")
        return _commit_diff(self, unescape(revision))[2]


class History:
    def __init__(self, repos: Repos) -> None:
        self._repos = repos

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        query = GitQuery.of(locator, self._repos, caller.scope)
        if query.word == "diff":
            return _diff(query)
        if query.word == "blame":
            return _blame(query)
        if query.word == "log":
            return _span_log(query) if locator.name or query.lines else _log(query)
        revision, _, path = locator.target.partition("?")[0].partition(":")
        if not revision:
            raise Invalid("Write git:diff, git:diff/REF, git:log/PATH, git:blame/PATH#SYMBOL, git:REV or git:REV:PATH.")
        return _old_file(query, unescape(revision), unescape(path)) if path else _commit(query, unescape(revision))


def with_file_lines(locator: Locator) -> Locator:
    """`git:blame/PATH#L10-40` in its printed form, `?lines=10-40`: the lines are the file's, not the answer's."""
    lines = locator.lines
    if locator.scheme != "git" or not lines or lines.start_column or not _OF_A_FILE.fullmatch(locator.target):
        return locator
    return replace(locator, target=_with_option(locator.target, "lines", str(lines)[1:]), lines=None)


def _with_option(target: str, key: str, value: object) -> str:
    base = re.sub(rf"[?&]{key}=[0-9]*\Z", "", target)
    return f"{base}{'&' if '?' in base else '?'}{key}={value}"


def _diff(query: GitQuery) -> Passage:
    passage = _of_changes(query.locator, "", query.diff())
    # A mistyped path must not pass for one that is unchanged.
    known = query.scope.confined or os.path.lexists(query.repo.root / query.under)
    nothing = () if passage.text else ("no changes" if known else "no such path",)
    return replace(passage, flags=(*nothing, *passage.flags))


def _commit_diff(query: GitQuery, revision: str) -> tuple[Clone, str, Diff]:
    """A commit's repository, parent and changes. Of several repositories, just one must show the caller a change."""
    clones, found = _clones(query, query.under), []
    for clone in clones:
        try:
            commit = commit_of(clone, revision)
        except NotFound:
            if clone.folder:
                continue
            raise
        parent = "".join(clone.git.run("rev-list", "--parents", "-n1", commit).decode().split()[1:2])
        diff = diff_between(clone, query.scope, parent, commit, query.under)
        found += [(clone, parent, diff)] if diff.changes or diff.denied else []
    if not found:
        raise NotFound("No commit of that name changes what is served here. Read git:log for those that do.")
    if len(found) > 1:
        names = [f"git:{escape(revision, '~')}?in={printed(clone.folder[:-1])}" for clone, _, _ in found]
        raise Ambiguous("Several repositories have that revision. Pick one:", tuple(names[:MAX_CANDIDATES]))
    return found[0]


def _commit(query: GitQuery, revision: str) -> Passage:
    clone, parent, diff = _commit_diff(query, revision)
    entry = described(clone, query.scope, [diff.revision])[0]
    passage = _of_changes(query.locator, f"{entry.line}\n{entry.message}\n", diff)
    shallow = () if parent else _shallow_flags([clone])
    return replace(passage, trust="reference", tier="P2", flags=(*passage.flags, *shallow))


def _of_changes(locator: Locator, heading: str, diff: Diff) -> Passage:
    if locator.name:
        raise Invalid("A diff has no named parts. Add ?in=PATH for one file or folder, or #L1-80 for lines.")
    parts = diff.parts()
    text = heading + "".join(part for _, part in parts)
    starts = list(accumulate((count_lines(part) for _, part in parts), initial=count_lines(heading) + 1))

    def rest(shown: int) -> Locator:
        return locator.over(Lines(starts[max(0, shown - count_lines(heading))], count_lines(text)))

    def views() -> Iterator[View]:
        if len(parts) > 1:
            listing = heading + "\n".join(part[len(FILE_MARK) : part.index("\n")] for _, part in parts)
            yield View(listing, hint=f"{plural(len(parts), 'file')}; add ?in=PATH for a file or folder", rest=rest)

    files = tuple(zip(starts, (path for path, _ in parts), strict=False))
    return Passage(
        locator, text, "diff", "source", revision=diff.revision, flags=diff.caveats, views=views, files=files
    )


def _log(query: GitQuery) -> Passage:
    repo, scope = query.repo, query.scope
    under = _under(repo, query.rest or query.under, scope)
    clones, found = _clones(query, under), list[tuple[str, Commit]]()
    follow = os.path.isfile(repo.root / under) and not scope.confined
    limit = _MAX_LOG_SCAN if scope.confined else 2 * MAX_LOG_ENTRIES
    options = [f"-n{limit}", "--follow" if follow else "--full-diff", "--no-merges", "HEAD", "--"]
    for clone in (each for each in clones if each.git.head().commit):
        # Which repository a commit is in needs saying only where the path leaves that open.
        folder = "" if f"{under}/".startswith(clone.folder) else f" {printed(clone.folder)}"
        with without_fetching(clone.git):
            commits = logged(clone, scope, [*options, clone.inside(under)])
            found += [(folder, each) for each in commits if any(follow or _within(p, under) for p in each.paths)]
    if not found and under != ".":
        raise missing() if scope.confined else NotFound("No commit touches that path. Read git:diff for new files.")
    if len(clones) > 1:
        found.sort(key=lambda each: -each[1].time)
    passage = _of_commits(query, query.locator.whole(), clones, [f"{_row(each)}{folder}" for folder, each in found])
    # After a log, `#L10-40` counts its rows, which a reader may take for the file's lines.
    remarks = ("the whole file's; narrow with #name or ?lines=1-9",) if follow and len(found) > 1 else ()
    return replace(passage, flags=(*passage.flags, *remarks))


def _span_log(query: GitQuery) -> Passage:
    clone, today = _file(query)
    with without_fetching(clone.git):
        committed = committed_document(clone, today.path)
        try:
            locator, ranges = _span(query, today)
            ranges = committed_ranges(committed, today, ranges) if committed else []
        except NotFound:
            # A symbol that an uncommitted edit has removed or renamed still has its past.
            if not (committed and query.locator.name):
                raise
            locator, ranges = _span(query, committed)
        commits = commits_over(clone, query.scope, today.path, ranges, MAX_LOG_ENTRIES + 1)
    passage = _of_commits(query, locator, [clone], list(map(_row, commits)))
    return passage if ranges else replace(passage, flags=("these lines are not committed yet",))


def _blame(query: GitQuery) -> Passage:
    clone, today = _file(query)
    locator, ranges = _span(query, today)
    with without_fetching(clone.git):
        found = origins(clone, query.scope, today, ranges)[query.start :]
    headings = [each.heading for each in found]
    text = "".join(f"{each.heading}\n" + (f" {each.reason}\n" if each.reason else "") for each in found)
    return replace(
        _listing(query, locator, [clone], headings, "subjects only; read git:REV for more"),
        text=text,
        version="",
        ranges=(),
    )


def _row(commit: Commit) -> str:
    return f"{commit.line} {clip(commit.subject, 200)}"


def _of_commits(query: GitQuery, locator: Locator, clones: Sequence[Clone], rows: Sequence[str]) -> Passage:
    passage = _listing(query, locator, clones, rows[query.start : MAX_LOG_ENTRIES])
    return replace(passage, flags=(f"the latest {MAX_LOG_ENTRIES}",)) if len(rows) > MAX_LOG_ENTRIES else passage


def _listing(
    query: GitQuery, locator: Locator, clones: Sequence[Clone], rows: Sequence[str], hint: str = ""
) -> Passage:
    """One row an entry. It is cut by entries, since `#` already names the part of the file."""

    def rest(shown: int) -> Locator:
        return replace(locator, target=_with_option(locator.target, "from", query.start + shown))

    text = "".join(f"{row}\n" for row in rows)
    return Passage(
        locator,
        text,
        "history",
        "reference",
        "P2",
        "list",
        revision=clones[0].git.head().commit if len(clones) == 1 else "",
        flags=_shallow_flags(clones),
        views=lambda: [View(text, "list", hint, rest)],
    )


def _file(query: GitQuery) -> tuple[Clone, Document]:
    """Today's text of the file whose lines are asked about, and the repository that has its past."""
    try:
        today = query.repo.gate.read(query.rest or ".", query.scope)
    except NoSuchPath:
        if query.scope.confined:
            raise
        raise NotFound("Lines have a history only in a file that exists. For a folder, read git:log/PATH.") from None
    return _clones(query, today.path)[0], today


def _span(query: GitQuery, document: Document) -> tuple[Locator, Sequence[Lines]]:
    """The locator with its symbol's full name, and the lines that it means in this text of the file."""
    named = replace(query.locator, lines=None, version="")
    passage = passage_in(document, named, lambda: query.repo.index.parse(document), "")
    if query.lines and named.name:
        raise Invalid("Name either a symbol or lines, not both.")
    return passage.locator, (sliced(passage, query.lines) if query.lines else passage).ranges


def _clones(query: GitQuery, path: str) -> list[Clone]:
    if clones := clones_for(query.repo, query.scope, path):
        return clones
    raise no_history()


def _shallow_flags(clones: Sequence[Clone]) -> tuple[str, ...]:
    return (SHALLOW,) if any(is_shallow(clone.git) for clone in clones) else ()


def _old_file(query: GitQuery, revision: str, path: str) -> Passage:
    repo, scope = query.repo, query.scope
    path = repo.gate.admit_spelling(path, scope)
    clone = _clones(query, path)[0]
    commit = commit_of(clone, revision)
    with without_fetching(clone.git):
        content = stored_file(clone, commit, path)
    if content is None:
        raise missing() if scope.confined else NotFound("That commit has no such file. Read git:log/PATH for its past.")
    document = document_from(path, content)
    passage = passage_in(document, query.locator, lambda: repo.index.parse(document), commit)
    return replace(passage, source_type="history", trust="reference", tier="P2")


def _under(repo: Repo, path: str, scope: Scope) -> str:
    """A scope names files, so a folder is admitted here and its files are filtered one by one."""
    return repo.gate.admit_spelling(path, replace(scope, layers=()))


def _within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")
