"""What one caller may see."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from waypost.model.globs import Globs
from waypost.model.locator import PACKAGE, unqualified
from waypost.model.text import version_of


@dataclass(frozen=True)
class Layer:
    """Paths that match `include` (any path, if it is None) and not `exclude`."""

    include: Globs | None = None
    exclude: Globs = Globs()  # noqa: RUF009 - immutable
    provisional: bool = False
    """It follows today's config, so it is no part of the scope's identity."""

    def allows(self, path: str) -> bool:
        return (self.include is None or self.include.matches(path)) and not self.exclude.matches(path)


@dataclass(frozen=True)
class Scope:
    """The intersection of its layers, so it can only ever narrow. Hashable, so it can key a cache.

    Paths in another repository are spelled `repo:NAME/PATH`.
    """

    layers: tuple[Layer, ...] = ()
    confined: bool = False
    """A boundary, not a filter: what lies outside must answer exactly as what does not exist."""
    outside: tuple[str, ...] = ()
    """The locators other than paths that a confined or remote caller may read. `jira:` stands for all of its kind."""
    remote: bool = False
    """The caller is on another machine, so it is told no path of this one."""
    grants: tuple[str, ...] = ()
    """The installed packages that a configured scope opens to it, beside those in `outside`."""
    packages: tuple[str, ...] = ()
    """The installed packages that a search covers, as in `dep:flask`."""
    package_paths: Layer | None = None
    """What it covers of them. `layers` do not apply to a package."""
    domain: str = field(default="", compare=False)
    """The argument that narrowed it for a search, which the locators of related searches repeat."""
    repos: tuple[str, ...] = ()
    """The other repositories that a search names. A linked worktree is searched only then."""

    @cached_property
    def label(self) -> str:
        """The scope in a few words, for the record of what was served under it."""
        if self.confined:
            # A boundary's patterns name what it leaves out.
            return f"confined:{version_of(ascii([each for each in self.layers if not each.provisional]))[:12]}"
        parts = (
            ",".join([*(layer.include.patterns if layer.include else ()), *(f"!{p}" for p in layer.exclude.patterns)])
            for layer in self.layers
        )
        return " & ".join(filter(None, (*parts, ",".join(self.packages)))) or "all"

    def allows(self, path: str) -> bool:
        if path.startswith(PACKAGE):
            is_covered = self.package_paths is None or self.package_paths.allows(path)
            return is_covered and self.allows_package(unqualified(path)[0])
        return all(layer.allows(path) for layer in self.layers)

    def allows_package(self, label: str) -> bool:
        """Whether the package is open to the caller. A grant is for all its files and versions."""
        granted = map(_granted, (*self.outside, *self.grants))
        return not (self.confined or self.remote) or not {PACKAGE, _granted(label)}.isdisjoint(granted)

    def allows_outside(self, locator: str) -> bool:
        """Whether this locator, or the one that it is a part of, is open to the caller."""
        return not (self.confined or self.remote) or any(
            locator == each or locator.startswith(each if each.endswith(("/", ":")) else (f"{each}#", f"{each}/"))
            for each in self.outside
        )

    def narrow(self, include: Iterable[str] | None, exclude: Iterable[str] = ()) -> "Scope":
        layer = Layer(None if include is None else Globs.of(include), Globs.of(exclude))
        return replace(self, layers=(*self.layers, layer))

    def within(self, other: "Scope") -> "Scope":
        """What both allow, for the caller whose scope `other` is."""
        layers = tuple(dict.fromkeys((*other.layers, *self.layers)))
        outside = tuple(filter(other.allows_outside, self.outside)) if self.confined else other.outside
        shared = tuple(filter(other.allows_package, self.grants)) if other.confined else self.grants
        grants = shared if self.confined else other.grants
        return replace(other, layers=layers, confined=self.confined or other.confined, outside=outside, grants=grants)


def _granted(label: str) -> str:
    """A package's label without its version, however a user would write it."""
    return re.sub(r"(?<!:)@.*", "", label).rstrip("/").lower().replace("_", "-").replace("/", "+")


EVERYTHING = Scope()
