"""How words in code, prose and queries become terms, and terms the integer keys of the postings."""

import threading
import unicodedata
from functools import lru_cache

import snowballstemmer
import xxhash

from waypost.model.lazy_patterns import lazy_pattern

# A key is the top of a 64-bit posting. At 38 bits, one query term in 50,000 collides among five million terms.
KEY_BITS = 38
KEY_MASK = ((1 << KEY_BITS) - 1) << (64 - KEY_BITS)
# Longer runs of letters are hashes and encoded data.
MAX_WORD = 80

STOP_WORDS = frozenset(
    """a about also am an and are as at be been being but by can could did do does for from had has have he her his how
    i if in into is it its just me my of on or our s self she should so such t than that the their them then there these
    they this those to us very via was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
_UNSPACED_RUN = lazy_pattern(f"([{_UNSPACED}]+)")
# An acronym keeps a plural `s`, so `URLs` is one part and `URLSet` is two.
_ASCII_PART = lazy_pattern(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# A hash or a random id, whose pieces are no words. Names such as `x86_64` and `h264ToH265` change far less often.
_RANDOM = lazy_pattern(r"[0-9](?:[A-Za-z]{1,6}+[0-9]++){4}")
_WORD = lazy_pattern(r"\w+")
_ACCENT = lazy_pattern("[\u0300-\u036f]")
_SEPARATORS = bytes(b if b >= 0x80 or chr(b).isalnum() or chr(b) in "_\n" else 0x20 for b in range(256))

_local = threading.local()


def spaced(text: str) -> bytes:
    """`text` as UTF-8 with ASCII punctuation blanked, so that `split` gives its words at the speed of C."""
    return text.encode("utf-8", "replace").translate(_SEPARATORS)


def words_of(text: str) -> list[str]:
    return [word.decode() for word in spaced(text).split()]


def stem(word: str) -> str:
    """The English stem of a lower-case word."""
    try:
        stemmer = _local.stemmer
    except AttributeError:
        stemmer = _local.stemmer = snowballstemmer.stemmer("english")
        # The compiled stemmer's cache is slower than stemming again.
        stemmer.maxCacheSize = 0
    return str(stemmer.stemWord(word))


def parts_of(word: str) -> list[str]:
    """The lower-case parts of an identifier: `parseHTTPDate` is `parse`, `http`, `date`."""
    return list(map(str.lower, _ASCII_PART.findall(word)))


def word_terms(word: str) -> list[str]:
    """The terms of one word. A compound gives itself first, spelled alike in every naming style, then its parts."""
    if not word.isascii():
        return _foreign_terms(word)
    if len(word) > MAX_WORD:
        return []
    if word.isalpha() and word[1:].islower():
        return [term] if (term := _part_term(word.lower())) else []
    is_snake_case = word.islower() and word.replace("_", "").isalpha()
    if not is_snake_case and _RANDOM.search(word):
        return [word.lower()]
    parts = word.replace("_", " ").split() if is_snake_case else parts_of(word)
    terms = list(filter(None, map(_part_term, parts)))
    return [stem("".join(parts)), *terms] if len(parts) > 1 else terms


def terms_of(text: str) -> list[str]:
    return [term for word in words_of(text) for term in word_terms(word)]


def key_of(term: str, field: str = "") -> int:
    return xxhash.xxh3_64_intdigest(f"{field} {term}".encode("utf-8", "replace")) & KEY_MASK


@lru_cache(maxsize=1 << 14)
def _part_term(part: str) -> str:
    """Stems one part of a word. Drops stop words, single letters and small numbers, but not `404`."""
    return stem(part) if len(part) > (2 if part.isdigit() else 1) and part not in STOP_WORDS else ""


def _foreign_terms(word: str) -> list[str]:
    """Returns a non-ASCII word's terms: pairs and ideographs in unspaced scripts, else folded and unaccented."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    # Most are letters alone, in a script with spaces.
    if plain.isalpha() and max(plain) < "\u1100":
        return word_terms(plain) if plain.isascii() else [plain.casefold()] if len(plain) <= MAX_WORD else []
    terms: list[str] = []
    for position, run in enumerate(_UNSPACED_RUN.split(unicodedata.normalize("NFKC", word))):
        if position % 2:
            terms += [run[at : at + 2] for at in range(len(run) - 1)]
            terms += [char for char in run if "\u3400" <= char < "\uac00" or len(run) == 1]
            continue
        for piece in _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", run))):
            if piece.isascii():
                terms += word_terms(piece)
            elif len(piece) <= MAX_WORD:
                terms.append(piece.casefold())
    return terms
