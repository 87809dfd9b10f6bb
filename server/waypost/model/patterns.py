"""Reads a regular expression far enough to say what text a match must hold, and how large it would compile."""

import re
from dataclasses import dataclass, field

from waypost.model.errors import TooLarge

# The `regex` module unrolls counted repeats, nested ones multiplied, and cannot be stopped while it does.
MAX_UNROLLED = 20_000
MAX_DEPTH = 50
# Past this many alternatives, asking the index about each costs more than it saves.
MAX_OPTIONS = 64

Options = list[tuple[str, ...]]
"""A match holds all the literals of at least one option. An option with none promises nothing."""

_TOKEN = re.compile(
    r"""(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\])
      | (?P<escape>\\(?:[pPN]\{[^}]*\}|[pP].|x\w\w|u\w{4}|U\w{8}|[0-9]+|[gL]<[^>]*>|[A-Za-z]))
      | (?P<flags>\(\?[aimsu-]+\))
      | (?P<open>\((?:\?(?:[aimsu-]*:|>|P?<\w+>)|(?![?*])))
      | (?P<look>\(\?<?[=!])
      | (?P<repeat>(?:[*+?]|\{(?P<least>[0-9]*)(?:,[0-9]*|(?<=[0-9]))\})[?+]?)
      | (?P<exotic>\(|\{[0-9<= ]*[deis])
      | (?P<mark>[|).^$])
      | \\?(?P<char>.)""",
    re.VERBOSE | re.DOTALL,
)
_SEES_NEIGHBOURS = frozenset({r"\A", r"\Z", r"\z", r"\G", r"\K", r"\X", r"\R", "(?>"})
_WITHOUT_LINE_END = {r"\s": r"[^\S\n]", r"\W": r"[^\w\n]", r"\D": r"[^\d\n]"}
_REPEATED_GROUP = re.compile(r"\)(?:\s|#[^\n]*+)*+[+{]")
_CASED_CLASS = re.compile(r"\[:\^?(?:upper|lower):\]|\\p\{\^?(?:\w+=)?(?:l[ul]\}|upper|lower)", re.IGNORECASE)
_LOOKS_LIKE_REGEX = re.compile(r"\\[bdsw.(]|\.[*+]|\w\|\w|^\^|\[\[:\w+:\]\]")
_COUNT = re.compile(r"\{\s*([0-9][0-9\s]*)")


@dataclass
class _Group:
    required: bool = True
    done: Options = field(default_factory=list)
    """Of the branches before the last bar."""
    items: list[str | Options] = field(default_factory=list)
    """Of the branch being read: a literal character, or what a group promises."""
    size: int = 0
    last_size: int = 0
    last_is_group: bool = False

    def add(self, item: str | Options, size: int = 1, *, is_group: bool = False) -> None:
        self.items.append(item)
        self.size, self.last_size, self.last_is_group = self.size + size, size, is_group

    def repeat(self, least: int) -> None:
        if self.items and not least:
            self.items.pop()
        # What follows need not come straight after the first of the repeats.
        self.items.append([()])
        # A group is compiled once for each repeat that must match and once for the rest, so even `+` doubles it.
        copies = max(1, least + self.last_is_group)
        self.size += self.last_size * (copies - 1)
        self.last_size *= copies

    def end_branch(self) -> None:
        options: Options = [()]
        run = ""
        for item in [*self.items, [()]]:
            if isinstance(item, str):
                run += item
                continue
            options = [(*option, run) for option in options] if run else options
            if len(options) * len(item) <= MAX_OPTIONS:
                options = [(*option, *more) for option in options for more in item]
            run = ""
        self.done += options
        self.items = []

    def options(self) -> Options:
        self.end_branch()
        return self.done if self.required and all(self.done) and len(self.done) <= MAX_OPTIONS else [()]


