"""GitHub's issues and pull requests, with their comments, reviews, diffs and checks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from waypost.sources.outside.failures import HttpNotFound, Refused
from waypost.sources.outside.forge import FULL_PAGES, CheckRun, Forge, checks_item, file_part
from waypost.sources.outside.item import Item, Part, byline, listed
from waypost.sources.outside.markup.markdown import without_comments
from waypost.sources.outside.site import host_of, is_loopback, is_under, origin, path_below, urls_in

_REPOSITORY = r"([\w-]+/(?!\.+[/#])[\w.-]+)"
_LOCATOR = re.compile(
    _REPOSITORY + r"(?:#|/(?:issues/|pulls?/)?)0*([1-9]\d{0,9})(/diff|/checks)?(?:(?:#|%23)(.*))?", re.A
)
_PAGE = re.compile(rf"/{_REPOSITORY}/(?:issues|pull)/(\d+)([/.][^?#]*)?(?:\?[^#]*)?(?:#(.*))?")
_ANCHOR = re.compile(r"(issuecomment-|pullrequestreview-|discussion_r|r)(\d+)")
_PART_NAMES = {"issuecomment-": "comment", "pullrequestreview-": "review", "discussion_r": "inline", "r": "inline"}
_TABS = {"/files": "/diff", "/changes": "/diff", ".diff": "/diff", ".patch": "/diff", "/checks": "/checks"}
# Each costs a request, and a build that fails everywhere fails for one reason.
_MAX_ANNOTATED_RUNS = 5
_SERVER_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


class GitHub(Forge):
    title = "GitHub"
    example = "github:OWNER/REPO#42, with /diff or /checks after it for a pull request's."
    default_url = "https://api.github.com"
    token_env = ("GH_TOKEN", "GITHUB_TOKEN")
    url_env = ("GITHUB_API_URL", "GH_HOST")
    headers = (("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28"))

    @classmethod
    def variables(cls) -> tuple[str, ...]:
        return (*super().variables(), *_SERVER_TOKENS)

    def usual_variables(self) -> tuple[str, ...] | None:
        """Follows `gh`, for which GH_TOKEN is GitHub's own cloud's, and an Enterprise Server has other variables."""
        api, hosts = urls_in("GITHUB_API_URL"), urls_in("GH_HOST")
        # A workflow's token belongs to the server that runs it, which GITHUB_API_URL names.
        homes = [*api, *filter(_is_cloud, hosts)] or [self.default_url]
        usual = self.token_env if any(is_under(self.url, home) for home in homes) else ()
        if not _is_cloud(self.url) and any(is_under(self.url, home) for home in (*api, *hosts)):
            return (*_SERVER_TOKENS, *usual)
        return usual or None

    def locate(self, text: str) -> str | None:
        found = _LOCATOR.fullmatch(text)
        if not found:
            return None
        return f"{found[1].lower()}#{found[2]}{found[3] or ''}#{_part_name(found[4] or '') or found[4] or ''}"

    def web_roots(self) -> list[str]:
        root = origin(self.url).replace("://api.", "://")
        public = is_loopback(self.url) or host_of(root) == "github.com"
        return [root, "https://github.com", "https://www.github.com"] if public else [root]

    def from_url(self, url: str) -> str | None:
        found = _PAGE.fullmatch(path_below(url, *self.web_roots()) or "")
        if not found:
            return None
        part = _part_name(found[4] or "")
        return f"{found[1]}#{found[2]}" + (f"#{part}" if part else _TABS.get((found[3] or "").rstrip("/"), ""))

    def unchanged(self, target: str, known: Item) -> bool:
        # A refused request has no ETag to ask by, and today's token may be let in.
        return not known.marks.get("partial") and super().unchanged(target, known)

    def fetch(self, target: str) -> Item:
        repository, _, rest = target.partition("#")
        number, _, tab = rest.partition("/")
        base = f"/repos/{repository}"
        if not tab:
            return self._conversation(target, base, number)
        pull = self.service.json(f"{base}/pulls/{number}")
        commit = pull["head"]["sha"]
        if tab == "checks":
            return self._checks(pull["id"], base, commit)
        parts = tuple(
            file_part(
                each["filename"], each.get("previous_filename") or each["filename"], each["status"], each.get("patch")
            )
            for each in self.service.pages(f"{base}/pulls/{number}/files", FULL_PAGES)
        )
        unlisted = pull.get("changed_files", 0) - len(parts)
        facts = (f"head {commit[:12]}", f"{unlisted} more files that GitHub does not list" if unlisted > 0 else "")
        return Item(pull["id"], commit, "", facts=facts, parts=parts, kind="diff")

    def _conversation(self, target: str, base: str, number: str) -> Item:
        issue = self.service.json(f"{base}/issues/{number}")
        # The issue's own ETag changes with its count of comments, so an empty list needs no request.
        comments = (
            self.service.pages(f"{base}/issues/{number}/comments", FULL_PAGES) if issue.get("comments", 1) else []
        )
        dated = [_remark("comment", each, each["created_at"]) for each in comments]
        facts = ["issue", " as ".join(filter(None, (issue["state"], issue.get("state_reason"))))]
        if "pull_request" in issue:
            pull = self.service.json(f"{base}/pulls/{number}")
            state = "draft" if pull.get("draft") and pull["state"] == "open" else pull["state"]
            state = "merged" if pull.get("merged_at") else state
            branches = f"{pull['head']['ref']} at {pull['head']['sha'][:12]} into {pull['base']['ref']}"
            facts = ["pull request", state, branches, f"see github:{target}/diff and /checks"]
            dated += self._reviews(f"{base}/pulls/{number}")
        facts += [
            f"by {_login(issue)}",
            listed("assigned", (each["login"] for each in issue.get("assignees") or ())),
            listed("labels", (each if isinstance(each, str) else each.get("name") for each in issue.get("labels", ()))),
            listed("milestone", [(issue.get("milestone") or {}).get("title", "")]),
        ]
        return Item(
            issue["id"],
            issue["updated_at"],
            issue["title"],
            without_comments(issue.get("body") or "") or "(no description)",
            tuple(facts),
            comments=tuple(part for _, part in sorted(dated, key=lambda each: each[0])),
            kind="ticket",
        )

    def _reviews(self, pull: str) -> Iterator[tuple[str, Part]]:
        for review in self.service.pages(f"{pull}/reviews", FULL_PAGES):
            # A draft is not submitted, and a review that only wraps inline comments says nothing itself.
            if review.get("submitted_at") and (review.get("body") or review["state"] != "COMMENTED"):
                yield _remark("review", review, review["submitted_at"], review["state"].lower().replace("_", " "))
        for each in self.service.pages(f"{pull}/comments", FULL_PAGES):
            line = each.get("original_line") or each.get("line")
            place = f"on {each['path']}" + (f":{line}" if line else "")
            reply = f"reply to inline-{each['in_reply_to_id']}" if each.get("in_reply_to_id") else ""
            yield _remark("inline", each, each["created_at"], place, reply)

    def _checks(self, pull_id: int, base: str, commit: str) -> Item:
        try:
            runs = self.service.pages(f"{base}/commits/{commit}/check-runs", FULL_PAGES, key="check_runs")
        except Refused:
            if partial := self._without_check_runs(pull_id, base, commit):
                return partial
            raise
        # The combined state is `pending` when there is no status at all, so only the single ones count.
        statuses = self.service.pages(f"{base}/commits/{commit}/status", FULL_PAGES, key="statuses")
        checks = [
            *(
                CheckRun(run["name"], run["conclusion"] or run["status"], _output(run).get("title") or "")
                for run in runs
            ),
            *map(_status, statuses),
        ]
        failed = [run for run in runs if run["conclusion"] == "failure" and _output(run).get("annotations_count")]
        findings: dict[str, list[str]] = {}
        for run in failed[:_MAX_ANNOTATED_RUNS]:
            for each in self.service.pages(f"{base}/check-runs/{run['id']}/annotations", FULL_PAGES):
                if each["annotation_level"] == "failure":
                    row = f"line {each['start_line']}, {run['name']}: {each['message'] or ''}"
                    findings.setdefault(each["path"], []).append(row)
        parts = tuple(Part(path, "", "\n".join(rows), (path,)) for path, rows in findings.items())
        return checks_item(pull_id, commit, checks, parts)

    def _without_check_runs(self, pull_id: int, base: str, commit: str) -> Item | None:
        """The workflow runs and statuses, for a token that may not read check runs, as no fine-grained one may."""
        runs = self._if_allowed(f"{base}/actions/runs", "workflow_runs", head_sha=commit)
        statuses = self._if_allowed(f"{base}/commits/{commit}/status", "statuses")
        if runs is None and statuses is None:
            return None
        latest = {(run["workflow_id"], run["event"]): run for run in sorted(runs or (), key=lambda run: run["id"])}
        checks = [CheckRun(f"workflow {run['name']}", run["conclusion"] or run["status"]) for run in latest.values()]
        hidden = "check runs" + (" or workflow runs" if runs is None else " or statuses" if statuses is None else "")
        remark = f"incomplete: this token may not read {hidden} (a classic token may)"
        item = checks_item(pull_id, commit, [*checks, *map(_status, statuses or ())], remarks=[remark])
        return replace(item, marks={"partial": "yes"})

    def _if_allowed(self, path: str, key: str, **query: str) -> list[Any] | None:
        try:
            return self.service.pages(path, {**FULL_PAGES, **query}, key=key)
        except (Refused, HttpNotFound):
            return None


def _is_cloud(url: str) -> bool:
    return f".{host_of(url)}".endswith((".github.com", ".ghe.com"))


def _status(entry: Any) -> CheckRun:
    return CheckRun(entry["context"], entry["state"], entry.get("description") or "")


def _part_name(anchor: str) -> str:
    found = _ANCHOR.fullmatch(anchor)
    return f"{_PART_NAMES[found[1]]}-{found[2]}" if found else ""


def _remark(kind: str, entry: Any, written_at: str, *remarks: str) -> tuple[str, Part]:
    title, text = byline(_login(entry), written_at, *remarks), without_comments(entry.get("body") or "")
    return written_at, Part(f"{kind}-{entry['id']}", title, text, (entry["path"],) if "path" in entry else ())


def _output(run: Any) -> Any:
    return run.get("output") or {}


def _login(entry: Any) -> str:
    return str((entry.get("user") or {}).get("login", "ghost"))


SOURCE = GitHub
