"""A Jupyter notebook as plain text, and the way back from that text to its cells."""

import json
import re
from typing import Any, NamedTuple

from waypost.model.text import clip, encodable, plural, split_lines

# The count of source lines is what tells a marker from a cell's line that imitates one.
_MARKER = re.compile(r"# %% cell ([0-9]{1,9}) \[([a-z]+)\] ([0-9]{1,9}) lines?\Z")
_OUTPUT = "# [output: "
_CELL_TYPES = ("code", "markdown", "raw", "heading")
# Room for a few media types or the name of an exception.
_PLACEHOLDER_LENGTH = 80
# Colab and others paste a picture into a Markdown cell's source.
_PASTED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")


class Cell(NamedTuple):
    number: int
    type: str
    start: int
    """The marker's line; the source follows it."""
    source_end: int
    end: int
    """The placeholder's line, if the cell has outputs."""


def readable(raw: str) -> str | None:
    """Each cell's marker, source and a placeholder for its outputs. None for text that is no notebook."""
    try:
        notebook = json.loads(raw)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        if not isinstance(cells, list):
            return None
        text = "\n".join(_cell_text(number, cell) for number, cell in enumerate(cells, 1))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return encodable(text)


def cells_of(lines: list[str]) -> list[Cell]:
    """The cells in the lines of what `readable` returned."""
    cells: list[Cell] = []
    at = 0
    while at < len(lines) and (marker := _MARKER.match(lines[at])) and int(marker[1]) == len(cells) + 1:
        source_end = min(at + 1 + int(marker[3]), len(lines))
        end = source_end + (source_end < len(lines) and lines[source_end].startswith(_OUTPUT))
        cells.append(Cell(len(cells) + 1, marker[2], at + 1, source_end, end))
        at = end + 1
    return cells


def _cell_text(number: int, cell: dict[str, Any]) -> str:
    # Version 3 of the format calls a code cell's source its input.
    source = "".join(cell.get("source") or cell.get("input") or "")
    if cell["cell_type"] == "markdown":
        source = _PASTED.sub("…", source)
    lines = split_lines(source.replace("\r\n", "\n").replace("\r", "\n"))
    kind = cell["cell_type"] if cell["cell_type"] in _CELL_TYPES else "raw"
    lines.insert(0, f"# %% cell {number} [{kind}] {plural(len(lines), 'line')}")
    if outputs := cell.get("outputs"):
        forms = ", ".join(dict.fromkeys(form for output in outputs for form in _forms(output)))
        lines.append(f"{_OUTPUT}{clip(' '.join(forms.split()), _PLACEHOLDER_LENGTH)}]")
    return "".join(f"{line}\n" for line in lines)


def _forms(output: dict[str, Any]) -> list[str]:
    if "ename" in output:
        return [f"error {output['ename']}"]
    return list(output.get("data") or [str(output.get("name") or output.get("output_type"))])
