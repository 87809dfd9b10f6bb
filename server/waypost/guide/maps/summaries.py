"""Finds the sentence in which a folder describes itself: in its manifest, its package comment or its README."""

import re
from collections.abc import Iterator
from itertools import chain

from waypost.guide.domains.manifests import Manifest
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.model.markdown import classified, read_front_matter
from waypost.model.text import split_lines

# A file says what it is for near its top, though often below a licence or a row of badges.
_OPENING = 8000
_MAX_SENTENCE = 400
# Fewer words of its own, and the sentence only repeats the folder's name.
_MIN_OWN_WORDS = 2

_README = re.compile(r"readme(?:\.(?:md|markdown|rst|rdoc|txt))?", re.IGNORECASE)
_COMMENTS = {
    ".py": re.compile(r'''\A(?:[ \t]*(?:#.*)?\n)*[ru]?(?:"""((?s:.*?))(?:"""|\Z)|\'\'\'((?s:.*?))(?:\'\'\'|\Z))'''),
    ".go": re.compile(r"^(?://|/\*)\s*((?:Package|Command) (?s:.*?))^package ", re.MULTILINE),
    ".java": re.compile(r"/\*\*(?!\s*\*?\s*(?:Licensed|Copyright))((?s:.*?))(?:\*/|\Z)"),
    ".rs": re.compile(r"((?:^//!.*\n)+)", re.MULTILINE),
}
_CLASS = re.compile(r'^class (\w+)[^:\n]*:\n\s+r?"""((?s:.{1,1000}?))(?:"""|\n\n)', re.MULTILINE)
_FRONT_PAGES = ("index.md", "overview.md", "README.md", "index.rst")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?://!?|\*/?)?[ \t]?", re.MULTILINE)
_INLINE = (
    (re.compile(r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])"), ""),
    (re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"), r"\1"),
    (re.compile(r"\{@\w+ ([^{}]*)\}"), r"\1"),
    (re.compile(r" ?<[^<>]*>`_+|</?[a-zA-Z][^<>]*>|:\w+:(?=`)|`_*|\*\*?|&\w+;|\\"), ""),
)
_NOT_PROSE = re.compile(r"\s*(?:[#>|=:~^+!]|\.\.|[-*] |[0-9]+\. |\[[^\]]*\]:|<h\d|@|\$ |[-*_]{3})")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\b[A-Z])[.!](?:\s|\Z)|。")
_NO_SUMMARY = re.compile(
    r"copyright|licen[sc]ed?\b|spdx|https?:|www\.|\b(?:see|please|todo|sponsors?|isort|noqa|pylint:)\b|:\Z"
    r"|\A(?:to|if|you|we|for|note|run|install|first|before|in order)\b|bootstrapped with|add your description"
    r"|\bthis (?:document|readme|file|page)\b|\b(?:notice|warning|important):|\A[0-9]+[-/.]",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"\A(?:(?:this|the) (?:\S+ ){0,2}(?:sub-?)?(?:package|modules?|directory|folder|crate|library|component|repository)"
    r"(?: (?:found )?(?:in|under) \S+)? "
    r"(?:(?:contains|provides|includes|implements|holds|is|are|should be) |(?=[a-z]+s ))"
    r"|package \S+ (?:(?:contains|provides|implements|is) )?|provides |a module (?:that|to|for) )",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"[A-Z][\w.-]* is (?:an?|the|often) ")
_FILLER = re.compile(
    r"\b(?:an?|the|of|for|and|that|this|to|with|handles|related|package|module|library|component|code|init)\b"
)


def summary_of(cache: FileCache, folder: Folder, manifest: Manifest | None = None) -> str:
    """One sentence in the repository's words, or nothing if it has none that says more than the folder's name."""
    return _first_telling(folder, _candidates(cache, folder, manifest))


def borrowed_summary(cache: FileCache, folder: Folder, root: Folder) -> str:
    """For a folder that does not describe itself: what its namesake class or page of the docs says.

    That is a guess, which is fit for a draft that a person will read.
    """
    return _first_telling(folder, chain(_class_sentences(cache, folder), _page_sentences(cache, folder, root)))


