"""The programming languages, each described by the header of its file in `queries/`."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

GUESSED = "guessed"
"""The `Parse.language` of a file whose definitions are guessed. It is none of `languages()`: its calls are unknown."""

_QUERIES = Path(__file__).with_name("queries")
_SETTING = re.compile(r"^;; ([a-z-]+): (.+)$", re.MULTILINE)


class Language(NamedTuple):
    """One language's grammar, query and settings, which docs/internals/extending.md explains."""

    name: str
    grammar: str
    query: str
    family: str
    files: tuple[str, ...]
    shebangs: tuple[str, ...]
    claims: str
    wrappers: frozenset[str]
    blank: tuple[str, ...]
    unwrap: str
    rescue: tuple[str, ...]
    selves: frozenset[str]
    supers: frozenset[str]
    constructors: tuple[str, ...]
    traits: frozenset[str]


@cache
def languages() -> dict[str, Language]:
    """Returns the languages by name. A file that starts with `_` holds patterns that several of them include."""
    return {file.stem: _load(file) for file in sorted(_QUERIES.glob("[!_]*.scm"))}


def _with_includes(file: Path) -> str:
    text = file.read_text(encoding="utf-8")
    included = [name for key, value in _SETTING.findall(text) if key == "include" for name in value.split()]
    return "\n".join([text, *(_with_includes(_QUERIES / f"{name}.scm") for name in included)])


def _load(file: Path) -> Language:
    query = _with_includes(file)
    settings: dict[str, list[str]] = defaultdict(list)
    for key, value in _SETTING.findall(query):
        settings[key].append(value)

    def words(key: str) -> tuple[str, ...]:
        return tuple(" ".join(settings[key]).split())

    return Language(
        name=file.stem,
        grammar="".join(settings["grammar"][:1]),
        query=query,
        family=next(iter(settings["family"]), file.stem),
        files=words("files"),
        shebangs=words("shebangs"),
        claims="|".join(settings["claims"]),
        wrappers=frozenset(words("wrappers")),
        blank=tuple(settings["blank"]),
        unwrap="|".join(settings["unwrap"]),
        rescue=tuple(settings["rescue"]),
        selves=frozenset(words("self")),
        supers=frozenset(words("super")),
        constructors=words("constructors"),
        traits=frozenset(words("traits")),
    )
