"""Finds Python distributions in the project's virtual environment, from their records. No interpreter is started."""

import base64
import csv
import hashlib
import json
import os
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from waypost.sources.dependencies.package import (
    VERSION,
    Package,
    Project,
    items,
    names_in,
    nearest_first,
    parse_toml,
    real_folder,
    table,
    user_folder,
)

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}"
_RECORD = re.compile(rf"([A-Za-z0-9][A-Za-z0-9._]*)-({VERSION.pattern})\.dist-info")
_REQUIREMENT = re.compile(rf"""^[ \t"']*+({_NAME})[ \t]*+(?:[\[(<>=!~;@#\\"']|$)""", re.MULTILINE)
_REQUIRES = re.compile(rf"^Requires-Dist: *({_NAME})(?!.*\bextra\b)", re.MULTILINE)
_PROJECT_FILES = r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[^/]*\.(?:txt|in)"
_LISTS = r"[^/]*requirements[^/]*\.(?:txt|in)|requirements/[^/]*\.(?:txt|in)"
_TOML_FILES = ("pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile")
_USUAL_NAMES = (".venv", "venv", "env", ".env")


class _Record(NamedTuple):
    name: str
    version: str
    folder: Path


def folded(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def names(project: Project) -> set[str]:
    return {record.name for record in _records(project)}


def find(project: Project, name: str) -> Iterator[Package]:
    records = (record for record in _records(project) if record.name == folded(name))
    return filter(None, (_package(project, record) for record in records))


def holding(project: Project, module: str, origin: str = "") -> Iterator[Package]:
    """The distributions that hold this module: `yaml` is in pyyaml. `origin` is the path of the importing file."""
    path, top = module.replace(".", "/"), module.partition(".")[0]
    wanted = (f"{path}/__init__.py", f"{path}.py", f"{path}/__init__.pyi", f"{path}.pyi")
    # The standard library comes first on the path, so a backport of the same name is never loaded.
    records = [] if top in sys.stdlib_module_names else _records(project, origin)
    for site in dict.fromkeys(record.folder.parent for record in records):
        file = next((each for each in wanted if os.path.isfile(site / each)), None)
        beside = [record for record in records if file and record.folder.parent == site]
        # The likely one first, since each costs the reading of a file list.
        for record in sorted(beside, key=lambda record: folded(top) not in record.name):
            if (package := _package(project, record)) and file in (package.members or ()):
                yield package
                break


def top_modules(package: Package) -> list[str]:
    """The files that an import enters the distribution by, the public ones first."""
    members = package.members or frozenset()
    modules = (each for each in members if each.endswith("/__init__.py") or re.fullmatch(r"\w+\.py", each))
    outer = [each for each in modules if f"{posixpath.dirname(posixpath.dirname(each))}/__init__.py" not in members]
    return sorted(outer, key=lambda path: (path.count("/") > 1, path.startswith("_"), "/" not in path, path))


def _package(project: Project, record: _Record) -> Package | None:
    members = project.load(record.folder / "RECORD", _members)
    # An editable install has only a pointer to the project's own code.
    if not members or real_folder(record.folder) != record.folder:
        return None
    return Package("Python", record.name, record.version, record.folder.parent, members, record.folder.name)


def _members(text: str) -> frozenset[str]:
    members: set[str] = set()
    try:
        paths = [row[0].replace("\\", "/") for row in csv.reader(text.splitlines()) if row]
    except csv.Error as error:
        raise ValueError(error) from None
    for path in paths:
        first = path.partition("/")[0]
        if path != posixpath.normpath(path) or first in ("", "..") or "__pycache__" in path:
            continue
        if not first.endswith((".dist-info", ".pth")) and not first.startswith("__editable__"):
            members.add(path)
            while path := posixpath.dirname(path):
                members.add(f"{path}/")
    return frozenset(members)


def _records(project: Project, origin: str = "") -> list[_Record]:
    """The distributions in the environments inside the root; with none there, the declared ones in the user's."""
    folders = nearest_first(project.folders(_PROJECT_FILES), origin)
    places = [project.root / folder / name for folder in folders for name in _USUAL_NAMES]
    places += [project.root / name for name in names_in(project.root)]
    if inside := _records_in(places, project.root):
        return inside
    outside = next(filter(None, (_records_in([place], place) for place in _users_environments(project))), [])
    declared = _declared(project) if outside else set()
    by_name = {record.name: record for record in outside}
    pending = list(declared & by_name.keys())
    while pending:
        required = project.load(by_name[pending.pop()].folder / "METADATA", _required) or set()
        pending += (required & by_name.keys()) - declared
        declared |= required
    return [record for record in outside if record.name in declared]


def _records_in(environments: list[Path], below: Path) -> list[_Record]:
    sites = (
        real_folder(site, below)
        for place in dict.fromkeys(environments)
        if os.path.isfile(place / "pyvenv.cfg")
        for site in (
            *(place / "lib" / name / "site-packages" for name in reversed(names_in(place / "lib"))),
            place / "Lib/site-packages",
        )
    )
    return [
        _Record(folded(found[1]), found[2], site / found[0])
        for site in dict.fromkeys(sites)
        if site and site.name == "site-packages"
        for found in map(_RECORD.fullmatch, names_in(site))
        if found
    ]


def _users_environments(project: Project) -> Iterator[Path]:
    """Where the user's tools keep this project's environment. No file in the repository can add to these."""
    yield from (folder / ".venv" for folder in project.checkout_folders() if not os.path.islink(folder / ".venv"))
    poetry = user_folder("POETRY_CACHE_DIR", platformdirs.user_cache_path("pypoetry", appauthor=False, opinion=True))
    # Poetry names an environment after a hash of its project's path, and Pipenv leaves the path in it.
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(os.path.normcase(project.root))).digest())[:8].decode()
    homes = (user_folder("WORKON_HOME", "~/.virtualenvs"), Path.home() / ".local/share/virtualenvs")
    for home in (user_folder("POETRY_VIRTUALENVS_PATH", poetry / "virtualenvs"), *homes):
        for place in (home / name for name in reversed(names_in(home))):
            if f"-{digest}-py" in place.name or project.load(place / ".project", str.strip) == str(project.root):
                yield place
    for variable in ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"):
        if os.path.isabs(named := os.environ.get(variable, "")):
            yield Path(named)


