"""GitLab's issues and merge requests, with their threads, diffs and pipelines."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from waypost.sources.outside.failures import HttpNotFound, Refused
from waypost.sources.outside.forge import FULL_PAGES, CheckRun, Forge, checks_item, file_part
from waypost.sources.outside.item import Item, Part, byline, listed
from waypost.sources.outside.markup.markdown import without_comments
from waypost.sources.outside.site import is_loopback, path_below
from waypost.sources.outside.source import Mentions

_API = "/api/v4"
_PROJECT = r"(\w[\w.-]*+(?:/\w[\w.-]*+)*)"
_LOCATOR = re.compile(_PROJECT + r"([#!])0*([1-9]\d{0,9})(/diff|/checks)?(?:(?:#|%23)(.*))?", re.A)
_PAGE = re.compile(
    rf"/{_PROJECT}/-/(issues|work_items|merge_requests)/(\d+)([/.][^?#]*)?(?:\?[^#]*)?(?:#(?:note_(\d+)|.*))?"
)
_MERGE_REQUEST = re.compile(r"(?<![\w/:.!-])(\w[\w.-]*+(?:/[\w.-]++)+)?!([1-9]\d*)\b")
_TABS = {"/diffs": "/diff", ".diff": "/diff", ".patch": "/diff", "/pipelines": "/checks"}
# For a minute after an update, a new comment does not move `updated_at`. The rest allows for GitLab's own clocks.
_SETTLING = timedelta(seconds=90)


class GitLab(Forge):
    title = "GitLab"
    example = "gitlab:GROUP/PROJECT#42 for an issue, or gitlab:GROUP/PROJECT!42 for a merge request."
    default_url = "https://gitlab.com/api/v4"
    token_env = ("GITLAB_TOKEN",)
    url_env = ("GITLAB_HOST", "CI_API_V4_URL")

    def locate(self, text: str) -> str | None:
        found = _LOCATOR.fullmatch(text)
        if not found or (found[4] and found[2] == "#"):
            return None
        part = re.sub(r"\Anote_(?=\d+\Z)", "comment-", found[5] or "")
        return f"{found[1].lower()}{found[2]}{found[3]}{found[4] or ''}#{part}"

    def base_url(self, configured: str) -> str:
        return configured.removesuffix(_API) + _API

    def web_roots(self) -> list[str]:
        return [self.url.removesuffix(_API), *(["https://gitlab.com"] if is_loopback(self.url) else [])]

    def from_url(self, url: str) -> str | None:
        found = _PAGE.fullmatch(path_below(url, *self.web_roots()) or "")
        # `groups` is a reserved name, under which a group's own items, such as epics, are found.
        if not found or found[1].startswith("groups/"):
            return None
        merge = found[2] == "merge_requests"
        tab = _TABS.get((found[4] or "").rstrip("/"), "") if merge else ""
        return f"{found[1]}{'!' if merge else '#'}{found[3]}" + (f"#comment-{found[5]}" if found[5] else tab)

    def mentioned(self, mentions: Mentions) -> Iterator[str]:
        yield from super().mentioned(mentions)
        for project, number in _MERGE_REQUEST.findall(mentions.goal):
            yield f"{project or self.own_repository(mentions)}!{number}"

    def unchanged(self, target: str, known: Item) -> bool:
        """Compares the item's own time stamp, since GitLab promises no ETags."""
        if known.kind == "checks" or known.marks.get("unsettled") or (known.marks.get("partial") and self.site.token):
            return False
        return _revision(self.service.json(self._paths(target)[1])) == known.revision

    def fetch(self, target: str) -> Item:
        project, path = self._paths(target)
        entry = self.service.json(path)
        if tab := re.search(r"![0-9]+/(diff|checks)\Z", target):
            return self._diff(path, entry) if tab[1] == "diff" else self._checks(project, entry)
        facts = ["issue", entry["state"]]
        if "!" in target:
            branches = f"{entry['source_branch']} at {(entry['sha'] or '')[:12]} into {entry['target_branch']}"
            state = "draft" if entry.get("draft") and entry["state"] == "opened" else entry["state"]
            facts = ["merge request", state, branches, f"see gitlab:{target}/diff and /checks"]
        facts += [
            f"by {_user(entry)}",
            listed("assigned", (each["username"] for each in entry.get("assignees") or ())),
            listed("labels", entry.get("labels") or ()),
            listed("milestone", [(entry.get("milestone") or {}).get("title", "")]),
        ]
        body = without_comments(entry.get("description") or "") or "(no description)"
        marks = {} if self._is_settled(path, entry) else {"unsettled": "yes"}
        try:
            notes = self._notes(path)
        except Refused:
            # Even a public item's comments want a sign-in. Those that were read before must not seem deleted.
            if self.site.token or (self.known and self.known.comments):
                raise
            notes, marks = None, {"partial": "yes"}
            facts.append("comments not read: GitLab wants a token for them")
        revision, title = _revision(entry), entry["title"]
        return Item(entry["id"], revision, title, body, tuple(facts), comments=notes, kind="ticket", marks=marks)

    def _is_settled(self, path: str, entry: Any) -> bool:
        """Whether any comment after this reply will show in `updated_at`. GitLab's clock decides, if it is given."""
        from email.utils import parsedate_to_datetime

        try:
            now = parsedate_to_datetime(self.service.get(path).headers.get("date", "")).astimezone(UTC)
        except ValueError:
            now = datetime.now(UTC)
        return now - datetime.fromisoformat(entry["updated_at"]) > _SETTLING

    def _paths(self, target: str) -> tuple[str, str]:
        """The API's paths of the project and of the item."""
        name, kind, number = re.split(r"([#!])", target)
        project = f"/projects/{quote(name, safe='')}"
        return project, f"{project}/{'issues' if kind == '#' else 'merge_requests'}/{number.partition('/')[0]}"

    def _notes(self, path: str) -> tuple[Part, ...]:
        dated = []
        for thread in self.service.pages(f"{path}/discussions", FULL_PAGES):
            first = thread["notes"][0] if thread["notes"] else {}
            position = first.get("position") or {}
            paths = tuple(filter(None, (position.get("new_path"), position.get("old_path"))))
            line = position.get("new_line") or position.get("old_line")
            place = f"on {paths[0]}" + (f":{line}" if line else "") if paths else ""
            for note in thread["notes"]:
                # The other notes by the system are its log of labels, mentions and pushes.
                if note.get("system") and not note["body"].startswith(("approved", "unapproved", "requested changes")):
                    continue
                remarks = (place, "resolved" if note.get("resolved") else "")
                if note is not first:
                    remarks = (f"reply to comment-{first['id']}", "")
                title = byline(_user(note), note["created_at"], *remarks)
                dated.append((note["id"], Part(f"comment-{note['id']}", title, without_comments(note["body"]), paths)))
        return tuple(part for _, part in sorted(dated, key=lambda each: each[0]))

    def _diff(self, path: str, entry: Any) -> Item:
        try:
            files = self.service.pages(f"{path}/diffs", FULL_PAGES)
        except HttpNotFound:
            files = self.service.json(f"{path}/changes")["changes"]  # Older servers have only this.
        parts = tuple(file_part(each["new_path"], each["old_path"], _status(each), each["diff"]) for each in files)
        cut = "GitLab lists only some of the files" if str(entry.get("changes_count")).endswith("+") else ""
        facts = (f"head {(entry['sha'] or '')[:12]}", cut)
        return Item(entry["id"], _revision(entry), "", facts=facts, parts=parts, kind="diff")

    def _checks(self, project: str, entry: Any) -> Item:
        pipeline = entry.get("head_pipeline")
        if not pipeline:
            return checks_item(entry["id"], entry["sha"] or "", [])
        # A fork's pipeline runs in the fork.
        owner = f"{project.rpartition('/')[0]}/{int(pipeline['project_id'])}" if "project_id" in pipeline else project
        path, remarks = f"{owner}/pipelines/{int(pipeline['id'])}", [f"pipeline {pipeline['status']}"]
        jobs = self.service.pages(f"{path}/jobs", FULL_PAGES)
        try:
            jobs += self.service.pages(f"{path}/bridges", FULL_PAGES)
        except (HttpNotFound, Refused):
            remarks.append("trigger jobs not listed")
        checks = [check for job in jobs for check in _job_checks(job)]
        return checks_item(entry["id"], pipeline["sha"], checks, remarks=remarks)


def _job_checks(job: Any) -> Iterator[CheckRun]:
    name = f"{job['stage']}/{job['name']}" + (" (may fail)" if job.get("allow_failure") else "")
    yield CheckRun(name, job["status"], job.get("failure_reason") or "")
    # By default a trigger job succeeds as soon as its pipeline is made, however that ends.
    if (started := job.get("downstream_pipeline")) and started["status"] != job["status"]:
        yield CheckRun(f"the pipeline that {name} started", started["status"])


def _revision(entry: Any) -> str:
    return ".".join(filter(None, (entry["updated_at"], entry.get("sha"))))


def _status(file: Any) -> str:
    names = {"new_file": "added", "deleted_file": "removed", "renamed_file": "renamed"}
    return next((status for key, status in names.items() if file.get(key)), "modified")


def _user(entry: Any) -> str:
    return str((entry.get("author") or {}).get("username", "ghost"))


SOURCE = GitLab
