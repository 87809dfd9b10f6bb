"""Turns Confluence's storage format, which is XHTML with tags of its own, into Markdown."""

import html
import re

from bs4 import BeautifulSoup, Tag

from waypost.model.text import clip
from waypost.sources.outside.markup.html import to_markdown

_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_PANELS = ("info", "note", "tip", "warning", "panel")
# These only help to find one's way around the page.
_SILENT_MACROS = ("toc", "anchor")
_DROPPED = ("ac:placeholder", "ac:task-id", "ac:task-uuid", "ac:adf-attribute", "ac:adf-fallback")
_RENAMED = {"ac:task-list": "ul", "ac:task": "li", "ac:layout-cell": "div", "ac:rich-text-body": "div"}
_NAMING_ATTRIBUTES = (
    *("ri:content-title", "ri:filename", "ri:value", "ri:space-key"),
    *("ri:username", "ri:account-id", "ri:userkey"),
)
# The parameters that say what a macro with no body shows.
_SUBJECTS = ("", "jqlQuery", "name", "diagramName")
_RAISED = {"sup": "^", "sub": "_"}
_MAX_SPAN = 100
# Characters of a cell that are repeated in the rows below it.
_REPEATED = 200


def from_storage(storage: str) -> str:
    # An HTML parser takes CDATA for a comment that ends at the first `>`, and would lose the code in it.
    soup = BeautifulSoup(_CDATA.sub(lambda found: html.escape(found[1]), storage), "html.parser")
    # Innermost first, so that each tag finds its children converted.
    for tag in reversed(soup.find_all(True)):
        if tag.name in _RENAMED:
            tag.name = _RENAMED[tag.name]
        elif tag.name in ("ac:structured-macro", "ac:macro"):
            _macro(soup, tag)
        elif tag.name == "table":
            _square(soup, tag)
        elif tag.name == "span" and "line-through" in str(tag.get("style", "")):
            tag.name = "del"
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
        # Words such as "here" do not say where the link leads.
        words = dict.fromkeys(filter(None, (tag.get_text().strip(), _resource(tag))))
        return f"@{_resource(tag)}" if tag.find("ri:user") else f"[{': '.join(words)}]"
    if tag.name in _RAISED and tag.get_text().strip():
        return _RAISED[tag.name] + tag.get_text()
    if tag.name == "time" and tag.get("datetime"):
        return str(tag["datetime"])
    return None


def _resource(tag: Tag) -> str:
    names = (str(each[key]) for each in tag.find_all(True) for key in _NAMING_ATTRIBUTES if each.has_attr(key))
    return next(names, str(tag.get("ac:anchor", "")))


def _square(soup: BeautifulSoup, table: Tag) -> None:
    """Keeps each cell in its column: a bar in its text is escaped, and one that spans rows is repeated in each."""
    for text in table.find_all(string=re.compile(r"\|")):
        # Of the same type, so that a comment stays one.
        text.replace_with(type(text)(re.sub(r"(?<!\\)\|", r"\\|", str(text))))
    carried: dict[tuple[int, int], Tag] = {}
    for number, row in enumerate(each for each in table.find_all("tr") if each.find_parent("table") is table):
        column = 0
        waiting = [each.extract() for each in row.find_all(("td", "th"), recursive=False)][::-1]
        while waiting or (number, column) in carried:
            cell = carried.pop((number, column), None) or waiting.pop()
            down, across = _span(cell, "rowspan"), _span(cell, "colspan")
            if down > 1:
                words = clip(cell.get_text(" "), _REPEATED)
                below = soup.new_tag("td", rowspan=str(down - 1), colspan=str(across), string=words)
                carried[number + 1, column] = below
            row.append(cell)
            column += across


def _span(cell: Tag, key: str) -> int:
    value = str(cell.get(key, ""))
    return max(1, min(int(value[:9]), _MAX_SPAN)) if value.isdecimal() else 1


def _macro(soup: BeautifulSoup, tag: Tag) -> None:
    name = str(tag.get("ac:name", ""))
    given = [each.extract() for each in tag.find_all(("ac:parameter", "ac:default-parameter"), recursive=False)]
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
        about = " ".join(filter(None, (name, *map(parameters.get, _SUBJECTS))))
        tag.replace_with("" if name in _SILENT_MACROS else f"[macro: {about}]")