def _declared(project: Project) -> set[str]:
    readers = dict.fromkeys(_TOML_FILES, _in_toml) | {
        "Pipfile.lock": _in_json,
        "setup.py": _in_setup,
        "setup.cfg": _in_setup,
    }
    found = [project.manifest(path, _in_list) for path in project.files(_LISTS)]
    for folder in project.folders(_PROJECT_FILES):
        found += [project.manifest(posixpath.join(folder, name), parse) for name, parse in readers.items()]
    return {name for each in found for name in each or ()}


def _required(metadata: str) -> set[str]:
    return set(map(folded, _REQUIRES.findall(metadata.partition("\n\n")[0])))


def _in_list(text: str) -> set[str]:
    return set(map(folded, _REQUIREMENT.findall(text)))


def _in_setup(text: str) -> set[str]:
    """Reads the plain list after `install_requires`, in a setup.py or a setup.cfg."""
    listed = re.search(r"install_requires\s*=(\s*\[(?:[^\[\]]|\[[^\[\]]*\])*+|.*(?:\n[ \t].*)*+)", text)
    return _in_list(listed[1].lstrip(" \n[").replace(",", "\n")) if listed else set()


def _in_json(text: str) -> set[str]:
    data = json.loads(text)
    return {folded(name) for section in ("default", "develop") for name in table(data, section)}


def _in_toml(text: str) -> set[str]:
    data = parse_toml(text)
    poetry = table(data, "tool", "poetry")
    lists = [table(data, "project").get("dependencies"), table(data, "tool", "uv").get("dev-dependencies")]
    lists += [*table(data, "project", "optional-dependencies").values(), *table(data, "dependency-groups").values()]
    lists += [[row.get("name") for row in items(data.get(key), dict)] for key in ("package", "packages")]
    tables = [table(poetry, "dependencies"), table(poetry, "dev-dependencies"), table(data, "packages")]
    tables += [table(data, "dev-packages"), *(table(each, "dependencies") for each in table(poetry, "group").values())]
    return _in_list("\n".join(line for each in (*lists, *map(list, tables)) for line in items(each, str)))
