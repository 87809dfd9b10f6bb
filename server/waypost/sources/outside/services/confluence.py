"""Confluence's pages and blog posts, on Cloud and on Data Center."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import parse_qs, parse_qsl, quote, unquote, unquote_plus, urlsplit

from waypost.sources.outside import failures
from waypost.sources.outside.atlassian import Atlassian
from waypost.sources.outside.item import Item, Part, byline, thread
from waypost.sources.outside.service import MAX_PAGES, Query

CLOUD, DATA_CENTER = "cloud", "data-center"

# On Data Center, a personal space's key is its owner's user name.
_SPACE = r"(?:~[\w.@%-]+|[\w%-]+)"
# A blog post's title is unique only on its day.
_DAY = r"[0-9]{4}/[0-9]{2}/[0-9]{2}/"
_TARGET = re.compile(
    rf"(?:(?P<blog>blog/)?(?P<id>[0-9]{{1,19}})|(?P<space>{_SPACE})/(?P<day>{_DAY})?(?P<title>[^/#]+))"
    r"(?P<comments>/comments)?"
)
_PAGE = re.compile(r"/spaces/[^/]+/(?:pages/(?:edit(?:-v2)?/)?|(blog)/(?:\d{4}/\d\d/\d\d/)?)(\d+)|[?&]pageId=(\d+)")
_TINY = re.compile(r"(?:/wiki)?/(?:x/|pages/tinyurl\.action\?urlIdentifier=)([A-Za-z0-9_-]{1,11})/?(?:[?&#]|\Z)")
_TITLED = re.compile(rf"(?:/wiki)?/display/({_SPACE}/(?:{_DAY})?[^/?#]+)/?(?:[?#]|\Z)")
_COMMENT = re.compile(r"(?:focusedCommentId=|#comment-)(\d+)")
_USER = "/rest/api/user/current"
# `version.by` is whoever edited a comment last, so its author comes from `history`.
_SERVER_COMMENT = "body.storage,version,history,ancestors,extensions.inlineProperties,extensions.resolution"


class Confluence(Atlassian):
    title = "Confluence"
    example = "confluence:123456 with the page's id, or paste its URL."
    token_env = ("CONFLUENCE_API_TOKEN", "CONFLUENCE_TOKEN")
    url_env = ("CONFLUENCE_URL",)
    email_env = ("CONFLUENCE_EMAIL", "ATLASSIAN_EMAIL")

    def base_url(self, configured: str) -> str:
        site = super().base_url(configured)
        return site.removesuffix("/wiki") + "/wiki" if self.is_cloud else site

    def locate(self, text: str) -> str | None:
        target, _, part = text.partition("#")
        found = _TARGET.fullmatch(target)
        if found and found["title"]:
            space = quote(unquote(found["space"]), safe="")
            title = quote(unquote_plus(found["title"]), safe="")
            target = f"{space}/{found['day'] or ''}{title}{found['comments'] or ''}"
        return f"{target}#{part}" if found else None

    def from_url(self, url: str) -> str | None:
        path = self.page_path(url)
        if found := _PAGE.search(path):
            target = f"{'blog/' if found[1] else ''}{found[2] or found[3]}"
        elif found := _TINY.match(path):
            digits = base64.b64decode(found[1].ljust(12, "A"), altchars=b"_-")
            target = str(int.from_bytes(digits, "little"))
        elif found := _TITLED.match(path):
            target = found[1]
        elif "/viewpage.action?" in path and {"spaceKey", "title"} <= (query := parse_qs(urlsplit(path).query)).keys():
            target = f"{query['spaceKey'][0]}/{quote(query['title'][0], safe='')}"
        else:
            return None
        comment = _COMMENT.search(path)
        return f"{target}/comments#comment-{comment[1]}" if comment else f"{target}#{urlsplit(url).fragment}"

    def unchanged(self, target: str, known: Item) -> bool:
        """Compares page versions. Comments and titles are fetched again, as the version does not cover them."""
        found = _TARGET.fullmatch(target)
        if not found or found["comments"] or not found["id"]:
            return False
        cloud = known.marks["api"] == CLOUD
        with self._doubting_a_miss(cloud):
            page = self._live(_path(found["id"], cloud, bool(found["blog"])), None if cloud else {"expand": "version"})
        return str(page["version"]["number"]) == known.revision

    def fetch(self, target: str) -> Item:
        order = [DATA_CENTER, CLOUD]
        if self.is_cloud or self.url.endswith("/wiki") or "/api/v2" in self.settings.url:
            order = [CLOUD] if self.is_cloud else [CLOUD, DATA_CENTER]
        with self._doubting_a_miss(self.is_cloud):
            return self.by_either_api({api: partial(self._fetch, target, api) for api in order})

    @contextmanager
    def _doubting_a_miss(self, cloud: bool) -> Iterator[None]:
        """Turns a 404 into a refusal if the token was ignored, as Data Center may do with an expired one."""
        try:
            yield
        except failures.HttpNotFound:
            with suppress(failures.HttpNotFound):
                if self.site.token and not cloud and self.service.json(_USER).get("type") == "anonymous":
                    raise failures.status_error(self.site, 401, self.advice(401)) from None
            raise

    def _fetch(self, target: str, api: str) -> Item:
        from waypost.sources.outside.markup.storage import from_storage

        found, cloud = _TARGET.fullmatch(target), api == CLOUD
        assert found
        number = found["id"] or self._titled(found, cloud)
        path = _path(number, cloud, bool(found["blog"] or found["day"]))
        if found["comments"]:
            parts = tuple(
                Part(f"comment-{each['id']}", title, from_storage(each["body"]["storage"]["value"]))
                for each, title in (self._cloud_comments(path) if cloud else self._server_comments(path))
            )
            return replace(thread(number, parts), marks={"api": api})
        page = self._live(path, {"body-format": "storage"} if cloud else {"expand": "body.storage,version"})
        body, comments = from_storage(page["body"]["storage"]["value"] or ""), f"confluence:{target}/comments"
        facts = ("" if page.get("status", "current") == "current" else page["status"], f"comments: {comments}")
        revision = page["version"]["number"]
        anchors = _anchors(page["title"], body)
        return Item(
            page["id"], revision, page["title"], body, facts, discussion=comments, anchors=anchors, marks={"api": api}
        )

    def _live(self, path: str, query: Query) -> Any:
        page = self.service.json(path, query)
        if page.get("status") in ("trashed", "deleted"):
            raise failures.deleted(self.site)
        return page

    def _titled(self, target: re.Match[str], cloud: bool) -> str:
        space, title = unquote(target["space"]), unquote_plus(target["title"])
        day = (target["day"] or "")[:10].replace("/", "-")
        if cloud:
            spaces = self.service.json("/api/v2/spaces", {"keys": space})["results"]
            path = "/api/v2/blogposts" if day else "/api/v2/pages"
            pages = spaces and self.service.json(path, {"space-id": spaces[0]["id"], "title": title})["results"]
            if len(pages) > 1:
                pages = [each for each in pages if each.get("createdAt", "").startswith(day)]
        else:
            post = {"type": "blogpost", "postingDay": day} if day else {}
            pages = self.service.json("/rest/api/content", {"spaceKey": space, "title": title, **post})["results"]
        if not pages:
            raise failures.status_error(self.site, 404, "")
        return str(int(pages[0]["id"]))

    def _cloud_comments(self, path: str) -> Iterator[tuple[Any, str]]:
        query: Query = {"body-format": "storage", "limit": 250}
        for kind in ("footer-comments", "inline-comments"):
            for comment in self._results(f"{path}/{kind}", query):
                passage = (comment.get("properties") or {}).get("inlineOriginalSelection")
                yield (
                    comment,
                    _cloud_byline(comment, f'on "{passage}"' if passage else "", comment.get("resolutionStatus", "")),
                )
                yield from self._replies(kind, comment, query)

    def _replies(self, kind: str, comment: Any, query: Query, depth: int = 0) -> Iterator[tuple[Any, str]]:
        if depth > MAX_PAGES:
            raise self.service.too_many_pages()
        for reply in self._results(f"/api/v2/{kind}/{int(comment['id'])}/children", query):
            yield reply, _cloud_byline(reply, f"reply to comment-{comment['id']}")
            # A reply that has just been deleted must not make the page's comments seem gone.
            with suppress(failures.HttpNotFound):
                yield from self._replies(kind, reply, query, depth + 1)

    def _server_comments(self, path: str) -> Iterator[tuple[Any, str]]:
        query: Query = {"expand": _SERVER_COMMENT, "depth": "all", "limit": 100}
        for comment in self._results(f"{path}/child/comment", query):
            yield comment, _server_byline(comment)

    def _results(self, path: str, query: Query) -> Iterator[Any]:
        for _ in range(MAX_PAGES):
            page = self.service.json(path, query)
            yield from page["results"]
            following = (page.get("_links") or {}).get("next")
            if not following:
                return
            # The link is relative to the site or to its context path, and knows of no gateway; its query is enough.
            query = {**(query or {}), **dict(parse_qsl(urlsplit(following).query))}
        raise self.service.too_many_pages()


def _path(number: str, cloud: bool, blog: bool) -> str:
    return f"/api/v2/{'blogposts' if blog else 'pages'}/{number}" if cloud else f"/rest/api/content/{number}"


def _cloud_byline(comment: Any, *remarks: str) -> str:
    version = comment.get("version") or {}
    return byline(version.get("authorId"), version.get("createdAt"), *remarks)


def _server_byline(comment: Any) -> str:
    version, history, more = (comment.get(key) or {} for key in ("version", "history", "extensions"))
    author = history.get("createdBy") or version.get("by") or {}
    passage = (more.get("inlineProperties") or {}).get("originalSelection")
    remarks = (f'on "{passage}"', (more.get("resolution") or {}).get("status", "")) if passage else ()
    # A reply is younger than what it answers, so the nearest ancestor has the highest id.
    if above := [int(each["id"]) for each in comment.get("ancestors") or () if each.get("type") == "comment"]:
        remarks = (f"reply to comment-{max(above)}", "")
    return byline(author.get("displayName"), history.get("createdDate") or version.get("when"), *remarks)


def _anchors(title: str, body: str) -> dict[str, str]:
    """Maps anchors to headings. Data Center names them `PageTitle-Heading`, without spaces, and some with `id-`."""
    headings = re.findall(r"(?m)^#+ (.+)", body)
    return {re.sub(r"[ *`]", "", f"{start}{title}-{each}"): each for each in headings for start in ("", "id-")}


SOURCE = Confluence
