"""What a package's manifest says of it: its name, its purpose and its programs. Nothing in it is run."""

import html
import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, cached_by_stat

# Far past any manifest that a person keeps.
_MAX_CHARACTERS = 500_000
# tomllib takes quadratic time and memory over the parts of one dotted key.
_MAX_DOTS = 200
_QUOTED = r"""(?:"([^"\n]*)"|'([^'\n]*)')"""
_NAME = re.compile(r"[\w@][\w@./ -]{0,99}")
_SCRIPT = re.compile(r"[\w-] ?= ?([\w.]{1,200}:\w{1,100})")


@dataclass(frozen=True)
class Manifest:
    name: str = ""
    description: str = ""
    entries: tuple[str, ...] = ()
    """Paths from the manifest's folder, or Python's `module:function`."""


def manifest_names(folder: Folder) -> list[str]:
    """The folder's manifests, with the one for its own language first where it has several."""
    names = [name for name in folder.files if _reader(name)]
    return sorted(names, key=lambda name: (name == "package.json", name != "pyproject.toml", name))


def manifest_of(cache: FileCache, folder: Folder) -> Manifest | None:
    """What the folder's manifests say together, or None if it is not a package."""
    found = [each for name in manifest_names(folder) if (each := _read(cache, folder.join(name)))]
    if not found:
        # A Gradle project needs no file of its own: the root's settings may declare it.
        return Manifest() if folder.find("src/main/java") or folder.find("src/main/kotlin") else None
    return Manifest(
        next((each.name for each in found if _NAME.fullmatch(each.name)), ""),
        next((each.description for each in found if each.description), ""),
        tuple(entry for each in found for entry in each.entries),
    )


@cached_by_stat
def _read(cache: FileCache, path: str) -> Manifest | None:
    document, reader = cache.read(path), _reader(path.rpartition("/")[2])
    if document is None or reader is None or len(document.text) > _MAX_CHARACTERS:
        return Manifest()
    try:
        return reader(document.text)
    except (ValueError, RecursionError):
        return Manifest()


def _at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _texts(value: Any) -> tuple[str, ...]:
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return tuple(each for each in values if isinstance(each, str))


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return next(filter(None, found.groups()), "") if found else ""


def _json(text: str) -> Manifest | None:
    data = json.loads(text)
    # A package.json without a name only tells Node how to load the folder.
    if not any(_at(data, key) for key in ("name", "dependencies", "devDependencies", "require", "scripts")):
        return None
    exported = _at(data, "exports", ".") or _at(data, "exports")
    main = (
        *_texts(_at(data, "source")),
        *_texts(_at(data, "main")),
        *_texts(_at(data, "module")),
        *_texts(exported)[:2],
    )
    return Manifest(_text(_at(data, "name")), _text(_at(data, "description")), (*_texts(_at(data, "bin")), *main))


def _toml(text: str) -> Manifest:
    if any(line.count(".") > _MAX_DOTS for line in text.split("\n")):
        return Manifest()
    data = tomllib.loads(text)
    table = _at(data, "project") or _at(data, "tool", "poetry") or _at(data, "package")
    programs = data["bin"] if isinstance(data.get("bin"), list) else []
    entries = (*_texts(_at(table, "scripts")), *_texts([_at(program, "path") for program in programs]))
    return Manifest(_text(_at(table, "name")), _text(_at(table, "description")), entries)


def _setup_py(text: str) -> Manifest:
    """Reads the last `setup()` call, or else top-level constants. Command classes have descriptions too."""
    call = text.rpartition("setup(")[2]
    name, description = (
        _first(rf"\b{key} ?= ?\(?\s{{0,40}}{_QUOTED}", call)
        or _first(rf"^(?i:(?:dist)?{key}) ?= ?\(?\s{{0,40}}{_QUOTED}", text)
        for key in ("name", "description")
    )
    return Manifest(name, description, _console_scripts(text))


def _setup_cfg(text: str) -> Manifest | None:
    if "[metadata]" not in text:
        return None
    name, description = (_first(rf"^{key} *[=:] *(?!file:|attr:)(\w.*)", text) for key in ("name", "description"))
    return Manifest(name, description, _console_scripts(text))


def _console_scripts(text: str) -> tuple[str, ...]:
    return tuple(_SCRIPT.findall(text.partition("console_scripts")[2][:1000]))


def _go(text: str) -> Manifest:
    return Manifest(re.sub(r"/v[0-9]+\Z", "", _first(r'^module[ \t]+"?([^\s"]+)', text)).rpartition("/")[2])


def _xml(text: str) -> Manifest:
    # A POM names its parent before itself, and its dependencies after.
    before, _, after = text.partition("<parent>")
    own = re.split(r"<(?:dependenc|build>|profiles>)", before + after.partition("</parent>")[2])[0]
    name, description = (_first(f"<(?:{tags})>([^<$]*)</", own) for tags in ("artifactId|PackageId", "[Dd]escription"))
    return Manifest(name.strip(), html.unescape(description))


def _assignments(text: str) -> Manifest:
    """Reads a gemspec, Gradle or Mix file. They are programs, so only a plain assignment can be read."""
    description = _first(rf"(?:\.summary|^[ \t]*description)[ \t]*+[=:]?[ \t]*+{_QUOTED}", text)
    name = _first(rf"^[ \t]*(?:s|spec|gem)\.name[ \t]*=[ \t]*{_QUOTED}", text)
    return Manifest(name, "" if "#{" in description or "${" in description else description)


def _fields(text: str) -> Manifest:
    """Reads a Cabal or Pub manifest."""
    description = _first(r"""^(?i:synopsis):[ \t]*(\w.*)""", text) or _first(r"""^description:[ \t"']*(\w.*)""", text)
    return Manifest(_first(r"^(?i:name):[ \t]*([\w-]+)", text), description.strip("\"'"))


_READERS: dict[str, Callable[[str], Manifest | None]] = {
    "package.json": _json,
    "composer.json": _json,
    "deno.json": _json,
    "pyproject.toml": _toml,
    "Cargo.toml": _toml,
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "go.mod": _go,
    "pom.xml": _xml,
    ".csproj": _xml,
    ".fsproj": _xml,
    ".vbproj": _xml,
    ".gemspec": _assignments,
    "build.gradle": _assignments,
    "build.gradle.kts": _assignments,
    "mix.exs": _assignments,
    "Package.swift": _assignments,
    ".cabal": _fields,
    "pubspec.yaml": _fields,
}


def _reader(name: str) -> Callable[[str], Manifest | None] | None:
    return _READERS.get(name) or _READERS.get(name[name.rfind(".") :])
