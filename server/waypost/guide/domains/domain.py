"""A domain, declared or inferred, and the paths that it holds."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from waypost.config.place import Place
from waypost.config.settings import DomainSpec
from waypost.model.globs import Globs, is_anchored
from waypost.model.scope import Layer

_OTHER_REPOS = "/repo:*"
# The part of a glob that any matching path must hold as it is. Other scripts are left out: their form may differ.
_PLAIN_START = re.compile(r"(?:\.?/)*((?:[\w@:+-]|\.(?!/)|/(?![/.*]|\Z))*)", re.ASCII)
_PLAIN_RUN = re.compile(r"[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Domain:
    name: str
    paths: tuple[str, ...]
    """Globs from the root of its repository, as are `exclude`, `rules` and `entry`."""
    exclude: tuple[str, ...] = ()
    summary: str = ""
    """As declared. An inferred domain's is read only when a map shows it."""
    rules: tuple[str, ...] = ()
    entry: tuple[str, ...] = ()
    folder: str | None = None
    """The folder that it was inferred from; None if it is declared."""
    repo: str = ""

    @staticmethod
    def declared_by(spec: DomainSpec, repo: str) -> "Domain":
        return Domain(spec.name, spec.paths, spec.exclude, spec.summary, spec.rules, spec.entry, repo=repo)

    @property
    def declared(self) -> bool:
        return self.folder is None

    def covers(self, path: str) -> bool:
        """Whether the domain holds `path`, spelled as in results: behind `repo:NAME/` in another repository."""
        return self.layer.allows(path)

    @cached_property
    def layer(self) -> Layer:
        return layer_in(self.repo, self.paths, self.exclude)

    def select(self, paths: Sequence[str]) -> list[str]:
        """Those of its repository's sorted `paths` that it holds."""
        excluded = Globs(self.exclude)
        found = {path for glob in self.paths for path in matching(glob, paths)}
        return sorted(path for path in found if not excluded.matches(path)) if excluded else sorted(found)


def layer_in(repo: str, include: Iterable[str], exclude: Iterable[str] = ()) -> Layer:
    """A layer of these globs that matches in one repository only."""
    place = Place(below=f"repo:{repo}" if repo else "")
    include, exclude = place.globs(include), place.globs(exclude)
    if not repo and not all(map(_start, include)):
        exclude = (*exclude, _OTHER_REPOS)
    return Layer(Globs.of(include), Globs.of(exclude))


def matching(glob: str, paths: Sequence[str]) -> Iterator[str]:
    """The sorted `paths` that match. Most are ruled out without the glob, which matters with hundreds of domains."""
    candidates: Iterable[str] = paths
    if start := _start(glob):
        candidates = paths[bisect_left(paths, start) : bisect_left(paths, start + "\U0010ffff")]
    elif needle := max(_PLAIN_RUN.findall(re.split(r"[\[{]", glob)[0]), key=len, default=""):
        candidates = (path for path in paths if needle in path)
    return filter(Globs((glob,)).matches, candidates)


def _start(glob: str) -> str:
    found = _PLAIN_START.match(glob) if is_anchored(glob.partition("{")[0]) else None
    return found[1].rstrip("./") if found else ""
