"""Turns Confluence's storage format, which is XHTML with tags of its own, into Markdown."""

import html
import re

from bs4 import BeautifulSoup, Tag

from waypost.sources.outside.markup.html import to_markdown

_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_PANELS = ("info", "note", "tip", "warning", "panel")
# These only help to find one's way around the page.
_SILENT_MACROS = ("toc", "anchor")
_DROPPED = ("ac:placeholder", "ac:task-id", "ac:task-uuid", "ac:adf-attribute", "ac:adf-fallback")
_RENAMED = {"ac:task-list": "ul", "ac:task": "li", "ac:layout-cell": "div", "ac:rich-text-body": "div"}
_NAMING_ATTRIBUTES = ("ri:content-title", "ri:filename", "ri:value", "ri:username", "ri:account-id", "ri:userkey")


def from_storage(storage: str) -> str:
    # An HTML parser takes CDATA for a comment that ends at the first `>`, and would lose the code in it.
    soup = BeautifulSoup(_CDATA.sub(lambda found: html.escape(found[1]), storage), "html.parser")
    # Innermost first, so that each tag finds its children converted.
    for tag in reversed(soup.find_all(True)):
        if tag.name in _RENAMED:
            tag.name = _RENAMED[tag.name]
        elif tag.name == "ac:structured-macro":
            _macro(soup, tag)
        elif (text := _as_text(tag)) is not None:
            tag.replace_with(text)
    return to_markdown(soup)


def _as_text(tag: Tag) -> str | None:
    if tag.name in _DROPPED:
        return ""
    if tag.name == "ac:task-status":
        return "[x] " if tag.get_text().strip() == "complete" else "[ ] "
    if tag.name == "ac:emoticon":
        return str(tag.get("ac:emoji-fallback") or f":{tag.get('ac:name')}:")
    if tag.name == "ac:image":
        return f"[image: {tag.get('ac:alt') or _resource(tag)}]"
    if tag.name == "ac:link":
        return f"@{_resource(tag)}" if tag.find("ri:user") else f"[{tag.get_text().strip() or _resource(tag)}]"
    if tag.name == "time" and tag.get("datetime"):
        return str(tag["datetime"])
    return None


def _resource(tag: Tag) -> str:
    names = (str(each[key]) for each in tag.find_all(True) for key in _NAMING_ATTRIBUTES if each.has_attr(key))
    return next(names, str(tag.get("ac:anchor", "")))


def _macro(soup: BeautifulSoup, tag: Tag) -> None:
    name = str(tag.get("ac:name", ""))
    given = [each.extract() for each in tag.find_all("ac:parameter", recursive=False)]
    parameters = {str(each.get("ac:name", "")): each.get_text().strip() or _resource(each) for each in given}
    title = parameters.get("title", "")
    if code := tag.find("ac:plain-text-body", recursive=False):
        code.name, code["class"] = "pre", f"language-{parameters.get('language', '')}"
    if tag.get_text().strip():
        tag.name = "blockquote" if name in _PANELS else "div"
        if label := " ".join(filter(None, (f"[{name}]" if name in _PANELS else "", title))):
            tag.insert(0, soup.new_tag("p", string=label))
    elif name == "status":
        tag.replace_with(f"[{title}]")
    elif name == "jira" and "key" in parameters:
        tag.replace_with(f"jira:{parameters['key']}")
    else:
        about = " ".join(filter(None, (name, parameters.get(""))))
        tag.replace_with("" if name in _SILENT_MACROS else f"[macro: {about}]")
