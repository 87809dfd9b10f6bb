"""Replaces recognisable credentials in a text, keeping its line count."""

import re
import threading
from collections.abc import Iterator

from cachetools import LRUCache

from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.text import MASK, version_of

Span = tuple[int, int]

# Each pattern opens with a literal, which `re` finds many times faster than it tries an alternation. The first
# group is the secret.
_SHAPES = (
    r"A[KS]IA([A-Z0-9]{16})\b",
    r"AIza([\w-]{35})",
    r"AGE-SECRET-KEY-([A-Z0-9]{50,})",
    r"ATATT([\w=-]{40,})",
    r"g(?:h[pousr]_([A-Za-z0-9]{30,})|ithub_pat_(\w{30,})|lpat-([\w-]{20,}))",
    r"xox[abeprs]-([A-Za-z0-9-]{10,})",
    r"k(?:_(?<=[sr]k_)(?:live|test)_([A-Za-z0-9]{16,})|s\.slack\.com/services/(T[\w/]{20,})"
    r"|-(?<=sk-)(?<![\w-]sk-)((?:ant|proj|svcacct|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))",
    r"npm_([A-Za-z0-9]{36})",
    r"pypi-(AgE[\w-]{30,})",
    r"hf_([A-Za-z0-9]{34})\b",
    r"SG\.([\w-]{20,64}\.[\w-]{30,})",
    r"figd_([\w-]{30,})",
    r"J(?<=eyJ)(?<![\w-]eyJ)[\w-]{8,}+\.(eyJ[\w-]{8,}+\.[\w-]{16,})",
    r"Bearer ((?=[\w.~+/-]{0,60}\d)[\w.~+/-]{24,}=*)",
)
_SHAPE_PATTERNS = tuple(map(lazy_pattern, _SHAPES))
_URL_PASSWORD = lazy_pattern(r"://([^\s:/@\"'<>]{0,64}):(?!\d+[?#])([^\s/@\"'<>]{3,128})@[\w\[$%{]")
_KEY_BLOCK = lazy_pattern(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
# A 16,384-bit key, wrapped and indented, is shorter than this.
_LONGEST_KEY = 20_000
_KEY_MATERIAL = lazy_pattern(r"(?<!\\)[A-Za-z0-9+/]{16,}={0,2}|(?<!\\)[A-Za-z0-9+/]{2,15}={1,2}(?![\w=])")

# The patterns from here to `_NAMED_VALUES` are matched against the text in lower case.
_KINDS_OF_KEY = "api access private account signing encryption master license auth app client shared subscription"
_NAMES = (
    r"secret(?:[_.-]?key(?:_?base)?)?",
    r"pass(?:w(?:or)?d|phrase|(?<=[_.-]pass)|(?<=requirepass))",
    r"pwd",
    r"token(?<!publickeytoken)",
    r"key(?<![\s(\[\"'.]key)(?:"
    + "|".join(f"(?<={kind}key)|(?<={kind}[_-]key)" for kind in _KINDS_OF_KEY.split())
    + ")",
)
# What may stand between a name and its value. Each alternative is one way to give a value.
_GIVING = r"""
    (?:[_-]?(?:value|str(?:ing)?|prod(?:uction)?|live|dev|staging|test|v?\d\d?))?\b
    (?:
        # A pair of keys or attributes, as in Kubernetes and .NET; a property list; an element.
        ["']?(?:,|[ ]\{)?\s{1,60}+["']?(?:value|default)["']?[ ]*+[:=][ ]*+
      | </key>\s{0,60}+<string> | ["']?>(?:\s{0,60}+<value>)?(?:<!\[cdata\[)?
        # A setter; a second argument; a default for a variable that may be unset.
      | (?P<argument>\( | ["'],\s{0,60}+(?:(?:default|fallback|value)\w{0,6}[ ]?[:=][ ]?)?
          | ["']\)[ ]?(?:\.\w{2,14}\((?:\|_?\|[ ])?|\{[ ]?))(?=\w{0,2}["'`])
      | ["']?[\])]?[ \t]*+(?:\|\||\?\?|\?:|or[ ])\s{0,60}+(?=["'`]) | :-
        # An assignment or a comparison, perhaps with a type, and perhaps of a value that is wrapped in a call.
      | \\?["']?(?:\[\d*+\]|\])?[ \t]*+
        (?:\??:[ \t]*+[&\w][\w&'\[\]<>|?.\ ]{1,30}?(?=[ ]?=[ "']) | (?:as[ ])?string | \{[ ]get;[ a-z;]*+\})?[ \t]*+
        (?:=>|[:?!]?={1,3}|(?:\|\||\?\?)=|:|<-)[ \t]*+
        (?:(?:\(?\n[ \t]*+|(?:new[ ])?[\w.:\[\]]{3,24}\((?:default=)?)(?=\w?["'`]))?
        # Only a blank, as after ENV, #define or an option.
      | (?P<blank>[ \t]++)
    )
    (?:
        (?:[brul@]|\\)?(?:"{3}|["'`])(?P<quoted>[^\s"'`]{10,200}?)\\?["'`]
      | (?P<bare>[\w+/=!@\#%^~$*-][\w+/=!@\#%^~$*.?&-]{9,199}+)(?=[\s;,"'`<})\]\\]|\Z)
    )"""
_NAMED_VALUES = tuple(lazy_pattern(name + _GIVING, re.VERBOSE) for name in _NAMES)
_PLAIN = lazy_pattern(r"[\w+/=!@#%^~$*.?&-]+", re.ASCII)
_LINE_END = lazy_pattern(r"[ \t]*(?:\n|\Z|;|[ ]\#)")
_NEXT_PARAMETER = lazy_pattern(r"&(?:amp;)?[a-z_]+=")
_SECRET_DATA = lazy_pattern(r"^(?:data|stringData):[ \t]*\n((?:[ \t]+.*\n?)+)", re.MULTILINE)
_DATUM = lazy_pattern(r"""^[ \t]+[\w.-]+:[ \t]+["']?([\w+/=-]{10,})["']?[ \t]*$""", re.MULTILINE)

_PLACEHOLDER = lazy_pattern(
    r"^[{<\[]|^\*+\Z|[$#]\{|\{\{|\$\(|%\(|://|xxxx|\.\.\.|example|change_?(?:me|it|this)|your[_-]"
    r"|\w\[\d\]|scrubbed|redacted",
    re.IGNORECASE,
)
# Passwords that a service comes with or that a manual prints, and words that only say what belongs there.
_DEFAULT_PASSWORD = lazy_pattern(
    r"postgres(?:ql)?|guest|root|toor|admin|mysql|mariadb|redis|mongo(?:db)?|rabbit(?:mq)?|minio(?:admin|123)|neo4j"
    r"|elastic|oracle|tiger|docker|default|user|test(?:ing)?|demo|dev|foo|bar|baz|anonymous|redacted|x-oauth-basic"
    r"|x+|y+|1234?5?6?"
    r"|(?:(?:my|the|some|super|bad|wrong|a|db|test|user|api|app|auth|access|proxy|secret)[_-]?)*(?:pass(?:w(?:or)?d)?|pwd|secret|token|key)"
    r"|(?-i:[A-Z_]*(?:PASS|PWD|SECRET|TOKEN|KEY)[A-Z_]*)",
    re.IGNORECASE,
)
# `1111-aaaaa` is a test's stand-in, not a secret.
_MIN_DISTINCT = 6
# Words joined as in a name, with at most a short number after each: `oauth2_token`, `sha256Digest`.
_NAME = lazy_pattern(r"(?:[_./-]*+(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|(?<=[_.-])[vV](?=\d))[_-]?+\d{0,3}+)++\Z")
_ATTRIBUTE = lazy_pattern(r"(?:[$a-z_]++\d*+[a-z_]*+\.)++\w+\Z")
_RUN = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_WORD = lazy_pattern(r"(?<![^_.$/=@-])(?:[A-Z]?[a-z]{3,}|[A-Z]{3,})(?![^_.$/=@-])")
# A random text changes between digits, capitals and small letters every two or three characters, and a name every five.
_RANDOM_RUN = 3.3
_RANDOM_LETTER_RUN = 2.6
# A fifth of random letters are vowels, and over a third of those in words.
_RANDOM_VOWELS = 0.3


# From this length on, what was found in a text is kept, so that a log is scanned only where it has grown.
_LONG_TEXT = 1 << 20
# No pattern but a Kubernetes Secret's looks this far beyond its line.
REACH = 2 * _LONGEST_KEY
# By the opening of a text: the length and version of all of it, and its credentials.
_scanned: LRUCache[str, tuple[int, str, list[Span]]] = LRUCache(16)
_scanned_lock = threading.Lock()


def mask(text: str) -> str:
    pieces, position = [], 0
    is_long = len(text) >= _LONG_TEXT and "kind: Secret" not in text
    for start, end in _credentials_in_long(text) if is_long else sorted(_credentials(text)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _credentials_in_long(text: str) -> list[Span]:
    """The credentials in order. If the text continues one that was scanned before, only its end is scanned."""
    opening = version_of(text[:REACH])
    with _scanned_lock:
        length, version, spans = _scanned.get(opening, (0, "", []))
    settled = _line_before(text, length) if version_of(text, length) == version else 0
    begin = _line_before(text, settled)
    found = sorted((begin + start, begin + end) for start, end in _credentials(text[begin:]))
    spans = [span for span in spans if span[0] < settled] + [span for span in found if span[0] >= settled]
    with _scanned_lock:
        _scanned[opening] = len(text), version_of(text), spans
    return spans


def _line_before(text: str, offset: int) -> int:
    """The start of a line that is out of reach of the line at `offset`."""
    return text.rfind("\n", 0, max(0, text.rfind("\n", 0, offset) - REACH)) + 1


def _credentials(text: str) -> Iterator[Span]:
    for shape in _SHAPE_PATTERNS:
        yield from (found.span(found.lastindex or 0) for found in shape.finditer(text))
    for found in _URL_PASSWORD.finditer(text):
        if (
            found[1] not in (found[2], "anonymous")
            and not _is_placeholder(found[2])
            and not _DEFAULT_PASSWORD.fullmatch(found[2])
        ):
            yield found.span(2)
    yield from _private_keys(text)
    yield from _named_values(text)
    if "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


def _named_values(text: str) -> Iterator[Span]:
    """Yields the random-looking values that are given to names such as `password`."""
    # One byte a character, so that positions hold. What is not ASCII becomes a question mark.
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").lower().decode()
    for pattern in _NAMED_VALUES:
        position = 0
        while found := pattern.search(lowered, position):
            start, end = found.span("quoted" if found["quoted"] else "bare")
            if found["bare"] and (more := _NEXT_PARAMETER.search(lowered, start, end)):
                end = more.start()
            value = text[start:end]
            # A bare value may as well be an expression, and an argument or the next word anything at all.
            is_setting = found["quoted"] or (_LINE_END.match(text, end) and "." not in value and "$" not in value)
            is_assigned = is_setting and not (found["argument"] or found["blank"])
            if _looks_random(value) and (is_assigned or (_PLAIN.fullmatch(value) and _is_noise(value))):
                yield start, end
            position = start


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """Yields the values of a Secret, whatever their keys are called."""
    start = 0
    for document in text.split("\n---"):
        for block in _SECRET_DATA.finditer(document) if "\nkind: Secret\n" in f"\n{document}\n" else ():
            values = _DATUM.finditer(text, start + block.start(1), start + block.end(1))
            yield from (found.span(1) for found in values if found[1].endswith("=") or _looks_random(found[1]))
        start += len(document) + len("\n---")


def _private_keys(text: str) -> Iterator[Span]:
    position = 0
    while begin := _KEY_BLOCK.search(text, position):
        limit = begin.end() + _LONGEST_KEY
        # A key that was cut short ends at the next blank line.
        ends = (text.find("-----END", begin.end(), limit), text.find("\n\n", begin.end(), limit), limit)
        position = next(end for end in ends if end >= 0)
        material = [found.span() for found in _KEY_MATERIAL.finditer(text, begin.end(), position)]
        # Code that only names the two marks has no full line of base64 between them.
        if any(end - start >= 24 and not _NAME.match(text[start:end]) for start, end in material):
            yield from material


def _is_placeholder(value: str) -> bool:
    """Whether the value is a variable or a blank to fill in. A random one may hold `$` or `%s` by chance."""
    is_variable = value.startswith(("$", "%", "*")) or "%s" in value
    return MASK in value or _PLACEHOLDER.search(value) is not None or (is_variable and not _is_noise(value))


def _looks_random(value: str) -> bool:
    if len(set(value)) < _MIN_DISTINCT or "\\" in value or _is_placeholder(value) or not any(map(str.isalpha, value)):
        return False
    if any(map(str.isdigit, value)):
        return not _NAME.match(value) or (len(value) >= 16 and _is_noise(value))
    runs = _RUN.findall(value)
    is_jumbled = 12 <= sum(map(len, runs)) < _RANDOM_LETTER_RUN * len(runs)
    return is_jumbled and _PLAIN.fullmatch(value) is not None and value != value.lower() and _is_noise(value)


def _is_noise(value: str) -> bool:
    """Whether the value is too jumbled to be a name, or names with dots between them."""
    runs = _RUN.findall(value)
    length = sum(map(len, runs))
    if length < 10 or 3 * sum(map(len, _WORD.findall(value))) >= length or _ATTRIBUTE.match(value):
        return False
    # Letters of one case run long even in a random text, but cannot be spoken or have numbers all through them.
    letters = "".join(filter(str.isalpha, runs)).lower()
    is_unspeakable = sum(map(letters.count, "aeiou")) < _RANDOM_VOWELS * len(letters)
    is_one_case = value.islower() or value.isupper()
    return length < _RANDOM_RUN * len(runs) or (
        length >= 12 and is_one_case and value.isalnum() and (is_unspeakable or sum(map(str.isdigit, runs)) > 1)
    )
