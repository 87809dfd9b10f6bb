"""Turns the bytes of a file, however it was saved, into text with LF line ends."""

import re

from waypost.model.errors import Invalid
from waypost.model.lazy_patterns import lazy_pattern

# As much as git looks at to call a file binary.
SNIFF_BYTES = 8000
# Source may hold a NUL in a string now and then. Binary formats have them far closer together.
_BYTES_PER_STRAY_NUL = 100
# A file that is named as source gets the benefit of the doubt: one NUL in a short line of code.
_BYTES_PER_CONTROL = 12
# chardet is this sure only of a byte order mark, a declared encoding or damaged UTF-8.
_CERTAIN = 0.8
_CONTROL = lazy_pattern(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_HIGH_RUN = lazy_pattern(rb"[\x80-\xff]+")
_DECLARATION = lazy_pattern(rb"[^\n]*(?:coding|charset)[^\n]*", re.IGNORECASE)
# As far as a browser looks for a declared encoding.
_DECLARATION_BYTES = 1024
_MARKS = tuple("\ufeff".encode(each) for each in ("utf-16-le", "utf-16-be", "utf-32-be"))


def decode(data: bytes, *, is_text: bool = False) -> tuple[str, tuple[str, ...]]:
    """Returns the text, and flags that say how the file differs from it.

    Raises `Invalid` for binary data, unless the caller knows that it `is_text`.
    """
    head, guessed = data[:SNIFF_BYTES], False
    encoding = _wide_encoding(head) if b"\0" in head else ""
    if b"\0" in head and not (encoding or is_text or _has_stray_nuls(head)):
        raise Invalid("The file is binary, and only text is served. Open it with a program that knows its format.")
    try:
        text = data.decode(encoding or "utf-8", "replace" if encoding else "strict")
    except UnicodeDecodeError:
        encoding, guessed = _legacy_encoding(data)
        text = data.decode(encoding, "replace")
    # A tool that does not know the mark adds a second one.
    text = text.lstrip("\ufeff")
    saved_as = "invalid UTF-8 replaced" if encoding == "utf-8" else f"{encoding}, guessed" if guessed else encoding
    flags = [saved_as] if encoding else []
    if "\r" in text:
        if "\r\n" in text:
            text = without_crlf(text)
            flags.append("CRLF")
        elif "\n" not in text:
            text = text.replace("\r", "\n")
            flags.append("CR")
    return text, tuple(flags)


def without_crlf(text: str) -> str:
    """Returns the text with LF for each CRLF. A file that was converted twice has two CRs."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n")


def reads_as_text(head: bytes) -> bool:
    """Whether the first bytes of a file are UTF-8 with few control characters."""
    # The last character may be cut.
    is_utf8 = "\ufffd" not in head.decode("utf-8", "replace")[:-1]
    return is_utf8 and (head.count(0) + len(_CONTROL.findall(head))) * _BYTES_PER_CONTROL <= len(head)


def _has_stray_nuls(head: bytes) -> bool:
    return head.count(0) * _BYTES_PER_STRAY_NUL <= len(head) and not _CONTROL.search(head)


def _wide_encoding(head: bytes) -> str:
    """Returns UTF-16 or UTF-32 if that explains the NULs in the data, or nothing."""
    start = head[:512]
    # Nearly all binary files fail here, which spares them chardet. In any width, seven NULs hold a NUL character.
    if not start.startswith(_MARKS) and not (start.count(0) * 3 > len(start) and b"\0" * 7 not in start):
        return ""
    name, _ = _detect(start)
    if name in ("utf-16", "utf-32"):
        return name
    # With no byte order mark it must be mostly ASCII, for chardet takes a table of small numbers for UTF-16 too.
    if name.endswith(("-le", "-be")) and start.count(0) * 3 > len(start) and min(start.decode(name, "replace")) >= "\t":
        return name
    return ""


def _legacy_encoding(data: bytes) -> tuple[str, bool]:
    """Returns the encoding of text that is not valid UTF-8, and whether that is a guess."""
    # chardet would take one Russian comment in a page of English code for Western text.
    lines = [line for line in data.split(b"\n") if not line.isascii()]
    declared = [line for line in _DECLARATION.findall(data[:_DECLARATION_BYTES]) if line.isascii()]
    name, confidence = _detect(sample := b"\n".join(declared + lines))
    # Accents stand alone among ASCII letters, and from so little chardet reads `déjà vu` as Cyrillic.
    runs = _HIGH_RUN.findall(sample)
    only_accents = sum(map(len, runs)) < 1.5 * len(runs)
    name = name if name and (confidence >= _CERTAIN or not only_accents) else "cp1252"
    return name, not (declared and confidence >= _CERTAIN)


def _detect(data: bytes) -> tuple[str, float]:
    import chardet

    guess = chardet.detect(data, prefer_superset=True, compat_names=False)
    return guess["encoding"] or "", guess["confidence"]
