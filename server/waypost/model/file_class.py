"""Classifies a file by its path: the one answer that the index, the ranker, the map and the risks share.

`index/files/classes.py` finds what overrules a path: the config, `.gitattributes` and a folder's contents.
"""

import re
from enum import IntFlag
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from waypost.model.lazy_patterns import lazy_pattern

FileKind = Literal["code", "doc", "config"]
Trait = Literal["generated", "vendored", "test", "doc", "example", "outdated", "binary"]


class Role(IntFlag):
    """What a file is for. A file with no role is the product's own source."""

    TEST = 1
    DOC = 2
    EXAMPLE = 4
    DATA = 8
    """Configuration, fixtures, templates, translations."""
    OUTDATED = 16
    """Vendored and superseded code, and records of the past."""


SOURCE = Role(0)

_SUFFIXES = {
    "Python": "py pyx",
    "Python stub": "pyi",
    "JavaScript": "js jsx mjs cjs",
    "TypeScript": "ts tsx mts cts",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt kts",
    "Scala": "scala",
    "Groovy": "groovy",
    "Swift": "swift",
    "C": "c",
    "C header": "h",
    "C++": "cc cpp cxx hpp hh hxx cu",
    "C#": "cs",
    "Visual Basic": "vb",
    "Objective-C": "m mm",
    "Ruby": "rb rake",
    "PHP": "php",
    "Shell": "sh bash zsh bats ps1",
    "Haskell": "hs",
    "Elixir": "ex exs",
    "Erlang": "erl",
    "Clojure": "clj cljs",
    "OCaml": "ml",
    "F#": "fs",
    "Dart": "dart",
    "Lua": "lua",
    "Perl": "pl pm",
    "R": "r",
    "Julia": "jl",
    "Zig": "zig",
    "Vue": "vue",
    "Svelte": "svelte",
    "SQL": "sql",
    "Terraform": "tf",
    "Protobuf": "proto",
    "Solidity": "sol",
    "Fortran": "f f90",
    "Tcl": "tcl",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# By the name of a parser, where that is not one of the suffixes.
_PARSED_AS = {language.lower(): language for language in _SUFFIXES} | {
    "csharp": "C#",
    "objc": "Objective-C",
    "hcl": "Terraform",
    "powershell": "Shell",
}
_FORMAT_KINDS: dict[str, FileKind] = {
    **dict.fromkeys(("markdown", "rst", "text"), "doc"),
    **dict.fromkeys(("yaml", "json", "toml"), "config"),
}


def _pattern(text: str) -> re.Pattern[str]:
    return lazy_pattern(text, re.IGNORECASE | re.DOTALL)


# These match a file's whole name.
_DOC = _pattern(
    r".*\.(?:md|mdx|mdc|markdown|rst|adoc|asciidoc|org|rdoc|textile)"
    r"|(?:readme|changelog|changes|history|news|license|copying|contributing|authors|notes?)(?:\.txt)?"
)
_CONFIG = _pattern(r".*\.(?:ya?ml|jsonc?|json5|toml|ini|cfg|conf|properties|lock|plist)|\.[^.]+")
_GENERATED = _pattern(
    r"package-lock\.json|npm-shrinkwrap\.json|packages\.lock\.json|pnpm-lock\.yaml|go\.sum|Package\.resolved"
    r"|.*(?:[.-]min\.(?:[cm]?js|css)|\.bundle\.js|\.(?:[cm]?js|css|ts)\.map|\.lock|_pb2(?:_grpc)?\.pyi?"
    r"|\.pb\.(?:go|cc|h)|\.designer\.cs|\.g\.(?:cs|dart)|\.generated\.\w+)"
)
_NAME_ROLES = {
    Role.TEST: _pattern(
        r"test_.*\.(?:py|rb|c|cc|cpp)|tests\.[^.]*|conftest\.py|.*[._-](?:tests?|spec|unittest)\.[^.]*"
        r"|.*\.(?:test-d|spec-d|cy|e2e)\.[cm]?[jt]sx?"
        r"|(?-i:.*[a-z](?:Tests?|Spec))\..*|.*\.bats"
    ),
    Role.DOC: _pattern(r".*\.(?:tex|pod)|(?!cmakelists|requirements).*\.txt"),
    Role.EXAMPLE: _pattern(r".*\.ipynb|.*_(?:bench(?:mark)?|example)s?\.[^.]*"),
    Role.DATA: _pattern(r".*\.(?:jsonl|xml|html?|s?css|svg|[ct]sv|pot?|in|dat)"),
    Role.OUTDATED: _pattern(r"(?:changelog|changes|history|news|release[_-]?notes)(?:\.(?:md|rst|txt))?"),
}
_KIND_ROLES = {"code": SOURCE, "doc": Role.DOC, "config": Role.DATA}
# These are a doc in a folder of docs, and generated in a folder of build output.
_PLAIN_TEXT = _pattern(r".*(?<!requirements)(?<!cmakelists)\.txt")
_BUILT = _pattern(r".*\.(?:[cm]?js|css|d\.[cm]?ts|html|json|xml|info|whl|t?gz|zip)")


def _folder(anywhere: str, at_root: str = "(?!)") -> re.Pattern[str]:
    """A pattern for a folder's path with a slash at each end. It is the name at any depth, or the start of the path."""
    return _pattern(rf"/(?:{anywhere}|(?<=\A/)(?:{at_root}))/")


# Where the folders of JVM packages begin: at a Maven or Gradle source root, or else at a reversed domain name.
_PACKAGE_ROOT = lazy_pattern(
    r"/(?:src/\w*(?:[Mm]ain|[Tt]est)\w*/(?:java|kotlin|scala[^/]*|groovy|clojure|resources)"
    r"|com|(?:src|java|kotlin)/(?:org|net|io|dev|de|edu)(?=/example/)|(?:src|java|kotlin)/org|org(?=/example/))/"
)
# These are copies wherever they lie. `app/vendor/` and `deps/x/` are judged by what they hold, in `copies.py`.
_VENDORED = _folder(
    r"node_modules|bower_components|site-packages|_vendor|_?vendored|\.yarn|(?:ios|macos)/(?-i:Pods)"
    r"|vendor/(?:bundle|assets|[a-z.]+\.(?:com|org|io|in))"
    r"|(?:_?static|assets|public|wwwroot)/(?:[^/]+/){0,3}(?:vendor|third[-_]?party|3rd[-_]?party)",
    at_root=r"vendor|third[-_]?party|3rd[-_]?party|(?-i:Pods)|extern/[^/]+",
)
_GENERATED_FOLDER = _folder(r"__generated__|__pycache__|[^/]*\.egg-info")
_OUTPUT_FOLDER = _folder("dist", at_root="coverage")
_DOCS_FOLDER = _folder("docs?|documentation")
_HISTORY_FOLDER = _folder("releases|changelogs?")
_FOLDER_ROLES = {
    Role.TEST: _folder(
        r"(?:[^/]*[._-])?tests?|tests[_-][^/]*|__tests__|__mocks__|specs?|e2e|testdata|testfixtures|javatests"
        r"|(?-i:[^/]*[a-z]Tests?)"
    ),
    Role.DOC: _folder("docs?|documentation|man", at_root="guides"),
    Role.EXAMPLE: _folder(
        r"_?examples?|samples?|demos?|tutorials?|docs?_src|bench(?:es|marks?)?|[^/]*[_-]bench(?:marks)?"
    ),
    Role.OUTDATED: _folder("legacy|deprecated"),
}


class FileClass(NamedTuple):
    kind: FileKind = "code"
    role: Role = SOURCE
    language: str = ""
    """The programming language, if the file is a program's source."""
    generated: bool = False
    """A tool wrote it. `index/generated.py` tells more such files by their text."""
    vendored: bool = False
    """It was copied in from another project."""

    @property
    def is_own(self) -> bool:
        """Whether the project's people wrote it."""
        return not (self.generated or self.vendored)


class Overrules(NamedTuple):
    """What is known of a file beyond its path and its text. None leaves a trait to the guess."""

    generated: bool | None = None
    vendored: bool | None = None
    test: bool | None = None
    doc: bool | None = None
    example: bool | None = None
    outdated: bool | None = None
    binary: bool | None = None
    language: str = ""
    """The name of a parser."""


NO_OVERRULES = Overrules()


class _FolderClass(NamedTuple):
    role: Role
    generated: bool
    vendored: bool
    holds_docs: bool
    holds_output: bool
    holds_history: bool


def classify(path: str, overrules: Overrules = NO_OVERRULES) -> FileClass:
    """The class of the file at this path from a repository's root. A folder's path ends in a slash."""
    folder, _, name = path.rpartition("/")
    above, by_name = _classify_folder(folder), _classify_name(name)
    if above.holds_docs and _PLAIN_TEXT.fullmatch(name):
        by_name = by_name._replace(kind="doc")
    if above.holds_output and _BUILT.fullmatch(name):
        by_name = by_name._replace(generated=True)
    return _combined(above, by_name, overrules)


@lru_cache(maxsize=1 << 14)
def _classify_folder(folder: str) -> _FolderClass:
    path = f"/{folder}/"
    # A JVM package's name says nothing of what its files are for: `com.example` is no example.
    if packages := _PACKAGE_ROOT.search(path):
        path = path[: packages.end()]
    role = Role(sum(role for role, pattern in _FOLDER_ROLES.items() if pattern.search(path)))
    # The folders of an app are its features and routes: a laboratory has samples, and an office documents.
    if (app := path.find("/app/")) >= 0:
        for each in (Role.EXAMPLE, Role.DOC):
            if not _FOLDER_ROLES[each].search(path[: app + 1]):
                role &= ~each
    marks = (_GENERATED_FOLDER, _VENDORED, _DOCS_FOLDER, _OUTPUT_FOLDER, _HISTORY_FOLDER)
    return _FolderClass(role, *(pattern.search(path) is not None for pattern in marks))


@lru_cache(maxsize=1 << 15)
def _classify_name(name: str) -> FileClass:
    kind: FileKind = "doc" if _DOC.fullmatch(name) else "config" if _CONFIG.fullmatch(name) else "code"
    role = Role(sum(role for role, pattern in _NAME_ROLES.items() if pattern.fullmatch(name))) | _KIND_ROLES[kind]
    _, dot, suffix = name.lower().rpartition(".")
    # A Gradle script is a manifest, whichever language it is in.
    language = _LANGUAGES.get(suffix, "") if dot and not name.endswith(".gradle.kts") else ""
    return FileClass(kind, role, language, generated=_GENERATED.fullmatch(name) is not None)


@cache
def _combined(above: _FolderClass, by_name: FileClass, overrules: Overrules) -> FileClass:
    kind, language, role = by_name.kind, by_name.language, by_name.role
    if name := overrules.language:
        kind = _FORMAT_KINDS.get(name, "code")
        language = _LANGUAGES.get(name) or _PARSED_AS.get(name) or (name.title() if kind == "code" else "")
        role = role & ~(Role.DOC | Role.DATA) | _KIND_ROLES[kind]
    if overrules.doc is not None:
        kind = "doc" if overrules.doc else "code" if kind == "doc" else kind
    generated = above.generated or by_name.generated if overrules.generated is None else overrules.generated
    vendored = above.vendored if overrules.vendored is None else overrules.vendored
    role |= above.role
    # Release notes are records of the past. The code in `app/releases/` is not.
    if vendored or (above.holds_history and Role.DOC in role):
        role |= Role.OUTDATED
    for each in (Role.TEST, Role.DOC, Role.EXAMPLE, Role.OUTDATED):
        if (stated := getattr(overrules, str(each.name).lower())) is not None:
            role = role | each if stated else role & ~each
    return FileClass(kind, role, language, generated, vendored)
