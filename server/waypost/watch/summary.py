"""A conversation's record as plain values, and what is said of it: after a compaction, at a stop, in a report."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from waypost.model.errors import Ambiguous, NotFound, WaypostError
from waypost.model.locator import printed
from waypost.model.scope import EVERYTHING
from waypost.model.text import and_more, clip, plural
from waypost.render.fence import fence, inline
from waypost.sources.repo import Repo
from waypost.watch.records import Conversation, Records

# Claude Code puts more than 10,000 characters in a file, and a task's working note may follow.
_FIRST_REQUEST, _LATER_REQUEST, _LATER_REQUESTS = 1800, 500, 3
_MAX_NAMES, _MAX_CHECKS = 20, 4
# A file's time is taken from a coarser clock than a hook's.
_CLOCK_SLACK = 0.02
_LISTING_CHANGES = (
    ("ls-files", "-z", "--others", "--exclude-standard"),
    ("diff", "-z", "--name-only", "--relative", "HEAD", "--"),
)
_GIT_SECONDS = 3


@dataclass(frozen=True)
class Edit:
    path: str
    """Empty for the secret and denied files."""
    at: float
    """Of the latest."""
    deleted: bool = False
    elsewhere: bool = False
    """It was made in another worktree."""


@dataclass(frozen=True)
class Check:
    command: str
    outcome: str
    """`passed`, `failed` or `unknown`."""
    detail: str
    at: float
    outdated: bool
    """There was an edit after it."""


@dataclass(frozen=True)
class Drifted:
    locator: str
    diff: str
    at: float
    read_again: bool


@dataclass(frozen=True)
class Record:
    """What a conversation did, each list the oldest first. Its subagents' edits and checks count as its own."""

    conversation: str
    client: str
    started: float
    task: str
    requests: tuple[str, ...]
    edits: tuple[Edit, ...]
    checks: tuple[Check, ...]
    drift: tuple[Drifted, ...]

    @property
    def is_checked(self) -> bool:
        """Whether a check has passed since the last edit, and none stands failed."""
        return not self.failing and any(each.outcome == "passed" and not each.outdated for each in self.checks)

    @property
    def failing(self) -> Check | None:
        """The last check since the last edit, or else the last run of tests, if it failed. A linter mends no test."""
        judged = [each for each in self.checks if each.outcome != "unknown" and not each.outdated]
        tests = [each for each in judged if each.detail]
        return next((each for each in (*judged[-1:], *tests[-1:]) if each.outcome == "failed"), None)

    def latest_checks(self) -> list[Check]:
        """The last run of each command."""
        return sorted({each.command: each for each in self.checks}.values(), key=lambda each: each.at)


def find_conversation(records: Records, root: str, given: str = "") -> Conversation:
    """The conversation in this checkout whose id begins so; with none given, the latest."""
    found = [each for each in records.conversations() if each.root == root and each.key == each.session]
    named = [each for each in found if each.key == given] or [each for each in found if each.key.startswith(given)]
    if not named:
        advice = "Pass one of these." if found else "Run `waypost install CLIENT` to set the hooks up."
        raise NotFound(f"No such conversation was watched here. {advice}", tuple(each.key for each in found[:10]))
    if given and len(named) > 1:
        raise Ambiguous("Several conversations' ids begin so. Pass one.", tuple(each.key for each in named[:10]))
    return named[0]


def record_of(records: Records, conversation: Conversation, repo: Repo) -> Record:
    def shows(path: str) -> bool:
        return repo.gate.shows(path, EVERYTHING)

    entries = records.entries(conversation, "edit", with_subagents=True)
    edits = [Edit(e.body["path"], e.at, e.body["deleted"], e.body["root"] != conversation.root) for e in entries]
    edits = sorted([*edits, *_edits_by_commands(records, conversation, repo)], key=lambda each: each.at)
    last, stale = edits[-1].at if edits else 0, records.marks(conversation.key, "stale")
    checks = records.entries(conversation, "check", with_subagents=True)
    drift = (each for each in records.entries(conversation, "drift") if shows(each.body["path"]))
    named = (each if shows(each.path) else replace(each, path="") for each in edits)
    return Record(
        conversation.key,
        conversation.client,
        conversation.started,
        conversation.task,
        tuple(each.body["text"] for each in records.entries(conversation, "request")),
        tuple(sorted({(each.path, each.elsewhere): each for each in named}.values(), key=lambda each: each.at)),
        tuple(Check(**each.body, at=each.at, outdated=each.at < last) for each in checks),
        tuple(Drifted(e.body["locator"], e.body["diff"], e.at, e.body["locator"] not in stale) for e in drift),
    )