def required_literals(pattern: str) -> Options:
    """Returns literals that a match must hold, erring towards fewer. Raises `TooLarge` if it must not be compiled."""
    stack = [_Group()]
    for token in _TOKEN.finditer(pattern):
        group = stack[-1]
        if token["exotic"]:
            # Verbose mode, fuzzy matching, conditions and the like: any repeat may be nested in any other.
            _check(_product_of_counts(pattern) * len(pattern) // 8, pattern.count("("))
            return [()]
        if token["char"]:
            group.add(token["char"])
        elif token["repeat"]:
            group.repeat(_least(token))
        elif token["open"] or token["look"]:
            stack.append(_Group(required=not token["look"]))
        elif token["mark"] == ")" and len(stack) > 1:
            stack.pop()
            stack[-1].add(group.options(), max(1, group.size), is_group=True)
        elif token["mark"] == "|":
            group.end_branch()
        elif not token["flags"]:
            group.add([()])
        _check(stack[-1].size, len(stack))
    return stack[0].options()


def has_capitals(pattern: str) -> bool:
    """Whether the pattern holds a capital or a class of one case, for smart case. `\\S` and a group's name do not."""
    tokens = list(_TOKEN.finditer(pattern))
    classes = "".join(token["set"] or token["escape"] or "" for token in tokens).replace("\\\\", "")
    written = "".join(token["char"] or re.sub(r"\\[pP]\{.*?\}|\\x\w\w|\\.", "", token["set"] or "") for token in tokens)
    written += "".join(chr(int(code, 16)) for code in re.findall(r"\\(?:x|u00)([0-9a-fA-F]{2})", classes))
    return written != written.lower() or _CASED_CLASS.search(classes) is not None


def regex_hint(pattern: str) -> str:
    """Returns a sentence for a pattern that found nothing, if another program would read it otherwise; or nothing."""
    tokens = [token[0] for token in _TOKEN.finditer(pattern)]
    if "\\|" in tokens:
        return " \\| is a literal bar here, unlike in grep; for either of two patterns write a|b."
    if "\\r" in tokens:
        return " Line ends are read as \\n alone, so there is no \\r to match."
    if any(re.fullmatch(r"\[:[a-z]+:\]", token) for token in tokens):
        return " A class such as [:digit:] needs brackets of its own: [[:digit:]]."
    plain = pattern.replace("\\\\", "")
    if re.search(r"\\<\w|\w\\>", plain):
        return " \\< and \\> are literal here; for the edge of a word write \\b."
    if re.search(r"\\\{\d+,?\d*\\\}|(?:\]|\\[wsd)]|(?<!\\)\.)\\[+?]", plain):
        return " \\{ \\+ \\? and \\( are literal here, unlike in grep; to repeat or group, leave out the backslash."
    return ""


def text_hint(text: str) -> str:
    """Returns a sentence for a literal that found nothing, if it looks like a pattern; or nothing."""
    if "\\|" in text:
        return " The text is taken literally; for either of two texts use mode=regex with a|b."
    return " The text is taken literally; for a pattern use mode=regex." if _LOOKS_LIKE_REGEX.search(text) else ""


def spans_lines(pattern: str) -> bool:
    """Whether the pattern asks for a line end, rather than merely allowing one as `\\s` does."""
    return any(token[0] in ("\\n", "\n") for token in _TOKEN.finditer(pattern))


def for_whole_text(pattern: str) -> str | None:
    """A pattern that finds, in a whole text, at least the lines that this one matches one by one; or None.

    Its classes lose the line end, or `[^x]*x` would run to the end of the text from every character.
    """
    pieces = []
    for token in _TOKEN.finditer(pattern):
        piece = token[0]
        possessive = token["repeat"] and len(piece) > 1 and piece.endswith("+")
        if token["exotic"] or token["look"] or possessive or piece in _SEES_NEIGHBOURS:
            return None
        if token["set"] and piece.startswith("[^"):
            piece = f"(?:(?!\\n){piece})" if piece[2] in "]-" else f"[^\\n{piece[2:]}"
        pieces.append(_WITHOUT_LINE_END.get(piece, piece))
    return "".join(pieces)


def _least(token: re.Match[str]) -> int:
    return int(token["least"][:9]) if token["least"] else int(token[0].startswith("+"))


def _product_of_counts(pattern: str) -> int:
    product: int = 2 ** len(_REPEATED_GROUP.findall(pattern))
    for count in _COUNT.findall(pattern):
        product *= max(1, int("".join(count.split())[:9]))
    return product


def _check(size: int, depth: int) -> None:
    if size > MAX_UNROLLED:
        raise TooLarge(f"The regex's nested or counted repeats come to over {MAX_UNROLLED:,} items. Use * instead.")
    if depth > MAX_DEPTH:
        raise TooLarge(f"A regex may nest groups at most {MAX_DEPTH} deep. Use a simpler one.")
