"""The part of a rule's file that is the rule, and the files that it imports."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from waypost.access.paths import normalised
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.model.evidence import Passage
from waypost.model.locator import Lines
from waypost.model.markdown import CODE_SPAN, classified, prose_lines, read_front_matter
from waypost.model.own_block import own_blocks
from waypost.model.slicing import sliced
from waypost.model.text import Document

_IMPORT = re.compile(r"(?<![^\s(\[*])@((?:\\ |[^\s`<>()\[\]*])+)")
# Each `@name` costs a stat on every read that the file governs.
MAX_IMPORTS = 200
# A longer file is not just the name of another.
_MAX_POINTER = 260


@cached_by_stat
def rule_text(cache: FileCache, path: str, section: str, drops_comments: bool, summary_only: bool) -> Passage | None:
    """The rule in a file or section; None if the file is not served, or has no words of its own."""
    document = cache.read(path)
    if document is None:
        return None
    whole = Passage(cache.locator(document.path), document.text, "rule", "rule", "P1")
    if section:
        return _section(cache, document, whole, section)
    end = read_front_matter(document.lines).end
    kinds = classified(document.lines, end)
    own = _own_lines(document)
    kept = [number for number, _, kind in kinds if number not in own and not (drops_comments and kind == "comment")]
    runs = [Lines(1, end)] if summary_only and end else _runs(document.lines, kept)
    if not runs:
        return None
    if len(runs) == 1:
        return whole if runs[0] == whole.ranges[0] else sliced(whole, runs[0])
    text = "\n".join(document.span(run.start, run.end) for run in runs)
    return replace(whole, text=text, ranges=tuple(runs), flags=("comments left out",), whole=document.text)


def imported_by(cache: FileCache, document: Document) -> tuple[list[str], bool]:
    """The docs that `@path` names outside code, and whether the file says nothing else."""
    end = read_front_matter(document.lines).end
    lines = [CODE_SPAN.sub("``", line) for _, line in prose_lines(document.lines, end) if "@" in line]
    names = [found[1].replace("\\ ", " ") for line in lines for found in _IMPORT.finditer(line)]
    paths = [
        _doc_named(cache, document.path, name.partition("#")[0].rstrip(".,;:!?\"'")) for name in names[:MAX_IMPORTS]
    ]
    only = bool(paths) and all(paths) and not _IMPORT.sub("", _without_own_block(document)).strip()
    return [path for path in paths if path], only


def pointed_to(cache: FileCache, document: Document) -> str | None:
    """Where a symlink led, before a checkout without symlinks made it a file that holds its target's name."""
    name = document.text.strip()
    return _doc_named(cache, document.path, name) if len(name) < _MAX_POINTER and len(name.split()) == 1 else None


def _without_own_block(document: Document) -> str:
    own = _own_lines(document)
    return "\n".join(line for number, line in enumerate(document.lines, 1) if number not in own)


def _own_lines(document: Document) -> set[int]:
    """The lines that `waypost install` wrote, which the client has loaded or has no use for."""
    return {number for block in own_blocks(document.lines) for number in block}


def _doc_named(cache: FileCache, beside: str, name: str) -> str | None:
    """The doc that `name` means in the file `beside`. Code and config are never rules, and give None."""
    path = normalised(posixpath.join(posixpath.dirname(beside), name.replace("\\", "/")))
    is_prose = path and (cache.classify(path).kind == "doc" or path.endswith((".txt", ".cursorrules")))
    return path if path and is_prose and cache.is_file(path) else None


def _section(cache: FileCache, document: Document, whole: Passage, name: str) -> Passage | None:
    symbol = next((each for each in cache.repo.index.parse(document).symbols if each.name == name), None)
    if symbol is None:
        return None
    own, end = _own_lines(document), symbol.end
    # The block is added at the end of the file, and so of its last section.
    while own and end > symbol.start and (end in own or not document.lines[end - 1].strip()):
        end -= 1
    text, lines = document.span(symbol.start, end), Lines(symbol.start, end)
    return replace(whole, locator=whole.locator.named(name), text=text, version="", ranges=(lines,), whole=whole.text)


def _runs(lines: Sequence[str], numbers: Sequence[int]) -> list[Lines]:
    """Unbroken runs of these line numbers, without the blank lines at their ends."""
    runs = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        worded = [number for _, number in run if lines[number - 1].strip()]
        if worded:
            runs.append(Lines(worded[0], worded[-1]))
    return runs
