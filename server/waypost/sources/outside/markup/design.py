"""Turns a Figma node tree into an outline of what a developer builds from: words, sizes, layout and colours."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

# The strokes of an icon say nothing in words.
_DRAWINGS = {"VECTOR", "BOOLEAN_OPERATION", "STAR", "LINE", "REGULAR_POLYGON"}
_CONTAINERS = {"DOCUMENT", "CANVAS", "SECTION"}
_DIRECTIONS = {"HORIZONTAL": "row", "VERTICAL": "column", "GRID": "grid"}


def from_node(node: Any, styles: Mapping[str, Any]) -> str:
    """Outlines a design, with a section for each child that has children. Without positions, a move is no change."""
    lines = [] if node["type"] == "DOCUMENT" else [_described(node, styles)]
    # Leaves come first, so that none falls into the section before it.
    for child in sorted(_shown(node), key=_is_section):
        if _is_section(child):
            lines += [f"## {' '.join(child['name'].split())}", _described(child, styles, named=False)]
            lines += [row for each in _shown(child) for row in _rows(each, styles, 0)]
        else:
            lines += _rows(child, styles, 0)
    return "\n".join(lines)


def _is_section(node: Any) -> bool:
    return node["type"] in _CONTAINERS or (node["type"] != "INSTANCE" and bool(_shown(node)))


def _shown(node: Any) -> list[Any]:
    children = [each for each in node.get("children") or () if each.get("visible", True)]
    return [] if all(each["type"] in _DRAWINGS for each in children) else children


def _rows(node: Any, styles: Mapping[str, Any], depth: int) -> Iterator[str]:
    yield f"{'  ' * depth}- {_described(node, styles)}"
    for child in _shown(node):
        yield from _rows(child, styles, depth + 1)


def _described(node: Any, styles: Mapping[str, Any], *, named: bool = True) -> str:
    words = node.get("characters", node["name"])
    label = json.dumps(words, ensure_ascii=False) if named else ""
    # Only what can be read alone needs its id.
    node_id = node["id"].replace(":", "-") if "children" in node or node["type"] == "FRAME" else ""
    opening = " ".join(filter(None, (node["type"].lower(), node_id, label)))
    return ", ".join((opening, *filter(None, (*_geometry(node), *_look(node, styles), *_behaviour(node)))))


def _geometry(node: Any) -> Iterator[str]:
    if (box := node.get("absoluteBoundingBox")) and node["type"] != "TEXT":
        yield f"{_number(box['width'])}x{_number(box['height'])}"
    yield _DIRECTIONS.get(node.get("layoutMode", ""), "")
    padding = [node.get(f"padding{side}", 0) for side in ("Top", "Right", "Bottom", "Left")]
    if any(padding):
        yield "padding " + " ".join(map(_number, padding[:1] if len(set(padding)) == 1 else padding))
    for label, key in (("gap", "itemSpacing"), ("radius", "cornerRadius")):
        yield f"{label} {_number(node[key])}" if node.get(key) else ""
    for label, key in (("justify", "primaryAxisAlignItems"), ("align", "counterAxisAlignItems")):
        yield f"{label} {node[key].lower()}" if node.get(key, "MIN") != "MIN" else ""


def _look(node: Any, styles: Mapping[str, Any]) -> Iterator[str]:
    if font := node.get("style"):
        yield f"{font.get('fontFamily', '')} {_number(font.get('fontSize', 0))}/{_number(font.get('fontWeight', 400))}"
    for label in ("fill", "stroke"):
        paints = [_paint(each) for each in node.get(f"{label}s") or () if each.get("visible", True)]
        yield f"{label} {' '.join(paints)}" if paints else ""
    names = dict.fromkeys(styles[each]["name"] for each in (node.get("styles") or {}).values() if each in styles)
    yield from (f"style {' '.join(name.split())}" for name in names)
    yield from (each["type"].lower() for each in node.get("effects") or () if each.get("visible", True))


def _behaviour(node: Any) -> Iterator[str]:
    for name, setting in (node.get("componentProperties") or {}).items():
        yield " ".join(f"{name.partition('#')[0]}={setting['value']}".split())
    if node.get("transitionNodeID"):
        yield f"leads to {node['transitionNodeID'].replace(':', '-')}"
    for annotation in node.get("annotations") or ():
        yield f"note {json.dumps(annotation['label'], ensure_ascii=False)}" if annotation.get("label") else ""


def _paint(paint: Any) -> str:
    if paint["type"] != "SOLID":
        return str(paint["type"].lower())
    colour = paint["color"]
    alpha = colour.get("a", 1) * paint.get("opacity", 1)
    channels = (colour["r"], colour["g"], colour["b"], *([alpha] if alpha < 1 else []))
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)


def _number(value: float) -> str:
    return f"{round(value, 1):g}"
