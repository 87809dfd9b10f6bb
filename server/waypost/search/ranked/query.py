"""Takes a query apart: its title, prose and code, and the names and paths that it mentions."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from waypost.index.postings.terms import STOP_WORDS, parts_of, stem, terms_of, word_terms
from waypost.model.lazy_patterns import lazy_pattern
from waypost.search.ranked.vocabulary import FAULTS, FILLER, SYNONYMS
from waypost.search.ranked.wishes import Wish, read_wish

# Of a longer text, the start states the problem and the end holds the innermost frames.
MAX_CHARACTERS = 24_000
# Up to the first size a query is a question, from the second on a report, and in between some of each.
QUESTION_TERMS = 14
REPORT_TERMS = 28

# The most that are looked up; the lightest go first. Each term costs time, and more than these add no accuracy.
MAX_TERMS, MAX_NAMES, MAX_PLACES = 100, 250, 250

# How much a word counts in each part of a report. Code is mostly the reporter's own, and a title is chosen with care.
TITLE, PROSE, CODE = 2.0, 1.0, 0.6
# A word in backticks counts as if it were repeated this often.
QUOTED = 2
# Shares of a title word's weight: for two neighbours joined, for a synonym, and for a word such as "function".
JOINED, SYNONYM, FILLING = 0.7, 0.5, 0.4
# The same for a word such as "fix".
FAULT = 0.1
# How surely a name in a report's code is meant. Most are the reporter's own.
NAME_IN_CODE = 0.4
# A word in a script without spaces gives about four terms, so each counts this much towards a query's length.
UNSPACED_TERM = 0.25
# A line with this many plain words is prose, however it starts.
PROSE_WORDS = 6
# How surely a plain lower-case word that is also a defined name means that name.
PLAIN_NAME = 0.25
# Three words or more spell a defined name by chance less often than a query mentions one in passing.
SPELLED_OUT = 2.0
# What a part of a name counts when tests or docs of that name are asked for.
PART_OF_SUBJECT = 0.1

_COMMENT = lazy_pattern(r"<!--.{0,2000}?-->", re.DOTALL)
_URL = lazy_pattern(r"https?://[^\s)>\]]+")
_FENCE = lazy_pattern(r"\s*(?:```|~~~|\{\{\{|\}\}\})")
_HEADING = lazy_pattern(r"\s*(?:#{1,6} [\w /'?:()-]{1,50}|\*\*[\w /'?:()-]{1,50}\*\*:?|[A-Z][a-z]+:?)\s*")
_VERSION_LINE = lazy_pattern(r"\W{0,8}[\w .()/-]{1,40}?[\s:=]+v?(?:\d+\.\d+|None\b).{0,30}")
_CODE_LINE = lazy_pattern(
    r"\s*(?:>>>|\.\.\. |\$ |In \[|Out ?\[|File \"|at \S+ ?\(|Traceback|@\w|(?:def|class|import|return) \S+(?:$|[(:, ])"
    r"|from \S+ import|[\w.\[\]]+ ?[-+]?= |-*> *\d+ |\d+\s\s)"
)
_PLAIN_WORD = lazy_pattern(r"(?<!\S)[A-Za-z][a-z']*[.,:;?!]?(?!\S)")
_NAME = lazy_pattern(r"(?<![\w$])[A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*", re.ASCII)
_JOINT = lazy_pattern(r"\.|::|#|->")
_MARKED = lazy_pattern(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\.\w\w|::")
_HYPHENATED = lazy_pattern(r"(?<!\w)[A-Za-z]\w*(?:-\w+)+", re.ASCII)
_QUOTED = lazy_pattern(r"`([^`\n]{1,200})`")
_PATH = lazy_pattern(
    r"(?<![\w./\\-])((?:[\w.-]*[/\\]+){0,30}[\w-][\w.-]*\.[A-Za-z]\w{0,5})\b"
    r"(?:(?:\", line |:|#L|\()(\d{1,7}))?(?:\)?,? in ([A-Za-z_]\w*))?"
)
_FRAME = lazy_pattern(
    r'^[ \t]*+(?:File ".*(?:\n.*)?|(?:Traceback|at \S+ ?\(|-*> *\d|\d+\s|\S+\.py(?: in |:\d)).*)', re.MULTILINE
)
_FEW_WORDS = lazy_pattern(r"[A-Za-z]+(?: [A-Za-z0-9]+){2,7}")
_ERROR_LINE = lazy_pattern(r"^[^\w\n]{0,8}[\w.]{0,80}(?:Error|Exception|Warning|error|panic)\w*: (.*)", re.MULTILINE)


class FileMention(NamedTuple):
    """A file that the query points at, as in a traceback or a link."""

    path: str
    line: int = 0
    function: str = ""
    frame: bool = False


class ParsedQuery(NamedTuple):
    terms: Mapping[str, float]
    """With their weights, heaviest first."""
    title_terms: Mapping[str, float]
    """The share of those weights that comes from the first line, which is all of a question."""
    names: Mapping[str, float]
    """What may be a defined name, as spelled or as `Owner.name`, and how surely."""
    passages: tuple[tuple[str, float], ...]
    """The text to take phrases from, with its weight."""
    places: tuple[FileMention, ...]
    wish: Wish
    report: float
    """0 for a question, 1 for a pasted report."""
    name: tuple[str, ...]
    """The query as a name, split at its dots, if it is nothing else."""
    one_word: bool
    """Whether the query has no spaces, as a name or a path has none."""
    is_code: bool
    """Whether `name` cannot be a plain word."""


def parse_query(text: str) -> ParsedQuery:
    text = text.strip().replace("\r\n", "\n")
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS * 2 // 3]}\n{text[-MAX_CHARACTERS // 3 :]}"
    text = _COMMENT.sub(" ", text).strip() or text
    title, prose, code = _split(_URL.sub(_link_words, text))
    if not terms_of(title) and not prose and not code:
        title = text
    prose_terms, code_terms = terms_of(prose), terms_of(code)
    size = sum(1 if term.isascii() else UNSPACED_TERM for term in (*terms_of(title), *prose_terms, *code_terms))
    report = min(1.0, max(0.0, (size - QUESTION_TERMS) / (REPORT_TERMS - QUESTION_TERMS)))
    one_word, places = len(text.split()) == 1, _places(unquote(text))
    bare = text.strip("`'\"").removesuffix("()")
    name = split_name(bare) if _NAME.fullmatch(bare) else ()
    wish, rest = read_wish(title) if report < 1 else (Wish(), title)
    is_code = bool(name and _MARKED.search(bare))
    if is_code or (one_word and places):
        wish = Wish()
    elif terms_of(rest):
        title = rest

    # What has only a part of a name has nothing to do with it.
    title_terms = _whole_terms(name) if name else _title_terms(title, question=report < 1)
    if (wish.asks or wish.prefers) and (subject := _only_name(title)):
        # Tests of `cycle_key` are wanted, not those of `cycle`. The parts serve only where nothing has the whole.
        title_terms = {term: PART_OF_SUBJECT * weight for term, weight in title_terms.items()}
        title_terms |= _whole_terms(split_name(subject))
    spellings = _spellings(text)
    title_terms |= {term: 1.0 for term in _whole_terms(spellings[:1]) if term not in title_terms}
    terms = defaultdict(float, {term: TITLE * weight for term, weight in title_terms.items()})
    quoted = terms_of(" ".join(_QUOTED.findall(prose)))
    for weight, found in ((PROSE, prose_terms + QUOTED * quoted), (CODE, code_terms)):
        for term, count in Counter(found).items():
            terms[term] += weight * count**0.5
    names: defaultdict[str, float] = defaultdict(float, dict.fromkeys(spellings, SPELLED_OUT))
    for weight, passage, all_code in ((1.0, title, bool(name)), (1.0, prose, False), (NAME_IN_CODE, code, True)):
        for each, sure in _names(passage, all_code=all_code).items():
            names[each] += weight * sure
    return ParsedQuery(
        terms=_heaviest(terms, MAX_TERMS),
        title_terms=title_terms,
        names=_heaviest(names, MAX_NAMES),
        # A traceback quotes each file that it passes through, which says nothing of where the fault is.
        passages=((title, TITLE), (prose, PROSE), (_FRAME.sub("", code), CODE)),
        places=places,
        wish=wish,
        report=report,
        name=name,
        one_word=one_word,
        is_code=is_code,
    )


def split_name(name: str) -> tuple[str, ...]:
    return tuple(_JOINT.split(name))


def _whole_terms(name: tuple[str, ...]) -> dict[str, float]:
    return {term: 1.0 for part in name for term in word_terms(part)[:1]}


def _spellings(text: str) -> tuple[str, ...]:
    """The names that a few plain words may spell out: `get user name` is also `get_user_name` and `getUserName`."""
    if not _FEW_WORDS.fullmatch(text):
        return ()
    first, *others = words = text.lower().split()
    snake, rest = "_".join(words), "".join(map(str.capitalize, others))
    return snake, f"_{snake}", first + rest, first.capitalize() + rest


def _only_name(text: str) -> str:
    """The name in code's spelling that the text is, apart from stop words."""
    words = [word for word in _NAME.findall(text) if word.lower() not in STOP_WORDS]
    return words[0] if len(words) == 1 and _MARKED.search(words[0]) else ""


