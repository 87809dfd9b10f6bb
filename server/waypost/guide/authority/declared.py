"""Reads what a doc says of itself: its status and dates, the docs that it replaces, and the symbols that it cites."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple
from urllib.parse import unquote

from waypost.access.paths import normalised
from waypost.guide.file_cache import FileCache, cached_by_stat, list_folder
from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.markdown import FrontMatter, prose_lines, read_front_matter

ENDED = frozenset(
    ("superseded", "deprecated", "obsolete", "outdated", "expired", "retired", "archived", "rejected", "withdrawn")
)
PENDING = frozenset(("draft", "proposed"))
IN_FORCE = frozenset(("accepted", "approved", "active", "current", "final"))

# A record states its status near its title. Further down, the word belongs to the options that it weighs.
HEAD_LINES = 40

_RECORD = lazy_pattern(
    r"(?:^|/)(?:adrs?|(?:architecture-)?decisions?(?:-records)?)/|(?:^|/)(?:adr[-_ ]?\d|\d{4}-\D)[^/]*\Z"
)
_DESIGN = lazy_pattern(r"(?<![a-z])(?:designs?|architecture|rfcs?|specs?|proposals?)(?![a-z])")
_MARKUP = r"[\s*_|:>+-]*"
_STATUS_HEADING = lazy_pattern(r"[#=\s*]*status[*:\s#]*\Z", re.IGNORECASE)
_STATUS_LINE = lazy_pattern(rf"{_MARKUP}status[*_\s]*[:|](.*)", re.IGNORECASE)
_LINK_LINE = lazy_pattern(rf"{_MARKUP}super[sc]ede(?:s|d[ _-]by)\b", re.IGNORECASE)
_UNDERLINE = lazy_pattern(r"([=~^-])\1{2,}\s*\Z")
_SUPERSEDES = lazy_pattern(r"\bsuper[sc]edes\b(.*?)(?=super[sc]eded|\Z)", re.IGNORECASE)
_SUPERSEDED_BY = lazy_pattern(r"\b(?:super[sc]eded|replaced)[ _-]by\b(.*?)(?=super[sc]edes|\Z)", re.IGNORECASE)
_PARTLY = lazy_pattern(r"\b(?:part(?:ial)?ly|in part)\b", re.IGNORECASE)
_TEMPLATE = lazy_pattern(r"\b(?:proposed|draft)\s*[|/,]\s*(?:accepted|rejected|approved)\s*[|/,]", re.IGNORECASE)
_STRUCK = lazy_pattern(r"~~.*?~~|<(s|del)>.*?</\1>")
_FILE = lazy_pattern(r"(?<![\w./%-])[\w./%-]+\.(?:mdx?|markdown|rst|adoc|txt)\b")
_NUMBER = lazy_pattern(r"(?<![\d./-])(?:ADR[-_ ]?)?(\d{1,5})\b(?![./-]\d)", re.IGNORECASE)
_ISO_DATE = lazy_pattern(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_WORDED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")

# More than a design doc cites, and still few enough to check on a read.
MAX_CITATIONS = 50

_CITATION = lazy_pattern(r"`([\w./-]+\.\w+)(?:#|::)(?!L\d)([A-Za-z_][\w.:]*)(?:\(\))?`")
_LINK_TARGET = lazy_pattern(r"\]\(([^)\s]+)")
_RECORD_NUMBER = lazy_pattern(r"(?:adr[-_ ]?)?(\d{1,5})(?!\d)", re.IGNORECASE)


class Declared(NamedTuple):
    status: str = ""
    """One of the known words; anything else is unknown."""
    effective: date | None = None
    expires: date | None = None
    supersedes: tuple[str, ...] = ()
    """Paths or record numbers, as written."""
    superseded_by: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def has_ended(self) -> bool:
        return self.status in ENDED

    def has_begun(self, today: date) -> bool:
        never = self.status in (*PENDING, "rejected", "withdrawn")
        return not never and not (self.effective and self.effective > today)

    def lapse(self, today: date) -> str:
        """Why, by its own account, the doc does not hold today."""
        if self.has_ended:
            return f"outdated: {self.status}"
        if self.expires and self.expires < today:
            return f"outdated: expired {self.expires}"
        if self.effective and self.effective > today:
            return f"not yet effective: from {self.effective}"
        return f"not yet effective: {self.status}" if self.status in PENDING else ""


def is_record(path: str) -> bool:
    return _RECORD.search(path.lower()) is not None


def is_design(path: str) -> bool:
    return _DESIGN.search(path.lower()) is not None


def read_declared(path: str, lines: Sequence[str], front: FrontMatter) -> Declared:
    stated = [front.text("status")]
    if is_record(path) or is_design(path):
        stated += _status_lines(lines[: front.end + HEAD_LINES], front.end)
    stated = [_STRUCK.sub("", line[:500]) for line in stated if not _TEMPLATE.search(line)]
    wholly = [line for line in stated if not _PARTLY.search(line)]
    successors = [found[1] for line in wholly if (found := _SUPERSEDED_BY.search(line))]
    superseded_by = (*front.items("superseded_by"), *(each for text in successors for each in _references(text)))
    older = (each for line in wholly for text in _SUPERSEDES.findall(line) for each in _references(text))
    dates = {key: _date(front.text(key)) for key in ("effective", "expires") if front.items(key)}
    return Declared(
        status="superseded" if successors or superseded_by else _status(stated),
        effective=dates.get("effective"),
        expires=dates.get("expires"),
        supersedes=(*front.items("supersedes", "supercedes"), *older),
        superseded_by=superseded_by,
        covers=front.items("covers"),
        problems=tuple(f"`{key}` is no clear date. Write it as YYYY-MM-DD." for key in dates if not dates[key]),
    )


def _status_lines(lines: Sequence[str], after: int) -> Iterator[str]:
    in_section = False
    for number, line in prose_lines(lines, after):
        underlined = number < len(lines) and line.strip() and _UNDERLINE.match(lines[number])
        if _STATUS_HEADING.match(line):
            in_section = True
        elif found := _STATUS_LINE.match(line.lstrip("#")):
            yield found[1]
        elif underlined or line.startswith(("#", "== ")):
            in_section = False
        elif in_section or _LINK_LINE.match(line):
            yield line


def _status(stated: Sequence[str]) -> str:
    """The status named by the lines' first words. Where they tell a history, its furthest state counts."""
    firsts = (re.search(r"[a-z]+", re.sub(r":\w+:", "", line.lower())) for line in stated)
    words = [first[0].replace("superceded", "superseded") for first in firsts if first]
    return next((word for kind in (ENDED, IN_FORCE, PENDING) for word in words if word in kind), "")


