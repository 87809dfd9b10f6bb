"""Counts how many of the definitions that another tool lists in a repository are symbols here.

    python benchmarks/languages.py FOLDER... [--ctags PATH] [--zig PATH] [--misses]

Zig is checked against its compiler's parser (0.15), and the other languages against Universal Ctags (6.1 or later).
A definition is found if a symbol of its name holds its line. Ctags also lists much that defines nothing, so there are
two figures: one for all its tags, and one for those whose line is written as a definition of that name.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from waypost.index.parsing import parse_text
from waypost.model.symbols import Parse

# For each language: its name in ctags, its endings, and the kinds of tag that count. Fields, local variables, labels
# and the members of enums are no symbols in any language.
CTAGS = {
    "elixir": (
        "Elixir",
        ".ex.exs",
        "function macro module protocol implementation callback delegate guard operator type",
    ),
    "lua": ("Lua", ".lua", "function"),
    "haskell": ("Haskell", ".hs", "function type constructor"),
    "objc": ("ObjectiveC", ".m.h", "interface implementation protocol category method class function property typedef"),
    "sql": ("SQL", ".sql", "table view function procedure trigger index domain package schema"),
    "hcl": ("Terraform", ".tf", "resource data variable provider module output local"),
    "powershell": ("PowerShell", ".ps1.psm1", "function filter class enum"),
}

# How a line defines NAME. Ctags takes any Lua line with `function` and `=` for one, any key inside Terraform's
# `locals`, Haskell's keywords and the types of fields, and the parameters and attributes of Objective-C.
WRITTEN = {
    "elixir": r"(?:def\w*|@\w+)[ (](?!unquote).*?NAME",
    "lua": r"\bfunction\s+[\w.:]*NAME\s*\(|(?<![\w\]])NAME\s*=\s*function\b",
    "haskell": r"^(?!class |deriving |import |pattern |type role |[A-Z]+\()(?:(?!::).)*NAME|NAME *::",
    "objc": r"^\s*[-+][^:]*?\)\s*NAME\b|^@(?:interface|implementation|protocol) +NAME\b(?!.*;)"
    r"|^@property.*[ *]NAME(?: +[A-Z_]{4}.*)?;|^(?!typedef)\w[^(]*[ *]NAME\(|^typedef[^(]*[ *]NAME;",
    "sql": r"NAME(?![\w.])",
    "hcl": r'^\w.*"NAME"|^  NAME *=',
}


class Tag(NamedTuple):
    language: str
    path: Path
    line: int
    name: str


def ctags_tags(ctags: str, folder: Path) -> Iterator[Tag]:
    for language, (name, endings, kinds) in CTAGS.items():
        command = [ctags, "-R", "--output-format=json", "--fields=+nK", f"--languages={name}"]
        listed = subprocess.run([*command, f"--langmap={name}:{endings}", str(folder)], capture_output=True, check=True)
        for tag in map(json.loads, listed.stdout.splitlines()):
            if tag.get("kind") in kinds.split():
                yield Tag(language, Path(tag["path"]), tag["line"], tag["name"])


def zig_tags(zig: str, folder: Path) -> Iterator[Tag]:
    if files := sorted(folder.rglob("*.zig")):
        command = [zig, "run", Path(__file__).with_suffix(".zig"), "--", *files]
        for row in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines():
            path, line, name = row.split("\t")
            yield Tag("zig", Path(path), int(line), name)


def is_written(tag: Tag, lines: list[str]) -> bool:
    """Whether the tag's line reads as a definition of its name, and is no example in an Elixir doc."""
    if tag.language == "elixir" and sum(line.count('"""') for line in lines[: tag.line - 1]) % 2:
        return False
    # In `handlers[kind] = function`, the name is computed.
    if tag.language == "lua" and not tag.name.isidentifier():
        return False
    pattern = WRITTEN.get(tag.language, "").replace("NAME", re.escape(_name(tag)))
    return re.search(pattern, lines[tag.line - 1]) is not None


def is_found(tag: Tag, parse: Parse) -> bool:
    wanted = _words(_name(tag))
    return any(
        symbol.start <= tag.line <= symbol.end
        and (_words(symbol.name)[-len(wanted) :] == wanted or symbol.name.endswith(tag.name.strip("()")))
        for symbol in parse.symbols
    )


def _name(tag: Tag) -> str:
    """Objective-C's `add:with:` is `add`, and a scope is no part of a PowerShell name."""
    return tag.name.partition(":")[0] if tag.language == "objc" else tag.name.rpartition(":")[2]


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--ctags", default="ctags")
    parser.add_argument("--zig", default="zig")
    parser.add_argument("--misses", action="store_true", help="print each definition that is not found")
    options = parser.parse_args()
    for folder in options.folders:
        listed: dict[str, list[bool]] = defaultdict(list)
        written: dict[str, list[bool]] = defaultdict(list)
        for tag in [*ctags_tags(options.ctags, folder), *zig_tags(options.zig, folder)]:
            lines, parse = read(tag.path)
            # A header may be plain C.
            if tag.path.suffix == ".h" and parse.language != "objc":
                continue
            found = is_found(tag, parse)
            listed[tag.language].append(found)
            if is_written(tag, lines):
                written[tag.language].append(found)
                if options.misses and not found:
                    print(f"  {tag.path.relative_to(folder)}:{tag.line} {tag.name} | {lines[tag.line - 1][:100]}")
        for language, each in listed.items():
            print(f"{folder.name} {language}: {_share(written[language])} definitions; {_share(each)} tags")


@cache
def read(path: Path) -> tuple[list[str], Parse]:
    text = path.read_text("utf-8-sig", errors="replace")
    return text.split("\n"), parse_text(path.name, text)


def _share(found: list[bool]) -> str:
    return f"{sum(found) / max(len(found), 1):.1%} of {len(found)}"


if __name__ == "__main__":
    main()