def _class_sentences(cache: FileCache, folder: Folder) -> Iterator[str]:
    """From the docstrings of the folder's main Python classes: `Toolset` or `AbstractToolset` for `toolsets`."""
    stem = _stem(folder.name)
    for name in folder.sources():
        if name.endswith(".py") and _stem(name[:-3]) in ("init", "abstract", "base", stem):
            document = cache.read(folder.join(name))
            for found in _CLASS.finditer(document.text if document else ""):
                if stem and _stem(re.sub(r"\A(?:Abstract|Base)(?=[A-Z])", "", found[1])) == stem:
                    yield _opening_sentence([line.strip() for line in split_lines(found[2])])


def _page_sentences(cache: FileCache, folder: Folder, root: Folder) -> Iterator[str]:
    stem = _stem(folder.name)
    for docs in filter(None, map(root.find, ("docs", "doc")) if stem else ()):
        for name in docs.files:
            if name.endswith((".md", ".rst")) and _stem(name.rpartition(".")[0]) == stem:
                yield _readme_sentence(cache, docs.join(name))
        for inner in (each for each in docs.folders.values() if _stem(each.name) == stem):
            yield from (_readme_sentence(cache, inner.join(name)) for name in _FRONT_PAGES if name in inner.files)


def _stem(name: str) -> str:
    """A name without its case, punctuation and plural."""
    return re.sub(r"(?:ies|y|s)\Z", "", re.sub(r"[\W_]", "", name.lower()))


def _first_telling(folder: Folder, sentences: Iterator[str]) -> str:
    known = set(re.findall(r"[^\W_]+", folder.path.lower()))
    for sentence in sentences:
        words = set(re.findall(r"[^\W_]+", _FILLER.sub("", sentence.lower()))) - known
        if (len(words) >= _MIN_OWN_WORDS or not sentence.isascii()) and not _NO_SUMMARY.search(sentence):
            return _LEAD_IN.sub("", sentence)
    return ""


def readme_of(folder: Folder) -> str | None:
    return next((folder.join(name) for name in folder.files if _README.fullmatch(name)), None)


def _candidates(cache: FileCache, folder: Folder, manifest: Manifest | None) -> Iterator[str]:
    if manifest:
        yield _first_sentence(manifest.description)
    own = f"{folder.name or (manifest.name if manifest else '')}.go"
    for name in ("__init__.py", "doc.go", own, "package-info.java", "mod.rs", "lib.rs", "src/lib.rs"):
        if folder.has(name):
            yield _package_comment(cache, folder.join(name))
    # Among tests and docs, a README tells how to run or build them.
    if (readme := readme_of(folder)) and not folder.supporting:
        yield _readme_sentence(cache, readme)


@cached_by_stat
def _package_comment(cache: FileCache, path: str) -> str:
    document = cache.read(path)
    found = _COMMENTS[path[path.rfind(".") :]].search(document.text[:_OPENING]) if document else None
    comment = next(filter(None, found.groups()), "") if found else ""
    return _opening_sentence(split_lines(_COMMENT_MARKS.sub("", comment)))


@cached_by_stat
def _readme_sentence(cache: FileCache, path: str) -> str:
    document = cache.read(path)
    lines = split_lines(document.text[:_OPENING]) if document else []
    return _opening_sentence(lines[read_front_matter(lines).end :])


def _opening_sentence(lines: list[str]) -> str:
    """The first sentence of the first paragraph of prose, or else a later one that is a definition."""
    paragraph: list[str] = []
    headings, passed = 0, False
    for _, line, kind in (*classified(lines), (0, "", "prose")):
        underline = len(line.strip()) > 2 and not line.strip().strip("=-~*^")
        if underline or line.startswith(("#", "= ", "== ")):
            headings += bool(paragraph) or not underline
            paragraph = []
        elif kind == "prose" and line.strip():
            paragraph.append(line)
        elif paragraph:
            sentence = "" if _NOT_PROSE.match(paragraph[0]) else _first_sentence(" ".join(paragraph))
            # A row of links is navigation.
            if len(sentence) > 10 and not re.search(r"[|•·]", sentence):
                if not _NO_SUMMARY.search(sentence) and ((headings < 2 and not passed) or _DEFINITION.match(sentence)):
                    return sentence
                passed = passed or not sentence.lower().startswith("copyright")
            paragraph = []
    return ""


def _first_sentence(text: str) -> str:
    text = text[:_OPENING]
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    text = "".join(char for char in " ".join(text.split())[:_MAX_SENTENCE] if char.isprintable())
    return _SENTENCE_END.split(text, maxsplit=1)[0].strip()
