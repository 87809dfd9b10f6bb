"""What a file is for, going by its path."""

import re
from enum import IntFlag
from functools import lru_cache

from waypost.index.generated import above_packages
from waypost.sources.kinds import kind_of


class Role(IntFlag):
    """A file with no role is the product's own source."""

    TEST = 1
    DOC = 2
    EXAMPLE = 4
    DATA = 8
    """Configuration, fixtures, templates, translations."""
    OUTDATED = 16
    """Vendored and superseded code, and records of the past."""


SOURCE = Role(0)

_FOLDERS = {
    Role.TEST: r"(?:.*[._-])?tests?|tests[_-].*|__tests__|__mocks__|specs?|e2e|testdata|testfixtures|javatests"
    r"|(?-i:.*[a-z]Tests?)",
    Role.DOC: r"docs?|documentation|man",
    Role.EXAMPLE: r"_?examples?|samples?|demos?|tutorials?|docs?_src|bench(?:es|marks?)?|.*[_-]bench(?:marks)?",
    Role.OUTDATED: r"_?vendor(?:ed)?|third[_-]?party|3rdparty|externals?|deps|legacy|deprecated|releases|changelogs?",
}
_NAMES = {
    Role.TEST: r"test_.*\.(?:py|rb|c|cc|cpp)|tests\.[^.]*|conftest\.py|.*[._-](?:tests?|spec|unittest)\.[^.]*"
    r"|(?-i:.*[a-z](?:Tests?|Spec))\..*|.*\.bats",
    Role.DOC: r".*\.(?:tex|pod)",
    Role.EXAMPLE: r".*\.ipynb|.*_(?:bench(?:mark)?|example)s?\.[^.]*",
    Role.DATA: r".*\.(?:jsonl|xml|html?|s?css|svg|[ct]sv|pot?|in|dat)",
    Role.OUTDATED: r"(?:changelog|changes|history|news|release[_-]?notes)(?:\.(?:md|rst|txt))?",
}
_KINDS = {"code": SOURCE, "doc": Role.DOC, "config": Role.DATA}
_FOLDER_PATTERNS = [(role, re.compile(pattern, re.IGNORECASE)) for role, pattern in _FOLDERS.items()]
_NAME_PATTERNS = [(role, re.compile(pattern, re.IGNORECASE)) for role, pattern in _NAMES.items()]


@lru_cache(maxsize=1 << 13)
def folder_role(folder: str) -> Role:
    above, slash, name = above_packages(folder).rpartition("/")
    return folder_role(above) | folder_role(name) if slash else _matching(_FOLDER_PATTERNS, name)


@lru_cache(maxsize=1 << 13)
def name_role(name: str) -> Role:
    prose = name.endswith(".txt") and not name.lower().startswith(("cmakelists", "requirements"))
    return _matching(_NAME_PATTERNS, name) | (Role.DOC if prose else _KINDS[kind_of(name)])


def _matching(patterns: list[tuple[Role, re.Pattern[str]]], name: str) -> Role:
    return Role(sum(role for role, pattern in patterns if pattern.fullmatch(name)))
