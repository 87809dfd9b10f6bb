"""Finds the definition that a name without a path means, and the nearest names when it means none."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from waypost.index.snapshot import Snapshot
from waypost.model.errors import Ambiguous, NoSuchPath
from waypost.model.file_class import Role, classify
from waypost.model.locator import Locator, qualified
from waypost.model.scope import Scope
from waypost.model.symbols import CODE_KINDS, TYPE_KINDS, Symbol
from waypost.sources.repo import Repo
from waypost.sources.spans import MAX_CANDIDATES

# Deeper than any hierarchy that people write; it also bounds one that is made to explode.
_MAX_ANCESTORS = 200
# The most files whose names are compared with a misspelled one.
_MAX_NEAR_FILES = 300
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?\Z")


class Definition(NamedTuple):
    repo: Repo
    path: str
    symbol: Symbol

    @property
    def locator(self) -> Locator:
        return Locator(self.path, repo=self.repo.name, name=self.symbol.name)


class Names:
    """The definitions that one caller may see in some repositories. Made for one look-up."""

    def __init__(self, repos: Sequence[Repo], scope: Scope) -> None:
        self._repos = repos
        self._scope = scope

    def find(self, name: str) -> Locator | None:
        """The one definition of a bare or dotted name, or the member that it inherits. Several are `Ambiguous`."""
        owner, _, leaf = name.rpartition(".")
        found = self._named(name)
        code = [each for each in found if each.symbol.kind not in ("section", "key")]
        return _only(code or (self._inherited(self._named(owner), leaf) if owner else []) or found, name)

    def inherited_in(self, locator: Locator) -> Locator | None:
        """The member that a type in the locator's file inherits under the locator's name."""
        owner, _, leaf = re.sub(r"::|->|#", ".", locator.name).removesuffix("()").rpartition(".")
        path = posixpath.normpath(locator.target)
        owners = [
            each
            for repo in self._repos
            if repo.name == locator.repo and self._shows(repo, path)
            for each in self._defined_in(repo, path)
            if not owner or f".{each.symbol.name}".endswith(f".{owner}")
        ]
        return _only(self._inherited(owners, leaf), locator.name)

    def miss(self, name: str, paths: Sequence[str]) -> NoSuchPath:
        """The error for a name that nothing defines. It offers the nearest definitions, and then `paths`."""
        pending = any(self._shows(repo, path) for repo, each in self._snapshots.items() for path in each.pending)
        near = (*map(str, _ordered(self._near(name), name)[:3]), *paths)
        if pending:
            return NoSuchPath("No such file or folder, and no such definition is indexed yet. Ask again shortly.", near)
        return NoSuchPath("No such file, folder or definition. Search for the name, or read . for the map.", near)

    @cached_property
    def _snapshots(self) -> dict[Repo, Snapshot]:
        return {repo: repo.indexed() for repo in self._repos}

    def _shows(self, repo: Repo, path: str) -> bool:
        return self._scope.allows(qualified(repo.name, path))

    def _defined_in(self, repo: Repo, path: str) -> Iterator[Definition]:
        return (Definition(repo, path, symbol) for symbol in self._snapshots[repo].parse(path).symbols)

    def _with_leaf(self, leaf: str) -> list[Definition]:
        return [
            each
            for repo, snapshot in self._snapshots.items()
            for path in snapshot.defining(leaf)
            if self._shows(repo, path)
            for each in self._defined_in(repo, path)
            if each.symbol.leaf == leaf
        ]

    def _named(self, name: str) -> list[Definition]:
        """The definitions whose name ends so, with its module before it; failing those, with a package above that."""
        namesakes = self._with_leaf(name.rpartition(".")[2])
        if found := [each for each in namesakes if f".{each.symbol.name}".endswith(f".{name}")]:
            return found
        placed = [
            (each, f".{name.removesuffix(each.symbol.name)}", _module(each.path))
            for each in namesakes
            if name.endswith(f".{each.symbol.name}")
        ]
        found = [each for each, before, module in placed if module.endswith(before)]
        return found or [each for each, before, module in placed if before in module]

    def _inherited(self, owners: Iterable[Definition], leaf: str) -> list[Definition]:
        """For each type among `owners`, the member of that name in the first of its ancestors that has one."""
        members, found = self._with_leaf(leaf), list[Definition]()
        for owner in (each for each in owners if members and each.symbol.bases):
            for ancestor in self._ancestors(owner):
                name = f"{ancestor.symbol.name}.{leaf}"
                named = [each for each in members if each.symbol.name == name and each.repo is ancestor.repo]
                # In Go and C++, a type's members may stand in the files beside it.
                beside = [each for each in named if _folder(each) == _folder(ancestor) and each.symbol.parent < 0]
                if own := [each for each in named if each.path == ancestor.path] or beside:
                    found += own
                    break
        return found

    def _ancestors(self, start: Definition) -> list[Definition]:
        """The types above this one, left to right and depth first. A shared base comes after all that extend it."""

        def walk(child: Definition, below: tuple[Definition, ...]) -> Iterator[Definition]:
            for written in child.symbol.bases:
                for base in (each for each in self._bases(child, written) if each not in below):
                    yield base
                    yield from walk(base, (*below, base))

        visits = list(islice(walk(start, (start,)), _MAX_ANCESTORS))
        return list(dict.fromkeys(reversed(visits)))[::-1]

    def _bases(self, child: Definition, written: str) -> list[Definition]:
        """The types that a base's name may mean in the child's file. One from a library means none."""
        *outer, leaf = re.split(r"\.|::|\\", re.split(r"[\[<(]", written)[0].strip())
        first, parse = (outer or [leaf])[0], self._snapshots[child.repo].parse(child.path)
        imported = next((each for each in parse.imports if first == (each.alias or each.name or each.module)), None)
        if imported and not outer and imported.name not in ("", "default"):
            leaf = imported.name
        types = [
            each
            for each in self._with_leaf(leaf)
            if each.symbol.kind in TYPE_KINDS and each != child and _family(each.path) == _family(child.path)
        ]
        if not imported and not outer and (local := [each for each in types if each.path == child.path]):
            return local
        module = _SCRIPT_ENDING.sub("", imported.module) if imported else ""
        words = [*re.findall(r"\w+", module.replace("-", "_")), *outer[1 if imported else 0 :]]
        placed = [each for each in types if words and f".{words[-1].lower()}." in _module(each.path).lower()]
        is_own = not words or module.startswith((".", "crate", "super", "self"))
        types = placed or (types if is_own else [])
        depths = {each: len(posixpath.commonpath([each.path, child.path])) for each in types}
        return [each for each in types if depths[each] == max(depths.values())]

    def _near(self, name: str) -> list[Definition]:
        """The owner's members that are spelled much like the name's end; else any definitions that are."""
        owner, _, leaf = name[-200:].rpartition(".")
        types = [each for each in self._named(owner) if each.symbol.kind in TYPE_KINDS] if owner else []
        members = [
            each
            for kin in chain(types[:MAX_CANDIDATES], *map(self._ancestors, types[:MAX_CANDIDATES]))
            for each in self._defined_in(kin.repo, kin.path)
            if each.symbol.name.startswith(f"{kin.symbol.name}.")
        ]
        return _closest(leaf, members) or self._with_leaf(leaf) or _closest(leaf, self._sharing_text(leaf))

    def _sharing_text(self, leaf: str) -> Iterator[Definition]:
        """The definitions in files that hold all of the name's words, or a half of it: one slip spares the other."""
        middle = len(leaf) // 2
        for repo, snapshot in self._snapshots.items():
            wanted = (_WORD.findall(leaf), [leaf[:middle]], [leaf[middle:]], [leaf[: middle - 1]], [leaf[middle + 1 :]])
            found = [snapshot.containing(texts) for texts in wanted if any(len(each) > 2 for each in texts)]
            # The halves of a short name say too little, but a small tree can be looked through whole.
            found += [list(paths)] if len(paths := snapshot.select(self._scope)) <= _MAX_NEAR_FILES else []
            shown = ([path for path in each if self._shows(repo, path)] for each in found)
            for path in islice(dict.fromkeys(chain(*sorted(shown, key=len))), _MAX_NEAR_FILES):
                yield from self._defined_in(repo, path)


