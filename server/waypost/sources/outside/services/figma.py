"""Figma's files, nodes and comments."""

import re
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from waypost.model.errors import NotFound
from waypost.sources.outside.failures import HttpNotFound, Refused
from waypost.sources.outside.item import Item, Part, byline, thread
from waypost.sources.outside.markup.design import from_node
from waypost.sources.outside.site import path_below
from waypost.sources.outside.source import Source

_LOCATOR = re.compile(r"([A-Za-z0-9]{1,128})(?:/(comments|I?\d+[:-]\d+(?:;\d+[:-]\d+)*))?(?:#(.*))?", re.A)
_PAGE = re.compile(r"/(?:design|file|proto|board|slides)/([A-Za-z0-9]+)(?:/branch/([A-Za-z0-9]+))?")
# Pages and the frames on them: a whole file can be hundreds of megabytes.
_FILE_DEPTH = 2
# Figma rations the reading of content far more tightly than that of a file's metadata or comments.
_CONTENT = "content"


class Figma(Source):
    title = "Figma"
    example = "figma:FILE_KEY/1-2 with the node-id from its URL, or paste the URL."
    default_url = "https://api.figma.com"
    token_env = ("FIGMA_TOKEN", "FIGMA_API_KEY")
    # It loads a whole file before it answers, and a request that is dropped still spends a rationed read.
    slowness = 8

    _touched = ""
    """When the file was last touched, as the check before this fetch was told."""

    def base_url(self, configured: str) -> str:
        return configured.removesuffix("/v1")

    def locate(self, text: str) -> str | None:
        found = _LOCATOR.fullmatch(text)
        if not found:
            return None
        return found[1] + (f"/{found[2].replace(':', '-')}" if found[2] else "") + f"#{found[3] or ''}"

    def from_url(self, url: str) -> str | None:
        found = _PAGE.match(path_below(url, "https://www.figma.com", "https://figma.com") or "")
        if not found:
            return None
        return "/".join((found[2] or found[1], *parse_qs(urlsplit(url).query).get("node-id", [])[:1]))

    def credential(self, token: str) -> dict[str, str]:
        # OAuth's tokens begin so.
        return super().credential(token) if token.startswith("figu_") else {"X-Figma-Token": token}

    def advice(self, status: int) -> str:
        too_large = "The node may be too large: name a smaller frame."
        return {
            400: too_large,
            403: "It needs the scopes file_content:read, file_metadata:read and file_comments:read.",
            429: "A View seat or a Starter plan allows only a few reads a month.",
            500: too_large,
        }.get(status, "")

    def unchanged(self, target: str, known: Item) -> bool:
        key, _, node = target.partition("/")
        # A token may lack the scope for metadata, and still read the file.
        with suppress(HttpNotFound, Refused):
            if node != "comments":
                file = self.service.json(f"/v1/files/{key}/meta")["file"]
                self._touched = file["last_touched_at"]
                if file.get("version"):
                    return bool(file["version"] == known.revision)
                return bool(self._touched == known.marks["touched"])
        return False

    def fetch(self, target: str) -> Item:
        key, _, node = target.partition("/")
        if node == "comments":
            return self._comments(key)
        comments = f"figma:{key}/comments"
        if node:
            node_id = node.replace("-", ":")
            file = self.service.json(f"/v1/files/{key}/nodes", {"ids": node_id}, quota=_CONTENT)
            if not (entry := file["nodes"].get(node_id)):
                raise NotFound("The file has no such node. Read figma:FILE_KEY for its frames.")
            title, body = entry["document"]["name"], from_node(entry["document"], entry.get("styles") or {})
            facts = (f"in {file['name']}", f"comments: {comments}")
        else:
            file = self.service.json(f"/v1/files/{key}", {"depth": _FILE_DEPTH}, quota=_CONTENT)
            title, body = file["name"], from_node(file["document"], file.get("styles") or {})
            facts = (f"read a frame as figma:{key}/ID", f"comments: {comments}")
        marks = {"touched": self._touched or file["lastModified"]}
        return Item(target, file["version"], title, body, facts, discussion=comments, kind="design", marks=marks)

    def _comments(self, key: str) -> Item:
        comments = self.service.json(f"/v1/files/{key}/comments", {"as_md": "true"})["comments"]
        parts = []
        for each in sorted(comments, key=lambda each: each["created_at"]):
            node = (each.get("client_meta") or {}).get("node_id", "").replace(":", "-")
            place = f"reply to comment-{each['parent_id']}" if each.get("parent_id") else node and f"on {node}"
            title = byline(
                each["user"]["handle"], each["created_at"], place, "resolved" if each.get("resolved_at") else ""
            )
            parts.append(Part(f"comment-{each['id']}", title, each["message"]))
        return thread(key, tuple(parts))


SOURCE = Figma
