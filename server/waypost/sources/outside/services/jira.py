"""Jira's issues, on Cloud and on Data Center."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from waypost.sources.outside.atlassian import Atlassian
from waypost.sources.outside.item import Item, Part, byline, listed
from waypost.sources.outside.markup.adf import from_adf
from waypost.sources.outside.markup.markdown import list_item, under_heading
from waypost.sources.outside.markup.wiki import from_wiki
from waypost.sources.outside.service import MAX_PAGES
from waypost.sources.outside.source import Mentions

_KEY = r"([A-Za-z][A-Za-z0-9_]{1,29}-[1-9][0-9]{0,8})"
_LOCATOR = re.compile(_KEY + r"(?:#(.*))?")
# The issue's own page, a project's list, a service desk's queue and portal, an export, and a board.
_PAGE = re.compile(
    r"(?:/browse/|/issues/|/queues/(?:custom/\d+|issue)/|/customer/portal/\d+/|/si/jira\.issueviews[^/]+/"
    rf"|[?&]selectedIssue=|/ViewIssue\.jspa\?key=){_KEY}(?![\w-])"
)
_COMMENT = re.compile(r"(?:focusedCommentId=|focusedId=(?=.*comment-tabpanel)|#comment-)([0-9]+)")
_MENTION = re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]{1,9})-([1-9][0-9]{0,8})(?![A-Za-z0-9]|\.[0-9])")
# Words that are followed by a number, and are hardly a project's key.
_NO_PROJECTS = re.compile(
    r"UTF|UCS|SHA|MD|CRC|AES|RSA|ISO|RFC|PEP|CVE|CWE|GPL|LGPL|AGPL|BSD|TLS|SSL|HTTP|GPT|UTC|GMT|X86|LATIN|CP|WINDOWS"
    r"|ISSUES?|GH|PR|PATCH|FIX|HOTFIX|BUGFIX|RELEASE|FEATURE|REVERT|VERSION|PYTHON|NODE|STEP|PART|PHASE|SPRINT"
)
# Data Center sends these as plain strings, where Cloud sends a document.
_PROSE_KINDS = ("textarea", "environment", "checklist")
# Other strings are mostly bookkeeping, such as ranks, so only those named like these are shown.
_REQUIREMENT = re.compile(r"acceptance|definition of done|requirement|user story|reproduce|expected|actual", re.I)


class Jira(Atlassian):
    title = "Jira"
    example = "jira:PAY-12"
    token_env = ("JIRA_API_TOKEN", "JIRA_TOKEN")
    url_env = ("JIRA_URL",)
    email_env = ("JIRA_EMAIL", "ATLASSIAN_EMAIL")

    def locate(self, text: str) -> str | None:
        found = _LOCATOR.fullmatch(text)
        return f"{found[1].upper()}#{found[2] or ''}" if found else None

    def from_url(self, url: str) -> str | None:
        found, comment = _PAGE.search(self.page_path(url)), _COMMENT.search(url)
        return found[1] + (f"#comment-{comment[1]}" if comment else "") if found else None

    def mentioned(self, mentions: Mentions) -> Iterator[str]:
        # Prose has `top-10`, so there a key is in capitals. Branch names are often all in lower case.
        found = [each for each in _MENTION.findall(mentions.goal) if each[0].isupper()]
        for project, number in (*found, *_MENTION.findall(mentions.branch)[:1]):
            if self.settings.allow or not _NO_PROJECTS.fullmatch(project.upper()):
                yield f"{project}-{number}"

    def allows(self, target: str) -> bool:
        return super().allows(target) or super().allows(target.partition("-")[0])

    def unchanged(self, target: str, known: Item) -> bool:
        issue = self.service.json(f"/rest/api/{known.marks['api']}/issue/{target}", {"fields": "updated"})
        return bool(issue["fields"]["updated"] == known.revision)

    def fetch(self, target: str) -> Item:
        named = self.settings.url.rstrip("/").removeprefix(f"{self.url}/rest/api/")
        versions = (named,) if named in ("2", "3") else ("3",) if self.is_cloud else ("2", "3")
        return self.by_either_api({version: partial(self._issue, target, version) for version in versions})

    def _issue(self, key: str, version: str) -> Item:
        path = f"/rest/api/{version}/issue/{key}"
        # Acceptance criteria live in a custom field whose id differs from site to site, so no list of fields will do.
        issue = self.service.json(path, {"fields": "*all,-worklog,-watches,-votes", "expand": "names,schema"})
        fields = issue["fields"]
        blocks, epics = [_markdown(fields.get("description")) or "(no description)"], []
        for field, label in sorted((issue.get("names") or {}).items()):
            schema = (issue.get("schema") or {}).get(field) or {}
            value, kind = fields.get(field), (schema.get("custom") or field).rpartition(":")[2]
            # Data Center gives `parent` only to a subtask, and keeps an issue's epic in a custom field.
            if kind == "gh-epic-link" or label == "Epic Link":
                epics.append(value)
            elif field != "description" and (text := _field_text(value, kind, label)):
                blocks.append(under_heading(label, text))
        epic = "" if fields.get("parent") else listed("epic", (each for each in epics if isinstance(each, str)))
        facts = (f"moved to jira:{issue['key']}" if issue["key"] != key else "", *_facts(fields), epic)
        return Item(
            issue["id"],
            fields["updated"],
            fields["summary"],
            "\n\n".join(blocks),
            facts,
            comments=tuple(map(_comment, self._comments(path, fields.get("comment")))),
            kind="ticket",
            marks={"api": version},
        )

    def _comments(self, path: str, included: Any) -> list[Any]:
        if included and len(included["comments"]) >= included.get("total", 0):
            return list(included["comments"])
        comments: list[Any] = []
        for _ in range(MAX_PAGES):
            page = self.service.json(f"{path}/comment", {"startAt": len(comments), "maxResults": 100})
            comments += page["comments"]
            if not page["comments"] or len(comments) >= page["total"]:
                return comments
        raise self.service.too_many_pages()


def _field_text(value: Any, kind: str, label: str) -> str:
    """A field as Markdown, if it holds prose or a checklist; else nothing."""
    if isinstance(value, list) and kind == "checklist":
        # Without the ticks, which are progress and must not make the requirement stale.
        return "\n".join(list_item("-", each["name"]) for each in value if isinstance(each, dict) and each.get("name"))
    rich = isinstance(value, dict) and value.get("type") == "doc"
    prose = isinstance(value, str) and (kind in _PROSE_KINDS or _REQUIREMENT.search(label))
    return _markdown(value) if rich or prose else ""


def _facts(fields: Any) -> Iterator[str]:
    def names(field: str, key: str = "name") -> list[str]:
        value = fields.get(field) or []
        return [each.get(key, "") for each in (value if isinstance(value, list) else [value])]

    yield from (*names("issuetype"), *names("status"), *names("resolution"))
    yield listed("priority", names("priority"))
    yield listed("assigned", names("assignee", "displayName"))
    yield listed("labels", fields.get("labels") or ())
    yield listed("components", names("components"))
    yield listed("fix versions", names("fixVersions"))
    yield listed("parent", names("parent", "key"))
    yield listed("subtasks", names("subtasks", "key"))
    for link in fields.get("issuelinks") or ():
        side = "outward" if "outwardIssue" in link else "inward"
        yield f"{link['type'][side]} {link[f'{side}Issue']['key']}"
    yield listed("attachments", names("attachment", "filename"))


def _comment(comment: Any) -> Part:
    title = byline((comment.get("author") or {}).get("displayName"), comment.get("created"))
    return Part(f"comment-{comment['id']}", title, _markdown(comment.get("body")))


def _markdown(value: Any) -> str:
    return from_adf(value) if isinstance(value, dict) else from_wiki(value or "")


SOURCE = Jira
