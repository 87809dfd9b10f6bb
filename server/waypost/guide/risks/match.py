"""Finds the risks that a span hits, by the built-in triggers and the team's own."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from waypost.config.settings import RiskSpec
from waypost.guide.risks.built_in import BUILT_IN, FAMILY_OF_LANGUAGE, BuiltInRisk
from waypost.model.file_class import FileClass, Role, classify
from waypost.model.globs import compiled
from waypost.model.lazy_patterns import lazy_pattern

# Ample for any sane pattern on a large file. One that takes longer counts as a hit, so that it cannot hide a risk.
PATTERN_TIMEOUT = 0.25

# Comments, imports, doctests and docstrings mention what they do not do.
_INERT = lazy_pattern(
    r"""^[ \t]*(?:
        (?://|\#(?!\[)|\*(?:[ \t/]|$)|/\*|--[ ]|>>>|(?:import|use|using|require|from[ ][\w.]+[ ]import)[ ](?!\()).*
    ) | (?:\A|:\n)\s*[rRuU]?(\"\"\"|''')(?s:.*?)\1""",
    re.VERBOSE | re.MULTILINE,
)


class RiskHit(NamedTuple):
    """One risk that one span hits."""

    name: str
    specs: tuple[RiskSpec, ...]
    """What the config says of this risk where the span is."""
    line: int | None
    """Of the first match, counted from 0 in the span's text. None where the path is what hit."""


def hits(
    path: str, text: str, specs: Sequence[RiskSpec], names: Iterable[str], file: FileClass | None = None
) -> list[RiskHit]:
    """Those of the named risks that the span hits. The team's triggers add to the built-in ones.

    `file` is the file's class, where more than its path is known.
    """
    found, file = [], file or classify(path)
    for name in names:
        here = tuple(spec for spec in specs if spec.name == name and spec.reaches(path))
        if any(_excludes(spec, path) for spec in here if not spec.folder):
            continue
        built_in = BUILT_IN.get(name) if ships(path, file) else None
        if any(spec.covers(path) for spec in here) or (built_in and built_in.globs.matches(path)):
            found.append(RiskHit(name, here, None))
        elif (line := _first_match(path, file, text, here, built_in)) is not None:
            found.append(RiskHit(name, here, line))
    return found


def names_of(specs: Iterable[RiskSpec]) -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *(spec.name for spec in specs)]))


def _excludes(spec: RiskSpec, path: str) -> bool:
    return bool(spec.exclude) and compiled(spec.exclude).matches(path)


def ships(path: str, file: FileClass | None = None) -> bool:
    """Whether the file is part of the product, whoever wrote it: no test, example, doc or lock file."""
    file = file or classify(path)
    is_record = file.generated and not file.language
    return file.kind != "doc" and not is_record and not file.role & (Role.TEST | Role.EXAMPLE)


def _first_match(
    path: str, file: FileClass, text: str, specs: Sequence[RiskSpec], built_in: BuiltInRisk | None
) -> int | None:
    patterns = [pattern for spec in specs if not _excludes(spec, path) for pattern in spec.patterns]
    if patterns and file.kind != "doc":
        import regex

        for pattern in patterns:
            try:
                if own := regex.search(pattern, text, regex.MULTILINE, timeout=PATTERN_TIMEOUT):
                    return text.count("\n", 0, own.start())
            except TimeoutError:
                return 0
    family = FAMILY_OF_LANGUAGE.get(file.language)
    if built_in is None or family is None:
        return None
    code = _active(text)
    found = built_in.pattern(family).search(code)
    return code.count("\n", 0, found.start()) if found else None


@lru_cache(maxsize=1)
def _active(text: str) -> str:
    """The code with its inert lines emptied. It is cached because each risk asks for the same text in turn."""
    return _INERT.sub(lambda found: "\n" * found[0].count("\n"), text)
