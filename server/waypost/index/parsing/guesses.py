"""Guesses the definitions of a language that has no grammar here, from how their first lines look."""

import re
from collections.abc import Iterator

from waypost.index.parsing.clauses import join_clauses
from waypost.index.parsing.definitions import SIGNATURE_LENGTH
from waypost.index.parsing.languages import GUESSED
from waypost.model.symbols import TYPE_KINDS, Parse, Symbol
from waypost.model.text import clip, split_lines

# A longer line is data, and so is a longer file.
_TEXT_LENGTH = 1_000_000
_LINE_LENGTH = 400
# Only generated code nests deeper, and each level lengthens every name below it.
_MAX_DEPTH = 8

_KEYWORDS = {
    "class": "class mixin contract library actor",
    "interface": "interface protocol service",
    "struct": "struct record message input union model",
    "enum": "enum",
    "trait": "trait",
    "extension": "extension",
    "module": "module",
    "type": "type newtype data typedef scalar exception",
    "function": "def defn defun defmacro define fn fun func function proc procedure sub subroutine method macro rpc "
    "query mutation subscription fragment modifier event",
}
_KINDS = {word: kind for kind, words in _KEYWORDS.items() for word in words.split()}
_MODIFIERS = (
    r"(?:(?:pub|public|export|local|private|protected|abstract|inline|static|final|sealed|base|async|mutable|extend"
    r"|override|pure|recursive|elemental) +)*"
)
_NAME = r"(?!(?:an?|and|are|for|in|is|of|or|the|to)(?![\w(-]))(?P<name>[A-Za-z_][\w-]*+[?!]?)"
_STATEMENT = (
    r"(?!(?:if|else|elseif|for|foreach|while|switch|catch|return|await|throw|new|yield|case|assert|when|with)\b)"
)
# `Function views` is prose, where `Function Total(` is Basic.
_NO_HEADING = r"(?![A-Z][a-z]+ +[a-z]+$)"
_TYPE = r"[A-Za-z_][\w.]*+(?:<[^=(){};]*>)?(?:\[\])*[?*]?"
# Each matches a line without its indentation. A group `keyword` overrules the kind.
_OPENERS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (
            "function",
            rf"{_MODIFIERS}{_NO_HEADING}(?P<keyword>(?i:{'|'.join(_KINDS)})|def[a-z]+(?<!default)(?<!defer))"
            rf" +(?:\w++[.:]+)*{_NAME}"
            r"(?! *= *\w+\()(?=\*? *(?:$|[(={<:\[@;]"
            r"|(?:do|where|extends|implements|with|on|is|[a-z])\b(?! +[a-z]{2})))",
        ),
        # MATLAB, Lisps, R, Erlang, OCaml and F#, then a type signature on a line of its own.
        ("function", r"function +(?:\[[^\]]*\]|\w+) *= *(?P<name>\w+)"),
        ("function", r"\((?P<keyword>def[a-z-]*)\*? +(?:\^\S+ +)*\(?(?P<name>[^\s()\[\]{}\"^]+)"),
        ("function", r"(?P<name>[A-Za-z_.][\w.]*+) *(?:<<?-|=) *function *\("),
        ("function", r"(?P<margin>)(?P<name>[a-z]\w*+)\(.*\) *(?:when .*)?->"),
        ("function", r"(?P<margin>)let +(?:(?:rec|inline|private) +)*(?P<name>[a-z_]\w*+)[^=]*="),
        ("function", r"(?P<margin>)(?P<name>[a-z_]\w*+)'* +:: "),
        ("constant", rf"(?P<margin>)(?:pub )?(?:const|final) +(?:{_TYPE} +)?(?P<name>\w++) *="),
        # As in C: a result type, a name, and parameters that a body follows.
        (
            "function",
            rf"{_MODIFIERS}{_STATEMENT}{_TYPE} +(?:[gs]et +)?(?:\w+\.)?(?P<name>[A-Za-z_]\w*+)(?:<[^()]*>)?"
            r"(?:\([^;\"]*\) *(?:async\*? *|sync\* *)?(?:\{|=>)|\([{\[]?$"
            r"|(?P<getter> +(?:async *)?(?:\{|=>)))",
        ),
    )
]
_ABOVE = ("#", "//", "/*", "*", "--", ";", "%", "!", "@", '"""')
_CLOSER = re.compile(r"[})\]]|end(?:\b|[a-z]+\b(?! *[(=.]))", re.IGNORECASE)
_CONTINUED = re.compile(r"\{|\||begin\b|contains\b|where\b", re.IGNORECASE)
_OPENS_BODY = ("{", "(", "[", "=>", "=", ":")


def parse_by_guess(text: str) -> Parse:
    """Returns the definitions that first lines and indentation show, and no calls. With none, it is only lines."""
    lines = split_lines(text) if len(text) <= _TEXT_LENGTH else []
    symbols: list[Symbol] = []
    around: list[int] = []
    for at, kind, name in _openers(lines):
        while around and symbols[around[-1]].end <= at:
            around.pop()
        outer = symbols[around[-1]] if around else None
        # What looks like a definition inside a function is more often a call.
        if outer and (outer.kind not in TYPE_KINDS or len(around) >= _MAX_DEPTH):
            continue
        floor = max(outer.line if outer else 0, symbols[-1].end if symbols and symbols[-1] is not outer else 0)
        start, end = _start(lines, at, min(floor, at)), _end(lines, at, outer.end if outer else len(lines))
        if outer:
            name, kind = f"{outer.name}.{name}", "method" if kind == "function" and outer.kind != "module" else kind
        signature = clip(" ".join(lines[at].split()).rstrip(" {(=:"), SIGNATURE_LENGTH)
        symbols.append(Symbol(name, kind, start + 1, end + 1, at + 1, around[-1] if around else -1, signature))
        around.append(len(symbols) - 1)
    problem = "no grammar for this language, so definitions are guessed and calls are not known"
    return Parse(GUESSED, join_clauses(symbols), problem=problem) if symbols else Parse()


def _openers(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yields the position, kind and name of each line that looks like the first of a definition."""
    for at, line in enumerate(lines):
        code = line.strip()
        if not code or len(code) > _LINE_LENGTH or code.startswith(_ABOVE):
            continue
        for kind, pattern in _OPENERS:
            if found := pattern.match(code):
                parts = found.groupdict()
                misplaced = "margin" in parts and line[0].isspace()
                if not misplaced and not (parts.get("getter") and " get " not in found[0]):
                    keyword = (parts.get("keyword") or "").lower()
                    yield at, _KINDS.get(keyword) or _KINDS.get(keyword.removeprefix("def"), kind), parts["name"]
                    break


def _start(lines: list[str], at: int, floor: int) -> int:
    """Returns the position of the first comment or annotation that touches the line `at` from above."""
    while at > floor and lines[at - 1].lstrip().startswith(_ABOVE) and not lines[at - 1].startswith("#!"):
        at -= 1
    return at


def _end(lines: list[str], opener: int, limit: int) -> int:
    """Returns the position of a definition's last line: what is indented under it, and what closes that."""
    indent, end = _indent(lines[opener]), opener
    for at in range(opener + 1, limit):
        code = lines[at].strip()
        if not code:
            continue
        depth = _indent(lines[at])
        if depth > indent or (depth == indent and _CONTINUED.match(code)):
            end = at
        elif depth == indent and _CLOSER.match(code):
            end = at
            if not code.endswith(_OPENS_BODY):
                break
        elif not code.startswith(_ABOVE):
            break
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
