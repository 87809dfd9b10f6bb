"""One caller's view of a repository's layout, made from the file list alone, so that it never waits for the index."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from waypost.guide.domains.domain import Domain
from waypost.guide.domains.inference import DomainFolder, divide, has_own_source
from waypost.guide.domains.manifests import Manifest, manifest_of
from waypost.guide.domains.tree import Folder, build_tree, own_paths, weight_of
from waypost.guide.file_cache import FileCache, cached_by_stat, file_cache
from waypost.index.generated import LONG_LINE, has_banner
from waypost.index.snapshot import Snapshot
from waypost.model.call import checkpoint
from waypost.model.file_class import FileClass
from waypost.model.globs import literal
from waypost.model.scope import Scope
from waypost.sources.repo import Repo

# A folder is taken for generated if this many of its files, spread over it, all are.
_SAMPLES = 3


class Survey:
    """A repository's folders, packages and domains, from the files in scope alone, so it can show no other."""

    def __init__(self, repo: Repo, snapshot: Snapshot, scope: Scope) -> None:
        self.repo = repo
        self.snapshot = snapshot
        self.scope = scope
        self.paths: Sequence[str] = snapshot.select(scope)
        self._tree: Folder | None = None

    def succeeded_by(self, snapshot: Snapshot) -> "Survey":
        """The survey of a later snapshot. It takes over the costly tree, if that would be the same."""
        survey = Survey(self.repo, snapshot, self.scope)
        changed = snapshot.changed_since(self.snapshot.generation) if snapshot.paths is self.snapshot.paths else None
        if changed is not None and all(self._mapped_as(path) == survey._mapped_as(path) for path in changed):
            survey._tree = self._tree
        return survey

    @property
    def tree(self) -> Folder:
        if self._tree is None:
            self._tree = self.tree_of(self.paths, own_only=True)
        return self._tree

    def tree_of(self, paths: Sequence[str], *, own_only: bool = False) -> Folder:
        """The tree of these paths. `own_only` leaves out what is generated or vendored, unless that is all."""
        classify = self.snapshot.classify
        return build_tree((own_only and own_paths(paths, classify)) or paths, self._size, classify)

    @cached_property
    def packages(self) -> Mapping[str, Manifest]:
        """The manifests, by folder. A workspace's members are found by their own, whichever tool lists them."""
        cache, found = file_cache(self.repo), {}
        # Manifests among tests and examples are fixtures, and a setup.py in a Python package is a module.
        inner = (each for above in self.tree.walk() if not above.supporting for each in above.folders.values())
        for folder in (self.tree, *(each for each in inner if each.bulk and "__init__.py" not in each.files)):
            checkpoint()
            if manifest := manifest_of(cache, folder):
                found[folder.path] = manifest
        return found

    @cached_property
    def declared(self) -> Mapping[Domain, Sequence[str]]:
        """Each declared domain with its files."""
        domains = (Domain.declared_by(spec, self.repo.name) for spec in self.snapshot.config.domains.values())
        held = {domain: domain.select(self.paths) for domain in domains}
        return {domain: paths for domain, paths in held.items() if paths or not self.scope.confined}

    @cached_property
    def parts(self) -> list[DomainFolder]:
        cache = file_cache(self.repo)
        parts = divide(self.tree, {path: each for path, each in self.packages.items() if path})
        if has_own_source(self.tree, self.tree) and not _all_generated(cache, self.tree.sources()):
            project = self.packages.get("", Manifest()).name.rpartition("/")[2]
            parts.insert(0, DomainFolder(self.tree, (project or "root", "root", "."), divided=True))
        return [part for part in parts if part.divided or not _all_generated(cache, _sources_below(part.folder))]

    @cached_property
    def inferred(self) -> Mapping[Domain, DomainFolder]:
        """The parts that the declared domains leave mostly uncovered."""
        covered = {path for paths in self.declared.values() for path in paths}
        parts = [part for part in self.parts if not (covered and _mostly(part, covered))]
        names = _name(parts, taken={domain.name for domain in self.declared})
        return {self._domain(names[part], part.folder.path): part for part in parts}

    @cached_property
    def domains(self) -> list[Domain]:
        return [*self.declared, *self.inferred]

    def named(self, name: str) -> Domain | None:
        """The domain of this name, or the inferred one with this folder or package name. Exact case comes first."""
        spec = self.snapshot.config.domains.get(name)
        if spec and not self.scope.confined:
            return Domain.declared_by(spec, self.repo.name)
        aliases = [(domain.name, domain) for domain in self.domains]
        aliases += [(part.folder.path, domain) for domain, part in self.inferred.items() if part.folder.path]
        aliases += [(each.name, self._domain(each.name, path)) for path, each in self.packages.items() if path]
        exact = (domain for alias, domain in aliases if alias == name.rstrip("/"))
        folded = (domain for alias, domain in aliases if alias.casefold() == name.casefold())
        return (next(exact, None) or next(folded, None)) if name.strip("/") else None

    def _mapped_as(self, path: str) -> tuple[int, FileClass]:
        return weight_of(self._size(path)), self.snapshot.classify(path)

    def _size(self, path: str) -> int:
        entry = self.snapshot.entry(path)
        return entry.size if entry else 0

    def _domain(self, name: str, folder: str) -> Domain:
        paths, exclude = ((literal(folder),), ()) if folder else (("/*",), ("/*/*",))
        return Domain(name, paths, exclude, folder=folder, repo=self.repo.name)


@cached_by_stat
def is_generated(cache: FileCache, path: str) -> bool:
    """Whether the file's first bytes show it to be generated. This needs no index."""
    if (stated := cache.overrules(path).generated) is not None:
        return stated
    opening = cache.first_bytes(path, 2 * LONG_LINE).decode("utf-8-sig", "replace")
    longest = max(opening.split("\n"), key=len)
    # Minified code is full of statements, and a long line of data has none.
    is_packed = len(longest) >= LONG_LINE and longest.count(";") + longest.count("(") > 10
    return has_banner(opening) or (is_packed and path.endswith(("js", ".css")))


def _sources_below(folder: Folder) -> list[str]:
    return [each.join(name) for each in folder.walk() for name in each.sources() if name != "__init__.py"]


def _all_generated(cache: FileCache, sources: Sequence[str]) -> bool:
    samples = {sources[(len(sources) - 1) * at // (_SAMPLES - 1)] for at in range(_SAMPLES) if sources}
    return bool(samples) and all(is_generated(cache, path) for path in samples)


def _mostly(part: DomainFolder, covered: set[str]) -> bool:
    folder = part.folder
    paths = [folder.join(name) for name in folder.sources()] if part.divided else []
    paths = paths or list(folder.paths())
    return 2 * sum(path in covered for path in paths) > len(paths)


def _name(parts: Sequence[DomainFolder], taken: set[str]) -> dict[DomainFolder, str]:
    """A unique name for each part. The short one goes to a folder with source, then the shallower, then the larger."""

    def claim(part: DomainFolder) -> tuple[bool, int, bool, int]:
        return not part.folder.weight, part.folder.path.count("/"), not part.folder.path, -part.folder.count

    names = {}
    for part in sorted(parts, key=claim):
        choices = [re.sub(r"[^\w@./+-]", "-", name).lstrip("-") or "root" for name in part.names]
        name = next((name for name in choices if name not in taken), f"{choices[-1]}-{len(taken)}")
        taken.add(name)
        names[part] = name
    return names
