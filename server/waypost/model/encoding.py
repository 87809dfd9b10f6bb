"""Turns the bytes of a file, however it was saved, into text with LF line ends."""

import re

from waypost.model.errors import Invalid

# As much as git looks at to call a file binary.
SNIFF_BYTES = 8000
# Source may hold a NUL in a string now and then. Binary formats have them far closer together.
_BYTES_PER_STRAY_NUL = 100
# chardet is this sure only of a byte order mark, a declared encoding or damaged UTF-8.
_CERTAIN = 0.8
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_DECLARATION = re.compile(rb"[^\n]*(?:coding|charset)[^\n]*", re.IGNORECASE)
# As far as a browser looks for a declared encoding.
_DECLARATION_BYTES = 1024


def decode(data: bytes) -> tuple[str, tuple[str, ...]]:
    """Returns the text, and flags that say how the file differs from it. Raises `Invalid` for binary data."""
    encoding = _wide_encoding(head) if b"\0" in (head := data[:SNIFF_BYTES]) else ""
    try:
        text = data.decode(encoding or "utf-8", "replace" if encoding else "strict")
    except UnicodeDecodeError:
        encoding = _legacy_encoding(data)
        text = data.decode(encoding, "replace")
    # A tool that does not know the mark adds a second one.
    text = text.lstrip("\ufeff")
    flags = [{"utf-8": "invalid UTF-8 replaced"}.get(encoding, encoding)] if encoding else []
    if "\r" in text:
        if "\r\n" in text:
            # A file that was converted twice has two CRs.
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
            flags.append("CRLF")
        elif "\n" not in text:
            text = text.replace("\r", "\n")
            flags.append("CR")
    return text, tuple(flags)


def _wide_encoding(head: bytes) -> str:
    """Returns UTF-16 or UTF-32 for data that holds a NUL, or nothing if that is a stray one. Raises for the rest."""
    name, _ = _detect(start := head[:512])
    if name in ("utf-16", "utf-32"):
        return name
    # With no byte order mark it must be mostly ASCII, for chardet takes a table of small numbers for UTF-16 too.
    if name.endswith(("-le", "-be")) and start.count(0) * 3 > len(start) and min(start.decode(name, "replace")) >= "\t":
        return name
    if head.count(0) * _BYTES_PER_STRAY_NUL > len(head) or _CONTROL.search(head):
        raise Invalid("The file is binary, and only text is served. Open it with a program that knows its format.")
    return ""


def _legacy_encoding(data: bytes) -> str:
    """Returns the encoding of text that is not valid UTF-8."""
    # chardet would take one Russian comment in a page of English code for Western text.
    lines = [line for line in data.split(b"\n") if not line.isascii()]
    declared = [line for line in _DECLARATION.findall(data[:_DECLARATION_BYTES]) if line.isascii()]
    name, confidence = _detect(sample := b"\n".join(declared + lines))
    # Accents stand alone among ASCII letters, and from so little chardet reads `déjà vu` as Cyrillic.
    runs = _HIGH_RUN.findall(sample)
    only_accents = sum(map(len, runs)) < 1.5 * len(runs)
    return name if name and (confidence >= _CERTAIN or not only_accents) else "cp1252"


def _detect(data: bytes) -> tuple[str, float]:
    import chardet

    guess = chardet.detect(data, prefer_superset=True, compat_names=False)
    return guess["encoding"] or "", guess["confidence"]
