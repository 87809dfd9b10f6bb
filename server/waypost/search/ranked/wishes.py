"""Whether a query asks for a test, a doc or an example, or only speaks of one."""

import re
from typing import NamedTuple

from waypost.index.postings.terms import STOP_WORDS, terms_of
from waypost.model.file_class import SOURCE, Role
from waypost.model.lazy_patterns import lazy_pattern


class Wish(NamedTuple):
    """The roles that a query speaks of, by how surely it wants such a file."""

    asks: Role = SOURCE
    """As in "tests for the parser" and "where is logout tested"."""
    prefers: Role = SOURCE
    """As in "parser tests", which may also be about code that runs tests."""
    mentions: Role = SOURCE
    """As in "where does the runner discover tests"."""
    pair: tuple[str, ...] = ()
    """The terms of a preferred role's noun and of its neighbour. If the source has such a name, it is the subject."""


class _Words(NamedTuple):
    role: Role
    nouns: str
    participle: str = "(?!)"
    unspaced: str = "(?!)"
    """The noun in Chinese and Japanese."""
    names_file: bool = False
    """The noun is the file's name too, so it stays in the query."""


_WORDS = (
    _Words(Role.TEST, r"(?:unit ?)?tests?(?: ?cases?)?|specs?(?= for\b)", "tested", "测试|測試|テスト"),
    _Words(Role.DOC, r"docs?(?! ?string)|documentation|guide", "documented", "文档|文檔|ドキュメント"),
    _Words(Role.EXAMPLE, r"examples?|demos?", unspaced="示例|サンプル"),
    _Words(Role.DOC, r"readme|tutorial|faq|contributing", names_file=True),
    _Words(Role.DOC | Role.OUTDATED, r"changelog|release notes", names_file=True),
)
_ANY = "|".join(words.nouns for words in _WORDS)
# Most questions have none of these, and are spared the making of the patterns below.
_ANY_WORD = re.compile("|".join(f"{words.nouns}|{words.participle}|{words.unspaced}" for words in _WORDS))
_WHICH = r"(?:(?:the|an?|any|all|some|more|new|existing|missing|relevant|regression|integration|e2e|api|user) ){0,4}"
_SEEKING = (
    r"(?:(?:please|find|show|list|give|me|i|need|want|where|which|what|is|are|there|do|does|we|have) ){0,5}" + _WHICH
)
_WRITING = rf"(?:please )?(?:add|write|update|extend|adjust|include|fix) {_WHICH}"
_OBJECT = r"(?= (?:for|of|on|about|that|which|where|(?:cover|check|verif|exercis|explain|describ|show|say)\w*)\b)"
# What a goal adds after its subject: "… Add tests and update the docs."
_CHORE = lazy_pattern(
    rf"(?:[.,;!] | and )(?:(?:and|then|also) ){{0,2}}{_WRITING}(?:{_ANY})\b(?: and {_WHICH}(?:{_ANY})\b)?(?![.-]\w)",
    re.IGNORECASE,
)
_SENTENCE_END = lazy_pattern(r"(?<=[.?!;]) |[。，、；]")
_CLAUSE_END = lazy_pattern(r", | and ")
# A longer run of words is a sentence, even with no stop word in it.
_PHRASE_WORDS = 5


def read_wish(question: str) -> tuple[Wish, str]:
    """What the question wishes for, and the question without the words that say so."""
    question = " ".join(question.split())
    if not _ANY_WORD.search(question.lower()):
        return Wish(), question
    question = _CHORE.sub(" ", question).strip()
    # Of several sentences the first states the goal, unless another is a question.
    sentences = _SENTENCE_END.split(question)
    sentence = next((each for each in sentences if each.endswith("?")), sentences[0]).rstrip(".?!;")
    for words in _WORDS:
        if found := _asking(words, sentence):
            return Wish(asks=words.role), _without(found, words, question)
    for words in _WORDS:
        if found := _search(rf"^{_WRITING}(?:{words.nouns}){_OBJECT}|{words.unspaced}", sentence):
            return Wish(prefers=words.role), _without(found, words, question)
        if pair := _phrase_end(words, sentence):
            return Wish(prefers=words.role, pair=tuple(terms_of(pair))), question
    mentioned = {role for words in _WORDS if _search(rf"\b(?:{words.nouns})\b", question) for role in words.role}
    return Wish(mentions=Role(sum(mentioned))), question


def _asking(words: _Words, sentence: str) -> re.Match[str] | None:
    """The words that ask: the role's noun as the head of the sentence, or as the place in which to look."""
    head = _search(rf"^{_SEEKING}(?:{words.nouns})(?:{_OBJECT}|$)|[的の](?:{words.unspaced})", sentence)
    if head or _CLAUSE_END.search(sentence):
        return head
    is_question = _search(r"^(?:where|how|is|are)\b", sentence)
    place = _search(rf"\bin the (?:{words.nouns})$", sentence)
    return place or (is_question and _search(rf"\b(?:{words.participle})(?: anywhere)?$", sentence))


def _phrase_end(words: _Words, sentence: str) -> str:
    """The role's noun with its neighbour, if the sentence is a bare noun phrase that starts or ends with it."""
    phrase = re.sub(rf"^(?:where (?:is|are) |find |show (?:me )?)?{_WHICH}", "", sentence, flags=re.IGNORECASE)
    every = phrase.lower().split()
    if len(every) > _PHRASE_WORDS or STOP_WORDS.intersection(every):
        return ""
    found = _search(rf"^(?:{words.nouns}) \S+|(?<!\S)\S+ (?:{words.nouns})$", phrase)
    return found[0] if found else ""


def _without(found: re.Match[str], words: _Words, question: str) -> str:
    if words.names_file:
        return question
    return question.replace(found.string, f"{found.string[: found.start()]} {found.string[found.end() :]}", 1)


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)
