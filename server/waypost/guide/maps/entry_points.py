"""Where a repository's programs start and its libraries open, by its manifests and by convention."""

import posixpath
import re
from collections.abc import Iterator

from waypost.guide.domains.survey import Survey, is_generated
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache, cached_by_stat
from waypost.model.file_class import classify
from waypost.model.locator import Locator

_PROGRAM = re.compile(
    r"(?:__main__|manage)\.py|(?:[Mm]ain|\w+_main)\.(?:go|rs|c|cc|cpp|hs|java|kt|swift|dart|zig)"
    r"|Program\.[cf]s|\w+Application\.(?:java|kt)"
)
# These open a program or a library only at the top of a package.
_TOP = re.compile(r"(?:main|app|server|cli|wsgi|asgi|index)\.(?:py|[cm]?jsx?|tsx?|php|go|c)|lib\.rs|artisan")
_BUILT = re.compile(r"\A(?:dist|lib|build|out)/(?:(?:esm|cjs|es|src)/)?")
_MODULE = re.compile(r"([\w.]+):(\w+)")
# More than any map has room for.
_ENOUGH = 40


def entry_points(cache: FileCache, survey: Survey, within: Folder) -> list[str]:
    """The entry points as printed locators: the root's own, then programs, then those of the heaviest packages."""
    packages = [folder for folder in within.walk() if folder is within or folder.path in survey.packages]
    packages = sorted((each for each in packages if not each.supporting), key=lambda each: -each.weight.bit_length())
    programs = [folder.join(name) for folder in within.walk() if not folder.supporting for name in _programs(folder)]
    started = [Locator(path) for path in sorted(programs, key=lambda path: (path.count("/"), path))[:_ENOUGH]]
    candidates = [
        *_declared(cache, survey, within),
        *started,
        *(
            locator
            for folder in packages[:_ENOUGH]
            for locator in (*_declared(cache, survey, folder), *map(Locator, _usual(survey, folder)))
        ),
    ]
    found: dict[str, Locator] = {}
    for locator in candidates:
        found.setdefault(locator.target, locator)
    return [str(locator) for locator in list(found.values())[:_ENOUGH] if not is_generated(cache, locator.target)]


def _programs(folder: Folder) -> Iterator[str]:
    is_bin = folder.name == "exe" or folder.path in ("bin", "src/bin")
    return (name for name in folder.files if _PROGRAM.fullmatch(name) or (is_bin and _is_script(name)))


def _is_script(name: str) -> bool:
    """Whether a file in bin is a program. Shell scripts there are chores such as release.sh."""
    return "." not in name or classify(name).language not in ("", "Shell")


def _usual(survey: Survey, package: Folder) -> Iterator[str]:
    manifest = survey.packages.get(package.path)
    name = manifest.name.rpartition("/")[2].lower() if manifest else ""
    for folder in filter(None, (package, *map(package.find, ("src", "lib", "app", "public")))):
        yield from (folder.join(each) for each in folder.files if _TOP.fullmatch(each))
        python = [each for each in folder.folders.values() if "__init__.py" in each.files and each.weight]
        if python and "__init__.py" not in folder.files:
            yield max(python, key=lambda each: each.weight).join("__init__.py")
    namesakes = {re.sub("[-_]", "", f"{name}{ending}") for ending in (".go", ".rb")}
    for folder in filter(None, (package, package.find("lib"))):
        yield from (folder.join(each) for each in folder.files if re.sub("[-_]", "", each) in namesakes)
    if package.has("config/routes.rb") and package.has("config.ru"):
        yield package.join("config/routes.rb")


def _declared(cache: FileCache, survey: Survey, package: Folder) -> Iterator[Locator]:
    manifest = survey.packages.get(package.path)
    for entry in manifest.entries[:_ENOUGH] if manifest else ():
        if found := _MODULE.match(entry):
            yield from _python(cache, package, found[1].replace(".", "/"), found[2])
        elif path := _source_of(package, posixpath.normpath(entry)):
            yield Locator(package.join(path))


def _python(cache: FileCache, package: Folder, module: str, function: str) -> Iterator[Locator]:
    tops = ("", *(f"{name}/" for name in package.folders))
    paths = (f"{top}{module}{ending}" for top in tops for ending in (".py", "/__init__.py"))
    if path := next(filter(package.has, paths), None):
        path = package.join(path)
        yield Locator(path, name=function if _defines(cache, path, function) else "")


@cached_by_stat
def _defines(cache: FileCache, path: str, function: str) -> bool:
    document = cache.read(path)
    return bool(document and re.search(rf"^(?:async )?def {function}\b", document.text, re.MULTILINE))


def _source_of(package: Folder, path: str) -> str | None:
    """The file that a manifest's path is built from, or else the file itself."""
    stem = re.sub(r"(?:\.d)?\.[cm]?[jt]sx?\Z", "", _BUILT.sub("", path))
    sources = (f"src/{stem}{ending}" for ending in (".ts", ".tsx", ".mts", ".js", "/index.ts"))
    return next(filter(package.has, (*sources, *([] if re.search(r"\.d\.[cm]?ts\Z|\.json\Z", path) else [path]))), None)
