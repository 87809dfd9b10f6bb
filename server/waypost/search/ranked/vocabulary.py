"""What the wording of a question says beyond its terms: the kind of file that it wants, and other words for it."""

import re

from waypost.index.postings.terms import terms_of
from waypost.model.file_class import SOURCE, Role

# "Tests for the parser" and "parser tests" ask for tests. "The test client" and "how tests are run" are about them.
_ASKING = (
    r"\b(?:{0})(?= +(?:for|of|on|about|that|which|where|cover\w*"
    r"|check\w*|verif\w*|explain\w*|describ\w*|show\w*|says?)\b)"
    r"|(?<!under )(?<!\ba )(?<!each )(?<!per )\b(?:{0})\W*$|^(?:{1})\b(?! are| is)|{2}"
)
_GEAR = (
    r"(?:client|runner|database|case|suite|framework|helper|util|fixture|function|file|result|discovery|name|mode"
    r"|server|report|collection|setup|output|execution|environment|harness|failure)(?:s|ity|ities)?\b"
)
_ASKS = {
    Role.TEST: (
        r"(?:unit ?)?tests?|test ?cases?",
        rf"(?:unit ?)?tests?(?! {_GEAR})",
        r"\btested\b|\bspecs? for\b|测试|測試|テスト",
    ),
    Role.DOC: (
        r"docs?|documentation|guide",
        r"docs?(?! ?string)|documentation",
        r"\bdocumented\b|文档|文檔|ドキュメント",
    ),
    Role.EXAMPLE: (r"examples?|demos?", r"examples?", r"示例|サンプル"),
}
_ASK_PATTERNS = [(role, re.compile(_ASKING.format(*words), re.IGNORECASE)) for role, words in _ASKS.items()]
# These words name the file as well, so they stay in the question.
_NAMING = [
    (Role.DOC, re.compile(r"\b(?:readme|tutorial|faq|contributing)\b", re.IGNORECASE)),
    (Role.DOC | Role.OUTDATED, re.compile(r"\b(?:changelog|release notes)\b", re.IGNORECASE)),
]

FILLER = frozenset(terms_of("code function method class logic implementation defined work happen responsible used"))
"""Terms that a question uses for code as such, more often than for its subject."""

# Words that programmers use for one another, and common short forms.
_ALIKE = (
    "check verify verification validate",
    "delete remove",
    "create make build",
    "get fetch retrieve",
    "save store persist",
    "run execute",
    "error exception err",
    "initialize init",
    "configuration config settings",
    "authentication auth",
    "database db",
    "directory folder dir",
    "argument arg",
    "parameter param",
    "application app",
    "context ctx",
    "message msg",
    "connection conn",
    "command cmd",
    "environment env",
    "utility util helper",
    "synchronize sync",
    "asynchronous async",
    "allocate alloc",
)
SYNONYMS = {term: group for group in map(terms_of, _ALIKE) for term in group}


def asked_roles(question: str) -> tuple[Role, str]:
    """The roles that a question asks for, and the question without the words that ask."""
    roles = SOURCE
    for role, pattern in _ASK_PATTERNS:
        question, count = pattern.subn(" ", question)
        if count:
            roles |= role
    for role, pattern in _NAMING:
        if pattern.search(question):
            roles |= role
    return roles, question