def _link_words(link: re.Match[str]) -> str:
    """The link's anchor, the only part that helps: a manual's anchors are the names that it documents."""
    return link[0].partition("#")[2]


def _split(text: str) -> tuple[str, str, str]:
    """The title, the prose and the code. A template's headings and lists of versions belong to none."""
    lines = text.split("\n")
    title = ""
    if len(lines) == 1 or not (_FENCE.match(lines[0]) or lines[0].startswith(("Traceback", ">>>", "File "))):
        title = lines.pop(0)
    elif errors := _ERROR_LINE.findall(text):
        title = errors[-1]
    prose: list[str] = []
    code: list[str] = []
    fenced = False
    for line in lines:
        if _FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif not (_VERSION_LINE.fullmatch(line) and " = " not in line) and (fenced or not _HEADING.fullmatch(line)):
            (code if fenced or _is_code(line) else prose).append(line)
    return title, "\n".join(prose), "\n".join(code)


def _is_code(line: str) -> bool:
    plain = len(_PLAIN_WORD.findall(line))
    if plain >= PROSE_WORDS:
        return False
    return bool(_CODE_LINE.match(line)) or line.startswith(("\t", "    ")) or plain * 2 < len(line.split())


def _title_terms(title: str, *, question: bool) -> dict[str, float]:
    """The title's weighted terms, with neighbouring words joined too: "connection pool" finds `ConnectionPool`."""
    own = terms_of(title)
    words = ["".join(parts_of(word)) for word in re.findall(r"\w+", title, re.ASCII)]
    terms = {stem(first + second): JOINED for first, second in pairwise(words) if first not in STOP_WORDS}
    if question:
        terms |= {other: SYNONYM for term in own for other in SYNONYMS.get(term, ())}
    # An option such as `--no-cache-dir` is `no_cache_dir` in code.
    terms |= _whole_terms(tuple(word.replace("-", "_") for word in _HYPHENATED.findall(title)))
    return terms | {term: FAULT if term in FAULTS else FILLING if question and term in FILLER else 1.0 for term in own}


def _names(text: str, *, all_code: bool) -> dict[str, float]:
    quoted = {name for span in _QUOTED.findall(text) for name in _NAME.findall(span)}
    names: dict[str, float] = {}
    for found in _NAME.finditer(text):
        name = found[0]
        if all_code or name in quoted or _MARKED.search(name) or text.startswith("(", found.end()):
            parts = split_name(name)
            names |= dict.fromkeys([*parts, *map(".".join, pairwise(parts))], 1.0)
        elif name.lower() not in STOP_WORDS:
            names.setdefault(name, 1.0 if name[0].isupper() else PLAIN_NAME)
    return names


def _heaviest(weights: Mapping[str, float], count: int) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:count])


def _places(text: str) -> tuple[FileMention, ...]:
    places = []
    for found in _PATH.finditer(text):
        path = re.sub(r"[/\\]+", "/", found[1])
        frame = bool(found[3]) or '", line' in found[0]
        places.append(FileMention(path, int(found[2] or 0), found[3] or "", frame))
    return tuple(places[-MAX_PLACES:])
