"""Prints the hits of an impact search under their headings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from waypost.model.locator import printed, qualified, unqualified
from waypost.search.findings import Hit
from waypost.search.hits import symbol_label

Shape = Literal["symbols", "lines", "places", "files"]
"""How a hit is printed: as a changed symbol, a line with its text, a line's number, or a file with its note."""


@dataclass(frozen=True, kw_only=True)
class ImpactHit(Hit):
    heading: str
    shape: Shape
    file_path: str
    """Its locator may name the file in a commit, and so have no path."""
    remark: str = ""
    """What the reply says of it beyond its heading."""

    @property
    def path(self) -> str:
        return self.file_path


def in_full(hits: Sequence[Hit]) -> str:
    return "\n".join(_rows(hits, lean=False))


def lean(hits: Sequence[Hit]) -> str:
    """With the text of only those lines that the diff left behind."""
    return "\n".join(_rows(hits, lean=True))


def _rows(hits: Sequence[Hit], *, lean: bool) -> Iterator[str]:
    for heading, section in groupby((hit for hit in hits if isinstance(hit, ImpactHit)), key=lambda hit: hit.heading):
        yield f"{heading}:"
        for path, run in groupby(section, key=lambda hit: hit.path):
            repo, inside = unqualified(path)
            file, group = qualified(repo, printed(inside)), list(run)
            if group[0].shape == "symbols":
                yield from _symbols(file, group, lean=lean)
            elif group[0].shape == "files":
                yield f"{file}: {group[0].remark}"
            elif group[0].shape == "lines" and (group[0].remark or not lean):
                yield file
                yield from (_line(hit) for hit in group)
            else:
                runs = groupby(group, key=symbol_label)
                cells = (f"{label} {','.join(str(hit.start_line) for hit in each)}".lstrip() for label, each in runs)
                yield " ".join((file, *cells))


def _line(hit: ImpactHit) -> str:
    label = f" {symbol_label(hit)}" if hit.symbol else ""
    return f"{label} {hit.start_line}: {hit.snippet[0][1]}" + (f"  [{hit.remark}]" if hit.remark else "")


def _symbols(file: str, hits: Sequence[ImpactHit], *, lean: bool) -> Iterator[str]:
    """One row for the file and its symbols, and one more for each new signature."""
    cells = (" ".join(filter(None, (symbol_label(hit), hit.remark and f"({hit.remark})"))) for hit in hits)
    yield " ".join((file, *filter(None, cells)))
    yield from (f" {text}" for hit in hits if not lean for _, text in hit.snippet)
