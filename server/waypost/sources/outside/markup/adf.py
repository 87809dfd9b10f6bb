"""Turns Atlassian's document format into Markdown."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from waypost.sources.outside.markup.markdown import code_block, list_item, quoted, table

_WRAPS = {"code": "`", "strong": "**", "em": "*", "strike": "~~"}
# Past any real table; a larger number would only fill the memory.
_MAX_SPAN = 50
_INLINE = frozenset(
    {"text", "hardBreak", "mention", "emoji", "status", "date", "placeholder"}
    | {"inlineCard", "mediaInline", "inlineExtension"}
)


def from_adf(node: Any) -> str:
    """Converts a node to Markdown. One of an unknown type gives its children, or else its type's name."""
    kind = node.get("type")
    if render := _NODES.get(kind):
        return render(node, node.get("attrs") or {})
    return _content(node) if "content" in node or kind == "doc" else f"[{kind}]"


def _content(node: Any, between: str = "\n\n") -> str:
    children = node.get("content") or ()
    inline = node["type"] in ("paragraph", "heading") or any(each.get("type") in _INLINE for each in children)
    return ("" if inline else between).join(filter(None, map(from_adf, children)))


def _text(node: Any, _: Any) -> str:
    text = str(node.get("text", ""))
    core = text.strip()
    marks = {each["type"]: each.get("attrs") or {} for each in node.get("marks") or ()} if core else {}
    marked = core
    for mark, wrap in _WRAPS.items():
        marked = f"{wrap}{marked}{wrap}" if mark in marks else marked
    if (href := marks.get("link", {}).get("href")) and href != core:
        marked = f"[{marked}]({href})"
    return text.replace(core, marked, 1)


def _list(node: Any, attrs: Any) -> str:
    rows = []
    for number, child in enumerate(node.get("content") or (), int(attrs.get("order", 1))):
        if child["type"] == node["type"]:
            rows.append(list_item(" ", from_adf(child)))  # Tasks nest beside their parent, not within it.
            continue
        state = (child.get("attrs") or {}).get("state", "")
        box = {"TODO": "[ ] ", "DONE": "[x] "}.get(state, "Decision: " if node["type"] == "decisionList" else "")
        rows.append(list_item(f"{number}." if node["type"] == "orderedList" else "-", box + _content(child, "\n")))
    return "\n".join(rows)


def _table(node: Any, _: Any) -> str:
    """Converts a table. A merged cell is repeated down its rows, so that each row can be read alone."""
    rows: list[list[str]] = []
    carried: dict[tuple[int, int], str] = {}
    for number, row in enumerate(node.get("content") or ()):
        cells: list[str] = []
        for cell in (*(row.get("content") or ()), None):
            while (number, len(cells)) in carried:
                cells.append(carried.pop((number, len(cells))))
            if cell:
                down, across = (
                    min(int((cell.get("attrs") or {}).get(key, 1)), _MAX_SPAN) for key in ("rowspan", "colspan")
                )
                for text in (_content(cell, "\n"), *[""] * (across - 1)):
                    carried |= {(number + below, len(cells)): text for below in range(1, down)}
                    cells.append(text)
        rows.append(cells)
    return table(rows)


def _date(_: Any, attrs: Any) -> str:
    try:
        return str((datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(attrs["timestamp"]))).date())
    except (ValueError, OverflowError):
        return str(attrs["timestamp"])


def _card(_: Any, attrs: Any) -> str:
    return str(attrs.get("url") or (attrs.get("data") or {}).get("url") or "[link]")


def _media(_: Any, attrs: Any) -> str:
    return f"[attachment: {attrs['alt']}]" if attrs.get("alt") else str(attrs.get("url") or "[attachment]")


def _macro(node: Any, attrs: Any) -> str:
    return _content(node) or f"[macro: {attrs.get('extensionKey', 'unknown')}]"


def _expand(node: Any, attrs: Any) -> str:
    return (f"**{attrs['title']}**\n\n" if attrs.get("title") else "") + _content(node)


_NODES: dict[str, Callable[[Any, Any], str]] = {
    "text": _text,
    "paragraph": lambda node, _: _content(node),
    "heading": lambda node, attrs: f"{'#' * min(int(attrs.get('level', 1)), 6)} {' '.join(_content(node).split())}",
    "hardBreak": lambda *_: "\n",
    "rule": lambda *_: "---",
    "placeholder": lambda *_: "",
    "codeBlock": lambda node, attrs: code_block(_content(node), attrs.get("language") or ""),
    "blockquote": lambda node, _: quoted(_content(node)),
    "panel": lambda node, attrs: quoted(f"[{attrs.get('panelType', 'note')}]\n{_content(node)}"),
    "mention": lambda _, attrs: "@" + (attrs.get("text") or attrs.get("id", "")).removeprefix("@"),
    "emoji": lambda _, attrs: attrs.get("text") or attrs.get("shortName", ""),
    "status": lambda _, attrs: f"[{attrs.get('text', '')}]",
    "date": _date,
    "table": _table,
    **dict.fromkeys(("bulletList", "orderedList", "taskList", "decisionList"), _list),
    **dict.fromkeys(("inlineCard", "blockCard", "embedCard"), _card),
    **dict.fromkeys(("media", "mediaInline"), _media),
    **dict.fromkeys(("extension", "inlineExtension", "bodiedExtension"), _macro),
    **dict.fromkeys(("expand", "nestedExpand"), _expand),
}