def _references(text: str) -> list[str]:
    return _FILE.findall(text) or _NUMBER.findall(text)


def _date(text: str) -> date | None:
    """The date, if it is unambiguous: 01/02/2024 is two different days to two readers."""
    iso = _ISO_DATE.match(text)
    spelled = "-".join(iso.groups()) if iso else text.replace(",", "")
    for layout in ("%Y-%m-%d", *_WORDED_DATES):
        try:
            return datetime.strptime(spelled, layout).date()
        except ValueError:
            continue
    return None


class DocFacts(NamedTuple):
    declared: Declared = Declared()
    citations: tuple[tuple[str, str], ...] = ()
    """The symbols that it names with their file, as `path#name` or `path::name`."""
    front_matter_problems: tuple[str, ...] = ()


@cached_by_stat
def facts_of(cache: FileCache, path: str) -> DocFacts:
    document = cache.read(path)
    if document is None:
        return DocFacts()
    front = read_front_matter(document.lines)
    cited = dict.fromkeys((file, name.replace("::", ".")) for file, name in _CITATION.findall(document.text))
    citations = tuple(each for each in cited if cache.classify(each[0]).kind == "code")[:MAX_CITATIONS]
    return DocFacts(read_declared(path, document.lines, front), citations, front.problems)


@cached_by_stat
def doc_referred_to(cache: FileCache, path: str, reference: str) -> str | None:
    """The doc that `path` means by a link, a path from its folder or the root, a file's stem or a record's number."""
    link = _LINK_TARGET.search(reference)
    name = unquote(link[1] if link else reference).replace("\\", "/").partition("#")[0]
    folder = posixpath.dirname(path)
    direct = (normalised(posixpath.join(folder, name)), normalised(name.lstrip("/")))
    if found := next((each for each in direct if each and each != path and cache.is_file(each)), None):
        return cache.admit(found)
    number = _RECORD_NUMBER.fullmatch(name)
    for sibling in sorted(list_folder(cache, folder).files - {posixpath.basename(path)}):
        numbered = _RECORD_NUMBER.match(sibling)
        same = int(numbered[1]) == int(number[1]) if number and numbered else posixpath.splitext(sibling)[0] == name
        if same and cache.classify(sibling := posixpath.join(folder, sibling)).kind == "doc":
            return cache.admit(sibling)
    return None