def _edits_by_commands(records: Records, conversation: Conversation, repo: Repo) -> list[Edit]:
    """The changed files that were last written while one of its commands ran: a generator's, or a formatter's."""
    commands = records.entries(conversation, "command", with_subagents=True)
    windows = [
        (each.body["began"] - _CLOCK_SLACK, each.at) for each in commands if each.body["root"] == conversation.root
    ]
    edits, listed = [], b""
    for arguments in _LISTING_CHANGES if windows else ():
        with suppress(WaypostError):
            listed += repo.git.run(*arguments, timeout=_GIT_SECONDS)
    for path in map(os.fsdecode, filter(None, listed.split(b"\0"))):
        with suppress(OSError):
            at = os.lstat(repo.root / path).st_mtime
            edits += [Edit(path, at)] if any(began <= at <= ended for began, ended in windows) else []
    return edits


def recap(record: Record) -> str:
    """What the model gets back after a compaction."""
    first, later = record.requests[:1], record.requests[1:]
    lines = [f"The user asked:\n{fence(clip(each, _FIRST_REQUEST), tag='request')}" for each in first]
    if later:
        lines.append(f"Later{f', after {len(later) - _LATER_REQUESTS} more' if len(later) > _LATER_REQUESTS else ''}:")
        *earlier, last = later[-_LATER_REQUESTS:]
        texts = (*(clip(each, _LATER_REQUEST) for each in earlier), clip(last, _FIRST_REQUEST))
        lines += [fence(each, tag="request") for each in texts]
    if record.edits:
        lines.append(f"You edited: {_names([_edit_row(each) for each in record.edits])}")
    if checks := record.latest_checks()[-_MAX_CHECKS:]:
        lines.append("Your last checks:\n" + fence("\n".join(map(_check_row, checks))))
    elif record.edits:
        lines.append("No check has been run.")
    if stale := list(dict.fromkeys(each.locator for each in record.drift if not each.read_again)):
        lines.append(f"Changed by others since you read it: {_names(stale)}")
    return "\n".join(("Waypost's record of this conversation, from before the compaction.", *lines)) if lines else ""


def objection(record: Record, *, claims_edit: bool) -> str:
    """Why a claim of completion should wait, or nothing."""
    if not record.edits:
        remark = (
            "Waypost saw no edit of this repository in this conversation. Make the change, or say that none was made."
        )
        return remark if claims_edit else ""
    if record.is_checked:
        return ""
    last = f" The last was {inline([_check_row(record.checks[-1])])}." if record.checks else ""
    edited = _names([_edit_row(each) for each in record.edits])
    advice = "Run the tests, or tell the user plainly what is unverified."
    if record.failing:
        row = inline([_check_row(record.failing)])
        return f"Waypost saw that a check still fails since you edited {edited}: {row}. Mend it, or tell the user so."
    return f"Waypost saw no check pass since you edited {edited}.{last} {advice}"


def summary(record: Record, *, markdown: bool = False) -> str:
    """The record for a person: as plain text, or as Markdown for a pull request."""

    def code(text: str) -> str:
        marks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
        return f"{marks} {text} {marks}" if markdown and "`" in text else f"`{text}`" if markdown else text

    def block(text: str, language: str) -> str:
        marks = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
        return f"{marks}{language}\n{text}\n{marks}" if markdown else "\n".join(f"  {row}" for row in text.split("\n"))

    sections = {
        "Asked": [block(each, "text") for each in record.requests],
        "Edited": [f"- {code(_edit_row(each))}" for each in record.edits],
        "Checks": [f"- {code(_check_row(each))}" for each in record.checks],
        "Changed by others meanwhile": [
            f"- {code(each.locator)}{'' if each.read_again else ', not read again'}\n"
            + block(each.diff or "deleted", "diff")
            for each in record.drift
        ],
    }
    started = datetime.fromtimestamp(record.started).strftime("%Y-%m-%d %H:%M")
    verdict = "a check passed after the last edit" if record.is_checked else "no check passed after the last edit"
    verdict = "a check still fails" if record.failing else verdict
    opening = f"Conversation {code(record.conversation)} in {record.client}, begun {started}: "
    opening += f"{plural(len(record.edits), 'file')} edited, and {verdict}." if record.edits else "nothing was edited."
    parts = (
        "\n".join((f"### {title}" if markdown else f"{title}:", *rows)) for title, rows in sections.items() if rows
    )
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", "\n\n".join((opening, *parts)))


def _edit_row(edit: Edit) -> str:
    remark = " (deleted)" if edit.deleted else " (in another worktree)" if edit.elsewhere else ""
    return printed(edit.path) + remark if edit.path else "(a file that is not served)"


def _check_row(check: Check) -> str:
    outcome = "result unknown" if check.outcome == "unknown" else check.outcome
    remarks = (check.detail, "before the last edit" if check.outdated else "")
    return f"{' '.join(check.command.split())}: {'; '.join(filter(None, (outcome, *remarks)))}"


def _names(names: Sequence[str]) -> str:
    return inline(clip(each, 120) for each in names[-_MAX_NAMES:]) + and_more(len(names) - _MAX_NAMES)