def is_file_name(name: str) -> bool:
    """Whether a dotted name ends as files do."""
    kind = classify(name)
    return "." in name and bool(kind.language or kind.role & (Role.DOC | Role.DATA))


def _only(found: Sequence[Definition], name: str) -> Locator | None:
    # A prototype, or a block that adds methods, is no rival to the definition itself.
    chosen = _ordered([each for each in found if each.symbol.kind not in ("declaration", "extension")] or found, name)
    if len(chosen) > 1:
        raise Ambiguous(f"{len(chosen)} places define that name. Pick one:", tuple(map(str, chosen[:MAX_CANDIDATES])))
    return chosen[0] if chosen else None


def _ordered(found: Iterable[Definition], name: str) -> list[Locator]:
    """The locators of these definitions: source first, and tests and copied code last."""

    def rank(each: Definition) -> tuple[bool, bool, bool, bool, int, str]:
        kind = classify(each.path)
        is_test, is_nested = Role.TEST in kind.role, each.symbol.name != name
        return not kind.is_own, is_test, bool(kind.role), is_nested, len(each.path), each.path

    return list(dict.fromkeys(each.locator for each in sorted(found, key=rank)))


def _closest(leaf: str, definitions: Iterable[Definition]) -> list[Definition]:
    by_key: dict[str, list[Definition]] = {}
    for each in definitions:
        if each.symbol.kind in CODE_KINDS:
            by_key.setdefault(each.symbol.leaf.lower().replace("_", ""), []).append(each)
    nearest = get_close_matches(leaf.lower().replace("_", ""), by_key, 1, 0.75)
    return by_key[nearest[0]] if nearest else []


def _module(path: str) -> str:
    """The path as a dotted name, with a dot at each end."""
    return f".{posixpath.splitext(path)[0].removesuffix('/__init__').replace('/', '.').replace('-', '_')}."


def _folder(definition: Definition) -> str:
    return posixpath.dirname(definition.path)


def _family(path: str) -> str:
    """What languages have in common that can extend one another's types."""
    language = classify(path).language
    kin = {"TypeScript": "JavaScript", "Python stub": "Python", "C header": "C++", "Kotlin": "Java", "Scala": "Java"}
    return kin.get(language, language)
