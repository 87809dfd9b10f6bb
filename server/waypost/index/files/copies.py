"""Tells whether a folder with a name such as `vendor` holds other projects' code, by where it lies and what it holds.

An app's `vendor/` may be about the people who sell to it, and its `deps/` about injection. To take own code for a copy
hides it, so a folder is a copy only on evidence.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class FolderListing(NamedTuple):
    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()


class Verdict(NamedTuple):
    folder: str
    copied: bool
    reason: str


_PLACE = r"vendors?|third[-_]?party|3rd[-_]?party|deps|extern|externals?|pods"
_SUSPECT = re.compile(rf"(?:^|/)(?:{_PLACE})(?:/|\Z)", re.IGNORECASE)
_NAME = re.compile(_PLACE, re.IGNORECASE)
# The package managers that fill a folder beside their manifest.
_FILLED_BESIDE = {"vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml"), "Pods": ("Podfile",)}
_MANIFESTS = tuple(name for names in _FILLED_BESIDE.values() for name in names)
_INVENTORY = re.compile(r"modules\.txt|autoload\.php|vendor\.(?:txt|json)|Manifest\.lock|.*\.min\.(?:js|css)")
_ORIGIN = re.compile(
    r"(?:(?:MIT-|UN)?LICEN[CS]E|COPYING|COPYRIGHT)(?:[_-][\w.-]+|\.(?:txt|md|rst|mit|bsd|apache|lesser|lib))?"
    r"|.+[._-]LICEN[CS]E(?:\.txt)?|\.git|\.cargo-checksum\.json|README\.chromium"
    r"|.*\.min\.(?:js|css)|jquery[.-].*js",
    re.IGNORECASE,
)
_RELEASE = re.compile(r"[a-z][_-]v?\d+\.\d[\w.-]*\Z", re.IGNORECASE)
_ABOUT_THE_FOLDER = re.compile(r"readme.*|\..*|__init__\.py|cmakelists\.txt|makefile|build(?:\.bazel)?", re.IGNORECASE)
_TOP_OF_SOURCE = re.compile(r"(?:src|lib)/(?:vendor|third[-_]?party|3rd[-_]?party)", re.IGNORECASE)
# A package manager's folder may hold thousands, and its first ones tell as much.
_MAX_INSPECTED = 100


def bears_on_copies(path: str) -> bool:
    """Whether the coming or going of this file may change a verdict."""
    return path.endswith(_MANIFESTS) or _SUSPECT.search(path) is not None


def judge_folder(folder: str, listing_of: Callable[[str], FolderListing]) -> list[Verdict]:
    """Returns what the disk shows about this folder, or about those directly in it. Most folders have no verdict."""
    parent, _, name = folder.rpartition("/")
    if not _NAME.fullmatch(name):
        return []
    files, folders = listing_of(folder)
    if "__init__.py" in files and not files.isdisjoint(("apps.py", "models.py", "views.py")):
        return [Verdict(folder, False, "it is an app's package")]
    for manifest in _FILLED_BESIDE.get(name, ()):
        if manifest in listing_of(parent).files:
            return [Verdict(folder, True, f"it lies beside {manifest}")]
    if marks := sorted(each for each in files if _INVENTORY.fullmatch(each) or _ORIGIN.fullmatch(each)):
        return [Verdict(folder, True, f"it holds {marks[0]}")]
    inner = [f"{folder}/{each}" for each in sorted(folders - {"__pycache__"})[:_MAX_INSPECTED]]
    if inner and _TOP_OF_SOURCE.fullmatch(folder) and all(map(_ABOUT_THE_FOLDER.fullmatch, files)):
        return [Verdict(folder, True, "it lies at the top of the source, and holds only folders")]
    origins = {each: min(filter(_ORIGIN.fullmatch, _names(listing_of(each))), default="") for each in inner}
    reasons = {each: f"it holds {origin}" for each, origin in origins.items() if origin}
    reasons |= {each: "its name holds a version" for each in inner if _RELEASE.search(each)}
    copies = [Verdict(each, True, reason) for each, reason in reasons.items()]
    if 2 * len(copies) > len(inner):
        copies += [Verdict(each, True, "most folders beside it are copies") for each in inner if each not in reasons]
    return copies


def _names(listing: FolderListing) -> frozenset[str]:
    """Returns a folder's files, and `.git` if it is a clone."""
    return listing.files | (listing.folders & {".git"})
