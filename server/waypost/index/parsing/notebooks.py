"""Parses a notebook's text into its cells, and the Python definitions and calls in them."""

from dataclasses import replace

from waypost.index.parsing.code import parse_code
from waypost.index.parsing.definitions import SIGNATURE_LENGTH
from waypost.index.parsing.languages import languages
from waypost.model.notebook import Cell, cells_of
from waypost.model.symbols import Parse, Symbol
from waypost.model.text import clip, split_lines


def parse_notebook(text: str) -> Parse:
    lines = split_lines(text)
    cells = cells_of(lines)
    if not cells:
        return Parse(problem="this is not a valid notebook" if text.strip() else "")
    code = parse_code(languages()["python"], _code_only(cells, lines))
    symbols: list[Symbol] = []
    inner = list(enumerate(code.symbols))[::-1]
    moved: dict[int, int] = {}
    for cell in cells:
        title = next(filter(None, map(str.strip, lines[cell.start : cell.source_end])), "")
        signature = clip(f"{cell.type}: {title}", SIGNATURE_LENGTH // 3)
        holder = len(symbols)
        symbols.append(Symbol(f"cell-{cell.number}", "cell", cell.start, cell.end, cell.start, -1, signature))
        while inner and inner[-1][1].start <= cell.end:
            position, symbol = inner.pop()
            if symbol.kind != "variable" and symbol.end <= cell.end:
                moved[position] = len(symbols)
                symbols.append(symbol._replace(parent=moved.get(symbol.parent, holder)))
    return replace(code, language="notebook", symbols=symbols, problem="")


def _code_only(cells: list[Cell], lines: list[str]) -> str:
    """The code cells at their own lines, without magics and shell escapes."""
    code = [""] * len(lines)
    for cell in cells:
        source = lines[cell.start : cell.source_end]
        if cell.type == "code" and source and not source[0].startswith(("%%bash", "%%sh", "%%sql", "%%html")):
            code[cell.start : cell.source_end] = ["" if line.lstrip()[:1] in "%!" else line for line in source]
    return "\n".join(code)
