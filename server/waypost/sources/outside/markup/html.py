"""Turns HTML into Markdown, keeping what a reader of the page would read."""

import re
import warnings
from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_NO_TEXT = {"head", "title", "script", "style", "template", "noscript", "svg", "canvas", "iframe", "dialog"}
_CONTROLS = {"nav", "button", "select", "input", "textarea"}
_CHROME_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary"}
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]+)")


@dataclass(frozen=True)
class HtmlPage:
    title: str
    """Empty where the text opens with a heading of its own."""
    markdown: str
    anchors: dict[str, str]
    asks_password: bool


def read_page(content: bytes, charset: str | None, url: str) -> HtmlPage:
    soup = BeautifulSoup(content, "html.parser", from_encoding=charset)
    title = soup.title.get_text() if soup.title else ""
    asks_password = soup.select_one("input[type=password i]") is not None
    articles = soup.find_all("article")
    main = soup.select_one("main:not([hidden]), [role=main]") or (articles[0] if len(articles) == 1 else None)
    root = main or soup.body or soup
    for tag in root.find_all(True):
        if _is_noise(tag, whole_page=main is None):
            tag.extract()
    for link in root.find_all("a", href=True):
        _tidy_link(link, url)
    markdown = to_markdown(root)
    return HtmlPage("" if markdown.startswith("# ") else title, markdown, _anchors(root), asks_password)


def to_markdown(root: Tag) -> str:
    for image in root.find_all("img"):
        image.replace_with(f"[image: {image['alt']}]" if image.get("alt") else "")
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        code_language_callback=_language,
    )
    try:
        markdown = converter.convert_soup(root)
    except RecursionError:
        # Tags that are never closed nest ever deeper.
        markdown = root.get_text("\n", strip=True)
    return "\n".join(line.rstrip() for line in markdown.replace("\xa0", " ").strip().split("\n"))


def _is_noise(tag: Tag, *, whole_page: bool) -> bool:
    if tag.name in _NO_TEXT or tag.name in _CONTROLS or tag.get("role") in _CHROME_ROLES:
        # An accordion's heading is often a button.
        return not (tag.name == "button" and tag.find_parent(_HEADINGS))
    if whole_page and tag.name in ("header", "footer", "aside") and not tag.find_parent(["article", "section"]):
        return not tag.find("h1")
    hidden = tag.get("hidden") not in (None, "until-found") or _UNSEEN.search(str(tag.get("style", "")))
    # A reader opens tabs with a click.
    return bool(hidden) and tag.get("role") != "tabpanel"


def _tidy_link(link: Tag, url: str) -> None:
    href = str(link["href"]).strip()
    if href.startswith("#") and not any(char.isalnum() for char in link.get_text()):
        link.clear()  # The ¶ or # beside a heading.
    try:
        target = urljoin(url, href)
    except ValueError:
        target = ""
    # A link within the page, or around a name in code, costs more than it tells.
    if target.startswith(("http", "mailto:")) and target.partition("#")[0] != url and not link.find("code"):
        link.attrs = {key: link[key] for key in ("id", "name") if link.has_attr(key)} | {"href": target}
    else:
        del link["href"]


def _anchors(root: Tag) -> dict[str, str]:
    """Maps each id to the heading that it stands on or just before, or else to the one that it stands under."""
    anchors: dict[str, str] = {}
    waiting: list[str] = []
    title = ""
    for element in root.descendants:
        if isinstance(element, Tag):
            waiting += [str(element[key]) for key in ("id", "name") if element.has_attr(key)]
            title = " ".join(element.get_text().split()) if element.name in _HEADINGS else title
        elif str(element).strip():
            anchors |= dict.fromkeys(waiting, title)
            waiting = []
    return anchors


def _language(block: Tag) -> str:
    around = (block.find("code"), block, block.parent, block.parent.parent if block.parent else None)
    found = _LANGUAGE.search(" ".join(str(tag.get("class", "")) for tag in around if tag))
    return found[1] if found and found[1] != "default" else ""
