"""Tells files that a tool wrote, or that were copied in from another project, from the project's own."""

import re

_PATH = re.compile(
    r"""(?:^|/)(?:
        (?:node_modules|bower_components|site-packages|_?vendor(?:ed)?|third[-_]?party|3rd[-_]?party|Pods|__generated__
          |\.yarn)/
      | (?:package-lock\.json|npm-shrinkwrap\.json|packages\.lock\.json|pnpm-lock\.yaml|go\.sum|Package\.resolved)$
    )
    | (?:^|/)dist/.*\.(?:[cm]?js|css|d\.[cm]?ts)$
    | (?:[.-]min\.(?:[cm]?js|css)|\.bundle\.js|\.(?:[cm]?js|css|ts)\.map|\.lock|_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h)
        |\.designer\.cs|\.g\.(?:cs|dart)|\.generated\.\w+)$""",
    re.VERBOSE | re.IGNORECASE,
)
# Where the folders of JVM packages begin: at a Maven or Gradle source root, or else at a reversed domain name.
_PACKAGE_ROOT = re.compile(
    r"(?:^|/)(?:src/\w*(?:[Mm]ain|[Tt]est)\w*/(?:java|kotlin|scala[^/]*|groovy|clojure|resources)"
    r"|com|(?:src|java|kotlin)/org)(?=/)"
)
# A comment that opens with the claim. Prose about generated files, and a generator's template, do not.
_BANNER = re.compile(
    r"""^[ \t]*(?:\#|//|/?\*|<!--|--|;)[ \t*!/\#-]*(?:
        @generated\b | <auto-?generated
      | (?:this\ (?:file|code)\ (?:is|was|has\ been)\ )(?:auto-?|automatically\ )generated\b
      | (?:code\ |this\ (?:file|code)\ (?:is|was|has\ been)\ )?(?:auto-?|automatically\ )?generated\b
        .{0,160}do\ not\ (?:edit|modify)
      | do\ not\ (?:edit|modify)\b.{0,160}generated\b
      | generated\ by\ (?:cython|gnu\ autoconf|the\ protocol\ buffer\ compiler) | a\ bison\ parser,\ made\ by
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_MAP_MARKS = ("//# sourceMappingURL=", "/*# sourceMappingURL=")
# Room for a licence above the banner.
BANNER_REACH = 1500
# Prose with one paragraph a line stays below this.
LONG_LINE = 2000
_LONG_LINE = re.compile(f"^.{{{LONG_LINE},}}", re.MULTILINE)


def above_packages(folder: str) -> str:
    """The folder without its JVM packages, whose names say nothing of what a file is for."""
    root = _PACKAGE_ROOT.search(folder)
    return folder[: root.end()] if root else folder


def generated_path(path: str) -> bool:
    folder, slash, name = path.rpartition("/")
    return _PATH.search(above_packages(folder) + slash + name) is not None


def has_banner(text: str) -> bool:
    head = text[:BANNER_REACH].lower()
    # Every banner has one of these, and most files have neither.
    return ("generated" in head or "bison" in head) and _BANNER.search(head) is not None


def has_source_map(text: str) -> bool:
    """A compiler or a bundler names the map on the last line of what it writes."""
    return text.startswith(_MAP_MARKS, text.rfind("\n", 0, len(text) - 1) + 1)


def is_minified(text: str) -> bool:
    """Whether most of the text stands in lines that nobody could have typed."""
    # Such lines pull the mean up, and the mean is far cheaper to take.
    if len(text) < max(LONG_LINE, 60 * text.count("\n")):
        return False
    return 2 * sum(len(line) for line in _LONG_LINE.findall(text)) > len(text)
