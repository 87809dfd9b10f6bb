"""Turns one file into what the store keeps of it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from waypost.access.loading import load_document
from waypost.index.files.entry import UNREADABLE, Entry, FileRecord, skip_reason
from waypost.index.generated import has_banner, has_source_map, is_encoded, is_minified, without_base64
from waypost.index.parsing import language_of, parse_text, parser_key
from waypost.index.store.packing import pack_parse
from waypost.index.store.tables import Content
from waypost.model.errors import WaypostError
from waypost.model.file_class import Overrules, Role, classify
from waypost.model.stamps import MISSING, is_racy, stamp_of
from waypost.model.symbols import Parse
from waypost.model.text import Document

# A syntax tree takes up to a hundred times its text. The largest files that people maintain have about 3 MB.
MAX_PARSED_CHARACTERS = 4_000_000
DEFERRED = "its keys are found when it is read"
"""The `Parse.problem` that is stored for data that a tool wrote, and for large fixtures."""
# JSON and YAML among the tests are mostly recordings from this many characters on.
LARGE_FIXTURE = 4000
# Nobody writes one of this size by hand, so it counts as generated.
RECORDED_FIXTURE = 500_000
_DATA_FORMATS = ("json", "yaml")


class Analysis(NamedTuple):
    """One file, read and parsed, on its way to the store."""

    path: str
    record: FileRecord
    """With no blob yet."""
    key: str = ""
    """Of its content; empty for a file with no text."""
    content: Content | None = None
    """None where the store already has it."""


def content_key(document: Document, overrules: Overrules) -> str:
    # A minified text has postings only where the team says that people wrote it.
    ranked = " ranked" if overrules.generated is False else ""
    fixture = " fixture" if _is_large_fixture(document, overrules) else ""
    return f"{document.version} {parser_key(document.path, overrules.language)}{ranked}{fixture}"


def _is_large_fixture(document: Document, overrules: Overrules) -> bool:
    path = document.path
    is_data = len(document.text) >= LARGE_FIXTURE and language_of(path, overrules.language) in _DATA_FORMATS
    return is_data and Role.TEST in classify(path, overrules).role


def load(root: Path, path: str, overrules: Overrules, known: str | None = None) -> tuple[FileRecord, Document | None]:
    """Returns a file's record and its document. The stamp is taken first, so a write during the read shows later."""
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return FileRecord(Entry(0, skipped=UNREADABLE, overrules=overrules), MISSING, racy=True), None
    racy = is_racy(status)
    try:
        document = load_document(root, path, known, binary=overrules.binary)
    except WaypostError as error:
        entry = Entry(status.st_size, skipped=skip_reason(error), overrules=overrules)
        # What made it unreadable may pass without the stamp changing.
        return FileRecord(entry, stamp_of(status), racy or entry.skipped == UNREADABLE), None
    entry = Entry(status.st_size, document.version, masked=document.is_masked, overrules=overrules)
    return FileRecord(entry, stamp_of(status), racy), document


def examine(root: Path, path: str, overrules: Overrules, stored: Callable[[str], bool], given_up: str = "") -> Analysis:
    """Reads a file, and parses it unless its content is `stored`.

    `given_up` says why an earlier attempt to parse the file failed; it is then indexed as lines.
    """
    record, document = load(root, path, overrules)
    if document is None:
        return Analysis(path, record)
    key = content_key(document, overrules)
    return Analysis(path, record, key, None if stored(key) else _content(document, overrules, given_up))


def parse_within_limits(path: str, text: str, language: str = "") -> Parse:
    if len(text) > MAX_PARSED_CHARACTERS:
        return lines_only(path, f"files over {MAX_PARSED_CHARACTERS:,} characters are not parsed", language)
    return parse_text(path, text, language)


def lines_only(path: str, reason: str, language: str = "") -> Parse:
    return Parse(problem=reason if language_of(path, language) else "")


def _content(document: Document, overrules: Overrules, given_up: str) -> Content:
    from waypost.index.postings.extract import extract
    from waypost.index.store.filters import name_signature, text_signature

    path, text, language = document.path, document.text, overrules.language
    guessing, bulk = overrules.generated is not False, len(text) > MAX_PARSED_CHARACTERS
    name = language_of(path, language)
    if guessing and not bulk and name in _DATA_FORMATS and (is_encoded(text) or is_minified(text)):
        parse, bulk = Parse(name, problem=DEFERRED), True
    elif not bulk and _is_large_fixture(document, overrules):
        parse, bulk = Parse(name, problem=DEFERRED), guessing and len(text) >= RECORDED_FIXTURE
    else:
        parse = lines_only(path, given_up, language) if given_up else parse_within_limits(path, text, language)
        bulk = bulk or (guessing and is_minified(text, parse.symbols))
    return Content(
        generated=bulk or has_banner(text) or has_source_map(text),
        unparsed="" if parse.language else parse.problem,
        parses=pack_parse(parse),
        trigrams=text_signature(text),
        defined=name_signature(symbol.leaf for symbol in parse.symbols),
        called=name_signature(call.name for call in parse.calls),
        postings=None if bulk else extract(without_base64(text) if name in _DATA_FORMATS else text, parse),
    )
