"""Says how one file or folder is classed, and why."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from waypost.access.paths import below, normalised
from waypost.access.secrets import is_secret, is_version_control
from waypost.config.settings import Config
from waypost.index.builder.analysis import MAX_PARSED_CHARACTERS
from waypost.index.files.classes import deciding
from waypost.index.files.entry import skip_reason
from waypost.index.generated import has_banner, has_source_map, is_minified
from waypost.index.snapshot import Snapshot
from waypost.model.errors import Invalid, NoSuchPath, WaypostError
from waypost.model.file_class import FileClass, Role, Trait, classify
from waypost.model.globs import compiled
from waypost.model.locator import printed
from waypost.model.symbols import Parse
from waypost.model.text import Document
from waypost.sources.repo import Repo

_ROLES: dict[Trait, Role] = {"test": Role.TEST, "doc": Role.DOC, "example": Role.EXAMPLE, "outdated": Role.OUTDATED}
_TRAITS: tuple[Trait, ...] = ("generated", "vendored", *_ROLES)


class Fact(NamedTuple):
    name: str
    value: str
    why: str


@dataclass(frozen=True)
class Explanation:
    path: str
    summary: str
    """What Waypost does with it."""
    facts: tuple[Fact, ...]


def path_inside(root: Path, typed: str) -> str:
    """Returns the path from the root. It may be typed from the working folder or from the root."""
    here = Path(os.path.abspath(typed))
    from_here = below(root, here.parent.resolve() / here.name)
    if from_here is not None and (os.path.lexists(here) or os.path.isabs(typed)):
        return from_here
    if (path := normalised(typed.replace("\\", "/"))) is None:
        raise Invalid(f"The path lies outside the root, {root}. Pass one inside it, or another --root.")
    return path


def explain(repo: Repo, path: str) -> Explanation:
    if not os.path.lexists(repo.root / path):
        raise NoSuchPath("No such file or folder. Find it with: waypost search --mode files NAME")
    config = repo.configs.at(path)
    if repo.gate.hides(path, config):
        return Explanation(path, "never served", (_why_hidden(path, config),))
    path = repo.gate.admit(path)
    snapshot = repo.index.snapshot()
    if (repo.root / path).is_dir():
        path = "" if path == "." else f"{path}/"
        return _explanation(snapshot, path, list(_traits(snapshot, path)))
    facts = {each.name: each for each in _traits(snapshot, path)}
    if config.says_secret(path) is False and is_secret(path):
        facts["secret"] = Fact("secret", "no", "files.secret in the config, approved with waypost trust")
    if (binary := config.says_binary(path)) is not None:
        facts["binary"] = Fact("binary", "yes" if binary else "no", "files.binary in the config")
    try:
        document = repo.gate.read(path)
    except WaypostError as error:
        reason = skip_reason(error)
        facts.setdefault(reason, Fact(reason, "yes", error.message.removesuffix(".")))
        return Explanation(path, "found by its name only", tuple(facts.values()))
    of_text = _text_facts(document, repo.index.parse(document), config)
    return _explanation(snapshot, path, [*facts.values(), *(each for each in of_text if each.name not in facts)])


def _explanation(snapshot: Snapshot, path: str, facts: list[Fact]) -> Explanation:
    for reason, paths in snapshot.left_out.items():
        if any(each == path or (each.endswith("/") and path.startswith(each)) for each in paths):
            by = "ignore in the config" if snapshot.config.ignores(path.rstrip("/")) else "git's ignore rules"
            facts.insert(0, Fact(reason, "yes", by if reason == "ignored" else "such paths are not listed"))
            return Explanation(path, "read by its path, but not searched or mapped", tuple(facts))
    foreign = any(each.name in ("generated", "vendored") and each.value == "yes" for each in facts)
    summary = "read and searched exactly, but not ranked or mapped" if foreign else "read, searched, ranked and mapped"
    return Explanation(path or ".", summary, tuple(facts))


def _why_hidden(path: str, config: Config) -> Fact:
    if is_version_control(path):
        return Fact("version control", "yes", "its path")
    if broken := config.closed_by(path):
        return Fact("denied", "yes", f"the deny list of {printed(broken)} cannot be read")
    if config.denies(path):
        return Fact("denied", "yes", "deny in the config")
    why = "files.secret in the config" if config.says_secret(path) else "its name"
    if compiled(config.secrets.exclude).matches(path):
        return Fact("secret", "yes", f"{why}; the config's exception waits for: waypost trust")
    return Fact("secret", "yes", f'{why}; to serve it, add "!/{printed(path)}" to files.secret and run waypost trust')


def _traits(snapshot: Snapshot, path: str) -> Iterator[Fact]:
    """Yields each trait that the path has, and each that it would have but for an overruling."""
    found = snapshot.classify(path)
    rulings = deciding(path, snapshot.classifier.rulings(path.rpartition("/")[0]))
    for trait in _TRAITS:
        if ruling := rulings.get(trait):
            yield Fact(trait, "yes" if ruling.value else "no", ruling.reason)
        elif _has(found, trait):
            why = "it is vendored" if trait == "outdated" and found.vendored else _guessed_by(path, trait)
            yield Fact(trait, "yes", why)


def _has(found: FileClass, trait: Trait) -> bool:
    return _ROLES[trait] in found.role if trait in _ROLES else bool(getattr(found, trait))


def _guessed_by(path: str, trait: Trait) -> str:
    folders = (path[: end + 1] for end, char in enumerate(path) if char == "/")
    if folder := next((each for each in folders if _has(classify(each), trait)), ""):
        return f"the folder {printed(folder)}"
    return "its name" if _has(classify(path.rpartition("/")[2]), trait) else "its name and its folder"


def _text_facts(document: Document, parse: Parse, config: Config) -> Iterator[Fact]:
    text = document.text
    signs = {
        "a comment at its top says so": has_banner(text),
        "its last line names a source map": has_source_map(text),
        "most of it stands in very long lines": is_minified(text, parse.symbols),
        "it is too large to parse": len(text) > MAX_PARSED_CHARACTERS,
    }
    if shown := [sign for sign, holds in signs.items() if holds]:
        yield Fact("generated", "yes", shown[0])
    if parse.language:
        is_mapped = config.language_of(document.path) == parse.language
        yield Fact("language", parse.language, "languages in the config" if is_mapped else "its name and first lines")
    else:
        yield Fact("language", "none", parse.problem or "no parser takes it, so it is searched as lines")
    if document.flags:
        yield Fact("saved as", "; ".join(document.flags), "its bytes")
    if document.is_masked:
        yield Fact("masked", "yes", "it holds what looks like a credential")
